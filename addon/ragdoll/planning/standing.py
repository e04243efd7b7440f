"""A way to stand for a character whose clip only walks."""

from collections.abc import Callable

import numpy as np

from ..fitting.gait import standing
from ..fitting.stances import outline
from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.limb_ik import arc, full_reach, reach
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.anatomy import Anatomy, Limb
from ..model.course import Course
from ..model.joint_space import to_joints, to_world
from ..model.shot import Character
from .posing import hip_height

_WINDOW = 1.0  # seconds to each side of the playhead that it learns from
_STRAIGHTEN = 0.85  # the share of the way from the clip's mean to the rest pose, for a biped's back
_STRAIGHT = 0.975  # the share of its length that a leg spans at most
_ROLL = 0.02  # leg lengths of a foot's height that count as much as rolling by a radian a second
_APART = 1.15  # times as far apart as the hips, that the feet stand
_SPLAY = 0.1  # radians by which a biped turns its feet out
_SWINGING = 0.06  # arms: a hand that moves less on the chest is carrying something, and stays
_LONG = 0.7  # arms from the wrist: a hand that holds anything longer keeps it off the ground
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
    stands = course.clip.derived(standing)[rows]
    cycle = stand(course.clip.character, motion, stands, facing, course.clip.fps)
    cycle = Pose(place(cycle[0]), rot.IDENTITY) @ cycle
    return _on_the_ground(course, anatomy, cycle, motion, ground, frame)


def stand(
    character: Character,
    motion: Pose,
    stands: Array,
    facing: Array,
    fps: float,
    straight: float = _STRAIGHT,
) -> Pose:
    """(rows, bodies) on z = 0, toward `facing`: the Idle, or a pose learnt from a walk's `motion`.

    `stands` (rows, legs) tells when each foot is down. A leg spans `straight` of its length.
    """
    if (idle := character.idle) is None:
        return _relaxed(character, motion, stands | ~stands.any(0), facing, fps, straight)
    anatomy = character.bodies.anatomy
    feet = [body for leg in anatomy.legs for body in leg.extremity]
    bottom = outline(character, idle, feet)[..., 2].min()
    own = _heading(anatomy.facing(idle).mean(0))
    return Pose(-bottom * UP, rot.multiply(_heading(facing), rot.inverse(own))) @ idle


def flattest(character: Character, leg: Limb, motion: Pose, stands: Array, fps: float) -> int:
    """The row of `motion` on which a foot lies flat: it `stands`, is low, and does not roll."""
    turns = rot.without_flips(motion.rotation[:, leg.foot])
    rolls = 2 * rot.length(np.gradient(turns, axis=0)) * fps if len(turns) > 1 else 0
    heights = np.ptp(outline(character, motion, leg.extremity)[..., 2], axis=1) / leg.length
    return int((heights + _ROLL * rolls + 1e3 * ~stands).argmin())


def _relaxed(
    character: Character, motion: Pose, stands: Array, facing: Array, fps: float, straight: float
) -> Pose:
    anatomy = character.bodies.anatomy
    legs, bodies = anatomy.legs, character.bodies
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
        held = rot.length(outline(character, world, arm.extremity) - world.position[arm.foot]).max()
        if arm.end is not None and held > _LONG * arm.length:
            continue
        hands = motion[:, anatomy.chest].inverse().apply(arm.end_in(motion).position)
        if rot.length(hands.std(0)) > _SWINGING * arm.length:
            hang = _HANG @ np.array([facing, arm.side * left, UP])
            reach(arm, mean, world.position[arm.hip] + arm.length * hang, pole=-facing)

    hips = world.position[[leg.hip for leg in legs]]
    feet, spans, facings = Pose.identity(len(legs)), np.empty(hips.shape), anatomy.facing(motion)
    for index, (leg, own) in enumerate(zip(legs, stands.T, strict=True)):
        foot, row = leg.end_in(motion), flattest(character, leg, motion, own, fps)
        toes = list(leg.extremity[1:])
        turns[toes] = joints.rotation[row, toes]
        ankle = foot.position[row, 2] - outline(character, motion[row], leg.extremity)[:, 2].min()
        points = rot.cross(rot.to_matrix(anatomy.turn(motion[row], leg.foot))[:, 1], UP)
        wanted = facing + _SPLAY * is_biped * leg.side * left
        feet[index] = Pose(ankle * UP, rot.multiply(arc(points, wanted), foot.rotation[row]))
        span = (foot.position - motion.position[:, leg.hip])[own]
        spans[index] = rot.rotate(arc(facings[own], facing), span).mean(0)
    if is_biped:
        middle = hips.mean(0)
        ahead = (character.centre(world) - middle) @ facing - legs[0].length / 20
        spots = middle + _APART * (hips - middle) + ahead * facing
        strides = legs[0].end_in(motion).position - motion.position[:, legs[0].hip]
        longest = rot.length(strides).max()
        length = min(longest * straight / _STRAIGHT, straight * full_reach(legs[0], mean))
        drops = hip_height(length, spots - hips)
    else:  # each pair stands abreast
        spots, drops = hips + spans, -spans[:, 2]
        along = (spots @ facing).reshape(-1, 2)
        spots += (along.mean(1, keepdims=True) - along).reshape(-1, 1) * facing
    mean.position[0, 2] += (feet.position[:, 2] + drops - hips[:, 2]).min()
    feet.position[:] += spots * LEVEL
    for index, leg in enumerate(legs):
        reach(leg, mean, feet.position[index], feet.rotation[index])
    return to_world(bodies, mean[None])


def _on_the_ground(
    course: Course, anatomy: Anatomy, cycle: Pose, walked: Pose, ground: Ground, frame: int
) -> Pose:
    """`cycle`, taken from z = 0 to the ground under each foot, or to the clip's floor."""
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
    tilts = arc(UP, np.where(is_near[:, None], spots.normal, UP))
    for leg, foot, height, tilt in zip(legs, feet, heights, tilts, strict=True):
        reach(leg, joints, foot.position + UP * height, rot.multiply(tilt, foot.rotation))
    return to_world(character.bodies, joints)


def _heading(facing: Array) -> Array:
    """The turn about the vertical that takes X to `facing`."""
    return rot.about_up(np.arctan2(facing[1], facing[0]))
