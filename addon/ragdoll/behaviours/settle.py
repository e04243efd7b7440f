"""A limp body that has lain for a while stiffens, and then needs no simulation."""

from ..control.behaviour import Behaviour, Stage
from ..control.intent import Intent
from ..control.phase import LIMP, Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot

# Seconds of lying nearly still, after which a body has set; and after which any motion is jitter.
_SETTLED, _ASLEEP = 1.3, 1.8
_SLOW, _STILL = 0.1, 0.005  # sizes a second: the most mean speed; the most of any one body
_SINKING, _RAISED = 0.03, 0.1  # the same, downward, for a leg that is so many sizes over the hips


class Settle(Behaviour[float]):
    """The state is the seconds for which the body has lain."""

    stage, phases = Stage.REST, LIMP

    def step(
        self, state: float | None, senses: Senses, intent: Intent, ask: Requests
    ) -> float | None:
        is_stirred = (
            intent.muscles.strength
            or intent.hits
            or intent.may_rise
            or self._is_held(senses.frame)
            or intent.muscles.springs
        )
        if is_stirred or not senses.frame or not (senses.contacts or state):
            return None
        speeds, lain = rot.length(senses.velocities) / self.size, state or 0.0
        ask.is_lying_still = lain == _ASLEEP or (lain >= _SETTLED and float(speeds.max()) < _STILL)
        pace = float(self.bodies.masses @ speeds) / self.character.mass / _SLOW
        # A light leg that is coming down hardly shows in the mean, and would set in the air.
        legs = [body for leg in self.anatomy.legs for body in leg.bodies]
        is_raised = senses.centres[legs, 2] > senses.centres[0, 2] + _RAISED * self.size
        sinking = -senses.velocities[legs, 2][is_raised].min(initial=0)
        pace = max(pace, sinking / (_SINKING * self.size))
        ask.stillness = min(max(0.0, lain + (1 - pace**2) / self.fps), _ASLEEP)
        if ask.stillness:
            ask.phase = Phase.DOWN
        return ask.stillness or None

    def _is_held(self, frame: int) -> bool:
        holds = (hold for character in self.shot.characters for hold in character.holds)
        return any(hold.other == self.character.name and hold.is_on(frame) for hold in holds)
