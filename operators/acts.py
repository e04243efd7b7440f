"""Adding and removing acts."""

from bpy.types import Object

from ..addon import api, settings
from ..addon.commands.directing import remove_cue
from ..addon.scene import cast
from ..addon.scene.timing import frame_rate
from ..addon.settings.act import KINDS, WITH_BONE, WITH_TARGET
from ..addon.settings.fields import choice
from ..addon.translations import say
from ..addon.workspace import cues, selection
from ..addon.workspace.typed import Context
from .base import Operator

# Seconds that a new act lasts. The others go on for the rest of the shot.
_LENGTHS = {"LOOK": 2, "REACH": 2, "GUARD": 2, "CLUTCH": 3, "COLLAPSE": 3, "WRITHE": 4, "DAZED": 4}


def _chosen(context: Context) -> tuple[Object | None, Object | None]:
    """The actor, which is the active character or else a selected one, and the other object."""
    selected = [cast.source_of(obj) for obj in context.selected_objects if not cast.is_cue(obj)]
    selected = [obj.find_armature() or obj for obj in selected]
    characters = (obj for obj in selected if obj.pose and settings.of(obj).version)
    actor = selection.character(context) or next(characters, None)
    return actor, next((obj for obj in selected if obj != actor), None)


class SINEW_OT_add_act(Operator):
    """Direct the character from this frame. Another selected object is the act's target"""

    bl_idname, bl_label = "sinew.add_act", "Add Act"

    kind: choice("Act", "What the character does", KINDS)

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if context.mode.startswith("EDIT"):
            return say("Leave Edit Mode first")
        return "" if _chosen(context)[0] else say("Select an armature and press Set Up")

    def run(self, context: Context) -> None:
        (actor, other), kind, first = _chosen(context), self.kind, context.scene.frame_current
        assert actor
        frames = round(_LENGTHS.get(kind, 0) * frame_rate(context.scene))
        bone = selection.posed_bone(actor) if kind in WITH_BONE else ""
        target = other if kind in WITH_TARGET else None
        last = first + frames if frames else None
        cues.choose(context, api.add_act(actor, kind, first, last, target, bone))


class SINEW_OT_remove_act(Operator):
    """Remove this act"""

    bl_idname, bl_label = "sinew.remove_act", "Remove Act"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if context.object and cast.is_act(context.object) else say("Select the act")

    def run(self, context: Context) -> None:
        assert context.object
        actor = settings.of(context.object).act.character
        remove_cue(context.object, "act")
        if not context.view_layer.objects.active:
            selection.activate(context, actor)


CLASSES = (SINEW_OT_add_act, SINEW_OT_remove_act)
