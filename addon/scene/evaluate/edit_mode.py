"""In Edit Mode, Blender does not pose an armature, and a mesh shows no faces to Python."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy


@contextmanager
def out_of_edit_mode() -> Iterator[None]:
    """Leave Edit Mode for the block, if the user is in it."""
    if not bpy.context.mode.startswith("EDIT"):
        yield
        return
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if bpy.context.object and bpy.context.object.visible_get():  # a bake hides the skin
            bpy.ops.object.mode_set(mode="EDIT")
