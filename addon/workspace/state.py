"""`window_manager.sinew`: how the user works. It is neither saved nor undone."""

from typing import Any

import bpy

from ..settings.fields import choice, integer, pointer, switch
from . import selection


def redraw(_state: object = None, _context: object = None) -> None:
    manager: Any = bpy.context.window_manager
    for window in manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _active_row(_state: object) -> int:
    bone = selection.active_bone(bpy.context)
    return int(bone.id_data.pose.bones.find(bone.name)) if bone else -1


def _activate_row(_state: object, row: int) -> None:
    armature = selection.character(bpy.context)
    if armature and 0 <= row < len(armature.pose.bones):
        selection.select_bones(armature, [armature.pose.bones[row].name])
        redraw()


class WorkspaceState(bpy.types.PropertyGroup):
    body_row: integer("Body", "Click to select the bone", 0, get=_active_row, set=_activate_row)
    use_mirror: switch("Mirror", "Also edit the same bones on the other side of the body")
    show_overlay: switch("Overlay", "Draw the physics in the viewport", True, update=redraw)
    show_shapes: switch(
        "Shapes",
        "Draw the bodies: muscles green and turning red as they weaken, keyframed blue,"
        " pinned yellow",
        True,
        update=redraw,
    )
    show_marks: switch(
        "Pins, Hits, Contacts",
        "Mark the pins, the hits, and where the character is touched on this frame",
        True,
        update=redraw,
    )
    show_joints: choice(
        "Joints",
        "Which joints show their limits",
        [
            ("ALL", "All", "Every joint, and the selected ones larger. In playback, only those"),
            ("SELECTED", "Selected", "The joints of the selected bones"),
            ("NONE", "None", "No joints"),
        ],
        update=redraw,
    )
    handles: choice(
        "Handles",
        "What you can drag on the active bone, in Pose Mode",
        [
            ("LIMITS", "Limits", "Drag how far the joint bends, twists and swings"),
            ("JOINT", "Joint", "Drag the joint's position and axes"),
            ("SHAPE", "Shape", "Drag the size of the body's shape"),
            ("NONE", "None", "No handles"),
        ],
        update=redraw,
    )


def current() -> Any:
    manager: Any = bpy.context.window_manager
    return manager.sinew


def register() -> None:
    bpy.utils.register_class(WorkspaceState)
    bpy.types.WindowManager.sinew = pointer(WorkspaceState, "Sinew", "Physics settings")  # type: ignore[attr-defined]


def unregister() -> None:
    del bpy.types.WindowManager.sinew  # type: ignore[attr-defined]
    bpy.utils.unregister_class(WorkspaceState)
