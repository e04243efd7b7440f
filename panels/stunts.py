"""Blasts, slow motion, and landing on a pose."""

from typing import Any

from ..addon.scene.blasts import blasts_in
from ..addon.workspace import selection
from .base import Sidebar, fields, switches


class SINEW_PT_blasts(Sidebar):
    bl_label = "Blasts"
    bl_order = 47

    def draw(self, context: Any) -> None:
        layout = self.form()
        layout.operator("sinew.add_blast", icon="ADD")
        empties: list[Any] = blasts_in(context.scene)
        for empty in sorted(empties, key=lambda empty: empty.sinew.blast.frame):
            blast, box = empty.sinew.blast, layout.box().column()
            row = box.row(align=True)
            jump = row.operator("sinew.jump", text=empty.name, icon="SPHERE", translate=False)
            jump.owner, jump.bone, jump.frame = empty.session_uid, "", blast.frame
            row.context_pointer_set("object", empty)
            row.operator("sinew.remove_blast", text="", icon="X")
            fields(box, blast, "frame", "speed", "radius", "lift", "spin")
            switches(box, blast, "knocks_down")


class SINEW_PT_timing(Sidebar):
    bl_label = "Timing"
    bl_order = 48

    def draw(self, context: Any) -> None:
        layout = self.form(keyable=True)
        layout.prop(context.scene.sinew, "time_scale")
        source = selection.character(context) or selection.subject(context)
        if source and (source.sinew.is_character or source.sinew.is_prop):
            layout.prop(source.sinew, "blend")
        layout.operator("sinew.physics_between", icon="PREVIEW_RANGE")


CLASSES = (SINEW_PT_blasts, SINEW_PT_timing)
