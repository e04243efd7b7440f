"""Live mode: bake again whenever something that the bake reads has changed."""

import time

import bpy
from bpy.types import Scene

from .. import settings
from ..aircraft import aircraft_in
from ..commands.bake import bake_steps
from ..errors import SinewError
from ..scene import cast
from ..scene.check import fingerprints
from . import background
from .background import RunningBake
from .state import redraw

PAUSE = 0.1  # seconds without an edit before a run starts

error = ""  # why the last run failed
_job: RunningBake | None = None
_is_edited, _edited_at = False, 0.0
_seen: dict[int, str] = {}  # by the scene's `session_uid`: the fingerprint of its last run
# The fingerprints before and after each run. Between the two lies an undo step that has the edit
# without its result.
_runs: set[tuple[str, str]] = set()
_stepping = ""  # "undo" or "redo", until that has come to a whole step


def has_cast(scene: Scene) -> bool:
    return bool(cast.characters(scene) or cast.props(scene) or aircraft_in(scene))


def notice(scene: Scene) -> None:
    """Note that something in `scene` may have changed."""
    global _is_edited, _edited_at
    if settings.of(scene).live or scene.session_uid in _seen:
        _is_edited, _edited_at = True, time.monotonic()
        background.start(tick)


def settle() -> None:
    """Count the scenes as baked in their present state."""
    cancel()
    _seen.clear()
    _seen.update({s.session_uid: fingerprints.of_shot(s) for s in bpy.data.scenes if _is_live(s)})


def stepped(way: str) -> None:
    """Note that an undo or a redo has happened."""
    global _stepping
    _stepping = way
    _seen.clear()
    background.start(finish_step)


def finish_step() -> None:
    """Go on past an edit that has no result, so that one undo takes back both."""
    window = background.window()
    step = getattr(bpy.ops.ed, _stepping)
    with bpy.context.temp_override(window=window):
        while _is_live(window.scene) and _is_half_way(window.scene) and step.poll():
            step()
    own = settings.of(window.scene)
    if own.report and not own.baked_from:
        settle()  # the user chose this result: it is applied, or a take
    notice(window.scene)


def cancel() -> None:
    global _is_edited, error
    _drop_job()
    _is_edited, error = False, ""
    background.stop(tick)


def tick() -> float | None:
    """Do one slice of whatever is due. Returns the seconds until the next, as a timer does."""
    global _job, _is_edited, error
    window = background.window()
    scene = window.scene
    background.flush()
    if background.is_user_busy() or time.monotonic() < _edited_at + PAUSE:
        return PAUSE / 4
    if not _is_live(scene):
        _seen.pop(scene.session_uid, None)
        _drop_job()
        return None
    if _job and _job.scene_uid != scene.session_uid:  # the user went to another scene
        _seen.pop(_job.scene_uid, None)
        _drop_job()
    if _is_edited:
        _is_edited = False
        if (now := fingerprints.of_shot(scene)) != _seen.get(scene.session_uid):
            _drop_job()
            error, _seen[scene.session_uid] = "", now
            _job = _start(scene) if now != settings.of(scene).baked_from else None
    if _job is not RunningBake.running:  # the Bake button took over
        _job = None
    if _job:
        with bpy.context.temp_override(window=window):
            _advance(_job, scene)
    return 0.001 if _job else None


def _start(scene: Scene) -> RunningBake:
    return RunningBake(scene, bake_steps(scene, background.SLICE, is_live=True))


def _advance(job: RunningBake, scene: Scene) -> None:
    global error, _job
    baked = [obj for obj in cast.originals(scene) if cast.physics_rig(obj)]
    views = {obj: settings.of(obj).view for obj in baked}
    before = settings.of(scene).baked_from
    try:
        is_done = job.advance() is not None
    except SinewError as refusal:
        error = str(refusal)
        return
    finally:
        _job = RunningBake.running
        if not _job:
            redraw()
    if is_done:
        with background.quietly():
            for obj, view in views.items():
                if settings.of(obj).view != view:
                    settings.of(obj).view = view
        _runs.add((before, _seen[scene.session_uid]))
        error, _seen[scene.session_uid] = "", settings.of(scene).baked_from
        # Undo keeps what did not change between two steps, so it must know of the new objects.
        if not bpy.app.background:
            bpy.ops.ed.undo_push(message="Live Bake")


def _is_half_way(scene: Scene) -> bool:
    return (settings.of(scene).baked_from, fingerprints.of_shot(scene)) in _runs


def _is_live(scene: Scene) -> bool:
    return bool(settings.of(scene).live and has_cast(scene))


def _drop_job() -> None:
    global _job
    if _job and _job is RunningBake.running:
        RunningBake.cancel()
        redraw()
    _job = None
