"""Finds the triangle under a point quickly, among very many."""

import cmath
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import UP, Array
from .convexity import face_normals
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
        if 0 < count * len(self._corners) <= _FEW_PAIRS:
            heights = self._all.heights(starts[:, None])
            height = heights.max(1)
            triangle = np.where(height > -np.inf, heights.argmax(1), -1)
            return height, self._normals[triangle], triangle
        met = np.full(count, -np.inf), UP[None].repeat(count, 0), np.full(count, -1)
        if not (count and len(self._corners)):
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
        height, normal, triangle = met
        heights = _Planes(self._corners[triangles]).heights(starts[rays])
        hits = np.flatnonzero(heights > -np.inf)
        np.maximum.at(height, rays[hits], heights[hits])
        hits = hits[heights[hits] == height[rays[hits]]]
        normal[rays[hits]] = _upward(self._corners[triangles[hits]])
        triangle[rays[hits]] = triangles[hits]

    @cached_property
    def _all(self) -> "_Planes":
        return _Planes(self._corners)

    @cached_property
    def _normals(self) -> Array:
        """The last is for a ray that meets nothing."""
        return np.vstack([_upward(self._corners), UP])


class _Planes:
    """Triangles as two shares of their edges, each of which is linear in a point's X and Y."""

    def __init__(self, corners: Array) -> None:
        self._origin = corners[:, 0]
        (bx, by, self._b), (cx, cy, self._c) = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
        area = bx * cy - by * cx
        area[area == 0] = np.nan  # an upright triangle is never met
        self._rates = cy / area, -cx / area, -by / area, bx / area

    def heights(self, starts: Array) -> Array:
        """Of each triangle under its point of `starts`, or -inf."""
        (ux, uy, vx, vy), away = self._rates, starts - self._origin
        x, y = away[..., 0], away[..., 1]
        u, v = x * ux + y * uy, x * vx + y * vy
        rise = u * self._b + v * self._c
        is_hit = (np.minimum(u, v) > -SEAM) & (u + v < 1 + SEAM) & (rise <= away[..., 2])
        return np.where(is_hit, self._origin[:, 2] + rise, -np.inf)


def _upward(corners: Array) -> Array:
    normals = rot.unit(face_normals(corners))
    return np.asarray(normals * np.sign(normals[:, 2:]))


def _key(levels: Array, cells: Array) -> Array:
    """One number for a cell of a grid. Cells count from -1."""
    grids = (levels[..., 0] * 32 + levels[..., 1]) * _COLUMN
    return np.asarray((grids + cells[..., 0] + 1) * _COLUMN + cells[..., 1] + 1)
