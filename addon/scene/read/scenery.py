"""Reads colliders and force fields."""

from collections.abc import Generator
from dataclasses import replace
from itertools import filterfalse

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...errors import SinewError
from ...ragdoll.fitting.skeleton import spread
from ...ragdoll.geometry.convexity import as_solid
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.memory import recall
from ...ragdoll.maths.pose import Pose
from ...ragdoll.model.shot import Collider, Field
from ...solvers.bullet.solids import hull
from .. import cast
from ..cast import Marking
from ..check.limits import require_triangles
from ..evaluate.dependence import changing
from ..evaluate.private_scene import evaluate, mesh_of, read_triangles, read_vertices, staged
from ..evaluate.recording import Recording
from .character import pose_of
from .instances import Part, gathered, read_instances, without_grass
from .skeleton import require_usable

_LOOKS = 25  # frames on which the characters' places tell which instances are near


def may_deform(obj: Object) -> bool:
    return obj.type in cast.GEOMETRY and bool(
        obj.modifiers or getattr(obj.data, "shape_keys", None)
    )


def read_colliders(
    scene: Scene, marked: dict[Object, Marking], recording: Recording, scale: float
) -> Generator[float, None, tuple[Collider, ...]]:
    """Read the colliders `marked`, which are from `cast.colliders`. `scale` is metres a scene unit.

    An object that instances others gives several, which all have its name.
    """
    for obj in filterfalse(cast.has_surface, marked):
        raise SinewError(f'"{obj.name}" has no surface to collide with. Untick Collider')
    instancers, frames = list(filter(_may_instance, marked)), recording.frames
    # Blender instances a child on its parent's vertices only if that child is in the scene.
    scattered = [
        child for obj in instancers if obj.instance_type != "NONE" for child in obj.children
    ]

    def read(stage: Scene) -> Generator[float, None, tuple[Collider, ...]]:
        graph, colliders = evaluate(stage, frames[0]), []
        meshes = {}
        for obj in marked:
            yield 0.0
            meshes[obj] = _own_mesh(obj, graph, recording)
        instances = yield from read_instances(stage, instancers, changing(instancers), frames)
        for obj, own in marked.items():
            yield 0.0
            parts = _parts(obj, meshes[obj], instances.get(obj, []), recording, scale)
            if not parts and own.id_data == obj:
                raise SinewError(f'The collider "{obj.name}" has no faces. Untick Collider')
            colliders += [_collider(obj, own, part, recording, scale) for part in parts]
        return tuple(colliders)

    return (yield from staged(scene, [*marked, *scattered], read)) if marked else ()


def read_field(obj: Object, recording: Recording, scale: float) -> Field:
    field = obj.field
    assert field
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


def _may_instance(obj: Object) -> bool:
    has_nodes = any(part.type in ("NODES", "PARTICLE_SYSTEM") for part in obj.modifiers)
    return has_nodes or obj.instance_type != "NONE"


def _own_mesh(obj: Object, graph: Depsgraph, recording: Recording) -> Part | None:
    if obj.type not in cast.GEOMETRY:
        return None
    with mesh_of(obj.evaluated_get(graph)) as mesh:
        if not (mesh and len(mesh.polygons)):
            return None
        require_triangles(obj, len(mesh.loops) - 2 * len(mesh.polygons))
        vertices = recording.vertices.get(obj) or {0: read_vertices(mesh)}
        return Part(read_triangles(mesh), vertices, [np.eye(4)])


def _parts(
    obj: Object, own: Part | None, instances: list[Part], recording: Recording, scale: float
) -> list[Part]:
    if not instances:
        return [own] if own else []
    matrix = recording.matrices[obj][0]
    if own:
        instances = without_grass(instances, scale * float(np.linalg.norm(matrix[:3, :3], 2)))
    looks = spread(len(recording.frames), _LOOKS)
    paths = [
        (recording.matrices[rig][looks] @ poses[looks, 0]) for rig, poses in recording.poses.items()
    ]
    visited = (np.linalg.pinv(matrix) @ np.concatenate(paths or [matrix[None]]))[:, :3, 3]
    parts = gathered(instances, visited, len(recording.frames))
    require_triangles(obj, sum(len(part.triangles) for part in parts))
    return [own, *parts] if own else parts


def _collider(
    obj: Object, own: Marking, part: Part, recording: Recording, scale: float
) -> Collider:
    count, matrices = len(recording.frames), recording.matrices[obj] @ np.array(part.matrices)
    # A plane is often scaled to nothing across itself, which leaves it a fine collider.
    for axis in range(3):
        is_flat = ~matrices[:, :3, axis].any(1)
        others = matrices[is_flat, :3, axis - 2], matrices[is_flat, :3, axis - 1]
        matrices[is_flat, :3, axis] = 1e-4 * rot.unit(rot.cross(*others))
    require_usable(matrices[:, None], recording, [f'The collider "{obj.name}"'])
    pose = Pose.of(matrices)
    stretch = rot.to_matrix(pose.rotation).swapaxes(1, 2) @ matrices[:, :3, :3] * scale
    changes = part.vertices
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
    collider = Collider(
        obj.name, vertices, part.triangles, pose if moves else pose[:1], friction, False
    )
    is_wrapped = bool(obj.rigid_body and obj.rigid_body.collision_shape != "MESH")
    solid = as_solid(collider, is_wrapped)
    if is_wrapped and solid.is_convex and not as_solid(collider).is_convex:
        return replace(solid, hull=recall(hull, vertices[0]))
    return solid
