"""Takes from a dense collider the triangles that a character could not feel.

A solver tests every triangle under a body in every step. So vertices slide into their neighbours, a
scattered set at a time, for as long as the surface stays where it was.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.memory import recall
from ..maths.rotation import Array
from ..model.shot import Character, Collider
from .convexity import edge_keys, face_normals, welded

_SMALL, _MANY = 1 / 30, 3000  # sizes: it is dense with so many triangles that are less across
# Sizes that a vertex may be from the faces that it stands for, on average; and leave any at once.
_ERROR, _LEAP = 5e-4, 1.5e-3
_LONGEST = 0.25  # sizes that a vertex may slide
_TURN = np.cos(np.radians(15))  # the most that a triangle may turn, which keeps sharp detail
_WORTH = 0.02  # the share of the triangles that a round must remove, for there to be another


def _is_dense(collider: Collider, size: float) -> bool:
    """Whether it is a rigid surface with far more triangles than a character of `size` needs."""
    triangles = collider.triangles
    if collider.is_convex or len(collider.vertices) > 1 or len(triangles) < _MANY:
        return False
    stride = len(triangles) // _MANY
    areas = rot.length(face_normals(collider.vertices[0][triangles[::stride]]))
    return bool(stride * np.count_nonzero(areas < (_SMALL * size) ** 2) >= _MANY)


def finest(cast: Sequence[Character]) -> float:
    """The size of the smallest character, which the scenery must be true to. Props count last."""
    return min([c.size for c in cast if not c.prop] or [c.size for c in cast])


def coarsened(collider: Collider, size: float) -> Collider:
    """`collider`, to within about a thousandth of `size`. Its vertices are among those it had."""
    if not _is_dense(collider, size):
        return collider
    vertices, triangles = recall(_collapsed, collider.vertices[0], collider.triangles, size)
    return replace(collider, vertices=vertices[None], triangles=triangles)


def _collapsed(vertices: Array, triangles: Array, size: float) -> tuple[Array, Array]:
    triangles = welded(vertices)[triangles]
    triangles = triangles[(triangles != triangles[:, [1, 2, 0]]).all(1)]
    mesh, chance = _Mesh(vertices.astype(float), triangles, size), np.random.default_rng(0)
    while mesh.collapse(mesh.scattered(chance), chance) > _WORTH * len(mesh.triangles):
        pass
    used, triangles = np.unique(mesh.triangles, return_inverse=True)
    return vertices[used], triangles.reshape(-1, 3)


class _Mesh:
    def __init__(self, points: Array, triangles: Array, size: float) -> None:
        self.triangles, self._size = triangles, size
        self._points = points = points - points.mean(0)
        normals = face_normals(points[triangles])
        self._normals, areas = rot.unit(normals), rot.length(normals)
        planes = np.column_stack([self._normals, -rot.dot(self._normals, points[triangles[:, 0]])])
        # For each vertex, the quadratic form of a point's squared distance from its faces.
        forms = np.einsum("t,ti,tj->ijt", areas, planes, planes).reshape(16, -1)
        sums = [np.bincount(triangles.ravel(), form.repeat(3), len(points)) for form in forms]
        self._forms = np.stack(sums, 1).reshape(-1, 4, 4)
        # A rim stays, as do the edge of a blade and one between more than two triangles.
        _, edges, counts = np.unique(edge_keys(triangles), return_inverse=True, return_counts=True)
        both = np.stack([np.bincount(edges, axis.repeat(3)) for axis in self._normals.T], 1)
        is_odd = ((counts != 2) | (rot.length(both) < 1))[edges].reshape(-1, 3)
        self._is_free = np.ones(len(points), bool)
        self._is_free[triangles[is_odd | is_odd[:, [2, 0, 1]]]] = False

    def scattered(self, chance: np.random.Generator) -> Array:
        """(vertices,): a random choice of free vertices, with no two in one triangle."""
        corners, ranks = self.triangles.T, chance.permutation(len(self._points))
        is_open, is_chosen = self._is_free.copy(), np.zeros(len(ranks), bool)
        for _ in range(2):
            own, is_first = np.where(is_open, ranks, -1)[corners], is_open.copy()
            is_first[corners[own < np.maximum(np.maximum(own[0], own[1]), own[2])]] = False
            is_chosen |= is_first
            is_open[corners[:, np.logical_or.reduce(is_chosen[corners])]] = False
        return is_chosen

    def collapse(self, is_chosen: Array, chance: np.random.Generator) -> int:
        """Slide each chosen vertex to its best neighbour, if it may. Counts the triangles gone."""
        points, triangles = self._points, self.triangles
        rows, corners = np.nonzero(is_chosen[triangles])
        starts, ends = triangles[rows, corners], triangles[rows, (corners + 1) % 3]
        forms, places = self._forms[starts], np.column_stack([points[ends], np.ones(len(ends))])
        squares = np.einsum("ni,nij,nj->n", places, forms, places)
        errors = squares / (np.einsum("nii->n", forms[:, :3, :3]) + 1e-300) / self._size**2
        lengths = rot.length(points[ends] - points[starts]) / self._size
        # By chance, so that a vertex that was refused tries another neighbour.
        costs = (errors + (_ERROR * lengths) ** 2) * chance.uniform(1, 3, len(ends))
        able = np.flatnonzero((errors < _ERROR**2) & (lengths < _LONGEST))
        able = able[np.argsort(costs[able])]
        sliding, best = np.unique(starts[able], return_index=True)
        goals = np.arange(len(points))
        goals[sliding] = ends[able[best]]

        moved = goals[triangles[rows]]
        stays = (moved != moved[:, [1, 2, 0]]).all(1)
        normals = self._normals[rows]
        facing = rot.dot(rot.unit(face_normals(points[moved])), normals)
        is_turned = stays & (facing < _TURN * rot.length(normals))
        leaps = np.abs(rot.dot(points[goals[starts]] - points[starts], normals))
        refused = starts[is_turned | (leaps > _LEAP * self._size)]
        goals[refused] = refused
        sliding = sliding[goals[sliding] != sliding]
        np.add.at(self._forms, goals[sliding], self._forms[sliding])
        is_kept = np.ones(len(triangles), bool)
        is_kept[rows[~stays & (goals[starts] != starts)]] = False
        self.triangles, self._normals = goals[triangles[is_kept]], self._normals[is_kept]
        return len(triangles) - len(self.triangles)
