"""The ground and the walls around one place, in a form that is quick to ask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.convexity import face_normals
from ..maths import rotation as rot
from ..maths.limb_ik import arc
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import STANDABLE, Collider

_REACH = 1.3  # sizes to each side
_CELLS, _RAYS = 64, 48
_STEP = 0.13  # sizes from the slope of the ground: anything higher is a wall, or lower a ledge
_BORNE = 0.05  # sizes from the underside of a part to the ground on which it lies
_LEVELS = np.array([_STEP, 0.45, 0.8])  # sizes above the ground at which walls are looked for
_ANGLES = 2 * np.pi * np.arange(_RAYS) / _RAYS
_WAYS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES], 1)


@dataclass(frozen=True)
class Site:
    centre: Array  # on the ground
    reach: float
    tilt: Array  # turns level ground to its slope
    heights: Array  # (cells, cells), from -reach to reach along X and Y
    # For each of a fan of rays from the centre:
    walls: Array  # (rays, 3): where it meets a wall, or a place far off
    normals: Array  # (rays, 3): level, and out of that wall
    rooms: Array  # (rays,): how far it gets before a wall or a ledge

    @property
    def is_walled(self) -> bool:
        return bool(rot.length(self.walls - self.centre).min() < self.reach)

    def height(self, points: Array) -> Array:
        """(...): of the ground at `points` (..., 3)."""
        if np.ptp(self.heights) < 1e-6 * self.reach:
            return np.full(points.shape[:-1], self.heights[0, 0])
        cells = ((points - self.centre)[..., :2] / self.reach + 1) * (_CELLS - 1) / 2
        cells = np.clip(cells, 0, _CELLS - 1.001)
        (i, j), (u, v) = np.moveaxis(cells.astype(int), -1, 0), np.moveaxis(cells % 1, -1, 0)
        near, far = (self.heights[k, j] * (1 - v) + self.heights[k, j + 1] * v for k in (i, i + 1))
        return np.asarray(near + (far - near) * u)

    def wall(self, points: Array) -> tuple[Array, Array]:
        """How far `points` are in front of the wall on their side, and its normal."""
        rays = _ray(points - self.centre)
        return rot.dot(points - self.walls[rays], self.normals[rays]), self.normals[rays]

    def room(self, way: Array) -> float:
        """How far one can go from the centre, roughly along `way`."""
        return float(self.rooms[(_ray(way) + np.arange(-5, 6)) % _RAYS].min())


def survey(
    under: Callable[[Array], Array],
    colliders: Sequence[Collider],
    frame: int,
    lying: Array,
    undersides: Array,
    size: float,
) -> Site | None:
    """The site of a body whose parts are at `lying` (parts, 3). None if it lies on no ground.

    `undersides` are their lowest heights. `under` gives the ground's height below points, or -inf.
    """
    levels = under(lying)
    is_borne = undersides - levels < _BORNE * size
    if not is_borne.any():
        return None
    middle = lying.mean(0) * LEVEL + UP * np.median(levels[is_borne])
    centre, slope = _plane(under, middle, size)

    def ground(offsets: Array) -> tuple[Array, Array]:
        """Its height, which goes on past a ledge, and whether there is any."""
        level = centre[2] + offsets @ slope
        found = under((centre + offsets) * LEVEL + UP * (level[..., None] + _STEP * size))
        is_there = found > level - 2 * _STEP * size
        return np.where(is_there, found, level), is_there

    reach = _REACH * size
    line = np.linspace(-reach, reach, _CELLS)
    heights = ground(np.stack(np.meshgrid(line, line, [0.0], indexing="ij"), -1)[:, :, 0])[0]
    steps = line[_CELLS // 2 :]
    ledges = np.where(ground(_WAYS[:, None] * steps[:, None])[1], reach, steps).min(1)
    ways = _WAYS + UP * (_WAYS @ slope)[:, None]
    starts = centre + size * _LEVELS[:, None] * UP
    distances, normals = _walls(_steep(colliders, frame, centre, reach), starts, ways, 10 * reach)
    walls = centre + _WAYS * distances[:, None]
    tilt = arc(UP, UP - slope)
    return Site(centre, reach, tilt, heights, walls, normals, np.minimum(distances, ledges))


def _plane(under: Callable[[Array], Array], middle: Array, size: float) -> tuple[Array, Array]:
    """A point over `middle` and the rise for each metre, of the plane that most ground is near."""
    offsets = np.concatenate([_WAYS[::4] * share * size for share in (0.1, 0.3, 0.5)])
    reaches = _STEP * size + rot.length(offsets)  # nothing steeper than 45 degrees is ground
    rises = np.maximum(under(middle + offsets + UP * reaches[:, None]) - middle[2], -size)
    arms, trust = offsets / size + UP, 1.0 * (np.abs(rises) < reaches)
    for _ in range(4):
        plane = np.linalg.lstsq(arms * trust[:, None], rises * trust, rcond=0.02)[0]
        trust = 1 / np.hypot(1, (rises - arms @ plane) / (_STEP * size / 4)) ** 2
    return middle + plane * UP, plane * LEVEL / size


def _ray(ways: Array) -> Array:
    turns = np.arctan2(ways[..., 1], ways[..., 0]) / (2 * np.pi)
    return np.asarray(np.round(turns * _RAYS).astype(int) % _RAYS)


def _steep(colliders: Sequence[Collider], frame: int, centre: Array, reach: float) -> Array:
    """(triangles, 3, 3): those within `reach` that nothing can stand on."""
    parts = [np.zeros((0, 3, 3))]
    for collider in colliders:
        pose = collider.pose[min(frame, len(collider.pose) - 1)]
        points = pose.apply(collider.vertices[min(frame, len(collider.vertices) - 1)])
        beyond = np.hstack([points < centre - reach, points > centre + reach])
        parts.append(points[collider.triangles[~beyond[collider.triangles].all(1).any(1)]])
    corners = np.concatenate(parts)
    normals = rot.unit(face_normals(corners))
    return np.asarray(corners[(np.abs(normals[:, 2]) < STANDABLE) & normals.any(1)])


def _walls(corners: Array, starts: Array, ways: Array, far: float) -> tuple[Array, Array]:
    """How far each of `ways` gets from the worst of `starts`, and the level normal there."""
    distances, normals = np.full(len(ways), far), -_WAYS.copy()
    faces = face_normals(corners)
    for start in starts if len(corners) else ():
        arms = corners - start
        sides = rot.cross(arms, np.roll(arms, 1, 1)) @ ways.T
        is_through = (sides >= 0).all(1) | (sides <= 0).all(1)
        closing = faces @ ways.T
        spans = rot.dot(arms[:, 0], faces)[:, None] / np.where(closing == 0, np.inf, closing)
        spans = np.where(is_through & (spans > 0), spans, np.inf)
        is_nearer = spans.min(0) < distances
        distances[is_nearer] = spans.min(0)[is_nearer]
        normals[is_nearer] = rot.unit(faces[spans.argmin(0)] * LEVEL)[is_nearer]
    return distances, normals * -np.sign(rot.dot(normals, _WAYS))[:, None]
