"""The one way to ask about the scenery: what is under a point, along a line, or in a region."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from ..model.shot import STANDABLE, Character, Collider
from .bins import Bins
from .convexity import face_normals
from .cropping import around, corners_of, surface_of
from .rays import Triangles

_PLUMB = np.array([0, 0, np.inf])  # widens a region to every height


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
class Hits:
    """Where lines first met the scenery, in the shape of their starting points."""

    distance: Array  # metres from the start; infinite where nothing is met
    point: Array  # (..., 3): the line's end where nothing is met
    normal: Array  # (..., 3): faces the start; zero where nothing is met
    collider: Array  # its index, or -1

    @property
    def found(self) -> Array:
        return np.asarray(self.collider >= 0)

    @property
    def is_wall(self) -> Array:
        """Whether the surface that each line met is too steep to stand on."""
        return np.asarray(self.found & (self.normal[..., 2] <= STANDABLE))


@dataclass(frozen=True)
class Ground:
    """The colliders' surfaces. Nothing is prepared until the first ray needs it."""

    colliders: Sequence[Collider]

    def of(self, character: Character) -> "Ground":
        """The ground without the colliders that the character walks through."""
        return self.without(*filter(character.walks_through, character.ignored))

    def only(self, name: str) -> "Ground":
        """The colliders called `name`."""
        return self.without(*(c.name for c in self.colliders if c.name != name))

    def without(self, *names: str) -> "Ground":
        """The colliders with other names. Their indices count within the result."""
        if names and names not in self._parts:
            self._parts[names] = Ground([c for c in self.colliders if c.name not in names])
        return self._parts[names] if names else self

    @cached_property
    def _parts(self) -> dict[tuple[str, ...], "Ground"]:
        return {}

    def under(self, points: Array, frame: int | Array = 0) -> Spots:
        """The highest surface at or below each of `points` (..., 3), however steep.

        `frame` is one row of the tracks, or one for each point: it broadcasts to (...).
        """
        shape, starts = points.shape[:-1], points.reshape(-1, 3)
        bins, owners = self._still_tops
        height, normal, triangle = bins.cast(starts)
        collider = owners[triangle]
        for index, moving in self._moving.items():
            own_height, own_normal = moving.under(starts, np.broadcast_to(frame, shape).ravel())
            is_top = own_height > height
            height[is_top], normal[is_top] = own_height[is_top], own_normal[is_top]
            collider[is_top] = index
        return Spots(height.reshape(shape), normal.reshape(*shape, 3), collider.reshape(shape))

    def cast(self, starts: Array, spans: Array, frame: int | Array = 0) -> Hits:
        """The first surface on each line from `starts` (..., 3) to `starts + spans`.

        The three broadcast together. Surfaces are met from either side, so a line that starts in a
        solid meets it on the way out. Short lines that lie together are the quickest.
        """
        shape = np.broadcast_shapes(starts.shape[:-1], spans.shape[:-1], np.shape(frame))
        starts, spans = (np.broadcast_to(v, (*shape, 3)).reshape(-1, 3) for v in (starts, spans))
        triangles, owners = self._still
        share, normal, triangle = triangles.cast(starts, spans)
        collider = owners[triangle]
        for index, moving in self._moving.items():
            own, own_normal = moving.cast(starts, spans, np.broadcast_to(frame, shape).ravel())
            is_first = own < share
            share[is_first], normal[is_first] = own[is_first], own_normal[is_first]
            collider[is_first] = index
        way = spans * np.minimum(share, 1)[:, None]
        distance = np.where(collider < 0, np.inf, rot.length(way)).reshape(shape)
        point, normal = (vectors.reshape(*shape, 3) for vectors in (starts + way, normal))
        return Hits(distance, point, normal, collider.reshape(shape))

    def triangles(self, region: Array, frame: int = 0) -> Array:
        """(triangles, 3, 3) in the world: those that reach into `region` (2, 3) on `frame`."""
        still = self._still[0]
        moving = (corners_of(self.colliders[index], frame, region) for index in self._moving)
        return np.concatenate([still.corners[still.near(region)], *moving])

    def carrying(self, collider: int, frame: int, frames: Array) -> Pose:
        """(frames,): how something that lies on a collider at `frame` has moved by `frames`."""
        if collider < 0 or len(pose := self.colliders[collider].pose) == 1:
            return Pose.identity(len(frames))
        return pose[frames] @ pose[frame].inverse()

    @cached_property
    def _moving(self) -> dict[int, "_Moving"]:
        return {i: _Moving(c) for i, c in enumerate(self.colliders) if c.moves}

    @cached_property
    def _still(self) -> tuple[Triangles, Array]:
        parts = {i: corners_of(c, 0) for i, c in enumerate(self.colliders) if not c.moves}
        corners, owners = _joined(parts)
        return Triangles(corners), owners

    @cached_property
    def _still_tops(self) -> tuple[Bins, Array]:
        parts = {i: _tops(c, 0) for i, c in enumerate(self.colliders) if not c.moves}
        corners, owners = _joined(parts)
        return Bins(corners), owners


