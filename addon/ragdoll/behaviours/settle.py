"""A limp body that has lain for a while sets, and then costs no simulation."""

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths import rotation as rot
from .rise import Rise

# Seconds of lying all but still, after which a body has set, and after which what moves is chatter.
_SETTLED, _ASLEEP = 1.3, 1.8
_SLOW, _STILL = 0.1, 0.005  # sizes a second: on average, and of every body


class Settle(Behaviour[float]):
    """Its state is the seconds for which it has lain."""

    def step(self, state: float | None, senses: Senses, intent: Intent) -> float | None:
        is_stirred = (
            intent.muscles.strength
            or intent.hits
            or senses.state_of(Rise) is not None
            or self._is_held(senses.frame)
            or intent.muscles.springs
        )
        if is_stirred or not senses.frame or not (senses.contacts or state):
            return None
        speeds, lain = rot.length(senses.velocities) / self.size, state or 0.0
        intent.is_lying_still = lain == _ASLEEP or (
            lain >= _SETTLED and float(speeds.max()) < _STILL
        )
        haste = float(self.bodies.masses @ speeds) / self.character.mass / _SLOW
        intent.muscles.stillness = min(max(0.0, lain + (1 - haste**2) / self.fps), _ASLEEP)
        return intent.muscles.stillness or None

    def _is_held(self, frame: int) -> bool:
        holds = (hold for character in self.shot.characters for hold in character.holds)
        return any(hold.other == self.character.name and hold.is_on(frame) for hold in holds)
