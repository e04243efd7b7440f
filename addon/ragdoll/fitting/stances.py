"""Where a character's shapes are in a motion, and when each foot stands."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.anatomy import Limb
from ..model.shot import Character

_STEP_TIME = 0.7  # seconds before and after, within which a foot that is lifted has been lower
_LIFTED = 0.08  # leg lengths; half as much where only its height tells
_HELD_UP = 0.4  # leg lengths above the lowest foot: more than a step of any stairs
_STILL = 0.7  # leg lengths a second
_QUICKEST = 0.1  # seconds: anything shorter is a slip, and no step
_SLIP = 0.5  # share of the root's speed: the feet of a fast cycle never quite stop


def outline(
    character: Character, world: Pose, bodies: Sequence[int], rows: int | Array = 0
) -> Array:
    """(..., points, 3): the shapes on `bodies` in a pose (..., bodies).

    Riders, like toes without a joint, are as on `rows` of the character's own motion.
    """
    parts = []
    for shape in character.shapes:
        if shape.body in bodies:
            pose = world[..., shape.body, :] @ (shape.pose[rows] if shape.is_rider else shape.pose)
            turned = shape.points @ rot.to_matrix(pose.rotation).swapaxes(-1, -2)
            parts.append(turned + pose.position[..., None, :])
    return np.concatenate(parts, -2)


def stances(
    character: Character, legs: Sequence[Limb], motion: Pose, fps: float, may_slide: bool = False
) -> Array:
    """(frames, legs): whether the foot stands in `motion`, on ground of any height.

    It does unless it is lower both before and after, while a point of it is still or `may_slide`.
    """
    if not legs:
        return np.zeros((len(motion), 0), bool)
    feet = [outline(character, motion, leg.extremity) for leg in legs]
    lengths = np.array([leg.length for leg in legs])
    lows = np.stack([foot[..., 2].min(1) for foot in feet], 1)
    window = round(_STEP_TIME * fps)
    padded = np.pad(lows, ((window, window), (0, 0)), "edge")
    least = sliding_window_view(padded, window + 1, axis=0).min(-1)
    before, after = least[: len(lows)], least[window:]
    is_down = lows < np.maximum(before, after) + _LIFTED * lengths / (1 + may_slide)
    is_down &= lows < lows.min(1, keepdims=True) + _HELD_UP * lengths
    if len(motion) > 1 and not may_slide:
        speeds = np.stack([rot.length(np.gradient(foot, axis=0)).min(1) for foot in feet], 1)
        pace = rot.length(np.gradient(motion.position[:, :1, :2], axis=0))
        is_down &= is_still(speeds * fps, pace * fps, lengths)
    for own in is_down.T:
        for gap in runs(~own):
            own[gap] = gap.start > 0 and gap.stop < len(own) and len(gap) <= _QUICKEST * fps
    return np.asarray(is_down)


def is_still(speeds: Array, pace: Array, lengths: Array | float, leeway: float = 1.0) -> Array:
    """Whether parts at `speeds` stand, on legs of `lengths` under a root that goes at `pace`."""
    return np.asarray(speeds < leeway * np.maximum(_STILL * lengths, _SLIP * pace))


def runs(flags: Array) -> list[range]:
    """Each unbroken stretch of true rows."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [range(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
