"""What Sinew's operators share: a reason for being disabled, and errors as messages."""

from typing import Any

import bpy

from ..addon.errors import SinewError
from ..addon.translations import CONTEXT, retell, say
from ..addon.workspace import editing, selection


class Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}
    bl_translation_context = CONTEXT

    @classmethod
    def obstacle(cls, context: Any) -> str:
        """Why the button is disabled, if it is."""
        return ""

    def run(self, context: Any) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(retell(reason))
        return not reason

    def execute(self, context: Any) -> set[Any]:
        try:
            self.run(context)
        except SinewError as error:
            self.tell("ERROR", error)
            return {"CANCELLED"}
        return {"FINISHED"}

    def tell(self, level: Any, message: object) -> None:
        """Report an English message in the user's language."""
        self.report({level}, retell(str(message)))


class OnCharacter(Operator):
    @classmethod
    def obstacle(cls, context: Any) -> str:
        if not selection.character(context):
            return say("Select an armature and press Set Up")
        if selection.character(context).library:
            return say("The armature is linked. Make a library override of it first")
        return say("Leave Edit Mode first") if context.mode == "EDIT_ARMATURE" else ""


class OnBones(OnCharacter):
    """Works on the selected bones, and with Mirror on their twins."""

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if reason := super().obstacle(context):
            return reason
        is_any = selection.active_bone(context) or selection.selected_bones(
            selection.character(context)
        )
        return "" if is_any else say("Select bones in Pose Mode, or a body in the list")

    def run(self, context: Any) -> None:
        armature = selection.character(context)
        self.run_on(armature, editing.chosen_bones(armature))

    def run_on(self, armature: Any, bones: list[Any]) -> None:
        raise NotImplementedError


def names_of(bones: list[Any]) -> list[str]:
    return [bone.name for bone in bones]
