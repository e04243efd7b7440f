"""Blocked, it stops on planted feet. Its clip waits, and goes on when the way is clear."""

from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Intent
from ..control.obstacles import is_in_the_way
from ..control.senses import Senses
from ..fitting.gait import standing, travel
from ..fitting.limbs import Anatomy
from ..fitting.stances import outline
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, Array
from ..model.course import Course
from ..model.shot import DOWN, EARTH_GRAVITY, Character, Mode
from ..model.take import Contact
from ..planning.courses import level_course
from ..planning.standing import standing_still
from .rejoin import Rejoin

HEAD_ON = 0.7  # the cosine between its travel and a wall from which it stops, and does not turn
_REACH, _CLEAR = 0.35, 0.7  # sizes ahead: what stops it, and what must be free for it to go on
_INTO = 0.2  # sizes that the clip must still go on toward the wall, within the next second
_ROOM, _NEAREST = 0.05, 0.1  # sizes from the wall at which it stands; and that it goes on for that
_BRAKING = 0.25  # speed² / (gravity leg) from which one step stops it: a walk
_LEAST_WAIT, _SET_OFF = 0.6, 0.5  # seconds
_SEARCH = 0.55  # seconds of the clip, to each side, in which it looks for a step to set off with


@dataclass(frozen=True)
class Wait:
    """The maker of the clip that it plays meanwhile."""

    paused: Course
    other: str
    way: Array
    since: int  # a frame


def obstacle(senses: Senses, anatomy: Anatomy, course: Course) -> Contact | None:
    """The contact that is most against its travel, if its trunk would walk on into that."""
    walls, size = [contact for contact in senses.contacts if contact.is_wall], senses.character.size
    if not (walls and (way := rot.unit(travel(course))).any()):
        return None
    ahead = course.ahead(round(course.clip.fps)).position[:, 0]
    for wall in sorted(walls, key=lambda wall: float(wall.normal @ way)):
        goes_into = (
            ((ahead[0] - ahead) @ wall.normal).max() > _INTO * size * -(wall.normal @ way) > 0
        )
        reach = _REACH * size / max(-float(wall.normal @ way), _REACH)
        if goes_into and is_in_the_way(senses, anatomy, wall.other, way, reach):
            return wall
    return None


def can_choose_its_way(senses: Senses, intent: Intent) -> bool:
    modes = senses.character.controls.mode[senses.frame]
    is_busy = senses.state_of(Rejoin) or intent.is_getting_up
    return bool(intent.muscles.strength == 1 and modes[0] == Mode.MOTOR and not is_busy)


class Halt(Reflex[int]):
    """It waits at rest, on a clip of its own. Its state is the frames since it set off."""

    switch = "halt"

    @classmethod
    def suits(cls, character: Character) -> bool:
        return super().suits(character) and not character.loop

    def wakes(self, senses: Senses) -> bool:
        wait = level_course(senses.course).clip.maker
        return isinstance(wait, Wait) and self._may_go_on(wait, senses)

    def step(self, state: int | None, senses: Senses, intent: Intent) -> int | None:
        course = level_course(intent.course)
        wait = course.clip.maker
        if isinstance(wait, Wait):
            if intent.muscles.strength < DOWN:  # it is to get up into its own clip
                intent.course = wait.paused
            if intent.muscles.strength < 1 or not self._may_go_on(wait, senses):
                return None
            self._set_off(wait, senses, intent)
            state = 0
        elif self.is_on(senses.frame) and senses.contacts and can_choose_its_way(senses, intent):
            wall, way = obstacle(senses, self.anatomy, course), rot.unit(travel(course))
            if wall and -rot.unit(wall.normal * LEVEL) @ way >= HEAD_ON:
                if self._is_too_fast(course, senses.frame):
                    intent.lose_balance(wall.other)
                else:
                    self._stop(Wait(course, wall.other, way, senses.frame), wall, senses, intent)
                return None
        return None if state is None else self._speed_up(state + 1, intent)

    def _is_too_fast(self, course: Course, frame: int) -> bool:
        """Whether the speed that its legs cannot take off knocks it down."""
        shed = (_BRAKING * EARTH_GRAVITY * self.anatomy.legs[0].length) ** 0.5
        threshold = self.character.directions.knock_down_speed[frame]
        return bool(rot.length(travel(course)) - shed > threshold)

    def _stop(self, wait: Wait, wall: Contact, senses: Senses, intent: Intent) -> None:
        course, away = wait.paused, rot.unit(wall.normal * LEVEL)

        def place(stance: Pose) -> Array:
            points = outline(course.clip.character, stance, range(len(stance)), course.row)
            shift = (senses.pose.position[0] - stance.position[0]) * LEVEL
            gap = ((points + shift - wall.point) @ away).min()
            return np.asarray(shift + away * max(_ROOM * self.size - gap, -_NEAREST * self.size))

        count = self.shot.frame_count - senses.frame + 1
        motion = standing_still(course, self.anatomy, place, senses.ground, senses.frame)
        motion = motion[np.arange(count) % len(motion)]
        clip = course.clip.planned(motion, np.full(count, course.row), wait)
        intent.course, intent.is_handed_over = Course(clip), True
        intent.tell("halted", wall.body, wall.other)

    def _may_go_on(self, wait: Wait, senses: Senses) -> bool:
        if senses.frame < wait.since + _LEAST_WAIT * self.fps:
            return False
        if not self.is_on(senses.frame):
            return True
        is_fixed = wait.other in senses.surroundings.fixed and senses.course.placement is None
        reach = _CLEAR * self.size
        return not (is_fixed or is_in_the_way(senses, self.anatomy, wait.other, wait.way, reach))

    def _set_off(self, wait: Wait, senses: Senses, intent: Intent) -> None:
        """From the nearby row on which the feet pass most as they stand now."""
        paused, legs, reach = wait.paused, self.anatomy.legs, round(_SEARCH * self.fps)
        rows = np.arange(max(paused.row - reach, 0), min(paused.row + reach, len(paused.clip)))
        motion, stands = (
            paused.placed(paused.clip.motion[rows]),
            paused.clip.derived(standing)[rows],
        )
        shifts = [leg.end_in(senses.pose).position - leg.end_in(motion).position for leg in legs]
        feet, root = np.stack(shifts, 1), senses.pose.position[0] - motion.position[:, 0]
        costs = rot.length((feet - root[:, None]) * LEVEL).sum(1) + self.size * ~stands.any(1)
        best = int((costs + _ROOM * self.size * np.abs(rows - paused.row) / reach).argmin())
        shift = feet[best, stands[best]].mean(0) if stands[best].any() else root[best]
        course = replace(paused, playhead=int(rows[best]))
        intent.course, intent.is_handed_over = course.moved(Pose(shift * LEVEL, rot.IDENTITY)), True
        intent.tell("went_on")

    def _speed_up(self, age: int, intent: Intent) -> int | None:
        """Over an odd number of frames, so that the playhead ends on a row."""
        frames, playhead = round(_SET_OFF * self.fps) | 1, intent.course.playhead
        if age == frames:
            playhead = round(playhead)
        intent.course = replace(intent.course, playhead=playhead, pace=age / frames)
        return age if age < frames else None
