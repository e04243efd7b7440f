"""Raises the whole clip by as much as the ground under all its standing feet is higher.

That takes a character up a slope, or in a lift, that its animation knows nothing of.
"""

from dataclasses import dataclass

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.senses import Senses
from ..model.shot import Character
from .plant import planted

_CLIMB_TIME = 0.12  # seconds in which the legs straighten again
_KEPT = 0.006  # sizes that stay in the knees, so that the feet keep feeling the ground
_DROP, _TOP_DROP = 3.0, 0.9  # sizes a second², and sizes a second, in search of the ground


@dataclass(frozen=True)
class Ascent:
    height: float = 0.0
    speed: float = 0.0
    level: float = 0.0  # of the ground when it was last felt
    age: float = 0.0  # seconds since then


class Climb(Behaviour[Ascent]):
    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.legs)

    def step(self, state: Ascent | None, senses: Senses, intent: Intent) -> Ascent | None:
        is_wanted = intent.rejoined == 1 and not self.character.reflexes.terrain[senses.frame]
        ground, last = senses.support if is_wanted else {}, state or Ascent()
        if not (ground or last.height):
            return None
        character, size, span = self.character, self.size, 1 / self.fps
        intent.raised = last.height
        stands = planted(senses, intent)
        hips = [leg.hip for leg, share in zip(character.legs, stands, strict=True) if share > 0.5]
        speed, level, age = last.speed, last.level, last.age + span
        if hips and all(hip in ground for hip in hips):
            bottoms, limbs = character.heights(intent.wanted)[:, 0], self.bodies.limbs()
            room = min(ground[hip].point[2] - bottoms[limbs == hip].min() for hip in hips)
            sinking = min((last.height + room - level) / age, 0)
            level, age = last.height + room, 0.0
            speed = sinking + (room - _KEPT * size) / max(_CLIMB_TIME, 2 * span)
        elif hips or not ground:
            speed = max(min(speed, 0) - _DROP * size * span, -_TOP_DROP * size)
        rise = max(speed * span, -last.height)
        intent.target.position[:, 0, 2] += (last.height + rise * intent.shares) * intent.rejoined
        return Ascent(last.height + rise, rise / span, level, age)
