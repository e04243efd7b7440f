"""Keeps the user's selection when one object takes the place of another."""

from collections.abc import Collection

import bpy
from bpy.types import Armature, Object, PoseBone

from .. import cast


def hand_over(old: Object, new: Object) -> None:
    """Make `new` selected, active and in Pose Mode as `old` is, with the same bones selected."""
    if old.pose and new.pose:
        select_bones(new, selected_names(old), active_name(old))
    for scene in old.users_scene:
        layer = cast.shown_layer(scene)
        is_selected = old.select_get(view_layer=layer)  # first: it brings the layer up to date
        is_active = layer.objects.active == old
        if not ((is_selected or is_active) and new in layer.objects.values()):
            continue
        if is_selected:
            old.select_set(False, view_layer=layer)
            new.select_set(True, view_layer=layer)
        if is_active:
            layer.objects.active = new
            if old.mode == "POSE" and new.pose and layer == bpy.context.view_layer:
                pose(new)


def pose(rig: Object) -> None:
    """Put the active `rig` in Pose Mode, beside any that are in it already."""
    with bpy.context.temp_override(object=rig, active_object=rig):
        bpy.ops.object.mode_set(mode="POSE")


def select_bones(rig: Object, names: Collection[str], active: str) -> None:
    assert rig.pose and isinstance(rig.data, Armature)
    rig.data.bones.active = rig.data.bones.get(active)  # first: Blender 4 also selects it
    for bone in rig.pose.bones:
        _selectable(bone).select = bone.name in names


def selected_names(rig: Object) -> list[str]:
    return [bone.name for bone in rig.pose.bones if is_selected(bone)] if rig.pose else []


def active_name(rig: Object) -> str:
    active = rig.data.bones.active if isinstance(rig.data, Armature) else None
    return active.name if active else ""


def is_selected(bone: PoseBone) -> bool:
    return bool(_selectable(bone).select)


def _selectable(bone: PoseBone) -> PoseBone:
    """What holds the selection: the pose bone from Blender 5 on, and before that the bone."""
    return bone if hasattr(bone, "select") else bone.bone  # type: ignore[return-value]
