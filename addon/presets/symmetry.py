"""Left and right: which bones are twins, and one's settings as seen in a mirror."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Bone, Object, PoseBone
from mathutils import Euler, Matrix, Vector

from .. import settings
from ..scene.typed import bones_of, owner_of, skeleton_of
from . import names, values

_SAME_PLACE = 0.02  # of the skeleton's size
_SAME_AXES = math.radians(30)


@dataclass(frozen=True)
class Symmetry:
    right_of: dict[str, str]  # by the left bone's name
    normal: Vector  # of the mirror, in the armature's space

    @property
    def twins(self) -> dict[str, str]:
        return self.right_of | {right: left for left, right in self.right_of.items()}


def symmetry_of(armature: Object) -> Symmetry:
    """Twins by name, and where names do not tell, by their place in the rest pose."""
    bones = skeleton_of(armature).bones
    named = names.pairs(bones.keys())
    spans = [bones[left].head_local - bones[right].head_local for left, right in named.items()]
    across = sum(spans, Vector())
    if across.length > 1e-6:
        # The median ignores the odd pair, such as a weapon socket, that is not symmetric.
        axes = [
            Vector(np.median([span.normalized()[:] for span in spans if span.length], 0).tolist())
        ]
    else:
        axes = [Vector(row) for row in np.eye(3).tolist()]
    taken = {*named, *named.values()}
    options = [
        Symmetry(_by_place(list(bones), taken, axis) | named, axis.normalized()) for axis in axes
    ]
    return max(options, key=lambda option: len(option.right_of))


def mirror_bone(bone: PoseBone, symmetry: Symmetry | None = None) -> PoseBone | None:
    """Give the twin of `bone` its settings, mirrored. Returns the twin, or None if it has none."""
    armature = owner_of(bone)
    symmetry = symmetry or symmetry_of(armature)
    if bone.name not in symmetry.twins:
        return None
    twin = bones_of(armature)[symmetry.twins[bone.name]]
    ours, theirs = settings.of(bone), settings.of(twin)
    mirrored, fitted = values.read(ours), values.automatic(theirs)
    reflection = Matrix.Scale(-1, 3, symmetry.normal[:])
    across = twin.bone.matrix_local.to_3x3().transposed() @ reflection
    across = across @ bone.bone.matrix_local.to_3x3()
    # Turning X round keeps the axes right-handed and the bend's sign; twist and side change theirs.
    axes = across @ Euler(ours.joint_rotation).to_matrix() @ Matrix.Scale(-1, 3, (1, 0, 0))
    mirrored["joint_rotation"] = list(axes.to_euler()[:])
    mirrored["joint_offset"] = list(across @ ours.joint_offset)
    for way in ("twist", "side"):
        low, high = f"{way}_min", f"{way}_max"
        mirrored[low], mirrored[high] = -mirrored[high], -mirrored[low]
    # A rest pose is seldom quite symmetric, and Set Up fitted the twin's axes to the twin's limb.
    apart = (axes.transposed() @ Euler(fitted["joint_rotation"]).to_matrix()).to_quaternion().angle
    if "joint_rotation" not in values.edits(ours) and (apart < _SAME_AXES or not ours.is_body):
        mirrored["joint_rotation"] = fitted["joint_rotation"]
    values.write(theirs, mirrored)
    return twin


def _by_place(bones: Sequence[Bone], taken: set[str], axis: Vector) -> dict[str, str]:
    heads = np.array([bone.head_local for bone in bones]).reshape(-1, 3)
    if not len(heads):
        return {}
    normal = np.array(axis.normalized())
    offsets = heads @ normal - np.median(heads @ normal)
    near = _SAME_PLACE * np.ptp(heads, axis=0).max()
    depths = np.array([len(bone.parent_recursive) for bone in bones])
    free = np.array([bone.name not in taken for bone in bones])
    found = {}
    for left in np.flatnonzero(free & (offsets > near)):
        gaps = np.linalg.norm(heads - (heads[left] - 2 * offsets[left] * normal), axis=1)
        gaps[~free | (depths != depths[left])] = np.inf
        right = int(gaps.argmin())
        if gaps[right] < near:
            found[bones[int(left)].name] = bones[right].name
            free[right] = False
    return found
