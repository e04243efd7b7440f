"""Reads what a collider instances: a collection, objects on its vertices, or Geometry Nodes."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ...ragdoll.geometry.convexity import edge_keys, face_normals, welded
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ..evaluate.private_scene import evaluate, read_triangles, read_vertices

_STILL = 1e-5  # an instance whose matrix changes by less stands still
_MOST_MOVING = 100  # moving instances that stay separate: more become one deforming mesh
_MOST_TRIANGLES = 2_000_000  # beyond them, the instances furthest from the cast are left out
_OPEN = 0.25  # the share of a mesh's edges with one face, from which it is made of blades or cards
_TUFT, _BLADE = 1.0, 0.01  # metres across such a mesh, and square metres of its mean triangle

Key = tuple[int, ...]


@dataclass
class Part:
    """A mesh, and where it is in its collider's space."""

    triangles: Array
    vertices: dict[int, Array]  # by the row of each frame on which they change
    matrices: list[Array] = field(default_factory=list)  # one, or one a frame

    def on(self, row: int) -> Array:
        """The vertices on the frame `row`, in the collider's space."""
        matrix = self.matrices[min(row, len(self.matrices) - 1)]
        vertices = self.vertices[max(each for each in self.vertices if each <= row)]
        return np.asarray(vertices @ matrix[:3, :3].T + matrix[:3, 3], np.float32)

    @property
    def moves(self) -> bool:
        is_shifted = len(self.matrices) > 1 and np.ptp(self.matrices, axis=0).max() > _STILL
        return bool(is_shifted or len(self.vertices) > 1)


def read_instances(
    stage: Scene, objects: Sequence[Object], changing: set[Object], frames: Sequence[int]
) -> Generator[float, None, dict[Object, list[Part]]]:
    """The instances of each object.

    Those of `changing` ones are followed, and must be on all `frames`.
    """
    found: dict[Object, dict[Key, Part]] = {obj: {} for obj in objects}
    for row, frame in enumerate(frames if changing else frames[:1]):
        yield 0.0
        meshes: dict[int, tuple[Array, Array]] = {}  # of this frame: instances share theirs
        for owner, key, mesh, matrix in _instances(
            evaluate(stage, frame), changing if row else {*objects}
        ):
            if (address := mesh.as_pointer()) not in meshes:
                meshes[address] = read_vertices(mesh), np.empty(0) if row else read_triangles(mesh)
            vertices, triangles = meshes[address]
            if not row and len(triangles):
                found[owner][key] = Part(triangles, {0: vertices})
            if (part := found[owner].get(key)) and len(vertices) == len(part.vertices[0]):
                part.matrices.append(matrix)
                if row and not np.array_equal(vertices, next(reversed(part.vertices.values()))):
                    part.vertices[row] = vertices
    counts = {obj: len(frames) if obj in changing else 1 for obj in objects}
    return {o: [p for p in found[o].values() if len(p.matrices) == counts[o]] for o in objects}


def without_grass(parts: list[Part], metres: float) -> list[Part]:
    """`parts` without grass and leaves, which are no obstacles.

    `metres` is a unit of their space.
    """
    measures: dict[int, tuple[float, float]] = {}  # by mesh: its extent, and its mean triangle
    for part in parts:
        if id(part.triangles) not in measures:
            vertices, triangles = part.vertices[0], part.triangles
            uses = np.unique(edge_keys(welded(vertices)[triangles]), return_counts=True)[1]
            area = rot.length(face_normals(vertices[triangles])).mean() / 2
            is_open = (uses == 1).mean() > _OPEN
            sizes = np.ptp(vertices, axis=0).max(), area
            measures[id(triangles)] = sizes if is_open else (np.inf, np.inf)

    def is_grass(part: Part) -> bool:
        extent, area = measures[id(part.triangles)]
        scale = metres * float(np.linalg.norm(part.matrices[0][:3, :3], axis=0).max()) + 1e-12
        return extent * scale < _TUFT or area * scale**2 < _BLADE

    return [part for part in parts if not is_grass(part)]


def gathered(parts: list[Part], visited: Array, count: int) -> list[Part]:
    """Each moving part, and one mesh of all the still ones. The cast has `visited` (points, 3)."""
    if sum(len(part.triangles) for part in parts) > _MOST_TRIANGLES:
        parts = sorted(parts, key=lambda p: float(rot.length(visited - p.matrices[0][:3, 3]).min()))
        fits = np.cumsum([len(part.triangles) for part in parts]) <= _MOST_TRIANGLES
        parts = parts[: max(int(fits.sum()), 1)]
    still, moving = ([part for part in parts if part.moves == moves] for moves in (False, True))
    if len(moving) > _MOST_MOVING:
        moving = [_joined(moving, count)]
    return [_joined(still, 1), *moving] if still else moving


def _joined(parts: list[Part], count: int) -> Part:
    firsts = np.cumsum([0, *(len(part.vertices[0]) for part in parts[:-1])])
    triangles = [part.triangles + first for part, first in zip(parts, firsts, strict=True)]
    vertices = {row: np.concatenate([part.on(row) for part in parts]) for row in range(count)}
    return Part(np.concatenate(triangles), vertices, [np.eye(4)])


def _instances(graph: Depsgraph, owners: set[Object]) -> Iterator[tuple[Object, Key, Mesh, Array]]:
    """Each mesh that `owners` instance, with its matrix in the space of its owner."""
    into = {obj: np.linalg.pinv(np.array(obj.evaluated_get(graph).matrix_world)) for obj in owners}
    for item in graph.object_instances:
        owner = item.parent.original if item.is_instance and item.parent else None
        shown = item.object if owner in owners else None
        if isinstance(owner, Object) and shown and isinstance(shown.data, Mesh):
            matrix = into[owner] @ np.array(item.matrix_world)
            # Blender lists the surface of a curve or a text as an instance of itself.
            is_itself = owner.type != "MESH" and shown.original == owner
            if not (is_itself and np.allclose(matrix, np.eye(4), atol=_STILL)):
                yield owner, tuple(np.array(item.persistent_id).tolist()), shown.data, matrix
