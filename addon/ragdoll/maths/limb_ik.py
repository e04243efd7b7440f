"""Brings the end of a limb to a place, in joint space. Everything broadcasts over leading axes.

Every other segment turns by one angle about the knee's axis, as in a pantograph, which is how an
animal's leg of three segments folds. That makes any limb a problem of two bones, in closed form.
Then the whole limb swings the shortest way, so that the knee keeps its plane.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import rotation as rot
from .pose import Pose
from .rotation import Array

EXACT_REACH = 0.98  # of full reach; beyond it the end lags the goal, so that no knee snaps straight
_MOST_BEND = np.radians(150)  # from straight: flesh is in the way
_UNLOCK = np.radians(20)  # of further bend, over which a knee that is bent backward comes round


@dataclass(frozen=True)
class Chain:
    """The bodies from the root of a tree to the end of one limb."""

    trunk: tuple[int, ...]  # from the root to the body on which the limb turns
    segments: tuple[int, ...]  # two or more: thigh and shin, or upper arm and forearm
    end: int | None  # the foot or hand, if it has a body
    tip: Array  # the end joint on the last segment, if no body follows
    axis: Array  # on the second segment: turning about it folds the limb
    rests: Array  # (bodies, 4) of the whole tree: each joint's axes on its parent

    @property
    def hip(self) -> int:
        """The body that turns at the hip or the shoulder."""
        return self.segments[0]

    @property
    def foot(self) -> int:
        """The body that touches things: the foot or hand, or else the last segment."""
        return self.segments[-1] if self.end is None else self.end

    @property
    def build(self) -> tuple[int, bool]:
        """The number of segments, and whether the limb has an `end`."""
        return len(self.segments), self.end is not None

    def end_in(self, world: Pose) -> Pose:
        """The end joint's place and the foot's rotation, of a pose (..., bodies) in the world."""
        foot = world[..., self.foot, :]
        return Pose(foot.apply(self.tip), foot.rotation) if self.end is None else foot

    def end_of(self, joints: Pose) -> Pose:
        """As `end_in`, but of a pose in joint space. The result is in the world."""
        line = (*self.trunk, *self.segments, *([] if self.end is None else [self.end]))
        foot = self._along(line, joints)
        return Pose(foot.apply(self.tip), foot.rotation) if self.end is None else foot

    def base_of(self, joints: Pose) -> Pose:
        """The body on which the limb turns, in the world, of a pose in joint space."""
        return self._along(self.trunk, joints)

    def _along(self, line: tuple[int, ...], joints: Pose) -> Pose:
        pose = joints[..., line[0], :]
        for body in line[1:]:
            turn = rot.multiply(self.rests[body], joints.rotation[..., body, :])
            pose = pose @ Pose(joints.position[..., body, :], turn)
        return pose


def reach(
    chain: Chain,
    joints: Pose,
    goal: Array,
    rotation: Array | None = None,
    pole: Array | None = None,
    base: Pose | None = None,
) -> None:
    """Turn the limb's `joints` (..., bodies or more) in place, to bring its end joint to `goal`.

    All else is in the world. The foot or hand gets `rotation`; without one it goes with the last
    segment. The first knee points along the direction `pole`, if there is one. `base` stands in
    for `chain.base_of(joints)`, to reach from where the trunk really is.
    """
    base = chain.base_of(joints) if base is None else base
    back, rows = rot.inverse(base.rotation), list(chain.segments)
    turns, spans = _segments(chain, joints)
    wanted = rot.rotate(back, goal - base.position) - joints.position[..., chain.hip, :]
    axis = rot.rotate(turns[..., 1, :], chain.axis)
    even, odd = spans[..., ::2, :].sum(-2), spans[..., 1::2, :].sum(-2)

    angle = _folding(even, odd, axis, rot.length(wanted), _room_to_straighten(spans, axis))
    fold = rot.from_vector(axis * angle[..., None])
    swing = arc(even + rot.rotate(fold, odd), wanted)
    if pole is not None:
        line, side = rot.unit(wanted), rot.rotate(swing, axis)
        new_side = rot.cross(rot.rotate(back, pole), line)
        swivel = np.arctan2(rot.dot(rot.cross(side, new_side), line), rot.dot(side, new_side))
        swing = rot.multiply(rot.from_vector(line * swivel[..., None]), swing)

    turns[..., 1::2, :] = rot.multiply(fold[..., None, :], turns[..., 1::2, :])
    turns = rot.multiply(swing[..., None, :], turns)
    if rotation is not None and chain.end is not None:
        rows.append(chain.end)
        foot = np.broadcast_to(rot.multiply(back, rotation), swing.shape)
        turns = np.concatenate([turns, foot[..., None, :]], -2)
    turns[..., 1:, :] = rot.between(turns[..., :-1, :], turns[..., 1:, :])
    turns = rot.between(chain.rests[..., rows, :], turns)
    is_flipped = rot.dot(turns, joints.rotation[..., rows, :]) < 0
    joints.rotation[..., rows, :] = np.where(is_flipped[..., None], -turns, turns)


def reach_together(
    chains: Sequence[Chain], joints: Pose, goals: Array, rotations: Array | None, bases: Pose
) -> None:
    """`reach` for several limbs. Those of the same `build` are solved at once, which is quicker.

    `goals`, `rotations` and `bases` are (..., limbs).
    """
    for build in dict.fromkeys(chain.build for chain in chains):
        picked = [index for index, chain in enumerate(chains) if chain.build == build]
        (count, has_end), alike = build, [chains[index] for index in picked]
        rows = np.array([(*chain.segments, chain.foot) for chain in alike])
        tips, axes = np.array([(chain.tip, chain.axis) for chain in alike]).swapaxes(0, 1)
        end, own = count if has_end else None, joints[..., rows, :]
        stack = Chain((), tuple(range(count)), end, tips, axes, alike[0].rests[rows])
        turns = None if rotations is None else rotations[..., picked, :]
        reach(stack, own, goals[..., picked, :], turns, base=bases[..., picked, :])
        used = count + has_end
        joints.rotation[..., rows[:, :used], :] = own.rotation[..., :used, :]


def full_reach(chain: Chain, joints: Pose) -> Array:
    """(...): how far from the hip the end joint would be, with the limb as straight as it gets."""
    turns, spans = _segments(chain, joints)
    axis = rot.rotate(turns[..., 1, :], chain.axis)
    fixed, product, bend = _triangle(spans[..., ::2, :].sum(-2), spans[..., 1::2, :].sum(-2), axis)
    least = np.maximum(np.abs(bend) - _room_to_straighten(spans, axis), 0)
    return np.asarray(np.sqrt(fixed + product * np.cos(least)))


def arc(start: Array, end: Array) -> Array:
    """The shortest turn from one direction to another. It is no turn where either is zero."""
    scale = np.sqrt(rot.dot(start, start) * rot.dot(end, end))
    cosine = np.maximum(scale + rot.dot(start, end), 1e-30)
    return rot.unit(np.concatenate([cosine[..., None], rot.cross(start, end)], -1))


def _segments(chain: Chain, joints: Pose) -> tuple[Array, Array]:
    """(..., segments): each one's rotation, and the way to the next joint, in the base's axes."""
    rows = list(chain.segments)
    turns = rot.multiply(chain.rests[..., rows, :], joints.rotation[..., rows, :])
    for index in range(1, len(rows)):
        turns[..., index, :] = rot.multiply(turns[..., index - 1, :], turns[..., index, :])
    spans = joints.position[..., [*rows[1:], chain.foot], :]
    if chain.end is None:
        spans[..., -1, :] = chain.tip
    return turns, rot.rotate(turns, spans)


def _triangle(upper: Array, lower: Array, axis: Array) -> tuple[Array, Array, Array]:
    """`fixed`, `product` and `bend`: the limb's length squared is fixed + product cos(bend)."""
    aside = rot.dot(upper, axis) * rot.dot(lower, axis)
    sine, cosine = rot.dot(rot.cross(upper, lower), axis), rot.dot(upper, lower) - aside
    fixed = rot.dot(upper, upper) + rot.dot(lower, lower) + 2 * aside
    return fixed, np.maximum(2 * np.hypot(sine, cosine), 1e-30), np.arctan2(sine, cosine)


