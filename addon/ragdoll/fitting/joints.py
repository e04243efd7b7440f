"""Default joints: which are knees and elbows, which way they bend, and how far each may turn."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .skeleton import Skeleton
from .tree import Tree

# Degrees from the rest pose: (bend, twist, side). A limb's joints all bend about its hinge's axis.
_LINK = ((-30, 30), (-25, 25), (-22, 22))
_HIP = ((-120, 15), (-25, 25), (-30, 30))
_HAUNCH = ((-70, 20), (-15, 15), (-20, 20))  # the thigh of a leg whose hinge is its hock
_SHOULDER = ((-55, 100), (-55, 55), (-95, 95))
_COLLAR = ((-15, 15), (-10, 10), (-15, 15))
_ANKLE = ((-55, 45), (-15, 15), (-15, 15))
_WRIST = ((-45, 45), (-50, 50), (-75, 75))
_HINGE_PLAY = 4
_HINGE_REACH = 145  # from straight
# Over all the joints of the back, and of the neck. Forward is positive.
_BACK = np.array(((-15, 70), (-25, 25), (-25, 25)))
_NECK = np.array(((-25, 45), (-40, 40), (-25, 25)))
_FEWEST, _MOST = 1.5, 3  # joints that share that: one would crease, and a long neck is supple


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


def fit_joints(skeleton: Skeleton, tree: Tree) -> dict[int, Joint]:
    """A joint for every bone that moves skin, since the user may give any of them a body."""
    layout, rest = tree.layout, rot.to_matrix(Pose.of(skeleton.rest).rotation)
    (forward, sideways, _), reach = layout.axes, _reaches(skeleton, tree)
    along = np.einsum("bij,bj->bi", rest, reach)

    def joint(bone: int, across: Array, degrees: object, kind: str = "BALL") -> Joint:
        return Joint(kind, rot.aim(reach[bone], across @ rest[bone]), np.radians(np.array(degrees)))

    fitted = np.union1d(np.flatnonzero(skeleton.skinned), tree.bones)
    joints = {bone: joint(bone, sideways, _LINK) for bone in fitted.tolist()}
    for body, degrees in _spine_limits(tree).items():
        joints[int(tree.bones[body])] = joint(tree.bones[body], sideways, degrees)
    for runs, is_leg in ((layout.legs, True), (layout.arms, False)):
        for place, run in tree.jointed(runs):
            shared = tree.along(runs[place ^ 1].line)
            bodies = [body for body in tree.along(run.line) if body not in shared]
            segments, bones = tree.limb(run)[0], tree.bones[bodies]
            lengths = rot.length(along[tree.bones[segments]])
            at = bodies.index(segments[1 + np.minimum(lengths[:-1], lengths[1:]).argmax()])
            upper, lower = rot.unit(along[bones[at - 1 : at + 1]])
            axis = _bend_axis(skeleton, reach, rest, bones[at - 1], bones[at])
            if axis is None:
                axis = rot.unit(rot.cross(upper, -forward if is_leg else forward))
            bent = np.degrees(np.arctan2(rot.cross(upper, lower) @ axis, upper @ lower))
            hinge = ((min(-bent, 0), max(_HINGE_REACH - bent, 10)), (-10, 10), (-10, 10))
            for step, bone in enumerate(bones.tolist(), -at):
                if step == 0:
                    joints[bone] = joint(bone, axis, hinge, "HINGE")
                elif step == -1:
                    joints[bone] = joint(bone, axis, _HIP if is_leg else _SHOULDER)
                elif step == -2 and is_leg and axis @ sideways < 0:
                    joints[bone] = joint(bone, sideways, _HAUNCH)
                else:
                    end = _ANKLE if is_leg else _WRIST
                    joints[bone] = joint(bone, axis, _COLLAR if step < 0 else end)
    return joints


def _spine_limits(tree: Tree) -> dict[int, Array]:
    """Limits in degrees for each body from the hips to the head. None for a rope or a snake."""
    layout = tree.layout
    if not layout.legs:
        return {}
    trunk, neck = (
        [body for body in tree.along(part) if body] for part in (layout.trunk, layout.neck)
    )
    left, right = (tree.along(leg.line) for leg in layout.legs[:2])
    to_hips = [body for body in left if body in right and body not in (0, *trunk)]
    limits = {
        body: whole / np.clip(len(part), _FEWEST, _MOST)
        for part, whole in ((trunk + to_hips, _BACK), (neck, _NECK))
        for body in part
    }
    for body in to_hips:  # it hangs from the chest, so the same stoop turns it the other way
        limits[body] = -limits[body][:, ::-1]
    return limits


def _reaches(skeleton: Skeleton, tree: Tree) -> Array:
    """(bones, 3): on each bone, the way to the next joint, or through its skin if none is next."""
    skin, first = skeleton.skin, Pose.of(skeleton.matrices[skeleton.skin.frames[0]])
    offsets = skin.points[0] - first.position[0]
    mass = skeleton.shares.copy()
    moment = np.stack([skin.weights.totals(skin.areas * offset) for offset in offsets.T], 1)
    mass[list(tree.layout.held)] = moment[list(tree.layout.held)] = 0
    for body, bone in enumerate(tree.bones):
        mass[bone], moment[bone] = (part[tree.owners == body].sum(0) for part in (mass, moment))
    centres = moment / np.maximum(mass, 1e-30)[:, None] + first.position[0]
    ends = np.where(mass[:, None] > 0, 2 * centres - first.position, first.position)
    onward = {
        body: children[0]
        for body in range(len(tree.bones))
        if len(children := np.flatnonzero(tree.parents == body)) == 1
    }
    for run in tree.layout.legs + tree.layout.arms:  # past a pouch or a skirt
        onward |= pairwise(tree.along(run.line[run.cuts[0] : run.cuts[-1] + 1]))
    for bone, child in tree.bones[np.array([*onward.items()], int).reshape(-1, 2)]:
        if rot.length(first.position[child] - first.position[bone]) > 1e-3 * skeleton.size:
            ends[bone] = first.position[child]
    return first.inverse().apply(ends)


def _bend_axis(
    skeleton: Skeleton, reach: Array, rest: Array, upper: int, lower: int
) -> Array | None:
    """A hinge's axis in the rest pose, if the clip or the rest pose bends it enough to tell."""
    relative = rot.between(*skeleton.samples(25, [upper, lower]).rotation.swapaxes(0, 1))
    at_rest = rest[upper].T @ rest[lower] @ reach[lower]
    for directions, least in ((rot.rotate(relative, reach[lower]), 20), (at_rest[None], 8)):
        bends = rot.cross(rot.unit(reach[upper]), rot.unit(directions))
        if rot.length(bends).max() > np.sin(np.radians(least)):
            return np.asarray(rest[upper] @ rot.unit(rot.length(bends) ** 2 @ bends))
    return None
