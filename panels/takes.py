"""The list of takes, and the variations that fill it."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ..addon import settings
from ..addon.settings.takes import Take
from ..addon.workspace import selection
from .base import Sidebar, fields, switches


class SINEW_UL_takes(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        _scene: object,
        take: Take,
        _icon: int,
        _own: object,
        _name: str,
    ) -> None:
        row = layout.row(align=True)
        shown = "RADIOBUT_ON" if take.is_shown else "RADIOBUT_OFF"
        _button(row, "sinew.show_take", shown, take)
        row.label(text=take.name, translate=False)
        if take.miss >= 0:
            row.label(text=f"{take.miss:.2f} m", translate=False)
        ghost = "GHOST_ENABLED" if take.is_ghost else "GHOST_DISABLED"
        _button(row, "sinew.ghost_take", ghost, take)


def _button(row: UILayout, operator: str, icon: Any, take: Take) -> None:
    button: Any = row.operator(operator, text="", icon=icon, emboss=False)
    button.take = take.name


class SINEW_PT_takes(Sidebar):
    bl_label = "Takes"
    bl_order = 55

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(selection.character(context))

    def draw(self, context: Context) -> None:
        assert context.scene
        layout, own = self.form(), settings.of(context.scene)
        layout.operator("sinew.keep_take", icon="ADD")
        if own.takes:
            row = layout.row()
            row.template_list("SINEW_UL_takes", "", own, "takes", own, "take_row", rows=4)
            side = row.column(align=True)
            side.operator("sinew.rename_take", text="", icon="GREASEPENCIL")
            side.operator("sinew.delete_take", text="", icon="REMOVE")
            uses = layout.column(align=True)
            uses.operator("sinew.restore_take", icon="LOOP_BACK")
            uses.operator("sinew.apply_take", icon="ACTION")
        layout.operator("sinew.export", icon="EXPORT")


class SINEW_PT_variations(Sidebar):
    bl_label = "Variations"
    bl_parent_id = "SINEW_PT_takes"
    bl_options = set()

    def draw(self, context: Context) -> None:
        assert context.scene
        layout, own = self.form(), settings.of(context.scene).variations
        fields(layout, own, "count", "seed", "amount")
        switches(layout, own, "compass")
        layout.prop(own, "mark")
        buttons = layout.column(align=True)
        buttons.operator("sinew.vary", icon="PHYSICS")
        buttons.operator("sinew.land_on", icon="EMPTY_AXIS")


CLASSES = (SINEW_UL_takes, SINEW_PT_takes, SINEW_PT_variations)
