"""The first panel: Set Up and Bake."""

import bpy
from bpy.types import Scene, UILayout

from ..addon import settings
from ..addon.scene import cast
from ..addon.scene.check.crossings import unmended
from ..addon.solvers.abilities import unavailable
from ..addon.translations import retell, say
from ..addon.workspace import live, selection, story, survey, typed
from ..addon.workspace.background import RunningBake
from ..addon.workspace.typed import Context
from .base import Menu, Sidebar, button, paragraph, wide
from .overlay import is_tab_open


class SINEW_MT_demos(Menu):
    """Open a demo in a new scene"""

    bl_label = "Demos"

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.operator_enum("sinew.open_demo", "demo")


class SINEW_MT_setup(Menu):
    """Save, load, copy or clear the set-up, or add rigid bodies"""

    bl_label = "Set-Up"

    def fill(self, layout: UILayout, context: Context) -> None:
        button(layout, "sinew.setup", "FILE_REFRESH", say("Set Up Again"))
        layout.separator()
        layout.operator("sinew.save_preset", icon="EXPORT")
        layout.operator("sinew.load_preset", icon="IMPORT")
        layout.operator("sinew.copy_setup", icon="COPYDOWN")
        layout.operator_menu_enum("sinew.mirror", "side", icon="MOD_MIRROR")
        layout.separator()
        layout.operator("sinew.create_rigid_bodies", icon="RIGID_BODY")
        layout.operator("sinew.remove_rigid_bodies", icon="X")
        layout.separator()
        layout.operator("sinew.clear", icon="TRASH")


class SINEW_PT_main(Sidebar):
    bl_label = "Sinew"
    bl_options = set()

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        layout, scene = self.layout, typed.context().scene
        assert layout
        layout.emboss = "PULLDOWN_MENU"
        if live.has_cast(scene) and (problems := survey.request(scene).problems):
            warning = layout.row()
            warning.alert = True
            warning.popover("SINEW_PT_problems", text=str(len(problems)), icon="ERROR")
        layout.menu("SINEW_MT_demos")

    def fill(self, layout: UILayout, context: Context) -> None:
        armature, has_cast = selection.armature(context), live.has_cast(context.scene)
        if character := selection.character(context):
            row = wide(layout)
            row.prop(settings.of(character), "is_character", text=character.name, translate=False)
            row.operator("sinew.select_source", text="", icon="ARMATURE_DATA")
            if armature:  # its entries are for the selected character
                row.menu("SINEW_MT_setup", text="", icon="DOWNARROW_HLT")
        elif armature or not has_cast:
            if not armature:
                paragraph(layout, context, say("Select an animated armature, or open a demo"))
            row = layout.row()
            row.scale_y = 1.5
            button(row, "sinew.setup", "ARMATURE_DATA")
        self._draw_bake(layout.column(), context)
        source = selection.performer(context)
        if source and cast.physics_rig(source):
            wide(layout).prop(settings.of(source), "view", expand=True)
        report = story.report_of(context.scene)
        for note, mesh in unmended(context.scene, report)[:1] if report else ():
            box = layout.box()
            paragraph(box, context, retell(note.text), "INFO")
            button(box, "sinew.make_collider", owner=mesh.session_uid)

    @staticmethod
    def _draw_bake(layout: UILayout, context: Context) -> None:
        own, layout.use_property_split = settings.of(context.scene), False
        split = layout.split(factor=0.68, align=True)
        split.scale_y = 1.5
        split.operator("sinew.bake", icon="PHYSICS")
        split.prop(own, "live", toggle=True)
        line = layout.row()  # one, whatever it says, so that the fields below do not jump
        line.scale_y = 0.8
        if RunningBake.running:
            share = RunningBake.running.progress
            line.progress(factor=share, text=f"{share:.0%}", translate=False)
        elif own.report:
            line.active = line.alert = survey.request(context.scene).is_stale
            line.label(text=_freshness(context.scene), translate=False)
        if reason := unavailable(own.solver):
            paragraph(layout, context, retell(reason), "ERROR")
            layout.prop_enum(own, "solver", "BLENDER", text=say("Use Blender's Solver"))
        elif live.error and own.live:
            paragraph(layout, context, retell(live.error), "ERROR")


def draw_in_header(header: bpy.types.Header, _context: bpy.types.Context) -> None:
    """Above the sidebar, where it stays in sight however far that is scrolled."""
    context = typed.context()
    if header.layout and is_tab_open(context) and live.has_cast(context.scene):
        row = header.layout.row(align=True)
        row.alert = survey.request(context.scene).is_stale
        row.operator("sinew.bake", icon="PHYSICS")


def _freshness(scene: Scene) -> str:
    if survey.request(scene).is_stale:
        return say("Out of date: the shot has changed")
    shown = next((take for take in settings.of(scene).takes if take.is_shown), None)
    return say('Showing "{take}"', take=shown.name) if shown else say("Up to date")


CLASSES = (SINEW_MT_demos, SINEW_MT_setup, SINEW_PT_main)
