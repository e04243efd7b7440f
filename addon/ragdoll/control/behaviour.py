"""A behaviour is one thing that a character does by itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ..fitting.limbs import Anatomy, anatomy_of
from ..model.shot import Character, Shot
from .intent import Intent
from .phase import ALWAYS, Phase
from .requests import Requests
from .senses import Senses

State = TypeVar("State")


class Stage(IntEnum):
    """In the order of a frame. Each sees what the earlier ones asked for, and not its own."""

    FORCES = auto()  # what acts on the body
    STRENGTH = auto()  # what that leaves of its strength
    COURSE = auto()  # the clip, the playhead and the place
    GROUND = auto()  # those, fitted to the ground. From here on `Intent.target` may be read
    POSE = auto()  # changes to the pose, and wishes for the legs
    STEPS = auto()  # the legs and the root
    LIMBS = auto()  # goals and pins
    REST = auto()  # what depends on whether anything else acts


@dataclass(frozen=True)
class Needs:
    """What must be settled before the first frame."""

    pins: frozenset[int] = frozenset()  # the bodies that it may pin
    rate: float = 0.0  # the least share of the Shot's steps a second
    # How far it may take the character from its animation, in sizes: aside, down and up. Scenery
    # beyond that is left out, and the Shot is simulated again if that guess was wrong.
    room: tuple[float, float, float] = (0.5, 0.5, 0.5)

    def __or__(self, other: "Needs") -> "Needs":
        aside, down, up = map(max, self.room, other.room)
        return Needs(self.pins | other.pins, max(self.rate, other.rate), (aside, down, up))


FALLING = Needs(rate=1.0, room=(2.0, 4.0, 1.0))
NEARLY = 0.6  # share of what floors a character, from which the report says how near it was


class Behaviour(ABC, Generic[State]):
    """All that it remembers is its state, which is never changed, only replaced. None is at rest.

    Of the animator's directions it may read those up to the present frame: a bake resumes from the
    states that an earlier one had before the first frame on which they differ.
    """

    stage: ClassVar[Stage] = Stage.POSE
    phases: ClassVar[frozenset[Phase]] = ALWAYS  # in any other it is at rest
    priority: ClassVar[int] = 0  # over the others of its stage, where only one can have its way

    def __init__(self, character: Character, shot: Shot) -> None:
        self.character, self.bodies, self.size = character, character.bodies, character.size
        self.shot, self.fps = shot, shot.fps

    @cached_property
    def anatomy(self) -> Anatomy:
        return anatomy_of(self.character)

    def luck(self, frame: int) -> np.random.Generator:
        """The same in every bake, and different for each seed."""
        return np.random.default_rng([self.character.seed, frame])

    @classmethod
    def suits(cls, character: Character) -> bool:
        """Whether it has anything to do with `character`, on any frame."""
        return True

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs()

    def wakes(self, senses: Senses) -> bool:
        """Whether it would act, though at rest, on a character that is untouched and on its clip.

        A frame is skipped if every state is at rest and nothing wakes.
        """
        return False

    @abstractmethod
    def step(
        self, state: State | None, senses: Senses, intent: Intent, ask: Requests
    ) -> State | None:
        """Put what it wants on this frame into `ask`. Returns its state for the next.

        It is called on every frame that is not skipped, so at rest it must be quick.
        """


Kind = type[Behaviour[Any]]


class Reflex(Behaviour[State]):
    """A behaviour with a switch under Reflexes. On a body that it does not fit, it stays off."""

    switch: ClassVar[str]  # its field of `Reflexes`

    @classmethod
    def fits(cls, character: Character) -> bool:
        return bool(anatomy_of(character).legs)

    @classmethod
    def is_wanted(cls, character: Character) -> bool:
        return bool(getattr(character.reflexes, cls.switch).any())

    @classmethod
    def suits(cls, character: Character) -> bool:
        return cls.is_wanted(character) and cls.fits(character)

    def is_on(self, frame: int) -> bool:
        return bool(getattr(self.character.reflexes, self.switch)[frame])
