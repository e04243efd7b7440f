"""The character goes down: tripped, fainting or dead. `stay_down.py` keeps it down."""

import numpy as np

from ...control.intent import Intent
from ...control.phase import Phase
from ...control.requests import Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import LEVEL, Array
from ...model.acts import Act
from ...model.shot import EARTH_GRAVITY
from .acting import Acting, place_of
from .floorwork import curled, muscles, strive, tense

# By manner: the speed of the push, in sqrt(gravity size); the seconds that the push takes; and the
# seconds in which the joints let go.
_MANNERS = {
    "TRIPPED": (0.25, 0.15, 0.0),
    "FAINTING": (0.17, 0.45, 1.2),
    "DEAD": (0.22, 0.2, 0.4),
}
_FOLDED = 0.3  # how far the back and legs curl meanwhile, from 0 to 1


class Fall(Acting[None]):
    kind, priority = "FALL", 3

    def due(self, frame: int) -> list[Act]:
        """The falls that are under way. Only an act's Amount on its first frame counts."""
        begun = (act for act in self.acts if act.is_on(frame) and act.amounts[0])
        return [act for act in begun if frame - act.frame < max(_MANNERS[act.manner]) * self.fps]

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        for act in self.due(senses.frame)[-1:]:
            (speed, pushing, fading), age = _MANNERS[act.manner], senses.frame - act.frame
            if act.manner == "TRIPPED" and not age:
                ask.fall, ask.is_fall_certain = "", True
            elif act.manner != "TRIPPED":
                ask.phase = Phase.DOWN  # the character does not brace itself
                self._fold(age / self.fps / fading, senses, intent, ask)
            if age < (frames := max(round(pushing * self.fps), 1)) and self._stands(senses):
                way = place_of(act, senses) - senses.centre if act.way is None else act.way
                change = act.amounts[0] * speed * (EARTH_GRAVITY * self.size) ** 0.5 / frames
                ask.forces = self._toppling(senses) * rot.unit(way * LEVEL) * change * self.fps

    def _fold(self, done: float, senses: Senses, intent: Intent, ask: Requests) -> None:
        """Curl the body a little, or its knees would lock and it would fall like a plank."""
        character, legs, arms = self.character, self.anatomy.legs, self.anatomy.arms
        shares = _FOLDED * self.luck(0).uniform(0.7, 1.3, len(legs))
        pose = curled(character, _FOLDED, shares, np.zeros(len(arms)))
        pose = rot.mix(intent.target.rotation[0, : len(pose)], pose, np.array(ease(2 * done)))
        strive(character, pose, pose, 0, intent, ask)
        tense(ask, muscles(character) * ease(done, 1, 0))

    def _stands(self, senses: Senses) -> bool:
        spans = [np.ptp(self.character.heights(p)) for p in (senses.pose, senses.course.pose)]
        return bool(spans[0] > spans[1] / 2)

    def _toppling(self, senses: Senses) -> Array:
        """(bodies, 1): the mass to push on each body: more higher up, so the feet stay behind."""
        heights = senses.centres[:, 2] - self.character.heights(senses.pose).min()
        shares = self.bodies.masses * heights
        return np.asarray(self.character.mass * shares[:, None] / shares.sum())
