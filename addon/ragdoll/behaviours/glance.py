"""With Awareness, the character glances at what has hit it."""

from dataclasses import dataclass

from ..control.intent import Intent
from ..control.phase import UPRIGHT
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import Follower
from ..maths.rotation import LEVEL, Array
from .acts.acting import Instinct
from .acts.look import gaze

_FELT = 0.1  # metres a second that a blow must give the whole body to earn a glance
_DELAY, _LASTS = 0.25, 0.5  # seconds until the glance; seconds that it lasts
_AMOUNT, _FAR = 0.7, 2.0  # share of the full turn; sizes to the place that is looked at


@dataclass(frozen=True)
class Glancing:
    place: Array
    since: int  # a frame
    turns: Follower | None = None


class Glance(Instinct[Glancing]):
    switch, phases = "awareness", UPRIGHT

    def step(
        self, state: Glancing | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Glancing | None:
        if not (state := state or self._struck(senses)):
            return None
        age, acts = (senses.frame - state.since) / self.fps, self.character.acts
        is_told = any(act.kind in ("LOOK", "GUARD") and act.amount(senses.frame) for act in acts)
        place = state.place if _DELAY <= age < _DELAY + _LASTS and not is_told else None
        turns = gaze(state.turns, place, _AMOUNT, senses, intent, ask)
        return Glancing(state.place, state.since, turns) if turns or age < _DELAY else None

    def _struck(self, senses: Senses) -> Glancing | None:
        """A glance at this frame's hardest blow, or None. Wounds and fixed scenery earn none."""
        blows = [c.impulse for c in senses.blows if c.other not in senses.surroundings.fixed]
        blows += [hit.impulse for hit in senses.hits if not hit.wound]
        if not (blows and self.is_on(senses.frame) and self.anatomy.neck):
            return None
        blow = max(blows, key=lambda impulse: float(rot.length(impulse))) * LEVEL
        if rot.length(blow) < _FELT * self.character.mass:
            return None
        head = senses.centres[self.anatomy.head]
        return Glancing(head - rot.unit(blow) * _FAR * self.size, senses.frame)
