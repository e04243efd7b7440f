"""Simple shapes, as vertices and faces that can be moved and joined before they become objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Geometry:
    """A closed surface whose faces wind outward. `a + b` holds both."""

    vertices: Array
    faces: Sequence[Sequence[int]]

    def __add__(self, other: "Geometry") -> "Geometry":
        shifted = [[index + len(self.vertices) for index in face] for face in other.faces]
        return Geometry(np.vstack([self.vertices, other.vertices]), [*self.faces, *shifted])

    def moved(self, offset: ArrayLike) -> "Geometry":
        return Geometry(self.vertices + np.asarray(offset, float), self.faces)

    def transformed(self, matrix: ArrayLike) -> "Geometry":
        """Through a 3x3 matrix, which may mirror."""
        linear = np.asarray(matrix, float)
        winding = 1 if np.linalg.det(linear) > 0 else -1
        return Geometry(self.vertices @ linear.T, [face[::winding] for face in self.faces])

    def mirrored(self) -> "Geometry":
        return self.transformed(np.diag([-1, 1, 1]))


def loft(rings: ArrayLike) -> Geometry:
    """A capped tube through (rings, sides, 3) points."""
    points = np.asarray(rings, float)
    grid = np.arange(points[..., 0].size).reshape(points.shape[:2])
    beside = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], -1).reshape(-1, 4)
    vertices = points.reshape(-1, 3)
    faces = [*quads.tolist(), grid[0, ::-1].tolist(), grid[-1].tolist()]
    # A negative volume means that the rings run the other way round.
    corners = vertices[quads[:, :3]] - vertices.mean(0)
    inside_out = np.linalg.det(corners).sum() < 0
    return Geometry(vertices, [face[::-1] for face in faces] if inside_out else faces)


def box(size: ArrayLike, center: ArrayLike = (0, 0, 0)) -> Geometry:
    square = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    cube = loft([[(x, y, z) for x, y in square] for z in (-1, 1)])
    return cube.transformed(np.diag(np.asarray(size, float) / 2)).moved(center)


def prism(outline: Sequence[tuple[float, float]], width: float) -> Geometry:
    """A side view of (y, z) points, which may be concave, given a width along X."""
    y, z = np.transpose(outline)
    area = (y * np.roll(z, -1) - z * np.roll(y, -1)).sum()
    ordered = outline if area > 0 else outline[::-1]
    count = len(outline)
    vertices = np.array([(x, *point) for x in (-width / 2, width / 2) for point in ordered])
    edges = pairwise([*range(count), 0])
    walls = [[a, b, b + count, a + count] for a, b in edges]
    return Geometry(vertices, [*walls, [*range(count)][::-1], [*range(count, 2 * count)]])


def tube(
    sections: ArrayLike, axis: str = "Z", sides: int = 16, steps: int = 1, squareness: float = 0.0
) -> Geometry:
    """A rounded form through oval sections that lie across `axis`.

    A section is (x, y, z, radius, radius), with its radii along the two other axes in XYZ order.
    `steps` above 1 adds sections along a smooth curve. `squareness` runs from 0 to 1, a box.
    """
    table = _refined(np.asarray(sections, float), steps)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], -1).round(12)
    outline = np.sign(circle) * np.abs(circle) ** (1 - squareness)
    across = np.delete(np.eye(3), "XYZ".index(axis), 0)
    return loft(table[:, None, :3] + (outline * table[:, None, 3:]) @ across)


def ball(radii: ArrayLike, center: ArrayLike = (0, 0, 0), sides: int = 16) -> Geometry:
    """A sphere of one radius, or an ellipsoid of three."""
    latitudes = np.linspace(0.1, np.pi - 0.1, sides // 2 + 1)
    sphere = tube([(0, 0, -np.cos(a), np.sin(a), np.sin(a)) for a in latitudes], sides=sides)
    return sphere.transformed(np.eye(3) * np.asarray(radii, float)).moved(center)


def rod(start: ArrayLike, end: ArrayLike, radius: float, sides: int = 16) -> Geometry:
    """A cylinder between two points."""
    ends = np.array([start, end], float)
    across = np.linalg.svd(ends[1:] - ends[:1])[2][1:]
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    return loft(ends[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], -1) @ across)


def spline(knots: ArrayLike, values: ArrayLike, slopes: ArrayLike, at: ArrayLike) -> Array:
    """The cubic curve through rows of `values` with the given slopes, as one row for each `at`."""
    times, rows, rates = (np.asarray(given, float) for given in (knots, values, slopes))
    wanted = np.atleast_1d(np.asarray(at, float))
    span = np.clip(np.searchsorted(times, wanted, "right") - 1, 0, len(times) - 2)
    width = np.diff(times)[span, None]
    t = (wanted - times[span])[:, None] / width
    blend = rows[span] + (rows[span + 1] - rows[span]) * t * t * (3 - 2 * t)
    curve: Array = blend + width * t * (1 - t) * (rates[span] * (1 - t) - rates[span + 1] * t)
    return curve


def _refined(table: Array, steps: int) -> Array:
    """Add rows on a smooth curve that never overshoots the given ones."""
    knots = np.arange(len(table))
    rises = np.diff(table, axis=0)
    before, after = np.vstack([rises[:1], rises]), np.vstack([rises, rises[-1:]])
    steady = before * after > 0
    slopes = np.where(steady, 2 * before * after / np.where(steady, before + after, 1), 0)
    return spline(knots, table, slopes, np.linspace(0, knots[-1], knots[-1] * steps + 1))
