"""Default joints: which are knees and elbows, which way they bend, and how far each may turn."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from .anatomy import Tree
from .skeleton import Skeleton, sum_below
from .spine import spine_limits

# Degrees from the rest pose: (bend, twist, side). A limb's joints all bend about its hinge's axis.
_LINK = ((-30, 30), (-25, 25), (-22, 22))
_HIP = ((-120, 15), (-25, 25), (-30, 30))
_HAUNCH = ((-70, 20), (-15, 15), (-20, 20))  # the thigh of a leg whose hinge is its hock
_SHOULDER = ((-55, 100), (-55, 55), (-95, 95))
_COLLAR = ((-15, 15), (-10, 10), (-15, 15))
_ANKLE = ((-55, 45), (-15, 15), (-15, 15))
_WRIST = ((-45, 45), (-50, 50), (-45, 45))
_HINGE_PLAY = 4
_HINGE_REACH = 145  # from straight
_LOW = 0.2  # sizes over its lowest point, within which a foot is for most of a clip
_SOLE = 0.07  # and in the rest pose
_ALIKE = 0.05  # of their length, by which limbs of one kind may differ
_FRONT = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True)
class Joint:
    """A joint as the user sees it, on its bone."""

    kind: str = "BALL"  # or HINGE or FREE
    axes: Array = field(default_factory=rot.IDENTITY.copy)
    limits: Array = field(default_factory=lambda: np.radians(_LINK))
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
    twin: tuple[int, ...] = ()  # its bodies


def fit_joints(skeleton: Skeleton, tree: Tree) -> dict[int, Joint]:
    """A joint for every bone that moves skin, since the user may give any of them a body."""
    rest = rot.to_matrix(Pose.of(skeleton.rest).rotation)
    reach = reaches(skeleton, tree)
    along = np.einsum("bij,bj->bi", rest, reach)
    limbs = _limbs(skeleton, tree, along[tree.bones])
    legs = _legs(skeleton, tree, limbs)
    forward = _forward(skeleton, tree, reach, rest, legs)
    sideways = rot.cross(UP, forward)

    def joint(bone: int, across: Array, degrees: object, kind: str = "BALL") -> Joint:
        return Joint(kind, rot.aim(reach[bone], across @ rest[bone]), np.radians(np.array(degrees)))

    fitted = np.union1d(np.flatnonzero(skeleton.shares > 1e-7), tree.bones)
    joints = {bone: joint(bone, sideways, _LINK) for bone in fitted.tolist()}
    starts, hips = ([limb.bodies[0] for limb in some] for some in (limbs, legs))
    for body, degrees in spine_limits(skeleton, tree, starts, hips, sideways).items():
        bone = int(tree.bones[body])
        joints[bone] = joint(bone, sideways, degrees)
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
            elif is_leg and place == at - 2 and axis @ sideways < 0:
                joints[bone] = joint(bone, sideways, _HAUNCH)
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


def _limbs(skeleton: Skeleton, tree: Tree, along: Array) -> list[_Limb]:
    """Unbranched chains that have a twin. The hinge joins the two longest neighbouring bodies."""
    lengths = rot.length(along)
    children = [np.flatnonzero(tree.parents == body).tolist() for body in range(len(lengths))]
    heads, chains = skeleton.rest[tree.bones, :3, 3], []
    for start in range(1, len(lengths)):
        if len(children[tree.parents[start]]) > 1:
            chain = [start]
            while len(children[chain[-1]]) == 1:
                chain += children[chain[-1]]
            if 2 <= len(chain) <= 6:
                spans, rises = lengths[chain], heads[chain, 2] - (heads + along)[chain[-1], 2]
                # On a short leg, the foot is as long as the thigh.
                is_ankle = (rises[1:] < rises[0] / 4) & (rises[0] > spans.sum() / 3)
                pairs = np.minimum(spans[:-1], spans[1:])
                at = int(np.where(is_ankle, pairs / 2, pairs).argmax()) + 1
                chains.append(_Limb(chain, chain[at], spans[at - 1 : at + 1]))

    shares = np.bincount(tree.owners + 1, skeleton.shares)[1:]
    loads = sum_below(tree.parents, np.stack([shares, np.ones(len(shares))], 1))

    def are_twins(a: _Limb, b: _Limb) -> bool:
        same_start = tree.parents[a.bodies[0]] == tree.parents[b.bodies[0]]
        is_alike = abs(len(a.bodies) - len(b.bodies)) < 2 and np.allclose(
            a.lengths, b.lengths, rtol=[0.2, 0.5]
        )
        # A horse's back is as long as its tail, but carries far more skin, and far more bodies.
        lighter, heavier = np.sort(loads[[a.bodies[0], b.bodies[0]]], axis=0)
        return a is not b and same_start and is_alike and (heavier <= 2 * lighter).any()

    # Wings and tails make a creature large, but not its legs long.
    height = np.ptp(skeleton.rest[tree.bones, 2, 3])
    size = np.clip(2 * height, skeleton.size / 3, skeleton.size)
    long_chains = [chain for chain in chains if chain.lengths.sum() > 0.1 * size]
    starts = rot.length(heads - heads[tree.parents])

    def unlikeness(a: _Limb, b: _Limb) -> float:
        apart = abs(starts[a.bodies[0]] - starts[b.bodies[0]]) + np.abs(a.lengths - b.lengths).sum()
        return float(apart / b.lengths.sum()) if are_twins(a, b) else np.inf

    limbs = []
    for limb in long_chains:
        twin = min(long_chains, key=partial(unlikeness, limb))
        best = min(unlikeness(other, twin) for other in long_chains)
        if unlikeness(limb, twin) < best + _ALIKE:  # a neck may be like a leg, but less so
            limbs.append(replace(limb, twin=tuple(twin.bodies)))
    return limbs


def _legs(skeleton: Skeleton, tree: Tree, limbs: list[_Limb]) -> list[_Limb]:
    """Those whose skin is at the bottom of the character, in the rest pose and in the clip.

    Hands hang low in many a clip, and a rest pose may lie on its back, so neither tells alone.
    """
    skin, bones = skeleton.skin, skeleton.skin.weights.strongest()
    to_rest = Pose.of(skeleton.rest) @ skeleton.samples(1)[0].inverse()
    heights = np.vstack([to_rest[bones].apply(skin.points[0])[:, 2], skin.points[..., 2]])
    heights = (heights - heights.min(1, keepdims=True)) / skeleton.size
    pairs = (np.isin(tree.owners[bones], [*limb.bodies, *limb.twin]) for limb in limbs)
    lows = [heights[:, pair].min(1, initial=1) for pair in pairs]
    at_rest = {index for index, low in enumerate(lows) if low[0] < _SOLE}
    in_clip = {index for index, low in enumerate(lows) if np.median(low[1:]) < _LOW}
    return [limbs[index] for index in sorted(at_rest & in_clip or at_rest or in_clip)]


def _forward(skeleton: Skeleton, tree: Tree, reach: Array, rest: Array, legs: list[_Limb]) -> Array:
    """Square to the hips, on the side to which feet, knees and Blender's front mostly point.

    The knees of four legs bend both ways, and have no say.
    """
    if len(legs) < 2:
        return _FRONT
    feet = tree.bones[[leg.bodies[-1] for leg in legs if leg.bodies[-1] != leg.hinge]]
    toes = rot.unit(np.einsum("bij,bj->bi", rest[feet], reach[feet]) * [1, 1, 0]).sum(0)
    joints = [tree.bones[[tree.parents[leg.hinge], leg.hinge]] for leg in legs]
    axes = (_bend_axis(skeleton, reach, rest, *pair) for pair in joints)
    knees = sum((rot.cross(axis, UP) for axis in axes if axis is not None), np.zeros(3))
    vote = (toes + knees * (len(legs) == 2)) / len(legs) + _FRONT / 2
    hips = skeleton.rest[[upper for upper, _ in joints], :3, 3]
    centred = (hips - hips.mean(0))[:, :2]
    lines = np.pad(np.linalg.eigh(centred.T @ centred)[1].T, ((0, 0), (0, 1)))
    lines = np.concatenate([lines, -lines])  # along and across the hips, however many they are
    return np.asarray(lines[(lines @ vote).argmax()])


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
