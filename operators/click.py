"""A click on a simulated limb selects its body."""

import bpy
from bpy.types import Event, KeyMap, KeyMapItem

from ..addon.scene import cast
from ..addon.translations import CONTEXT
from ..addon.workspace import focus, joints, picking, typed
from ..addon.workspace.typed import Context, Returned

_keys: list[tuple[KeyMap, KeyMapItem]] = []


class SINEW_OT_select_body(bpy.types.Operator):
    """Select the simulated body under the pointer"""

    bl_idname, bl_label = "sinew.select_body", "Select Body"
    bl_options = {"UNDO", "INTERNAL"}
    bl_translation_context = CONTEXT

    def invoke(self, _context: bpy.types.Context, event: Event) -> Returned:
        context = typed.context()
        if context.mode not in ("OBJECT", "POSE") or event.type != _select_button(context):
            return {"PASS_THROUGH"}
        shown = [obj for obj in cast.characters(context.scene) if joints.shown_rig(obj) != obj]
        if not (shown and (spot := picking.under(context, event, shown))):
            return {"PASS_THROUGH"}
        # Where the limb is as animated, a control that lies on it comes first.
        if spot.armature.mode == "POSE" and spot.is_as_animated():
            where = event.mouse_region_x, event.mouse_region_y
            if "FINISHED" in bpy.ops.view3d.select(location=where, toggle=event.shift):
                return {"FINISHED"}
        focus.select_body(context, spot.armature, spot.bone, extend=event.shift)
        return {"FINISHED"}


def _select_button(context: Context) -> str:
    chosen = context.window_manager.keyconfigs.active
    return f"{getattr(chosen and chosen.preferences, 'select_mouse', 'LEFT')}MOUSE"


def register() -> None:
    if config := typed.context().window_manager.keyconfigs.addon:
        keymap = config.keymaps.new(name="3D View", space_type="VIEW_3D")
        add, name = keymap.keymap_items.new, SINEW_OT_select_body.bl_idname
        for shift in (False, True):
            _keys.append((keymap, add(name, "LEFTMOUSE", "CLICK", shift=shift)))
            _keys.append((keymap, add(name, "RIGHTMOUSE", "PRESS", shift=shift)))


def unregister() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)


CLASSES = (SINEW_OT_select_body,)
