"""Adding and removing holds."""

from typing import Any

from ..addon import api
from ..addon.holding import remove_hold
from ..addon.scene import cast
from ..addon.translations import say
from ..addon.workspace import selection
from .base import Operator


def _chosen(context: Any) -> tuple[Any, Any]:
    """The holder, which is the active character or else a selected one, and what it is to hold."""
    selected: list[Any] = [
        cast.source_of(obj) for obj in context.selected_objects if not cast.is_hold(obj)
    ]
    selected = [(obj.find_armature() or obj) if not obj.sinew.is_prop else obj for obj in selected]
    characters = (obj for obj in selected if obj.pose and obj.sinew.version)
    holder = selection.character(context) or next(characters, None)
    return holder, next((obj for obj in selected if obj != holder), None)


def _selected_bone(armature: Any) -> str:
    active = armature.pose and armature.data.bones.active
    return active.name if active and selection.is_selected(armature.pose.bones[active.name]) else ""


class SINEW_OT_add_hold(Operator):
    """From this frame, the selected bone holds the other selected object. Else the nearer hand"""

    bl_idname, bl_label = "sinew.add_hold", "Add Hold"

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if context.mode.startswith("EDIT"):
            return say("Leave Edit Mode first")
        return "" if all(_chosen(context)) else say("Select what is held, and the character")

    def run(self, context: Any) -> None:
        (holder, other), frame = _chosen(context), context.scene.frame_current
        bone = _selected_bone(holder) if holder.mode == "POSE" else ""
        other_bone = _selected_bone(other) if other.mode == "POSE" else ""
        api.add_hold(holder, bone, other, frame, other_bone=other_bone)


class SINEW_OT_remove_hold(Operator):
    """Remove this hold"""

    bl_idname, bl_label = "sinew.remove_hold", "Remove Hold"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return "" if context.object and cast.is_hold(context.object) else say("Select the hold")

    def run(self, context: Any) -> None:
        holder = context.object.sinew.hold.character
        remove_hold(context.object)
        if holder and not context.view_layer.objects.active:
            selection.activate(context, holder)


CLASSES = (SINEW_OT_add_hold, SINEW_OT_remove_hold)
