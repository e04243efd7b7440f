"""Points on the skin, by which two poses are compared."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from .. import settings
from .bench import Array

_VERTICES_READ = 20_000  # of each mesh: plenty to find each bone's extent
_LEAST_WEIGHT = 0.25  # as a share of the bone's greatest
_LEAST_EXTENT = 0.005  # of the skeleton's size


@dataclass(frozen=True)
class Marks:
    """For each bone that matters, the box round the skin that it moves."""

    bones: Array  # indices of pose bones
    corners: Array  # (marked bones, 8, 4), homogeneous, each in its bone's space
    size: float  # of the skeleton, in the armature's units

    def placed(self, pose: Array) -> Array:
        """The corners in the armature's space, (marked bones, 8, 3)."""
        return np.asarray(self.corners @ pose[self.bones, :3].transpose(0, 2, 1))

    def errors(self, pose: Array, wanted: Array) -> Array:
        """For each marked bone, how far its skin is at most from where `wanted` has it."""
        return np.asarray(np.linalg.norm(self.placed(pose - wanted), axis=-1).max(1))


def marks_of(armature: Any, scene: Any) -> Marks:
    bones = armature.pose.bones
    ends = np.array([bone.bone.head_local for bone in bones])
    size = float(np.ptp(ends, axis=0).max()) or bones[0].length
    skin = _skin_by_bone(armature, scene)
    shown = set(skin) or {b.name for b in bones if b.bone.use_deform} or set(bones.keys())
    shown |= {bone.name for bone in bones if settings.of(bone).is_body}
    marked = shown | {name for shown_name in shown for name in _links(bones[shown_name], shown)}
    indices = [index for index, bone in enumerate(bones) if bone.name in marked]
    corners = []
    for bone in (bones[index] for index in indices):
        points = skin.get(bone.name) or [np.eye(3) * 0.03 * size]
        points = np.concatenate([np.zeros((1, 3)), *points])
        margin = _LEAST_EXTENT * size
        spans = zip(points.min(0) - margin, points.max(0) + margin, strict=True)
        corners.append(list(product(*spans, [1.0])))
    return Marks(np.array(indices), np.array(corners), size)


def _links(bone: Any, shown: set[str]) -> list[str]:
    """The skinless bones that join `bone` to the next one up with skin, if nothing steers them."""
    between: list[str] = []
    for parent in bone.parent_recursive:
        if parent.name in shown:
            return between
        if parent.constraints:
            break
        between.append(parent.name)
    return []


def _skin_by_bone(armature: Any, scene: Any) -> dict[str, list[Array]]:
    """Points of the meshes that each bone moves, in that bone's space."""
    skin = defaultdict(list)
    to_armature = armature.matrix_world.inverted_safe()
    for item in scene.objects:
        carrier = item.parent == armature and item.parent_type == "BONE"
        if carrier and (bone := armature.pose.bones.get(item.parent_bone)):
            to_bone = bone.matrix.inverted_safe() @ to_armature @ item.matrix_world
            skin[bone.name].append(_moved(to_bone, np.array(item.bound_box)))
        elif item.type == "MESH" and item.find_armature() == armature:
            for name, points in _weighted(item).items():
                if (bone := armature.data.bones.get(name)) and bone.use_deform:
                    to_bone = bone.matrix_local.inverted_safe() @ to_armature @ item.matrix_world
                    skin[name].append(_moved(to_bone, points))
    return skin


def _weighted(mesh: Any) -> dict[str, Array]:
    vertices = mesh.data.vertices
    rows = defaultdict(list)
    for index in range(0, len(vertices), len(vertices) // _VERTICES_READ + 1):
        vertex = vertices[index]
        for share in vertex.groups:
            if share.weight > 0.01:
                rows[share.group].append((*vertex.co, share.weight))
    tables = {g.name: np.array(rows[g.index]) for g in mesh.vertex_groups if g.index in rows}
    return {name: t[t[:, 3] >= _LEAST_WEIGHT * t[:, 3].max(), :3] for name, t in tables.items()}


def _moved(matrix: Any, points: Array) -> Array:
    affine = np.array(matrix)
    return np.asarray(points @ affine[:3, :3].T + affine[:3, 3])
