"""A Take is what happened in a Shot."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from ..maths.pose import Pose
from ..maths.rotation import Array
from .shot import Shot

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


@dataclass(frozen=True)
class Performance:
    """What one character did."""

    motion: Pose  # (frames, bodies) in the world
    follow: Array  # (frames,): see `Drive.follow`
    effort: Array  # (frames, bodies): share of each joint's force limit in use
    contacts: tuple[Contact, ...] = ()
    knock_downs: tuple[int, ...] = ()  # frames


Take = tuple[Performance, ...]  # in the order of the Shot's characters
Run = Generator[float, None, Take]  # yields how much is done, from 0 to 1
Solver = Callable[[Shot], Run]


class Diverged(Exception):
    """The simulation blew up."""

    def __init__(self, character: str, bone: str, frame: int) -> None:
        super().__init__(character, bone, frame)
        self.character, self.bone, self.frame = character, bone, frame
