"""The character stops in front of what blocks it. Its clip waits until the way is clear.

The clip also waits during a stagger that its steps cannot catch. Balance takes the steps.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import Reflex, Stage
from ..control.intent import Intent
from ..control.obstacles import HEAD_ON, can_choose_its_way, is_in_the_way, obstacle, wall_ahead
from ..control.phase import BALANCING, CALM, LIMP, UPRIGHT, Phase
from ..control.requests import Play, Requests
from ..control.senses import Senses
from ..fitting.gait import standing, travel
from ..fitting.stances import outline
from ..legs.stance import Destination
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, Array
from ..model.course import Course
from ..model.shot import EARTH_GRAVITY, Character, Shot
from ..model.take import Contact
from ..planning.courses import level_course
from ..planning.standing import standing_still

_CLEAR = 0.7  # sizes ahead that must be free for the character to go on
_ROOM, _NEAREST = 0.05, 0.1  # sizes kept from a wall after a bump; the most moved toward it
_SEEN = 0.15  # sizes kept from a wall that was seen in time
_WALK, _CRASH = 0.5, 1.0  # in sqrt(gravity leg): the speed that one step stops; that a wall floors
_BRAKING, _LAST_STEP = 0.3, 0.5  # braking, in gravities; seconds of travel that the last step takes
_STEADY = 0.15, 0.9  # to go on after a stagger: the most speed, as above; the least share of height
_FOOTFALL = 0.15  # a stop may begin within these seconds before a foot lands
_GENTLY = 0.45  # the share of a stagger's braking that a planned stop uses
_BACKING = 0.7  # seconds of stepping back from a bump
_LEAST_WAIT, _CHANGE = 0.6, 0.45  # seconds: the shortest wait; the blend from one clip to the other
_SEARCH = 0.55  # seconds of the clip, to each side, that are searched for a step to set off with


@dataclass(frozen=True)
class Wait:
    """Why a character waits. It is kept as the `maker` of the standing clip."""

    paused: Course
    other: str  # the name of what is in the way, if anything is
    way: Array
    since: int  # a frame
    touched: float = 0.0  # metres ahead at which the obstacle was touched, as with a spear


class Halt(Reflex[bool]):
    """A waiting character plays a standing clip, and the state is None.

    While it comes to a stop, the state is True after a bump, and False for a planned stop.
    """

    switch, stage, phases, priority = "halt", Stage.COURSE, UPRIGHT | LIMP, -1

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._brisk = (EARTH_GRAVITY * self.anatomy.legs[0].length) ** 0.5
        rest, trunk = self.anatomy.rest, [*self.anatomy.trunk, *self.anatomy.neck]
        chest = rest.apply(self.bodies.centres)[self.anatomy.chest]
        self._front = float(outline(character, rest, trunk)[:, 0].max() - chest[0])
        self._seen: dict[object, Array] = {}  # caches `wall_ahead`, which every frame needs

    @classmethod
    def suits(cls, character: Character) -> bool:
        is_wanted = character.reflexes.halt.any() or character.reflexes.balance.any()
        return bool(is_wanted and cls.fits(character) and not character.loop)

    def wakes(self, senses: Senses) -> bool:
        wait = level_course(senses.course).clip.maker
        if isinstance(wait, Wait):
            return senses.phase != Phase.WAITING or self._may_go_on(wait, senses)
        return self._sees(senses, senses.course) is not None

    def step(
        self, state: bool | None, senses: Senses, intent: Intent, ask: Requests
    ) -> bool | None:
        course = level_course(intent.course)
        wait = course.clip.maker
        if isinstance(wait, Wait):
            return self._waiting(state, wait, senses, intent, ask)
        if intent.phase in LIMP:
            return None
        way = rot.unit(travel(course))
        if self.is_on(senses.frame) and can_choose_its_way(senses, intent):
            wall = obstacle(senses, self.anatomy, course)
            if wall and -rot.unit(wall.normal * LEVEL) @ way >= HEAD_ON:
                return self._bump(Wait(course, wall.other, way, senses.frame), wall, senses, ask)
            if seen := self._sees(senses, intent.course):
                return self._brake(Wait(course, seen[1], way, senses.frame), seen[0], senses, ask)
        if senses.is_lost:
            self._pause(Wait(course, "", way, senses.frame), senses, ask)
        return None

    def _waiting(
        self, state: bool | None, wait: Wait, senses: Senses, intent: Intent, ask: Requests
    ) -> bool | None:
        if intent.phase in LIMP:  # the character must get up into the paused clip
            ask.play = Play(wait.paused)
        elif intent.phase in BALANCING and state is not None:
            if state and senses.frame < wait.since + _BACKING * self.fps:
                ask.destination = Destination(self.character.centre(intent.course.pose))
            elif not state and senses.frame < wait.since + _LAST_STEP * self.fps:
                ask.stride = _GENTLY
            return state
        elif self._is_steady(wait, senses, intent) and self._may_go_on(wait, senses):
            self._set_off(wait, senses, ask)
        else:
            ask.phase = Phase.WAITING
        return None

    def _is_steady(self, wait: Wait, senses: Senses, intent: Intent) -> bool:
        """Whether the character is steady enough to go on. It need not have come to rest."""
        if intent.phase in CALM or intent.phase == Phase.AIRBORNE:
            return intent.phase in CALM
        character, speed = self.character, senses.velocity - senses.clip_velocity
        poses = senses.pose, intent.course.pose
        real, own = (character.centre(pose)[2] - character.heights(pose).min() for pose in poses)
        astray = speed - wait.way * np.clip(speed @ wait.way, 0, _WALK * self._brisk)
        is_slow = rot.length(astray) < _STEADY[0] * self._brisk
        is_due = senses.frame > wait.since + _CHANGE * self.fps
        return bool(is_due and is_slow and senses.is_borne and real > _STEADY[1] * own)

    def _sees(self, senses: Senses, course: Course) -> tuple[float, str] | None:
        """Once it is time to brake for a wall ahead: the room left, and the wall's name."""
        frame, reflexes = senses.frame, self.character.reflexes
        if not (reflexes.halt[frame] and reflexes.awareness[frame] and senses.ground.colliders):
            return None
        if not (speed := float(rot.length(travel(course)))):
            return None
        if senses.phase in BALANCING and senses.last_command and senses.last_command.support:
            shift = (senses.centre - self.character.centre(course.pose)) * LEVEL
            course = course.moved(Pose(shift, rot.IDENTITY))
        key = course.clip, course.placed(Pose.identity()).matrix().tobytes(), frame - course.row
        if key not in self._seen:
            last = self.shot.frame_count - 1
            self._seen = {key: wall_ahead(course, self.anatomy, senses.ground, frame, last)}
        distance, collider = self._seen[key][course.row]
        if np.isinf(distance):
            return None
        room = distance - self._front - _SEEN * self.size
        fast = max(speed**2 - (_WALK * self._brisk) ** 2, 0) / (2 * _BRAKING * EARTH_GRAVITY)
        if room < fast + 2.5 * _LAST_STEP * min(speed, _WALK * self._brisk):
            return room, senses.ground.colliders[int(collider)].name
        return None

    def _brake(self, wait: Wait, room: float, senses: Senses, ask: Requests) -> bool | None:
        """Shorten the stride until one step can stop the body, then stop as a foot comes down."""
        walk, full = _WALK * self._brisk, float(rot.length(travel(wait.paused)))
        course, last = wait.paused, _LAST_STEP * min(walk, full)
        soon = course.row + round(_FOOTFALL * self.fps) + 1
        stands = course.clip.derived(standing)[course.row : soon]
        if room < last or (
            room < 2.5 * last
            and stands[0].any()
            and (full > 2 * walk or (stands[-1] & ~stands[0]).any())
        ):
            self._pause(wait, senses, ask)
            ask.tell("halted", other=wait.other)
            if room < 0.8 * last:  # the wall was seen too late for a gentle stop
                return None
            ask.stride = _GENTLY
            return False
        speed = np.sqrt(walk**2 + 2 * _BRAKING * EARTH_GRAVITY * max(room - 2.5 * last, 0))
        ask.stride, ask.is_unsettled = min(speed / full, 1), speed < full
        return None

    def _bump(self, wait: Wait, wall: Contact, senses: Senses, ask: Requests) -> bool | None:
        threshold = self.character.directions.knock_down_speed[senses.frame]
        crash = _WALK * self._brisk + threshold if threshold else _CRASH * self._brisk
        if rot.length(senses.clip_velocity * LEVEL) > crash:
            ask.fall = wall.other
            return None
        touched = float((wall.point - senses.centre) @ wait.way)
        self._pause(replace(wait, touched=touched), senses, ask, wall)
        ask.tell("halted", wall.body, wall.other)
        return True

    def _pause(
        self, wait: Wait, senses: Senses, ask: Requests, wall: Contact | None = None
    ) -> None:
        """Play a clip that stands where the character is, or clear of a `wall`."""
        course = wait.paused

        def place(stance: Pose) -> Array:
            shift = (senses.centre - self.character.centre(stance)) * LEVEL
            if not wall:
                return np.asarray(shift)
            points = outline(course.clip.character, stance, range(len(stance)), course.row)
            away = rot.unit(wall.normal * LEVEL)
            gap = ((points + shift - wall.point) @ away).min()
            return np.asarray(shift + away * max(_ROOM * self.size - gap, -_NEAREST * self.size))

        count = self.shot.frame_count - senses.frame + 1
        motion = standing_still(course, self.anatomy, place, senses.ground, senses.frame)
        motion = motion[np.arange(count) % len(motion)]
        clip = course.clip.planned(motion, np.full(count, course.row), wait)
        ask.play, ask.is_unsettled = Play(Course(clip), _CHANGE), True

    def _may_go_on(self, wait: Wait, senses: Senses) -> bool:
        if not wait.other:
            return True
        if senses.frame < wait.since + _LEAST_WAIT * self.fps:
            return False
        if not self.is_on(senses.frame):
            return True
        reach = max(_CLEAR * self.size, 1.5 * wait.touched)
        return not is_in_the_way(senses, self.anatomy, wait.other, wait.way, reach)

    def _set_off(self, wait: Wait, senses: Senses, ask: Requests) -> None:
        """Resume the paused clip from the nearby row whose feet best match the real ones."""
        paused, legs, reach = wait.paused, self.anatomy.legs, round(_SEARCH * self.fps)
        rows = np.arange(max(paused.row - reach, 0), min(paused.row + reach, len(paused.clip)))
        motion = paused.placed(paused.clip.motion[rows])
        stands = paused.clip.derived(standing)[rows]
        shifts = [leg.end_in(senses.pose).position - leg.end_in(motion).position for leg in legs]
        feet, root = np.stack(shifts, 1), senses.pose.position[0] - motion.position[:, 0]
        costs = rot.length((feet - root[:, None]) * LEVEL).sum(1) + self.size * ~stands.any(1)
        best = int((costs + _ROOM * self.size * np.abs(rows - paused.row) / reach).argmin())
        shift = feet[best, stands[best]].mean(0) if stands[best].any() else root[best]
        course = replace(paused, playhead=int(rows[best]), pace=1)
        ask.play = Play(course.moved(Pose(shift * LEVEL, rot.IDENTITY)), _CHANGE)
        ask.phase, ask.is_unsettled = Phase.ANIMATED, bool(travel(course).any())
        if wait.other:
            ask.tell("went_on")
