"""The postures through which a body gets up, as rough angles in degrees that suit any build.

The head lies toward +X. Each table rolls over the right side and kneels on that knee: the "near"
limbs are on that side. Times are in beats (see `beat`), and at 0 it is on its feet.
"""

from typing import NamedTuple

import numpy as np

from ..fitting.limbs import Anatomy, Limb
from ..maths import rotation as rot
from ..maths.limb_ik import reach
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.joint_space import to_joints, to_world
from .physique import Physique

_X, _Y, _Z = np.eye(3)
_BEAT = 0.62  # seconds, for a body of one metre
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


class Support(NamedTuple):
    part: str  # seat, chest, knee, toes, heel or hand
    limb: int  # 0 near and 1 far; the arms or front legs are 2 and 3
    start: float
    end: float = np.inf


class Route(NamedTuple):
    postures: tuple[Posture, ...]
    entries: tuple[int, ...]  # the postures from which it may start
    contacts: tuple[Support, ...]
    swings: tuple[Support, ...] = ()  # when a foot or a hand is carried clear of the ground


# fmt: off
STANDING = Posture(0.65, (4, 0, 0), (3, 0, 0), 0, ((12, 20, 4),) * 2, ((0, 20, 12),) * 2)
_FROM_ALL_FOURS = (
    Posture(-2.0, (78, 0, 0), (8, 0, 0), -25, ((98, 124, 3),) * 2, ((88, 25, 12),) * 2, 1),
    Posture(-1.6, (42, 6, 0), (20, -6, 0), -15, ((62, 128, 2), (75, 135, 12)), ((50, 25, 12),) * 2),
    Posture(-1.25, (18, 14, 0), (16, -14, 0), -5,
            ((22, 110, 12), (100, 125, 25)), ((25, 35, 18), (25, 60, 25))),
    Posture(-0.9, (18, 0, 0), (22, 0, 0), -15,
            ((12, 105, 2), (106, 108, 8)), ((32, 30, 14), (38, 55, 30)), 0, 1),
    Posture(-0.5, (32, 0, 0), (22, 0, 0), -25,
            ((26, 90, 2), (108, 112, 8)), ((38, 35, 14), (10, 75, 35)), 0, 1),
    Posture(-0.1, (30, 0, 0), (14, 0, 0), -20,
            ((16, 58, 2), (78, 80, 5)), ((32, 35, 12), (5, 60, 22)), 0, 0.4),
    Posture(0.25, (14, 0, 0), (8, 0, 0), -10,
            ((22, 62, 3), (32, 36, 4)), ((10, 28, 12), (8, 35, 14))),
)
OFF_THE_HANDS = (-2.1, -1.8)  # from then on, its weight is over its knees and feet
_KNEELING = (
    Support("knee", 0, -3.0, -0.7), Support("toes", 0, -2.2), Support("toes", 1, -2.0, -1.7),
    Support("toes", 1, -0.9), Support("heel", 1, -0.9),
)
_STEP_THROUGH = (Support("toes", 1, -1.7, -0.9),)
_FACE_DOWN = Route(
    (
        Posture(-3.1, (90, 0, 0), (-6, 0, 0), -20, ((6, 24, 3),) * 2, ((-15, 125, 35),) * 2, 1),
        Posture(-2.55, (70, 0, 0), (-4, 0, 0), -20, ((24, 60, 3),) * 2, ((45, 55, 20),) * 2, 1),
        *_FROM_ALL_FOURS,
    ),
    (0, 2, 3, 4, 5),  # not half way through the push-up, where nothing is free to move
    (
        # The chest's outlasts the first posture, or it would be dropped as over before the start.
        Support("chest", 0, -9, -3.08), Support("knee", 1, -3.0, -1.8),
        Support("hand", 2, -3.05, -1.9), Support("hand", 3, -3.05, -1.9), *_KNEELING,
    ),
    _STEP_THROUGH,
)
_FACE_UP = Route(
    (
        Posture(-3.9, (90, 165, 0), (10, -12, 0), 15,
                ((35, 70, 5), (55, 100, 0)), ((25, 70, 35), (50, 90, 5))),
        Posture(-3.3, (90, 98, 0), (14, -18, 6), 10,
                ((62, 95, 0), (68, 92, -6)), ((50, 85, 15), (62, 70, -10))),
        Posture(-2.7, (88, 72, 14), (12, -38, 16), -5,
                ((74, 105, 0), (72, 100, 0)), ((55, 50, 35), (72, 40, -8)), 1),
        *_FROM_ALL_FOURS,
    ),
    (0, 1, 2),
    (
        Support("seat", 0, -9, -3.0), Support("knee", 1, -2.05, -1.8),
        Support("hand", 2, -2.7, -1.9), Support("hand", 3, -2.6, -1.9), *_KNEELING,
    ),
    _STEP_THROUGH,
)
_SITTING = _FACE_UP._replace(
    postures=(
        Posture(-3.9, (90, 180, 100), (55, 0, 0), 20,
                ((100, 30, 8),) * 2, ((50, 30, 20),) * 2),
        Posture(-3.3, (90, 165, 65), (20, -10, 0), 10,
                ((75, 70, 8), (80, 80, 0)), ((-10, 25, 30), (45, 50, 5))),
        *_FACE_UP.postures[2:],
    ),
    entries=(0, 1),
)
BIPED = (_FACE_DOWN, _FACE_UP, _SITTING)

