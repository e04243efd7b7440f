"""The character goes down when it loses its footing, or when an impact is over its Threshold."""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import FALLING, NEARLY, Behaviour, Needs, Stage
from ..control.intent import Intent
from ..control.phase import LIMP, UPRIGHT, Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.shot import Character

_IMPACT_TIME = 0.12  # seconds over which a change of speed counts as one impact
_CALM = 1e-3  # metres a second that are not worth remembering
_UNBALANCED = 1.0  # metres a second: the default Threshold of a character that cannot balance
_STANDING = 0.6  # the strength under which a character may sink, and then stays down


@dataclass(frozen=True)
class Watch:
    down_until: float | None = None  # a frame
    changes: tuple[Array, ...] = ()  # of the character's speed, on the last frames


class KnockDown(Behaviour[Watch]):
    stage = Stage.STRENGTH

    @classmethod
    def suits(cls, character: Character) -> bool:
        return not character.prop

    @classmethod
    def needs(cls, character: Character) -> Needs:
        directions = character.directions
        weakest = min(directions.strength.min(), character.controls.strength[:, 0].min())
        may_fall = np.isfinite(directions.knock_down_speed).any() or weakest < _STANDING
        return FALLING if may_fall else Needs()

    def step(
        self, state: Watch | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Watch | None:
        frame, directions = senses.frame, self.character.directions
        state, is_weak = state or Watch(), directions.strength[frame] < _STANDING
        if state.down_until is not None:
            now = self.character.reflexes.get_up_now
            if not is_weak and (frame >= state.down_until or now[frame] > now[frame - 1]):
                return None
            ask.strength = 0.0
            return state
        if intent.phase in LIMP:
            return None
        fall, threshold = intent.fall or senses.fall, self._threshold(frame)
        changes = (*state.changes, self._push(senses, intent))[-round(_IMPACT_TIME * self.fps) :]
        impact = float(rot.length(np.cumsum(changes[::-1], axis=0)).max())
        may_fall = np.isfinite(directions.knock_down_speed[frame])
        if impact > threshold or (fall and (may_fall or fall.is_certain)):
            ask.strength = 0.0
            if is_weak:
                return Watch(frame)
            ask.phase = Phase.FALLING
            ask.tell("knocked_down", other=fall.other if fall else "")
            return Watch(frame + (directions.down_time[frame] * self.fps or np.inf))
        if fall:
            ask.tell("spared")
        elif impact > NEARLY * threshold:
            ask.tell("rocked", value=impact / threshold)
        return Watch(changes=changes) if impact > _CALM and np.isfinite(threshold) else None

    def _threshold(self, frame: int) -> float:
        """The impact that floors the character. A Threshold of 0 leaves that to Balance, if on."""
        character = self.character
        can_balance = character.reflexes.balance[frame] and character.bodies.anatomy.legs
        usual = np.inf if can_balance else _UNBALANCED
        return float(character.directions.knock_down_speed[frame] or usual)

    def _push(self, senses: Senses, intent: Intent) -> Array:
        """The character's change of speed on this frame. Contacts while it gets up do not count.

        A wall counts only by how much it really slows the body, so leaning on one is no impact.
        """
        push = intent.struck
        if intent.phase in UPRIGHT and (walls := [c for c in senses.contacts if c.is_wall]):
            met = np.sum([wall.impulse for wall in walls], axis=0) / self.character.mass
            push = push + rot.at_most(met, max(float(senses.speeding @ rot.unit(met)), 0))
        return push
