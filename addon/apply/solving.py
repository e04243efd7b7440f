"""Find the controls' values on every frame, and which of them need a key."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from ..progress import portion
from ..ragdoll.maths.rotation import Array
from ..scene.evaluate.recording import Recording
from .marks import Marks
from .overriding import Overrides
from .poser import Poser
from .posing_scene import Bench, Work
from .thinning import thin
from .tracks import Track, changed_tracks


@dataclass(frozen=True)
class Options:
    tolerance: float = 0.0  # how far leaving out keys may move the skin
    shared_frames: bool = False
    override_constraints: bool = False


@dataclass(frozen=True)
class Solution:
    tracks: list[Track]
    rows: list[Array]  # for each track, which frames get a key
    errors: Array  # (frames, marked bones), from the physics rig's skin, in the armature's units


def solve(
    bench: Bench, marks: Marks, simulated: Recording, frames: range, baked: range, options: Options
) -> Work[Solution]:
    """Follow the physics rig on the `baked` frames, and the animation on the rest of `frames`."""
    ((rig, poses),) = simulated.poses.items()
    rows_in_rig = {name: row for row, name in enumerate(rig.pose.bones.keys())}
    order = [rows_in_rig[name] for name in bench.numbers]
    before, after, wanted, reached = [], [], [], []
    share = 0.7 if options.tolerance else 1.0  # of the progress, before thinning
    with ExitStack() as undo:
        poser = Poser(bench, marks, baked, undo)
        overrides = Overrides(bench, marks) if options.override_constraints else None
        for row, frame in enumerate(frames):
            done = share * row / len(frames)
            bench.go(frame)
            yield done
            before.append(bench.channels())
            if frame in baked:
                at, into = baked.index(frame), np.array(bench.armature.matrix_world.inverted_safe())
                wanted.append(into @ simulated.matrices[rig][at] @ poses[at, order])
            else:
                wanted.append(bench.pose())
            yield from portion(poser.match(frame, wanted[row]), done, done)
            if overrides:
                yield from portion(overrides.match(wanted[row]), done, done)
            after.append(bench.channels())
            reached.append(bench.pose())
            bench.restore(before[row])
    controls = poser.controls | (overrides.controls if overrides else {})
    work = changed_tracks(bench, controls.values(), before, after, marks.size)
    tracks = yield from portion(work, share, share)
    tracks += overrides.tracks() if overrides else []
    tracks = [replace(track, has_free_handles=options.shared_frames) for track in tracks]
    rows, shown = [np.ones(len(frames), bool) for _ in tracks], reached
    if options.tolerance and tracks:
        thinning = thin(
            bench, marks, tracks, frames, reached, options.tolerance, options.shared_frames
        )
        rows, shown = yield from portion(thinning, share, 1)
    yield 1.0
    errors = np.array([marks.errors(*pair) for pair in zip(shown, wanted, strict=True)])
    yield 1.0
    return Solution(tracks, rows, errors)
