"""`object.sinew.act`: an empty that tells a character what to do."""

import bpy

from .fields import choice, factor, integer, pointer, switch, text
from .renames import bone_chosen

KINDS = [
    ("LOOK", "Look", "Turn the head and chest to an object"),
    ("REACH", "Reach", "Put a hand on an object, or toward it"),
    ("GUARD", "Guard", "Shield the head from an object. On the ground, curl up"),
    ("CLUTCH", "Clutch", "Hold a part of its own body"),
    ("FALL", "Fall", "Go down on this frame, the way that the arrow points"),
    ("COLLAPSE", "Collapse", "Sink to the knees, fall over and stay down"),
    ("WRITHE", "Writhe", "Roll and squirm on the ground"),
    ("LIMP", "Limp", "Keep the weight off one leg, walking or standing"),
    ("DAZED", "Dazed", "Sway, and take small steps to stay up"),
]
LABELS = {kind: label for kind, label, _ in KINDS}
WITH_TARGET, WITH_BONE = {"LOOK", "REACH", "GUARD", "FALL"}, {"REACH", "CLUTCH", "LIMP"}


def _is_armature(_settings: object, candidate: bpy.types.Object) -> bool:
    return candidate.type == "ARMATURE"


class ActSettings(bpy.types.PropertyGroup):
    character: pointer(
        bpy.types.Object, "Character", "Who acts", poll=_is_armature, update=bone_chosen
    )
    kind: choice("Act", "What the character does", KINDS)
    first: integer("From", "The frame on which the act begins", 1)
    ends: switch("Ends", "End the act on a frame. Otherwise it lasts for the rest of the shot")
    last: integer("Until", "The frame on which the act ends", 1)
    amount: factor("Amount", "How much of the act it does", 1.0, keyable=True)
    target: pointer(
        bpy.types.Object, "Target", "What the act is aimed at. Leave empty for the act's own empty"
    )
    bone: text(
        "Bone",
        "The hand that reaches, the part that is clutched, or the leg that is spared. Leave empty"
        " for the nearer hand, the belly, or the left leg",
        update=bone_chosen,
    )
    manner: choice(
        "Manner",
        "How it goes down",
        [
            ("TRIPPED", "Tripped", "Fall over, land on the hands, and get up after Stay Down"),
            ("FAINTING", "Fainting", "Sway, fold at the knees, and lie until the act ends"),
            ("DEAD", "Dead", "Go limp at once, and lie until the act ends"),
        ],
    )
