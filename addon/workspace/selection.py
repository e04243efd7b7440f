"""Which character and bones the user means."""

from collections.abc import Sequence
from typing import Any

from ..scene import cast


def subject(context: Any) -> Any:
    """The active object, or the original of a baked copy."""
    return cast.source_of(context.object) if context.object else None


def armature(context: Any) -> Any:
    """The active armature, or the one that moves the active mesh or is struck by the active hit."""
    obj = subject(context)
    if obj is None or obj.type == "ARMATURE":
        return obj
    if obj.sinew.is_collider or obj.sinew.is_prop:
        return None
    holder = obj.parent if obj.parent_type == "BONE" else None
    found = obj.sinew.hit.character or obj.sinew.hold.character or obj.find_armature() or holder
    return found and cast.source_of(found)


def prop(context: Any) -> Any:
    obj = subject(context)
    return obj if obj and obj.sinew.is_prop else None


def character(context: Any) -> Any:
    """`armature`, if it is set up."""
    found = armature(context)
    return found if found and found.pose and found.sinew.version else None


def active_bone(context: Any) -> Any:
    owner = character(context)
    active = owner and owner.data.bones.active
    return owner.pose.bones.get(active.name) if active else None


def is_selected(bone: Any) -> bool:
    return bool(_selectable(bone).select)


def selected_bones(owner: Any) -> list[Any]:
    return [bone for bone in owner.pose.bones if is_selected(bone)]


def select_bones(owner: Any, names: Sequence[str]) -> None:
    """Select just these, and make the first active."""
    for bone in owner.pose.bones:
        _selectable(bone).select = bone.name in names
    owner.data.bones.active = owner.data.bones[names[0]]


def activate(context: Any, obj: Any) -> None:
    """Make `obj` the one selected object, or its baked copy if that is shown in its place."""
    layer = context.view_layer
    if obj.sinew.hidden_as:
        obj = cast.physics_rig(obj) or obj
    if obj not in layer.objects.values() or context.mode not in ("OBJECT", "POSE"):
        return
    for other in context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    layer.objects.active = obj


def _selectable(bone: Any) -> Any:
    """Blender 5 moved the selection from the bone to the pose bone."""
    return bone if hasattr(bone, "select") else bone.bone
