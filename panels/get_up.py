"""How a character with reflexes gets up."""

from bpy.types import Context

from ..addon import settings
from ..addon.workspace import selection
from .base import switches
from .character import OfCharacter


class SINEW_PT_get_up(OfCharacter):
    bl_label = "Get Up"
    bl_parent_id = "SINEW_PT_reflexes"

    def draw_header(self, context: Context) -> None:
        if self.layout:
            self.layout.prop(settings.of(selection.character(context)), "get_up", text="")

    def draw(self, context: Context) -> None:
        layout, own = self.form(keyable=True), settings.of(selection.character(context))
        layout.active = own.reflexes and own.get_up
        layout.prop(own, "get_up_time")
        switches(layout, own, "get_up_now", "turn_back")
        layout.use_property_decorate = False
        for number, entry in enumerate(own.get_up_actions, 1):
            row = layout.row(align=True)
            row.prop(entry, "action", text="")
            row.operator("sinew.remove_get_up_action", text="", icon="X").number = number
        layout.operator("sinew.add_get_up_action", icon="ADD")


CLASSES = (SINEW_PT_get_up,)
