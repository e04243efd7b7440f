"""Working while the user works: in short slices, and without being taken for an edit."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import cast

import bpy
from bpy.types import Scene

from ..commands.bake import bake_steps, is_rendering
from . import typed

SLICE = 0.01  # seconds of work, after which the interface may respond
_NEWS = 0.25  # seconds between two redraws of the progress
# These hold on to objects that a bake replaces, or are still making their edit.
_DRAGS = ("TRANSFORM_OT", "GIZMOGROUP_OT", "SINEW_OT", "POSE_OT", "GRAPH_OT")

is_quiet = False


def window() -> typed.Window:
    """The window of the context, or else the first: a timer has none in its context."""
    return cast(typed.Window, bpy.context.window or windows()[0])


def windows() -> list[typed.Window]:
    return cast(list[typed.Window], typed.context().window_manager.windows[:])


def flush() -> None:
    """Have Blender evaluate the edits made so far, and tell its handlers of them."""
    for each in windows():
        each.view_layer.update()


@contextmanager
def quietly() -> Iterator[None]:
    """Keep what the block changes from being taken for the user's edit."""
    global is_quiet
    flush()
    is_quiet = True
    try:
        yield
    finally:
        flush()
        is_quiet = False


def is_user_busy() -> bool:
    """Whether the scene must be left alone for now."""
    running = (op.bl_idname for each in windows() for op in each.modal_operators if op)
    active = window().view_layer.objects.active
    return (
        any(name.startswith(_DRAGS) for name in running)
        or (active is not None and active.mode not in ("OBJECT", "POSE"))
        or is_rendering()
    )


def start(timer: Callable[[], float | None]) -> None:
    if not (bpy.app.background or bpy.app.timers.is_registered(timer)):
        bpy.app.timers.register(timer)


def stop(timer: Callable[[], float | None]) -> None:
    if bpy.app.timers.is_registered(timer):
        bpy.app.timers.unregister(timer)


def _redraw_sidebars() -> None:
    areas = (area for each in windows() if each.screen for area in each.screen.areas)
    for area in (area for area in areas if area.type == "VIEW_3D"):
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


class RunningBake:
    """A bake in progress. There is one at most, which is `RunningBake.running`."""

    running: "RunningBake | None" = None

    def __init__(self, scene: Scene, steps: Generator[float, None, object] | None = None) -> None:
        """Start a bake of `scene`, or else `steps`, which may be a series of bakes."""
        RunningBake.cancel()
        self.progress, self.scene_uid = 0.0, scene.session_uid
        self.has_news, self._next_news = False, 0.0
        self._steps = steps or bake_steps(scene, SLICE)
        RunningBake.running = self

    def advance(self) -> object:
        """Work for one slice. Returns None until the steps end, and then what they return."""
        self.has_news = time.perf_counter() > self._next_news
        if self.has_news:
            self._next_news = time.perf_counter() + _NEWS
            _redraw_sidebars()
        if is_rendering():
            return None
        RunningBake.running = None  # unless all goes well, and there is more to do
        with quietly():
            deadline = time.perf_counter() + SLICE
            try:
                while True:
                    self.progress = max(self.progress, next(self._steps))
                    flush()  # within the slice, as a step can make Blender rebuild its graph
                    if time.perf_counter() > deadline:
                        break
            except StopIteration as stop:
                return stop.value
        RunningBake.running = self
        return None

    @classmethod
    def cancel(cls) -> None:
        job, cls.running = cls.running, None
        if job:
            job._steps.close()
