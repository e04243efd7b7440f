"""Blasts, and physics for a part of the shot."""

from typing import Any

import bpy
from mathutils import Vector

from ..addon import api
from ..addon.scene.curves import remove_action
from ..addon.scene.timing import metres_per_unit
from ..addon.translations import say
from ..addon.workspace import selection
from .base import OnCharacter, Operator

_RADIUS, _ASIDE = 4.0, 1.5  # metres: of a new blast, and from the object that it is for


class SINEW_OT_add_blast(Operator):
    """Add a blast on this frame: on your side of the selected object, or else at the 3D cursor"""

    bl_idname, bl_label = "sinew.add_blast", "Add Blast"

    def run(self, context: Any) -> None:
        scene, view = context.scene, context.region_data
        place, unit = scene.cursor.location, 1 / metres_per_unit(scene)
        target = selection.character(context) or selection.subject(context)
        if target and (target.sinew.is_character or target.sinew.is_prop):
            toward = view.view_rotation @ Vector((0, 0, 1)) if view else Vector((0, -1, 0))
            place = _foot_of(target) + _ASIDE * unit * toward.xy.normalized().to_3d()
        empty = api.add_blast(place[:], scene.frame_current, radius=_RADIUS * unit, scene=scene)
        if context.mode == "OBJECT":
            selection.activate(context, empty)


def _foot_of(source: Any) -> Vector:
    """The bottom of a character or a prop, where it is shown."""
    shown = source.sinew.physics_rig or source
    bodies = (b.name for b in source.pose.bones if b.sinew.is_body) if source.pose else ()
    points = [shown.pose.bones[name].head for name in bodies if name in shown.pose.bones]
    world = [shown.matrix_world @ Vector(point) for point in points or shown.bound_box]
    middle = sum(world, Vector()) / len(world)
    return Vector((middle.x, middle.y, min(point.z for point in world)))


class SINEW_OT_remove_blast(Operator):
    """Remove this blast"""

    bl_idname, bl_label = "sinew.remove_blast", "Remove Blast"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        is_blast = context.object and context.object.sinew.blast.is_blast
        return "" if is_blast else say("Select the blast's empty")

    def run(self, context: Any) -> None:
        empty = context.object
        if empty.type == "EMPTY" and not empty.children:
            remove_action(empty)
            bpy.data.objects.remove(empty)
        else:
            empty.sinew.property_unset("blast")


class SINEW_OT_physics_between(OnCharacter):
    """Key Blend, so that the character leaves its animation only within the preview range"""

    bl_idname, bl_label = "sinew.physics_between", "Physics From Here To Here"

    @classmethod
    def obstacle(cls, context: Any) -> str:
        hint = say("Set a preview range first: press P in the timeline")
        return super().obstacle(context) or ("" if context.scene.use_preview_range else hint)

    def run(self, context: Any) -> None:
        scene = context.scene
        first, last = scene.frame_preview_start, scene.frame_preview_end
        api.physics_between(selection.character(context), first, last)
        if scene.sinew.frames == "PREVIEW":  # that result would stand still outside the range
            scene.sinew.frames = "SCENE"


CLASSES = (SINEW_OT_add_blast, SINEW_OT_remove_blast, SINEW_OT_physics_between)
