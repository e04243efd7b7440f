"""`action.sinew`: what an action made by Apply remembers of the animation that it replaced."""

import bpy

from .fields import pointer, switch, text


class ActionSettings(bpy.types.PropertyGroup):
    is_result: switch(
        "Applied Result",
        "A bake uses your original animation, and not this action."
        " Turn off to simulate this action itself",
    )
    original: pointer(bpy.types.Action, "Original", "The action that this one replaced")
    original_slot: text("Original Slot", "The slot through which that action played")
    unkeyed: text("Unkeyed Pose", "The values that the channels keyed here had before")
    fingerprint: text("Fingerprint", "Tells whether the keys have been edited since Apply")


def register() -> None:
    bpy.utils.register_class(ActionSettings)
    bpy.types.Action.sinew = pointer(ActionSettings, "Sinew", "What Apply remembers")  # type: ignore[attr-defined]


def unregister() -> None:
    del bpy.types.Action.sinew  # type: ignore[attr-defined]
    bpy.utils.unregister_class(ActionSettings)
