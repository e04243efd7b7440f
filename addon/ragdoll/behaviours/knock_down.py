"""An impact that changes the whole body's speed by more than it can take floors it."""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import FALLING, Behaviour, Needs
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.shot import DOWN, Character
from .rejoin import Rejoin
from .strength import Strength

_IMPACT_TIME = 0.12  # seconds over which a change of speed counts as one impact
_CALM = 1e-3  # metres a second beside its clip's speed that are not worth remembering


@dataclass(frozen=True)
class Watch:
    down_until: float = -1.0  # a frame
    drifts: tuple[Array, ...] = ()  # its velocity beside its clip's, on the last steady frames


class KnockDown(Behaviour[Watch]):
    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(np.isfinite(character.directions.knock_down_speed).any())

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return FALLING

    def step(self, state: Watch | None, senses: Senses, intent: Intent) -> Watch | None:
        frame, directions = senses.frame, self.character.directions
        if state and frame < state.down_until:
            intent.is_down = True
            return state
        if np.isinf(directions.knock_down_speed[frame]):
            return None
        if not self._is_steady(senses):
            return Watch()
        before = state.drifts if state else (np.zeros(3),)
        drift = senses.velocity - senses.clip_velocity if before else np.zeros(3)
        drifts = (*before, drift)[-round(_IMPACT_TIME * self.fps) - 1 :]
        impact = rot.length(drift - np.array(drifts)).max() if senses.contacts else 0.0
        blow = sum((hit.impulse for hit in intent.hits), np.zeros(3))
        if max(impact, rot.length(blow) / self.character.mass) > directions.knock_down_speed[frame]:
            intent.is_down = True
            intent.tell("knocked down")
            return Watch(frame + (directions.down_time[frame] * self.fps or np.inf))
        return Watch(drifts=drifts) if np.abs(drifts).max() > _CALM else None

    def _is_steady(self, senses: Senses) -> bool:
        last = senses.state_of(Strength)
        strength = (
            last.whole if last else self.character.directions.strength[max(senses.frame - 1, 0)]
        )
        return bool(strength > DOWN and not senses.state_of(Rejoin))
