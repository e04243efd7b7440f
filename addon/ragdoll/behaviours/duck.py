"""Under a ceiling the character crouches, so that its knees bend and not its neck."""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.phase import UPRIGHT
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths.rotation import Array
from ..model.shot import STANDABLE, Character, Shot

_DUCK_TIME = 0.06  # seconds that it takes to react to a ceiling
_RISE, _TOP_SPEED = 1.2, 0.6  # sizes a second², and sizes a second, on the way back up
_IN_THE_LEGS = 0.78  # the legs' share of the crouch; the back bows for the rest, and keeps touching
_LIFT = 0.4  # the share of its upward force that the root keeps meanwhile
_BOW = np.radians(220)  # of the back and neck together, for a crouch of one size
_SLIGHT = 0.03  # share of its mass under which a part, like an ear, is not worth ducking for


def _trunk_of(character: Character) -> Array:
    """(bodies,): whether each body is part of the back, the neck or the head."""
    bodies = character.bodies
    loads = bodies.carried() @ bodies.masses
    return np.asarray((bodies.limbs() < 0) & (loads > _SLIGHT * character.mass))


@dataclass(frozen=True)
class Crouch:
    depth: float
    speed: float
    bowed: Array  # (bodies,)


class Duck(Behaviour[Crouch]):
    phases = UPRIGHT

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._is_trunk = _trunk_of(character)

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.bodies.anatomy.legs)

    def step(
        self, state: Crouch | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Crouch | None:
        contacts = senses.contacts
        pressed = [c.body for c in contacts if c.normal[2] < -STANDABLE and self._is_trunk[c.body]]
        if not (state or pressed):
            return None
        last = state or Crouch(0.0, 0.0, np.zeros(len(self.bodies), bool))
        size, span, bowed = self.size, 1 / self.fps, last.bowed
        if pressed:
            wanted, actual = map(self.character.heights, (intent.course.pose, senses.pose))
            shortfall = (wanted - actual)[pressed, 1].max()
            speed = (_IN_THE_LEGS * shortfall - last.depth) / max(_DUCK_TIME, 1.5 * span)
            bowed = bowed | self.bodies.carried()[:, pressed].any(1)
            ask.lift = _LIFT
        else:
            speed = min(last.speed, 0) - _RISE * size * span
            speed = max(speed, -_TOP_SPEED * size, -np.sqrt(_RISE * size * last.depth))
        depth = max(0.0, last.depth + speed * span)
        ask.crouch, back = np.array([last.depth, depth]), (np.flatnonzero(bowed[1:]) + 1).tolist()
        bows = np.interp(intent.shares, (0, 1), ask.crouch) * _BOW / size / max(len(back), 2)
        ask.turn(back, bows[:, None, None] * senses.axes[back, :, 0])
        return Crouch(depth, speed, bowed) if depth else None
