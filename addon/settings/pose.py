"""`object.sinew.pose`: a figure whose pose a character passes through."""

import bpy

from .fields import integer, pointer, seconds


def _is_armature(_settings: object, candidate: bpy.types.Object) -> bool:
    return candidate.type == "ARMATURE"


class PoseSettings(bpy.types.PropertyGroup):
    character: pointer(bpy.types.Object, "Character", "Who takes this pose", poll=_is_armature)
    frame: integer("Frame", "The frame on which the character is in this pose", 1)
    lead_in: seconds(
        "Lead-In", "How long it takes to get into the pose. What comes before stays as it is", 0.8
    )