class _Moving:
    """A collider that moves. Rays are moved to a rigid one; others are prepared on each frame."""

    def __init__(self, collider: Collider) -> None:
        self._collider, self._moves = collider, collider.pose @ collider.pose[0].inverse()
        ups = rot.rotate(rot.inverse(collider.pose.rotation), UP)
        self._is_rigid = len(collider.vertices) == 1
        self._stays_level = self._is_rigid and np.ptp(ups, axis=0).max() < 1e-6

    def under(self, starts: Array, frames: Array) -> tuple[Array, Array]:
        if self._stays_level:
            moves = self._moves[frames]
            local = moves.inverse().apply(starts)
            height, normal, _ = self._first_tops.cast(local)
            return height + starts[:, 2] - local[:, 2], rot.rotate(moves.rotation, normal)
        height, normal = np.empty(len(starts)), np.empty((len(starts), 3))
        for frame in np.unique(frames).tolist():
            rays = frames == frame
            bins = Bins(_tops(self._collider, frame, around(starts[rays], _PLUMB)))
            height[rays], normal[rays], _ = bins.cast(starts[rays])
        return height, normal

    def cast(self, starts: Array, spans: Array, frames: Array) -> tuple[Array, Array]:
        if self._is_rigid:
            back = self._moves[frames].inverse()
            share, normal, _ = self._first.cast(
                back.apply(starts), rot.rotate(back.rotation, spans)
            )
            return share, rot.rotate(self._moves.rotation[frames], normal)
        share, normal = np.empty(len(starts)), np.empty((len(starts), 3))
        for frame in np.unique(frames).tolist():
            rays = frames == frame
            region = around(np.array([starts[rays], starts[rays] + spans[rays]]))
            triangles = Triangles(corners_of(self._collider, frame, region))
            share[rays], normal[rays], _ = triangles.cast(starts[rays], spans[rays])
        return share, normal

    @cached_property
    def _first(self) -> Triangles:
        return Triangles(corners_of(self._collider, 0))

    @cached_property
    def _first_tops(self) -> Bins:
        return Bins(_tops(self._collider, 0))


def _tops(collider: Collider, frame: int, region: Array | None = None) -> Array:
    """The collider's triangles that can be ground, which leaves out the underside of a solid."""
    corners = corners_of(collider, frame, region)
    if not collider.is_convex:
        return corners
    normals, middle = face_normals(corners), surface_of(collider, frame)[0].mean(0)
    return np.asarray(corners[normals[:, 2] * rot.dot(normals, corners[:, 0] - middle) > 0])


def _joined(parts: dict[int, Array]) -> tuple[Array, Array]:
    """The triangles of all `parts`, and the key of each. A last key of -1 stands for none."""
    owners = np.repeat([*parts, -1], [*map(len, parts.values()), 1])
    return np.concatenate([np.zeros((0, 3, 3)), *parts.values()]), owners
