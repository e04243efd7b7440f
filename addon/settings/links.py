"""What the names in a recipe stand for. They are pointers, so they last through renaming, and
Blender points them at the copies when a scene is copied or appended.
"""

from collections.abc import Mapping

from bpy.types import ID, Object

from .scene import SceneSettings
from .takes import Take


def reference(block: ID) -> str:
    """Its name in a new recipe."""
    return f"{block.id_type}:{block.name_full}"


def blocks_of(holder: SceneSettings | Take) -> dict[str, ID]:
    """Those that still exist, and do not belong to another scene."""
    return {
        link.name: block
        for link in holder.links
        if (block := link.block)
        if not (isinstance(block, Object) and block.users_scene)
        or holder.id_data in block.users_scene
    }


def set_blocks(holder: SceneSettings | Take, blocks: Mapping[str, ID]) -> None:
    holder.links.clear()
    for name, block in blocks.items():
        link = holder.links.add()
        link.name, link.block = name, block
