"""How the overlay is drawn, and how the scene is baked."""

import bpy
from bpy.types import UILayout

from ..addon import settings
from ..addon.solvers.abilities import FEATURES, standing_in, why_not
from ..addon.translations import retell, say
from ..addon.workspace import state
from ..addon.workspace.typed import Context
from .base import Sidebar, fields, paragraph, switches


class SINEW_PT_overlay(Sidebar):
    bl_label = "Overlay"

    def draw_header(self, _context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.prop(state.current(), "show_overlay", text="")

    def fill(self, layout: UILayout, context: Context) -> None:
        own = state.current()
        layout.active = own.show_overlay
        switches(
            layout, own, "show_shapes", "show_limbs", "show_marks", "show_balance", "show_colliders"
        )
        layout.prop(own, "show_joints")
        layout.prop(own, "handles")


class SINEW_PT_bake(Sidebar):
    bl_label = "Bake Settings"

    def fill(self, layout: UILayout, context: Context) -> None:
        own = settings.of(context.scene)
        layout.prop(own, "frames")
        if own.frames == "CUSTOM":
            fields(layout, own, "frame_start", "frame_end")
        layout.prop(own, "quality")
        if own.quality == "CUSTOM":
            fields(layout, own, "iterations", "rate")
        layout.prop(own, "solver")
        if reason := standing_in(own.solver):
            paragraph(layout, context, retell(reason), "INFO")
        for name, feature in FEATURES.items():
            if reason := why_not(own.solver, name):
                box = layout.box()
                box.active = False
                paragraph(box, context, say(feature.label), "CANCEL")
                paragraph(box, context, say(reason))


CLASSES = (SINEW_PT_overlay, SINEW_PT_bake)
