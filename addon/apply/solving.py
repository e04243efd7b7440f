"""Find the controls' values on every frame, and which of them need a key."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from ..progress import portion
from ..ragdoll.maths.rotation import Array
from ..scene.evaluate.recording import Recording
from ..scene.typed import bones_of
from .controls import root_control
from .marks import Marks
from .overriding import Overrides
from .poser import Poser
from .posing import place
from .posing_rig import PosingRig, Work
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


@dataclass(frozen=True)
class Goal:
    """The physics rig on the frames that are `simulated`, and the animation on the others."""

    simulated: Recording
    frames: range
    root: str  # the bone that goes with the character, or ""
    travel: list[Track]  # of the object, which the rig is playing already
    kept: list[int]  # the frames that keep their keys


def solve(rig: PosingRig, marks: Marks, goal: Goal, options: Options) -> Work[Solution]:
    ((result, poses),), frames, baked = (
        goal.simulated.poses.items(),
        goal.frames,
        goal.simulated.frames,
    )
    rows_in_result = {name: row for row, name in enumerate(bones_of(result).keys())}
    order = [rows_in_result[name] for name in rig.numbers]
    before, after, wanted, reached = [], [], [], []
    share = 0.7 if options.tolerance else 1.0  # of the progress, before thinning
    root = root_control(rig, marks, goal.root)
    with ExitStack() as undo:
        poser = Poser(rig, marks, baked, undo, is_moved_first=bool(root))
        overrides = Overrides(rig, marks) if options.override_constraints else None
        for row, frame in enumerate(frames):
            done = share * row / len(frames)
            rig.go(frame)
            yield done
            before.append(rig.channels())
            if frame in baked:
                at, into = baked.index(frame), np.array(rig.armature.matrix_world.inverted_safe())
                wanted.append(into @ goal.simulated.matrices[result][at] @ poses[at, order])
            else:
                wanted.append(rig.pose())
            for control in root.values():
                place(rig, marks, control, wanted[row])
            yield from portion(poser.match(frame, wanted[row]), done, done)
            if overrides:
                yield from portion(overrides.match(wanted[row]), done, done)
            after.append(rig.channels())
            reached.append(rig.pose())
            rig.restore(before[row])
    controls = root | poser.controls | (overrides.controls if overrides else {})
    work = changed_tracks(rig, controls.values(), before, after, marks.size)
    tracks = yield from portion(work, share, share)
    tracks += [*(overrides.tracks() if overrides else ()), *goal.travel]
    tracks = [replace(track, has_free_handles=options.shared_frames) for track in tracks]
    rows, shown = [np.ones(len(frames), bool) for _ in tracks], reached
    if options.tolerance and tracks:
        kept = np.isin(frames, [frames[0], *goal.kept, frames[-1]])
        how = options.tolerance, options.shared_frames, kept
        rows, shown = yield from portion(thin(rig, marks, tracks, frames, reached, *how), share, 1)
    yield 1.0
    errors = np.array([marks.errors(*pair) for pair in zip(shown, wanted, strict=True)])
    yield 1.0
    return Solution(tracks, rows, errors)
