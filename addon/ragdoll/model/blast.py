"""An explosion, as each character and prop meets it."""

from dataclasses import dataclass

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array


@dataclass(frozen=True)
class Blast:
    frame: int  # row of the tracks
    name: str
    centre: Array
    speed: float  # at the centre; it falls evenly to 0 at the radius
    radius: float
    lift: float  # how much of the upward direction is added to the outward one
    spin: float  # a multiple of the usual
    knocks_down: bool  # whether it floors a character whose Knock-Down is off

    def velocities(self, points: Array) -> Array:
        """(..., 3): what it adds to the velocity of whatever is at `points`."""
        away = points - self.centre
        speeds = self.speed * np.maximum(1 - rot.length(away) / self.radius, 0)
        return np.asarray(speeds[..., None] * rot.unit(rot.unit(away) + self.lift * rot.UP))
