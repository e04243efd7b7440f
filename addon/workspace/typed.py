"""Blender's types without the `None` that its stubs allow everywhere."""

from typing import TYPE_CHECKING, Literal, cast

import bpy
from bpy.types import Object, Pose, PoseBone

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems, OperatorReturnItems, WmReportItems

    class Context(bpy.types.Context):
        """The context as it is in a window. Only a viewport has `region_data`."""

        area: bpy.types.Area
        preferences: bpy.types.Preferences
        region: bpy.types.Region
        scene: bpy.types.Scene
        screen: bpy.types.Screen
        view_layer: bpy.types.ViewLayer
        window: bpy.types.Window
        window_manager: bpy.types.WindowManager
        workspace: bpy.types.WorkSpace

    class Window(bpy.types.Window):
        scene: bpy.types.Scene
        view_layer: bpy.types.ViewLayer

    Icon = Literal[IconItems]
    Level = Literal[WmReportItems]
    Returned = set[Literal[OperatorReturnItems]]
else:
    Context, Window, Icon, Level, Returned = bpy.types.Context, bpy.types.Window, str, str, set


def context() -> Context:
    return cast(Context, bpy.context)


def bones_of(armature: Object) -> "bpy.types.bpy_prop_collection[PoseBone]":
    assert armature.pose
    return armature.pose.bones


def owner_of(part: Pose | PoseBone) -> Object:
    return cast(Object, part.id_data)
