"""What a character does by itself: the rest of the first panel."""

import bpy
from bpy.types import UILayout

from ..addon import settings
from ..addon.workspace import selection, typed
from ..addon.workspace.typed import Context
from .base import OfCharacter, button, fields, switches


class _Switched(OfCharacter):
    bl_parent_id = "SINEW_PT_main"
    has_keys = True
    switch = ""  # the setting in its header

    def draw_header(self, _context: bpy.types.Context) -> None:
        assert self.layout
        own = settings.of(selection.the_character(typed.context()))
        self.layout.prop(own, self.switch, text="")


class SINEW_PT_reflexes(_Switched):
    bl_label, switch = "Reflexes", "reflexes"

    def fill(self, layout: UILayout, context: Context) -> None:
        own = settings.of(selection.the_character(context))
        layout.active = own.reflexes
        switches(layout, own, "balance", "flinch", "trip", "brace", "steady", "grab", "land")
        switches(layout, own, "hands", "terrain")
        column = layout.column()
        column.active = own.terrain
        switches(column, own, "keep_timing")
        switches(layout, own, "halt", "awareness")
        fields(layout, own, "idle_action", active=own.halt)
        fields(layout, own, "seed")
        column = layout.column()
        column.active = own.balance
        column.prop(own, "clumsiness")
        switches(column, own, "return_to_mark")


class SINEW_PT_get_up(_Switched):
    bl_label, switch = "Get Up", "get_up"
    bl_parent_id = "SINEW_PT_reflexes"

    def fill(self, layout: UILayout, context: Context) -> None:
        own = settings.of(selection.the_character(context))
        layout.active = own.reflexes and own.get_up
        fields(layout, own, "get_up_time")
        switches(layout, own, "get_up_now", "turn_back")
        layout.use_property_decorate = False
        for number, entry in enumerate(own.get_up_actions, 1):
            row = layout.row(align=True)
            row.prop(entry, "action", text="")
            button(row, "sinew.remove_get_up_action", "X", "", number=number)
        layout.operator("sinew.add_get_up_action", icon="ADD")


class SINEW_PT_knock_down(_Switched):
    bl_label, switch = "Knock-Down", "knock_down"

    def fill(self, layout: UILayout, context: Context) -> None:
        own = settings.of(selection.the_character(context))
        fields(layout, own, "knock_down_speed", active=own.knock_down)
        fields(layout, own, "down_time")  # a blast or a drop floors it whatever the switch says
        column = layout.column()
        column.active = not (own.reflexes and own.get_up)
        column.prop(own, "rejoin_time")
        switches(column, own, "rejoin_in_place")


CLASSES = (SINEW_PT_reflexes, SINEW_PT_get_up, SINEW_PT_knock_down)
