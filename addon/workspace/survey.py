"""Keeps what the sidebar says of a scene up to date, for as long as something draws it."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

import bpy
from bpy.types import Scene

from .. import settings
from ..errors import SinewError
from ..scene import cast
from ..scene.check import fingerprints
from ..scene.check.problems import Problem
from ..solvers import warm_up
from . import background, figures, problems
from .state import redraw

_PAUSE = 0.2  # seconds without an edit


@dataclass(frozen=True)
class Overview:
    """What the sidebar shows.

    Objects are given by `session_uid`, as undo makes references unsafe.
    """

    problems: list[Problem] = field(default_factory=list)
    is_stale: bool = False  # whether the shot has changed since it was baked
    masses: dict[int, dict[str, float]] = field(default_factory=dict)  # kilograms, by bone
    colliders: frozenset[int] = frozenset()
    props: frozenset[int] = frozenset()


_last = Overview()
_surveyed: int | None = None  # the scene's `session_uid`, until it is edited
_baked_from = ""  # of the result that was surveyed, as a bake's own changes raise no notice
_edited_at = 0.0


def request(scene: Scene) -> Overview:
    """The last overview. If that is old, a new one follows soon. Safe while drawing."""
    is_new_result = settings.of(scene).baked_from != _baked_from
    if scene.session_uid != _surveyed or is_new_result:
        background.start(tick)
    return replace(_last, is_stale=False) if is_new_result else _last


def notice() -> None:
    global _surveyed, _edited_at
    _surveyed, _edited_at = None, time.monotonic()


def forget() -> None:
    global _last
    _last = Overview()
    notice()
    background.stop(tick)


def tick() -> float | None:
    global _last, _surveyed, _baked_from
    if background.is_user_busy() or time.monotonic() < _edited_at + _PAUSE:
        return _PAUSE / 2
    window = background.window()
    scene, active = window.scene, window.view_layer.objects.active
    with background.quietly():
        # First, so that a fault here does not repeat for ever.
        _surveyed, _baked_from = scene.session_uid, settings.of(scene).baked_from
        found = [
            replace(problem, object=problem.object and problem.object.session_uid, fix=None)
            for problem in problems.find(scene)
        ]
        props, masses = cast.props(scene), {}
        chosen = (prop for prop in props if active and prop == cast.source_of(active))
        for source in (*cast.characters(scene), *chosen):
            with suppress(SinewError):  # it is among the problems, or the bake will tell
                masses[source.session_uid] = figures.masses(scene, source)
        uids = (frozenset(o.session_uid for o in each) for each in (cast.colliders(scene), props))
        _last = Overview(found, _is_stale(scene), masses, *uids)
        _baked_from = settings.of(scene).baked_from
    if masses and not bpy.app.background:
        warm_up()  # a bake is likely to follow
    redraw()
    return None


def _is_stale(scene: Scene) -> bool:
    """Whether the shot has changed since its bake.

    A result without a digest gets the present one.
    """
    own = settings.of(scene)
    if not own.report or scene.library:
        return False
    now = fingerprints.of_shot(scene)
    own.baked_from = own.baked_from or now
    return bool(own.baked_from != now)
