"""Tells which colliders are convex solids: those are quicker and firmer than loose triangles."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..model.shot import Collider

_MOST_TESTS = 4_000_000  # of a vertex against a face


def as_solid(collider: Collider, is_wrapped: bool = False) -> Collider:
    """`collider`, marked as convex if it is, or if the user has it `is_wrapped` in its hull."""
    if len(collider.vertices) > 1 or (is_too_large_to_test(collider) and not is_wrapped):
        return collider
    vertices, triangles = collider.vertices[0].astype(float), collider.triangles
    centred = vertices - vertices.mean(0)
    extents = np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1], axis=0)
    if extents.min() < 1e-5 * extents.max():
        return collider  # flat, with no inside
    if is_wrapped:
        return replace(collider, is_convex=True)
    corners = centred[triangles]
    normals = rot.unit(face_normals(corners))
    heights = normals @ centred.T - rot.dot(normals, corners[:, 0])[:, None]
    tolerance = 1e-3 * extents.min() + 1e-6 * extents.max()
    is_outer = (np.minimum(heights.max(1), -heights.min(1)) < tolerance).all()
    return replace(collider, is_convex=bool(is_outer and is_closed(collider)))


def is_too_large_to_test(collider: Collider) -> bool:
    return len(collider.vertices[0]) * len(collider.triangles) > _MOST_TESTS


def is_closed(collider: Collider) -> bool:
    """Whether the mesh has no opening. A bowl has only outer faces too, but is open."""
    vertices, triangles = collider.vertices[0], collider.triangles
    normals = face_normals(vertices.astype(float)[triangles])
    if not rot.length(normals.sum(0)) < 1e-4 * rot.length(normals).sum():
        return False
    return bool(
        (np.unique(edge_keys(welded(vertices)[triangles]), return_counts=True)[1] > 1).all()
    )


def volume(vertices: rot.Array, triangles: rot.Array) -> float:
    """The volume of a closed mesh, whichever way its faces point."""
    corners = (vertices - vertices.mean(0, dtype=float))[triangles]
    return abs(float(rot.dot(face_normals(corners), corners[:, 0]).sum())) / 6


def face_normals(corners: rot.Array) -> rot.Array:
    """(triangles, 3): the normals of `corners`, each as long as twice the triangle's area."""
    return rot.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def welded(vertices: rot.Array) -> rot.Array:
    """For each vertex, the first in its place. Imported meshes are often split along edges."""
    places = vertices.round(5)
    order = np.lexsort(places.T)
    is_new = np.append(True, (places[order[1:]] != places[order[:-1]]).any(1))
    firsts = np.empty(len(order), np.int64)
    firsts[order] = order[is_new][is_new.cumsum() - 1]
    return firsts


def edge_keys(triangles: rot.Array) -> rot.Array:
    """(triangles * 3,): a number for the edge from each corner, the same where triangles meet."""
    start, end = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    return np.asarray(np.minimum(start, end) * (start.max(initial=0) + 1) + np.maximum(start, end))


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
    """(points, triangles): how far each point is outside each face; and the faces' normals."""
    vertices = solid.vertices[0].astype(float)
    a, b, c = vertices[solid.triangles.T]
    normals = rot.unit(rot.cross(b - a, c - a))
    outward = normals * np.sign(rot.dot(normals, a - vertices.mean(0)))[:, None]
    return solid.pose[0].inverse().apply(points) @ outward.T - rot.dot(outward, a), outward
