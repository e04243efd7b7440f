"""Keeping, choosing, varying and exporting takes."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Event, Object
from bpy_extras.io_utils import ExportHelper

from ..addon import api, settings
from ..addon.apply import why_not
from ..addon.settings.fields import choice, switch, text
from ..addon.settings.scene import SceneSettings
from ..addon.takes import search, stored, varying
from ..addon.translations import say
from ..addon.workspace import live, selection, typed
from ..addon.workspace.typed import Context, Returned
from .bake import Baking, Steps
from .base import OnCharacter


def _own(context: Context) -> SceneSettings:
    return settings.of(context.scene)


def file_kind() -> object:
    kinds = [
        ("GLB", "glTF Binary", "For Godot, three.js and most other engines"),
        ("FBX", "FBX", "For Unity and Unreal"),
    ]
    return choice("Format", "The kind of file", kinds)


class _OnResult(OnCharacter):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return super().obstacle(context) or (
            "" if stored.is_baked(selection.the_character(context)) else say("Bake first")
        )


class _OnTake(OnCharacter):
    take: StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # by default, the selected one

    @classmethod
    def obstacle(cls, context: Context) -> str:
        own = _own(context)
        is_any = 0 <= own.take_row < len(own.takes)
        return super().obstacle(context) or ("" if is_any else say("Select a take"))

    def chosen(self, context: Context) -> str:
        return str(self.take or _own(context).takes[_own(context).take_row].name)

    def run(self, context: Context) -> None:
        self.run_on(context, selection.the_character(context), self.chosen(context))

    def run_on(self, context: Context, armature: Object, name: str) -> None:
        raise NotImplementedError


class SINEW_OT_keep_take(_OnResult):
    """Keep the result of the whole shot through later bakes, with the settings that made it"""

    bl_idname, bl_label = "sinew.keep_take", "Keep Take"

    def run(self, context: Context) -> None:
        api.keep_take(selection.the_character(context))


class SINEW_OT_show_take(_OnTake):
    """Play this take in the place of the present result"""

    bl_idname, bl_label = "sinew.show_take", "Show Take"

    def run_on(self, context: Context, armature: Object, name: str) -> None:
        api.show_take(armature, name)
        live.settle()


class SINEW_OT_ghost_take(_OnTake):
    """Show this take as a see-through ghost, beside the one that plays"""

    bl_idname, bl_label = "sinew.ghost_take", "Ghost"

    def run_on(self, context: Context, armature: Object, name: str) -> None:
        is_on = stored.find(stored.home_of(armature), name).is_ghost
        api.ghost_take(armature, None if is_on else name)


class SINEW_OT_rename_take(_OnTake):
    """Rename the selected take. Its clip in an export has the same name"""

    bl_idname, bl_label = "sinew.rename_take", "Rename Take"
    bl_options, bl_property = {"UNDO"}, "new_name"

    new_name: text("Name", "The take's new name")

    def invoke(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        self.new_name = self.chosen(context)
        return context.window_manager.invoke_props_dialog(self)

    def run_on(self, context: Context, armature: Object, name: str) -> None:
        api.rename_take(armature, name, self.new_name)


class SINEW_OT_delete_take(_OnTake):
    """Delete the selected take. What is playing stays"""

    bl_idname, bl_label = "sinew.delete_take", "Delete Take"

    def run_on(self, context: Context, armature: Object, name: str) -> None:
        api.delete_take(armature, name)


class SINEW_OT_restore_take(_OnTake):
    """Put back the hits and settings that made the selected take, to work on from there"""

    bl_idname, bl_label = "sinew.restore_take", "Restore Settings"

    def run_on(self, context: Context, armature: Object, name: str) -> None:
        if gone := api.restore_take(armature, name):
            self.tell("WARNING", f'"{name}" also used these, which are gone: {", ".join(gone)}')


class SINEW_OT_apply_take(_OnTake):
    """Show the selected take, and key it on each character and prop in it"""

    bl_idname, bl_label = "sinew.apply_take", "Apply Take"

    def run_on(self, context: Context, armature: Object, name: str) -> None:
        sources = stored.playable(stored.find(stored.home_of(armature), name))
        if reason := next(filter(None, map(why_not, sources)), ""):
            raise api.SinewError(reason)
        api.show_take(armature, name)
        for source in sorted(sources, key=lambda source: not source.pose):  # they may carry props
            applied = api.apply(source)
            self.tell("INFO", str(applied).splitlines()[0])
            for miss in reversed(applied.unreached):
                self.tell("WARNING", miss.text)
        live.settle()


class _Varying(Baking):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return OnCharacter.obstacle(context) or super().obstacle(context)


class SINEW_OT_vary(_Varying):
    """Bake and keep several takes, each a little different. Your settings stay as they are"""

    bl_idname, bl_label = "sinew.vary", "Bake Variations"

    def steps(self, context: Context, patience: float) -> Steps:
        own = _own(context).variations
        options = own.count, own.seed, own.amount, own.compass, own.mark
        result = yield from varying.vary_steps(selection.the_character(context), *options, patience)
        self.report({"INFO"}, say("Takes kept: {count}", count=len(result)))


class SINEW_OT_land_on(_Varying):
    """Turn and scale the character's hits until it ends on the mark, and keep that take"""

    bl_idname, bl_label = "sinew.land_on", "Land on Mark"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        has_mark = _own(context).variations.mark
        return super().obstacle(context) or ("" if has_mark else say("Select an empty as the Mark"))

    def steps(self, context: Context, patience: float) -> Steps:
        own = _own(context).variations
        result = yield from search.land_steps(
            selection.the_character(context), own.mark, own.seed, patience=patience
        )
        told = say("Ends {miss:.2f} m from the mark. Bakes: {bakes}", **vars(result))
        self.report({"INFO" if result.miss <= search.NEAR else "WARNING"}, told)


class SINEW_OT_export(ExportHelper, _OnResult):  # type: ignore[misc]
    """Write the character for a game engine: one file, with a clip for each take"""

    bl_idname, bl_label = "sinew.export", "Export Clips"
    bl_options = {"REGISTER"}

    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    kind: file_kind()
    only_selected: switch("Only Selected Take", "Leave the other takes out")
    root_motion: switch(
        "Root Motion", "Put travel and heading on the root bone, which is added if there is none"
    )
    trim: switch("Trim to Rest", "End each clip where the body comes to rest")

    @property
    def filename_ext(self) -> str:
        return f".{self.kind.lower()}"

    def run(self, context: Context) -> None:
        own = _own(context)
        chosen = own.takes.keys()[own.take_row :][:1] if self.only_selected else ()
        armature = selection.the_character(context)
        warnings = api.export(armature, self.filepath, chosen, self.root_motion, self.trim)
        self.tell("INFO", f'Saved "{Path(self.filepath).name}"')
        for warning in warnings:
            self.tell("WARNING", warning.text)


CLASSES = (
    *(SINEW_OT_keep_take, SINEW_OT_show_take, SINEW_OT_ghost_take, SINEW_OT_rename_take),
    *(SINEW_OT_delete_take, SINEW_OT_restore_take, SINEW_OT_apply_take),
    *(SINEW_OT_vary, SINEW_OT_land_on, SINEW_OT_export),
)
