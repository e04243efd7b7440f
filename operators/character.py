"""Setting a character up, directing it as a whole, and clearing it."""

from textwrap import shorten

import bpy
from bpy.types import Event, Object

from ..addon import api, settings
from ..addon.commands.clear import applied_actions
from ..addon.scene.bone_shapes import shrink_shapes
from ..addon.settings.fields import choice, switch
from ..addon.takes import stored
from ..addon.translations import say
from ..addon.workspace import focus, selection, typed
from ..addon.workspace.typed import Context, Returned, bones_of
from .base import OnCharacter, Operator


class SINEW_OT_setup(Operator):
    """Give the active armature bodies and joints. Pressing it again keeps your edits"""

    bl_idname, bl_label = "sinew.setup", "Set Up"

    reflexes: switch("Reflexes", "Turn its Reflexes on", True)
    falls: switch(
        "Falls",
        "If it has legs, turn Knock-Down on: it falls when it loses its balance, and gets up",
        True,
    )

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if selection.armature(context) else say("Select the character's armature")

    def run(self, context: Context) -> None:
        armature = selection.armature(context)
        assert armature
        asked = filter(self.properties.is_property_set, ("reflexes", "falls"))
        api.setup(armature, **{name: getattr(self, name) for name in asked})
        count = sum(settings.of(bone).is_body for bone in bones_of(armature))
        told = f'Set up "{armature.name}" with {count} bodies'
        if shrink_shapes(armature):
            told = f'Set up "{armature.name}", and shrank the bone shapes that hid it'
        self.tell("INFO", told)


class SINEW_OT_clear(Operator):
    """Remove the bake, takes, settings and hits of this character or prop. The animation stays"""

    bl_idname, bl_label = "sinew.clear", "Clear"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if context.object else say("Select the character's armature")

    def invoke(self, context: bpy.types.Context, event: Event) -> Returned:
        source = _meant(typed.context())
        takes = settings.of(typed.context().scene).takes
        names = [take.name for take in takes if source in stored.cast_of(take)]
        question = say('Delete the result, settings, hits and holds of "{name}"?', name=source.name)
        loss = say(
            "It is also deleted from these takes: {names}",
            names=shorten(", ".join(names), 40, placeholder="..."),
        )
        message = f"{question}\n{loss}" if names else question
        return typed.context().window_manager.invoke_confirm(
            self, event, message=message, confirm_text=say("Clear"), icon="WARNING", translate=False
        )

    def run(self, context: Context) -> None:
        source = _meant(context)
        is_other = source != context.object  # a baked copy, or a hit: those go
        is_applied = bool(applied_actions(source))
        api.clear(source)
        if is_other:
            selection.activate(context, source)
        if is_applied:
            self.tell("INFO", f'Cleared "{source.name}". It still plays the applied result')
        else:
            self.tell("INFO", f'Cleared "{source.name}". Its own animation is as it was')


def _meant(context: Context) -> Object:
    source = selection.armature(context) or selection.subject(context)
    assert source
    return source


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

    def run(self, context: Context) -> None:
        api.use_profile(selection.the_character(context), self.profile)


class SINEW_OT_select_source(OnCharacter):
    """Show and select your own rig, to pose it or to see its keys"""

    bl_idname, bl_label = "sinew.select_source", "Select My Rig"

    def run(self, context: Context) -> None:
        focus.select_source(context, selection.the_character(context))


CLASSES = (SINEW_OT_setup, SINEW_OT_clear, SINEW_OT_use_profile, SINEW_OT_select_source)
