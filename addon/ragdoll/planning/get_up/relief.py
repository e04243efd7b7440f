"""What stands on a floor and what is cut out of it: heights on a grid, with sharp edges."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...maths import rotation as rot
from ...maths.rotation import LEVEL, UP, Array

_CELLS = 96
_HALVINGS = 4  # of a cell, to find where in it an edge is
_STRAIGHT = 2.1  # cells over which an edge counts as straight


@dataclass(frozen=True)
class Relief:
    """All is solid from its top down. The origin is its middle; fields are (cells, cells)."""

    reach: float  # to each side
    heights: Array
    is_smooth: Array  # whether no edge is between this height and the next along X and Y
    # Of the nearest edge:
    rims: Array  # (..., 3): a point on top of it
    outward: Array  # (..., 3): level, toward its low side
    bottoms: Array

    @classmethod
    def of(cls, height: Callable[[Array], Array], reach: float, step: float) -> "Relief":
        """`height` is that of the ground under points. A rise over `step` in a cell is an edge."""
        line, cell = np.linspace(-reach, reach, _CELLS), 2 * reach / (_CELLS - 1)
        grid = np.stack(np.meshgrid(line, line, [0.0], indexing="ij"), -1)[:, :, 0]
        heights, wide = height(grid), ((0, 1), (0, 1))
        corners = np.lib.stride_tricks.sliding_window_view(np.pad(heights, wide, "edge"), (2, 2))
        is_smooth = np.ptp(corners, axis=(2, 3)) <= step
        rims, normals, bottoms = _edges(height, grid, heights, step, cell)
        if not len(rims):
            return cls(
                reach,
                heights,
                is_smooth,
                grid - 10 * reach * (UP + LEVEL),
                LEVEL + 0 * grid,
                heights,
            )
        flat = (rims * LEVEL).astype(np.float32)
        nearest = (rot.dot(flat, flat) - 2 * grid.astype(np.float32) @ flat.T).argmin(-1)
        rims, outward, bottoms = rims[nearest], normals[nearest], bottoms[nearest]
        away, is_high = (grid - rims) * LEVEL, heights > (rims[..., 2] + bottoms) / 2
        is_far = rot.length(away) > _STRAIGHT * cell
        is_far &= np.abs(rot.dot(rot.unit(away), outward)) < 0.9  # off a corner
        outward[is_far] = (rot.unit(away) * np.where(is_high, -1, 1)[..., None])[is_far]
        return cls(reach, heights, is_smooth, rims, outward, bottoms)

    def edge(self, points: Array) -> tuple[Array, Array, Array]:
        """How far out from the nearest edge `points` are; a point on its rim; and the way out."""
        at = tuple(np.moveaxis(np.rint(self._cells(points)).astype(int), -1, 0))
        rims, outward = self.rims[at], self.outward[at]
        return rot.dot(points - rims, outward), rims, outward

    def height(self, points: Array) -> Array:
        """(...): under or over `points` (..., 3)."""
        return self._height(points, *self.edge(points)[:2])

    def gaps(self, points: Array) -> tuple[Array, Array]:
        """How far `points` are outside it, and the way out."""
        out, rims, outward = self.edge(points)
        above, over = (
            points[..., 2] - self._height(points, out, rims),
            points[..., 2] - rims[..., 2],
        )
        aside = np.where(out > 0, np.hypot(out, over.clip(0)), out)
        is_aside = np.where(out > 0, aside < above, (above < out) & (out < 0))
        ways = outward * np.abs(out)[..., None] + UP * (over.clip(0) * (out > 0))[..., None]
        normals = np.where(is_aside[..., None], rot.unit(ways), UP)
        return np.where(is_aside, aside, above), normals

    def _cells(self, points: Array) -> Array:
        cells = (points[..., :2] / self.reach + 1) * (_CELLS - 1) / 2
        return np.asarray(cells.clip(0, _CELLS - 1.001))

    def _height(self, points: Array, out: Array, rims: Array) -> Array:
        cells = self._cells(points)
        (i, j), (u, v) = np.moveaxis(cells.astype(int), -1, 0), np.moveaxis(cells % 1, -1, 0)
        near, far = (self.heights[k, j] * (1 - v) + self.heights[k, j + 1] * v for k in (i, i + 1))
        sharp = np.where(out > 0, self.bottoms[i + (u > 0.5), j + (v > 0.5)], rims[..., 2])
        return np.where(self.is_smooth[i, j], near + (far - near) * u, sharp)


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
