"""The parts of a character that hang on it and that it pushes about: skirts, capes and hair."""

from dataclasses import dataclass

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array

SEAM_DAMPING = 0.006  # seconds: a seam's damping over its stiffness
_SEAM_RATE = 80.0  # radians a second, at which a full seam swings
_STABLE = 0.6  # radians a step: the solvers' springs are explicit


@dataclass(frozen=True)
class Seams:
    """Elastic threads between neighbouring chains, one row each."""

    bodies: Array  # (seams, 2)
    points: Array  # (seams, 2, 3): on those bodies. The two meet in the rest pose
    slack: Array  # how far the points part in the animation, and so may part freely
    masses: Array  # the least mass that a thread moves, times how firmly it is linked

    def __len__(self) -> int:
        return len(self.bodies)

    def stiffness(self, step: float) -> Array:
        """In newtons a metre, for steps of that many seconds."""
        return self.masses * min(_SEAM_RATE, _STABLE / step) ** 2

    def ends(self, world: Pose) -> Array:
        """(..., seams, 2, 3), with the character's bodies at `world` (..., bodies)."""
        rows = (slice(None),) * (world.position.ndim - 2)
        return world[*rows, self.bodies].apply(self.points)

    def lengths(self, world: Pose) -> Array:
        return rot.length(np.diff(self.ends(world), axis=-2)[..., 0, :])


@dataclass(frozen=True)
class Cloth:
    bodies: Array  # (bodies,): which are cloth
    # Both (bodies, bodies), and symmetric.
    pushed: Array  # cloth and a body that keeps it out, whatever overlap the animation has
    passing: Array  # pairs that do not collide at all
    seams: Seams
