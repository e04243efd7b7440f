"""The character holds a wounded arm in, and no longer swings it."""

import numpy as np

from ...control.behaviour import Behaviour
from ...control.intent import Intent
from ...control.phase import UPRIGHT
from ...control.requests import Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.rotation import Array
from ...model.anatomy import Limb
from ...model.shot import Character, Hit
from .floorwork import FRONT, LEFT
from .hand import Hand, lay_hand

_CRADLED = np.array([0.5, -0.35, -0.45])  # arms from the shoulder: forward, outward and up
_RATE = 5.0  # per second


def cradled(arm: Limb, senses: Senses) -> tuple[Array, Array]:
    """The place and the palm's direction for the hand of an `arm` that is held in."""
    anatomy = senses.character.bodies.anatomy
    chest = anatomy.turn(senses.pose, anatomy.chest)
    span = rot.rotate(chest, arm.length * _CRADLED * [1, arm.side, 1])
    return senses.pose.position[arm.hip] + span, rot.rotate(chest, -FRONT - arm.side * LEFT)


def _wounds(character: Character) -> list[tuple[int, Hit]]:
    """The hits that wound an arm, each with the index of that arm."""
    arms = enumerate(character.bodies.anatomy.arms)
    return [(i, h) for i, arm in arms for h in character.hits if h.wound and h.body in arm.bodies]


class Favour(Behaviour[dict[int, Hand]]):
    phases = UPRIGHT

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(_wounds(character))

    def wakes(self, senses: Senses) -> bool:
        return any(hit.frame <= senses.frame for _, hit in _wounds(self.character))

    def step(
        self, state: dict[int, Hand] | None, senses: Senses, intent: Intent, ask: Requests
    ) -> dict[int, Hand] | None:
        wounds = sorted(_wounds(self.character), key=lambda each: each[1].wound)
        sore = {index: hit.wound for index, hit in wounds if hit.frame <= senses.frame}
        hands = {}
        for index, wound in sore.items():
            arm, last = self.anatomy.arms[index], (state or {}).get(index)
            aim = cradled(arm, senses)
            if hand := lay_hand(last, arm, aim, wound, _RATE, senses, intent, ask):
                hands[index] = hand
        return hands or None
