"""A limp joint stiffens toward its limits, as ligaments make it, and so does not bang into them."""

import numpy as np

from ..control.behaviour import Behaviour, Stage
from ..control.intent import Intent
from ..control.motors import Springs, carried_inertia
from ..control.phase import LIMP
from ..control.requests import Joints, Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.rotation import Array
from ..model.shot import EARTH_GRAVITY, Character, Shot

_FREE = 0.75  # the share of a joint's range, about its middle, in which it turns freely
_AT_THE_LIMIT = 0.5  # the torque at the limit, as a share of what holds the limb out level
_BACK = 0.55  # `_FREE` for bending a biped's back
_HAMSTRINGS = 0.25, 2.0  # both of those for a biped's straight leg, or it could lie over the head
_SLACK = (0.6, 1.6)  # radians of the knee's bend, over which the hamstrings let go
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
        self._holding = EARTH_GRAVITY * np.sqrt(loads * carried_inertia(character))

    @classmethod
    def suits(cls, character: Character) -> bool:
        return not character.prop

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        muscles = intent.muscles
        if muscles.strength or muscles.springs or senses.stillness > _LAIN:
            return
        angles = rot.axis_angles(senses.joints.rotation)
        (shares, firmness), angles = self._ligaments(angles[:, 0]), angles - self._middles
        free = np.clip(angles, -shares * self._halves, shares * self._halves)
        depths = (np.abs(angles - free) / ((1 - shares) * self._halves)).max(1)
        if depths.any():
            ask.jolted = np.arange(len(free) + 1) > 0
            torques = firmness * self._holding * np.minimum(depths, 1) ** 2
            stiffness = torques / np.maximum(rot.length(angles - free), 1e-3)
            goals = rot.from_axis_angles(free + self._middles)
            ask.rotations = Joints(list(range(1, len(free))), goals[None, 1:])
            ask.springs = Springs(stiffness, _DAMPING * stiffness, 2 * torques)

    def _ligaments(self, bends: Array) -> tuple[Array, Array]:
        """`_FREE` (bodies, 3) and `_AT_THE_LIMIT` (bodies,), with the joints at those `bends`."""
        shares, firmness = np.full(self._halves.shape, _FREE), np.full(len(bends), _AT_THE_LIMIT)
        if len(legs := self.anatomy.legs) == 2:
            is_folded = (bends - self._middles[:, 0]) * self._middles[:, 0] > 0
            shares[[body for body in self.anatomy.trunk[1:] if is_folded[body]], 0] = _BACK
            for hip, knee, *_ in (leg.segments for leg in legs if is_folded[leg.hip]):
                slack = ease(abs(bends[knee]), *_SLACK)
                shares[hip, 0] = _HAMSTRINGS[0] + (_FREE - _HAMSTRINGS[0]) * slack
                firmness[hip] = _HAMSTRINGS[1] + (_AT_THE_LIMIT - _HAMSTRINGS[1]) * slack
        return shares, firmness
