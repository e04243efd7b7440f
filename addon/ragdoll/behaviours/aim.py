"""A rotation target is in the world, so its joint makes up for where the parent is."""

import numpy as np

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.requests import Joints, Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..model.shot import Character


class Aim(Behaviour[None]):
    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.aims)

    def wakes(self, senses: Senses) -> bool:
        return True

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        parents, rests = self.bodies.parents, self.bodies.rests
        if bodies := [body for body in self.character.aims if body]:
            aims = np.array([self.character.aims[body][senses.frame] for body in bodies])
            bases = rot.multiply(senses.pose.rotation[parents[bodies]], rests[bodies])
            turns = intent.target.rotation[:, bodies]
            needed = rot.multiply(rot.between(bases, aims), rot.inverse(turns[0]))
            ask.rotations = Joints(bodies, rot.multiply(needed, turns))
