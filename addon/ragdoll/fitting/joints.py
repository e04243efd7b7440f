"""Default joints: which are knees and elbows, which way they bend, and how far each may turn."""

from dataclasses import dataclass, field

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from .anatomy import Tree
from .skeleton import Skeleton

# Degrees from the rest pose: (bend, twist, side). A limb's joints all bend about its hinge's axis.
_SPINE = ((-30, 30), (-25, 25), (-22, 22))
_HIP = ((-110, 25), (-25, 25), (-30, 30))
_SHOULDER = ((-55, 100), (-55, 55), (-95, 95))
_COLLAR = ((-15, 15), (-10, 10), (-15, 15))
_ANKLE = ((-55, 45), (-15, 15), (-15, 15))
_WRIST = ((-45, 45), (-50, 50), (-45, 45))
_HINGE_PLAY = 4
_HINGE_REACH = 145  # from straight


@dataclass(frozen=True)
class Joint:
    """A joint as the user sees it, on its bone."""

    kind: str = "BALL"  # or HINGE or FREE
    axes: Array = field(default_factory=rot.IDENTITY.copy)
    limits: Array = field(default_factory=lambda: np.radians(_SPINE))
    offset: Array = field(default_factory=lambda: np.zeros(3))

    def mirrored(self) -> "Joint":
        """The same joint on a bone whose X axis is reversed."""
        limits = np.concatenate([self.limits[:1], -self.limits[1:, ::-1]])
        return Joint(self.kind, self.axes * [1, 1, -1, -1], limits, self.offset * [-1, 1, 1])

    def bounds(self) -> Array:
        """The limits that apply: a hinge has only a little play off its axis."""
        if self.kind == "FREE":
            return np.full((3, 2), np.nan)
        bounds = np.sort(self.limits)
        if self.kind == "HINGE":
            bounds[1:] = np.radians([-_HINGE_PLAY, _HINGE_PLAY])
        return bounds


@dataclass(frozen=True)
class _Limb:
    bodies: list[int]
    hinge: int
    lengths: Array  # above and below the hinge


def fit_joints(skeleton: Skeleton, tree: Tree) -> dict[int, Joint]:
    """A joint for every bone that moves skin, since the user may give any of them a body."""
    rest = rot.to_matrix(Pose.of(skeleton.rest).rotation)
    reach = reaches(skeleton, tree)
    along = np.einsum("bij,bj->bi", rest, reach)
    limbs = _limbs(tree, rot.length(reach[tree.bones]), skeleton.size)
    legs = [limb for limb in limbs if _is_leg(skeleton, tree, limb)]
    forward = _forward(tree, along, legs)
    sideways = rot.cross(UP, forward)

    def joint(bone: int, across: Array, degrees: object, kind: str = "BALL") -> Joint:
        return Joint(kind, rot.aim(reach[bone], across @ rest[bone]), np.radians(np.array(degrees)))

    fitted = np.union1d(np.flatnonzero(skeleton.shares > 1e-7), tree.bones)
    joints = {bone: joint(bone, sideways, _SPINE) for bone in fitted.tolist()}
    for limb in limbs:
        is_leg = any(limb is leg for leg in legs)
        at = limb.bodies.index(limb.hinge)
        bones = tree.bones[limb.bodies]
        upper, lower = rot.unit(along[bones[at - 1 : at + 1]])
        axis = _bend_axis(skeleton, reach, rest, bones[at - 1], bones[at])
        if axis is None:
            axis = rot.unit(rot.cross(upper, -forward if is_leg else forward))
        bent = np.degrees(np.arctan2(rot.cross(upper, lower) @ axis, upper @ lower))
        hinge = ((min(-bent, 0), max(_HINGE_REACH - bent, 10)), (-10, 10), (-10, 10))
        for place, bone in enumerate(bones.tolist()):
            if place == at:
                joints[bone] = joint(bone, axis, hinge, "HINGE")
            elif place == at - 1:
                joints[bone] = joint(bone, axis, _HIP if is_leg else _SHOULDER)
            else:
                end = _ANKLE if is_leg else _WRIST
                joints[bone] = joint(bone, axis, _COLLAR if place < at else end)
    return joints


