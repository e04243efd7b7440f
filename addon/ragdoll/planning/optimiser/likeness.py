"""Terms that keep a motion like the one that was given, and within its joints' limits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import Array
from .search import Cost, differences, squares
from .trial import Trial, busiest

_NEAR_LIMIT = 0.02  # radians from a limit, within which a step is slowed


@dataclass(frozen=True)
class Small:
    """The change is small at `order` 0, steady at 1, and smooth at 2."""

    order: int
    slack: Array  # (freedoms,), or with a row for each difference: what costs 1

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        yield differences(self.order, self.slack**-2.0, trial.change)


@dataclass(frozen=True)
class Linked:
    """The freedoms change together, so that the sum of their changes times `factors` is 0."""

    factors: Array  # (rows, freedoms)

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        errors = (self.factors * trial.change).sum(1, keepdims=True)
        yield squares(errors, lambda: [self.factors[:, None]])


@dataclass(frozen=True)
class WithinLimits:
    slack: float  # radians past a limit that cost 1

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        physique, angles = trial.physique, rot.axis_angles(trial.joints.rotation[:, 1:])
        least, most = physique.limits[..., 0], physique.limits[..., 1]
        scales = ease(np.minimum(angles - least, most - angles), _NEAR_LIMIT, 0.0) / self.slack
        at = busiest((scales * physique.is_free[1:]).reshape(len(scales), -1))
        rows, (joints, axes) = at[0], np.divmod(at[1], 3)
        scales = scales[rows, joints, axes] * physique.is_free[joints + 1, axes]

        def slopes() -> list[Array]:
            halves = np.tan(angles[rows, joints] / 2)
            half, axis = np.tan(angles[rows, joints, axes] / 2)[..., None], np.eye(3)[axes]
            rates = (axis + rot.cross(axis, halves) + half * halves) / (1 + half**2)
            own = (rates[..., None, :] @ trial.rates[rows, joints + 1])[:, :, 0] * scales[..., None]
            is_own = physique.freedoms // 3 == joints[..., None] + 2
            return [own[..., physique.freedoms % 3] * is_own]

        yield squares((angles - np.clip(angles, least, most))[rows, joints, axes] * scales, slopes)


@dataclass(frozen=True)
class InPlace:
    """The centres of `bodies` stay at `places` (rows, bodies, 3) in the world."""

    bodies: Array
    places: Array
    slack: Array  # metres that cost 1, along each axis
    # Metres beyond which going further costs little more (Cauchy's loss). So what is nearly right
    # stays where it is, and what must go far may.
    far: Array | float = 1e3

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        spots = trial.centres[:, self.bodies]
        apart = spots - self.places
        fars = rot.dot(apart, apart)[..., None] / self.far**2 + 1e-12
        scales = 1 / (self.slack * np.sqrt(1 + fars)) + 0 * apart

        def slopes() -> list[Array]:
            return [trial.moving(self.bodies.repeat(3), spots.repeat(3, 1), _each_axis(scales))]

        cost = squares((apart * scales).reshape(len(apart), -1), slopes)
        yield cost._replace(value=float(((apart / self.slack) ** 2 * np.log1p(fars) / fars).sum()))


@dataclass(frozen=True)
class Unturned:
    """`bodies` keep their `rotations` (rows, bodies, 4) in the world."""

    bodies: Array
    rotations: Array
    slack: Array  # (rows, bodies, 1): radians that cost 1

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        turns = rot.multiply(trial.world.rotation[:, self.bodies], rot.inverse(self.rotations))
        errors = rot.to_vector(turns) / self.slack
        ways = _each_axis(1 / self.slack + 0 * errors)
        yield squares(
            errors.reshape(len(errors), -1), lambda: [trial.turning(self.bodies.repeat(3), ways)]
        )


@dataclass(frozen=True)
class Level:
    """A direction on a body stays level."""

    body: int
    way: Array
    slack: Array  # (rows, 1): radians that cost 1

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        ends = trial.placed(np.full(2, self.body), np.array([0 * self.way, self.way]))
        way = (ends[:, 1] - ends[:, 0]) / self.slack
        axes = rot.cross(way, rot.UP)[:, None]
        yield squares(way[:, 2:], lambda: [trial.turning(np.array([self.body]), axes)])


def _each_axis(scales: Array) -> Array:
    """(rows, 3 bodies, 3): X, Y and Z for each body, times its `scales` (rows, bodies, 3)."""
    return np.asarray((scales[..., None] * np.eye(3)).reshape(len(scales), -1, 3))
