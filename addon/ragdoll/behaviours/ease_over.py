"""When a new course is taken up, the pose goes over to it smoothly. The feet are Balance's."""

from dataclasses import dataclass, replace

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.rotation import Array
from ..model.shot import Character

_TIME = 0.45  # seconds


@dataclass(frozen=True)
class Difference:
    turns: Array  # (bodies, 3): of each joint
    height: float  # of the root
    age: float = 0.0


class EaseOver(Behaviour[Difference]):
    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.reflexes.halt.any() or character.reflexes.get_up.any())

    def step(self, state: Difference | None, senses: Senses, intent: Intent) -> Difference | None:
        if not (state or intent.is_handed_over):
            return None
        turns, root = intent.target.rotation[:, : len(self.bodies)], intent.target.position[:, 0]
        if state is None or intent.is_handed_over:
            apart = rot.to_vector(rot.between(turns[0], senses.joints.rotation))
            state = Difference(apart, senses.pose.position[0, 2] - root[0, 2])
            intent.jolted[:] = True
        ages = state.age + intent.shares / self.fps
        left = ease(ages, _TIME, 0)
        turns[:] = rot.multiply(turns, rot.from_vector(left[:, None, None] * state.turns))
        root[:, 2] += left * state.height
        return replace(state, age=ages[-1]) if ages[-1] < _TIME else None
