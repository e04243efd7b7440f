"""Keeps bones from hiding their character.

Blender's glTF importer draws each bone as a ball. On a rig in centimetres, as Mixamo's are, it
makes the balls and the bones a hundred times too large.
"""

import numpy as np
from bpy.types import Mesh, Object, PoseBone

from .typed import bones_of

# Shares of the skeleton's extent: from which a solid shape buries it, and a good size for one.
_HUGE, _SMALL = 0.3, 0.025


def shrink_shapes(armature: Object) -> bool:
    """Shrink the bone shapes if most of them are solid and huge. Returns whether they were."""
    widths, extent = list(map(_solid_width, bones_of(armature))), _extent(armature)
    is_buried = bool(extent and np.median(widths) > _HUGE * extent)
    for bone, width in zip(bones_of(armature), widths, strict=True) if is_buried else ():
        if width > _SMALL * extent:
            bone.custom_shape_scale_xyz *= _SMALL * extent / width
    return is_buried


def lend_shapes(source: Object, copy: Object) -> None:
    """Give `copy` the bone shapes of `source`, if its sticks would be longer than the character."""
    bones = list(bones_of(source))
    if bones and np.median([bone.bone.length for bone in bones]) > _extent(source):
        for bone in (bone for bone in bones if bone.custom_shape and bone.name in bones_of(copy)):
            for name in ("custom_shape", "custom_shape_scale_xyz", "use_custom_shape_bone_size"):
                setattr(bones_of(copy)[bone.name], name, getattr(bone, name))
        shrink_shapes(copy)


def _extent(armature: Object) -> float:
    heads = [bone.bone.head_local[:] for bone in bones_of(armature)]
    return float(np.ptp(heads, axis=0).max()) if heads else 0.0


def _solid_width(bone: PoseBone) -> float:
    """The width of the bone's shape in the armature's space; 0 for a shape drawn as lines."""
    shape = bone.custom_shape
    if not (shape and isinstance(shape.data, Mesh) and shape.data.polygons) or bone.bone.show_wire:
        return 0.0
    widths = np.ptp([vertex.co[:] for vertex in shape.data.vertices], axis=0)
    widths *= np.abs(bone.custom_shape_scale_xyz[:])
    return float(widths.min() * (bone.bone.length if bone.use_custom_shape_bone_size else 1))
