"""What the behaviours of acts share."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from ...control.behaviour import Behaviour, Needs, Reflex, State
from ...control.requests import Requests
from ...control.senses import Senses
from ...maths.rotation import Array
from ...model.acts import Act
from ...model.shot import Bodies, Character

NO_ARMS, NOT_TWO_LEGS = "It has no arms", "It does not stand on two legs"


class Acting(Behaviour[State]):
    """A behaviour that carries out the acts of one kind."""

    kind: ClassVar[str]

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        """Why an act on that `body` does not suit `bodies`; empty if it does."""
        return ""

    @classmethod
    def acts_of(cls, character: Character, fps: float = 1.0) -> list[Act]:
        return [act for act in character.acts if act.kind == cls.kind]

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(cls.acts_of(character))

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs(rate=1.0)

    @cached_property
    def acts(self) -> list[Act]:
        return sorted(self.acts_of(self.character, self.fps), key=lambda act: act.frame)

    def due(self, frame: int) -> list[Act]:
        """The acts that are on at `frame`, in the order in which they began."""
        return [act for act in self.acts if act.amount(frame)]

    def wakes(self, senses: Senses) -> bool:
        return bool(self.due(senses.frame))


class Instinct(Reflex[State]):
    """An act that starts by itself. A body without the limbs for it gets no warning."""

    uses_arms: ClassVar[bool] = False

    @classmethod
    def fits(cls, character: Character) -> bool:
        return True

    @classmethod
    def suits(cls, character: Character) -> bool:
        anatomy = character.bodies.anatomy
        return bool(
            cls.is_wanted(character) and anatomy.legs and (anatomy.arms or not cls.uses_arms)
        )


def spread(ask: Requests, bodies: Sequence[int], turns: Array) -> None:
    """Share out a track of `turns` in the world among the joints of a back or a neck."""
    if bodies:
        ask.turn(list(bodies), np.repeat(turns[:, None] / len(bodies), len(bodies), 1))


def place_of(act: Act, senses: Senses) -> Array:
    """Where the act's target is now."""
    place: Array = act.places[senses.frame - act.frame]
    if act.spot and (motion := senses.surroundings.motions.get(act.spot.name)):
        place = motion[senses.frame, act.spot.body].apply(act.spot.point)
    return place
