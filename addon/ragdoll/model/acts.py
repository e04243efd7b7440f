"""An Act is something that the animator tells a character to do between two frames."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..maths.rotation import Array


class Spot(NamedTuple):
    """A point on a character or a prop, which moves with its simulated body."""

    name: str
    body: int
    point: Array  # on that body


@dataclass(frozen=True)
class Act:
    """An act's tracks start on its own first frame, and have `frames` rows or more."""

    frame: int
    frames: int = field(metadata={"span": True})
    name: str
    kind: str
    amounts: Array = field(metadata={"own_track": True})
    places: Array = field(metadata={"own_track": True})  # of its target, as animated
    spot: Spot | None = None  # if that target is simulated
    body: int | None = None  # the hand that reaches, the part that is clutched, or the sore leg
    point: Array | None = None  # that is clutched, on that body
    way: Array | None = None  # the direction of a fall; None falls toward the target
    manner: str = ""  # of a fall

    def is_on(self, frame: int) -> bool:
        return self.frame <= frame < self.frame + self.frames

    def amount(self, frame: int) -> float:
        return float(self.amounts[frame - self.frame]) if self.is_on(frame) else 0.0
