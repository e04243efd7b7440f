"""Adding and removing hits."""

import bpy
from bpy.types import Event, Object
from bpy_extras.view3d_utils import region_2d_to_location_3d

from ..addon import api, settings
from ..addon.commands.directing import remove_cue
from ..addon.scene import cast
from ..addon.translations import say
from ..addon.workspace import aiming, cues, picking, selection, typed
from ..addon.workspace.picking import Spot
from ..addon.workspace.typed import Context, Returned
from .base import OnBones, Operator

NAVIGATING = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD")
_CLICK = 0.03  # sizes: a shorter drag gives no direction


def _strike(context: Context, armature: Object, bone: str) -> Object:
    way = aiming.across(context.region_data)
    arrow = api.add_hit(armature, bone, context.scene.frame_current, way[:])
    aiming.move_to_shown(arrow)
    return arrow


class SINEW_OT_add_hit(OnBones):
    """Strike the selected body on this frame, from your left. Turn the arrow to aim it"""

    bl_idname, bl_label = "sinew.add_hit", "Add Hit"

    def run(self, context: Context) -> None:
        armature = selection.the_character(context)
        bone = selection.active_bone(armature) or selection.selected_bones(armature)[0]
        cues.remember(_strike(context, armature, bone.name))


class SINEW_OT_drag_hit(Operator):
    """Press on the character's skin, and drag the way that it is pushed. Further is harder"""

    bl_idname, bl_label = "sinew.drag_hit", "Drag a Hit"
    bl_options = {"UNDO"}

    _held: tuple[Spot, Object] | None = None  # where the drag began, and its arrow

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if not cast.characters(context.scene):
            return say("Select an armature and press Set Up")
        if context.mode not in ("OBJECT", "POSE"):
            return say("Leave Edit Mode first")
        return "" if context.area and context.area.type == "VIEW_3D" else say("Use a 3D Viewport")

    def run(self, context: Context) -> None:
        raise api.SinewError(say("Dragging needs a mouse. In a script, use add_hit"))

    def invoke(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(say("Press on the skin, and drag. Esc cancels"))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        is_button = event.type == "LEFTMOUSE"
        if not self._held:
            if not picking.is_in_view(context, event):
                if is_button and event.value == "PRESS":  # on another button
                    self.cancel(context)
                    return {"CANCELLED", "PASS_THROUGH"}
                return {"PASS_THROUGH" if event.type == "MOUSEMOVE" else "RUNNING_MODAL"}
            if event.type == "MOUSEMOVE" or (is_button and event.value == "PRESS"):
                self._aim(context, event, is_button)
            return {"PASS_THROUGH" if event.type.startswith(NAVIGATING) else "RUNNING_MODAL"}
        self._drag(context, event, *self._held)
        if not (is_button and event.value == "RELEASE"):
            return {"RUNNING_MODAL"}
        cues.choose(context, self._held[1])
        self._held = None
        self.cancel(context)
        return {"FINISHED"}

    def cancel(self, _context: bpy.types.Context) -> None:
        context = typed.context()
        if self._held:
            remove_cue(self._held[1], "hit")
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        context.area.header_text_set(None)

    def _aim(self, context: Context, event: Event, is_pressed: bool) -> None:
        spot = picking.under(context, event, cast.characters(context.scene))
        context.area.header_text_set(spot.bone if spot else "")
        if spot and is_pressed:
            self._region = picking.region_under(context, event)
            with bpy.context.temp_override(region=self._region):
                arrow = _strike(context, spot.armature, spot.bone)
            arrow.location = spot.point
            self._held = spot, arrow

    def _drag(self, context: Context, event: Event, spot: Spot, arrow: Object) -> None:
        region = self._region
        assert region.data
        pointer = event.mouse_x - region.x, event.mouse_y - region.y
        end = region_2d_to_location_3d(region, region.data, pointer, spot.point)
        if (end - spot.point).length > _CLICK * spot.size:
            aiming.draw_out(arrow, spot.point, end, spot.size)
        context.area.header_text_set(f"{spot.bone}: {settings.of(arrow).hit.speed:.1f} m/s")


class SINEW_OT_remove_hit(Operator):
    """Remove this hit"""

    bl_idname, bl_label = "sinew.remove_hit", "Remove Hit"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str:
        is_hit = context.object and settings.of(context.object).hit.character
        return "" if is_hit else say("Select the hit's arrow")

    def run(self, context: Context) -> None:
        assert context.object
        struck = settings.of(context.object).hit.character
        remove_cue(context.object, "hit")
        if not context.view_layer.objects.active:
            selection.activate(context, struck)


CLASSES = (SINEW_OT_add_hit, SINEW_OT_drag_hit, SINEW_OT_remove_hit)
