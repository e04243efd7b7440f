"""`object.sinew` and `collection.sinew`: characters, colliders, props and hits."""

from collections.abc import Callable
from typing import Any

import bpy

from .act import ActSettings
from .aircraft import AircraftSettings
from .blast import BlastSettings
from .fields import choice, factor, integer, number, pointer, seconds, switch, text, vector
from .hold import HoldSettings
from .pose import PoseSettings
from .realism import RealismSettings
from .reflexes import ReflexSettings
from .renames import bone_chosen
from .travel import TravelSettings

view_watchers: list[Callable[[bpy.types.Object], None]] = []


def _friction(keyable: bool) -> Any:
    tip = "How much the surface grips. 0 is like ice"
    return number("Friction", tip, 0.6, min=0.0, soft_max=2, keyable=keyable)


def _is_armature(_settings: object, candidate: bpy.types.Object) -> bool:
    return candidate.type == "ARMATURE"


def _view_changed(settings: Any, _context: bpy.types.Context) -> None:
    for watcher in view_watchers:
        watcher(settings.id_data)


class HitSettings(bpy.types.PropertyGroup):
    """An empty that strikes a body along its own Z axis."""

    character: pointer(
        bpy.types.Object, "Character", "Who is hit", poll=_is_armature, update=bone_chosen
    )
    bone: text(
        "Bone",
        "Where the hit lands. Leave empty for the body nearest to this object",
        update=bone_chosen,
    )
    frame: integer("Frame", "When the hit lands", 1)
    speed: number(
        "Speed",
        "How fast the hit moves the body part. On the chest, 4 m/s makes a person step back, and"
        " about 15 makes them fall if Knock-Down is on",
        4.0,
        min=0.0,
        soft_max=30.0,
        unit="VELOCITY",
        keyable=True,
    )
    weaken: factor("Weaken", "How much strength the limb loses when hit", 0.7, keyable=True)
    recovery: seconds("Recovery", "How long the limb takes to regain its strength", 0.6)
    wound: factor(
        "Wound", "How much it hurts afterwards: it holds the place, and uses that limb less", 0.0
    )
    body_moved: vector(  # a position and a quaternion
        "Body Moved",
        "From where the animation has the body to where it was shown when the arrow was put on it",
        (0, 0, 0, 1, 0, 0, 0),
    )


class ObjectSettings(RealismSettings, ReflexSettings, TravelSettings, bpy.types.PropertyGroup):
    version: integer("Format Version", "The format of the stored settings. 0 before Set Up", 0)

    is_character: switch("Character", "Simulate this armature when baking")
    strength: factor(
        "Strength",
        "How hard the whole character holds its pose. At 0 it falls",
        1.0,
        keyable=True,
    )
    blend: factor(
        "Blend",
        "Show the animation at 0, and the simulation at 1. Key it to 0 to land on a pose",
        1.0,
        keyable=True,
    )
    mass: number(
        "Mass", "How heavy it is in all. At 0 it follows from its size", 0.0, min=0.0, unit="MASS"
    )
    real_height: number(
        "Real Height",
        "How tall the character is meant to be, in meters, so that it falls at the right speed."
        " At 0 the scene's size counts",
        0.0,
        min=0.0,
    )
    bounciness: factor(
        "Bounciness",
        "How much of its speed it keeps when it falls against something. For cartoons",
        0.0,
        keyable=True,
    )
    self_collision: switch("Self Collision", "Keep the limbs out of each other", True)
    ignore: pointer(
        bpy.types.Collection,
        "Ignore",
        "Pass through the colliders, props and characters in this collection",
    )
    plant_feet: switch(
        "Plant Feet",
        "Keep feet that stand on the ground in place when the body is pushed or pressed down",
        True,
        keyable=True,
    )
    loop: switch("Loop", "The frame range is one cycle: its last frame repeats the first")

    knock_down: switch(
        "Knock-Down", "Fall after losing its balance, or after a hard impact", keyable=True
    )
    knock_down_speed: number(
        "Threshold",
        "An impact that changes the whole body's speed by this much knocks the character down."
        " At 0 it falls only when it loses its balance",
        1.0,
        min=0.0,
        unit="VELOCITY",
        keyable=True,
    )
    down_time: seconds(
        "Stay Down", "How long the character stays limp. At 0 it stays down", 0.0, keyable=True
    )
    rejoin_time: seconds(
        "Rejoin",
        "How long the character takes to blend back to its animation, without the Get Up reflex",
        1.0,
        keyable=True,
    )
    rejoin_in_place: switch(
        "From Where It Fell",
        "Carry on with the animation from where the character fell, instead of sliding back",
        keyable=True,
    )

    is_collider: switch("Collider", "Characters and props collide with this object")
    trips: switch(
        "Trip on This", "Whoever walks or runs here catches a foot on it, and does not step over"
    )
    is_prop: switch("Prop", "This object is free to fall and to be knocked over")
    keeps_animation: switch(
        "Keep Animation", "The prop follows its keys, parent and constraints until it is set free"
    )
    free_from: integer("Free From", "The frame on which the prop leaves its animation, at speed", 1)
    friction: _friction(keyable=True)
    hit: pointer(HitSettings, "Hit", "A blow to a character")
    blast: pointer(BlastSettings, "Blast", "An explosion")
    hold: pointer(HoldSettings, "Hold", "What a bone of a character holds")
    act: pointer(ActSettings, "Act", "What a character is told to do")
    pose: pointer(PoseSettings, "Pose", "A pose that a character passes through")
    aircraft: pointer(AircraftSettings, "Aircraft", "Aim assist settings")

    physics_rig: pointer(bpy.types.Object, "Physics Rig", "The copy that plays the baked result")
    source: pointer(bpy.types.Object, "Source", "The object of which this is the simulated copy")
    view: choice(
        "Show",
        "Which character is shown and rendered after a bake",
        [
            ("SIMULATED", "Simulated", "Show the result of the bake"),
            ("ANIMATED", "Animated", "Show the original animation"),
            ("BOTH", "Both", "Show the two together"),
        ],
        update=_view_changed,
    )
    hidden_as: text("Hidden As", "How this object was shown before its simulated copy replaced it")


class CollectionSettings(bpy.types.PropertyGroup):
    is_collider: switch("Collider", "Characters and props collide with every mesh in here")
    friction: _friction(keyable=False)
