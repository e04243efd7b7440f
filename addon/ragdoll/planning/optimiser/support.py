"""The term that lets a motion need only such forces as what it touches can give.

The contact forces are not unknowns of the search. On each row the best of them are found first, and
the error is the force and torque that are still missing: the unseen ones. In flight that is all of
them, which makes the path a parabola and keeps the spin. Forces are in body weights.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...geometry.rays import fan
from ...maths import rotation as rot
from ...maths.rotation import Array
from ...model.shot import EARTH_GRAVITY
from .banded import Banded
from .contact import Touches, tangents
from .physique import Physique
from .search import Cost, squares
from .trial import Trial, busiest, skew

FRICTION = 1.0  # of a sole on a floor, at best
_CORNERS = 6  # of each touch
_AROUND = fan(_CORNERS)[:, :2]
_SLANTS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]]) * FRICTION
_MOST_ROUNDS = 25
_BEFORE, _NOW, _AFTER = slice(None, -2), slice(1, -1), slice(2, None)


@dataclass(frozen=True)
class Support:
    """Spots on the bodies at which the scenery can push. Tracks are (rows, spots)."""

    bodies: Array
    spots: Array  # (..., 3) on those bodies
    offsets: Array  # (..., 3) in the world, from there to where the force acts
    pushes: Array  # (..., 4, 3): the edges of its cone of friction, as long as a push that costs 1

    @classmethod
    def of(
        cls, trial: Trial, touches: Touches, strengths: Array, patch: float, margin: float
    ) -> "Support":
        """The corners of each touch: its points within `patch` of the lowest, plus a `margin`.

        `strengths` (rows, touches) are the forces that cost 1; at 0 a touch bears nothing.
        """
        rows, chosen = at = busiest(strengths)
        bodies, normals = touches.bodies[chosen], touches.normals[at]
        points, across = trial.points[rows, bodies], tangents(normals)
        gaps = touches.gaps(trial.points)[at]
        ways, bears = _AROUND @ across, gaps < gaps.min(-1, keepdims=True) + patch
        corners = np.where(bears[..., None], points @ ways.swapaxes(-1, -2), -np.inf).argmax(-2)
        spots = np.take_along_axis(points, corners[..., None], 2)
        heights = np.take_along_axis(gaps, corners, 2)[..., None]
        pushes = (normals[:, :, None] + _SLANTS @ across) * strengths[at][..., None, None]
        owners = bodies.repeat(_CORNERS, 1)
        return cls(
            owners,
            trial.unplaced(owners, spots.reshape(len(rows), -1, 3)),
            (margin * ways - heights * normals[:, :, None]).reshape(len(rows), -1, 3),
            pushes.repeat(_CORNERS, 1),
        )

    def joined(self, other: "Support") -> "Support":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Support(*(np.concatenate(pair, 1) for pair in pairs))

    def narrowed(self, trial: Trial, depths: Array) -> "Support":
        """The support drawn in by `depths` (rows,) at each end of its length and of its width."""
        places = trial.placed(self.bodies, self.spots) + self.offsets
        bears = self.pushes.any((-2, -1))[..., None]
        middle = (places * bears).sum(1) / np.maximum(bears.sum(1), 1)
        spread = ((places - middle[:, None]) * bears)[..., :2]
        axes = np.linalg.eigh(spread.swapaxes(1, 2) @ spread)[1]
        along = spread @ axes
        least, most = along.min(1, keepdims=True), along.max(1, keepdims=True)
        shares = depths[:, None, None] / np.maximum((most - least) / 2, 1.2 * depths[:, None, None])
        inward = ((least + most) / 2 - along) * shares @ axes.swapaxes(1, 2)
        return replace(self, offsets=self.offsets + np.pad(inward, ((0, 0), (0, 0), (0, 1))))


@dataclass(frozen=True)
class Masses:
    """Point masses on the bodies, as shares of the character's own mass."""

    bodies: Array  # (masses,)
    spots: Array  # (masses, 3) on those
    shares: Array  # (rows, masses)

    @classmethod
    def of(cls, physique: Physique, rows: int) -> "Masses":
        bodies = np.arange(len(physique.bodies)).repeat(4)
        shares = np.broadcast_to(physique.shares[bodies] / 4, (rows, len(bodies)))
        return cls(bodies, physique.lumps.reshape(-1, 3), shares)


class Needs:
    """The force, and the torque about its centre, that a motion needs on all but its end rows."""

    def __init__(self, trial: Trial, masses: Masses, rate: float, gravity: Array) -> None:
        """`rate` is in rows a second. `gravity` may be a track."""
        self._trial, self._bodies, self._gain = trial, masses.bodies, rate**2 / EARTH_GRAVITY
        self._points = points = trial.placed(masses.bodies, masses.spots)
        self._shares = shares = masses.shares[_NOW, :, None]
        self.centre = (shares * points[_NOW]).sum(1) / shares.sum(1)
        self._arms = points[_NOW] - self.centre[:, None]
        pull = np.broadcast_to(gravity, points[:, 0].shape)[_NOW, None] / EARTH_GRAVITY
        self._forces = shares * (np.diff(points, 2, axis=0) * self._gain - pull)
        self.wrench = np.hstack([self._forces.sum(1), rot.cross(self._arms, self._forces).sum(1)])

    @cached_property
    def slopes(self) -> tuple[list[Array], Array]:
        """The slopes of the `wrench` on three rows in turn, and those of the `centre`."""
        found, shares = [], self._shares
        for rows, factor in ((_BEFORE, 1), (_AFTER, 1), (_NOW, -2)):
            levers = factor * self._gain * shares * self._arms - self._forces * (rows is _NOW)
            sums = self._trial.summed(
                self._bodies, self._points[rows], shares[..., 0], levers, rows
            )
            found.append(np.hstack([sums[:, :3] * factor * self._gain, sums[:, 3:]]))
        return [found[0], found[2], found[1]], sums[:, :3] / shares.sum(1)[..., None]


