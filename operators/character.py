"""Set Up, Bake and Clear."""

from typing import Any

import bpy

from ..addon import api


class _Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        try:
            self.run(context)
        except api.SinewError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class SINEW_OT_setup(_Operator):
    """Give the active armature bodies and joints"""

    bl_idname, bl_label = "sinew.setup", "Set Up"

    def run(self, context: Any) -> None:
        api.setup(context.active_object)


class SINEW_OT_bake(_Operator):
    """Simulate the frame range and key the result"""

    bl_idname, bl_label = "sinew.bake", "Bake"

    def run(self, context: Any) -> None:
        api.bake(context.scene)


class SINEW_OT_clear(_Operator):
    """Remove all that Sinew added to the active armature"""

    bl_idname, bl_label = "sinew.clear", "Clear"

    def run(self, context: Any) -> None:
        api.clear(context.active_object)


CLASSES = (SINEW_OT_setup, SINEW_OT_bake, SINEW_OT_clear)
