"""A stagger that takes the legs into something lower than the hips ends in a fall over it."""

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Intent
from ..control.senses import Senses
from ..model.shot import EARTH_GRAVITY
from .balance import Balance
from .trip import pitching

_FALLING = (0.16, 0.04)  # speed² / (gravity leg) that topples the sure-footed, and the clumsy


class Topple(Reflex[bool]):
    """Its state is whether it has just lost its balance, and None until it meets a barrier."""

    switch = "trip"

    def step(self, state: bool | None, senses: Senses, intent: Intent) -> bool | None:
        if state and intent.is_down:
            intent.add_forces(pitching(senses, self.fps))
        stagger = senses.state_of(Balance)
        if not (stagger and (barrier := stagger.barrier)):
            return None
        if state is not None or not self.is_on(senses.frame):
            return False
        leg, clumsiness = self.anatomy.legs[0], self.character.reflexes.clumsiness[senses.frame]
        most = np.sqrt(np.interp(clumsiness, (0, 1), _FALLING) * EARTH_GRAVITY * leg.length)
        if barrier.is_low and barrier.speed > most:
            intent.tell("tripped", barrier.contact.body, barrier.contact.other)
            intent.lose_balance(barrier.contact.other)
            return True
        return False
