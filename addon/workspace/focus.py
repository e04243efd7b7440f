"""Lets a character's two rigs act as one: the rig that is shown is the one that is selected.

Under Simulated the user's own rig is hidden, unless it is being posed or has just been picked. Only
a window does this, from a timer, so that a script can still select the rig that it has baked.
"""

from typing import NamedTuple

import bpy
from bpy.types import Object

from .. import settings
from ..scene import cast
from ..scene.write import handover, view
from . import background, selection, typed
from .typed import Context


class _Situation(NamedTuple):
    active: int  # a `session_uid`
    mode: str
    is_simulated: bool


_last: _Situation | None = None


def notice() -> None:
    background.start(tick)


def forget() -> None:
    """Forget the active object: after an undo or a load, the user has not just picked it."""
    global _last
    _last = None
    background.stop(tick)


def tick() -> float | None:
    if background.is_user_busy():
        return 0.1
    with bpy.context.temp_override(window=background.window()):
        follow(typed.context())
    return None


def follow(context: Context) -> None:
    global _last
    objects = context.view_layer.objects
    if objects.active and _is_hidden_part(objects.active):
        _switch_to_shown(objects.active)
    now = _situation(objects.active)
    is_picked = bool(now and _last and (now.active != _last.active or now == _last))
    for armature in cast.characters(context.scene):
        if (rig := cast.physics_rig(armature)) and {armature, rig} <= set(objects):
            _show_one(armature, rig, is_picked and armature == objects.active)
    _last = _situation(objects.active)


def select_body(context: Context, armature: Object, bone: str, extend: bool) -> None:
    """Select `bone` on the physics rig, so that Frame Selected goes to the limb that is shown."""
    rig, is_posing = cast.physics_rig(armature), context.mode == "POSE"
    assert rig
    others = [each.name for each in selection.selected_bones(armature)] if extend else []
    kept = list(context.selected_objects) if extend else []
    selection.activate(context, rig)
    shown = [] if rig.visible_get() else cast.copies(rig)
    for obj in (*kept, *shown):
        obj.select_set(True)
    if is_posing:
        handover.pose(rig)
        handover.select_bones(armature, [], "")
    handover.select_bones(rig, [bone, *others], bone)


def select_source(context: Context, armature: Object) -> None:
    global _last
    if context.mode == "POSE":
        bpy.ops.object.mode_set(mode="OBJECT")
    if rig := cast.physics_rig(armature):
        _reveal(armature, rig)
    selection.activate(context, armature)
    _last = _situation(armature)


def _show_one(armature: Object, rig: Object, is_picked: bool) -> None:
    is_hidden = bool(settings.of(armature).hidden_as)
    is_wanted = is_picked and (is_hidden or armature.select_get() or not armature.visible_get())
    should_hide = _is_simulated(armature) and armature.mode == "OBJECT" and not is_wanted
    if should_hide and not is_hidden:
        handover.hand_over(armature, rig)
        view.set_hidden(armature, True)
    elif is_hidden and not should_hide:
        _reveal(armature, rig)


def _reveal(armature: Object, rig: Object) -> None:
    if settings.of(armature).hidden_as:
        view.set_hidden(armature, False)
        handover.select_bones(armature, handover.selected_names(rig), handover.active_name(rig))
        armature.select_set(True)


def _is_hidden_part(obj: Object) -> bool:
    is_own_rig = obj.type == "ARMATURE" and not cast.is_copy(obj)
    return bool(settings.of(obj).hidden_as and not is_own_rig)


def _switch_to_shown(hidden: Object) -> None:
    copies = (obj for obj in bpy.data.objects if settings.of(obj).source == hidden)
    shown = settings.of(hidden).source or next(copies, None)
    if shown and not settings.of(shown).hidden_as:
        is_posing = hidden.mode == "POSE"
        if is_posing:
            bpy.ops.object.mode_set(mode="OBJECT")
        handover.hand_over(hidden, shown)
        shown.select_set(True)
        if is_posing:
            handover.pose(shown)


def _is_simulated(source: Object) -> bool:
    return bool(cast.physics_rig(source) and settings.of(source).view == "SIMULATED")


def _situation(active: Object | None) -> _Situation:
    if not active:
        return _Situation(0, "", False)
    return _Situation(active.session_uid, active.mode, _is_simulated(active))
