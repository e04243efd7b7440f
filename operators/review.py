"""Acting on the problems found before a bake, and on the report after it."""

import bpy
from bpy.types import Object

from ..addon.aircraft import predictor_of
from ..addon.errors import SinewError
from ..addon.scene import cast
from ..addon.scene.cast import DEPARTURE
from ..addon.scene.curves import curves_of
from ..addon.scene.write.physics_rig import EFFORT, HELP, PENETRATION
from ..addon.settings.fields import integer, text
from ..addon.translations import say
from ..addon.workspace import problems, selection, story, survey
from ..addon.workspace.typed import Context
from .base import Operator

_MEASURES = {f'["{name}"]' for name in (DEPARTURE, PENETRATION, EFFORT, HELP, "Error")}


class SINEW_OT_fix(Operator):
    """Fix this problem"""

    bl_idname, bl_label = "sinew.fix", "Fix"
    bl_options = {"UNDO", "INTERNAL"}

    problem: text("Problem", "The problem, as the list words it")
    owner: integer("Object", "The object that it is about", 0)

    def run(self, context: Context) -> None:
        survey.notice()
        for found in problems.find(context.scene):
            owner = found.object.session_uid if found.object else 0
            if (found.text, owner) == (self.problem, self.owner) and found.fix:
                found.fix()
                return
        raise SinewError(say("That problem is gone already"))


class SINEW_OT_jump(Operator):
    """Go to this frame, and select this object and bone"""

    bl_idname, bl_label = "sinew.jump", "Go There"
    bl_options = {"UNDO", "INTERNAL"}

    owner: integer("Object", "The object that it is about", 0)
    bone: text("Bone", "The bone that it is about")
    frame: integer("Frame", "The frame that it is about", 0)

    def run(self, context: Context) -> None:
        scene = context.scene
        scene.frame_set(self.frame)
        if obj := next((obj for obj in scene.objects if obj.session_uid == self.owner), None):
            selection.activate(context, obj)
            if obj.pose and self.bone in obj.pose.bones:
                selection.select_bones(obj, [self.bone])


class SINEW_OT_mark_story(Operator):
    """Put what happens on the timeline as markers, in the place of those from an earlier bake"""

    bl_idname, bl_label = "sinew.mark_story", "Add Markers"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if story.report_of(context.scene) else say("Bake first")

    def run(self, context: Context) -> None:
        self.tell("INFO", f"Markers added: {story.mark(context.scene)}")


class SINEW_OT_show_curves(Operator):
    """Show departure, penetration and effort over time in a Graph Editor; or an aircraft's aim"""

    bl_idname, bl_label = "sinew.show_curves", "Show Curves"
    bl_options = {"UNDO"}

    @staticmethod
    def rig(context: Context) -> Object | None:
        """What holds the curves."""
        if aircraft := selection.aircraft(context):
            predictor: Object | None = predictor_of(aircraft)
            return predictor
        source = selection.performer(context)
        return cast.physics_rig(source) if source else None

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if not cls.rig(context):
            return say("Select a character that is baked")
        has_room = _area(context, "FCURVES") or _area(context, "VIEW_3D")
        return "" if has_room else say("Open a Graph Editor first")

    def run(self, context: Context) -> None:
        rig, area = self.rig(context), _area(context, "FCURVES") or _open_graph_editor(context)
        assert rig
        for curve in curves_of(rig):
            curve.select = curve.data_path in _MEASURES
            curve.hide = not curve.select
            if curve.select and curve.group:
                curve.group.show_expanded_graph = True
        if context.mode == "POSE":
            bpy.ops.object.mode_set(mode="OBJECT")
        selection.activate(context, rig)
        space = area.spaces.active
        assert isinstance(space, bpy.types.SpaceGraphEditor) and space.dopesheet
        sheet = space.dopesheet
        sheet.show_only_selected, sheet.show_hidden = rig.select_get(), not rig.select_get()
        region = next(region for region in area.regions if region.type == "WINDOW")
        with context.temp_override(area=area, region=region):
            if bpy.ops.graph.view_all.poll():  # type: ignore[call-arg]
                bpy.ops.graph.view_all()


def _area(context: Context, kind: str) -> bpy.types.Area | None:
    areas = context.screen.areas if context.screen else ()
    return next((area for area in areas if area.ui_type == kind), None)


def _open_graph_editor(context: Context) -> bpy.types.Area:
    """Below the viewport. The Timeline is too low to show a curve in."""
    before = set(context.screen.areas)
    with context.temp_override(area=_area(context, "VIEW_3D")):
        bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.33)
    area = next((area for area in context.screen.areas if area not in before), None)
    if area is None:
        raise SinewError(say("Open a Graph Editor first"))
    area.ui_type = "FCURVES"
    area.spaces.active.show_region_ui = False  # type: ignore[union-attr]
    return area


CLASSES = (SINEW_OT_fix, SINEW_OT_jump, SINEW_OT_mark_story, SINEW_OT_show_curves)
