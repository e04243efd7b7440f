"""Sinew's sidebar, overlay and gizmos, and what keeps them up to date."""

import bpy

from ..addon.workspace import editing, events, state
from . import (
    aircraft,
    bodies,
    character,
    get_up,
    gizmos,
    holds,
    main,
    overlay,
    reflexes,
    review,
    stunts,
    takes,
    world,
)

MODULES = (
    main,
    review,
    world,
    character,
    reflexes,
    get_up,
    stunts,
    holds,
    bodies,
    takes,
    aircraft,
    gizmos,
)
_PARTS = (state, events, overlay)

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [panel for module in MODULES for panel in module.CLASSES]
)


def register() -> None:
    editing.register()
    for part in _PARTS:
        part.register()
    _register_classes()


def unregister() -> None:
    _unregister_classes()
    for part in reversed(_PARTS):
        part.unregister()
