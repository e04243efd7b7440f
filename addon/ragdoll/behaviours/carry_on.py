"""Takes the clip to where the character lies, so that it gets up there and does not slide back."""

from dataclasses import replace

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..model.shot import Character


class CarryOn(Behaviour[None]):
    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.directions.rejoin_in_place.any() or character.reflexes.get_up.any())

    def step(self, state: None, senses: Senses, intent: Intent) -> None:
        character = self.character
        is_unplanned = intent.rising[0] and not intent.lead_in
        in_place = character.directions.rejoin_in_place, character.reflexes.get_up
        if is_unplanned and any(track[senses.frame] for track in in_place):
            course = replace(intent.course, placement=None)
            ahead = course.ahead(round(self.fps))
            place = senses.pose.position[0] if intent.footing is None else intent.footing
            shift = place - ahead.position[0, 0]
            drop = character.heights(senses.pose).min() - character.heights(ahead).min()
            shift[2] = drop if abs(drop) > character.sink else 0
            intent.course = course.moved(Pose(shift, rot.IDENTITY))
