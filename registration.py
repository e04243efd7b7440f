"""The parts that register with Blender, each after those it depends on."""

from . import operators, panels
from .addon import settings, translations
from .addon.cli import command
from .addon.scene.write import view
from .addon.settings import action, overrides, renames, versions
from .operators import click

PARTS = (
    *(translations, settings, action, overrides, versions, renames),
    *(view, operators, click, panels, command),
)


def register() -> None:
    for part in PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(PARTS):
        part.unregister()
