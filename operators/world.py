"""Colliders, and the demo scenes."""

from typing import Any

import bpy

from ..addon import demos
from ..addon.aircraft import aircraft_in
from ..addon.errors import SinewError
from ..addon.scene import cast
from ..addon.scene.problems import add_floor
from ..addon.settings.fields import choice
from ..addon.solvers import keep_choice
from ..addon.translations import say
from ..addon.workspace import selection
from .base import Operator

DEMOS = [
    ("trip", "Trip", "A runner trips, breaks its fall, gets up and runs on"),
    ("shove", "Shove", "Three shoves make a figure rock, step and stagger"),
    ("brawl", "Brawl", "Animated punches land on a figure that only stands"),
    ("wall", "Wall", "A runner clips a post and hits a wall"),
    ("chain", "Chain", "Links strive to match a handle, until a limit or an obstacle stops them"),
    ("ceiling", "Ceiling", "A ceiling presses a figure into a crouch"),
    ("vehicle", "Vehicle", "A stiff and a loose rider hold on over a bumpy road"),
    ("hit", "Hits", "Blows weaken a limb, which then recovers"),
    ("stairs", "Stairs", "A figure is knocked down a staircase"),
    ("hike", "Hike", "A walk made on level ground crosses a hill and stairs"),
    ("get_up", "Get Up", "Two figures are floored, and get up"),
    ("throw", "Throw", "A figure picks up a ball and throws it"),
    ("swing", "Swing", "A figure swings on ropes and lets go"),
    ("explosion", "Explosion", "A blast throws figures and crates, in slow motion"),
    ("tail", "Tail", "A creature's tail and ears follow through"),
    ("skirt", "Skirt", "A runner's knees push a skirt that nobody animated"),
    ("dogfight", "Dogfight", "A fighter holds its guns on a weaving target"),
]


class SINEW_OT_mark_colliders(Operator):
    """Make characters and props collide with all the selected meshes"""

    bl_idname, bl_label = "sinew.mark_colliders", "Make Colliders"

    @staticmethod
    def meshes(context: Any) -> list[Any]:
        local = (obj for obj in context.selected_objects if not (obj.library or cast.is_copy(obj)))
        return [obj for obj in local if cast.has_surface(obj)]

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return "" if cls.meshes(context) else say("Select the meshes that are in the way")

    def run(self, context: Any) -> None:
        for obj in self.meshes(context):
            obj.sinew.is_collider = True


class SINEW_OT_add_floor(Operator):
    """Add a wide floor to collide with"""

    bl_idname, bl_label = "sinew.add_floor", "Add Floor"

    def run(self, context: Any) -> None:
        add_floor(context.scene)


class SINEW_OT_open_demo(Operator):
    """Build and bake a demo in a new scene. Your own scene stays as it is"""

    bl_idname, bl_label = "sinew.open_demo", "Open Demo"
    bl_options = {"UNDO"}

    demo: choice("Demo", "Which demo to open", DEMOS, default="wall")

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return say("Leave Edit Mode first") if context.mode.startswith("EDIT") else ""

    def run(self, context: Any) -> None:
        window, before, known = context.window, context.scene, _all_data()
        scene: Any = bpy.data.scenes.new(f"Sinew {self.demo.title()}")
        keep_choice(scene)
        window.scene = scene
        try:
            with context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
                demos.build(self.demo, scene)
                for hero in [*cast.characters(scene), *aircraft_in(scene)][:1]:
                    selection.activate(bpy.context, hero)
        except SinewError:
            window.scene = before
            bpy.data.batch_remove(_all_data() - known)
            raise
        if scene.camera and context.area and context.area.type == "VIEW_3D":
            context.space_data.region_3d.view_perspective = "CAMERA"


def _all_data() -> set[Any]:
    return set(bpy.data.user_map())


CLASSES = (SINEW_OT_mark_colliders, SINEW_OT_add_floor, SINEW_OT_open_demo)
