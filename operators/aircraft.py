"""Making aircraft, and choosing what they shoot at."""

from bpy.types import Object

from ..addon import api, settings
from ..addon.errors import SinewError
from ..addon.settings.aircraft import AircraftSettings
from ..addon.settings.fields import integer
from ..addon.workspace import selection
from ..addon.workspace.typed import Context
from .base import Operator


def _others(context: Context, aircraft: Object) -> list[Object]:
    """The selection, without the aircraft and what it carries."""
    own = {aircraft, *aircraft.children_recursive, context.object}
    return [obj for obj in context.selected_objects if obj not in own]


class _OnAircraft(Operator):
    @classmethod
    def chosen(cls, context: Context) -> Object | None:
        return selection.aircraft(context) or context.object

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if not (obj := cls.chosen(context)):
            return "Select the aircraft first"
        if obj.library:
            return "The object is linked. Make it local, or a library override, first"
        return cls.objection(settings.of(obj).aircraft)

    @classmethod
    def objection(cls, own: AircraftSettings) -> str:
        """Why the button is disabled for an object with these settings, if it is."""
        return "" if own.is_aircraft else "The active object is not an aircraft"

    def run(self, context: Context) -> None:
        obj = self.chosen(context)
        assert obj
        self.run_on(context, obj)

    def run_on(self, context: Context, obj: Object) -> None:
        raise NotImplementedError


class SINEW_OT_make_aircraft(_OnAircraft):
    """Make the active object an aircraft that aims itself at the other selected objects"""

    bl_idname = "sinew.make_aircraft"
    bl_label = "Make Aircraft"

    @classmethod
    def chosen(cls, context: Context) -> Object | None:
        return context.object

    @classmethod
    def objection(cls, own: AircraftSettings) -> str:
        if own.role != "NONE":
            return "This object is part of a bake. Select the aircraft itself"
        return "The active object is an aircraft already" if own.is_aircraft else ""

    def run_on(self, context: Context, obj: Object) -> None:
        api.make_aircraft(obj, _others(context, obj))


class SINEW_OT_add_target(_OnAircraft):
    """Add the other selected objects as targets, or an empty slot if there are none"""

    bl_idname = "sinew.add_target"
    bl_label = "Add Target"

    def run_on(self, context: Context, obj: Object) -> None:
        targets = settings.of(obj).aircraft.targets
        count = len(targets)
        api.make_aircraft(obj, _others(context, obj))
        if len(targets) == count:
            targets.add()


class SINEW_OT_remove_target(_OnAircraft):
    """Stop attacking this target. Those after it move up by one number"""

    bl_idname = "sinew.remove_target"
    bl_label = "Remove Target"
    bl_options = {"UNDO", "INTERNAL"}

    number: integer("Number", "Which target to remove, counting from 1", 1, min=1)

    def run_on(self, context: Context, obj: Object) -> None:
        if self.number > len(settings.of(obj).aircraft.targets):
            raise SinewError(f'"{obj.name}" has no target {self.number}.')
        try:
            settings.of(obj).aircraft.targets.remove(self.number - 1)
        except TypeError as error:  # Blender keeps the items that an override inherits
            raise SinewError(
                f'That target of "{obj.name}" comes from its library. Empty its field instead.'
            ) from error


class SINEW_OT_clear_flight(_OnAircraft):
    """Remove the baked flight and shots, and bring back the aircraft's own animation to edit it"""

    bl_idname = "sinew.clear_flight"
    bl_label = "Remove Flight"

    @classmethod
    def objection(cls, own: AircraftSettings) -> str:
        return "" if own.own_state else "No flight has been baked for the active object"

    def run_on(self, context: Context, obj: Object) -> None:
        api.clear_flight(obj)


class SINEW_OT_clear_aircraft(_OnAircraft):
    """Make this an ordinary object again: remove its flight, its settings and the keys on them"""

    bl_idname = "sinew.clear_aircraft"
    bl_label = "Clear Aircraft"

    def run_on(self, context: Context, obj: Object) -> None:
        api.clear_aircraft(obj)


CLASSES = (
    SINEW_OT_make_aircraft,
    SINEW_OT_add_target,
    SINEW_OT_remove_target,
    SINEW_OT_clear_flight,
    SINEW_OT_clear_aircraft,
)
