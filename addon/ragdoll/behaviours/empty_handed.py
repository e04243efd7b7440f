"""Once a carried prop is gone, the arms go back to what they would have done without it."""

import numpy as np

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.phase import UPRIGHT, Phase
from ..control.requests import Joints, Requests
from ..control.senses import Senses
from ..fitting.stances import outline
from ..geometry.nearest import between_hulls
from ..maths import rotation as rot
from ..maths.easing import at_times, ease
from ..model.holds import Hold
from ..model.shot import Character

_GONE = 0.1  # sizes from a hand at which its load counts as gone
_TIME = 0.5  # seconds in which the arms go back
_ENDING = 1.0  # seconds before the end of getting up, from which the arms are taken over


class EmptyHanded(Behaviour[float]):
    """The state is how far the arms have gone back, from 0 to 1."""

    phases, priority = UPRIGHT | {Phase.RISING}, -1

    @classmethod
    def suits(cls, character: Character) -> bool:
        return character.unladen is not None

    def step(
        self, state: float | None, senses: Senses, intent: Intent, ask: Requests
    ) -> float | None:
        row, last = intent.course.animation_row, state or 0.0
        # A clip that runs late still shows carrying after the hold has ended, so go by its row.
        holds = (hold for hold in self.character.holds if hold.carries and hold.is_on(round(row)))
        is_empty = any(self._has_lost(hold, senses) for hold in holds)
        if intent.phase == Phase.RISING:  # getting up needs the hands, until it leads into the clip
            is_empty &= len(intent.course.clip) - intent.course.row < _ENDING * self.fps
        share = float(np.clip(last + (1 if is_empty else -1) / (_TIME * self.fps), 0, 1))
        if last or share:
            assert self.character.unladen is not None
            arms = [body for arm in self.anatomy.arms for body in arm.bodies]
            rows = row + intent.course.pace * intent.shares
            free = rot.unit(at_times(self.character.unladen[:, arms], rows))
            shares = ease(np.interp(intent.shares, (0, 1), (last, share)))[:, None]
            ask.rotations = Joints(arms, rot.mix(intent.target.rotation[:, arms], free, shares))
        return share or None

    def _has_lost(self, hold: Hold, senses: Senses) -> bool:
        for load in (each for each in self.shot.characters if each.name == hold.other):
            points = outline(load, senses.surroundings.motions[load.name][senses.frame], [0])
            gap = between_hulls(points, senses.centres[hold.body, None], _GONE * self.size)
            return bool(rot.length(gap) > _GONE * self.size)
        return False
