"""Applying a result, and carrying a set-up to a file, another rig or the other side."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Event, Object
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..addon import presets, settings
from ..addon.apply import Options, apply_steps, why_not
from ..addon.errors import SinewError
from ..addon.scene.cast import source_of
from ..addon.settings.fields import choice, number, switch
from ..addon.translations import say
from ..addon.workspace import selection, typed
from ..addon.workspace.typed import Context, Returned
from .bake import Baking, Steps
from .base import Operator

_JSON_ONLY = StringProperty(default="*.json", options={"HIDDEN"})


class _OnArmature(Operator):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        armature = selection.armature(context)
        return cls.obstacle_on(context, armature) if armature else say("Select an armature")

    @classmethod
    def obstacle_on(cls, context: Context, armature: Object) -> str:
        return "" if settings.of(armature).is_character else say("Press Set Up first")

    def run(self, context: Context) -> None:
        armature = selection.armature(context)
        assert armature
        self.run_on(context, armature)

    def run_on(self, context: Context, armature: Object) -> None:
        raise NotImplementedError

    def tell_unmatched(self, armature: Object, unmatched: list[str]) -> None:
        if unmatched:
            self.tell("WARNING", f'"{armature.name}" lacks these bones: {", ".join(unmatched)}')


class SINEW_OT_apply(Baking):
    """Key the simulation on the rig's own controls, to polish it. Your action stays as it is"""

    bl_idname = "sinew.apply"
    bl_label = "Apply to Rig"
    bl_options = Operator.bl_options

    mode: choice(
        "As",
        "Where the keys go",
        [
            ("ACTION", "New Action", "A copy of the animation, with the simulation keyed in"),
            ("LAYER", "NLA Layer", "A track over the animation, which can be muted or blended"),
        ],
    )
    tolerance: number(
        "Tolerance (mm)",
        "Leave out keys as long as the skin moves no further than this. At 0 every frame is keyed",
        0.0,
        min=0.0,
        soft_max=20.0,
    )
    shared_frames: switch(
        "Shared Frames",
        "Keep the keys of all controls on the same frames, as poses to retime. Needs a tolerance",
    )
    override_constraints: switch(
        "Override Constraints",
        "Where the controls cannot reach, key the bone itself, and key its constraints off",
    )
    _is_from_dialog = False

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return why_not(selection.performer(context) or selection.armature(context))

    def invoke(self, _context: bpy.types.Context, event: Event) -> Returned:
        self._is_from_dialog = True
        return typed.context().window_manager.invoke_props_dialog(self)

    def execute(self, context: bpy.types.Context) -> Returned:
        """A script, or Adjust Last Operation, needs the result at once."""
        is_from_dialog, self._is_from_dialog = self._is_from_dialog, False
        return self.start(typed.context()) if is_from_dialog else super().execute(context)

    def steps(self, context: Context, patience: float) -> Steps:
        source = selection.performer(context) or selection.armature(context)
        assert source
        options = Options(self.tolerance, self.shared_frames, self.override_constraints)
        result = yield from apply_steps(source, self.mode == "LAYER", options)
        self.tell("INFO", str(result).splitlines()[0])
        for miss in reversed(result.unreached):  # the status bar shows the last
            self.tell("WARNING", miss.text)
        if result.advice:
            self.tell("WARNING", result.advice)

    def status(self, share: float | None) -> str:
        if share is None:
            return say("Apply cancelled")
        return say("Applying: {share:.0%}. Esc cancels", share=share)


class SINEW_OT_save_preset(ExportHelper, _OnArmature):  # type: ignore[misc]
    """Save this character's bodies, and your changes to them, as a file"""

    bl_idname = "sinew.save_preset"
    bl_label = "Save Preset"
    bl_options = {"REGISTER"}

    filename_ext = ".json"
    filter_glob: _JSON_ONLY
    filepath: StringProperty(name="File Path", subtype="FILE_PATH")

    def run_on(self, context: Context, armature: Object) -> None:
        presets.save_preset(armature, self.filepath)
        self.tell("INFO", f'Saved "{Path(self.filepath).name}"')


class SINEW_OT_load_preset(ImportHelper, _OnArmature):  # type: ignore[misc]
    """Give this character the set-up in a file, matching the bones by name"""

    bl_idname = "sinew.load_preset"
    bl_label = "Load Preset"

    filter_glob: _JSON_ONLY
    filepath: StringProperty(name="File Path", subtype="FILE_PATH")

    @classmethod
    def obstacle_on(cls, context: Context, armature: Object) -> str:
        return ""

    def run_on(self, context: Context, armature: Object) -> None:
        self.tell_unmatched(armature, presets.load_preset(armature, self.filepath))


class SINEW_OT_copy_setup(_OnArmature):
    """Give the other selected armatures the set-up of the active one, matching the bones by name"""

    bl_idname = "sinew.copy_setup"
    bl_label = "Copy Set-Up to Selected"

    @staticmethod
    def others(context: Context, armature: Object) -> list[Object]:
        selected = dict.fromkeys(map(source_of, context.selected_objects))
        return [other for other in selected if other.type == "ARMATURE" and other != armature]

    @classmethod
    def obstacle_on(cls, context: Context, armature: Object) -> str:
        alone = "" if cls.others(context, armature) else say("Also select the armatures to copy to")
        return super().obstacle_on(context, armature) or alone

    def run_on(self, context: Context, armature: Object) -> None:
        refusals = []
        others = self.others(context, armature)
        for other in others:
            try:
                self.tell_unmatched(other, presets.copy_setup(armature, other))
            except SinewError as error:
                refusals.append(error)
        if len(refusals) == len(others):
            raise refusals[0]
        for refusal in refusals:  # the rest were copied to, and that must be undoable
            self.tell("WARNING", refusal)


class SINEW_OT_mirror(_OnArmature):
    """Copy the settings of each bone on one side of the body to its twin on the other"""

    bl_idname = "sinew.mirror"
    bl_label = "Mirror Set-Up"

    side: choice(
        "Direction",
        "Which of the character's sides is copied",
        [
            ("LEFT", "Left to Right", "Copy the character's left side to its right"),
            ("RIGHT", "Right to Left", "Copy the character's right side to its left"),
        ],
    )

    def run_on(self, context: Context, armature: Object) -> None:
        self.tell("INFO", f"Bones changed: {len(presets.mirror(armature, self.side))}")


CLASSES = (
    SINEW_OT_apply,
    SINEW_OT_save_preset,
    SINEW_OT_load_preset,
    SINEW_OT_copy_setup,
    SINEW_OT_mirror,
)
