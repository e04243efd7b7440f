"""Tells which colliders are convex solids: those are quicker and firmer than loose triangles."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..model.shot import Collider

_MOST_TESTS = 4_000_000  # of a vertex against a face


def as_solid(collider: Collider, is_wrapped: bool = False) -> Collider:
    """`collider`, marked as convex if it is, or if the user has it `is_wrapped` in its hull."""
    vertices, triangles = collider.vertices[0].astype(float), collider.triangles
    if len(collider.vertices) > 1 or (
        len(vertices) * len(triangles) > _MOST_TESTS and not is_wrapped
    ):
        return collider
    centred = vertices - vertices.mean(0)
    extents = np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1], axis=0)
    if extents.min() < 1e-5 * extents.max():
        return collider  # flat, with no inside
    if is_wrapped:
        return replace(collider, is_convex=True)
    a, b, c = centred[triangles.T]
    normals = rot.cross(b - a, c - a)
    heights = rot.unit(normals) @ centred.T - rot.dot(rot.unit(normals), a)[:, None]
    tolerance = 1e-3 * extents.min() + 1e-6 * extents.max()
    is_outer = (np.minimum(heights.max(1), -heights.min(1)) < tolerance).all()
    # A room or a bowl has only outer faces too, but they point inward or leave it open.
    is_closed = rot.length(normals.sum(0)) < 1e-4 * rot.length(normals).sum() and _has_no_rim(
        collider
    )
    return replace(collider, is_convex=bool(is_outer and is_closed))


def edge_keys(collider: Collider) -> rot.Array:
    """(triangles * 3,): a number for the edge from each corner, the same where triangles meet."""
    # Imported meshes are often split along their edges, so corners are matched by position.
    _, same = np.unique(collider.vertices[0].round(5), axis=0, return_inverse=True)
    corners = same.reshape(-1)[collider.triangles].astype(np.int64)
    start, end = corners.ravel(), corners[:, [1, 2, 0]].ravel()
    return np.asarray(np.minimum(start, end) * len(same) + np.maximum(start, end))


def hollowed(collider: Collider, points: rot.Array) -> Collider:
    """`collider` as a shell if all `points` are inside it: then it is a room, and no solid."""
    if not collider.is_convex:
        return collider
    is_room = (_heights(collider, points)[0] <= 0).all()
    return replace(collider, is_convex=False) if is_room else collider


def is_near_an_edge(solid: Collider, points: rot.Array, reach: rot.Array) -> bool:
    """Whether any of `points` is outside two faces, within its `reach`. If in doubt, it is."""
    if len(points) * len(solid.triangles) > _MOST_TESTS:
        return True
    heights, normals = _heights(solid, points)
    is_other_face = normals[heights.argmax(1)] @ normals.T < 0.999
    return bool(((heights > 0) & is_other_face)[heights.max(1) < reach].any())


def _heights(solid: Collider, points: rot.Array) -> tuple[rot.Array, rot.Array]:
    """(points, triangles): how far each is outside each; and the outward normals."""
    vertices = solid.vertices[0].astype(float)
    a, b, c = vertices[solid.triangles.T]
    normals = rot.unit(rot.cross(b - a, c - a))
    outward = normals * np.sign(rot.dot(normals, a - vertices.mean(0)))[:, None]
    return solid.pose[0].inverse().apply(points) @ outward.T - rot.dot(outward, a), outward


def _has_no_rim(collider: Collider) -> bool:
    return bool((np.unique(edge_keys(collider), return_counts=True)[1] > 1).all())
