"""Points on the skin, by which two poses are compared."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

import numpy as np
from bpy.types import PoseBone

from .. import settings
from ..ragdoll.fitting.skeleton import Skin
from ..ragdoll.maths.rotation import Array
from ..scene.typed import bones_of
from .posing_rig import PosingRig, Work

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

    def among(self, bones: Collection[int]) -> "Marks":
        kept = np.isin(self.bones, list(bones))
        return Marks(self.bones[kept], self.corners[kept], self.size)


def marks_of(rig: PosingRig, skin: Skin | None, frame: int) -> Work[Marks]:
    """`skin` is as it is on `frame`."""
    bones = bones_of(rig.armature)
    ends = np.array([bone.bone.head_local for bone in bones])
    size = float(np.ptp(ends, axis=0).max()) or bones[0].length
    rig.go(frame)
    yield 0.0
    moved = _skin_by_bone(rig, skin) if skin else {}
    yield 0.0
    shown = set(moved) or {b.name for b in bones if b.bone.use_deform} or set(bones.keys())
    shown |= {bone.name for bone in bones if settings.of(bone).is_body}
    marked = shown | {name for shown_name in shown for name in _links(bones[shown_name], shown)}
    indices = [index for index, bone in enumerate(bones) if bone.name in marked]
    corners = []
    for bone in (bones[index] for index in indices):
        points = np.vstack([np.zeros(3), moved.get(bone.name, np.eye(3) * 0.03 * size)])
        margin = _LEAST_EXTENT * size
        spans = zip(points.min(0) - margin, points.max(0) + margin, strict=True)
        corners.append(list(product(*spans, [1.0])))
    return Marks(np.array(indices), np.array(corners), size)


def _links(bone: PoseBone, shown: set[str]) -> list[str]:
    """The skinless bones that join `bone` to the next one up with skin, if nothing steers them."""
    between: list[str] = []
    for parent in bone.parent_recursive:
        if parent.name in shown:
            return between
        if parent.constraints:
            break
        between.append(parent.name)
    return []


def _skin_by_bone(rig: PosingRig, skin: Skin) -> dict[str, Array]:
    """The points of the skin that each bone moves, in that bone's space."""
    to_bones = np.linalg.pinv(np.array(rig.armature.matrix_world) @ rig.pose())
    found = {}
    for row, (bone, to_bone) in enumerate(zip(rig.bones.values(), to_bones, strict=True)):
        moved, weights = skin.weights.of_bone(row)
        if weights.max(initial=0) > 0.01:
            points = skin.points[0, moved[weights >= _LEAST_WEIGHT * weights.max()]]
            found[bone.name] = points @ to_bone[:3, :3].T + to_bone[:3, 3]
    return found
