"""Blender's own rigid bodies for a baked character."""

import bpy
from bpy.types import Event

from ..addon import api
from ..addon.native import has_rigid_bodies
from ..addon.scene import cast
from ..addon.settings.fields import integer, switch
from ..addon.translations import say
from ..addon.workspace import selection, typed
from ..addon.workspace.typed import Context, Returned
from .base import OnCharacter


class SINEW_OT_create_rigid_bodies(OnCharacter):
    """Add Blender rigid bodies that follow the baked character and knock over your own"""

    bl_idname, bl_label = "sinew.create_rigid_bodies", "Create Rigid Bodies"

    use_ragdoll: switch("Ragdoll", "Let Blender's rigid bodies take over the character, and fall")
    frame: integer("From Frame", "The last frame on which the character follows the bake", 1)

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if reason := super().obstacle(context):
            return reason
        return "" if cast.physics_rig(selection.the_character(context)) else say("Bake first")

    def invoke(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        self.frame = context.scene.frame_current
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        ragdoll_from = self.frame if self.use_ragdoll else None
        api.create_rigid_bodies(selection.the_character(context), ragdoll_from)


class SINEW_OT_remove_rigid_bodies(OnCharacter):
    """Remove the character's Blender rigid bodies, and keep its bake"""

    bl_idname, bl_label = "sinew.remove_rigid_bodies", "Remove Rigid Bodies"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if reason := super().obstacle(context):
            return reason
        return "" if has_rigid_bodies(selection.the_character(context)) else say("It has none")

    def run(self, context: Context) -> None:
        api.remove_rigid_bodies(selection.the_character(context))


CLASSES = (SINEW_OT_create_rigid_bodies, SINEW_OT_remove_rigid_bodies)
