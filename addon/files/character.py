"""Strip a baked scene down to one simulated character that stands in for the original."""

from typing import Any

import bpy

from .. import settings
from ..scene import cast
from ..scene.timing import frame_range
from .rates import retime


def single_out(scene: Any, armature: Any) -> tuple[Any, bool]:
    """Leave the physics rig of `armature` and what follows it, under the originals' names.

    Returns the rig, and whether it has controls and mechanisms that an engine has no use for.
    """
    bones = armature.pose.bones
    has_controls = any(b.constraints for b in bones) and any(b.custom_shape for b in bones)
    settings.of(armature).view = "SIMULATED"
    rig: Any = cast.physics_rig(armature)
    parts: list[Any] = list(cast.copies(rig))
    scene.frame_set(frame_range(scene)[0])
    for part in parts:
        if part.parent not in (rig, *parts):  # its parent is about to go
            place = part.matrix_world.copy()
            part.parent, part.parent_type = rig, "OBJECT"
            part.matrix_parent_inverse = rig.matrix_world.inverted_safe()
            part.matrix_basis = place
        elif has_controls and part.parent == rig and part.parent_bone in rig.data.bones:
            rig.data.bones[part.parent_bone].use_deform = True
    names = {item: settings.of(item).source.name for item in (rig, *parts)}
    names[rig.data] = armature.data.name
    bpy.data.batch_remove([*(set(bpy.data.objects) - set(names)), armature.data])
    for item, name in names.items():
        item.name = name
    if not rig.visible_get():  # riggers hide an armature's collection, and exporters need it
        for collection in rig.users_collection:
            collection.objects.unlink(rig)
        scene.collection.objects.link(rig)
    rig.hide_set(False)
    return rig, has_controls


def trim_to_bake(scene: Any) -> None:
    """Make the scene's frame range, which is what exporters write, the baked one."""
    frames = frame_range(scene)
    delay = max(-frames[0], 0)  # a scene cannot start before frame 0
    if delay:
        retime(bpy.data.actions, delay=delay)
    scene.frame_start, scene.frame_end = frames[0] + delay, frames[-1] + delay
    scene.frame_step = 1
    scene.frame_set(scene.frame_start)
