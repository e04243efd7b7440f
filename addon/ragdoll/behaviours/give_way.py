"""Against a wall the root pulls less, or the character would crumple."""

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.motors import FREE_PULL
from ..control.phase import BALANCING, STRONG
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths.easing import ease

_BLOCKED_PULL = 0.2  # weights
_FORGETTING = 1.5  # per second: how fast the state fades from 1 once the character is off the wall
_WEAKEST_FROM = 0.5  # the state above which the root gives way fully
_HELD_BACK = (0.02, 0.08)  # sizes behind the clip at which the root starts to give way; does fully


class GiveWay(Behaviour[float]):
    """The state is 1 against a wall, and then fades to 0."""

    phases = STRONG - BALANCING

    def step(
        self, state: float | None, senses: Senses, intent: Intent, ask: Requests
    ) -> float | None:
        # A limb that flinches gives way by itself, and the body stays.
        walls = senses.blows if self.character.reflexes.flinch[senses.frame] else senses.contacts
        is_blocked = any(contact.is_wall for contact in walls)
        blocked = 1.0 if is_blocked else (state or 0.0) - _FORGETTING / self.fps
        if blocked <= 0:
            return None
        yielding = ease(blocked, 0, _WEAKEST_FROM) * ease(intent.astray, *_HELD_BACK)
        ask.pull = float(FREE_PULL + (_BLOCKED_PULL - FREE_PULL) * yielding)
        return blocked
