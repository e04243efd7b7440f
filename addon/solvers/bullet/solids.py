"""Distances between shapes. Blender does not tell what its rigid bodies touch."""

from typing import Any, NamedTuple

import bmesh
import numpy as np
from mathutils.bvhtree import BVHTree

from ...ragdoll.fitting.skeleton import sphere_points
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import STANDABLE

_DIRECTIONS = sphere_points(120)[:60]  # half of them: a gap shows from either side
_ROUNDS = 4  # of going back and forth between the nearest points of two surfaces


class Touch(NamedTuple):
    gap: float  # negative inside
    point: Array
    normal: Array  # toward the shape


def hull(points: Array) -> tuple[Array, Array]:
    """The corners and the outward triangles of the convex hull."""
    mesh: Any = bmesh.new()
    for point in np.unique(points, axis=0).tolist():
        mesh.verts.new(point)
    bmesh.ops.convex_hull(mesh, input=mesh.verts)
    mesh.verts.index_update()
    corners = np.array([vertex.co for vertex in mesh.verts])
    faces = np.array([[v.index for v in face.verts] for face in mesh.faces], int).reshape(-1, 3)
    mesh.free()
    used, triangles = np.unique(faces, return_inverse=True)
    corners, triangles = corners[used], triangles.reshape(-1, 3)
    a, b, c = corners[triangles.T]
    is_inward = rot.dot(rot.cross(b - a, c - a), a - corners.mean(0)) < 0
    triangles[is_inward] = triangles[is_inward, ::-1]
    return corners, triangles


def overlapping(hulls: list[Array], margin: float) -> Array:
    """(hulls, hulls): whether no direction shows a gap between them, each with its `margin`."""
    along = [points @ _DIRECTIONS.T for points in hulls]
    low, high = np.array([own.min(0) for own in along]), np.array([own.max(0) for own in along])
    is_apart = (low[:, None] - high > 2 * margin).any(2)
    return np.asarray(~(is_apart | is_apart.T))


class Solid:
    """The hull of `points`, or with `triangles` a surface that has no inside.

    Methods take where things are as 4 by 4 matrices without scale.
    """

    def __init__(self, points: Array, triangles: Array | None = None) -> None:
        self._is_closed = triangles is None
        if triangles is None:
            points, triangles = hull(points)
        self.points, self.radius = points, float(rot.length(points).max())
        self._tree: Any = BVHTree.FromPolygons(
            points.tolist(), triangles.tolist(), all_triangles=True
        )
        self._box = points.min(0), points.max(0)

    def are_near(self, place: Array, centres: Array, reaches: Array) -> list[int]:
        """Which of some balls may touch it."""
        centres = (centres - place[:3, 3]) @ place[:3, :3]
        outside = rot.length(centres - np.clip(centres, *self._box))
        return [
            ball
            for ball in np.flatnonzero(outside < reaches).tolist()
            if (self._is_closed and not outside[ball])
            or self._tree.find_nearest(centres[ball], reaches[ball])[0]
        ]

    def touches(self, place: Array, shape: "Solid", where: Array, reach: float) -> list[Touch]:
        """Where the convex `shape` comes within `reach` of it."""
        local = np.linalg.solve(place, where)
        axes, centre = local[:3, :3], local[:3, 3]
        corners = shape.points @ axes.T + centre
        # An edge can press on the middle of a face, far from every corner.
        on_face = centre
        for _ in range(_ROUNDS):
            nearest = np.array(self._tree.find_nearest(on_face)[0])
            on_face = axes @ shape._tree.find_nearest((nearest - centre) @ axes)[0] + centre
        points = np.concatenate([corners, on_face[None]])
        found = [self._tree.find_nearest(point) for point in points.tolist()]
        surface, faces = (np.array([item[column][:] for item in found]) for column in (0, 1))
        if not self._is_closed:
            faces *= np.copysign(1, rot.dot(centre - surface, faces))[:, None]
        away = points - surface
        distances, heights = rot.length(away), rot.dot(away, faces)
        is_inside = heights < -0.99 * distances
        if not self._is_closed:  # being behind a face's plane is not enough, as on a staircase
            for row in np.flatnonzero(is_inside):
                way = points[row] - centre
                is_inside[row] = bool(self._tree.ray_cast(centre, way, rot.length(way))[0])
        gaps = np.where(is_inside, -distances, distances)
        is_on_face = is_inside | (distances < 1e-3 * shape.radius)
        normals = np.where(is_on_face[:, None], faces, rot.unit(away)) @ place[:3, :3].T
        surface = surface @ place[:3, :3].T + place[:3, 3]
        # One touch with the ground and one with anything else, as a foot has in a corner.
        is_ground = normals[:, 2] > STANDABLE
        rows = (np.flatnonzero(kind & (gaps < reach)) for kind in (is_ground, ~is_ground))
        best = (among[gaps[among].argmin()] for among in rows if len(among))
        return [Touch(float(gaps[row]), surface[row], normals[row]) for row in best]

    def under(self, place: Array, points: Array, above: float) -> tuple[float, Array]:
        """How deep `points` are in ground that is at most `above` over them, and its normal."""
        axes, depth, normal = place[:3, :3], -np.inf, rot.UP
        down = (-axes[2]).tolist()
        for origin in ((points + above * rot.UP - place[:3, 3]) @ axes).tolist():
            _, face, _, distance = self._tree.ray_cast(origin, down, 2 * above)
            if face:
                rise = -face.dot(down)
                upward = rise if self._is_closed else abs(rise)
                if upward > STANDABLE and (above - distance) * upward > depth:
                    depth, normal = (above - distance) * upward, face * (upward / rise)
        return depth, (axes @ normal if np.isfinite(depth) else rot.UP)
