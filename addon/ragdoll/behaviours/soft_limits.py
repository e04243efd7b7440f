"""A limp joint stiffens toward its limits, as ligaments make it, and so does not bang into them."""

import numpy as np

from ..control.behaviour import Behaviour, Stage
from ..control.intent import Intent
from ..control.motors import Springs, carried_inertia
from ..control.phase import LIMP
from ..control.requests import Joints, Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..model.shot import EARTH_GRAVITY, Character, Shot

_FREE = 0.75  # the share of the way from the middle of its range in which it turns freely
_AT_THE_LIMIT = 0.5  # its torque there, as a share of what holds its limb out level
_DAMPING = 0.08  # seconds
_NARROWEST = np.radians(15)  # of a range: less is a hinge's play, which needs no cushion
_LAIN = 0.8  # seconds of lying still, after which the joints have set and hold by themselves


class SoftLimits(Behaviour[None]):
    stage, phases = Stage.REST, LIMP

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        limits, loads = self.bodies.limits, self.bodies.carried() @ self.bodies.masses
        is_wide = np.nan_to_num(np.ptp(limits, axis=-1)) > _NARROWEST
        self._middles = np.nan_to_num(limits.mean(-1))
        self._halves = np.where(is_wide, np.ptp(limits, axis=-1) / 2, np.inf)
        self._torques = _AT_THE_LIMIT * EARTH_GRAVITY * np.sqrt(loads * carried_inertia(character))

    @classmethod
    def suits(cls, character: Character) -> bool:
        return not character.prop

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        muscles = intent.muscles
        if muscles.strength or muscles.springs or senses.stillness > _LAIN:
            return
        angles = rot.axis_angles(senses.joints.rotation) - self._middles
        free = np.clip(angles, -_FREE * self._halves, _FREE * self._halves)
        depths = (np.abs(angles - free) / ((1 - _FREE) * self._halves)).max(1)
        if depths.any():
            ask.jolted = np.arange(len(free) + 1) > 0
            torques = self._torques * np.minimum(depths, 1) ** 2
            stiffness = torques / np.maximum(rot.length(angles - free), 1e-3)
            goals = rot.from_axis_angles(free + self._middles)
            ask.rotations = Joints(list(range(1, len(free))), goals[None, 1:])
            ask.springs = Springs(stiffness, _DAMPING * stiffness, 2 * torques)
