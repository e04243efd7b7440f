"""`object.sinew.hold`: an empty that makes a bone hold something."""

import bpy

from .fields import integer, number, pointer, switch, text
from .renames import bone_chosen


def _is_armature(_settings: object, candidate: bpy.types.Object) -> bool:
    return candidate.type == "ARMATURE"


def _target_chosen(target: "HoldTarget", context: bpy.types.Context) -> None:
    """The empty goes with what is held."""
    bone_chosen(target, context)
    empty, held = target.id_data, target.object
    assert isinstance(empty, bpy.types.Object)
    if held and held not in (empty, empty.parent, *empty.children_recursive):
        empty.parent, empty.location = held, (0, 0, 0)


class HoldTarget(bpy.types.PropertyGroup):
    object: pointer(
        bpy.types.Object, "Holds", "A prop, another character or any object", update=_target_chosen
    )
    bone: text(
        "By",
        "The bone by which the other is held. Leave empty for the nearest",
        update=bone_chosen,
    )


class HoldSettings(bpy.types.PropertyGroup):
    character: pointer(
        bpy.types.Object, "Character", "Who holds", poll=_is_armature, update=bone_chosen
    )
    bone: text("Bone", "The bone that holds, usually a hand", update=bone_chosen)
    target: pointer(HoldTarget, "Target", "What is held")
    first: integer("From", "The frame on which it takes hold, or starts to reach", 1)
    lets_go: switch("Let Go", "End the hold on a frame. What is let go keeps its speed")
    last: integer("Until", "The frame on which it lets go", 1)
    length: number(
        "Rope", "The length of a rope between the two. At 0 there is none", 0, min=0, unit="LENGTH"
    )
    breaks_at: number(
        "Breaks At (N)",
        "The pull that breaks the hold. A person weighs about 700 N. At 0 it does not break",
        0,
        min=0,
    )
    drops: switch("Drop When Down", "Let go when the character is knocked down or goes limp")
    carries: switch("Both Hands", "Carry the prop in both hands, in front of the body")
    rope_of: pointer(bpy.types.Object, "Rope Of", "The hold whose rope this curve shows")


CLASSES = (HoldTarget, HoldSettings)
