"""Make each skin into what an engine knows: a mesh with one weight for each bone and vertex."""

from typing import cast as as_type

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Mesh, Object
from mathutils import Matrix

from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.evaluate.private_scene import read_vertices
from ..scene.typed import bones_of
from .character import StandIn
from .faults import Warn
from .shapes import flatten

_CAGES = {"LATTICE", "SURFACE_DEFORM", "MESH_DEFORM", "HOOK", "CURVE"}
_NUDGE = 0.005  # of the skeleton's size
_SLIGHT = 1e-3  # of a weight


def skin_plainly(stand_in: StandIn, warn: Warn) -> list[Object]:
    """Leave each visible mesh with no modifiers but one Armature. Returns those that have it.

    The rig must be at rest. Whatever else it deforms a mesh by, the weights are measured.
    """
    rig = stand_in.rig
    meshes = [obj for obj in stand_in.originals if obj.type == "MESH" and obj.visible_get()]
    weights = _measure(stand_in, [obj for obj in meshes if _needs_weights(obj, stand_in)])
    for obj in meshes:
        flatten(obj, warn)
    for obj, own in weights.items():
        _give_weights(obj, rig, own)
    return [obj for obj in meshes if obj.find_armature() == rig]


def hang_on_rig(skin: Object, rig: Object, local: Array) -> None:
    """Put `local`, its place in the rig's space, into its vertices. Its children stay."""
    mesh, matrix = as_type(Mesh, skin.data), Matrix(local.tolist())
    mesh.transform(matrix, shape_keys=True)
    if matrix.is_negative:
        mesh.flip_normals()
    for child in skin.children:
        child.matrix_parent_inverse = matrix @ child.matrix_parent_inverse
    release(skin)
    skin.parent, skin.parent_type = rig, "OBJECT"


def release(obj: Object) -> None:
    """Leave it where its parent is, with nothing that moves it."""
    obj.animation_data_clear()
    obj.constraints.clear()
    obj.delta_location = obj.delta_rotation_euler = (0, 0, 0)
    obj.delta_rotation_quaternion, obj.delta_scale = (1, 0, 0, 0), (1, 1, 1)
    obj.matrix_basis = obj.matrix_parent_inverse = Matrix.Identity(4)


def _needs_weights(obj: Object, stand_in: StandIn) -> bool:
    shown = [modifier for modifier in obj.modifiers if modifier.show_viewport]
    cages = (each for m in shown if m.type in _CAGES for each in cast.links_of(m))
    armatures = [m for m in shown if isinstance(m, ArmatureModifier) and m.object]
    return (
        (obj.parent in stand_in.originals and obj.parent_type in ("ARMATURE", "LATTICE"))
        or any(getattr(holder, name) in stand_in.originals for holder, name in cages)
        or any(m.use_bone_envelopes or m.vertex_group for m in armatures)
        or len(armatures) > 1
    )


def _measure(stand_in: StandIn, meshes: list[Object]) -> dict[Object, dict[str, Array]]:
    """A weight is the share of a bone's nudge by which the vertex follows."""
    if not meshes:
        return {}
    rig, bones = stand_in.rig, bones_of(stand_in.rig)
    heads = np.array([bone.bone.head_local for bone in bones])
    nudge = _NUDGE * max(np.ptp(heads, axis=0).max(), bones[0].bone.length)
    rests = _points(rig, meshes)
    counts = list(map(len, rests))
    follows: dict[str, Array] = {}
    for bone in (bones[name] for name in stand_in.parents):
        follows[bone.name] = np.zeros(sum(counts), np.float32)
        for axis in np.eye(3):
            bone.location = (nudge * axis).tolist()
            way = np.array(bone.bone.matrix_local)[:3, :3] @ axis / (3 * nudge)
            pairs = zip(_points(rig, meshes), rests, strict=True)
            # Where a modifier makes other vertices of a nudged mesh, there is nothing to compare.
            moves = [now - rest if len(now) == len(rest) else 0 * rest for now, rest in pairs]
            follows[bone.name] += np.concatenate(moves) @ way
        bone.location = (0, 0, 0)
    weights = {name: shares.copy() for name, shares in follows.items()}
    for name, shares in follows.items():  # a bone took its children along
        if above := next((up for up in bones[name].parent_recursive if up.name in follows), None):
            weights[above.name] -= shares
    parts = {name: np.split(each, np.cumsum(counts)[:-1]) for name, each in weights.items()}
    return {obj: {n: each[row] for n, each in parts.items()} for row, obj in enumerate(meshes)}


def _points(rig: Object, meshes: list[Object]) -> list[Array]:
    """In the rig's space."""
    graph = bpy.context.evaluated_depsgraph_get()
    to_rig, points = np.linalg.inv(np.array(rig.evaluated_get(graph).matrix_world)), []
    for shown in (obj.evaluated_get(graph) for obj in meshes):
        local = to_rig @ np.array(shown.matrix_world)
        points.append(read_vertices(as_type(Mesh, shown.data)) @ local[:3, :3].T + local[:3, 3])
    return points


def _give_weights(obj: Object, rig: Object, weights: dict[str, Array]) -> None:
    obj.modifiers.clear()
    obj.vertex_groups.clear()
    table = np.array(list(weights.values()))
    table[table < _SLIGHT] = 0
    table = np.round(table / np.maximum(table.sum(0), _SLIGHT), 4)
    for name, shares in zip(weights, table, strict=True):
        if (vertices := np.flatnonzero(shares)).size:
            group, bones_of(rig)[name].bone.use_deform = obj.vertex_groups.new(name=name), True
            for vertex in vertices.tolist():
                group.add([vertex], float(shares[vertex]), "REPLACE")
    as_type(ArmatureModifier, obj.modifiers.new("Armature", "ARMATURE")).object = rig
