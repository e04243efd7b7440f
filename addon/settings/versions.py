"""The format version of stored settings, and the migrations that bring old files up to date."""

from collections.abc import Callable

import bpy

from ..errors import SinewError
from . import format_2, of

Owner = bpy.types.Object | bpy.types.Scene

# Each takes an object's or a scene's settings one version up: the first from 1 to 2, and so on.
# Only append. Presets have a list of their own in presets/document.py, of the same length.
MIGRATIONS: list[Callable[[Owner], None]] = [format_2.migrate]


def current() -> int:
    return len(MIGRATIONS) + 1


def is_newer(owner: Owner) -> bool:
    """Whether a later Sinew than this one wrote the settings on `owner`."""
    return bool(of(owner).version > current())


def require_current(owner: Owner) -> None:
    """Migrate `owner` if it is old, as when appended from an old file; refuse it if newer."""
    if is_newer(owner):
        raise SinewError(newer_message(owner))
    settings = of(owner)
    while 0 < settings.version < current():
        MIGRATIONS[settings.version - 1](owner)
        settings.version += 1


def stamp(owner: Owner) -> None:
    """Mark the settings on `owner` as being in today's format."""
    require_current(owner)
    of(owner).version = current()


def newer_message(owner: Owner) -> str:
    return (
        f'"{owner.name}" was set up by a newer Sinew (format {of(owner).version}; this one'
        f" reads up to {current()}), so it is left alone. Update Sinew to work on it"
    )


def _migrate_file(_path: object) -> None:
    owners: list[Owner] = [*bpy.data.scenes, *bpy.data.objects]
    for owner in owners:
        if not is_newer(owner):
            require_current(owner)
    if newer := next(filter(is_newer, owners), None):
        _warn(newer_message(newer))


def _warn(message: str) -> None:
    print(f"Warning: {message}")
    manager = bpy.context.window_manager
    if manager and manager.windows and not bpy.app.background:

        def draw(menu: bpy.types.UIPopupMenu, _context: bpy.types.Context) -> None:
            assert menu.layout
            menu.layout.label(text=message)

        with bpy.context.temp_override(window=manager.windows[0]):
            manager.popup_menu(draw, title="Sinew", icon="ERROR")


def register() -> None:
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(_migrate_file))


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_migrate_file)
