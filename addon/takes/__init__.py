"""Takes: results that are kept, variations of a shot, and their export."""

from .exporting import export
from .search import land_on
from .stored import (
    delete_take,
    ghost_take,
    keep_take,
    list_takes,
    rename_take,
    restore_take,
    show_take,
)
from .varying import vary

__all__ = [
    "delete_take",
    "export",
    "ghost_take",
    "keep_take",
    "land_on",
    "list_takes",
    "rename_take",
    "restore_take",
    "show_take",
    "vary",
]
