"""It goes down on a frame: tripped, fainting or dead. `stay_down.py` keeps it there."""

import numpy as np

from ...control.behaviour import Stage
from ...control.intent import Intent
from ...control.phase import LIMP, Phase
from ...control.requests import Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import LEVEL, Array
from ...model.acts import Act
from ...model.shot import EARTH_GRAVITY
from .acting import Acting, place_of
from .floorwork import muscles, tense

# The speed that its centre is given, in sqrt(gravity size); the seconds which that takes; and the
# seconds in which its joints let go.
_MANNERS = {
    "TRIPPED": (0.25, 0.15, 0.0),
    "FAINTING": (0.2, 0.45, 1.0),
    "DEAD": (0.22, 0.2, 0.35),
}


class Fall(Acting[None]):
    kind, stage = "FALL", Stage.FORCES

    def due(self, frame: int) -> list[Act]:
        """Its Amount counts as it is on the first frame."""
        begun = (act for act in self.acts if act.is_on(frame) and act.amounts[0])
        return [act for act in begun if frame - act.frame < max(_MANNERS[act.manner]) * self.fps]

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        for act in self.due(senses.frame)[-1:]:
            (speed, pushing, fading), age = _MANNERS[act.manner], senses.frame - act.frame
            if act.manner == "TRIPPED" and not age:
                ask.fall, ask.is_fall_certain = "", True
            elif act.manner != "TRIPPED":
                ask.phase = Phase.DOWN  # it does not brace itself
                tone = ease(age / self.fps, fading, 0)
                if intent.phase in LIMP or not age:
                    tense(ask, muscles(self.character) * tone)
            if age < (frames := max(round(pushing * self.fps), 1)) and self._stands(senses):
                way = place_of(act, senses) - senses.centre if act.way is None else act.way
                change = act.amounts[0] * speed * (EARTH_GRAVITY * self.size) ** 0.5 / frames
                ask.forces = self._toppling(senses) * rot.unit(way * LEVEL) * change * self.fps

    def _stands(self, senses: Senses) -> bool:
        spans = [np.ptp(self.character.heights(p)) for p in (senses.pose, senses.course.pose)]
        return bool(spans[0] > spans[1] / 2)

    def _toppling(self, senses: Senses) -> Array:
        """(bodies, 1): each one's share of the mass that is pushed. The feet stay behind."""
        heights = senses.centres[:, 2] - self.character.heights(senses.pose).min()
        shares = self.bodies.masses * heights
        return np.asarray(self.character.mass * shares[:, None] / shares.sum())
