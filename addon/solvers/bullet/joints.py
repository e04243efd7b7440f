"""Limits as Blender's Generic constraint wants them: Euler angles about the starting pose."""

from typing import Any

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.joint_space import to_joints
from ...ragdoll.model.shot import Bodies

_CLEARANCE = np.radians(2)
_WIDEST = np.radians([170, 80, 170])  # a twist of a quarter turn is gimbal lock


def middles(bodies: Bodies) -> Array:
    """(bodies, 4): each joint's rotation in the middle of its range, farthest from gimbal lock."""
    halves = np.tan(np.nan_to_num(bodies.limits).mean(2) / 2)
    return rot.unit(np.concatenate([np.ones((len(bodies), 1)), halves], 1))


def euler_limits(bodies: Bodies, zero: Array, motion: Pose) -> Array:
    """(bodies, 3, 2): the limits about the rotations `zero`, wide enough for `motion`.

    NaN where a joint has none, or where Euler angles cannot describe its motion.
    """
    limits = bodies.limits - rot.axis_angles(zero)[..., None]
    limits = np.clip(limits, -_WIDEST[:, None], _WIDEST[:, None])
    track = rot.without_flips(to_joints(bodies, motion).rotation)
    track = np.concatenate([track, rot.unit(track[1:] + track[:-1])])
    angles = euler_angles(rot.between(zero, track))
    limits[..., 0] = np.minimum(limits[..., 0], angles.min(0) - _CLEARANCE)
    limits[..., 1] = np.maximum(limits[..., 1], angles.max(0) + _CLEARANCE)
    limits[(np.abs(angles) > _WIDEST).any((0, 2))] = np.nan
    return np.asarray(limits)


def euler_angles(rotations: Array) -> Array:
    turns = rot.to_matrix(rotations)
    return np.stack(
        [
            np.arctan2(turns[..., 2, 1], turns[..., 2, 2]),
            -np.arcsin(np.clip(turns[..., 2, 0], -1, 1)),
            np.arctan2(turns[..., 1, 0], turns[..., 0, 0]),
        ],
        -1,
    )


def euler_rates(angles: Array) -> Array:
    """(bodies, 3, 3): from a spin in each body's own axes to the rates of its `angles`."""
    (sin, lean), (cos, upright) = np.sin(angles.T[:2]), np.cos(angles.T[:2])
    zero = np.zeros(len(angles))
    last = np.stack([zero, sin, cos], 1) / np.maximum(upright, 1e-3)[:, None]
    return np.stack([[1, 0, 0] + lean[:, None] * last, np.stack([zero, cos, -sin], 1), last], 1)


def set_limits(constraint: Any, turns: Array, slides: Array) -> None:
    """Both are (3, 2), of the second body on the first."""
    for axis, turn, slide in zip("xyz", turns, slides, strict=True):
        # Bullet measures the turn of the first body on the second.
        for kind, (least, most) in (("lin", slide), ("ang", -turn[::-1])):
            setattr(constraint, f"use_limit_{kind}_{axis}", not np.isnan(least))
            if not np.isnan(least):
                setattr(constraint, f"limit_{kind}_{axis}_lower", least)
                setattr(constraint, f"limit_{kind}_{axis}_upper", most)
