"""The motion of a body that sinks to its knees, with its toes where they stand."""

import numpy as np

from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.limb_ik import reach
from ...maths.pose import Pose
from ...maths.rotation import UP, Array
from ...model.joint_space import to_joints, to_world
from ...model.shot import Character
from .floorwork import FRONT, LEFT, bend, within_limits

# Each row has its share of the time, and then degrees: shins forward, thighs back, heels up, hips
# forward, back and neck bowed, and all of it over to the side.
_KEYS = np.array(
    [
        (0.0, 0, 0, 0, 0, 0, 0, 0),
        (0.27, 30, 32, 3, 14, 20, 15, 0),  # it sags
        (0.55, 110, 10, 65, 4, 12, 0, 0),  # its knees meet the ground
        (0.8, 110, 34, 65, 12, 30, 30, 4),  # it slumps
        (1.2, 110, 34, 65, 22, 30, 25, 60),  # it keels over, and is limp from 1
        (1.5, 110, 0, 65, 10, 20, 10, 60),
    ]
)
_RIGHTING = 0.4  # the share of the sideways roll that the back and the neck each undo


def kneeling(character: Character, start: Pose, frames: int, more: int, side: float) -> Pose:
    """(frames + more, bodies) in the world, from the standing pose `start`."""
    bodies, anatomy = character.bodies, character.bodies.anatomy
    legs = anatomy.legs
    shares = np.arange(frames + more) / frames
    progress = ease((shares[:, None] - _KEYS[:-1, 0]) / np.diff(_KEYS[:, 0]))
    steps = progress @ np.diff(_KEYS[:, 1:], axis=0)
    shin, thigh, heel, pitch, back, neck, roll = np.radians(steps).T[..., None]
    front = anatomy.facing(start)
    left, joints = rot.cross(UP, front), to_joints(bodies, start[None][np.zeros(len(shares), int)])
    for line, angles in ((anatomy.trunk[1:], back), (anatomy.neck, neck)):
        turns = angles * LEFT + side * roll * FRONT * _RIGHTING
        bend(character, joints.rotation, list(line), turns[:, None])
    turn = rot.multiply(rot.from_vector(-side * roll * front), rot.from_vector(pitch * left))
    joints.rotation[:, 0] = rot.multiply(turn, joints.rotation[:, 0])

    feet = [_rolled(leg.end_in(start), leg.sole, front, heel * left) for leg in legs]
    ankles, hips = np.array([foot.position for foot in feet]), [leg.hip for leg in legs]
    ankle = ankles.mean(0) - front * np.ptp(ankles @ front, axis=0)[:, None] / 2  # the hinder one
    shank = legs[0].segments[1]
    upper = float(rot.length(start.position[shank] - start.position[hips[0]]))
    lower = legs[0].length - upper
    kneecap = character.heights(start).min() + character.shapes[shank].size.min()
    shin = np.minimum(shin, np.arccos(np.clip((kneecap - ankle[:, 2:]) / lower, -1, 1)))
    knee = ankle + lower * (np.sin(shin) * front + np.cos(shin) * UP)
    aside = np.cos(roll) * UP + side * np.sin(roll) * left
    hip = knee + upper * (np.cos(thigh) * aside - np.sin(thigh) * front)
    own, begun = start.position[hips].mean(0), ease(shares[:, None], 0, _KEYS[1, 0])
    hip += (own - hip[0]) * (1 - begun)
    joints.position[:, 0] = hip + rot.rotate(turn, start.position[0] - own)

    posed = joints.copy()
    for leg, foot in zip(legs, feet, strict=True):
        pole = knee - (ankle + hip) / 2 + leg.length * (front + leg.side * left / 3) / 10
        reach(leg, joints, foot.position, foot.rotation)
        reach(leg, posed, foot.position, foot.rotation, pole)
    posed = joints.mix(posed, begun)
    arms = [body for arm in anatomy.arms for body in arm.bodies]
    posed.rotation[:, arms] = _hanging(character, posed, shares)[:, arms]
    return to_world(bodies, posed)


def _rolled(foot: Pose, sole: Array, front: Array, turns: Array) -> Pose:
    """(rows,): the `foot`, rolled onto its toes by `turns`."""
    points, roll = foot.apply(sole), rot.from_vector(turns)
    toe = points[(points @ front).argmax()]
    return Pose(toe - rot.rotate(roll, toe), roll) @ foot


def _hanging(character: Character, joints: Pose, shares: Array) -> Array:
    """The joints' rotations, with the arms easing down until they hang."""
    anatomy, hung = character.bodies.anatomy, joints.copy()
    world = to_world(character.bodies, joints)
    front = anatomy.facing(world)
    for arm in anatomy.arms:
        span = 0.2 * front + 0.25 * arm.side * rot.cross(UP, front) - 0.85 * UP
        reach(arm, hung, world.position[:, arm.hip] + arm.length * span)
    hung.rotation[:] = within_limits(character, hung.rotation)
    return rot.mix(joints.rotation, hung.rotation, ease(shares[:, None], 0, _KEYS[2, 0]))
