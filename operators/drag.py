"""Dragging a handle in the viewport."""

import math

import bpy
import numpy as np
from bpy.types import Event, OperatorProperties, Property
from bpy_extras.view3d_utils import region_2d_to_location_3d
from mathutils import Vector

from ..addon import settings
from ..addon.ragdoll.maths.rotation import Array
from ..addon.settings.bone import BoneSettings
from ..addon.settings.fields import integer
from ..addon.translations import CONTEXT, say
from ..addon.workspace import editing, handles, selection, typed
from ..addon.workspace.typed import Context, Returned


def on_screen(context: Context, points: Array) -> Array:
    """Pixels in the region, of points in the world."""
    assert context.region_data
    matrix, region = np.array(context.region_data.perspective_matrix), context.region
    clip = points @ matrix[:, :3].T + matrix[:, 3]
    shares = (1 + clip[..., :2] / np.maximum(clip[..., 3:], 1e-9)) / 2
    return np.asarray(shares * (region.width, region.height))


class SINEW_OT_drag(bpy.types.Operator):
    """Drag to change this setting. Esc puts it back"""

    bl_idname, bl_label = "sinew.drag", "Drag Handle"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}
    bl_translation_context = CONTEXT

    handle: integer("Handle", "Which of the active bone's handles is dragged", 0, min=0)

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: OperatorProperties) -> str:
        for handle in handles.of_active_bone(typed.context())[properties.get("handle", 0) :][:1]:
            return say(BoneSettings.bl_rna.properties[handle.setting].description)
        return ""

    def invoke(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        shown, bone = (
            handles.of_active_bone(context),
            selection.active_bone(selection.character(context)),
        )
        if not (context.region_data and bone and self.handle < len(shown)):
            return {"CANCELLED"}
        self._held, self._bone = shown[self.handle], bone
        self._amount = self._held.amount
        # Depending on the keymap, a drag starts at the press or some pixels after it.
        pressed = np.array([event.mouse_x, event.mouse_y])
        if event.value == "CLICK_DRAG":
            pressed = np.array([event.mouse_prev_press_x, event.mouse_prev_press_y])
        corner = np.array([context.region.x, context.region.y])
        self._grip = on_screen(context, self._held.position) - (pressed - corner)
        self._before = np.array(getattr(settings.of(self._bone), self._held.setting)).tolist()
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        own, setting = settings.of(self._bone), self._held.setting
        context.area.tag_redraw()
        if event.type in ("ESC", "RIGHTMOUSE"):
            setattr(own, setting, self._before)
            context.area.header_text_set(None)
            return {"CANCELLED"}
        if event.type not in ("MOUSEMOVE", "LEFTMOUSE"):
            return {"RUNNING_MODAL"}
        pointer = self._grip + np.array([event.mouse_region_x, event.mouse_region_y])
        setattr(own, setting, self._held.value(self._follow(context, pointer)))
        if event.type == "LEFTMOUSE":
            editing.spread(self._bone, setting)
            context.area.header_text_set(None)
            return {"FINISHED"}
        context.area.header_text_set(self._reading(own.bl_rna.properties[setting]))
        return {"RUNNING_MODAL"}

    def _follow(self, context: Context, pointer: Array) -> Vector | float:
        held = self._held
        if not held.rail:
            assert context.region_data
            view = context.region, context.region_data
            place: Vector = region_2d_to_location_3d(
                *view, pointer.tolist(), held.position.tolist()
            )
            return place
        self._amount = held.slide(self._amount, lambda points: on_screen(context, points), pointer)
        return float(self._amount)

    def _reading(self, field: Property) -> str:
        if not self._held.rail:
            return say(field.name)
        is_angle = field.unit == "ROTATION"
        shown = f"{math.degrees(self._amount):.0f}°" if is_angle else f"{self._amount:.2f}"
        return f"{say(field.name)}: {shown}"


CLASSES = (SINEW_OT_drag,)
