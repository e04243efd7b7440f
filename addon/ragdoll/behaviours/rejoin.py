"""A character that regains its strength, with no plan for getting up, blends back to its clip."""

from dataclasses import replace

from ..control.behaviour import FALLING, Behaviour, Needs, Stage
from ..control.intent import Intent
from ..control.phase import LIMP, Phase
from ..control.requests import Play, Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..model.course import Course
from ..model.shot import SWITCH_TIME, Character

_BRISKEST = 15.0  # the most m/s² in the blend, however short its time: more would launch the body
_USUAL = 1.0  # seconds: the blend is never lengthened beyond this


class Rejoin(Behaviour[None]):
    stage, phases = Stage.COURSE, LIMP

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return FALLING if character.prop and character.directions.strength.min() < 1 else Needs()

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        if not intent.may_rise:
            return
        character, frame, course = self.character, senses.frame, intent.course
        if character.directions.rejoin_in_place[frame] or character.reflexes.get_up[frame]:
            course = self._where_it_lies(senses, course)
        seconds = max(character.directions.rejoin_time[frame], 1 / self.fps)
        if not character.prop:
            distance = float(rot.length(senses.pose.position[0] - course.pose.position[0]))
            seconds = max(seconds, min((6 * distance / _BRISKEST) ** 0.5, _USUAL), SWITCH_TIME)
        ask.play, ask.phase = Play(course, seconds), Phase.BLENDING

    def _where_it_lies(self, senses: Senses, course: Course) -> Course:
        course = replace(course, placement=None)
        ahead, heights = course.ahead(round(self.fps)), self.character.heights
        shift = senses.pose.position[0] - ahead.position[0, 0]
        drop = heights(senses.pose).min() - heights(ahead).min()
        shift[2] = drop if abs(drop) > self.character.sink else 0
        return course.moved(Pose(shift, rot.IDENTITY))
