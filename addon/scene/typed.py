"""Parts of Blender's data, without the `None` and the unions that its stubs allow everywhere."""

from typing import TYPE_CHECKING, Literal, TypeVar, cast

import bpy
from bpy.types import Action, AnimData, Armature, Object, PoseBone

if TYPE_CHECKING:
    from bpy.types import Camera, Curve, Key, Lattice, Light, Mesh, NodeTree, Scene, Texture

    Data = Armature | Camera | Curve | Key | Lattice | Light | Mesh
    Animated = Object | Scene | NodeTree | Texture | Data
    PoseBones = bpy.types.bpy_prop_collection[PoseBone]
    Struct = bpy.types.bpy_struct[None]
    Curves = bpy.types.ActionChannelbagFCurves  # or on Blender 4.3, those of an action
else:
    Animated, PoseBones, Struct = bpy.types.ID, bpy.types.bpy_prop_collection, bpy.types.bpy_struct
    Curves = bpy.types.bpy_prop_collection

EulerOrder = Literal["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]

_Value = TypeVar("_Value")


def present(value: _Value | None) -> _Value:
    """`value`, which is known not to be None, such as what Blender has just made."""
    assert value is not None
    return value


def bones_of(armature: Object) -> PoseBones:
    assert armature.pose
    return armature.pose.bones


def skeleton_of(armature: Object) -> Armature:
    return cast(Armature, armature.data)


def owner_of(part: bpy.types.Pose | PoseBone) -> Object:
    return cast(Object, part.id_data)


def animation_of(owner: Animated) -> AnimData:
    """The animation data of `owner`.

    It is made if missing, which has Blender rebuild its graphs.
    """
    return cast(AnimData, owner.animation_data or owner.animation_data_create())


def action_of(owner: Animated) -> Action | None:
    return owner.animation_data.action if owner.animation_data else None


def drivers_of(owner: Animated) -> list[bpy.types.FCurve]:
    return list(owner.animation_data.drivers) if owner.animation_data else []


def strips_of(owner: Animated) -> list[bpy.types.NlaStrip]:
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    return [strip for track in tracks for strip in track.strips]
