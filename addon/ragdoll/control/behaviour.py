"""A behaviour is one thing that a character does by itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ..model.anatomy import Anatomy
from ..model.shot import Character, Shot
from .intent import Intent
from .phase import ALWAYS, Phase
from .requests import Requests
from .senses import Senses

State = TypeVar("State")


class Stage(IntEnum):
    """In the order of a frame. A behaviour sees the requests of earlier stages only."""

    FORCES = auto()  # what acts on the body
    STRENGTH = auto()  # how much strength the body has left after that
    COURSE = auto()  # the clip, the playhead and the place
    GROUND = auto()  # the course, fitted to the ground. From here `Intent.target` may be read
    POSE = auto()  # changes to the pose, and wishes for the legs
    STEPS = auto()  # the legs and the root
    LIMBS = auto()  # goals and pins
    REST = auto()  # what depends on whether anything else acts


@dataclass(frozen=True)
class Needs:
    """What a behaviour needs the solver to prepare before the first frame."""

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
    """It remembers only its state, which is replaced and never changed. None means at rest.

    It may read the animator's directions only up to the present frame, because a bake resumes from
    an earlier bake's states, at the first frame on which the directions differ.
    """

    stage: ClassVar[Stage] = Stage.POSE
    phases: ClassVar[frozenset[Phase]] = ALWAYS  # in other phases the behaviour is at rest
    priority: ClassVar[int] = 0  # within a stage, the higher one wins where requests conflict

    def __init__(self, character: Character, shot: Shot) -> None:
        self.character, self.bodies, self.size = character, character.bodies, character.size
        self.shot, self.fps = shot, shot.fps

    @cached_property
    def anatomy(self) -> Anatomy:
        return self.character.bodies.anatomy

    def luck(self, frame: int) -> np.random.Generator:
        """A random generator that is the same in every bake, and differs by seed and frame."""
        return np.random.default_rng([self.character.seed, frame])

    @classmethod
    def suits(cls, character: Character) -> bool:
        """Whether `character` needs this behaviour on any frame."""
        return True

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs()

    def wakes(self, senses: Senses) -> bool:
        """Whether this behaviour, now at rest, would start on a character that follows its clip.

        A frame is skipped if every state is at rest and nothing wakes.
        """
        return False

    @abstractmethod
    def step(
        self, state: State | None, senses: Senses, intent: Intent, ask: Requests
    ) -> State | None:
        """Put this frame's requests into `ask`, and return the state for the next frame.

        It is called on every frame that is not skipped, so at rest it must be quick.
        """


Kind = type[Behaviour[Any]]


class Reflex(Behaviour[State]):
    """A behaviour with a switch under Reflexes. On a body that it does not fit, it stays off."""

    switch: ClassVar[str]  # its field of `Reflexes`

    @classmethod
    def fits(cls, character: Character) -> bool:
        return bool(character.bodies.anatomy.legs)

    @classmethod
    def is_wanted(cls, character: Character) -> bool:
        return bool(getattr(character.reflexes, cls.switch).any())

    @classmethod
    def suits(cls, character: Character) -> bool:
        return cls.is_wanted(character) and cls.fits(character)

    def is_on(self, frame: int) -> bool:
        return bool(getattr(self.character.reflexes, self.switch)[frame])
