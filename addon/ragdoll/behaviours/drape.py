"""Keeps a character with cloth simulated on every frame, since a limb may push the cloth."""

from ..control.behaviour import Behaviour, Needs
from ..control.intent import Intent
from ..control.requests import Requests
from ..control.senses import Senses
from ..model.shot import Character


class Drape(Behaviour[None]):
    @classmethod
    def suits(cls, character: Character) -> bool:
        return character.cloth is not None

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs(rate=1.0)

    def wakes(self, senses: Senses) -> bool:
        return True

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        """The solvers do the pushing."""
