"""A hit sends the struck body off, and weakens its limb for a while."""

import numpy as np

from ..control.behaviour import Behaviour, Needs, Stage
from ..control.intent import Intent
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths.easing import ease
from ..maths.rotation import Array
from ..model.shot import Bodies, Character, Shot

_ROOT_SHARE = 0.4  # of the weakening: the root keeps the character on its feet


def weakened_by(bodies: Bodies, struck: int) -> Array:
    """(bodies,): each joint's share of the weakening from a blow on the `struck` body."""
    limbs, carried = bodies.limbs(), bodies.carried()
    share: Array = 1.0 * (limbs == limbs[struck]) * (carried[struck] | carried[:, struck])
    share[0] *= _ROOT_SHARE
    return share


class Hits(Behaviour[None]):
    stage = Stage.FORCES

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._stuns = np.ones((shot.frame_count, len(self.bodies)))
        for hit in character.hits:
            age = np.arange(shot.frame_count - hit.frame) / self.fps
            loss = hit.weaken * ease(age, max(hit.recovery, 1e-6), 0)
            self._stuns[hit.frame :] *= 1 - loss[:, None] * weakened_by(self.bodies, hit.body)

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.hits)

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs(rate=1.0)

    def wakes(self, senses: Senses) -> bool:
        return bool(senses.hits or self._stuns[senses.frame].min() < 1)

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        ask.hits, ask.stun = tuple(senses.hits), self._stuns[senses.frame]
