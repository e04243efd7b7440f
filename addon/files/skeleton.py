"""Make a physics rig into the kind of skeleton that an engine plays exactly."""

from typing import Any

import bpy
import numpy as np

from ..ragdoll.fitting.anatomy import anatomical_parents
from ..ragdoll.fitting.skeleton import top_down
from ..ragdoll.maths.pose import compose, decompose
from ..ragdoll.maths.rotation import Array, without_flips
from ..scene.curves import write_keys
from ..scene.read.bodies import preview_skeleton

Parents = dict[str, str | None]

_GIMBAL = 4e-4  # radians


def engine_parents(scene: Any, armature: Any) -> Parents:
    """The bones to export, each with its parent.

    A plain rig keeps all of its own. A control rig keeps those that deform or carry something, and
    as it scatters them among its mechanisms, they are joined as the body is.
    """
    bones = armature.pose.bones
    if not (any(b.constraints for b in bones) and any(b.custom_shape for b in bones)):
        return {bone.name: bone.parent and bone.parent.name for bone in bones}
    carrying = {item.parent_bone for item in armature.children if item.parent_type == "BONE"}
    kept = {bone.name for bone in bones if bone.bone.use_deform or bone.name in carrying}
    skeleton = preview_skeleton(scene, armature)
    links, parents = anatomical_parents(skeleton), {}
    for name, link in zip(skeleton.bones, links, strict=True):
        above = (bone.name for bone in bones[name].parent_recursive if bone.name in kept)
        if link >= 0 or name in kept:
            parents[name] = skeleton.bones[link] if link >= 0 else next(above, None)
    trunk = skeleton.bones[int(np.argmax((links < 0) * skeleton.shares))]
    top = trunk
    while parent := parents.get(top):
        top = parent
    return {name: up or (top if name != top else None) for name, up in parents.items()}


def reshape(
    rig: Any, parents: Parents, frames: range, poses: dict[str, Array], new_rest: Array
) -> None:
    """Give `rig` that hierarchy, with plain inheritance of scale, and key it to `poses`.

    They are in its own space, as is `new_rest`, for a bone that it does not have yet.
    """
    names = list(parents)
    world = np.stack([poses[name] for name in names], 1)
    _rebuild(rig, parents, new_rest)
    above = np.array([names.index(up) if up else -1 for up in parents.values()])
    for row in top_down(above):
        bone = rig.pose.bones[names[row]]
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        rest, parent = np.array(bone.bone.matrix_local, float), np.eye(4)
        if bone.parent:
            rest = np.linalg.inv(bone.parent.bone.matrix_local) @ rest
            parent = world[:, above[row]]
        local = _clear_of_gimbal_lock(np.linalg.pinv(parent) @ world[:, row])
        pose, scale = decompose(np.linalg.inv(rest) @ local)
        # Keys cannot shear. The children start from what is left, so their joints stay exact.
        world[:, row] = parent @ rest @ compose(pose, scale)
        tracks = (pose.position, without_flips(pose.rotation), scale)
        for name, track in zip(("location", "rotation_quaternion", "scale"), tracks, strict=True):
            write_keys(rig, bone.path_from_id(name), frames, track, group=bone.name)


def _clear_of_gimbal_lock(local: Array) -> Array:
    """FBX stores Euler angles. Blender gets them right at gimbal lock, but not very close to it."""
    near = np.hypot(local[:, 0, 0], local[:, 1, 0]) < _GIMBAL * np.abs(local[:, 2, 0])
    local[near, :2, 0] = local[near, 2, 1:3] = 0
    return local


def _rebuild(rig: Any, parents: Parents, new_rest: Array) -> None:
    rig.data.animation_data_clear()
    bpy.context.view_layer.objects.active = rig  # type: ignore[union-attr]
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for bone in list(bones):
        bone.parent, bone.inherit_scale, bone.bbone_segments = None, "FULL", 1
        if bone.name not in parents:
            bones.remove(bone)
    for name in parents.keys() - bones.keys():
        length = max(bone.length for bone in bones)
        root = bones.new(name)
        root.tail, root.use_deform = (0, length, 0), False
        root.matrix = new_rest.T.tolist()
    for name, parent in parents.items():
        bones[name].parent = bones[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
