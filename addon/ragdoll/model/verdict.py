"""What is physically wrong with a clip."""

from dataclasses import dataclass
from enum import IntEnum

from ..maths.rotation import Array


class Fault(IntEnum):
    NONE = 0
    HANGS = 1  # in the air
    OFF_ITS_ARC = 2  # any other way of flying that gravity does not explain
    OFF_BALANCE = 3
    SLIDES = 4
    SINKS = 5


@dataclass(frozen=True)
class Verdict:
    """Tracks of the clip as the animator made it, before Realism."""

    faults: Array  # (frames,)
    bodies: Array  # (frames,): the one at fault
    centres: Array  # (frames, 3): the centre of mass
    arcs: Array  # (frames, 3): where gravity would put that centre in a flight; NaN on the ground
    mended: Array  # (frames,): the share of Realism's change that was made
    failed: Array  # (frames,): whether Realism was on, and could not mend it
