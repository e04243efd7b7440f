"""Bring in a take that another process baked from the same shot."""

from pathlib import Path

import bpy
from bpy.types import Key, Scene

from ..scene import recipe
from ..settings.links import set_blocks
from . import stored


def adopt_take(scene: Scene, path: Path, name: str) -> None:
    """From the scene of the same name in the .blend at `path`, whose objects are named as here."""
    before, blocks = set(bpy.data.user_map()), recipe.present_blocks()
    with bpy.data.libraries.load(str(path)) as (_, wanted):  # type: ignore[func-returns-value, attr-defined]
        wanted.scenes = [scene.name]
    theirs = stored.find(wanted.scenes[0], name)
    take, kept = stored.blank_take(scene, name), set()
    for field in ("recipe", "report", "ropes", "miss"):
        setattr(take, field, getattr(theirs, field))
    for their in theirs.parts:
        part = take.parts.add()
        for field in ("name", "action", "skeleton", "marks"):
            setattr(part, field, getattr(their, field))
        part.action.use_fake_user = True
        bending = part.skeleton and part.skeleton.animation_data
        kept |= {part.action, part.skeleton, bending and bending.action}
    set_blocks(take, {each.name: blocks[each.name] for each in theirs.links if each.name in blocks})
    added = set(bpy.data.user_map()) - before - kept
    bpy.data.batch_remove([block for block in added if not isinstance(block, Key)])
