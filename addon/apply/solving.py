"""Find the controls' values on every frame, and which of them need a key."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import settings
from ..ragdoll.maths.rotation import Array
from ..scene.backstage import read_matrices
from .bench import Bench
from .controls import find_controls, switches
from .marks import Marks
from .posing import match_pose
from .tracks import Track, changed_tracks, needed_rows

_BEHIND = 2e-4  # of the skeleton's size: 0.3 mm on a person
_THINNING = (0.7, 0.45, 0.3, 0.15, 0.05, 0.0)  # shares of the tolerance that one control may use up


@dataclass(frozen=True)
class Solution:
    tracks: list[Track]
    rows: list[Array]  # for each track, which frames get a key
    errors: Array  # (frames, marked bones), from the physics rig's skin, in the armature's units


def solve(
    bench: Bench,
    marks: Marks,
    rig: Any,
    frames: range,
    baked: range,
    tolerance: float,
    progress: Callable[[float], None],
) -> Solution:
    """Follow `rig` on the `baked` frames, and the animation on the rest of `frames`."""
    order = [rig.pose.bones.find(bone.name) for bone in bench.bones]
    before, wanted, examples = [], [], {}
    for frame in frames:
        bench.go(frame)
        before.append(bench.channels())
        if frame in baked:
            examples[switches(bench)] = frame
            across = bench.armature.matrix_world.inverted_safe() @ rig.matrix_world
            wanted.append(np.array(across) @ read_matrices(rig.pose.bones, "matrix")[order])
        else:
            wanted.append(bench.pose())

    # Fingers and a face mostly ride along, and have most of a rig's controls. So the controls of a
    # bone without a body are looked for only once it is left behind.
    needed = np.array([settings.of(bench.bones[index]).is_body for index in marks.bones])
    controls = find_controls(bench, marks, list(examples.values()), needed, [])
    after, reached = [], []
    for row, frame in enumerate(frames):
        while True:
            bench.go(frame)
            if controls:
                match_pose(bench, marks, controls, wanted[row])
            behind = ~needed & (marks.errors(bench.pose(), wanted[row]) > _BEHIND * marks.size)
            if not behind.any():
                break
            needed |= behind
            bench.restore(before[row])
            controls = find_controls(bench, marks, list(examples.values()), behind, controls)
        after.append(bench.channels())
        reached.append(bench.pose())
        bench.restore(before[row])
        progress((row + 1) / len(frames))
    tracks = changed_tracks(controls, before, after, marks.size)

    rows = [np.ones(len(frames), bool) for _ in tracks]
    shown = list(reached)
    # Errors add up along a limb, and a nearly straight IK limb magnifies them. So the rig itself is
    # asked, and the frames on which it strays get more keys.
    shares = np.zeros(len(frames), int)
    while tolerance > 0 and tracks:
        rows = [needed_rows(track, tolerance * np.take(_THINNING, shares)) for track in tracks]
        thinned = [track.between(keyed) for track, keyed in zip(tracks, rows, strict=True)]
        for row, frame in enumerate(frames):
            bench.go(frame)
            for track, values in zip(tracks, thinned, strict=True):
                setattr(track.bone, track.name, values[row])
            bench.update()
            shown[row] = bench.pose()
            bench.restore(before[row])
        strays = _errors(marks, shown, reached).max(1) > tolerance
        strays &= shares < len(_THINNING) - 1
        if not strays.any():
            break
        shares += strays
    return Solution(tracks, rows, _errors(marks, shown, wanted))


def _errors(marks: Marks, poses: list[Array], others: list[Array]) -> Array:
    return np.array([marks.errors(*pair) for pair in zip(poses, others, strict=True)])
