"""Leaves out the part of a large collider that nothing comes near."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.shot import Collider


def cropped(collider: Collider, region: Array) -> Collider | None:
    """What of a still, concave collider lies in `region`. The other kinds cost little."""
    if collider.moves or collider.is_convex:
        return collider
    pose, vertices = collider.pose[0], collider.vertices[0]
    points = vertices @ rot.to_matrix(pose.rotation).T.astype(vertices.dtype)
    low, high = (region - pose.position).astype(vertices.dtype)
    # One bit for each side of the region: a triangle is out if all its corners share one.
    outside = np.zeros(len(points), np.uint8)
    for axis in range(3):
        outside |= (points[:, axis] < low[axis]).view(np.uint8) << axis
        outside |= (points[:, axis] > high[axis]).view(np.uint8) << (axis + 3)
    a, b, c = (outside[corner] for corner in collider.triangles.T)
    near = (a & b & c) == 0
    if near.all():
        return collider
    if not near.any():
        return None
    used, triangles = np.unique(collider.triangles[near], return_inverse=True)
    return replace(collider, vertices=vertices[None, used], triangles=triangles.reshape(-1, 3))
