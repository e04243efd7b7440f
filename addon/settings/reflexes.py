"""The part of `object.sinew` that says what a character does by itself."""

import bpy

from ..translations import CONTEXT
from .fields import factor, integer, pointer, seconds, switch


def _reflex(name: str, tip: str) -> object:
    return switch(name, tip, True, keyable=True)


class GetUpAction(bpy.types.PropertyGroup):
    action: pointer(bpy.types.Action, "Action", "It starts lying down, and ends standing")


class ReflexSettings:
    reflexes: switch(
        "Reflexes",
        "React like a living body: keep its balance, stop at walls, break falls and get up",
        keyable=True,
    )
    seed: integer(
        "Seed", "Change this for another way to stagger, fall and get up. Copies differ anyway", 0
    )
    balance: _reflex("Balance", "Sway when pushed, and take steps when pushed hard")
    clumsiness: factor(
        "Clumsiness",
        "At 0 it keeps its balance well. At 1 it reacts late, staggers far and falls easily",
        0.3,
        keyable=True,
    )
    return_to_mark: switch(
        "Back to Its Mark",
        "After a stagger, walk back to its animated place. Otherwise it goes on from there",
        keyable=True,
    )
    flinch: _reflex("Flinch", "A limb gives way to a fist, a weapon, a thrown prop or a wall")
    trip: _reflex("Trip", "Stumble when a foot is caught")
    halt: _reflex("Halt", "Stop in front of what blocks the way, and go on when it is clear")
    awareness: _reflex(
        "Awareness",
        "Stop before a wall, step over the fallen, guard the head, and glance at what has hit it",
    )
    idle_action: pointer(
        bpy.types.Action, "Idle", "What it plays while it waits. Leave empty for a relaxed pose"
    )
    brace: _reflex("Brace", "Reach for the ground in a fall, and keep the head off it")
    steady: _reflex("Steady", "Put a hand on a wall, a table or a person that it staggers toward")
    grab: _reflex("Grab", "Wobble at an edge, and catch a ledge or a rail. Key it off to let go")
    land: _reflex("Land", "Turn feet first in a long fall, and roll out of a fast one")
    hands: _reflex(
        "Hands", "Fingers close on what is held, lie flat under weight, and relax when limp"
    )
    terrain: _reflex("Terrain", "Fit a clip that was made on level ground to slopes and stairs")
    keep_timing: switch(
        "Keep Timing",
        "Cross stairs and slopes at the clip's own stride and speed. Otherwise it shortens its"
        " steps and slows down there, and the rest of the clip comes later",
    )
    get_up: _reflex("Get Up", "Get up on its own hands and feet after a fall")
    get_up_time: seconds(
        "Duration",
        "How long it takes to get onto its feet. 2 s is brisk. At 0 it goes at its own pace",
        0.0,
        keyable=True,
        max=60.0,
        soft_max=8.0,
    )
    get_up_now: switch(
        "Get Up Now",
        "Key this on at the frame where it is to get up, before Stay Down has passed",
        keyable=True,
    )
    turn_back: switch(
        "Face the Same Way",
        "After getting up, step round to face the way that it was going",
        True,
        keyable=True,
    )
    get_up_actions: bpy.props.CollectionProperty(
        type=GetUpAction,
        name="Get-Up Actions",
        description="Your own ways to get up. It takes the one that starts most like it lies",
        translation_context=CONTEXT,
        override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
    )