def reaches(skeleton: Skeleton, tree: Tree) -> Array:
    """(bones, 3): on each bone, the way to the next joint, or through its skin if none is next."""
    skin, first = skeleton.skin, skeleton.samples(1)[0]
    offsets = skin.points[0] - first.position[0]
    mass = skeleton.shares.copy()
    moment = np.stack([skin.weights.totals(skin.areas * offset) for offset in offsets.T], 1)
    for body, bone in enumerate(tree.bones):
        mass[bone], moment[bone] = (part[tree.owners == body].sum(0) for part in (mass, moment))
    centres = moment / np.maximum(mass, 1e-30)[:, None] + first.position[0]
    ends = np.where(mass[:, None] > 0, 2 * centres - first.position, first.position)
    for body, bone in enumerate(tree.bones):
        if len(children := tree.bones[tree.parents == body]) == 1 and (
            rot.length(first.position[children[0]] - first.position[bone]) > 1e-3 * skeleton.size
        ):
            ends[bone] = first.position[children[0]]
    return first.inverse().apply(ends)


def _limbs(tree: Tree, lengths: Array, size: float) -> list[_Limb]:
    """Unbranched chains that have a twin. The hinge joins the two longest neighbouring bodies."""
    children = [np.flatnonzero(tree.parents == body).tolist() for body in range(len(lengths))]
    chains = []
    for start in range(1, len(lengths)):
        if len(children[tree.parents[start]]) > 1:
            chain = [start]
            while len(children[chain[-1]]) == 1:
                chain += children[chain[-1]]
            if 2 <= len(chain) <= 6:
                spans = lengths[chain]
                at = int(np.minimum(spans[:-1], spans[1:]).argmax()) + 1
                chains.append(_Limb(chain, chain[at], spans[at - 1 : at + 1]))

    def are_twins(a: _Limb, b: _Limb) -> bool:
        same_start = tree.parents[a.bodies[0]] == tree.parents[b.bodies[0]]
        is_alike = abs(len(a.bodies) - len(b.bodies)) < 2 and np.allclose(
            a.lengths, b.lengths, rtol=[0.2, 0.5]
        )
        return a is not b and same_start and is_alike

    long_chains = [chain for chain in chains if chain.lengths.sum() > 0.1 * size]
    return [a for a in long_chains if any(are_twins(a, b) for b in long_chains)]


def _is_leg(skeleton: Skeleton, tree: Tree, limb: _Limb) -> bool:
    """Whether its skin is at the bottom of the character, more often than not."""
    heights = skeleton.skin.points[..., 2]
    own = np.isin(tree.owners[skeleton.skin.weights.strongest()], limb.bodies)
    clearance = heights[:, own].min(1, initial=np.inf) - heights.min(1)
    return bool(np.median(clearance) < 0.2 * skeleton.size)


def _forward(tree: Tree, along: Array, legs: list[_Limb]) -> Array:
    """The way that the feet point; Blender's front, -Y, where they do not tell."""
    feet = [leg.bodies[-1] for leg in legs if leg.bodies[-1] != leg.hinge]
    level = rot.unit(along[tree.bones[feet]]).sum(0) * [1, 1, 0]
    return rot.unit(level) if rot.length(level) > 0.5 else np.array([0.0, -1.0, 0.0])


def _bend_axis(
    skeleton: Skeleton, reach: Array, rest: Array, upper: int, lower: int
) -> Array | None:
    """A hinge's axis in the rest pose, if the clip or the rest pose bends it enough to tell."""
    rotations = skeleton.samples(25).rotation
    relative = rot.between(rotations[:, upper], rotations[:, lower])
    at_rest = rest[upper].T @ rest[lower] @ reach[lower]
    for directions, least in ((rot.rotate(relative, reach[lower]), 20), (at_rest[None], 8)):
        bends = rot.cross(rot.unit(reach[upper]), rot.unit(directions))
        if rot.length(bends).max() > np.sin(np.radians(least)):
            return np.asarray(rest[upper] @ rot.unit(rot.length(bends) ** 2 @ bends))
    return None
