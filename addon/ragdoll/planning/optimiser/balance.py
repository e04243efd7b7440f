"""Terms that give a slow body its weight. They cost far less than `support`, and know no forces."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...geometry.rays import fan
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import Array
from .search import Cost, squares
from .trial import Trial

_WAYS = fan(12)
_PATCH = 0.01  # sizes around a spot that bear too
# A spot counts as drawn in by so many times its height, so one that is needed stays on the ground.
_LIFTED = 3.0
_OUT = _WAYS - _LIFTED * rot.UP


@dataclass(frozen=True)
class Balanced:
    """Keeps the centre of mass within the outermost spots that bear it, in each direction."""

    bodies: Array  # (rows, directions): that have those spots
    spots: Array  # (rows, directions, 3) on them
    margins: Array  # (rows, directions): metres by which it may be beyond each
    weights: Array  # (rows, 1): 1 over the metres beyond that, which cost 1

    @classmethod
    def on(
        cls, trial: Trial, bodies: Array, spots: Array, gaps: Array, loads: Array, weights: Array
    ) -> "Balanced":
        """The term for `spots` (rows, n, 3) in the world, on `bodies` and `gaps` over the ground.

        A spot with a smaller share of the `loads` counts as drawn in toward the others.
        """
        loads = (loads / np.maximum(loads.max(1, keepdims=True), 1e-9))[..., None]
        along = spots @ _WAYS.T
        middle = (loads * along).sum(1, keepdims=True) / np.maximum(loads.sum(1, keepdims=True), 1)
        reaches = middle + (along - middle) * loads - _LIFTED * gaps[..., None]
        reaches = np.where(loads > 0, reaches, -np.inf)
        rows, outermost = np.arange(len(spots))[:, None], reaches.argmax(1)
        bodies, spots = bodies[outermost], spots[rows, outermost]
        margins = np.nan_to_num(reaches.max(1) - rot.dot(spots, _OUT), neginf=1e9)
        margins += _PATCH * trial.physique.size
        return cls(bodies, trial.unplaced(bodies, spots), margins, weights)

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        spots = trial.placed(self.bodies, self.spots)
        beyond = (trial.centre @ _WAYS.T - rot.dot(spots, _OUT) - self.margins) * self.weights

        def slopes() -> list[Array]:
            scales = (self.weights * np.sqrt(ease(beyond, -1.0, 0.0)))[..., None]
            return [(_WAYS @ trial.shifting - trial.moving(self.bodies, spots, _OUT)) * scales]

        yield squares(np.maximum(beyond, 0), slopes)


@dataclass(frozen=True)
class Heavy:
    """Makes the centre of mass, and the centres of some `bodies`, change their speed gently."""

    bodies: Array
    weights: Array  # (rows - 2, 1 + bodies): 1 over the second difference of a path that costs 1

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        spots, weights = trial.centres[:, self.bodies], self.weights.repeat(3, 1)
        paths = np.hstack([trial.centre, spots.reshape(len(spots), -1)])

        def slopes() -> list[Array]:
            axes = np.tile(np.eye(3), (len(self.bodies), 1))
            own = trial.moving(self.bodies.repeat(3), spots.repeat(3, 1), axes)
            every, scales = np.hstack([trial.shifting, own]), weights[..., None]
            return [every[:-2] * scales, every[1:-1] * (-2 * scales), every[2:] * scales]

        yield squares(np.diff(paths, 2, axis=0) * weights, slopes)
