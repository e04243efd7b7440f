"""The part of `object.sinew` that says what a character does by itself."""

import bpy

from .fields import factor, pointer, switch


def _reflex(name: str, tip: str) -> object:
    return switch(name, tip, True, keyable=True)


class ReflexSettings:
    reflexes: switch(
        "Reflexes",
        "React like a living body: keep its balance, stop at walls, break falls and get up",
        keyable=True,
    )
    balance: _reflex("Balance", "Rock over the feet when pushed, and take steps when pushed hard")
    clumsiness: factor(
        "Clumsiness",
        "At 0 it is sure-footed. At 1 it reacts late, staggers far and is easily floored",
        0.3,
        keyable=True,
    )
    return_to_mark: switch(
        "Back to Its Mark",
        "After a stagger, step back to where the animation has it, instead of carrying on there",
        keyable=True,
    )
    flinch: _reflex("Flinch", "A limb gives way to a fist, a weapon, a thrown prop or a wall")
    trip: _reflex("Trip", "Stumble when a foot is caught")
    halt: _reflex("Halt", "Stop in front of what blocks the way, and go on when it is clear")
    idle_action: pointer(
        bpy.types.Action, "Idle", "What it plays while it waits. Leave empty for a relaxed pose"
    )
    brace: _reflex("Brace", "Reach for the ground in a fall, and keep the head off it")
    terrain: _reflex("Terrain", "Fit a clip that was made on level ground to slopes and stairs")
    get_up: _reflex("Get Up", "Get up on its own hands and feet after a fall")
