"""Settings that name a bone follow it when it is renamed.

Blender mends its own references only. So a bone that is named remembers under which name.
"""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Context, Object, PropertyGroup


def follow_renamed_bones(just_set: PropertyGroup | None = None) -> None:
    """Bring every reference up to date, but for one that has `just_set` a present name."""
    references = [(own, rig) for own, rig in _references() if own.bone and rig and rig.pose]
    renames = {rig: _take_renames(rig) for rig in {rig for _, rig in references}}
    for own, rig in references:
        if own != just_set and own.bone in renames[rig]:
            own.bone = renames[rig][own.bone]
        bone = rig.pose.bones.get(own.bone)
        if bone and bone.sinew.known_as != bone.name:
            bone.sinew.known_as = bone.name


def bone_chosen(own: PropertyGroup, _context: Context) -> None:
    """The update of each property that makes up a reference."""
    follow_renamed_bones(own)


def _references() -> Iterator[tuple[Any, Any]]:
    """Each group of settings that has a `bone`, and the object in which that is."""
    for obj in bpy.data.objects:
        own = obj.sinew  # type: ignore[attr-defined]
        yield own.hit, own.hit.character
        yield own.act, own.act.character
        yield own.hold, own.hold.character
        yield own.hold.target, own.hold.target.object
        for target in own.aircraft.targets:
            yield target, target.part or target.object


def _take_renames(rig: Object) -> dict[str, str]:
    """The new name for each old one, which is then forgotten."""
    bones: Any = rig.pose.bones if rig.pose else ()
    kept = {bone.name for bone in bones if bone.sinew.known_as == bone.name}
    renames = {}
    for bone in bones:
        if (old := bone.sinew.known_as) and old != bone.name:
            bone.sinew.known_as = ""
            if old not in kept:  # or this is a duplicate of that bone
                renames[old] = bone.name
    return renames


def _loaded(_path: object) -> None:
    follow_renamed_bones()  # in an older file, no bone remembers its name yet


def register() -> None:
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(_loaded))


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_loaded)
