"""The fingers of a hand, which have no bodies, and how to turn them."""

from dataclasses import dataclass

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .layout import Run
from .layout.segments import RestPose
from .skeleton import Skeleton, with_descendants
from .tree import Tree

_KNUCKLE = 0.35  # of the way from the wrist to a fingertip: nearer bones are in the palm
_THUMB = 0.85  # it starts and ends nearer to the wrist than this share of the other fingers

Line = tuple[int, ...]


@dataclass(frozen=True)
class Finger:
    """One finger. Its methods take `matrices` (frames, bones, 4, 4) in the world."""

    palm: int  # the bone on which it turns
    bones: Line  # up to three, from the knuckle
    carried: tuple[Array, ...]  # what turns with each of them
    rest: Array  # (bones of the rig, 4, 4)
    joints: Array  # (bones + 1, 3) in the rest pose, with the tip
    inward: Array  # the way that the palm faces there
    radius: float
    is_thumb: bool

    @property
    def hinge(self) -> Array:
        return rot.unit(rot.cross(self.joints[1] - self.joints[0], self.inward))

    def on_palm(self, matrices: Array, way: Array) -> Array:
        """(frames, 3): where a `way` of the rest pose points as the palm turns."""
        on_bone = np.linalg.solve(self.rest[self.palm, :3, :3], way)
        return rot.unit(matrices[:, self.palm, :3, :3] @ on_bone)

    def ends(self, matrices: Array) -> Array:
        """(frames, bones, 3): the far end of each of its bones."""
        ends = np.append(self.joints[1:], np.ones((len(self.bones), 1)), 1)[..., None]
        on_bones = np.linalg.solve(self.rest[list(self.bones)], ends)
        return np.asarray((matrices[:, self.bones, :3] @ on_bones)[..., 0])

    def curl(self, matrices: Array, bends: Array, share: Array) -> None:
        """Turn its joints by `share` (frames,) of the way to `bends` (frames, bones) from flat."""
        steps, line = np.diff(self.joints, axis=0), [self.palm, *self.bones]
        at_rest = np.arctan2(steps @ self.inward, steps @ rot.cross(self.inward, self.hinge))
        turns, rest = bends - np.diff(at_rest, prepend=0), Pose.of(self.rest[line]).rotation
        bent = rot.multiply(rot.from_vector(turns[..., None] * self.hinge), rest[1:])
        now = Pose.of(matrices[:, line]).rotation
        wanted = rot.multiply(now[:, :-1], rot.between(rest[:-1], bent))
        changes = rot.multiply(rot.mix(now[:, 1:], wanted, share[:, None]), rot.inverse(now[:, 1:]))
        for joint in reversed(range(len(self.bones))):  # so that each is still where it was `now`
            self.turn(matrices, changes[:, joint], joint)

    def turn(self, matrices: Array, rotations: Array, joint: int = 0) -> None:
        """Turn the finger about one of its joints, by `rotations` (frames, 4) in the world."""
        pivot, carried = matrices[:, self.bones[joint], :3, 3], self.carried[joint]
        move = Pose(pivot - rot.rotate(rotations, pivot), rotations).matrix()
        matrices[:, carried] = move[:, None] @ matrices[:, carried]


def fingers_of(skeleton: Skeleton, tree: Tree, arm: Run, side: int) -> list[Finger]:
    """The fingers of `arm`. None if the hand holds something, as the animator posed that grip."""
    rest, palm = RestPose(skeleton, tree.links), arm.palm
    lines = [rest.path(bone) for bone in rest.below(palm)[1:] if not rest.children[bone]]
    lines = [line[line.index(palm) + 1 :] for line in lines]
    lines = [line for line in lines if len(line) > (arm.end is None) and not tree.along(line)]
    if not lines or set(rest.below(palm)) & set(tree.layout.held):
        return []
    wrist = rest.heads[[line[0] for line in lines] if arm.end is None else [palm]].mean(0)
    reaches = np.array([rest.joints(line)[-1] - wrist for line in lines])
    starts = rest.heads[[_from_the_knuckle(rest, line, lines, wrist, 0)[0] for line in lines]]
    is_thumb = _thumb(rot.length(starts - wrist) + rot.length(reaches))
    lines = [
        _from_the_knuckle(rest, line, lines, wrist, 0 if thumb else _KNUCKLE * length)
        for line, thumb, length in zip(lines, is_thumb, rot.length(reaches), strict=True)
    ]
    # The thumb is on the leading edge of a hand, which in a rest pose is to the front.
    knuckles = rest.heads[[line[0] for line in lines]][~is_thumb]
    along = rot.unit(knuckles.mean(0) - wrist)
    edge = reaches[is_thumb][0] if is_thumb.any() else tree.layout.axes[0]
    if len(knuckles) > 2:
        row = np.linalg.svd(knuckles - knuckles.mean(0))[2][0]
        edge = row * np.sign(row @ (edge - along * (edge @ along)))
    inward = side * rot.unit(rot.cross(along, edge))

    def carried(bone: int) -> Array:
        is_moved = np.isin(np.arange(len(tree.links)), rest.below(bone))
        is_socket = with_descendants(skeleton.parents, is_moved) & (tree.links < 0)
        return np.flatnonzero(is_moved | is_socket)

    def finger(line: Line, thumb: bool) -> Finger:
        joints = rest.joints(line)[:4]
        lengths = rot.length(np.diff(joints, axis=0))
        bones = line[: max(int((lengths > 1e-3 * rest.size).sum()), 1)]
        across = rot.cross(rot.unit(joints[1] - joints[0]), rest.skin_of(bones[:1]) - joints[0])
        radius = min(rot.length(across).max(initial=0), lengths.sum() / 5)
        parts = tuple(map(carried, bones)), skeleton.rest, joints[: len(bones) + 1]
        return Finger(palm, bones, *parts, inward, radius, thumb)

    return list(map(finger, lines, is_thumb))


def _thumb(sizes: Array) -> Array:
    """Which finger is the thumb. `sizes` add how far from the wrist each starts and ends."""
    others = np.delete(sizes, sizes.argmin())
    is_short = len(others) and sizes.min() < _THUMB * np.median(others)
    return np.asarray((np.arange(len(sizes)) == sizes.argmin()) & bool(is_short))


def _from_the_knuckle(
    rest: RestPose, line: Line, lines: list[Line], wrist: Array, least: float
) -> Line:
    """`line`, from its first bone that no other finger shares and is `least` from the wrist."""
    others = {bone for other in lines if other != line for bone in other}
    is_own = [bone not in others and rot.length(rest.heads[bone] - wrist) >= least for bone in line]
    return line[next((at for at, flag in enumerate(is_own) if flag), -1) :]
