"""The floor, the furniture and the walls around a fallen body, in a form that is quick to ask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.ground import Ground
from ...geometry.rays import fan
from ...maths import rotation as rot
from ...maths.limb_ik import arc
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.shot import Character
from .relief import Relief

# In sizes:
_REACH = 1.3  # to each side
_BORNE = 0.05  # from the underside of a part to what it lies on
_EDGE = 0.035  # the least step that has an upright face
RAISED = 0.1  # over the floor: a trunk that lies this high is on something
_KNEE, _HEAD = 0.33, 0.8  # over the floor: what is lower can be leant on; and what can be hit
_DEEPEST = 0.7  # that it climbs down
_RAYS = 48
WAYS = fan(_RAYS)
_FACES = np.stack(np.meshgrid(*[[-1.0, 0, 1]] * 3), -1).reshape(-1, 3)[np.arange(27) != 13]

Under = Callable[[Array], Array]  # the height of what is below points, or -inf
Others = Sequence[tuple[Character, Pose]]  # props and characters, each with its pose


@dataclass(frozen=True)
class Site:
    centre: Array  # on the floor, which is a plane
    slope: Array  # its rise for each metre along X and Y
    perch: float  # how far over the floor the trunk lies
    relief: Relief | None  # what else there is to lie on, as heights over the floor
    clutter: Relief | None  # likewise, up to the height of a head
    # For each of a fan of rays from the centre:
    walls: Array  # (rays, 3): where it meets a wall, or a place far off
    normals: Array  # (rays, 3): level, and out of that wall
    is_walled: bool

    @property
    def is_plain(self) -> bool:
        """Whether there is nothing but the floor."""
        return not (self.clutter or self.is_walled)

    @cached_property
    def up(self) -> Array:
        """The floor's normal."""
        return rot.unit(UP - self.slope)

    @property
    def tilt(self) -> Array:
        """Turns level ground to the floor's slope."""
        return arc(UP, UP - self.slope)

    def over(self, points: Array) -> Array:
        """`points` measured from the centre, with Z as their height over the floor."""
        offsets = points - self.centre
        return np.asarray(offsets - (offsets @ self.slope)[..., None] * UP)

    def floor(self, points: Array) -> Array:
        """(...): the floor's height at `points` (..., 3)."""
        return np.asarray(self.centre[2] + (points - self.centre) @ self.slope)

    def rise(self, points: Array) -> Array:
        """(...): how far the ground at `points` is over the floor."""
        return self.relief.height(self.over(points)) if self.relief else 0 * points[..., 0]

    def gaps(self, points: Array) -> tuple[Array, Array]:
        """How far `points` are outside the floor and the relief, and the way out."""
        up = self.up
        if not self.relief:
            return points @ up - self.centre @ up, up
        x, y, z = (points[..., axis] - self.centre[axis] for axis in range(3))
        gaps, normals = self.relief.gaps(x, y, z - x * self.slope[0] - y * self.slope[1])
        return gaps * up[2], np.moveaxis(normals + np.multiply.outer(up - UP, normals[2]), 0, -1)

    def wall_gaps(self, points: Array) -> tuple[Array, Array]:
        """How far `points` are in front of the wall on their side, and its normal."""
        x, y = (points[..., axis] - self.centre[axis] for axis in range(2))
        rays = np.rint(np.arctan2(y, x, dtype="f") * _RAYS / (2 * np.pi)).astype(int)
        normals = self.normals.take(rays, 0)
        levels = rot.dot(self.walls - self.centre, self.normals)
        return x * normals[..., 0] + y * normals[..., 1] - levels.take(rays), normals

    def in_the_way(self, points: Array, margin: float = 0.0) -> Array:
        """(...): metres of furniture, ledge or wall that there are within `margin` of `points`."""
        uneven = self.clutter.unevenness(self.over(points), margin) if self.clutter else 0.0
        return np.asarray(np.maximum(uneven, 3 * (margin - self.wall_gaps(points)[0])))


