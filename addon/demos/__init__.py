"""Generated scenes that show what Sinew does.

A demo is a module here with a one-line docstring and `build(scene) -> Report`. It fills an empty
scene, touches nothing outside it, and bakes through the public API.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from ..errors import SinewError
from ..ragdoll.report.report import Report

if TYPE_CHECKING:  # the command line lists the names without loading Blender
    from bpy.types import Scene

NAMES = (
    "trip",
    "leap",
    "shove",
    "brawl",
    "bar_fight",
    "bus",
    "wall",
    "chain",
    "ceiling",
    "vehicle",
    "hit",
    "wounded",
    "ledge",
    "stairs",
    "hike",
    "get_up",
    "throw",
    "swing",
    "explosion",
    "crowd",
    "tail",
    "skirt",
    "dogfight",
)


def describe(name: str) -> str:
    """What the demo shows, in one sentence."""
    return str(_module(name).__doc__).strip()


def build(name: str, scene: "Scene") -> Report:
    """Fill `scene`, which is empty and the context's scene, with the demo, and bake it."""
    module = _module(name)
    if scene.objects:
        raise SinewError(f'The scene "{scene.name}" is not empty. Build the demo in a new scene.')
    report: Report = module.build(scene)
    scene.frame_set(scene.frame_start)
    return report


def _module(name: str) -> ModuleType:
    if name not in NAMES:
        raise SinewError(f'There is no demo called "{name}". Choose from: {", ".join(NAMES)}.')
    return import_module(f".{name}", __name__)
