"""Leaves out the triangles that lie outside a region. A region is (2, 3): low and high corner."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.shot import Collider


def around(points: Array, margin: float | Array = 0.0) -> Array:
    """The region of `points` (..., 3), wider by `margin` on each side."""
    points = points.reshape(-1, 3)
    return np.array([points.min(0) - margin, points.max(0) + margin])


def cropped(collider: Collider, region: Array) -> Collider | None:
    """What of a still, concave collider lies in `region`. The other kinds cost little."""
    if collider.moves or collider.is_convex:
        return collider
    pose, vertices = collider.pose[0], collider.vertices[0]
    points = vertices @ rot.to_matrix(pose.rotation).T.astype(vertices.dtype)
    near = _reach_into(points, collider.triangles, region - pose.position)
    if near.all():
        return collider
    if not near.any():
        return None
    used, triangles = np.unique(collider.triangles[near], return_inverse=True)
    return replace(collider, vertices=vertices[None, used], triangles=triangles.reshape(-1, 3))


def corners_of(collider: Collider, frame: int, region: Array | None = None) -> Array:
    """(triangles, 3, 3): its surface in the world on `frame`, as far as it lies in `region`."""
    points, triangles = surface_of(collider, frame)
    return np.asarray(
        points[triangles if region is None else triangles[_reach_into(points, triangles, region)]]
    )


def surface_of(collider: Collider, frame: int) -> tuple[Array, Array]:
    """The points in the world on `frame`, and the triangles. A solid has those of its hull."""
    pose = collider.pose[min(frame, len(collider.pose) - 1)]
    vertices = collider.vertices[min(frame, len(collider.vertices) - 1)]
    hull = collider.hull if collider.is_convex else None
    vertices, triangles = hull or (vertices, collider.triangles)
    return pose.apply(vertices), triangles


def _reach_into(points: Array, triangles: Array, region: Array) -> Array:
    """(triangles,): whether the box of each overlaps `region`."""
    low, high = region.astype(points.dtype)
    # One bit for each side of the region: a triangle is out if all its corners share one.
    outside = np.zeros(len(points), np.uint8)
    for axis in range(3):
        outside |= (points[:, axis] < low[axis]).view(np.uint8) << axis
        outside |= (points[:, axis] > high[axis]).view(np.uint8) << (axis + 3)
    a, b, c = (outside[corner] for corner in triangles.T)
    return np.asarray((a & b & c) == 0)
