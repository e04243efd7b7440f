"""Making aircraft, and choosing what they shoot at."""

from typing import Any

from ..addon import api
from ..addon.errors import SinewError
from ..addon.settings.fields import integer
from .base import Operator


def _others(context: Any) -> list[Any]:
    """The selection, without the active object and what it carries."""
    own = {context.object, *context.object.children_recursive}
    return [obj for obj in context.selected_objects if obj not in own]


class _OnActiveObject(Operator):
    @classmethod
    def obstacle(cls, context: Any) -> str:
        if not context.object:
            return "Select the aircraft first"
        if context.object.library:
            return "The object is linked. Make it local, or a library override, first"
        return cls.objection(context.object.sinew.aircraft)

    @classmethod
    def objection(cls, settings: Any) -> str:
        """Why the button is disabled for an object with these settings, if it is."""
        return "" if settings.is_aircraft else "The active object is not an aircraft"


class SINEW_OT_make_aircraft(_OnActiveObject):
    """Make the active object an aircraft that aims itself at the other selected objects"""

    bl_idname = "sinew.make_aircraft"
    bl_label = "Make Aircraft"

    @classmethod
    def objection(cls, settings: Any) -> str:
        if settings.role != "NONE":
            return "This object is part of a bake. Select the aircraft itself"
        return "The active object is an aircraft already" if settings.is_aircraft else ""

    def run(self, context: Any) -> None:
        api.make_aircraft(context.object, _others(context))


class SINEW_OT_add_target(_OnActiveObject):
    """Add the other selected objects as targets, or an empty slot if there are none"""

    bl_idname = "sinew.add_target"
    bl_label = "Add Target"

    def run(self, context: Any) -> None:
        targets = context.object.sinew.aircraft.targets
        count = len(targets)
        api.make_aircraft(context.object, _others(context))
        if len(targets) == count:
            targets.add()


class SINEW_OT_remove_target(_OnActiveObject):
    """Stop attacking this target. Those after it move up by one number"""

    bl_idname = "sinew.remove_target"
    bl_label = "Remove Target"
    bl_options = {"UNDO", "INTERNAL"}

    number: integer("Number", "Which target to remove, counting from 1", 1, min=1)

    def run(self, context: Any) -> None:
        obj = context.object
        if self.number > len(obj.sinew.aircraft.targets):
            raise SinewError(f'"{obj.name}" has no target {self.number}.')
        try:
            obj.sinew.aircraft.targets.remove(self.number - 1)
        except TypeError as error:  # Blender keeps the items that an override inherits
            raise SinewError(
                f'That target of "{obj.name}" comes from its library. Empty its field instead.'
            ) from error


class SINEW_OT_clear_flight(_OnActiveObject):
    """Remove the baked flight and shots, and bring back the aircraft's own animation to edit it"""

    bl_idname = "sinew.clear_flight"
    bl_label = "Remove Flight"

    @classmethod
    def objection(cls, settings: Any) -> str:
        return "" if settings.own_state else "No flight has been baked for the active object"

    def run(self, context: Any) -> None:
        api.clear_flight(context.object)


class SINEW_OT_clear_aircraft(_OnActiveObject):
    """Make this an ordinary object again: remove its flight, its settings and the keys on them"""

    bl_idname = "sinew.clear_aircraft"
    bl_label = "Clear Aircraft"

    def run(self, context: Any) -> None:
        api.clear_aircraft(context.object)


CLASSES = (
    SINEW_OT_make_aircraft,
    SINEW_OT_add_target,
    SINEW_OT_remove_target,
    SINEW_OT_clear_flight,
    SINEW_OT_clear_aircraft,
)
