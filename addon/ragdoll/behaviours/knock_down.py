"""An impact that changes the whole body's speed by more than it can take floors it.

So does losing its balance. Its own getting up is never an impact.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import FALLING, NEARLY, Behaviour, Needs
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.shot import DOWN, Character
from .rejoin import Rejoin
from .strength import Strength

_IMPACT_TIME = 0.12  # seconds over which a change of speed counts as one impact
_CALM = 1e-3  # metres a second that are not worth remembering
_CAUGHT_UP = 0.25  # share of the threshold: this near to its clip's speed, it has got up
_CATCHING_UP = (0.3, 2.0)  # seconds that it is given for that: after it has, and at most


@dataclass(frozen=True)
class Watch:
    down_until: float = -1.0  # a frame
    changes: tuple[Array, ...] = ()  # of its speed, on the last frames
    drift: Array | None = None  # its velocity beside its clip's
    grace: tuple[float, float] = (0.0, 0.0)  # what is left of `_CATCHING_UP`


class KnockDown(Behaviour[Watch]):
    @classmethod
    def suits(cls, character: Character) -> bool:
        reflexes = character.reflexes
        may_slip = reflexes.balance.any() or reflexes.terrain.any() or character.blasts
        return bool(may_slip or np.isfinite(character.directions.knock_down_speed).any())

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return FALLING if np.isfinite(character.directions.knock_down_speed).any() else Needs()

    def step(self, state: Watch | None, senses: Senses, intent: Intent) -> Watch | None:
        frame, directions = senses.frame, self.character.directions
        upset = intent.upset or senses.upset
        state, threshold = state or Watch(), directions.knock_down_speed[frame]
        now = self.character.reflexes.get_up_now
        if frame < state.down_until and now[frame] <= now[frame - 1]:
            intent.is_down = True
            return state
        if np.isinf(threshold) and not (upset and upset.is_certain):
            if upset and self._is_up(senses):
                intent.tell("spared")
            return None
        if self.character.reflexes.balance[frame]:
            state, impact = (
                self._pushed(state, intent.push) if self._is_up(senses) else (Watch(), 0)
            )
        else:
            state, impact = self._drifted(state, senses, intent, threshold)
        if impact > threshold or (upset and self._is_up(senses)):
            intent.is_down = True
            intent.tell("knocked_down", other=upset.other if upset else "")
            return Watch(frame + (directions.down_time[frame] * self.fps or np.inf))
        if impact > NEARLY * threshold:
            intent.tell("rocked", value=impact / threshold)
        speeds = [*state.changes, np.zeros(3) if state.drift is None else state.drift]
        return state if min(state.grace) > 0 or np.abs(speeds).max() > _CALM else None

    def _pushed(self, state: Watch, change: Array) -> tuple[Watch, float]:
        changes = (*state.changes, change)[-round(_IMPACT_TIME * self.fps) :]
        impact = rot.length(np.cumsum(changes[::-1], axis=0)).max()
        return Watch(changes=changes), float(impact)

    def _drifted(
        self, state: Watch, senses: Senses, intent: Intent, threshold: float
    ) -> tuple[Watch, float]:
        """Without balance it strives only for its clip, so any other change of speed is a push."""
        if not self._is_up(senses) or senses.state_of(Rejoin) is not None:
            return Watch(grace=_CATCHING_UP), 0.0
        blow = (
            rot.length(sum((hit.impulse for hit in intent.hits), np.zeros(3))) / self.character.mass
        )
        drift, span = senses.velocity - senses.clip_velocity, 1 / self.fps
        if min(state.grace) > 0:
            calm = (
                state.grace[0] - span
                if rot.length(drift) < _CAUGHT_UP * threshold
                else _CATCHING_UP[0]
            )
            return Watch(drift=drift, grace=(calm, state.grace[1] - span)), float(blow)
        state, impact = self._pushed(state, drift if state.drift is None else drift - state.drift)
        is_touched = bool(senses.contacts) or intent.forces is not None
        is_touched |= bool(senses.last_command and senses.last_command.forces is not None)
        return replace(state, drift=drift), max(impact * is_touched, float(blow))

    def _is_up(self, senses: Senses) -> bool:
        last, keyed = senses.state_of(Strength), self.character.directions.strength
        return bool((last.whole if last else keyed[max(senses.frame - 1, 0)]) > DOWN)
