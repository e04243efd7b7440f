"""Terms that keep a body out of the scenery, and what touches it in place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import Array
from .physique import QUARTERS
from .search import Cost, squares
from .trial import Trial, busiest

_FLAT = 0.003  # sizes above a part's lowest point, within which others share its weight
_NEAR = 3.0  # times the slack: a point this near is slowed, or it would go in and out by turns

# For points (rows, bodies, points, 3): how far outside it they are, and the ways out.
Scenery = Callable[[Array], tuple[Array, Array]]


@dataclass(frozen=True)
class KeepOut:
    """Keeps the bodies out of the scenery, by the deepest point of each quarter of each."""

    scenery: Scenery
    clearance: Array  # (rows, bodies): metres to keep from it; -inf for a body that may enter
    slack: float  # metres too deep that cost 1

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        gaps, normals = self.scenery(trial.points)
        quarters = gaps.reshape(len(gaps), QUARTERS * gaps.shape[1], -1)
        deepest = quarters.argmin(-1)
        least = np.take_along_axis(quarters, deepest[..., None], -1)[..., 0]
        least -= np.broadcast_to(self.clearance, gaps.shape[:2]).repeat(QUARTERS, 1)
        scales = np.sqrt(ease(least, _NEAR * self.slack, 0.0)) / self.slack
        near = busiest(scales)

        def slopes() -> list[Array]:
            bodies, within = np.divmod(near[1], QUARTERS)
            at = near[0], bodies, within * quarters.shape[-1] + deepest[near]
            ways = np.broadcast_to(normals, trial.points.shape)[at] * scales[near][..., None]
            return [trial.moving(bodies, trial.points[at], ways)]

        yield squares(np.minimum(least[near], 0) * scales[near], slopes)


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
        """(rows, touches, points): heights over the level, which are infinite outside the part."""
        along = (points[:, self.bodies] @ self.normals[..., None])[..., 0]
        return np.where(self.parts, along - self.levels[..., None], np.inf)

    @cached_property
    def _active(self) -> tuple[Array, Array]:
        """The index of the touches that press or hold on each row, which are a few of many."""
        holds = np.pad(self.hold, ((1, 1), (0, 0)))
        return busiest(self.press + holds[1:] + holds[:-1])

    def __call__(self, trial: Trial) -> Iterator[Cost]:
        at, places, (held, ways, drift) = self._active, self._places, self._holding
        bodies, normals = self.bodies[at[1]], self.normals[at]
        points = trial.points.swapaxes(2, 3)[at[0], bodies]
        gaps = (normals[:, :, None] @ points)[:, :, 0] + self._offsets
        lows = np.take_along_axis(gaps, gaps.argmin(-1)[..., None], -1)
        shares = np.exp(np.maximum((lows - gaps) / (_FLAT * trial.physique.size), -40), dtype="f")
        press = self.press[at]

        def pressing() -> list[Array]:
            return [trial.moving(bodies, _middle(points, shares), normals * press[..., None])]

        yield squares(lows[..., 0] * press, pressing)
        if not self.hold.any():
            return
        # What slides is the spot that is low on both rows, so that a part may roll.
        now, then = ((rows, places[rows, held[1]]) for rows in (held[0], held[0] + 1))
        both = shares[now] * shares[then]
        before, after = _middle(points[now], both), _middle(points[then], both)
        errors = np.einsum("rnij,rnj->rni", ways, after - before - drift).reshape(len(ways), -1)

        def sliding() -> list[Array]:
            own, across = self.bodies[held[1]].repeat(2, 1), ways.reshape(len(ways), -1, 3)
            return [
                trial.moving(own, before.repeat(2, 1), -across, slice(None, -1)),
                trial.moving(own, after.repeat(2, 1), across, slice(1, None)),
            ]

        yield squares(errors, sliding)

    @cached_property
    def _places(self) -> Array:
        """(rows, touches): where each touch is among the active ones of its row."""
        places = np.zeros(self.press.shape, int)
        places[self._active] = np.arange(self._active[1].shape[1])
        return places

    @cached_property
    def _offsets(self) -> Array:
        """(rows, active, points): what is added to a point's height, to give its gap."""
        parts = np.broadcast_to(self.parts, (*self.press.shape, self.parts.shape[-1]))
        return np.where(parts[self._active], -self.levels[self._active][..., None], np.inf)

    @cached_property
    def _holding(self) -> tuple[tuple[Array, Array], Array, Array]:
        """The index of the touches that hold, their weighted tangents, and their drift."""
        at = busiest(self.hold)
        ways = tangents(self.normals[at]) * self.hold[at][..., None, None]
        return at, ways, np.broadcast_to(self.drift, self.normals[1:].shape)[at]


def tangents(normals: Array) -> Array:
    """(..., 2, 3): two directions across each of `normals`, square to each other."""
    first = rot.unit(rot.cross(np.eye(3)[np.abs(normals).argmin(-1)], normals))
    return np.stack([first, rot.cross(normals, first)], -2)


def _middle(points: Array, shares: Array) -> Array:
    """(..., 3): the mean of `points` (..., 3, points), weighted by `shares`."""
    sums = (points @ shares.astype(float)[..., None])[..., 0]
    return np.asarray(sums / (shares @ np.ones((shares.shape[-1], 1))))
