"""Adding and removing holds."""

from bpy.types import Object

from ..addon import api, settings
from ..addon.commands.holding import remove_hold
from ..addon.scene import cast
from ..addon.translations import say
from ..addon.workspace import cues, selection
from ..addon.workspace.typed import Context
from .base import Operator


def _chosen(context: Context) -> tuple[Object, Object] | None:
    """The holder, which is the active character or else a selected one, and what it is to hold."""
    selected = [cast.source_of(obj) for obj in context.selected_objects]
    selected = [obj for obj in selected if not (cast.is_cue(obj) or cast.is_figure(obj))]
    selected = [obj if settings.of(obj).is_prop else obj.find_armature() or obj for obj in selected]
    characters = (obj for obj in selected if obj.pose and settings.of(obj).version)
    holder = selection.character(context) or next(characters, None)
    other = next((obj for obj in selected if obj != holder), None)
    return (holder, other) if holder and other else None


class _WithOther(Operator):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        if context.mode.startswith("EDIT"):
            return say("Leave Edit Mode first")
        return "" if _chosen(context) else say("Select what is held, and the character")


class SINEW_OT_add_hold(_WithOther):
    """From this frame, the selected bone holds the other selected object. Else the nearer hand"""

    bl_idname, bl_label = "sinew.add_hold", "Add Hold"

    def run(self, context: Context) -> None:
        chosen = _chosen(context)
        assert chosen
        (holder, other), frame = chosen, context.scene.frame_current
        bone, other_bone = map(selection.posed_bone, chosen)
        cues.remember(api.add_hold(holder, bone, other, frame, other_bone=other_bone))


class SINEW_OT_carry(_WithOther):
    """From this frame, the character carries the other selected object in both hands"""

    bl_idname, bl_label = "sinew.carry", "Carry"

    def run(self, context: Context) -> None:
        chosen = _chosen(context)
        assert chosen
        cues.remember(api.carry(*chosen, context.scene.frame_current))


class SINEW_OT_remove_hold(Operator):
    """Remove this hold"""

    bl_idname, bl_label = "sinew.remove_hold", "Remove Hold"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if context.object and cast.is_hold(context.object) else say("Select the hold")

    def run(self, context: Context) -> None:
        assert context.object
        holder = settings.of(context.object).hold.character
        remove_hold(context.object)
        if holder and not context.view_layer.objects.active:
            selection.activate(context, holder)


CLASSES = (SINEW_OT_add_hold, SINEW_OT_carry, SINEW_OT_remove_hold)
