"""The way from Set Up to Bake, and the bake's settings."""

from typing import Any

from ..addon.apply.original import result_action, result_layers
from ..addon.native import has_rigid_bodies
from ..addon.scene import cast
from ..addon.solvers.abilities import FEATURES, standing_in, unavailable, why_not
from ..addon.translations import retell, say
from ..addon.workspace import live, selection, state, survey
from ..addon.workspace.background import RunningBake
from .base import Menu, Sidebar, fields, paragraph, switches


class SINEW_MT_demos(Menu):
    """Open a demo in a new scene"""

    bl_label = "Demos"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_enum("sinew.open_demo", "demo")


class SINEW_MT_setup(Menu):
    """Save, load, copy or clear the set-up"""

    bl_label = "Set-Up"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator("sinew.setup", text="Set Up Again", icon="FILE_REFRESH").reflexes = False
        layout.separator()
        layout.operator("sinew.save_preset", icon="EXPORT")
        layout.operator("sinew.load_preset", icon="IMPORT")
        layout.operator("sinew.copy_setup", icon="COPYDOWN")
        layout.operator_menu_enum("sinew.mirror", "side", icon="MOD_MIRROR")
        layout.separator()
        layout.operator("sinew.clear", icon="TRASH")


class SINEW_PT_main(Sidebar):
    bl_label = "Sinew"
    bl_options = set()

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        layout.emboss = "PULLDOWN_MENU"
        if live.has_cast(context.scene) and (problems := survey.request(context.scene)):
            warning = layout.row()
            warning.alert = True
            warning.popover("SINEW_PT_problems", text=str(len(problems)), icon="ERROR")
        layout.menu("SINEW_MT_demos")

    def draw(self, context: Any) -> None:
        layout, character = self.form(keyable=True), selection.character(context)
        if character:
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop(character.sinew, "is_character", text=character.name, translate=False)
            row.menu("SINEW_MT_setup", text="", icon="DOWNARROW_HLT")
            layout.prop(character.sinew, "strength")
        else:
            if not (selection.armature(context) or live.has_cast(context.scene)):
                paragraph(layout, context, say("Select an animated armature, or open a demo"))
            if selection.armature(context) or not live.has_cast(context.scene):
                row = layout.row()
                row.scale_y = 1.5
                row.operator("sinew.setup", icon="ARMATURE_DATA").reflexes = True
        self._draw_bake(layout.column(), context)
        source = character or selection.subject(context)
        if source and cast.physics_rig(source):
            row = layout.row()
            row.use_property_split = False
            row.prop(source.sinew, "view", expand=True)
            if character:
                self._draw_uses(layout.column(align=True), character)
            elif source.sinew.is_prop:
                layout.operator("sinew.apply", text="Apply to Prop", icon="ACTION")
        if applied := character or selection.prop(context):
            self._draw_applied(layout, applied)

    @staticmethod
    def _draw_uses(layout: Any, character: Any) -> None:
        layout.operator("sinew.apply", icon="ACTION")
        layout.operator("sinew.create_rigid_bodies", icon="RIGID_BODY")
        if has_rigid_bodies(character):
            layout.operator("sinew.remove_rigid_bodies", icon="X")

    @staticmethod
    def _draw_applied(layout: Any, character: Any) -> None:
        strips = (strip for track in result_layers(character) for strip in track.strips)
        for action in filter(None, (result_action(character), *(s.action for s in strips))):
            switches(layout, action.sinew, "is_result")

    @staticmethod
    def _draw_bake(layout: Any, context: Any) -> None:
        layout.use_property_split = False
        split = layout.split(factor=0.68, align=True)
        split.scale_y = 1.5
        if RunningBake.running:
            share = RunningBake.running.progress
            split.progress(factor=share, text=f"{share:.0%}", translate=False)
        else:
            split.operator("sinew.bake", icon="PHYSICS")
        split.prop(context.scene.sinew, "live", toggle=True)
        if reason := unavailable(context.scene.sinew.solver):
            paragraph(layout, context, retell(reason), "ERROR")
            switch = say("Use Blender's Solver")
            layout.prop_enum(context.scene.sinew, "solver", "BLENDER", text=switch)
        elif live.error and context.scene.sinew.live:
            paragraph(layout, context, retell(live.error), "ERROR")


class SINEW_PT_bake(Sidebar):
    bl_label = "Bake Settings"
    bl_order = 70

    def draw(self, context: Any) -> None:
        layout, own = self.form(), context.scene.sinew
        layout.prop(own, "frames")
        if own.frames == "CUSTOM":
            fields(layout, own, "frame_start", "frame_end")
        layout.prop(own, "quality")
        if own.quality == "CUSTOM":
            fields(layout, own, "iterations", rate=say("Steps/s"))
        layout.prop(own, "solver")
        if reason := standing_in(own.solver):
            paragraph(layout, context, retell(reason), "INFO")
        for name, feature in FEATURES.items():
            if reason := why_not(own.solver, name):
                box = layout.box()
                box.active = False
                paragraph(box, context, say(feature.label), "CANCEL")
                paragraph(box, context, say(reason))


class SINEW_PT_overlay(Sidebar):
    bl_label = "Overlay"
    bl_order = 60

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(state.current(), "show_overlay", text="")

    def draw(self, context: Any) -> None:
        layout, own = self.form(), state.current()
        layout.active = own.show_overlay
        switches(layout, own, "show_shapes", "show_marks")
        layout.prop(own, "show_joints")
        layout.prop(own, "handles")


CLASSES = (SINEW_MT_demos, SINEW_MT_setup, SINEW_PT_main, SINEW_PT_overlay, SINEW_PT_bake)
