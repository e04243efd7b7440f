"""From a skeleton and the user's choices to bodies that a solver can move."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..model.joint_space import to_joints
from ..model.shot import Bodies, Leg, Shape
from .anatomy import Tree
from .joints import Joint, reaches
from .shapes import fit_shapes, weigh
from .skeleton import Skeleton

_CLEARANCE = np.radians(2)  # between the animation and a limit that was widened for it
_WILD = np.radians(160)  # from the rest pose; limits mean nothing near half a turn


@dataclass(frozen=True)
class BodyChoice:
    """The settings of a body that do not change over time."""

    joint: Joint = field(default_factory=Joint)
    shape: str = "HULL"
    scale: float = 1.0
    mass: float = 0.0


@dataclass(frozen=True)
class Ragdoll:
    """Bodies, and how they sit on the skeleton."""

    skeleton: Skeleton
    tree: Tree
    frames: Pose  # (bodies,): each on its bone
    bodies: Bodies
    shapes: tuple[Shape, ...]
    legs: tuple[Leg, ...]
    motion: Pose  # (frames, bodies): as animated, in the world


def fit_ragdoll(skeleton: Skeleton, tree: Tree, choices: list[BodyChoice], mass: float) -> Ragdoll:
    joints = [choice.joint for choice in choices]
    frames = Pose(np.array([j.offset for j in joints]), np.array([j.axes for j in joints]))
    kinds, scales = [c.shape for c in choices], [c.scale for c in choices]
    shapes = fit_shapes(skeleton, tree, frames, kinds, scales)
    at_rest = (Pose.of(skeleton.rest[tree.bones]) @ frames).rotation
    rests = rot.between(at_rest[tree.parents], at_rest)
    rests[0] = rot.IDENTITY
    bodies = Bodies(
        tuple(skeleton.bones[bone] for bone in tree.bones),
        tree.parents,
        *weigh(shapes, tree.parents, np.array([choice.mass for choice in choices]), mass),
        rests,
        np.array([joint.bounds() for joint in joints]),
        np.array([joint.kind == "HINGE" for joint in joints]),
    )
    motion = skeleton.poses[:, tree.bones] @ frames
    legs = _find_legs(skeleton, tree, frames, np.flatnonzero(bodies.hinges).tolist(), motion)
    return Ragdoll(skeleton, tree, frames, admitting(bodies, motion), shapes, legs, motion)


def animated_range(bodies: Bodies, motion: Pose) -> rot.Array:
    """(bodies, 3, 2): the least and greatest angles of each joint, also between the frames."""
    track = rot.without_flips(to_joints(bodies, motion).rotation)
    halfway = (9 * (track[1:-2] + track[2:-1]) - track[:-3] - track[3:]) / 16
    angles = rot.axis_angles(np.concatenate([track, halfway]))
    return np.stack([angles.min(0), angles.max(0)], -1)


def admitting(bodies: Bodies, motion: Pose, play: rot.Array | None = None) -> Bodies:
    """Widen the limits to the animation, so that they never fight it, and by `play` (bodies,)."""
    used = animated_range(bodies, motion)
    if play is not None:
        used = used + play[:, None, None] * [-1, 1]
    least = np.minimum(bodies.limits[..., 0], used[..., 0] - _CLEARANCE)
    most = np.maximum(bodies.limits[..., 1], used[..., 1] + _CLEARANCE)
    limits = np.stack([least, most], -1)
    limits[np.abs(used).max((1, 2)) > _WILD] = limits[0] = np.nan
    return replace(bodies, limits=limits)


def _find_legs(
    skeleton: Skeleton, tree: Tree, frames: Pose, knees: list[int], motion: Pose
) -> tuple[Leg, ...]:
    """The hinged limbs that the character mostly stands on."""
    legs, bottom = [], motion.position[..., 2].min(1)
    ends = frames.inverse().apply(reaches(skeleton, tree)[tree.bones]) if knees else np.empty(0)
    for knee in knees:
        hip, ankle = int(tree.parents[knee]), motion[:, knee].apply(ends[knee])
        is_low = np.percentile(ankle[:, 2] - bottom, 30) < 0.12 * skeleton.size
        if hip > 0 and is_low and np.median(motion.position[:, hip, 2] - ankle[:, 2]) > 0:
            feet = np.flatnonzero(tree.parents == knee)
            legs.append(Leg(hip, knee, int(feet[0]) if len(feet) == 1 else knee, ends[knee]))
    return tuple(legs)