# An animal's hips are level when it stands. Its legs fold and swing from their rest pose.
ON_FOUR_LEGS = Posture(0.45, (0, 0, 0), (0, 0, 0), 0, ((0, 15, 0),) * 2, ((0, 15, 0),) * 2)
QUADRUPED = (
    Route(
        (
            Posture(-2.9, (0, 165, 0), (0, -10, 0), 10, ((10, 70, 0),) * 2, ((10, 70, 0),) * 2),
            Posture(-2.35, (0, 92, 0), (0, -6, 0), 0, ((10, 60, 0),) * 2, ((10, 60, 0),) * 2),
            Posture(-1.9, (0, 75, 0), (0, -22, 0), -10, ((25, 125, 0),) * 2, ((25, 120, 0),) * 2),
            Posture(-1.25, (0, 12, 0), (0, -12, 0), -15, ((30, 135, 8),) * 2, ((45, 125, 5),) * 2),
            Posture(-0.65, (-20, 0, 0), (0, 0, 0), 5, ((5, 125, 6),) * 2, ((-8, 45, 2),) * 2),
            Posture(0.0, (-3, 0, 0), (0, 0, 0), 5, ((0, 40, 0),) * 2, ((0, 20, 0),) * 2),
        ),
        (0, 1, 2, 3),
        (Support("seat", 0, -9, -1.6), *(Support("toes", limb, -1.6) for limb in range(4))),
    ),
)
# fmt: on


def beat(physique: Physique) -> float:
    """Seconds, at a natural pace. They go as a pendulum's, so that a giant is slow."""
    return float(_BEAT * physique.size**0.5)


def paired(anatomy: Anatomy, side: int) -> list[Limb]:
    """The legs, then the arms, each pair near first. `side` is 1, or -1 for the mirror image."""
    limbs = (*anatomy.legs, *anatomy.arms)
    return [limb for first in range(0, len(limbs), 2) for limb in limbs[first : first + 2][::-side]]


def posed(physique: Physique, anatomy: Anatomy, postures: tuple[Posture, ...], side: int) -> Pose:
    """(postures, bodies) in joint space, resting on z = 0 over the origin."""
    _, hips, back, nod, legs, arms, palms, props = map(np.array, zip(*postures, strict=True))
    bodies, rest = physique.bodies, anatomy.rest
    pelvis, chest = _trunk_turn(hips, side), _trunk_turn(hips + back, side)
    head = rot.multiply(chest, _turn(_Y, nod))
    turns, carried = np.repeat(pelvis[:, None], len(bodies), 1), bodies.carried()
    for line, start, end in ((anatomy.trunk[1:], pelvis, chest), (anatomy.neck, chest, head)):
        for place, body in enumerate(line, 1):
            turns[:, carried[body]] = rot.mix(start, end, np.array(place / len(line)))[:, None]
    joints = to_joints(bodies, Pose(0 * turns[..., 1:], rot.multiply(turns, rest.rotation)))
    joints.position[:, 1:] = to_joints(bodies, rest).position[1:]
    joints = physique.limited(joints)
    world = to_world(bodies, joints)
    for place, limb in enumerate(paired(anatomy, side)):
        swing, bend, spread = (arms if place > 1 else legs)[:, place % 2].T
        is_arm, base = place >= len(anatomy.legs), anatomy.turn(world, limb.trunk[-1])
        ahead, pole = (bend / 2, -_X) if is_arm else (-bend / 2, _X)
        way, span = -_Z, limb.length
        if len(anatomy.legs) > 2:
            way = limb.end_in(rest).position - rest.position[limb.hip]
            ahead, span = 0 * bend, 1.0
        turn = _chain(base, _turn(-_Y, swing), _turn(limb.side * _X, spread), _turn(-_Y, ahead))
        goal = rot.rotate(turn, way) * (span * np.cos(np.radians(bend) / 2))[:, None]
        knee = None if len(anatomy.legs) > 2 else rot.rotate(turn, pole)
        goal += world.position[:, limb.hip]
        if is_arm and place % 2:
            leg = paired(anatomy, side)[1]
            thigh = to_world(bodies, joints).position[:, leg.segments[:2]]
            goal += ([0.2, 0.8] @ thigh + 0.11 * leg.length * _Z - goal) * props[:, None]
        reach(limb, joints, goal, pole=knee)
        if is_arm and limb.end is not None:
            _lay_flat(physique, anatomy, limb, joints, palms)
    return physique.lowered(physique.limited(joints))


def _lay_flat(physique: Physique, anatomy: Anatomy, arm: Limb, joints: Pose, shares: Array) -> None:
    """Palm down and fingers ahead. A rest pose has its palms down, or toward the thighs."""
    rest = anatomy.rest.rotation[arm.foot]
    was = rot.aim(rot.rotate(rest, _Y), -_Z - 0.5 * arm.side * _Y)
    flat = _chain(rot.aim(_X, -_Z), rot.inverse(was), rest)
    hand = arm.end_of(physique.limited(joints)).rotation
    joints.rotation[:, arm.foot] = rot.multiply(
        joints.rotation[:, arm.foot], rot.between(hand, rot.mix(hand, flat, shares))
    )


def _trunk_turn(angles: Array, side: int) -> Array:
    pitch, roll, raised = angles.T
    return _chain(_turn(-_Y, raised), _turn(side * _X, roll), _turn(_Y, pitch))


def _turn(axis: Array, degrees: Array) -> Array:
    return rot.from_vector(np.radians(degrees)[..., None] * axis)


def _chain(first: Array, *more: Array) -> Array:
    return rot.multiply(first, _chain(*more)) if more else first
