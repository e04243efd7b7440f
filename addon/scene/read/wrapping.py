"""Replaces a dense collider by its hull, if it is convex or very nearly so."""

from dataclasses import replace

import numpy as np
from mathutils.bvhtree import BVHTree

from ...ragdoll.geometry.coarsening import coarsened
from ...ragdoll.geometry.convexity import is_closed, is_too_large_to_test, volume
from ...ragdoll.maths.memory import recall
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Collider
from ...solvers.bullet.solids import hull

_HOLLOW = 0.002  # sizes: the deepest hollow that is filled in, as much as is kept around skin
_GLANCE = 300  # vertices, which are enough to tell that most meshes are not convex


def wrapped(collider: Collider, size: float) -> Collider:
    """`collider`, or its hull if that will do. `size` is that of the characters."""
    if collider.is_convex or len(collider.vertices) > 1 or not is_too_large_to_test(collider):
        return collider
    vertices = collider.vertices[0]
    few = vertices[:: 1 + len(vertices) // _GLANCE]
    if not (_hull_around(few, few, size) and is_closed(collider)):
        return collider
    coarse = coarsened(collider, size)
    if not (found := recall(_filled, coarse.vertices[0], coarse.triangles, size)):
        return collider
    corners, triangles = found
    corners = corners[None].astype(vertices.dtype)
    return replace(collider, vertices=corners, triangles=triangles, is_convex=True)


def _filled(vertices: Array, triangles: Array, size: float) -> tuple[Array, Array] | None:
    """The hull, if the mesh fills it. A thin bowl lies along its hull, but does not fill it."""
    found = _hull_around(vertices, np.vstack([vertices, vertices[triangles].mean(1)]), size)
    return found if found and volume(vertices, triangles) > 0.9 * volume(*found) else None


def _hull_around(vertices: Array, points: Array, size: float) -> tuple[Array, Array] | None:
    """The hull of `vertices`, unless any of `points` is deep in it."""
    corners, triangles = hull(vertices)
    tree = BVHTree.FromPolygons(corners.tolist(), triangles.tolist(), all_triangles=True)
    is_near = (tree.find_nearest(point, _HOLLOW * size)[0] is not None for point in points.tolist())
    return (corners, triangles) if all(is_near) else None