@dataclass(frozen=True)
class Bearing:
    """A support, and for each row (rows, 6) the unseen force and torque that cost 1."""

    support: Support
    slack: Array  # infinite on a row that is excused

    def unseen(self, trial: Trial, needs: Needs) -> Array:
        """(rows - 2, 6): what is missing of the needed force and torque."""
        scales, _, wrenches = self._scaled(trial, needs)
        return _missing(wrenches, needs.wrench * scales) / np.maximum(scales, 1e-12)

    def cost(self, trial: Trial, needs: Needs) -> Cost:
        scales, spots, wrenches = self._scaled(trial, needs)
        wanted = needs.wrench * scales
        missing = _missing(wrenches, wanted)

        def add_to(system: Banded) -> None:
            amounts = np.maximum(wrenches @ missing[..., None], 0)
            pushes = self.support.pushes[_NOW]
            forces = (amounts.reshape(*pushes.shape[:3], 1) * pushes).sum(2)
            (before, now, after), centre = needs.slopes
            now = now + trial.summed(self.support.bodies[_NOW], spots, np.zeros(1), forces, _NOW)
            now[:, 3:] += skew(needs.wrench[:, :3] - forces.sum(1)) @ centre
            # The forces would change with a step, so only what they cannot make up for counts.
            root = np.linalg.cholesky(_spread(wrenches, amounts > 0))
            whitening = np.linalg.inv(root) * scales[:, None]
            errors = (missing[:, None] @ root)[:, 0]
            system.add(errors, [whitening @ slopes for slopes in (before, now, after)])

        return Cost(float((missing * wanted).sum()), add_to)

    def _scaled(self, trial: Trial, needs: Needs) -> tuple[Array, Array, Array]:
        """1 over the slack; the spots; and the wrench (rows - 2, pushes, 6) of each push."""
        scales = 1 / self.slack[_NOW]
        spots = trial.placed(self.support.bodies, self.support.spots)[_NOW]
        arms = spots + self.support.offsets[_NOW] - needs.centre[:, None]
        pushes = self.support.pushes[_NOW]
        wrenches = np.concatenate([pushes, rot.cross(arms[:, :, None], pushes)], -1)
        return scales, spots, wrenches.reshape(len(spots), -1, 6) * scales[:, None]


@dataclass(frozen=True)
class Supported:
    masses: Masses
    rate: float  # rows a second
    gravity: Array
    bearings: tuple[Bearing, ...]
    most: float = np.inf  # weights that its muscles give
    strain: Array | float = 1.0  # beyond that, which cost 1. May be (rows - 2, 1)

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        needs = Needs(trial, self.masses, self.rate, self.gravity)
        yield from (bearing.cost(trial, needs) for bearing in self.bearings)
        beyond = np.maximum(rot.length(needs.wrench[:, :3]) - self.most, 0)[:, None]
        if beyond.any():
            ways = (rot.unit(needs.wrench[:, :3]) * (beyond > 0) / self.strain)[:, None]
            yield squares(beyond / self.strain, lambda: [ways @ s[:, :3] for s in needs.slopes[0]])


def _spread(wrenches: Array, is_used: Array) -> Array:
    return np.asarray(np.eye(6) + (wrenches * is_used).swapaxes(1, 2) @ wrenches)


def _missing(wrenches: Array, wanted: Array) -> Array:
    """(rows, 6): `wanted` less the best sum of `wrenches`, none of which may be taken away.

    The best makes the squares of what is missing and of the amounts least. Each amount then equals
    its wrench's product with what is missing, or 0, so Newton's method needs only six unknowns.
    """
    missing, rows = np.zeros(wanted.shape), np.arange(len(wanted))
    for _ in range(_MOST_ROUNDS):
        own, now, goal = wrenches[rows], missing[rows, :, None], wanted[rows, :, None]
        amounts = own @ now
        step = np.linalg.solve(_spread(own, amounts >= 0), goal) - now
        gains = own @ step
        is_done = ((amounts + gains >= 0) == (amounts >= 0)).all((1, 2))
        square, offset = (step * step).sum(1) + 1e-30, (step * (goal - now)).sum(1)
        share = np.ones((len(rows), 1))
        for _ in range(3):  # along the step, the cost is a chain of parabolas
            used = gains * (amounts + share[:, None] * gains > 0)
            share = (offset - (used * amounts).sum(1)) / (square + (used * gains).sum(1))
        missing[rows] += np.where(is_done[:, None], 1, share.clip(0)) * step[..., 0]
        if not len(rows := rows[~is_done]):
            break
    return missing
