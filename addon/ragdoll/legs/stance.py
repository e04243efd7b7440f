"""What a body that balances remembers, and what it finds on each frame."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..maths.pose import Pose
from ..maths.rotation import Array


class Destination(NamedTuple):
    """Where a character that stands is to go, by steps of its own."""

    place: Array  # for the centre of mass
    facing: Array | None = None  # a level direction


@dataclass(frozen=True)
class Step:
    """A foot in the air."""

    frames: float  # 0 for a step of the clip, which says when it lands
    lift: float = 0.0  # metres, on top of the clip's
    age: float = 0.0  # frames
    goal: Array | None = None  # of the ankle
    is_catch: bool = False  # whether the step catches a fall, or only tidies the stance
    crossing: int = 0  # 1 if it crosses in front of the other leg, and -1 behind
    is_first: bool = False  # whether it is the first step of a stagger


@dataclass(frozen=True)
class Foot:
    """A foot, which is planted unless it has a `step`."""

    pose: Pose  # of the ankle in the world, without the step's lift or the heel's
    heel: float = 0.0  # radians by which it is rolled onto its ball
    step: Step | None = None


@dataclass(frozen=True)
class Stance:
    """The state of a balancing body. Heights and turns are differences from the clip's."""

    feet: tuple[Foot, ...]
    level: float  # of the ground
    heading: float = 0.0
    stride: float = 1.0  # see `Guide`
    sink: float = 0.0  # of the hips
    lean: Array = field(default_factory=lambda: np.zeros(3))  # of the hips, as a turn in the world
    last: int = -1  # the group of legs that stepped last
    bearer: int = -1  # the group that the weight is shifting onto, so that the other can step
    shifted: float = 0.0  # seconds for which the weight has been shifting
    steps: int = 0  # tidying steps since the last catching step
    shock: float = 0.0  # the highest speed from a push, as a share of what the body can catch
    spent: float = 0.0  # rises to 1 while the legs cannot keep up with the shock
    age: float = 0.0  # seconds since the body was disturbed


@dataclass(frozen=True)
class Footing:
    """The real body on one frame. Arrays with a row for each leg come last."""

    centre: Array  # of mass, with the load that is carried
    velocity: Array
    ride: Array  # the velocity of the ground
    felt: Array  # the steady acceleration that the body must lean against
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
        """(legs,): the gap from each sole to the ground."""
        return np.asarray((self.soles[..., 2] - self.floors).min(1))
