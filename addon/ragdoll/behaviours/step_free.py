"""Lifts a foot that trails on the ground. Straightening the knee would only wedge the toe."""

import numpy as np

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.shot import Character, Mode
from .give_way import GiveWay

_TRAILING = 0.06  # sizes behind both its clip and the root
_LIFT = 0.1  # sizes, at most
_UP_TIME, _DOWN_TIME = 0.1, 0.3  # seconds for all of it


class StepFree(Behaviour[Array]):
    """Its state is by how much each leg is shortened."""

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.legs)

    def step(self, state: Array | None, senses: Senses, intent: Intent) -> Array | None:
        is_able = intent.rejoined == intent.muscles.strength == 1 and not senses.state_of(GiveWay)
        dragged = senses.support.keys() if is_able and not intent.offset.any() else set()
        if state is None and not dragged:
            return None
        legs, apart = self.character.legs, (senses.pose.position - intent.wanted.position)[:, :2]
        feet = apart[[leg.foot for leg in legs]]
        trails = np.minimum(rot.length(feet), rot.length(feet - apart[0])) > _TRAILING * self.size
        if trails.any():
            trails &= np.isin([leg.hip for leg in legs], [*dragged & self._free(senses, intent)])
        last = np.zeros(len(legs)) if state is None else state
        rates = np.where(trails, _LIFT / _UP_TIME, -_LIFT / _DOWN_TIME)
        lifts: Array = np.clip(last + rates * self.size / self.fps, 0, _LIFT * self.size)
        intent.leg_lifts += (last, lifts)
        return lifts if lifts.any() else None

    def _free(self, senses: Senses, intent: Intent) -> set[int]:
        """The limbs that no setting keeps from their animation."""
        controls, frame, limbs = self.character.controls, senses.frame, self.bodies.limbs()
        is_free = (intent.muscles.body_strength == 1) & (controls.looseness[frame] == 0)
        is_free &= controls.mode[frame] == Mode.MOTOR
        return set(limbs) - set(limbs[~is_free])
