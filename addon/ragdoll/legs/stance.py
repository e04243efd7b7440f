"""What a body that balances remembers, and what it finds on each frame."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..maths.pose import Pose
from ..maths.rotation import Array


class Destination(NamedTuple):
    """Where a character that stands is to go, by steps of its own."""

    place: Array  # for its centre of mass
    facing: Array | None = None  # a level direction


@dataclass(frozen=True)
class Step:
    """A foot in the air."""

    frames: float  # 0 for a step of the clip, which says when it lands
    lift: float = 0.0  # metres, on top of the clip's
    age: float = 0.0  # frames
    goal: Array | None = None  # of the ankle
    is_catch: bool = False  # whether it is to catch a fall, and not just to stand better
    crossing: int = 0  # 1 if it crosses in front of the other leg, and -1 behind
    is_first: bool = False  # of a stagger


@dataclass(frozen=True)
class Foot:
    """Planted, unless it takes a step."""

    pose: Pose  # of the ankle in the world, without the step's lift or the heel's
    heel: float = 0.0  # radians by which it is rolled onto its ball
    step: Step | None = None


@dataclass(frozen=True)
class Stance:
    """Heights and turns are differences from the clip's."""

    feet: tuple[Foot, ...]
    level: float  # of the ground
    heading: float = 0.0
    stride: float = 1.0  # see `Guide`
    sink: float = 0.0  # of the hips
    lean: Array = field(default_factory=lambda: np.zeros(3))  # of the hips, as a turn in the world
    last: int = -1  # the group of legs that stepped last
    bearer: int = -1  # and the one onto which it shifts its weight, for the other to step
    shifted: float = 0.0  # seconds for which it has done that
    steps: int = 0  # that only tidied its stance, since the last that caught it
    shock: float = 0.0  # the fastest that a push has sent it, as a share of what it can catch
    spent: float = 0.0  # rises to 1 while its legs cannot keep up with that
    age: float = 0.0  # seconds since it was disturbed


@dataclass(frozen=True)
class Footing:
    """The real body on one frame. Arrays with a row for each leg come last."""

    centre: Array  # of its mass and its load's
    velocity: Array
    ride: Array  # the velocity of the ground
    felt: Array  # the steady acceleration that it must lean against
    root: Pose
    ankles: Pose
    hips: Array
    knees: Array
    soles: Array  # (legs, corners, 3)
    floors: Array  # (legs, corners): the height at which each corner rests; -inf over nothing
    normals: Array
    frictions: Array

    @property
    def gaps(self) -> Array:
        """(legs,): from each sole to the ground."""
        return np.asarray((self.soles[..., 2] - self.floors).min(1))
