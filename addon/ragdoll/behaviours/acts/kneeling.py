"""The motion of a body that sinks to its knees, with its toes where they stand."""

import numpy as np

from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.limb_ik import reach
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.joint_space import to_joints, to_world
from ...model.shot import Character
from .floorwork import FRONT, LEFT, bend, within_limits

# Each row has its share of the time, and then degrees: shins forward, thighs back, heels up, hips
# forward, back and neck bowed, and all of it over to the side.
_KEYS = np.array(
    [
        (0.0, 0, 0, 0, 0, 0, 0, 0),
        (0.3, 30, 32, 3, 14, 20, 15, 0),  # it sags
        (0.55, 100, 12, 70, 4, 12, 0, 0),  # its knees meet the ground
        (0.8, 100, 38, 70, 8, 30, 32, 5),  # it slumps
        (1.0, 100, 50, 70, 16, 36, 35, 34),  # and is past saving
        (1.3, 100, 0, 70, 16, 20, 10, 34),  # what its limp legs tend to
    ]
)


def kneeling(character: Character, start: Pose, frames: int, more: int, side: float) -> Pose:
    """(frames + more, bodies) in the world, from the standing pose `start`."""
    bodies, anatomy, legs = (
        character.bodies,
        character.bodies.anatomy,
        character.bodies.anatomy.legs,
    )
    shares = np.arange(frames + more) / frames
    steps = ease((shares[:, None] - _KEYS[:-1, 0]) / np.diff(_KEYS[:, 0])) @ np.diff(
        _KEYS[:, 1:], axis=0
    )
    shin, thigh, heel, pitch, back, neck, roll = np.radians(steps).T[..., None]
    front = anatomy.facing(start)
    left, joints = rot.cross(UP, front), to_joints(bodies, start[None][np.zeros(len(shares), int)])
    for line, angles in ((anatomy.trunk[1:], back), (anatomy.neck, neck)):
        turns = angles * LEFT - side * roll * FRONT * 0.3
        bend(character, joints.rotation, list(line), turns[:, None])
    turn = rot.multiply(rot.from_vector(-side * roll * front), rot.from_vector(pitch * left))
    joints.rotation[:, 0] = rot.multiply(turn, joints.rotation[:, 0])

    feet = [_rolled(leg.end_in(start), leg.sole, front, heel * left) for leg in legs]
    ankle, hips = np.mean([foot.position for foot in feet], 0), [leg.hip for leg in legs]
    upper = float(rot.length(start.position[legs[0].segments[1]] - start.position[hips[0]]))
    knee = ankle + (legs[0].length - upper) * (np.sin(shin) * front + np.cos(shin) * UP)
    aside = np.cos(roll) * UP + side * np.sin(roll) * left * 1.3
    hip = knee + upper * (np.cos(thigh) * aside - np.sin(thigh) * front)
    own = start.position[hips].mean(0)
    hip += (own - hip[0]) * ease(shares[:, None], _KEYS[1, 0], 0)
    joints.position[:, 0] = hip + rot.rotate(turn, start.position[0] - own)

    floor, knees = character.heights(start).min(), [b for leg in legs for b in leg.segments]
    down = ease(shares, _KEYS[1, 0], _KEYS[2, 0]) ** 4
    for _ in range(4):  # until the lower knee is on the ground
        posed = joints.copy()
        for leg, foot in zip(legs, feet, strict=True):
            reach(leg, posed, foot.position, foot.rotation)
            pole = front * LEVEL + UP * (np.sin(thigh) - 0.5) + leg.side * left / 8
            straight = posed.copy()
            reach(leg, posed, foot.position, foot.rotation, pole)
            posed = straight.mix(posed, ease(shares[:, None], 0, _KEYS[1, 0]))
        gaps = character.heights(to_world(bodies, posed))[:, knees, 0].min(1) - floor
        joints.position[:, 0, 2] -= np.where(gaps < 0, gaps, gaps * down)
    arms = [body for arm in anatomy.arms for body in arm.bodies]
    posed.rotation[:, arms] = _hanging(character, posed, shares)[:, arms]
    return to_world(bodies, posed)


def _rolled(foot: Pose, sole: Array, front: Array, turns: Array) -> Pose:
    """(rows,): onto its toes."""
    points, roll = foot.apply(sole), rot.from_vector(turns)
    toe = points[(points @ front).argmax()]
    return Pose(toe - rot.rotate(roll, toe), roll) @ foot


def _hanging(character: Character, joints: Pose, shares: Array) -> Array:
    """The joints' rotations, as its arms come to hang."""
    anatomy, hung = character.bodies.anatomy, joints.copy()
    world = to_world(character.bodies, joints)
    front = anatomy.facing(world)
    for arm in anatomy.arms:
        span = 0.2 * front + 0.25 * arm.side * rot.cross(UP, front) - 0.85 * UP
        reach(arm, hung, world.position[:, arm.hip] + arm.length * span)
    hung.rotation[:] = within_limits(character, hung.rotation)
    return rot.mix(joints.rotation, hung.rotation, ease(shares[:, None], 0, _KEYS[2, 0]))
