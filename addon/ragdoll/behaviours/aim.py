"""A rotation target is in the world, so its joint makes up for where the parent is."""

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths import rotation as rot
from ..model.shot import Character


class Aim(Behaviour[None]):
    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.aims)

    def wakes(self, senses: Senses) -> bool:
        return True

    def step(self, state: None, senses: Senses, intent: Intent) -> None:
        parents, rests = self.bodies.parents, self.bodies.rests
        for body, aim in self.character.aims.items():
            if body:
                base = rot.multiply(senses.pose.rotation[parents[body]], rests[body])
                needed = rot.between(base, aim[senses.frame])
                turns = intent.target.rotation[:, body]
                turns[:] = rot.multiply(rot.multiply(needed, rot.inverse(turns[0])), turns)
