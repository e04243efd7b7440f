"""Finds the level course that a fitted one was made from, and fits it again from the playhead."""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.anatomy import Anatomy
from ..model.course import Clip, Course
from ..model.joint_space import to_joints, to_world
from ..model.shot import Level
from .terrain.fit import fit_to_ground, is_level, was_made_for_it
from .terrain.walk import Walk, walk_on

_TAKE_UP_TIME = 0.25  # seconds in which a new plan takes over from the old one


@dataclass(frozen=True)
class Fit:
    """The maker of a fitted clip: what it was fitted from, and for where and when."""

    level: Clip
    placement: Pose | None = None
    first: int = 0  # row
    lag: int = 0  # from a row to the frame on which it is played


def fit_of(clip: Clip) -> Fit | None:
    if clip.is_animation:
        return clip.derived(_first_fit)
    return clip.maker if isinstance(clip.maker, Fit) else None


def level_course(course: Course) -> Course:
    """`course` as it was made, on a level floor at about the ground's height. Plan from this."""
    fit, level = fit_of(course.clip), course.clip.character.level
    if not (fit and level):
        return course
    return replace(course, clip=fit.level, placement=course.placed(level.carry[course.row]))


def falls(course: Course) -> bool:
    """Whether a foot now stands where there is no ground."""
    level = course.clip.character.level
    return bool(level and fit_of(course.clip) and level.falls[course.row])


@dataclass(frozen=True)
class Fitter:
    anatomy: Anatomy
    ground: Ground
    frame_count: int

    def is_needed(self, course: Course, lag: int) -> bool:
        """Whether a course that is not fitted would be better for it."""
        walk = self._walk(course, 0, lag)
        if is_level(walk, at_its_floor=True) or was_made_for_it(walk):
            return False
        if not course.clip.is_animation:
            return True
        unmoved = self._walk(Course(course.clip), 0, 0)  # one that has its own ground keeps it
        return is_level(unmoved) or not was_made_for_it(unmoved)

    def fitted(self, course: Course, lag: int, height: float, old: Course | None) -> Course:
        """The course, fitted from its playhead to ground at about `height`. It follows `old`."""
        course, first = level_course(course), max(course.row - 1, 0)  # a spline reads a row back
        nudges = self._ankles(old or course) - self._ankles(level_course(old or course))
        walk = replace(self._walk(course, first, lag, height), now=course.row - first)
        motion, found = fit_to_ground(walk, nudges)
        motion = _led_into(old, motion, course.row - first) if old else motion
        # The placement stays outside the clip, so that whoever set it can go on changing it.
        clip, placement = course.clip, course.placed(Pose.identity())
        rows, back = np.maximum(np.arange(len(clip)) - first, 0), placement.inverse()
        carry = back @ found.carry @ placement
        level = Level(clip.character.motion, carry[rows], found.falls[rows])
        character = replace(clip.character, motion=(back @ motion)[rows], level=level)
        fit = Fit(clip, course.placement, first, lag)
        return replace(course, clip=Clip(character, clip.fps, clip.rows, fit))

    def _ankles(self, course: Course) -> Array:
        return np.array([leg.end_in(course.pose).position for leg in self.anatomy.legs])

    def _walk(self, course: Course, first: int, lag: int, height: float | None = None) -> Walk:
        clip, stage = course.clip, float(course.placed(Pose.identity()).position[2])
        motion = course.placed(clip.character.motion[first:])
        frames = np.clip(np.arange(first, len(clip)) + lag, 0, self.frame_count - 1)
        return walk_on(clip.character, motion, clip.fps, self.ground, frames, height, stage)


def unfitted(course: Course) -> Course:
    """A fitted course, led back to its own floor."""
    level = level_course(course)
    level = level.moved(Pose(-level.placed(Pose.identity()).position * rot.UP, rot.IDENTITY))
    motion = level.placed(level.clip.character.motion)
    clip = level.clip.planned(_led_into(course, motion, course.row), np.arange(len(motion)))
    return replace(course, clip=clip, placement=None)


def _first_fit(clip: Clip) -> Fit | None:
    if not clip.character.level:
        return None
    character = replace(clip.character, motion=clip.character.level.motion, level=None)
    return Fit(Clip(character, clip.fps, clip.rows))


def _led_into(old: Course, motion: Pose, row: int) -> Pose:
    """`motion`, changed for a moment so that its `row` is where the `old` course is now."""
    bodies, span = old.clip.character.bodies, _TAKE_UP_TIME * old.clip.fps
    count = min(row + int(span) + 1, len(motion))
    joints, was = to_joints(bodies, motion[:count]), to_joints(bodies, old.pose)
    turns = rot.multiply(joints.rotation, rot.between(joints.rotation[row], was.rotation))
    offset = Pose(joints.position + was.position - joints.position[row], turns)
    shares = ease(np.arange(count), row, row + span)[:, None]
    return Pose.join([to_world(bodies, offset.mix(joints, shares)), motion[count:]])
