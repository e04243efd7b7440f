"""Gives weight to the animator's own keys."""

from bpy.types import UILayout

from ..addon import settings
from ..addon.scene.realism import may_have_realism
from ..addon.workspace import selection
from ..addon.workspace.typed import Context
from .base import OfCharacter, switches


class SINEW_PT_realism(OfCharacter):
    bl_label = "Realism"
    has_keys = True

    def fill(self, layout: UILayout, context: Context) -> None:
        character = selection.the_character(context)
        own, is_on = settings.of(character), may_have_realism(character)
        if not is_on:
            layout.operator("sinew.add_realism", icon="PHYSICS")
        layout.prop(own, "realism")
        if is_on:
            switches(layout, own, "keep_height", "keep_pose")
            layout.operator("sinew.keep_this_pose", icon="KEY_HLT")
        else:
            switches(layout, own, "check_weight")


CLASSES = (SINEW_PT_realism,)
