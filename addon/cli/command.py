"""`blender --command sinew`."""

from typing import Any

import bpy

from . import main
from .worker import serve

_handles: list[Any] = []


def _execute(argv: list[str]) -> int:
    return serve() if argv == ["worker"] else main(argv)


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("sinew", _execute))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
