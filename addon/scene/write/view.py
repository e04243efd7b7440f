"""Shows the simulated character, the animated one, or both."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object

from ... import settings
from ...settings.object import view_watchers
from .. import cast


def register() -> None:
    view_watchers.append(show)


def unregister() -> None:
    view_watchers.remove(show)


def show(source: Object) -> None:
    """Bring what is visible in line with `source.sinew.view`."""
    rig, view = cast.physics_rig(source), settings.of(source).view
    if rig is None:
        return
    for copy in (rig, *cast.copies(rig)):
        set_hidden(copy, view == "ANIMATED")
        original = settings.of(copy).source
        is_own_rig = original == source and source.type == "ARMATURE"
        if original and not (is_own_rig and view == "SIMULATED"):  # `workspace.focus` hides that
            set_hidden(original, view == "SIMULATED")


def set_hidden(obj: Object, is_hidden: bool) -> None:
    """Hide `obj` in viewport and render, or put it back as it was."""
    own = settings.of(obj)
    if is_hidden == bool(own.hidden_as):
        return
    eye, render = (True, True) if is_hidden else as_left_by_user(obj)
    own.hidden_as = "".join(str(int(flag)) for flag in as_left_by_user(obj)) if is_hidden else ""
    set_flags(obj, eye, render)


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
    return obj.hide_viewport or all(as_left_by_user(obj))


def _layers(obj: Object) -> Iterator[Any]:
    for scene in obj.users_scene:
        for layer in scene.view_layers:
            if obj in layer.objects.values():
                yield layer
