"""Under a ceiling it crouches, so that its knees bend and not its neck."""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths.rotation import Array
from ..model.shot import STANDABLE, Character, Shot

_DUCK_TIME = 0.06  # seconds in which it answers a ceiling
_RISE, _TOP_SPEED = 1.2, 0.6  # sizes a second², and sizes a second, on the way back up
_IN_THE_LEGS = 0.78  # the share of a ceiling; the back bows under the rest, and so stays in touch
_LIFT = 0.4  # the share of its upward force that the root keeps meanwhile
_SLIGHT = 0.03  # share of its mass under which a part, like an ear, is not worth ducking for


def trunk_of(character: Character) -> Array:
    """(bodies,): whether each is of the back, the neck or the head."""
    bodies = character.bodies
    loads = bodies.carried() @ bodies.masses
    return np.asarray((bodies.limbs() < 0) & (loads > _SLIGHT * character.mass))


@dataclass(frozen=True)
class Crouch:
    depth: float
    speed: float
    bowed: Array  # (bodies,)


class Duck(Behaviour[Crouch]):
    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._is_trunk = trunk_of(character)

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.legs)

    def step(self, state: Crouch | None, senses: Senses, intent: Intent) -> Crouch | None:
        contacts = senses.contacts if intent.rejoined == 1 else ()
        pressed = [c.body for c in contacts if c.normal[2] < -STANDABLE and self._is_trunk[c.body]]
        if not (state or pressed):
            return None
        last = state or Crouch(0.0, 0.0, np.zeros(len(self.bodies), bool))
        size, span, bowed = self.size, 1 / self.fps, last.bowed
        if pressed:
            wanted, actual = map(self.character.heights, (intent.wanted, senses.pose))
            shortfall = (wanted - actual)[pressed, 1].max()
            speed = (_IN_THE_LEGS * shortfall - last.depth) / max(_DUCK_TIME, 1.5 * span)
            bowed = bowed | self.bodies.carried()[:, pressed].any(1)
            intent.muscles.lift = _LIFT
        else:
            speed = min(last.speed, 0) - _RISE * size * span
            speed = max(speed, -_TOP_SPEED * size, -np.sqrt(_RISE * size * last.depth))
        depth = max(0.0, last.depth + speed * span)
        intent.crouch += (last.depth, depth)
        intent.bowed[1:] |= bowed[1:]
        return Crouch(depth, speed, bowed) if depth else None
