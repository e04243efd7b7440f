"""The strength that a body has. It goes at once, but is slow to return."""

from dataclasses import dataclass

import numpy as np

from ..maths.rotation import Array
from ..model.shot import DOWN, SWITCH_TIME, Character


@dataclass(frozen=True)
class Strengths:
    whole: float
    bodies: Array  # the strength of each joint

    @classmethod
    def full(cls, character: Character) -> "Strengths":
        return cls(1.0, np.ones(len(character.bodies)))

    def toward(self, whole: float, bodies: Array, fps: float) -> "Strengths":
        rise = 1 / (SWITCH_TIME * fps)
        most = max(self.whole + rise, DOWN)
        return Strengths(min(whole, most), np.minimum(bodies, self.bodies + rise))

    def are_down(self, locks: Array) -> Array:
        """(bodies,): which joints have let go of the animation."""
        return np.asarray(self.whole * np.maximum(self.bodies, locks) < DOWN)

    @property
    def are_full(self) -> bool:
        return bool(self.whole == self.bodies.min() == 1)


def exact_frames(character: Character, locks: Array) -> Array:
    """(frames,): whether no setting keeps the character from following its animation exactly."""
    controls = character.controls
    is_taut = (controls.looseness == 0) & np.isnan(controls.frequency) | (locks == 1)
    is_exact = (is_taut & (controls.strength == 1)).all(1)
    return np.asarray(is_exact & (character.directions.strength == 1))
