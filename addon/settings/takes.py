"""`scene.sinew.takes` and `scene.sinew.variations`: kept results, and how to make more."""

import bpy

from .fields import factor, integer, number, pointer, switch, text


class TakePart(bpy.types.PropertyGroup):
    """The result of one character or prop. Its name is its source's in the take's recipe."""

    action: pointer(bpy.types.Action, "Action", "The keys of its physics rig")
    skeleton: pointer(bpy.types.Armature, "Skeleton", "The bones that those keys were made for")
    marks: text("Marks", "Where it was touched, and where it stepped")


class TakeLink(bpy.types.PropertyGroup):
    """What a name in the recipe stands for, whatever that is called by now."""

    block: pointer(bpy.types.ID, "Data-Block", "An object or an action")


class Take(bpy.types.PropertyGroup):
    parts: bpy.props.CollectionProperty(type=TakePart, options={"HIDDEN"})
    links: bpy.props.CollectionProperty(type=TakeLink, options={"HIDDEN"})
    recipe: text("Recipe", "The hits and settings that made the result")
    report: text("Report", "What the last bake found")
    ropes: text("Ropes", "The shapes of its ropes")
    miss: number("Miss", "How far from the mark the character ends", -1.0, unit="LENGTH")
    is_ghost: switch("Ghost", "Show this take as a see-through ghost, beside the one that plays")
    is_shown: switch("Shown", "The physics rigs play this take")


class VariationSettings(bpy.types.PropertyGroup):
    count: integer("Takes", "How many variations to bake", 6, min=1, soft_max=32)
    seed: integer("Seed", "The same seed gives the same takes", 0, min=0)
    amount: factor("Amount", "How much the hits, blasts and strengths differ between takes", 0.3)
    compass: switch(
        "Round the Compass", "Each take is hit from another side, evenly spaced all the way round"
    )
    mark: pointer(
        bpy.types.Object, "Mark", "Where the character should end. The nearest take comes first"
    )


CLASSES = (TakePart, TakeLink, Take, VariationSettings)
