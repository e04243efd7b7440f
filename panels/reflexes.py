"""What a character does by itself."""

from bpy.types import Context

from ..addon import settings
from ..addon.workspace import selection
from .base import fields, switches
from .character import OfCharacter


class SINEW_PT_reflexes(OfCharacter):
    bl_label = "Reflexes"
    bl_order = 15

    def draw_header(self, context: Context) -> None:
        if self.layout:
            self.layout.prop(settings.of(selection.character(context)), "reflexes", text="")

    def draw(self, context: Context) -> None:
        layout, own = self.form(keyable=True), settings.of(selection.character(context))
        layout.active = own.reflexes
        switches(layout, own, "balance")
        column = layout.column()
        column.active = own.balance
        column.prop(own, "clumsiness")
        switches(column, own, "return_to_mark")
        layout.separator()
        switches(layout, own, "flinch", "trip", "brace", "terrain", "halt")
        fields(layout, own, "idle_action", active=own.halt)


CLASSES = (SINEW_PT_reflexes,)
