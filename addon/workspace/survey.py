"""Keeps the figures and the list of problems up to date, for as long as something draws them."""

import time
from dataclasses import replace
from typing import Any

from ..scene.problems import Problem
from . import background, problems
from .state import redraw

_PAUSE = 0.2  # seconds without an edit

_problems: list[Problem] = []  # as plain data: undo makes references to Blender's data unsafe
_surveyed: int | None = None  # the scene's `session_uid`, until it is edited
_edited_at = 0.0


def request(scene: Any) -> list[Problem]:
    """The problems last found, and a new survey soon if they are old. Safe while drawing."""
    if scene.session_uid != _surveyed:
        background.start(tick)
    return _problems


def notice() -> None:
    global _surveyed, _edited_at
    _surveyed, _edited_at = None, time.monotonic()


def forget() -> None:
    _problems.clear()
    notice()
    background.stop(tick)


def tick() -> float | None:
    global _surveyed
    if background.is_user_busy() or time.monotonic() < _edited_at + _PAUSE:
        return _PAUSE / 2
    scene = background.window().scene
    with background.quietly():
        _surveyed = scene.session_uid  # first, so that a fault here does not repeat for ever
        _problems[:] = [
            replace(problem, object=problem.object and problem.object.session_uid, fix=None)
            for problem in problems.find(scene)
        ]
    redraw()
    return None
