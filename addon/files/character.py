"""Strip a baked scene down to one simulated character that stands in for the original."""

from typing import Any

import bpy

from .. import settings
from ..scene import cast
from ..scene.curves import write_keys
from ..scene.timing import frame_range
from .rates import retime
from .skeleton import engine_parents, reshape


def single_out(scene: Any, armature: Any) -> Any:
    """Leave only the physics rig and what follows it, named as the originals. Returns the rig."""
    parents = engine_parents(scene, armature)
    settings.of(armature).view = "SIMULATED"
    rig: Any = cast.physics_rig(armature)
    parts: list[Any] = list(cast.copies(rig))
    _key_driven_shapes(scene, armature, rig, parts)
    scene.frame_set(frame_range(scene)[0])
    for part in parts:
        if part.parent not in (rig, *parts):  # its parent is about to go
            place = part.matrix_world.copy()
            part.parent, part.parent_type = rig, "OBJECT"
            part.matrix_parent_inverse = rig.matrix_world.inverted_safe()
            part.matrix_basis = place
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
    reshape(scene, rig, parents)
    return rig


def _key_driven_shapes(scene: Any, armature: Any, rig: Any, parts: list[Any]) -> None:
    """Faces and correctives are driven by the rig's controls, which are about to go."""
    owners = {getattr(part.data, "shape_keys", None) for part in parts} - {None}
    driven: list[tuple[Any, Any]] = [
        (owner, curve)
        for owner in owners
        if owner and owner.animation_data
        for curve in owner.animation_data.drivers
        if curve.data_path.endswith(".value") and curve.is_valid and not curve.mute
    ]
    deforming = {bone.name for bone in rig.data.bones if bone.use_deform}
    for target in (t for _, curve in driven for v in curve.driver.variables for t in v.targets):
        if target.id == armature and target.bone_target in deforming:
            target.id = rig  # a corrective answers the simulated pose
    frames, rows = frame_range(scene), []
    for frame in frames if driven else ():
        scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        rows.append([owner.evaluated_get(graph).path_resolve(c.data_path) for owner, c in driven])
    for (owner, curve), values in zip(driven, zip(*rows, strict=True), strict=True):
        write_keys(owner, curve.data_path, frames, values)
        owner.animation_data.drivers.remove(curve)


def trim_to_bake(scene: Any) -> None:
    """Make the scene's frame range, which is what exporters write, the baked one."""
    frames = frame_range(scene)
    delay = max(-frames[0], 0)  # a scene cannot start before frame 0
    if delay:
        retime(bpy.data.actions, delay=delay)
    scene.frame_start, scene.frame_end = frames[0] + delay, frames[-1] + delay
    scene.frame_step = 1
    scene.frame_set(scene.frame_start)
