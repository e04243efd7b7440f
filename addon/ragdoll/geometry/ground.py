"""What lies under a point: vertical rays on the colliders."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from ..model.shot import STANDABLE, Character, Collider

_SEAM = 1e-7  # share of a triangle by which a ray may miss it, so that none slips between two
_FINEST = 2.0**-20  # share of the whole ground: the smallest cell, so that its number fits 64 bits
_MOST_PAIRS = 1_000_000  # of a ray and a triangle, tested at once: bounds the memory
_FEW_PAIRS = 400  # which are all tested sooner than they are sorted out
_SLIVER = 3  # halvings from a square cell to the next narrower kind
_COLUMN = 1 << 22  # from a cell's number to that of the next along X


@dataclass(frozen=True)
class Spots:
    """Where rays met the ground, in the shape of their starting points."""

    height: Array  # -inf where there is none
    normal: Array  # (..., 3): never points down; straight up where there is no ground
    collider: Array  # its index, or -1

    @property
    def found(self) -> Array:
        return np.asarray(self.collider >= 0)

    @property
    def is_standable(self) -> Array:
        return np.asarray(self.found & (self.normal[..., 2] > STANDABLE))


@dataclass(frozen=True)
class Ground:
    """The colliders' surfaces. Nothing is prepared until the first ray needs it."""

    colliders: Sequence[Collider]

    def of(self, character: Character) -> "Ground":
        """Without what its feet ignore."""
        if not (names := tuple(filter(character.walks_through, character.ignored))):
            return self
        if names not in self._parts:
            self._parts[names] = Ground([c for c in self.colliders if c.name not in names])
        return self._parts[names]

    @cached_property
    def _parts(self) -> dict[tuple[str, ...], "Ground"]:
        return {}

    def under(self, points: Array, frame: int | Array = 0) -> Spots:
        """The highest surface at or below each of `points` (..., 3), however steep.

        `frame` is one row of the tracks, or one for each point: it broadcasts to (...).
        """
        shape, starts = points.shape[:-1], points.reshape(-1, 3)
        bins, owners = self._still
        height, normal, triangle = bins.cast(starts)
        collider = owners[triangle]
        for index, moving in self._moving.items():
            own_height, own_normal = moving.cast(starts, np.broadcast_to(frame, shape).ravel())
            is_top = own_height > height
            height[is_top], normal[is_top] = own_height[is_top], own_normal[is_top]
            collider[is_top] = index
        return Spots(height.reshape(shape), normal.reshape(*shape, 3), collider.reshape(shape))

    def carrying(self, collider: int, frame: int, frames: Array) -> Pose:
        """(frames,): how something that lies on a collider at `frame` has moved by `frames`."""
        if collider < 0 or len(pose := self.colliders[collider].pose) == 1:
            return Pose.identity(len(frames))
        return pose[frames] @ pose[frame].inverse()

    @cached_property
    def _moving(self) -> dict[int, "_Moving"]:
        return {i: _Moving(c) for i, c in enumerate(self.colliders) if c.moves}

    @cached_property
    def _still(self) -> tuple["_Bins", Array]:
        """All that does not move, and each triangle's collider. A last entry stands for none."""
        parts = {i: _corners(c, 0) for i, c in enumerate(self.colliders) if not c.moves}
        owners = np.repeat([*parts, -1], [*map(len, parts.values()), 1])
        return _Bins(np.concatenate([np.zeros((0, 3, 3)), *parts.values()])), owners


class _Moving:
    """A collider that only slides and turns about Z is binned once; any other, on each frame."""

    def __init__(self, collider: Collider) -> None:
        self._collider = collider
        ups = rot.rotate(rot.inverse(collider.pose.rotation), UP)
        self._stays_level = len(collider.vertices) == 1 and np.ptp(ups, axis=0).max() < 1e-6

    def cast(self, starts: Array, frames: Array) -> tuple[Array, Array]:
        if self._stays_level:
            bins, moves = self._first
            local = moves.inverse()[frames].apply(starts)
            height, normal, _ = bins.cast(local)
            return height + starts[:, 2] - local[:, 2], rot.rotate(moves.rotation[frames], normal)
        height, normal = np.empty(len(starts)), np.empty((len(starts), 3))
        for frame in np.unique(frames).tolist():
            rays = frames == frame
            bins = _Bins(_corners(self._collider, frame, starts[rays]))
            height[rays], normal[rays], _ = bins.cast(starts[rays])
        return height, normal

    @cached_property
    def _first(self) -> tuple["_Bins", Pose]:
        pose = self._collider.pose
        return _Bins(_corners(self._collider, 0)), pose @ pose[0].inverse()


def _corners(collider: Collider, frame: int, near: Array | None = None) -> Array:
    """(triangles, 3, 3) in the world. With `near`, only those in the box of these points."""
    pose = collider.pose[min(frame, len(collider.pose) - 1)]
    vertices, triangles = (
        collider.vertices[min(frame, len(collider.vertices) - 1)],
        collider.triangles,
    )
    if collider.is_convex and collider.hull:
        vertices, triangles = collider.hull
    vertices = vertices @ rot.to_matrix(pose.rotation).T + pose.position
    if near is not None:
        sides = np.hstack(
            [vertices[:, :2] < near[:, :2].min(0), vertices[:, :2] > near[:, :2].max(0)]
        )
        a, b, c = np.packbits(sides, axis=1)[:, 0][triangles.T]
        triangles = triangles[(a & b & c) == 0]
    corners: Array = vertices[triangles]
    if collider.is_convex:  # from inside a solid, its underside is no ground
        normals = rot.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        corners = corners[normals[:, 2] * rot.dot(normals, corners[:, 0] - vertices.mean(0)) > 0]
    return corners


class _Bins:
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
        self._low -= _SEAM * self._extent
        self._high += _SEAM * self._extent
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
        for rays in np.array_split(np.arange(count), 1 + counts.sum() // _MOST_PAIRS):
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
            is_hit = (u > -_SEAM) & (v > -_SEAM) & (u + v < 1 + _SEAM) & (rise <= start[:, 2])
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
