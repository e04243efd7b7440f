"""A Hold is what the animator asks for. A Link and a Pass are what a solver is told."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..maths.pose import Pose
from ..maths.rotation import Array

# A chain under tension is a spring, too stiff for a light hand. Solvers damp it by this many times
# what an implicit step of that spring would.
STEADYING = 4.0
_CLOSING = 0.5  # share of its gap that a link closes in a step
_FASTEST, _RECOIL = 4.0, 0.7  # metres or radians a second; a rope that was faster would bounce


@dataclass(frozen=True)
class Hold:
    """A body holds another character, a prop, or an anchor, which no force moves."""

    frame: int  # from which the hand may enter the other, some frames before it takes hold
    lead: int = field(metadata={"span": True})  # frames from `frame` until it takes hold
    frames: int = field(metadata={"span": True})  # from `frame` until it lets go
    name: str
    body: int
    other: str  # a character or a prop of the Shot, or else a key of the holder's `anchors`
    is_anchored: bool
    other_body: int | None = None  # None takes the nearest
    point: Array | None = None  # on the other; None takes the nearest
    triangles: Array | None = None  # (triangles, 3, 3): the surface of an anchor, in its axes
    length: float = 0.0  # of its rope
    girth: float = 0.0  # half the thickness of what is held, for the fingers; 0 for a rope
    breaks_at: float = 0.0  # newtons; 0 never breaks
    drops: bool = False  # whether going limp ends it
    carries: bool = False  # whether it is one of two hands that carry a prop before the body

    def is_due(self, frame: int) -> bool:
        return self.frame <= frame < self.frame + self.frames

    def is_on(self, frame: int) -> bool:
        return self.frame + self.lead <= frame < self.frame + self.frames


class Tie(NamedTuple):
    """A link that a solver has to have room for."""

    name: str
    holder: int  # of the Shot's characters
    body: int
    rope_to: tuple[int, int] | None  # a character and its body; -1 is the world


@dataclass(frozen=True)
class Link:
    """Keeps two places together, and pulls on both. Tracks have `steps + 1` rows."""

    name: str  # of its Tie
    body: int
    grip: Pose  # a track, on that body
    other: int  # of the Shot's characters; -1 is the world
    other_body: int
    place: Pose  # a track, on the other body or in the world
    force: float  # limits
    torque: float = 0.0  # with none, the link swivels
    length: float = 0.0  # above 0, the link is a rope that only keeps the places from parting
    # (steps, 6): the force and torque that the holder adds to its body, at the other's centre
    lift: Array | None = None

    def closing(self, gap: Array, step: float) -> Array:
        """The speed at which a `gap` is to close in a `step`. A rope's slack may go at once."""
        if self.length and gap > 0:
            return gap / step
        fastest = _RECOIL if self.length else _FASTEST
        return gap * min(_CLOSING / step, fastest / (float(gap @ gap) ** 0.5 + 1e-12))


class Pass(NamedTuple):
    """Bodies that do not collide with another character or prop."""

    other: int
    bodies: tuple[int, ...]


def ties_of(cast: dict[str, tuple[Hold, ...]]) -> tuple[Tie, ...]:
    """The `Tie` of each hold, given the holds of each character by name."""
    names, ties = list(cast), {}
    for holder, holds in enumerate(cast.values()):
        for hold in (hold for hold in holds if hold.is_anchored or hold.other in cast):
            end = -1 if hold.is_anchored else names.index(hold.other), hold.other_body or 0
            ties[hold.name] = Tie(hold.name, holder, hold.body, end if hold.length else None)
    return tuple(ties.values())
