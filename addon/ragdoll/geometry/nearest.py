"""Nearest points on hulls and on triangles."""

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array

_ROUNDS = 200
_CLOSE_ENOUGH = 1e-3  # share of the distance


def between_hulls(first: Array, second: Array, beyond: float = np.inf) -> Array:
    """The shortest way from the hull of the `second` points to that of the `first`.

    This is Gilbert's algorithm. It stops early once the way is known to be longer than `beyond`.
    """
    way = first.mean(0) - second.mean(0)
    negligible = (_CLOSE_ENOUGH * np.ptp(first, axis=0).max()) ** 2
    for _ in range(_ROUNDS):
        square = way @ way
        corner = first[(first @ way).argmin()] - second[(second @ way).argmax()]
        step, least = corner - way, corner @ way
        if square <= negligible or least > min(beyond * square**0.5, (1 - _CLOSE_ENOUGH) * square):
            break
        way = way + step * min((square - least) / (step @ step), 1)
    return np.asarray(way)


def on_hull(points: Array, point: Array) -> Array:
    """The nearest point on the hull of `points`, or the `point` itself if it is inside."""
    return np.asarray(point + between_hulls(points, point[None]))


def on_triangles(triangles: Array, point: Array) -> Array:
    """The nearest point to `point` on any of `triangles` (triangles, 3, 3)."""
    edges, arms = np.roll(triangles, -1, axis=1) - triangles, point - triangles
    shares = np.clip(rot.dot(arms, edges) / np.maximum(rot.dot(edges, edges), 1e-30), 0, 1)
    normals = rot.unit(rot.cross(edges[:, 0], edges[:, 1]))
    is_over = (rot.dot(rot.cross(edges, arms), normals[:, None]) > 0).all(1)
    on_faces = point - normals * rot.dot(arms[:, 0], normals)[:, None]
    on_edges = triangles + edges * shares[..., None]
    found = np.concatenate([on_faces[is_over], on_edges.reshape(-1, 3)])
    return np.asarray(found[rot.length(found - point).argmin()])
