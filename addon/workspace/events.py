"""Blender's notices of edits, undo and loading, passed on to what depends on them."""

from typing import Any

import bpy
from bpy.app import handlers

from ..ragdoll.run import memory
from ..solvers import crew
from . import background, figures, fingerprints, live, survey
from .background import RunningBake

_GEOMETRY = (bpy.types.Mesh, bpy.types.Curve, bpy.types.MetaBall, bpy.types.Lattice, bpy.types.Key)


def _edited(scene: Any, graph: Any) -> None:
    window = background.window()
    if background.is_quiet or not window or scene.original != window.scene:
        return  # Sinew's own work, or its private scene
    for update in graph.updates:
        if update.is_updated_geometry and isinstance(data := update.id.original, _GEOMETRY):
            fingerprints.revisions[data.session_uid] += 1
    survey.notice()
    live.notice(window.scene)


def _let_go(*_ignored: object) -> None:
    """Undo and loading free the data that a run holds on to."""
    live.cancel()
    RunningBake.cancel()


def _undone(*_ignored: object) -> None:
    """Baking now would add an undo step, and so take away the user's redo."""
    survey.notice()
    with background.quietly():
        live.settle()


def _loaded(*_ignored: object) -> None:
    _forget()
    _undone()


def _forget() -> None:
    figures.forget()
    fingerprints.forget()
    memory.forget()
    survey.forget()


_HANDLERS: tuple[tuple[Any, Any], ...] = (
    (handlers.depsgraph_update_post, _edited),
    (handlers.undo_pre, _let_go),
    (handlers.redo_pre, _let_go),
    (handlers.load_pre, _let_go),
    (handlers.undo_post, _undone),
    (handlers.redo_post, _undone),
    (handlers.load_post, _loaded),
)


def register() -> None:
    for event, handler in _HANDLERS:
        event.append(handlers.persistent(handler))


def unregister() -> None:
    for event, handler in _HANDLERS:
        event.remove(handler)
    _let_go()
    _forget()
    crew.dismiss()
