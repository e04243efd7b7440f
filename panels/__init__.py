"""Sinew's sidebar, overlay and gizmos, and what keeps them up to date."""

import bpy

from ..addon.workspace import editing, events, state
from . import (
    aircraft,
    bodies,
    character,
    gizmos,
    main,
    options,
    overlay,
    realism,
    reflexes,
    result,
    review,
    shot,
    travel,
    world,
)

# In the sidebar's order.
MODULES = (
    main,
    reflexes,
    realism,
    travel,
    shot,
    world,
    review,
    result,
    character,
    bodies,
    options,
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
    bpy.types.VIEW3D_HT_tool_header.append(main.draw_in_header)  # type: ignore[arg-type]


def unregister() -> None:
    bpy.types.VIEW3D_HT_tool_header.remove(main.draw_in_header)  # type: ignore[arg-type]
    _unregister_classes()
    for part in reversed(_PARTS):
        part.unregister()