def _room_to_straighten(spans: Array, axis: Array) -> Array | float:
    """The angle after which one of several knees would bend backward."""
    if spans.shape[-2] == 2:
        return np.pi
    bends = _triangle(spans[..., :-1, :], spans[..., 1:, :], axis[..., None, :])[2]
    bends[..., 1::2] *= -1
    return np.asarray(np.maximum(bends.min(-1), 0))


def _folding(
    upper: Array, lower: Array, axis: Array, distance: Array, room: Array | float
) -> Array:
    """By how much more to bend, so that the limb spans `distance`."""
    fixed, product, bend = _triangle(upper, lower, axis)
    size = np.abs(bend)
    now = np.sqrt(np.maximum(fixed + product * np.cos(size), 0))
    most = np.sqrt(fixed + product * np.cos(np.maximum(size - room, 0)))
    exact = np.maximum(now, EXACT_REACH * most)
    slack = np.maximum(most - exact, 1e-12)
    eased = np.minimum(distance, exact) + slack * np.tanh(np.maximum(distance - exact, 0) / slack)
    cosine = np.minimum(np.maximum((eased * eased - fixed) / product, -1), 1)
    more = np.minimum(np.arccos(cosine), np.maximum(size, _MOST_BEND)) - size
    forward = np.minimum(np.maximum(more / _UNLOCK, 0), 1)
    return np.asarray(np.where(bend < 0, np.abs(more) + 2 * size * forward, more))
