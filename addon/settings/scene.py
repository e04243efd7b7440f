"""`scene.sinew`: how the scene is baked."""

import bpy

from ..ragdoll.model.shot import FASTEST, SLOWEST
from ..solvers.abilities import default_solver
from .fields import choice, integer, number, pointer, switch, text
from .takes import Take, TakeLink, VariationSettings


class SceneSettings(bpy.types.PropertyGroup):
    version: integer("Format Version", "The format of the stored settings. 0 before Set Up", 0)
    solver: choice(
        "Solver",
        "The physics engine that bakes",
        [
            ("MUJOCO", "MuJoCo", "Fast, and follows the animation exactly"),
            ("BLENDER", "Blender", "Blender's own rigid bodies: slower, and works everywhere"),
        ],
        default=default_solver(),  # differs between machines, hence `solvers.keep_choice`
    )
    quality: choice(
        "Quality",
        "Higher quality has cleaner contacts, and takes longer to bake",
        [
            ("DRAFT", "Draft", "Quick, for blocking out"),
            ("NORMAL", "Normal", "Right for most shots"),
            ("HIGH", "High", "For very fast motion and close-ups"),
            ("CUSTOM", "Custom", "Set the steps and iterations by hand"),
        ],
        default="NORMAL",
    )
    rate: integer(
        "Steps/s", "How many steps the physics takes in each second", 240, min=30, max=4000
    )
    iterations: integer(
        "Iterations",
        "How often each step corrects the contacts. More is cleaner and slower",
        30,
        min=1,
        max=500,
    )
    frames: choice(
        "Frames",
        "Which frames are baked",
        [
            ("SCENE", "Scene", "The scene's frame range"),
            ("PREVIEW", "Preview", "The timeline's preview range"),
            ("CUSTOM", "Custom", "A range of your own"),
        ],
    )
    frame_start: integer("Start", "The first frame to bake", 1)
    frame_end: integer("End", "The last frame to bake", 250)
    time_scale: number(
        "Time Scale",
        "How fast time passes for the physics. Use 0.25 in a shot that is animated four times"
        " slower than life. The animation plays as it is keyed",
        1.0,
        min=SLOWEST,
        max=FASTEST,
        soft_min=0.05,
        soft_max=2.0,
        keyable=True,
    )
    live: switch("Live", "Bake again by itself whenever a setting, a key or a collider changes")
    report: text("Report", "What the last bake found")
    recipe: text("Recipe", "The hits and settings that made the result")
    links: bpy.props.CollectionProperty(type=TakeLink, options={"HIDDEN"})
    baked_from: text("Baked From", "Tells whether the shot has changed since it was baked")
    takes: bpy.props.CollectionProperty(type=Take, options={"HIDDEN"})
    take_row: integer("Take", "The selected take", 0)
    variations: pointer(VariationSettings, "Variations", "How takes are varied")
