"""What a solver is told to do with a character."""

from dataclasses import dataclass, replace

import numpy as np

from ..control.motors import Gains
from ..control.pins import Pin
from ..maths.pose import Pose
from ..maths.rotation import Array
from .shot import Hit


@dataclass(frozen=True)
class Command:
    """Orders for the steps from one frame to the next."""

    target: Pose  # (steps + 1, bodies then riders), in joint space
    velocity: Array  # (steps + 1, rows of Gains, 3): at which each row of `target` is reached
    gains: Gains
    pins: list[Pin]
    hits: list[Hit]
    forces: Array | None  # (bodies, 3) in the world, on their centres
    keyframed: Array  # (bodies,): those that give way to nothing
    poise: float  # 1 while it keeps to the animation, whose overlaps are then left alone; 0 limp
    is_striding: bool = False  # whether it has the strength to move its legs

    def held(self) -> "Command":
        """The same orders with time stopped at the first step."""
        rows = np.zeros(len(self.target), int)
        pins = [replace(pin, target=pin.target[rows]) for pin in self.pins]
        target, velocity = self.target[rows], 0 * self.velocity
        return replace(self, target=target, velocity=velocity, pins=pins, hits=[], forces=None)
