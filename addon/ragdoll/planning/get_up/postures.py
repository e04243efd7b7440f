"""Postures as rough angles in degrees that suit any build, and routes through them.

A route ends facing +X. It leans to the right side and steps last with that foot: the "near" limbs
are on that side. Times are in beats (see `beat`), and at 0 it is on its feet.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...maths import rotation as rot
from ...maths.limb_ik import arc, reach
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, Array
from ...model.anatomy import Anatomy, Limb
from ...model.joint_space import to_joints, to_world
from ..optimiser.physique import Physique

_X, _Y, _Z = np.eye(3)
_BEAT = 0.62  # seconds, for a body of one metre
_LEVEL_BACK = 0.65  # the sine of the steepest trunk that is carried level
_WEAPON = 0.2  # sizes: a hand that is longer than this holds something
TRUNK = ("seat", "sitting", "chest")  # the parts of contacts on which it lies
Three = tuple[float, float, float]


class Posture(NamedTuple):
    time: float
    hips: Three  # pitch forward; roll onto the near side; and the head's end raised off the ground
    back: Three  # the same for the chest, on top of those
    nod: float
    legs: tuple[Three, Three]  # near and far: swung forward, bent at the knee, and spread
    arms: tuple[Three, Three]  # likewise; the front legs of an animal
    palms: float = 0  # how far the hands lie flat
    prop: float = 0  # how far the far hand rests on its knee
    turn: tuple[float, float] = (0, 0)  # of the hips and of the chest, toward the far side
    out: float = np.nan  # on furniture: sizes from its edge to the hips. NaN stays where it lies


class Contact(NamedTuple):
    part: str  # seat, sitting, chest, knee, toes, heel or hand
    limb: int  # 0 near and 1 far; the arms or front legs are 2 and 3
    start: float
    end: float = np.inf
    is_high: bool = False  # on the furniture


class Route(NamedTuple):
    name: str
    postures: tuple[Posture, ...]
    entries: tuple[int, ...]  # the postures from which it may start
    contacts: tuple[Contact, ...]
    swings: tuple[Contact, ...] = ()  # when a foot or a hand is carried clear of the ground
    poised: float = -1.5  # from then on, its contacts alone bear it
    haste: float = 0  # 1 suits a hurry, and -1 a slow and weary way up
    detour: float = 0  # 1 if its first posture is the long way round

    def earlier(self, by: float, before: float = np.inf) -> "Route":
        """The route, with all that happens `before` a time moved earlier `by` so many beats."""

        def moved(time: float) -> float:
            return time - by * (time < before)

        def spans(own: tuple[Contact, ...]) -> tuple[Contact, ...]:
            return tuple(c._replace(start=moved(c.start), end=moved(c.end)) for c in own)

        postures = tuple(posture._replace(time=moved(posture.time)) for posture in self.postures)
        contacts, swings = spans(self.contacts), spans(self.swings)
        return self._replace(
            postures=postures, contacts=contacts, swings=swings, poised=moved(self.poised)
        )


def beat(physique: Physique) -> float:
    """The seconds of one beat at a natural pace. They go as a pendulum's, so a giant is slow."""
    return float(_BEAT * physique.size**0.5)


def is_upright(anatomy: Anatomy) -> bool:
    """Whether the body stands as a person does, and not with a level back."""
    trunk = np.diff(anatomy.rest.position[[0, (*anatomy.trunk, *anatomy.neck[:1])[-1]]], axis=0)
    return len(anatomy.legs) == len(anatomy.arms) == 2 and rot.unit(trunk[0])[2] > _LEVEL_BACK


def paired(anatomy: Anatomy, side: int) -> list[Limb]:
    """The legs, then the arms, each pair near first. `side` is 1, or -1 for the mirror image."""
    limbs = (*anatomy.legs, *anatomy.arms)
    return [limb for first in range(0, len(limbs), 2) for limb in limbs[first : first + 2][::-side]]


def weapon_of(physique: Physique, arm: Limb) -> Array | None:
    """The direction of the long thing that a hand holds, in the hand's axes; or None."""
    rest = physique.anatomy.rest
    points = physique.outline(rest)[list(arm.extremity)].reshape(-1, 3)
    way = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    if arm.end is None or np.ptp(points @ way) < _WEAPON * physique.size:
        return None
    return rot.rotate(rot.inverse(rest.rotation[arm.foot]), way)


