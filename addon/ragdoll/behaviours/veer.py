"""A character that meets a wall at a glancing angle walks along it, and turns back at its end."""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import Reflex, Stage
from ..control.intent import Intent
from ..control.obstacles import HEAD_ON, can_choose_its_way, is_in_the_way, obstacle
from ..control.phase import UPRIGHT
from ..control.requests import Play, Requests
from ..control.senses import Senses
from ..fitting.gait import standing, travel
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP
from ..model.course import Course
from ..model.shot import Character
from ..planning.courses import level_course

_TURN_TIME = 0.45  # seconds
_AWAY = np.radians(3)  # beyond the wall's direction, so that the body comes free
_PAST = 1.5  # sizes that must be free in the original direction before turning back


@dataclass(frozen=True)
class Detour:
    other: str
    angle: float  # from the original heading
    until: float  # the frame on which the last turn ends


class Veer(Reflex[Detour]):
    switch, stage, phases = "halt", Stage.COURSE, UPRIGHT

    @classmethod
    def suits(cls, character: Character) -> bool:
        return super().suits(character) and not character.loop

    def step(
        self, state: Detour | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Detour | None:
        course, frame = intent.course, senses.frame
        if not (state or senses.contacts) or (state and frame < state.until):
            return state
        if not (self.is_on(frame) and can_choose_its_way(senses, intent) and travel(course).any()):
            return None
        way, wall = rot.unit(travel(course)), obstacle(senses, self.anatomy, course)
        if wall and (into := -rot.unit(wall.normal * LEVEL) @ way) < HEAD_ON:
            angle = float(np.copysign(np.arcsin(into) + _AWAY, rot.cross(way, wall.normal)[2]))
            ask.play = Play(self._turned(course, angle))
            ask.tell("veered", wall.body, wall.other)
            return Detour(
                wall.other, angle + (state.angle if state else 0), frame + _TURN_TIME * self.fps
            )
        if state:
            own = rot.rotate(rot.from_vector(-state.angle * UP), way)
            reach = _PAST * self.size / np.sin(min(abs(state.angle), np.pi / 2)) ** 0.5
            if not is_in_the_way(senses, self.anatomy, state.other, own, reach):
                ask.play = Play(self._turned(course, -state.angle))
                return None
        return state

    def _turned(self, course: Course, angle: float) -> Course:
        """`course`, turned by `angle` about the feet that stand, so that they only pivot."""
        course = level_course(course)
        rows = np.arange(min(int(course.playhead), len(course.clip) - 2), len(course.clip))
        motion = course.placed(course.clip.motion[rows])
        stands = course.clip.derived(standing)[rows]
        ankles = np.stack([leg.end_in(motion).position for leg in self.anatomy.legs], 1)
        turns = angle * np.diff(ease(np.arange(len(rows)) / (_TURN_TIME * self.fps)))
        moves = Pose.identity(len(rows))
        for row in np.flatnonzero(turns).tolist():
            pivot = ankles[row, stands[row] | ~stands[row].any()].mean(0)
            turn = rot.from_vector(turns[row] * UP)
            moves[row + 1 :] = moves[row] @ Pose(pivot - rot.rotate(turn, pivot), turn)
        return Course(
            course.clip.planned(moves[:, None] @ motion, rows),
            course.playhead - rows[0],
            course.pace,
        )
