"""Takes on the strength that the animator keyed. It goes at once, but is slow to return."""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import FALLING, Behaviour, Needs
from ..control.intent import Intent
from ..control.motors import locks
from ..control.senses import Senses
from ..maths.rotation import Array
from ..model.shot import DOWN, SWITCH_TIME, Character, Shot

_MAY_FALL = 0.6  # the strength under which a character may not stay on its feet


@dataclass(frozen=True)
class Strengths:
    whole: float
    bodies: Array  # each one's own


class Strength(Behaviour[Strengths]):
    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        controls, self._locks = character.controls, locks(character, self.fps)
        self._full = Strengths(1.0, np.ones(len(self.bodies)))
        is_taut = (controls.looseness == 0) & np.isnan(controls.frequency) | (self._locks == 1)
        is_exact = (is_taut & (controls.strength == 1)).all(1)
        self._is_exact = is_exact & (character.directions.strength == 1)

    @classmethod
    def needs(cls, character: Character) -> Needs:
        weakest = min(character.directions.strength.min(), character.controls.strength[:, 0].min())
        return FALLING if weakest < _MAY_FALL else Needs()

    def wakes(self, senses: Senses) -> bool:
        return not self._is_exact[senses.frame]

    def step(self, state: Strengths | None, senses: Senses, intent: Intent) -> Strengths | None:
        character, frame, rise = self.character, senses.frame, 1 / (SWITCH_TIME * self.fps)
        last = state or self._full
        wanted = 0.0 if intent.is_down else float(character.directions.strength[frame])
        now = Strengths(
            min(wanted, last.whole + rise),
            np.minimum(character.controls.strength[frame], last.bodies + rise),
        )
        intent.muscles.strength, intent.muscles.body_strength = now.whole, now.bodies
        if state:
            intent.rising = self._is_down(state, frame - 1) & ~self._is_down(now, frame)
        return None if now.whole == now.bodies.min() == 1 else now

    def _is_down(self, strengths: Strengths, frame: int) -> Array:
        return np.asarray(strengths.whole * np.maximum(strengths.bodies, self._locks[frame]) < DOWN)
