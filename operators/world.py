"""Colliders, and the demo scenes."""

import bpy
from bpy.types import Object

from ..addon import demos, settings
from ..addon.aircraft import aircraft_in
from ..addon.errors import SinewError
from ..addon.scene import cast
from ..addon.scene.check.problems import add_floor
from ..addon.settings.fields import choice, integer
from ..addon.solvers import keep_choice
from ..addon.translations import say
from ..addon.workspace import selection
from ..addon.workspace.typed import Context
from .base import Operator

DEMOS = [
    ("trip", "Trip", "A runner trips, breaks its fall, gets up and runs on"),
    ("leap", "Leap", "A jump of seven stepped keys, as it was blocked and with Realism"),
    ("shove", "Shove", "Three shoves make a figure rock, step and stagger"),
    ("brawl", "Brawl", "Animated punches land on a figure that only stands"),
    ("bar_fight", "Bar Fight", "Three blows spin a man, send him into a table and floor another"),
    ("bus", "Bus", "A bus brakes, and its passengers lean against it and step"),
    ("wall", "Wall", "A runner clips a post and hits a wall"),
    ("chain", "Chain", "Links strive to match a handle, until a limit or an obstacle stops them"),
    ("ceiling", "Ceiling", "A ceiling presses a figure into a crouch"),
    ("vehicle", "Vehicle", "A stiff and a loose rider hold on over a bumpy road"),
    ("hit", "Hits", "Blows weaken a limb, which then recovers"),
    ("wounded", "Wounded", "One figure is shot and limps, and another sinks to its knees"),
    ("ledge", "Ledge", "Shoved figures stop themselves at a wall, and catch an edge"),
    ("stairs", "Stairs", "A figure is knocked down a staircase"),
    ("hike", "Hike", "A walk made on level ground crosses a hill and stairs"),
    ("get_up", "Get Up", "Two figures are floored, and get up"),
    ("throw", "Throw", "A figure picks up a ball and throws it"),
    ("swing", "Swing", "A figure swings on ropes and lets go"),
    ("explosion", "Explosion", "A blast throws figures and crates, in slow motion"),
    ("crowd", "Crowd", "A dozen copies of one cycle walk along curves, and a blast floors them"),
    ("tail", "Tail", "A creature's tail and ears follow through"),
    ("skirt", "Skirt", "A runner's knees push a skirt that nobody animated"),
    ("dogfight", "Dogfight", "A fighter holds its guns on a weaving target"),
]


class SINEW_OT_mark_colliders(Operator):
    """Make characters and props collide with all the selected meshes"""

    bl_idname, bl_label = "sinew.mark_colliders", "Make Colliders"

    @staticmethod
    def meshes(context: Context) -> list[Object]:
        return [
            obj for obj in context.selected_objects if cast.has_surface(obj) and not obj.library
        ]

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if cls.meshes(context) else say("Select the meshes that are in the way")

    def run(self, context: Context) -> None:
        scene, meshes = context.scene, self.meshes(context)
        worn = {obj for each in cast.characters(scene) for obj in cast.followers(scene, each)}
        made = [obj for obj in meshes if not (cast.is_copy(obj) or obj in worn)]
        for obj in made:
            settings.of(obj).is_collider = True
        told = f"Colliders made: {len(made)}"
        if skipped := [obj for obj in meshes if obj not in made]:
            told += f'. Left out, as a character\'s skin or a baked copy: "{skipped[0].name}"'
        self.tell("INFO" if made else "WARNING", told)


class SINEW_OT_make_collider(Operator):
    """Make characters and props collide with the mesh that was passed through"""

    bl_idname, bl_label = "sinew.make_collider", "Make It a Collider"
    bl_options = {"UNDO", "INTERNAL"}

    owner: integer("Object", "The object that it is about", 0)

    def run(self, context: Context) -> None:
        for obj in (obj for obj in context.scene.objects if obj.session_uid == self.owner):
            if obj.library:
                raise SinewError(f'"{obj.name}" is linked. Make a library override of it first')
            settings.of(obj).is_collider = True


class SINEW_OT_add_floor(Operator):
    """Add a wide floor to collide with"""

    bl_idname, bl_label = "sinew.add_floor", "Add Floor"

    def run(self, context: Context) -> None:
        add_floor(context.scene)


class SINEW_OT_open_demo(Operator):
    """Build and bake a demo in a new scene. Your own scene stays as it is"""

    bl_idname, bl_label = "sinew.open_demo", "Open Demo"
    bl_options = {"UNDO"}

    demo: choice("Demo", "Which demo to open", DEMOS, default="wall")

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return say("Leave Edit Mode first") if context.mode.startswith("EDIT") else ""

    def run(self, context: Context) -> None:
        window, before, known = context.window, context.scene, _all_data()
        scene = bpy.data.scenes.new(f"Sinew {self.demo.title()}")
        keep_choice(scene)
        window.scene = scene
        try:
            with context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
                demos.build(self.demo, scene)
                for hero in [*cast.characters(scene), *aircraft_in(scene)][:1]:
                    selection.activate(context, hero)
        except SinewError:
            window.scene = before
            bpy.data.batch_remove(_all_data() - known)
            raise
        space = context.space_data
        if scene.camera and isinstance(space, bpy.types.SpaceView3D) and space.region_3d:
            space.region_3d.view_perspective = "CAMERA"


def _all_data() -> set[bpy.types.ID]:
    return set(bpy.data.user_map())


CLASSES = (SINEW_OT_mark_colliders, SINEW_OT_make_collider, SINEW_OT_add_floor, SINEW_OT_open_demo)
