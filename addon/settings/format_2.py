"""From format 1, which releases 1.0 and 1.1 wrote, to format 2.

Each change is one function in `OBJECTS` or `SCENES`. They run in order, once, on whatever was set
up in format 1. Presets have the same list in presets/format_2.py.
"""

import json
from collections.abc import Callable

from bpy.types import Object, Scene

from . import of


def _forget_which_release_fitted_it(obj: Object) -> None:
    """The limits stay as they are stored. Set Up Again now fits every back alike."""
    for bone in obj.pose.bones if obj.pose else ():
        fitted = json.loads(of(bone).fitted or "{}")
        if fitted.pop("stoops", None) is not None:
            of(bone).fitted = json.dumps(fitted)


OBJECTS: list[Callable[[Object], None]] = [
    _forget_which_release_fitted_it,
]
SCENES: list[Callable[[Scene], None]] = []


def migrate(owner: Object | Scene) -> None:
    if isinstance(owner, Object):
        for change_object in OBJECTS:
            change_object(owner)
    else:
        for change_scene in SCENES:
            change_scene(owner)
