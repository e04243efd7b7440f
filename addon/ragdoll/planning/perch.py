"""A body that has fallen across a crate or a bench has no room to get up there."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..maths.rotation import LEVEL, UP, Array

# In sizes:
_RAISED = 0.1  # over the floor, from which its trunk is perched
_DANGLING = 0.2  # over the floor, within which a part of it can reach that
_EVEN, _AROUND, _FURTHEST, _CLEAR = 0.03, 0.5, 0.9, 0.05
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_WAYS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES], 1)


@dataclass(frozen=True)
class Perch:
    way: Array  # level: the shortest off it
    footing: Array  # a place on the floor to stand up on
    is_on_its_feet: bool  # whether they are there already


def perch_of(
    under: Callable[[Array], Array], lying: Array, held: list[int], feet: list[int], size: float
) -> Perch | None:
    """If any of the `held` parts, of all those at `lying` (parts, 3), is up on something.

    Not if most of what is around is no floor that it can reach: on a slope, stairs or a roof.
    """
    levels = under(lying)
    floor = levels[lying[:, 2] - levels < _DANGLING * size].min(initial=np.inf)
    if not levels[held].max() > floor + _RAISED * size:
        return None

    def is_floor(points: Array) -> Array:
        above = points * LEVEL + UP * (lying[held, 2].max() + _CLEAR * size)
        return np.asarray(np.abs(under(above) - floor) < _EVEN * size)

    if is_floor(lying[held].mean(0) + _AROUND * size * _WAYS).mean() < 0.5:
        return None
    shifts = _WAYS[:, None] * np.linspace(0, _FURTHEST * size, 15)[:, None]
    is_clear = is_floor(lying[held] + shifts[:, :, None]).all(-1)
    if not is_clear.any():
        return None
    steps = np.where(is_clear.any(1), is_clear.argmax(1), 99)
    # Of equally short ways, the middle one: it is square to the edge.
    best = (steps + 0.001 * (np.roll(steps, 1) + np.roll(steps, -1))).argmin()
    down = [foot for foot in feet if lying[foot, 2] < floor + _DANGLING * size / 2]
    footing = lying[down].mean(0) if down else lying[0] + shifts[best, steps[best]]
    return Perch(_WAYS[best], footing * LEVEL + UP * floor, bool(down))
