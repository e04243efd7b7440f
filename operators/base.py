"""What Sinew's operators share: a reason for being disabled, and errors as messages."""

import bpy
from bpy.types import Object, PoseBone

from ..addon.errors import SinewError
from ..addon.translations import CONTEXT, retell, say
from ..addon.workspace import editing, selection, typed
from ..addon.workspace.typed import Context, Level, Returned


class Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}
    bl_translation_context = CONTEXT

    @classmethod
    def obstacle(cls, context: Context) -> str:
        """Why the button is disabled, if it is."""
        return ""

    def run(self, context: Context) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        if reason := cls.obstacle(typed.context()):
            cls.poll_message_set(retell(reason))
        return not reason

    def execute(self, _context: bpy.types.Context) -> Returned:
        try:
            self.run(typed.context())
        except SinewError as error:
            self.tell("ERROR", error)
            return {"CANCELLED"}
        return {"FINISHED"}

    def tell(self, level: Level, message: object) -> None:
        """Report an English message in the user's language."""
        self.report({level}, retell(str(message)))


class OnCharacter(Operator):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        if not (character := selection.character(context)):
            return say("Select an armature and press Set Up")
        if character.library:
            return say("The armature is linked. Make a library override of it first")
        return say("Leave Edit Mode first") if context.mode == "EDIT_ARMATURE" else ""


class OnBones(OnCharacter):
    """Works on the selected bones, and with Mirror on their twins."""

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if reason := super().obstacle(context):
            return reason
        character = selection.the_character(context)
        is_any = selection.active_bone(character) or selection.selected_bones(character)
        return "" if is_any else say("Select bones in Pose Mode, or a body in the list")

    def run(self, context: Context) -> None:
        armature = selection.the_character(context)
        self.run_on(armature, editing.chosen_bones(armature))

    def run_on(self, armature: Object, bones: list[PoseBone]) -> None:
        raise NotImplementedError


def names_of(bones: list[PoseBone]) -> list[str]:
    return [bone.name for bone in bones]
