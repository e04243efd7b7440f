"""Setting a character up, directing it as a whole, and clearing it."""

from typing import Any

import bpy
from mathutils import Vector

from ..addon import api
from ..addon.scene.curves import remove_action
from ..addon.settings.fields import choice, switch
from ..addon.translations import say
from ..addon.workspace import selection
from .base import OnBones, OnCharacter, Operator


class SINEW_OT_setup(Operator):
    """Give the active armature bodies and joints. Pressing it again keeps your edits"""

    bl_idname, bl_label = "sinew.setup", "Set Up"

    reflexes: switch("Reflexes", "Turn its Reflexes on")

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return "" if selection.armature(context) else say("Select the character's armature")

    def run(self, context: Any) -> None:
        api.setup(selection.armature(context), self.reflexes)


class SINEW_OT_clear(Operator):
    """Remove the bake, the settings and the hits of this character or prop. The animation stays"""

    bl_idname, bl_label = "sinew.clear", "Clear"

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return "" if context.object else say("Select the character's armature")

    def run(self, context: Any) -> None:
        source = selection.armature(context) or selection.subject(context)
        api.clear(source)
        if not context.view_layer.objects.active:  # it was the baked copy
            selection.activate(context, source)


class SINEW_OT_use_profile(OnCharacter):
    """Set the mode, strength and looseness of every body at once"""

    bl_idname, bl_label = "sinew.use_profile", "Use Profile"

    profile: choice(
        "Profile",
        "How the whole character carries itself",
        [
            ("STIFF", "Stiff", "Follow the animation exactly until something is in the way"),
            ("RELAXED", "Relaxed", "A little lag in the arms and the back"),
            ("DRUNK", "Drunk", "Weak, swaying and late"),
            ("DEAD", "Dead", "Limp all over"),
            ("SECONDARY", "Secondary Motion", "Hips and legs as animated, while the rest swings"),
        ],
    )

    def run(self, context: Any) -> None:
        api.use_profile(selection.character(context), self.profile)


class SINEW_OT_add_hit(OnBones):
    """Strike the active bone on this frame, the way you are looking. Turn the arrow to aim it"""

    bl_idname, bl_label = "sinew.add_hit", "Add Hit"

    def run(self, context: Any) -> None:
        armature, view = selection.character(context), context.region_data
        bone = selection.active_bone(context) or selection.selected_bones(armature)[0]
        direction = view.view_rotation @ Vector((0, 0, -1)) if view else Vector((0, 1, 0))
        api.add_hit(armature, bone.name, context.scene.frame_current, direction[:])


class SINEW_OT_remove_hit(Operator):
    """Remove this hit"""

    bl_idname, bl_label = "sinew.remove_hit", "Remove Hit"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        is_hit = context.object and context.object.sinew.hit.character
        return "" if is_hit else say("Select the hit's arrow")

    def run(self, context: Any) -> None:
        arrow, struck = context.object, context.object.sinew.hit.character
        if arrow.type == "EMPTY" and not arrow.children:
            remove_action(arrow)
            bpy.data.objects.remove(arrow)
        else:
            arrow.sinew.property_unset("hit")
        if not context.view_layer.objects.active:
            selection.activate(context, struck)


CLASSES = (
    SINEW_OT_setup,
    SINEW_OT_clear,
    SINEW_OT_use_profile,
    SINEW_OT_add_hit,
    SINEW_OT_remove_hit,
)
