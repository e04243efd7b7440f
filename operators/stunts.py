"""Blasts, and physics for a part of the shot."""

from bpy.types import Object
from mathutils import Vector

from ..addon import api, settings
from ..addon.commands.directing import remove_cue
from ..addon.scene import cast
from ..addon.scene.timing import metres_per_unit
from ..addon.translations import say
from ..addon.workspace import cues, joints, selection
from ..addon.workspace.typed import Context, bones_of
from .base import OnCharacter, Operator

_RADIUS, _ASIDE = 4.0, 1.5  # metres: of a new blast, and from the object that it is for


class SINEW_OT_add_blast(Operator):
    """Add a blast on this frame: on your side of the selected object, or else at the 3D cursor"""

    bl_idname, bl_label = "sinew.add_blast", "Add Blast"

    def run(self, context: Context) -> None:
        scene, view = context.scene, context.region_data
        place, unit = scene.cursor.location, 1 / metres_per_unit(scene)
        target = selection.prop(context) or selection.armature(context)
        if target and (settings.of(target).is_character or settings.of(target).is_prop):
            toward = view.view_rotation @ Vector((0, 0, 1)) if view else Vector((0, -1, 0))
            place = _foot_of(target) + _ASIDE * unit * toward.xy.normalized().to_3d()
        empty = api.add_blast(place[:], scene.frame_current, radius=_RADIUS * unit, scene=scene)
        cues.choose(context, empty)


def _foot_of(source: Object) -> Vector:
    """The bottom of a character or a prop, where it is shown."""
    shown = joints.shown_rig(source) if source.pose else cast.physics_rig(source) or source
    bodies = (b.name for b in source.pose.bones if settings.of(b).is_body) if source.pose else ()
    points = [bones_of(shown)[name].head[:] for name in bodies if name in bones_of(shown)]
    world = [shown.matrix_world @ Vector(point) for point in points or shown.bound_box]
    middle = sum(world, Vector()) / len(world)
    return Vector((middle.x, middle.y, min(point.z for point in world)))


class SINEW_OT_remove_blast(Operator):
    """Remove this blast"""

    bl_idname, bl_label = "sinew.remove_blast", "Remove Blast"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str:
        is_blast = context.object and settings.of(context.object).blast.is_blast
        return "" if is_blast else say("Select the blast's empty")

    def run(self, context: Context) -> None:
        assert context.object
        remove_cue(context.object, "blast")


class SINEW_OT_physics_between(OnCharacter):
    """Key Blend, so that the character leaves its animation only within the preview range"""

    bl_idname, bl_label = "sinew.physics_between", "Physics From Here To Here"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        hint = say("Set a preview range first: press P in the timeline")
        return super().obstacle(context) or ("" if context.scene.use_preview_range else hint)

    def run(self, context: Context) -> None:
        scene = context.scene
        first, last = scene.frame_preview_start, scene.frame_preview_end
        api.physics_between(selection.the_character(context), first, last)
        if (
            settings.of(scene).frames == "PREVIEW"
        ):  # that result would stand still outside the range
            settings.of(scene).frames = "SCENE"


CLASSES = (SINEW_OT_add_blast, SINEW_OT_remove_blast, SINEW_OT_physics_between)
