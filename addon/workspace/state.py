"""`window_manager.sinew`: how the user works. It is neither saved nor undone."""

import bpy

from ..settings.fields import choice, integer, pointer, switch
from . import cues, selection, typed
from .typed import bones_of, owner_of


def redraw(_state: object = None, _context: object = None) -> None:
    for window in typed.context().window_manager.windows:
        for area in window.screen.areas if window.screen else ():
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _active_row(_state: object) -> int:
    bone = selection.active_bone(selection.character(typed.context()))
    return bones_of(owner_of(bone)).find(bone.name) if bone else -1


def _activate_row(_state: object, row: int) -> None:
    armature = selection.character(typed.context())
    if armature and 0 <= row < len(bones_of(armature)):
        selection.select_bones(armature, [bones_of(armature)[row].name])
        redraw()


def _cue_row(_state: object) -> int:
    context = typed.context()
    cue = cues.current(context)
    return context.scene.objects.values().index(cue) if cue else -1


def _choose_cue(_state: object, row: int) -> None:
    context = typed.context()
    if 0 <= row < len(context.scene.objects):
        cue = context.scene.objects[row]
        cues.choose(context, cue)
        context.scene.frame_set(cues.frame_of(cue))
        redraw()


class WorkspaceState(bpy.types.PropertyGroup):
    cue_row: integer("Event", "Click to go to it and edit it", 0, get=_cue_row, set=_choose_cue)
    body_row: integer("Body", "Click to select the bone", 0, get=_active_row, set=_activate_row)
    use_mirror: switch("Mirror", "Also edit the same bones on the other side of the body")
    show_overlay: switch("Overlay", "Draw the physics in the viewport", True, update=redraw)
    show_shapes: switch(
        "Shapes",
        "Draw the bodies: muscles green and turning red as they go limp, keyframed blue,"
        " pinned yellow",
        True,
        update=redraw,
    )
    show_limbs: switch(
        "Legs, Arms, Head",
        "Draw what Set Up found: legs in purple, arms in pink, and the head as a purple dot",
        True,
        update=redraw,
    )
    show_marks: switch(
        "Pins, Hits, Contacts",
        "Mark the pins, the hits, and where the character is touched on this frame",
        True,
        update=redraw,
    )
    show_balance: switch(
        "Center of Mass, Steps",
        "Mark the center of mass over the feet, and the steps that it is about to take by itself",
        True,
        update=redraw,
    )
    show_colliders: switch(
        "Colliders, Props",
        "Mark the corners of colliders in orange, and those of props in blue",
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


def current() -> WorkspaceState:
    own: WorkspaceState = bpy.context.window_manager.sinew  # type: ignore[union-attr]
    return own


def register() -> None:
    bpy.utils.register_class(WorkspaceState)
    bpy.types.WindowManager.sinew = pointer(WorkspaceState, "Sinew", "Physics settings")  # type: ignore[attr-defined]


def unregister() -> None:
    del bpy.types.WindowManager.sinew  # type: ignore[attr-defined]
    bpy.utils.unregister_class(WorkspaceState)
