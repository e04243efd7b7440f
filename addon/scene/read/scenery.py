"""Reads colliders and force fields."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...errors import SinewError
from ...ragdoll.geometry.convexity import as_solid
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.memory import recall
from ...ragdoll.maths.pose import Pose
from ...ragdoll.model.shot import Collider, Field
from ...solvers.bullet.solids import hull
from .. import cast
from ..check.limits import require_triangles
from ..evaluate.private_scene import evaluate, mesh_of, read_triangles, read_vertices, staged
from ..evaluate.recording import Recording
from .character import pose_of
from .skeleton import require_usable

Mesh = tuple[rot.Array, rot.Array]  # vertices and triangles


def may_deform(obj: Object) -> bool:
    return obj.type in cast.GEOMETRY and bool(
        obj.modifiers or getattr(obj.data, "shape_keys", None)
    )


def read_colliders(
    scene: Scene, marked: dict[Object, Any], recording: Recording, scale: float
) -> Generator[float, None, tuple[Collider, ...]]:
    """`marked` is from `cast.colliders`, and `scale` is metres a scene unit."""

    def read(private: Scene) -> Generator[float, None, tuple[Collider, ...]]:
        colliders, graph = [], evaluate(private, recording.frames[0])
        for obj, own in marked.items():
            yield 0.0
            if not cast.has_surface(obj):
                raise SinewError(f'"{obj.name}" has no surface to collide with. Untick Collider')
            mesh = _own_mesh(obj, graph) or _instances(obj, graph)
            if mesh:
                colliders.append(_collider(obj, own, mesh, recording, scale))
            elif own.id_data == obj:
                raise SinewError(f'The collider "{obj.name}" has no faces. Untick Collider')
        return tuple(colliders)

    return (yield from staged(scene, list(marked), read)) if marked else ()


def read_field(obj: Object, recording: Recording, scale: float) -> Field:
    field: Any = obj.field
    return Field(
        field.type,
        pose_of(obj, recording, scale),
        recording.track(obj, "field.strength"),
        field.falloff_power,
        field.distance_min * scale if field.use_min_distance else 0.0,
        field.distance_max * scale if field.use_max_distance else np.inf,
        field.noise,
        field.size * scale or 1.0,
        field.seed,
    )


def _own_mesh(obj: Object, graph: Any) -> Mesh | None:
    if obj.type not in cast.GEOMETRY:
        return None
    with mesh_of(obj.evaluated_get(graph)) as mesh:
        if not (mesh and len(mesh.polygons)):
            return None
        require_triangles(obj, len(mesh.loops) - 2 * len(mesh.polygons))
        return read_vertices(mesh), read_triangles(mesh)


def _instances(obj: Object, graph: Any) -> Mesh | None:
    """As one mesh. They count only where there is no other, so that grass on a ground does not."""
    to_own = np.linalg.pinv(np.array(obj.evaluated_get(graph).matrix_world))
    vertices, triangles, first, count = [], [], 0, 0
    for item in graph.object_instances:
        if item.is_instance and item.parent.original == obj and item.object.type == "MESH":
            matrix, mesh = to_own @ np.array(item.matrix_world), item.object.data
            require_triangles(obj, count := count + len(mesh.loops) - 2 * len(mesh.polygons))
            vertices.append(read_vertices(mesh) @ matrix[:3, :3].T + matrix[:3, 3])
            triangles.append(read_triangles(mesh) + first)
            first += len(vertices[-1])
    return (np.concatenate(vertices), np.concatenate(triangles)) if count else None


def _collider(obj: Object, own: Any, mesh: Mesh, recording: Recording, scale: float) -> Collider:
    count, matrices = len(recording.frames), recording.matrices[obj].copy()
    # A plane is often scaled to nothing across itself, which leaves it a fine collider.
    for axis in range(3):
        is_flat = ~matrices[:, :3, axis].any(1)
        others = matrices[is_flat, :3, axis - 2], matrices[is_flat, :3, axis - 1]
        matrices[is_flat, :3, axis] = 1e-4 * rot.unit(rot.cross(*others))
    require_usable(matrices[:, None], recording, [f'The collider "{obj.name}"'])
    pose = Pose.of(matrices)
    stretch = rot.to_matrix(pose.rotation).swapaxes(1, 2) @ matrices[:, :3, :3] * scale
    changes = recording.vertices.get(obj, {})
    if len(changes.get(0, ())) != len(mesh[0]):  # only an object's own vertices are recorded
        changes = {0: mesh[0]}
    deforms = len(changes) > 1 or np.ptp(stretch, axis=0).max() > 1e-4 * np.abs(stretch).max()
    vertices = np.empty((count if deforms else 1, len(changes[0]), 3), np.float32)
    latest = changes[0]
    for row in range(len(vertices)):
        latest = changes.get(row, latest)
        vertices[row] = latest @ stretch[row].T.astype(np.float32)
    if not np.isfinite(vertices).all():
        raise SinewError(
            f'The collider "{obj.name}" has vertices that are not numbers. Mend the mesh'
        )
    pose = Pose(pose.position * scale, pose.rotation)
    if obj.rigid_body:
        friction = recording.track(obj, "rigid_body.friction")
    elif own.id_data == obj:
        friction = recording.track(obj, "sinew.friction")
    else:
        friction = np.full(count, own.friction)
    moves = (matrices != matrices[0]).any()
    collider = Collider(obj.name, vertices, mesh[1], pose if moves else pose[:1], friction, False)
    is_wrapped = bool(obj.rigid_body and obj.rigid_body.collision_shape != "MESH")
    solid = as_solid(collider, is_wrapped)
    if is_wrapped and solid.is_convex and not as_solid(collider).is_convex:
        return replace(solid, hull=recall(hull, vertices[0]))
    return solid
