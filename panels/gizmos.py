"""The handles on the active bone. Dragging one runs `sinew.drag`."""

from collections.abc import Sequence

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Matrix, Vector

from ..addon.workspace import handles, selection, typed
from .overlay import paint_dot

_RADIUS, _REACH = 5.5, 12  # pixels


class SINEW_GT_handle(bpy.types.Gizmo):
    bl_idname = "SINEW_GT_handle"

    def draw(self, _context: bpy.types.Context | None) -> None:
        radius = _RADIUS + 2 * self.is_highlight
        paint_dot(typed.context(), self.matrix_basis.translation, (*self.color[:], 1.0), radius)

    def test_select(
        self, _context: bpy.types.Context | None, location: Sequence[int] | None
    ) -> int:
        context = typed.context()
        assert context.region_data and location
        at = location_3d_to_region_2d(
            context.region, context.region_data, self.matrix_basis.translation
        )
        reach = _REACH * context.preferences.system.ui_scale
        return 0 if at and (at - Vector(location)).length < reach else -1


class SINEW_GGT_handles(bpy.types.GizmoGroup):
    bl_idname = "SINEW_GGT_handles"
    bl_label = "Sinew Handles"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, _context: bpy.types.Context | None) -> bool:
        context = typed.context()
        return context.mode == "POSE" and bool(selection.active_bone(selection.character(context)))

    def setup(self, _context: bpy.types.Context | None) -> None:
        for index in range(handles.MOST):
            gizmo = self.gizmos.new(SINEW_GT_handle.bl_idname)
            gizmo.use_draw_modal = True
            gizmo.target_set_operator("sinew.drag").handle = index

    def draw_prepare(self, _context: bpy.types.Context | None) -> None:
        shown = handles.of_active_bone(typed.context())
        for index, gizmo in enumerate(self.gizmos):
            gizmo.hide = index >= len(shown)
            if not gizmo.hide:
                gizmo.matrix_basis = Matrix.Translation(shown[index].position.tolist())
                gizmo.color = shown[index].color


CLASSES = (SINEW_GT_handle, SINEW_GGT_handles)
