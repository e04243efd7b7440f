"""Finds the triangle under a point quickly, among very many."""

import cmath

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import UP, Array
from .rays import MOST_PAIRS, SEAM

_FINEST = 2.0**-20  # share of the whole ground: the smallest cell, so that its number fits 64 bits
_FEW_PAIRS = 400  # of a ray and a triangle: so few are tested sooner than they are sorted out
_SLIVER = 3  # halvings from a square cell to the next narrower kind
_COLUMN = 1 << 22  # from a cell's number to that of the next along X


class Bins:
    """Triangles in grids of several sizes, seen from above.

    Each is filed once: under its least corner, in the finest grid whose cells are as large as it.
    So a ray need only look in its own cell of each grid, and the three before it. The grids lie
    along the longest edges, and have narrow cells for slivers, such as the treads of wide stairs.
    """

    def __init__(self, corners: Array) -> None:
        self._corners = corners
        if not len(corners):
            return
        edges = np.diff(corners[:: 1 + len(corners) // 1000], axis=1) @ np.array([1, 1j, 0])
        way = cmath.rect(1, cmath.phase((edges * edges).sum()) / 2)
        self._axes = np.array([[way.real, -way.imag], [way.imag, way.real], [0, 0]])
        a, b, c = (corners[:, corner] @ self._axes for corner in range(3))
        self._low, self._high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        self._origin = np.array([axis.min() for axis in self._low.T])
        self._extent = max(float((self._high - self._origin).max()), 1e-9)
        self._low -= SEAM * self._extent
        self._high += SEAM * self._extent
        shares = np.clip((self._high - self._low) / self._extent, _FINEST, 1)
        levels = np.floor(-np.log2(shares)).astype(np.int64)
        levels[:, 0] = np.minimum(*levels.T)
        levels[:, 1] -= (levels[:, 1] - levels[:, 0]) % _SLIVER
        self._levels = np.stack(np.divmod(np.flatnonzero(np.bincount(levels @ [32, 1])), 32), 1)
        keys = _key(levels, self._cells(self._low, levels))
        self._order = np.argsort(keys)
        self._keys = keys[self._order]

    def cast(self, starts: Array) -> tuple[Array, Array, Array]:
        """For each ray: the height, the normal, and the triangle or -1."""
        count = len(starts)
        met = np.full(count, -np.inf), UP[None].repeat(count, 0), np.full(count, -1)
        if not (count and len(self._corners)):
            return met
        if (pairs_count := count * len(self._corners)) <= _FEW_PAIRS:
            rays, triangles = np.divmod(np.arange(pairs_count), len(self._corners))
            self._meet(starts, rays, triangles, met)
            return met
        places = starts @ self._axes
        keys = _key(self._levels, self._cells(places[:, None], self._levels))
        keys = np.hstack([keys, keys - _COLUMN])
        firsts = np.searchsorted(self._keys, keys.T - 1).T  # rays in a row are quicker to find
        counts = np.searchsorted(self._keys, keys.T, "right").T - firsts
        for rays in np.array_split(np.arange(count), 1 + counts.sum() // MOST_PAIRS):
            each = counts[rays].ravel()
            filed = np.repeat(firsts[rays].ravel() - each.cumsum() + each, each)
            triangles = self._order[filed + np.arange(len(filed))]
            pairs = np.repeat(rays, counts[rays].sum(1))
            for axis in (1, 0):
                at = places[pairs, axis]
                is_near = (at >= self._low[triangles, axis]) & (at <= self._high[triangles, axis])
                pairs, triangles = pairs[is_near], triangles[is_near]
            self._meet(starts, pairs, triangles, met)
        return met

    def _cells(self, points: Array, levels: Array) -> Array:
        shares = np.clip((points - self._origin) / self._extent, 0, 1)
        return np.asarray((shares * (1 << levels)).astype(np.int64))

    def _meet(
        self, starts: Array, rays: Array, triangles: Array, met: tuple[Array, Array, Array]
    ) -> None:
        """Test pairs of a ray and a triangle, and write each ray's highest hit into `met`."""
        a, b, c = self._corners[triangles].swapaxes(0, 1)
        b, c, start = b - a, c - a, starts[rays] - a
        area = b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0]
        with np.errstate(divide="ignore", invalid="ignore"):  # an upright triangle is never met
            u = (start[:, 0] * c[:, 1] - start[:, 1] * c[:, 0]) / area
            v = (start[:, 1] * b[:, 0] - start[:, 0] * b[:, 1]) / area
            rise = u * b[:, 2] + v * c[:, 2]
            is_hit = (u > -SEAM) & (v > -SEAM) & (u + v < 1 + SEAM) & (rise <= start[:, 2])
        height, normal, triangle = met
        hits, heights = np.flatnonzero(is_hit), a[:, 2] + rise
        np.maximum.at(height, rays[hits], heights[hits])
        hits = hits[heights[hits] == height[rays[hits]]]
        normal[rays[hits]] = rot.unit(rot.cross(b[hits], c[hits]) * np.sign(area[hits, None]))
        triangle[rays[hits]] = triangles[hits]


def _key(levels: Array, cells: Array) -> Array:
    """One number for a cell of a grid. Cells count from -1."""
    grids = (levels[..., 0] * 32 + levels[..., 1]) * _COLUMN
    return np.asarray((grids + cells[..., 0] + 1) * _COLUMN + cells[..., 1] + 1)
