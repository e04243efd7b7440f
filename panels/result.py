"""What becomes of a bake: applying it, exporting it, and its takes and variations."""

import bpy
from bpy.types import Scene, UILayout

from ..addon import settings
from ..addon.apply.original import result_action, result_layers
from ..addon.scene import cast
from ..addon.settings.takes import Take
from ..addon.translations import say
from ..addon.workspace import selection
from ..addon.workspace.typed import Context, Icon
from .base import OfCharacter, Sidebar, button, fields, switches


class SINEW_PT_result(Sidebar):
    bl_label = "Apply and Export"

    @classmethod
    def shows(cls, context: Context) -> bool:
        source = selection.performer(context)
        return bool(
            source and (cast.physics_rig(source) or result_action(source) or result_layers(source))
        )

    def fill(self, layout: UILayout, context: Context) -> None:
        source = selection.performer(context)
        assert source
        button(layout, "sinew.apply", "ACTION", None if source.pose else say("Apply to Prop"))
        strips = (strip for track in result_layers(source) for strip in track.strips)
        for action in filter(None, (result_action(source), *(each.action for each in strips))):
            switches(layout, settings.of(action), "is_result")
        if source.pose:
            layout.operator("sinew.export", icon="EXPORT")


class SINEW_UL_takes(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        _context: Context,
        layout: UILayout,
        _scene: Scene,
        take: Take,
        _icon: int,
        _own: object,
        _name: str,
    ) -> None:
        row = layout.row(align=True)
        shown: Icon = "RADIOBUT_ON" if take.is_shown else "RADIOBUT_OFF"
        button(row, "sinew.show_take", shown, "", is_flat=True, take=take.name)
        row.label(text=take.name, translate=False)
        if take.miss >= 0:
            row.label(text=f"{take.miss:.2f} m", translate=False)
        ghost: Icon = "GHOST_ENABLED" if take.is_ghost else "GHOST_DISABLED"
        button(row, "sinew.ghost_take", ghost, "", is_flat=True, take=take.name)


class SINEW_PT_takes(OfCharacter):
    bl_label = "Takes"

    def fill(self, layout: UILayout, context: Context) -> None:
        own, row = settings.of(context.scene), layout.row(align=True)
        row.operator("sinew.keep_take")
        row.operator("sinew.vary")
        if own.takes:
            row = layout.row()
            row.template_list("SINEW_UL_takes", "", own, "takes", own, "take_row", rows=3)
            side = row.column(align=True)
            side.operator("sinew.rename_take", text="", icon="GREASEPENCIL")
            side.operator("sinew.delete_take", text="", icon="REMOVE")
            uses = layout.row(align=True)
            uses.operator("sinew.restore_take")
            uses.operator("sinew.apply_take")
        layout.operator("sinew.reactions", icon="EXPORT")


class SINEW_PT_variations(Sidebar):
    bl_label = "Variations"
    bl_parent_id = "SINEW_PT_takes"
    bl_options = set()

    def fill(self, layout: UILayout, context: Context) -> None:
        own = settings.of(context.scene).variations
        fields(layout, own, "count", "seed", "amount")
        switches(layout, own, "compass")
        layout.prop(own, "mark")
        if own.mark:
            layout.operator("sinew.land_on", icon="EMPTY_AXIS")


CLASSES = (SINEW_UL_takes, SINEW_PT_takes, SINEW_PT_variations, SINEW_PT_result)
