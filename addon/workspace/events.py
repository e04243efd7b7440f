"""Blender's notices of edits, undo and loading, passed on to what depends on them."""

from collections.abc import Callable

from bpy.app import handlers
from bpy.types import Depsgraph, Scene

from ..processes import pool
from ..ragdoll.maths import memory
from ..scene.check import digest, meshes
from ..scene.evaluate.private_scene import remove_strays
from ..scene.write.preview import end_previews
from ..takes.stored import mark_older_results
from . import background, figures, focus, live, survey
from .background import RunningBake


def _edited(scene: Scene, graph: Depsgraph) -> None:
    meshes.notice(graph)
    if not background.windows() or scene.original != background.window().scene:
        return  # Sinew's private scene
    focus.notice()
    if not background.is_quiet:
        survey.notice()
        live.notice(background.window().scene)


def _let_go(*_ignored: object) -> None:
    """Cancel any bake, since undo and loading free the data that it holds on to."""
    live.cancel()
    RunningBake.cancel()


def _stepped(way: str) -> None:
    meshes.forget()
    remove_strays()
    end_previews()
    focus.forget()
    focus.notice()
    survey.notice()
    live.stepped(way)


def _undone(*_ignored: object) -> None:
    _stepped("undo")


def _redone(*_ignored: object) -> None:
    _stepped("redo")


def _loaded(*_ignored: object) -> None:
    """Forget the last file, and take the new one as baked: opening a file never bakes it."""
    _forget()
    remove_strays()
    end_previews()
    focus.notice()
    with background.quietly():
        mark_older_results()
        live.settle()


def _forget() -> None:
    figures.forget()
    digest.forget()
    focus.forget()
    memory.forget()
    survey.forget()


_HANDLERS: tuple[tuple[list[Callable[..., None]], Callable[..., None]], ...] = (
    (handlers.depsgraph_update_post, _edited),
    (handlers.undo_pre, _let_go),
    (handlers.redo_pre, _let_go),
    (handlers.load_pre, _let_go),
    (handlers.undo_post, _undone),
    (handlers.redo_post, _redone),
    (handlers.load_post, _loaded),
)


def register() -> None:
    for event, handler in _HANDLERS:
        event.append(handlers.persistent(handler))


def unregister() -> None:
    for event, handler in _HANDLERS:
        event.remove(handler)
    background.stop(live.finish_step)
    _let_go()
    _forget()
    pool.dismiss()
