"""The clip as a guide: put where the body really is, it says how to stand and when to step."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..fitting.gait import standing, travel
from ..fitting.stances import outline
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, Array
from ..model.course import Clip, Course
from .build import Build
from .stance import Stance

_RUN = 0.75  # `Build.brisk`: a faster clip is a run
_UPRIGHT = 0.55  # legs from ankle up to hip: with less, the character sits, kneels or lies
_LEAP = 0.7  # seconds: a clip can be followed if a foot is down this soon before or after


@dataclass(frozen=True)
class Guide:
    """The clip in the world, moved level so that its centre of mass lines up with the real one."""

    course: Course
    poses: Pose  # (steps + 1, bodies)
    before: Pose  # (bodies,): a frame ago
    ankles: Pose  # (steps + 1, legs)
    soles: Array  # (legs, corners, 3)
    schedule: Array  # (rows, legs): whether each foot stands, from now on
    centre: Array
    velocity: Array  # over the ground
    acceleration: Array
    floor: float
    ankle: float  # an ankle's height over the floor, standing
    left: Array
    walk: Array  # the velocity of the clip's travel; zero if it stays in place
    is_running: bool
    stride: float  # the share of their length that the clip's steps have

    @classmethod
    def of(cls, course: Course, build: Build, centre: Array, stance: Stance, steps: int) -> "Guide":
        turn = rot.about_up(stance.heading)
        shift = centre - rot.rotate(turn, build.character.centre(course.pose))
        course = course.moved(Pose(shift * LEVEL, turn))
        assert course.placement
        clip, row, world = course.clip, course.row, course.poses(steps)
        schedule, walk, ankles = clip.derived(standing)[row:], travel(course), build.ankles(world)
        motion, floors = clip.derived(_motion), clip.derived(floors_of)
        velocity, acceleration = rot.rotate(course.placement.rotation, motion[row])
        velocity, acceleration = velocity * course.pace, acceleration * course.pace**2
        before = world[0].mix(world[-1], np.array(-1.0))
        if course.playhead >= course.pace:
            before = replace(course, playhead=course.playhead - course.pace).pose
        if not walk.any() and schedule[0].all():  # feet that move while both stand are carried
            now, after = build.character.centre(world[[0, -1]])
            carried = (ankles.position[-1] - ankles.position[0]).mean(0)
            velocity, acceleration = (after - now - carried) * clip.fps, np.zeros(3)
            ankles = ankles[np.zeros(steps + 1, int)]
        guide = cls(
            course,
            world,
            before,
            ankles,
            build.soles(world[0]),
            schedule,
            build.character.centre(world[0]),
            velocity,
            acceleration,
            float(floors[row] + course.placement.position[2]),
            build.ankle,
            rot.cross(rot.UP, build.anatomy.facing(world[0])),
            walk,
            bool(rot.length(walk) > _RUN * build.brisk),
            stance.stride if walk.any() else 1.0,
        )
        if guide.stride == 1:
            return guide
        shifts, way = guide.shortened(ankles.position), rot.unit(walk)
        return replace(
            guide,
            ankles=Pose(ankles.position + shifts, ankles.rotation),
            soles=guide.soles + shifts[0, :, None],
            velocity=velocity - way * (velocity @ way) * (1 - guide.stride),
        )

    def shortened(self, ankles: Array) -> Array:
        """How far the shorter `stride` moves some `ankles` of the clip."""
        way = rot.unit(self.walk)
        high = np.maximum(ankles[..., 2:] - self.floor - 2 * self.ankle, 0)
        return np.asarray(
            (np.multiply.outer((self.centre - ankles) @ way, way) - rot.UP * high)
            * (1 - self.stride)
        )

    @cached_property
    def world(self) -> Pose:
        """(bodies,): now."""
        return self.poses[0]

    @property
    def stands(self) -> Array:
        """(legs,): whether each foot of the clip stands now."""
        return np.asarray(self.schedule[0])

    @property
    def is_standing(self) -> bool:
        """Whether the clip stands still, which leaves the feet free for balancing steps."""
        return bool(self.stands.all() and not self.walk.any())

    def spin_beside(self, spins: Array, bodies: int | list[int]) -> Array:
        """The real `spins` of some `bodies`, less the clip's."""
        own = rot.multiply(self.world.rotation[bodies], rot.inverse(self.before.rotation[bodies]))
        return np.asarray(spins[bodies] - rot.to_vector(own) * self.course.clip.fps)

    def resting(self, soles: Array) -> float:
        """The ground's height under one foot's `soles` in the clip, whose steps may hover."""
        return float(soles[0, 2] if self.is_standing else min(soles[0, 2], self.floor))

    def rows_in_the_air(self, leg: int) -> int:
        """The number of rows until the foot of `leg` next lands."""
        own = np.append(self.schedule[:, leg], [False, True])
        lifts = int(own.argmin())
        return lifts + int(own[lifts:].argmax())


def is_on_its_feet(course: Course) -> bool:
    """Whether the clip stands or leaps here, rather than sits, lies or hangs."""
    legs, pose = course.clip.character.bodies.anatomy.legs, course.pose
    drops = [(pose.position[leg.hip] - leg.end_in(pose).position)[2] / leg.length for leg in legs]
    is_leaping = can_be_followed(course) and not can_be_followed(course, seconds=0)
    return max(drops) > _UPRIGHT or is_leaping


def can_be_followed(course: Course, seconds: float = _LEAP) -> bool:
    """Whether a foot of the clip stands within `seconds` of now. In a run on the spot none does."""
    reach = round(seconds * course.clip.fps)
    rows = slice(max(course.row - reach, 0), course.row + reach + 1)
    return bool(course.clip.derived(standing)[rows].any())


def _motion(clip: Clip) -> Array:
    """(rows, 2, 3): the velocity of the centre of mass, and its acceleration to the next row."""
    velocity = np.gradient(clip.character.centre(clip.motion), axis=0) * clip.fps
    changes = np.diff(velocity, axis=0, append=velocity[-1:]) * clip.fps
    return np.stack([velocity, changes], 1)


def floors_of(clip: Clip) -> Array:
    """(rows,): the height at which the clip's feet stand."""
    legs, stands = clip.character.bodies.anatomy.legs, clip.derived(standing)
    feet = [outline(clip.character, clip.motion, leg.extremity)[..., 2].min(1) for leg in legs]
    lows, rows = np.stack(feet, 1), np.flatnonzero(stands.any(1))
    if not len(rows):
        return np.full(len(clip), lows.min())
    lowest = np.where(stands, lows, np.inf).min(1)[rows]
    return np.asarray(np.interp(np.arange(len(clip)), rows, lowest))
