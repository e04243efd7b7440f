"""Terms that keep a body out of the scenery, and what touches it in place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import Array
from .physique import QUARTERS
from .search import Cost, squares
from .trial import Trial

_FLAT = 0.003  # sizes above a part's lowest point, within which others share its weight
_NEAR = 3.0  # times the slack: a point this near is slowed, or it would go in and out by turns

# For points (rows, bodies, points, 3): how far outside it they are, and the ways out.
Scenery = Callable[[Array], tuple[Array, Array]]


@dataclass(frozen=True)
class KeepOut:
    """Of each quarter of each body, the deepest point counts."""

    scenery: Scenery
    clearance: Array  # (rows, bodies): metres to keep from it; -inf for a body that may enter
    slack: float  # metres too deep that cost 1

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        gaps, normals = self.scenery(trial.points)
        shape = len(gaps), QUARTERS * gaps.shape[1], -1
        gaps = (gaps - self.clearance[..., None]).reshape(shape)
        least = gaps.min(-1)
        scales = np.sqrt(ease(least, _NEAR * self.slack, 0.0)) / self.slack
        # Only so many quarters as the busiest row needs, and on each row its own.
        rows, count = np.arange(len(gaps))[:, None], int((scales > 0).sum(1).max())
        quarters = least.argsort(1)[:, :count]
        scales = scales[rows, quarters]

        def slopes() -> list[Array]:
            bodies, within = np.divmod(quarters, QUARTERS)
            at = rows, bodies, within * gaps.shape[-1] + gaps[rows, quarters].argmin(-1)
            ways = np.broadcast_to(normals, trial.points.shape)[at] * scales[..., None]
            return [trial.moving(bodies, trial.points[at], ways)]

        yield squares(np.minimum(least[rows, quarters], 0) * scales, slopes)


@dataclass(frozen=True)
class Touches:
    """Parts of bodies that rest on planes, without sliding. Tracks are (rows, touches)."""

    bodies: Array  # (touches,)
    parts: Array  # (touches, points), or a track: which of the body's points
    normals: Array  # (rows, touches, 3)
    levels: Array  # how far along its normal the part's lowest point is to be
    press: Array  # 1 over the metres off that level that cost 1
    hold: Array  # likewise, of sliding to the next row. It has one row less
    drift: Array | float = 0.0  # (rows - 1, touches, 3): how far the surface itself goes meanwhile

    def gaps(self, points: Array) -> Array:
        """(rows, touches, points): over its level. Infinite for a point that is not of the part."""
        along = (points[:, self.bodies] @ self.normals[..., None])[..., 0]
        return np.where(self.parts, along - self.levels[..., None], np.inf)

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        points, gaps = trial.points[:, self.bodies], self.gaps(trial.points)
        lows = gaps.min(-1, keepdims=True)
        shares = np.exp((lows - gaps) / (_FLAT * trial.physique.size))
        spots, ways = _middle(points, shares), self.normals * self.press[..., None]
        yield squares(lows[..., 0] * self.press, lambda: [trial.moving(self.bodies, spots, ways)])
        if self.hold.any():
            yield self._sliding(trial, points, shares[1:] * shares[:-1] + 1e-30)

    def _sliding(self, trial: Trial, points: Array, shares: Array) -> Cost:
        """Of the spot that is low on both rows, so that a part may roll."""
        at = np.arange(len(shares))[:, None], (-self.hold).argsort(1)[:, : _busiest(self.hold)]
        before, after = (_middle(each[at], shares[at]) for each in (points[:-1], points[1:]))
        moves = after - before - np.broadcast_to(self.drift, self.normals[1:].shape)[at]
        ways = tangents(self.normals[at]) * self.hold[at][..., None, None]
        errors = (ways @ moves[..., None]).reshape(len(moves), -1)
        bodies, ways = self.bodies[at[1]].repeat(2, 1), ways.reshape(len(ways), -1, 3)

        def slopes() -> list[Array]:
            return [
                trial.moving(bodies, before.repeat(2, 1), -ways, slice(None, -1)),
                trial.moving(bodies, after.repeat(2, 1), ways, slice(1, None)),
            ]

        return squares(errors, slopes)


def tangents(normals: Array) -> Array:
    """(..., 2, 3): two directions across each of `normals`, square to each other."""
    first = rot.unit(rot.cross(np.eye(3)[np.abs(normals).argmin(-1)], normals))
    return np.stack([first, rot.cross(normals, first)], -2)


def _busiest(weights: Array) -> int:
    return int((weights > 0).sum(1).max())


def _middle(points: Array, shares: Array) -> Array:
    return np.asarray((shares[..., None, :] @ points)[..., 0, :] / shares.sum(-1, keepdims=True))
