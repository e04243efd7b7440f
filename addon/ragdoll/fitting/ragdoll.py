"""From a skeleton and the user's choices to bodies that a solver can move."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..model.joint_space import to_joints
from ..model.shot import Bodies, Shape
from .joints import Joint
from .limbs import fit_anatomy
from .masses import inertias, natural_masses, weigh
from .shapes import fit_shapes
from .skeleton import Skeleton
from .soles import standing_up
from .tree import Tree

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
    motion: Pose  # (frames, bodies): as animated, in the world
    natural_masses: rot.Array  # before the user's
    used: rot.Array  # the `animated_range` of its joints


def fit_ragdoll(skeleton: Skeleton, tree: Tree, choices: list[BodyChoice], mass: float) -> Ragdoll:
    joints = [choice.joint for choice in choices]
    frames = Pose(np.array([j.offset for j in joints]), np.array([j.axes for j in joints]))
    kinds, scales = [c.shape for c in choices], [c.scale for c in choices]
    shapes, outlines = fit_shapes(skeleton, tree, frames, kinds, scales)
    motion = Pose.of(skeleton.matrices[:, tree.bones]) @ frames
    hinges = np.array([joint.kind == "HINGE" for joint in joints])
    rest = Pose.of(skeleton.rest[tree.bones]) @ frames
    rests = rot.between(rest.rotation[tree.parents], rest.rotation)
    rests[0] = rot.IDENTITY
    usual = motion[skeleton.usual[0]]
    offsets = usual[tree.parents].inverse().apply(usual.position)  # the clip may scale or shift
    spans = rot.rotate(rest.rotation[tree.parents], offsets)
    for body, parent in list(enumerate(tree.parents))[1:]:
        rest.position[body] = rest.position[parent] + spans[body]
    soles = [standing_up(skeleton, leg, tree.layout.axes) for leg in tree.layout.legs]
    anatomy = fit_anatomy(tree, rest, rests, hinges, outlines, soles)
    natural = natural_masses(shapes, tree.parents, anatomy, not skeleton.skin.is_real)
    masses = weigh(natural, np.array([choice.mass for choice in choices]), mass)
    bodies = Bodies(
        tuple(skeleton.bones[bone] for bone in tree.bones),
        tree.parents,
        masses,
        np.array([shape.pose.position for shape in shapes[: len(masses)]]),
        inertias(shapes, masses),
        rests,
        np.array([joint.bounds() for joint in joints]),
        hinges,
        anatomy,
    )
    used = animated_range(bodies, motion)
    return Ragdoll(skeleton, tree, frames, _widened(bodies, used), shapes, motion, natural, used)


def animated_range(bodies: Bodies, motion: Pose) -> rot.Array:
    """(bodies, 3, 2): the least and greatest angles of each joint, also between the frames."""
    track = rot.without_flips(to_joints(bodies, motion).rotation)
    halfway = (9 * (track[1:-2] + track[2:-1]) - track[:-3] - track[3:]) / 16
    angles = rot.axis_angles(np.concatenate([track, halfway]))
    return np.stack([angles.min(0), angles.max(0)], -1)


def admitting(bodies: Bodies, motion: Pose, play: rot.Array | None = None) -> Bodies:
    """Widen the limits to the animation, so that they never fight it, and by `play` (bodies,)."""
    used = animated_range(bodies, motion)
    return _widened(bodies, used if play is None else used + play[:, None, None] * [-1, 1])


def _widened(bodies: Bodies, used: rot.Array) -> Bodies:
    least = np.minimum(bodies.limits[..., 0], used[..., 0] - _CLEARANCE)
    most = np.maximum(bodies.limits[..., 1], used[..., 1] + _CLEARANCE)
    limits = np.stack([least, most], -1)
    limits[np.abs(used).max((1, 2)) > _WILD] = limits[0] = np.nan
    return replace(bodies, limits=limits)
