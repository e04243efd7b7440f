"""The list of a character's own get-up actions."""

from ..addon import settings
from ..addon.errors import SinewError
from ..addon.settings.fields import integer
from ..addon.workspace import selection
from ..addon.workspace.typed import Context
from .base import OnCharacter


class SINEW_OT_add_get_up_action(OnCharacter):
    """Name an action of your own in which this character gets up from the ground"""

    bl_idname = "sinew.add_get_up_action"
    bl_label = "Add Get-Up Action"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        settings.of(selection.the_character(context)).get_up_actions.add()


class SINEW_OT_remove_get_up_action(OnCharacter):
    """Take this action off the list. The action itself is kept"""

    bl_idname = "sinew.remove_get_up_action"
    bl_label = "Remove Get-Up Action"
    bl_options = {"UNDO", "INTERNAL"}

    number: integer("Number", "Which action to remove, counting from 1", 1, min=1)

    def run(self, context: Context) -> None:
        armature = selection.the_character(context)
        entries = settings.of(armature).get_up_actions
        if self.number > len(entries):
            raise SinewError(f'"{armature.name}" has no get-up action {self.number}')
        try:
            entries.remove(self.number - 1)
        except TypeError:  # Blender keeps the entries that an override inherits
            entries[self.number - 1].action = None


CLASSES = (SINEW_OT_add_get_up_action, SINEW_OT_remove_get_up_action)
