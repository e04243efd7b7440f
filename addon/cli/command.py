"""`blender --command sinew`."""

import bpy

from . import main, worker

_handles: list[object] = []


def _execute(argv: list[str]) -> int:
    return worker.serve() if argv == ["worker"] else main(argv)


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("sinew", _execute))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
