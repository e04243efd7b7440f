"""Everything that Sinew stores in a .blend file, as `.sinew` on Blender's own data.

Blender does not save a property that is left at its default, so changing a default here changes
old files: it needs a migration.
"""

from typing import TYPE_CHECKING, overload

import bpy

from . import aircraft, hold, takes
from .act import ActSettings
from .action import ActionSettings
from .blast import BlastSettings
from .bone import BoneSettings
from .fields import pointer
from .object import CollectionSettings, HitSettings, ObjectSettings
from .pose import PoseSettings
from .reflexes import GetUpAction
from .scene import SceneSettings

_OWNERS = {
    bpy.types.PoseBone: BoneSettings,
    bpy.types.Object: ObjectSettings,
    bpy.types.Collection: CollectionSettings,
    bpy.types.Scene: SceneSettings,
}
_CLASSES = (
    *aircraft.CLASSES,
    *hold.CLASSES,
    *takes.CLASSES,
    GetUpAction,
    HitSettings,
    BlastSettings,
    PoseSettings,
    ActSettings,
    *_OWNERS.values(),
)


# Python keeps overloads for ever, which makes the bpy 4.5 module hang at exit.
if TYPE_CHECKING:

    @overload
    def of(owner: bpy.types.PoseBone) -> BoneSettings: ...
    @overload
    def of(owner: bpy.types.Object) -> ObjectSettings: ...
    @overload
    def of(owner: bpy.types.Collection) -> CollectionSettings: ...
    @overload
    def of(owner: bpy.types.Scene) -> SceneSettings: ...
    @overload
    def of(owner: bpy.types.Action) -> ActionSettings: ...


def of(owner: object) -> object:
    """`owner.sinew`, with its type."""
    return owner.sinew  # type: ignore[attr-defined]


def register() -> None:
    for group in _CLASSES:
        bpy.utils.register_class(group)
    for owner, group in _OWNERS.items():
        owner.sinew = pointer(group, "Sinew", "Physics settings")  # type: ignore[attr-defined]


def unregister() -> None:
    for owner in _OWNERS:
        del owner.sinew  # type: ignore[attr-defined]
    for group in reversed(_CLASSES):
        bpy.utils.unregister_class(group)
