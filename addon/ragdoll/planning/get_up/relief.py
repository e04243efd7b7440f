"""What stands on a floor and what is cut out of it: heights on a grid, with sharp edges."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...maths import rotation as rot
from ...maths.rotation import LEVEL, UP, Array

_CELLS = 96
_FLAT = 1e-4  # of its reach
_HALVINGS = 4  # of a cell, to find where in it an edge is
_STRAIGHT = 2.1  # cells over which an edge counts as straight


@dataclass(frozen=True)
class Relief:
    """Heights on a grid around the origin, solid from the top down. Fields are (cells, cells)."""

    reach: float  # to each side
    heights: Array
    is_smooth: Array  # whether no edge is between this height and the next along X and Y
    # Of the nearest edge:
    outward: Array  # (2, cells, cells): X and Y of the way toward its low side
    levels: Array  # how far along that way it is
    tops: Array
    bottoms: Array

    @classmethod
    def of(cls, height: Callable[[Array], Array], reach: float, step: float) -> "Relief | None":
        """Samples `height`, the ground's under points. A rise over `step` in one cell is an edge.

        None where it is all flat.
        """
        line, cell = np.linspace(-reach, reach, _CELLS), 2 * reach / (_CELLS - 1)
        grid = np.stack(np.meshgrid(line, line, [0.0], indexing="ij"), -1)[:, :, 0]
        heights, wide = height(grid), ((0, 1), (0, 1))
        if np.abs(heights).max() < _FLAT * reach:
            return None
        corners = np.lib.stride_tricks.sliding_window_view(np.pad(heights, wide, "edge"), (2, 2))
        is_smooth = np.ptp(corners, axis=(2, 3)) <= step
        rims, normals, bottoms = _edges(height, grid, heights, step, cell)
        if not len(rims):  # one that is far off stands in
            rims, normals, bottoms = -10 * reach * (UP + LEVEL)[None], LEVEL[None], np.zeros(1)
        flat = (rims * LEVEL).astype(np.float32)
        nearest = (rot.dot(flat, flat) - 2 * grid.astype(np.float32) @ flat.T).argmin(-1)
        rims, outward, bottoms = rims[nearest], normals[nearest], bottoms[nearest]
        away, is_high = (grid - rims) * LEVEL, heights > (rims[..., 2] + bottoms) / 2
        is_far = rot.length(away) > _STRAIGHT * cell
        is_far &= np.abs(rot.dot(rot.unit(away), outward)) < 0.9  # off a corner
        outward[is_far] = (rot.unit(away) * np.where(is_high, -1, 1)[..., None])[is_far]
        ways, tops = np.moveaxis(outward[..., :2], -1, 0).copy(), rims[..., 2].copy()
        return cls(reach, heights, is_smooth, ways, rot.dot(rims, outward), tops, bottoms)

    def edge(self, point: Array) -> tuple[float, Array]:
        """How far out from the nearest edge a `point` is, and the way out."""
        _, out, _, ways = self._at(*point[:2, None])
        return float(out[0]), np.append(ways, 0.0)

    def height(self, points: Array) -> Array:
        """(...): the relief's height under or over `points` (..., 3)."""
        return self._at(points[..., 0], points[..., 1])[0]

    def unevenness(self, points: Array, margin: float) -> Array:
        """(...): the relief's height or depth at `points`, or that of an edge within `margin`."""
        height, out, tops, _ = self._at(points[..., 0], points[..., 1])
        return np.asarray(np.maximum(np.abs(height), tops * (np.abs(out) < margin)))

    def gaps(self, x: Array, y: Array, z: Array) -> tuple[Array, Array]:
        """How far points are outside the relief, and the way out (3, ...). Axes apart are quick."""
        height, out, tops, outward = self._at(x, y)
        gaps, normals = z - height, np.zeros((3, *z.shape))
        over = np.maximum(z - tops, 0) * (out > 0)
        aside = np.sqrt(out * out + over * over) + 1e-12
        is_aside = aside < np.where(out > 0, gaps, -gaps)
        out, aside = out[is_aside], aside[is_aside]
        gaps[is_aside], normals[2] = np.copysign(aside, out), 1
        ways = np.vstack([outward[:, is_aside] * np.abs(out), over[is_aside]])
        normals[:, is_aside] = ways / aside
        return gaps, normals

    def _at(self, x: Array, y: Array) -> tuple[Array, Array, Array, Array]:
        """The height at points; their distance out from the nearest edge; its top and normal."""
        middle = (_CELLS - 1) / 2
        u, v = ((own * (middle / self.reach) + middle).clip(0, _CELLS - 1.001) for own in (x, y))
        i, j = np.floor(u), np.floor(v)
        u, v, corner = u - i, v - j, (i * _CELLS + j).astype(int)
        nearest = corner + _CELLS * (u > 0.5) + (v > 0.5)
        outward, tops = self.outward.reshape(2, -1).take(nearest, 1), self.tops.take(nearest)
        out = x * outward[0] + y * outward[1] - self.levels.take(nearest)
        a, b, c, d = (self.heights.take(corner + more) for more in (0, 1, _CELLS, _CELLS + 1))
        near, far = a + (b - a) * v, c + (d - c) * v
        sharp = np.where(out > 0, self.bottoms.take(nearest), tops)
        height = np.where(self.is_smooth.take(corner), near + (far - near) * u, sharp)
        return height, out, tops, outward


def _edges(
    height: Callable[[Array], Array], grid: Array, heights: Array, step: float, cell: float
) -> tuple[Array, Array, Array]:
    """For each pair of neighbours with an edge between: its rim, its normal and its bottom."""
    numbers, levels = np.arange(heights.size).reshape(heights.shape), heights.ravel()
    pairs = np.hstack([[own[:-1].ravel(), own[1:].ravel()] for own in (numbers, numbers.T)])
    pairs = pairs[:, np.abs(levels[pairs[0]] - levels[pairs[1]]) > step]
    pairs = np.take_along_axis(pairs, levels[pairs].argsort(0), 0)
    (low, high), (bottoms, tops) = grid.reshape(-1, 3)[pairs], levels[pairs]
    steps = (low - high) / cell
    for _ in range(_HALVINGS if len(low) else 0):
        middle = (low + high) / 2
        is_high = (height(middle) > (tops + bottoms) / 2)[:, None]
        low, high = np.where(is_high, low, middle), np.where(is_high, middle, high)
    rims = (low + high) / 2
    apart = rot.dot(rims, rims)[:, None] + rot.dot(rims, rims) - 2 * rims @ rims.T
    is_beside = (apart < (_STRAIGHT * cell) ** 2) & (steps @ steps.T > -0.5)
    return rims + tops[:, None] * UP, rot.unit(is_beside @ steps), bottoms