def survey(
    ground: Ground, others: Others, frame: int, character: Character, pose: Pose, stood: float
) -> Site | None:
    """The site around a character that lies in `pose`, or None if it lies on nothing.

    It climbs down from furniture, unless that is about the height at which it `stood`.
    """
    size, lying = character.size, pose.apply(character.bodies.centres)
    under = _under(ground, frame, _solids(others, frame, lying.mean(0), _REACH * size))
    levels = under(lying)
    is_borne = character.heights(pose)[:, 0] - levels < _BORNE * size
    if not is_borne.any():
        return None
    weights = character.bodies.masses * is_borne
    order = np.where(is_borne, levels, np.inf).argsort()
    bearer = order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]
    level = levels[bearer]
    lowest = level - (_DEEPEST if stood < level - RAISED * size else 2 * RAISED) * size
    centre, slope = _plane(under, character.centre(pose) * LEVEL + UP * level, lowest, size)

    def floor(points: Array) -> Array:
        return np.asarray(centre[2] + (points - centre) @ slope)

    def relief(ceiling: float) -> Relief | None:
        def height(offsets: Array) -> Array:
            base = floor(centre + offsets)
            found = under((centre + offsets) * LEVEL + UP * (base + ceiling)[..., None])
            return np.asarray(np.maximum(found - base, -size))

        return Relief.of(height, _REACH * size, _EDGE * size)

    heights = lying[:, 2] - floor(lying)
    ceiling = max(heights[is_borne].max(), _KNEE * size)
    clutter = relief(max(ceiling, _HEAD * size))
    if clutter and (clutter.height(lying - centre) > heights + _BORNE * size).any():
        ceiling = max(heights[is_borne].max(), RAISED * size)  # it lies under something
    starts = centre + UP * np.linspace(ceiling, max(ceiling, _HEAD * size), 3)[:, None, None]
    hits = ground.cast(starts, (WAYS + UP * (WAYS @ slope)[:, None]) * _REACH * size, frame)
    distances = np.where(hits.is_wall, rot.length((hits.point - centre) * LEVEL), 10 * size)
    nearest, is_wall = (distances.argmin(0), np.arange(_RAYS)), hits.is_wall.any(0)
    normals = np.where(is_wall[:, None], rot.unit(hits.normal[nearest] * LEVEL), -WAYS)
    walls, perch = centre + WAYS * distances[nearest][:, None], level - floor(lying[bearer])
    low = clutter and relief(ceiling)
    return Site(centre, slope, float(perch), low, clutter, walls, normals, bool(is_wall.any()))


def _plane(under: Under, middle: Array, lowest: float, size: float) -> tuple[Array, Array]:
    """A point over `middle` and the rise for each metre, of the plane that most ground is near."""
    radii = np.array([0.15, 0.4, 0.55, 0.7, 0.85, 1.0])
    offsets = (WAYS[::3] * radii[:, None, None] * size).reshape(-1, 3)
    reaches = RAISED * size + rot.length(offsets)  # nothing steeper than 45 degrees is ground
    rises = np.maximum(under(middle + offsets + UP * reaches[:, None]) - middle[2], -3 * size)
    is_ground = rises > np.minimum(lowest - middle[2], -0.0)
    is_ground |= np.abs(rises + np.roll(rises.reshape(6, -1), 8, 1).ravel()) < RAISED * size
    if not is_ground.any():
        return middle, np.zeros(3)
    arms, plane = offsets / size + UP, UP * min(float(np.median(rises[is_ground])), 0)
    for tolerance in np.geomspace(0.12, 0.02, 6) * size:
        trust = is_ground / (1 + ((rises - arms @ plane) / tolerance) ** 2)
        plane = np.linalg.lstsq(arms * trust[:, None], rises * trust, rcond=0.02)[0]
    return middle + plane * UP, plane * LEVEL / size


def _solids(others: Others, frame: int, middle: Array, reach: float) -> list[tuple[Array, ...]]:
    """For each shape of the `others` nearby: its points, and normals and levels of its faces."""
    found: list[tuple[Array, ...]] = []
    for other, pose in others:
        for shape in other.shapes:
            place = pose[shape.body] @ (shape.pose[frame] if shape.is_rider else shape.pose)
            points, normals = place.apply(shape.points), rot.rotate(place.rotation, _FACES)
            if rot.length(middle - middle.clip(points.min(0), points.max(0))) < reach:
                found.append((points, normals, (points @ normals.T).max(0)))
    return found


def _under(ground: Ground, frame: int, solids: list[tuple[Array, ...]]) -> Under:
    def under(points: Array) -> Array:
        heights = ground.under(points, frame).height
        for own, normals, levels in solids:
            is_near = ((points > own.min(0)) & (points * LEVEL < own.max(0) + 1e9 * UP)).all(-1)
            rises = np.where(np.abs(normals[:, 2]) < 1e-9, 1e-9, normals[:, 2])
            bounds = (levels - points[is_near] * LEVEL @ normals.T) / rises
            top, bottom = bounds[:, rises > 0].min(1), bounds[:, rises < 0].max(1)
            top[(top < bottom) | (top > points[is_near, 2])] = -np.inf
            heights[is_near] = np.maximum(heights[is_near], top)
        return heights

    return under
