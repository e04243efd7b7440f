"""The button that makes a game's set of reactions."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Event
from bpy_extras.io_utils import ExportHelper

from ..addon.reactions import reaction_steps
from ..addon.settings.fields import integer, switch
from ..addon.workspace import selection, typed
from ..addon.workspace.typed import Context, Returned
from .bake import Baking, Steps
from .base import OnCharacter
from .takes import file_kind


class SINEW_OT_reactions(ExportHelper, Baking):
    """Make hits, staggers, deaths and get-ups from the idle that is playing, for a game"""

    bl_idname, bl_label = "sinew.reactions", "Export Game Reactions"
    bl_options = {"REGISTER"}

    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    kind: file_kind()
    in_place: switch("In Place", "Leave out the root motion, so that the game moves the character")
    additive: switch("Additive Hits", "Write the hits as changes, to add on top of any other clip")
    seed: integer("Seed", "The same seed gives the same takes", 0, min=0)
    _is_from_browser = False

    @property
    def filename_ext(self) -> str:
        return f".{self.kind.lower()}"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return OnCharacter.obstacle(context) or super().obstacle(context)

    def invoke(self, context: bpy.types.Context, event: Event) -> Returned:  # type: ignore[override]
        self._is_from_browser = True
        ExportHelper.invoke(self, context, event)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> Returned:
        """A script needs the file at once."""
        is_from_browser, self._is_from_browser = self._is_from_browser, False
        return self.start(typed.context()) if is_from_browser else super().execute(context)

    def cancel(self, context: bpy.types.Context) -> None:
        if not self._is_from_browser:  # otherwise that was closed, and nothing has started
            super().cancel(context)

    def steps(self, context: Context, patience: float) -> Steps:
        armature, how = selection.the_character(context), (self.in_place, self.additive, self.seed)
        warnings = yield from reaction_steps(armature, self.filepath, *how, patience)
        self.tell("INFO", f'Saved "{Path(self.filepath).name}"')
        for warning in warnings:
            self.tell("WARNING", warning.text)


CLASSES = (SINEW_OT_reactions,)
