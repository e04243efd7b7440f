"""Poses and muscles for a body that is down or falling."""

import numpy as np

from ...control.intent import Intent
from ...control.motors import Springs
from ...control.requests import Joints, Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.limb_ik import reach
from ...maths.rotation import Array
from ...model.joint_space import to_joints
from ...model.shot import Character

FRONT, LEFT = np.eye(3)[:2]  # in the rest pose
_ARM, _LEG, _BACK, _NECK, _SLIGHT = 0.035, 0.09, 0.12, 0.025, 0.005  # in weights times sizes
_GIVE, _DAMPING = 0.5, 0.1  # radians of error at which a joint is at its limit; seconds
_SPIN_RATE, _NIMBLE = 16.0, 40.0  # rate per second; most rad/s², as a cat or a diver twists


def muscles(character: Character) -> Array:
    """(bodies,): the torque that each joint has for moving a body that is down."""
    anatomy, limits = character.bodies.anatomy, np.zeros(len(character.bodies))
    for limbs, limit in ((anatomy.arms, _ARM), (anatomy.legs, _LEG)):
        for limb in limbs:
            limits[list(limb.bodies)] = _SLIGHT
            limits[list(limb.bodies[: limb.bodies.index(limb.segments[-1]) + 1])] = limit
    limits[list(anatomy.trunk)], limits[list(anatomy.neck)] = _BACK, _NECK
    return np.asarray(limits * character.weight * character.size)


def tense(ask: Requests, limits: Array) -> None:
    """Pull each joint toward its target, with at most these torques."""
    springs = Springs(limits / _GIVE, _DAMPING * limits / _GIVE, limits)
    ask.springs = springs + ask.springs if ask.springs else springs


def strive(
    character: Character, last: Array, goal: Array, share: float, intent: Intent, ask: Requests
) -> Array:
    """Move the joints' targets by a `share` of the way from `last` to `goal`. Returns them."""
    rows = rot.mix(last[None], within_limits(character, goal)[None], share * intent.shares[:, None])
    ask.rotations = Joints(list(range(1, len(last))), rows[:, 1:])
    return np.asarray(rows[-1])


def spinning(senses: Senses, wanted: Array) -> Array:
    """(bodies, 3): forces with no sum that bring the body to the `wanted` spin about level axes."""
    masses, arms = senses.character.bodies.masses, senses.centres - senses.centre
    inertia = np.eye(3) * (masses @ rot.dot(arms, arms)) - (arms.T * masses) @ arms
    momentum = masses @ rot.cross(arms, senses.velocities - senses.velocity)
    spin = np.linalg.lstsq(inertia, momentum, rcond=None)[0]
    rate = min(_SPIN_RATE, senses.surroundings.shot.fps / 2)
    change = rot.at_most(rate * (wanted - spin) * rot.LEVEL, _NIMBLE)
    return np.asarray(masses[:, None] * rot.cross(change, arms))


def curled(character: Character, back: float, legs: Array, arms: Array) -> Array:
    """(bodies, 4): joint rotations with the back and each limb curled by a share from 0 to 1."""
    bodies, anatomy = character.bodies, character.bodies.anatomy
    rest, joints = anatomy.rest, to_joints(bodies, anatomy.rest)
    for limb, share in zip(anatomy.legs, legs, strict=True):
        span = (0.95 - 0.55 * share) * (np.sin(1.1 * share) * FRONT - np.cos(1.1 * share) * rot.UP)
        reach(limb, joints, rest.position[limb.hip] + limb.length * span)
    for limb, share in zip(anatomy.arms, arms, strict=True):
        hanging = np.array([0.2, 0.2 * limb.side, -0.85])
        span = hanging + share * (np.array([0.42, -0.25 * limb.side, 0.0]) - hanging)
        reach(limb, joints, rest.position[limb.hip] + limb.length * hanging)
        reach(limb, joints, rest.position[limb.hip] + limb.length * span)
    bend(character, joints.rotation, [*anatomy.trunk[1:], *anatomy.neck], 1.3 * back * LEFT)
    return joints.rotation


def bend(character: Character, joints: Array, bodies: list[int], turn: Array) -> None:
    """Share out a `turn` about the front, left and top of the rest pose among some `joints`."""
    rests = character.bodies.anatomy.rest.rotation[bodies]
    own = rot.rotate(rot.inverse(rests), turn / max(len(bodies), 1))
    joints[..., bodies, :] = rot.multiply(joints[..., bodies, :], rot.from_vector(own))


def within_limits(character: Character, joints: Array) -> Array:
    limits = character.bodies.limits
    least, most = np.nan_to_num(limits[..., 0], nan=-3.0), np.nan_to_num(limits[..., 1], nan=3.0)
    return rot.from_axis_angles(np.clip(rot.axis_angles(joints), least, most))
