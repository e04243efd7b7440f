"""Shows the simulated character, the animated one, or both."""

from collections.abc import Iterator

import bpy
from bpy.types import Object, ViewLayer

from ... import settings
from ...settings.object import view_watchers
from .. import cast
from . import clip_rig


def register() -> None:
    view_watchers.append(show)


def unregister() -> None:
    view_watchers.remove(show)


def show(source: Object) -> None:
    """Bring what is visible in line with `source.sinew.view`."""
    rig, view = cast.physics_rig(source), settings.of(source).view
    if rig is None:
        return
    has_clip = view != "SIMULATED" and clip_rig.stands_in(rig)
    for copy in (rig, *cast.copies(rig)):
        original = settings.of(copy).source
        if original == rig:  # the mechanism, which is never shown
            continue
        set_hidden(copy, view == "ANIMATED")
        if original is None or cast.is_cue(original):
            continue
        if not (original == source and source.pose and view == "SIMULATED"):  # `focus` hides that
            is_elsewhere = has_clip and original.type in cast.GEOMETRY
            set_hidden(original, view == "SIMULATED" or is_elsewhere)
        switch_camera(*((copy, original) if view == "ANIMATED" else (original, copy)))
    if not has_clip:
        clip_rig.put_away(rig)
    for part in clip_rig.put_out(rig) if has_clip else ():
        original = settings.of(part).source
        set_flags(part, *as_left_by_user(original or part))
        set_hidden(part, part.type not in cast.GEOMETRY)


def switch_camera(old: Object, new: Object) -> None:
    """Have each scene and marker that looks through `old` look through `new`."""
    for scene in bpy.data.scenes if old.type == "CAMERA" else ():
        for user in (scene, *scene.timeline_markers):
            if user.camera == old and not scene.library:
                user.camera = new


def set_hidden(obj: Object, is_hidden: bool) -> None:
    """Hide `obj` in viewport and render, or put it back as it was."""
    own = settings.of(obj)
    if is_hidden == bool(own.hidden_as):
        return
    flags = as_left_by_user(obj)
    is_field = bool(obj.field and obj.field.type != "NONE")  # the eye does not turn one off
    disabled = [cast.is_disabled(obj)] if own.hidden_as[2:] or (is_hidden and is_field) else []
    own.hidden_as = "".join(str(int(flag)) for flag in (*flags, *disabled)) if is_hidden else ""
    set_flags(obj, *((True, True) if is_hidden else flags))
    for was_disabled in disabled:
        obj.hide_viewport = is_hidden or was_disabled


def set_flags(obj: Object, eye: bool, render: bool) -> None:
    obj.hide_render = render
    for layer in _layers(obj):
        obj.hide_set(eye, view_layer=layer)


def as_left_by_user(obj: Object) -> tuple[bool, bool]:
    """Whether the user has hidden `obj` by its eye, and from renders."""
    if stored := settings.of(obj).hidden_as:
        return stored[0] == "1", stored[1] == "1"
    return all(obj.hide_get(view_layer=layer) for layer in _layers(obj)), obj.hide_render


def is_switched_off(obj: Object) -> bool:
    return cast.is_disabled(obj) or all(as_left_by_user(obj))


def _layers(obj: Object) -> Iterator[ViewLayer]:
    for scene in obj.users_scene:
        for layer in scene.view_layers:
            if obj in layer.objects.values():
                yield layer
