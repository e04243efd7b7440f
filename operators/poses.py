"""Adding, dragging and removing poses."""

import bpy
import numpy as np
from bpy.types import Event, Region, RegionView3D
from bpy_extras import view3d_utils as view

from ..addon import api, settings
from ..addon.commands.posing import FigureDrag
from ..addon.errors import SinewError
from ..addon.ragdoll.maths.rotation import Array
from ..addon.ragdoll.model.take import Diverged
from ..addon.scene import cast
from ..addon.scene.figures.making import remove_figure
from ..addon.translations import say
from ..addon.workspace import cues, picking, selection, typed
from ..addon.workspace.typed import Context, Returned
from .base import OnCharacter, Operator
from .hits import NAVIGATING

_TICK = 1 / 30  # seconds


class SINEW_OT_add_pose(OnCharacter):
    """Add a figure in the baked pose of this frame. Pose it, and later bakes pass through it"""

    bl_idname, bl_label = "sinew.add_pose", "Add Pose"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if reason := super().obstacle(context):
            return reason
        return "" if cast.physics_rig(selection.the_character(context)) else say("Bake first")

    def run(self, context: Context) -> None:
        figure = api.add_pose(selection.the_character(context), context.scene.frame_current)
        if context.mode == "POSE":
            bpy.ops.object.mode_set(mode="OBJECT")
        cues.choose(context, figure)


class SINEW_OT_drag_pose(Operator):
    """Drag the figure by any part. The rest follows, within its limits and out of the floor"""

    bl_idname, bl_label = "sinew.drag_pose", "Drag the Figure"
    bl_options = {"UNDO"}

    _held: Array | None = None  # where it was taken

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if not ((cue := cues.current(context)) and cast.is_figure(cue)):
            return say("Select the pose")
        if context.mode not in ("OBJECT", "POSE"):
            return say("Leave Edit Mode first")
        return "" if context.area and context.area.type == "VIEW_3D" else say("Use a 3D Viewport")

    def run(self, context: Context) -> None:
        raise SinewError(say("Dragging needs a mouse. In a script, use drag_pose"))

    def invoke(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        figure = cues.current(context)
        assert figure
        try:
            self._drag = FigureDrag(figure)
        except SinewError as error:
            self.tell("ERROR", error)
            return {"CANCELLED"}
        context.scene.frame_current = settings.of(figure).pose.frame
        context.window.cursor_modal_set("HAND")
        context.area.header_text_set(say("Drag any part of the figure. Enter or Esc ends"))
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        if event.type in ("ESC", "RET", "RIGHTMOUSE"):
            return self._end(context)
        if event.type == "LEFTMOUSE":
            self._held = None
            if event.value != "RELEASE":
                if not picking.is_in_view(context, event):  # on Bake, say
                    return self._end(context) | {"PASS_THROUGH"}
                self._take(context, event)
        elif self._held is not None and event.type == "MOUSEMOVE":
            self._to = np.array(
                view.region_2d_to_location_3d(*self._view(event), self._held.tolist())
            )
        elif self._held is not None and event.type == "TIMER":
            try:
                self._drag.pull(self._to)
            except Diverged:  # it stays as it last was
                self._held = None
        is_passed = event.type.startswith((*NAVIGATING, "MOUSEMOVE"))  # which lights up a button
        return {"PASS_THROUGH" if is_passed else "RUNNING_MODAL"}

    def cancel(self, _context: bpy.types.Context) -> None:
        context = typed.context()
        context.window_manager.event_timer_remove(self._timer)
        context.window.cursor_modal_restore()
        context.area.header_text_set(None)

    def _end(self, context: Context) -> Returned:
        self.cancel(context)
        return {"FINISHED"}

    def _take(self, context: Context, event: Event) -> None:
        self._region = picking.region_under(context, event)
        origin, way = (
            np.array(of(*self._view(event)))
            for of in (view.region_2d_to_origin_3d, view.region_2d_to_vector_3d)
        )
        if (held := self._drag.take_along(origin, way)) is not None:
            self._held = self._to = held

    def _view(self, event: Event) -> tuple[Region, RegionView3D, tuple[int, int]]:
        region = self._region
        assert isinstance(region.data, RegionView3D)
        return region, region.data, (event.mouse_x - region.x, event.mouse_y - region.y)


class SINEW_OT_remove_pose(Operator):
    """Remove this pose"""

    bl_idname, bl_label = "sinew.remove_pose", "Remove Pose"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if context.object and cast.is_figure(context.object) else say("Select the pose")

    def run(self, context: Context) -> None:
        assert context.object
        character = settings.of(context.object).pose.character
        remove_figure(context.object)
        if not context.view_layer.objects.active:
            selection.activate(context, character)


CLASSES = (SINEW_OT_add_pose, SINEW_OT_drag_pose, SINEW_OT_remove_pose)
