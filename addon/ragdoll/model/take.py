"""A Take is what happened in a Shot."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace

import numpy as np

from ..maths.pose import Pose
from ..maths.rotation import Array
from .shot import STANDABLE, Shot

BEFORE_THE_START = -1  # the frame of a contact that was eased out before the first


@dataclass(frozen=True)
class Contact:
    """A body pushed by, or lying in, something outside its character."""

    frame: int
    body: int
    other: str  # the collider's, prop's or character's name
    point: Array
    normal: Array  # toward the body
    depth: float  # beyond the overlap that the animator left
    impulse: Array = field(default_factory=lambda: np.zeros(3))  # since the last frame; no friction

    @property
    def is_ground(self) -> bool:
        return bool(self.normal[2] > STANDABLE)

    @property
    def is_wall(self) -> bool:
        return bool(abs(self.normal[2]) < STANDABLE)


@dataclass(frozen=True)
class Sensed:
    """What a solver tells of one character on reaching a frame."""

    pose: Pose  # (bodies,) in the world
    contacts: tuple[Contact, ...]
    effort: Array  # (bodies,): share of each joint's force limit in use
    help: float = 0.0  # the root's unseen force, in weights, and torque, in weights times sizes


@dataclass(frozen=True)
class Event:
    """Something that a character did by itself, for the report."""

    frame: int
    kind: str
    body: int = 0
    other: str = ""  # the name of what made it
    value: float = 0.0


@dataclass(frozen=True)
class Performance:
    """What one character did."""

    motion: Pose  # (frames, bodies) in the world
    # (frames,): how far the parts without a motor (fingers, collarbones) move toward their animated
    # place on each frame: all the way, or not at all while the character is limp.
    follow: Array
    effort: Array  # (frames, bodies): share of each joint's force limit in use
    lag: Array  # (frames,): how many frames late it plays its animation
    help: Array  # (frames,): `Sensed.help` while it is disturbed, and else 0
    contacts: tuple[Contact, ...] = ()
    events: tuple[Event, ...] = ()

    def excerpt(self, start: int, stop: int) -> "Performance":
        """The frames from `start` to `stop`, renumbered from 0. Frame 0 keeps what came before."""
        least = start or BEFORE_THE_START
        return Performance(
            self.motion[start:stop],
            self.follow[start:stop],
            self.effort[start:stop],
            self.lag[start:stop],
            self.help[start:stop],
            tuple(
                replace(c, frame=c.frame - start) for c in self.contacts if least <= c.frame < stop
            ),
            tuple(
                replace(e, frame=e.frame - start) for e in self.events if least <= e.frame < stop
            ),
        )

    def then(self, later: "Performance") -> "Performance":
        """This one, followed by `later`."""
        count = len(self.motion)
        return Performance(
            Pose.join([self.motion, later.motion]),
            np.concatenate([self.follow, later.follow]),
            np.concatenate([self.effort, later.effort]),
            np.concatenate([self.lag, later.lag]),
            np.concatenate([self.help, later.help]),
            self.contacts
            + tuple(replace(c, frame=c.frame + count) for c in later.contacts if c.frame >= 0),
            self.events + tuple(replace(e, frame=e.frame + count) for e in later.events),
        )


Take = tuple[Performance, ...]  # in the order of the Shot's characters
Run = Generator[float, None, Take]  # yields how much is done, from 0 to 1
Solver = Callable[[Shot], Run]


class Diverged(Exception):
    """The simulation blew up."""

    def __init__(self, character: str, bone: str, frame: int) -> None:
        super().__init__(character, bone, frame)
        self.character, self.bone, self.frame = character, bone, frame