def posed(physique: Physique, postures: Sequence[Posture], side: int) -> Pose:
    """(postures, bodies): the `postures` in joint space, resting on z = 0 over the origin."""
    anatomy, columns = physique.anatomy, zip(*postures, strict=True)
    _, hips, back, nod, legs, arms, palms, props, yaws, _ = map(np.array, columns)
    pelvis = _trunk_turn(hips, yaws[:, 0], side)
    chest = _trunk_turn(hips + back, yaws[:, 1], side)
    joints = _trunk(physique, pelvis, chest, rot.multiply(chest, _turn(_Y, nod)))
    world, limbs = to_world(physique.bodies, joints), paired(anatomy, side)
    is_person = is_upright(anatomy)
    for place, limb in enumerate(limbs if is_person else limbs[: len(anatomy.legs)]):
        swing, bend, spread = (arms if place > 1 else legs)[:, place % 2].T
        way, ahead = limb.end_in(anatomy.rest).position - anatomy.rest.position[limb.hip], 0 * bend
        if is_person:
            way, ahead = -limb.length * _Z, bend / 2 * (1 if place > 1 else -1)
        base = anatomy.turn(world, limb.trunk[-1])
        turn = _chain(base, _turn(-_Y, swing), _turn(limb.side * _X, spread), _turn(-_Y, ahead))
        goal = rot.rotate(turn, way) * np.cos(np.radians(bend) / 2)[:, None]
        goal += world.position[:, limb.hip]
        if is_person and place == 3:
            thigh = to_world(physique.bodies, joints).position[:, limbs[1].segments[:2]]
            goal += ([0.2, 0.8] @ thigh + 0.11 * limbs[1].length * _Z - goal) * props[:, None]
        pole = rot.rotate(turn, -_X if place > 1 else _X) if is_person else None
        reach(limb, joints, goal, pole=pole)
        if is_person and place > 1 and limb.end is not None:
            _turn_hand(physique, limb, joints, palms)
    joints = physique.limited(joints)
    # A hand, or what it holds, gives way to the ground.
    hands = [body for arm in anatomy.arms for body in arm.extremity]
    lows = physique.outline(to_world(physique.bodies, joints))[..., 2].min(-1)
    bears = physique.solid & ~np.isin(np.arange(lows.shape[1]), hands)
    joints.position[:, 0, 2] -= lows[:, bears].min(1)
    return joints


def _trunk(physique: Physique, pelvis: Array, chest: Array, head: Array) -> Pose:
    """The rest pose in joint space, with those turns shared out along the back and the neck."""
    bodies, anatomy, rest = physique.bodies, physique.anatomy, physique.anatomy.rest
    turns, carried = np.repeat(pelvis[:, None], len(bodies), 1), bodies.carried()
    for line, start, end in ((anatomy.trunk[1:], pelvis, chest), (anatomy.neck, chest, head)):
        for place, body in enumerate(line, 1):
            turns[:, carried[body]] = rot.mix(start, end, np.array(place / len(line)))[:, None]
    joints = to_joints(bodies, Pose(0 * turns[..., 1:], rot.multiply(turns, rest.rotation)))
    joints.position[:, 1:] = to_joints(bodies, rest).position[1:]
    return physique.limited(joints)


def _turn_hand(physique: Physique, arm: Limb, joints: Pose, flat: Array) -> None:
    """Lays a weapon level, or turns a bare hand palm down and fingers ahead by the share `flat`."""
    hand = arm.end_of(physique.limited(joints)).rotation
    if (weapon := weapon_of(physique, arm)) is not None:
        way = rot.rotate(hand, weapon)
        wanted = rot.multiply(arc(way, way * LEVEL), hand)
    else:  # a rest pose has its palms down, or toward the thighs
        rest = physique.anatomy.rest.rotation[arm.foot]
        was = rot.aim(rot.rotate(rest, _Y), -_Z - 0.5 * arm.side * _Y)
        wanted = rot.mix(hand, _chain(rot.aim(_X, -_Z), rot.inverse(was), rest), flat)
    own = joints.rotation[:, arm.foot]
    joints.rotation[:, arm.foot] = rot.multiply(own, rot.between(hand, wanted))


def _trunk_turn(angles: Array, yaws: Array, side: int) -> Array:
    pitch, roll, raised = angles.T
    turns = _turn(side * _Z, yaws), _turn(-_Y, raised), _turn(side * _X, roll), _turn(_Y, pitch)
    return _chain(*turns)


def _turn(axis: Array, degrees: Array) -> Array:
    return rot.from_vector(np.radians(degrees)[..., None] * axis)


def _chain(first: Array, *more: Array) -> Array:
    return rot.multiply(first, _chain(*more)) if more else first
