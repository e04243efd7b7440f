"""Lifts a foot that trails on the ground. Straightening the knee would only wedge the toe."""

import numpy as np

from ..control.behaviour import Behaviour, Stage
from ..control.intent import Intent
from ..control.motors import FREE_PULL
from ..control.phase import CALM
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.anatomy import Limb
from ..model.shot import Character, Mode

_TRAILING = 0.06  # sizes that a foot must trail behind both its clip and the root
_LIFT = 0.1  # sizes, at most
_UP_TIME, _DOWN_TIME = 0.1, 0.3  # seconds to lift a foot fully; to lower it


class StepFree(Behaviour[Array]):
    """The state is the height by which each foot is lifted."""

    stage, phases = Stage.STEPS, CALM

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.bodies.anatomy.legs)

    def step(
        self, state: Array | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Array | None:
        is_able = intent.muscles.strength == 1 and intent.muscles.pull >= FREE_PULL
        if state is None and not (is_able and senses.is_borne):
            return None
        apart = (senses.pose.position - intent.course.pose.position)[:, :2]
        behind = np.minimum(rot.length(apart), rot.length(apart - apart[0])) / self.size
        legs = self.anatomy.legs
        trails = np.array([behind[list(leg.extremity)].max() > _TRAILING for leg in legs])
        if trails.any():
            trails &= [is_able and self._is_dragged(leg, senses, intent) for leg in legs]
        last = np.zeros(len(trails)) if state is None else state
        rates = np.where(trails, _LIFT / _UP_TIME, -_LIFT / _DOWN_TIME)
        lifts: Array = np.clip(last + rates * self.size / self.fps, 0, _LIFT * self.size)
        tracks = np.multiply.outer(np.linspace(last, lifts, intent.steps + 1), rot.UP)
        ask.foot_shifts = tuple((i, tracks[:, i]) for i in np.flatnonzero(last + lifts).tolist())
        return lifts if lifts.any() else None

    def _is_dragged(self, leg: Limb, senses: Senses, intent: Intent) -> bool:
        """Whether `leg` is on the ground, and no setting keeps it from its animation."""
        controls, frame, own = self.character.controls, senses.frame, list(leg.bodies)
        is_free = (intent.muscles.body_strength == 1) & (controls.looseness[frame] == 0)
        is_free &= controls.mode[frame] == Mode.MOTOR
        return is_free[own].all() and any(c.is_ground and c.body in own for c in senses.contacts)
