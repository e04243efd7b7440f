"""A way to stand for a character whose clip only walks."""

from collections.abc import Callable

import numpy as np

from ..fitting.gait import standing
from ..fitting.limbs import Anatomy
from ..fitting.stances import outline
from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.limb_ik import arc, reach
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.course import Course
from ..model.joint_space import to_joints, to_world

_WINDOW = 1.0  # seconds to each side of the playhead that it learns from
_STRAIGHTEN = 0.85  # the share of the way from the clip's mean to the rest pose, for a biped's back
_STRAIGHT = 0.975  # the share of its length that a leg spans at most
_APART = 1.15  # times as far apart as the hips, that the feet stand
_SWINGING = 0.06  # arms: a hand that moves less on the chest is carrying something, and stays
_HANG = np.array([0.12, 0.17, -0.93])  # arms from shoulder to hand: forward, outward and up


def standing_still(
    course: Course, anatomy: Anatomy, place: Callable[[Pose], Array], ground: Ground, frame: int
) -> Pose:
    """(rows, bodies): a cycle that faces as `course` does. `place` gives a pose's shift."""
    window = round(_WINDOW * course.clip.fps)
    rows = slice(max(course.row - window, 0), course.row + window)
    motion = course.placed(course.clip.motion[rows])
    facings = anatomy.facing(motion)
    facing = rot.unit(facings[max(course.row - rows.start - window // 2, 0) :][:window].mean(0))
    idle = course.clip.character.idle
    cycle = (
        _relaxed(course, anatomy, rows, facing)
        if idle is None
        else _faced(course, anatomy, idle, facing)
    )
    cycle = Pose(place(cycle[0]), rot.IDENTITY) @ cycle
    return _on_the_ground(course, anatomy, cycle, motion, ground, frame)


def _faced(course: Course, anatomy: Anatomy, idle: Pose, facing: Array) -> Pose:
    """The user's cycle, turned to `facing` and put on z = 0."""
    feet = [body for leg in anatomy.legs for body in leg.extremity]
    bottom = outline(course.clip.character, idle, feet)[..., 2].min()
    own = _heading(anatomy.facing(idle).mean(0))
    return Pose(-bottom * UP, rot.multiply(_heading(facing), rot.inverse(own))) @ idle


def _relaxed(course: Course, anatomy: Anatomy, rows: slice, facing: Array) -> Pose:
    character, legs, bodies = course.clip.character, anatomy.legs, course.clip.character.bodies
    motion, stands = course.placed(course.clip.motion[rows]), course.clip.derived(standing)[rows]
    stands = stands | ~stands.any(0)
    joints, left = to_joints(bodies, motion), rot.cross(UP, facing)
    turns = rot.unit(rot.without_flips(joints.rotation).mean(0))
    mean = Pose(joints.position.mean(0), turns)
    if is_biped := len(legs) == 2:
        back = [*anatomy.trunk, *anatomy.neck]
        upright = np.tile(rot.IDENTITY, (len(back), 1))
        upright[0] = rot.multiply(_heading(facing), anatomy.rest.rotation[0])
        turns[back] = rot.mix(turns[back], upright, np.full(len(back), _STRAIGHTEN))
    world = to_world(bodies, mean[None])[0]
    turn = arc(anatomy.facing(world), facing)
    turns[0] = rot.multiply(turn, turns[0])
    world = to_world(bodies, mean[None])[0]
    for arm in anatomy.arms:
        hands = motion[:, anatomy.chest].inverse().apply(arm.end_in(motion).position)
        if rot.length(hands.std(0)) > _SWINGING * arm.length:
            hang = _HANG @ np.array([facing, arm.side * left, UP])
            reach(arm, mean, world.position[arm.hip] + arm.length * hang, pole=-facing)

    hips, feet = world.position[[leg.hip for leg in legs]], []
    middle, drops = hips.mean(0), []
    for leg, hip, own in zip(legs, hips, stands.T, strict=True):
        foot, spans = (
            leg.end_in(motion)[own],
            (leg.end_in(motion).position - motion.position[:, leg.hip])[own],
        )
        points = outline(character, motion[own], leg.extremity)[..., 2]
        flattest = int(np.ptp(points, axis=1).argmin())
        sole = rot.multiply(
            arc(anatomy.facing(motion[own][flattest]), facing), foot.rotation[flattest]
        )
        toes = list(leg.extremity[1:])
        turns[toes] = joints.rotation[own][flattest, toes]
        ankle = foot.position[flattest, 2] - points[flattest].min()
        if is_biped:
            ahead = (character.centre(world) - middle) @ facing - leg.length / 20
            spot = middle + _APART * (hip - middle) + ahead * facing
            drop = min(rot.length(spans).max(), _STRAIGHT * leg.length)
        else:
            spot, drop = hip + spans.mean(0), -spans[:, 2].mean()
        feet.append(Pose(spot * LEVEL + UP * ankle, sole))
        drops.append(ankle + drop - hip[2])
    mean.position[0, 2] += min(drops)
    for leg, foot in zip(legs, feet, strict=True):
        reach(leg, mean, foot.position, foot.rotation)
    return to_world(bodies, mean[None])


def _on_the_ground(
    course: Course, anatomy: Anatomy, cycle: Pose, walked: Pose, ground: Ground, frame: int
) -> Pose:
    """`cycle` stands on z = 0. Each foot goes onto the ground under it, or the clip's floor."""
    character, legs = course.clip.character, anatomy.legs
    now = course.pose
    floor = min(outline(character, walked, leg.extremity)[..., 2].min() for leg in legs)
    feet = [leg.end_in(cycle) for leg in legs]
    starts = np.array([foot.position[0] * LEVEL + UP * now.position[0, 2] for foot in feet])
    spots = ground.under(starts, frame)
    is_near = spots.is_standable & (starts[:, 2] - spots.height < 2 * legs[0].length)
    heights = np.where(is_near, spots.height + character.skin, floor)
    joints = to_joints(character.bodies, cycle)
    joints.position[:, 0, 2] += heights.min()
    for leg, foot, height, normal in zip(
        legs, feet, heights, np.where(is_near[:, None], spots.normal, UP), strict=True
    ):
        reach(
            leg, joints, foot.position + UP * height, rot.multiply(arc(UP, normal), foot.rotation)
        )
    return to_world(character.bodies, joints)


def _heading(facing: Array) -> Array:
    """The turn about the vertical that takes X to `facing`."""
    return rot.from_vector(UP * np.arctan2(facing[1], facing[0]))
