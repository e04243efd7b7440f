"""Make settings last on library overrides.

Blender 5 saves an overridden setting only if the linked original has the group that holds it, and
an original that was made without Sinew has none. Reading the group creates it, in memory alone.
"""

import bpy


def _prepare_originals(_path: object) -> None:
    blocks: list[bpy.types.ID] = [*bpy.data.objects, *bpy.data.collections, *bpy.data.scenes]
    for block in blocks:
        if original := block.override_library and block.override_library.reference:
            pose = getattr(original, "pose", None)
            for owner in (original, *(pose.bones if pose else ())):
                _touch(owner.sinew)  # type: ignore[union-attr]


def _touch(group: bpy.types.PropertyGroup) -> None:
    for field in group.bl_rna.properties:
        if field.type == "POINTER" and field.is_runtime:
            inner = getattr(group, field.identifier)
            if isinstance(inner, bpy.types.PropertyGroup):
                _touch(inner)


def register() -> None:
    bpy.app.handlers.save_pre.append(bpy.app.handlers.persistent(_prepare_originals))


def unregister() -> None:
    bpy.app.handlers.save_pre.remove(_prepare_originals)
