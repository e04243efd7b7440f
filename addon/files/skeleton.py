"""Make a physics rig into the kind of skeleton that an engine plays exactly."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import ArmatureEditBones, Object, Scene

from ..ragdoll.fitting.tree import anatomical_parents
from ..ragdoll.maths.pose import Pose, compose, decompose
from ..ragdoll.maths.rotation import Array, dot, unit, without_flips
from ..scene.curves import write_keys
from ..scene.read.bodies import preview_skeleton
from ..scene.typed import bones_of, skeleton_of

Parents = dict[str, str | None]

_GIMBAL = 4e-4  # radians


def engine_parents(scene: Scene, armature: Object) -> Parents:
    """The bones to export, each with its parent.

    A plain rig keeps all of its own. A control rig keeps those that deform or carry something, and
    as it scatters them among its mechanisms, they are joined as the body is.
    """
    bones = bones_of(armature)
    if not (any(b.constraints for b in bones) and any(b.custom_shape for b in bones)):
        return {bone.name: bone.parent.name if bone.parent else None for bone in bones}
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


def rebuild(rig: Object, parents: Parents, rests: dict[str, Array], scale: float) -> None:
    """Give `rig` that hierarchy, with plain inheritance of scale.

    The bones in `rests` are made or moved to there, in its own space, and grow by `scale`.
    """
    skeleton_of(rig).animation_data_clear()
    with _editing(rig) as bones:
        longest = max(bone.length for bone in bones)
        for bone in list(bones):
            bone.parent, bone.inherit_scale = None, "FULL"
            if bone.name not in parents:
                bones.remove(bone)
        for name, rest in rests.items():
            length = bones[name].length if name in bones else longest
            if name not in bones:
                bones.new(name).use_deform = False
            bones[name].head, bones[name].tail = (0, 0, 0), (0, scale * length, 0)
            bones[name].matrix = rest.T.tolist()
        for name, parent in parents.items():
            bones[name].parent = bones[parent] if parent else None


def unstretch(rig: Object, poses: dict[str, Array], allowed: float) -> dict[str, Array]:
    """Add a bone that undoes a parent's stretch, above each child that does not stretch with it.

    An engine always inherits scale, and its keys cannot shear. Where they would have to by more
    than is `allowed`, they get that bone. Returns `poses`, with the new bones.
    """
    between: dict[str, Array] = {}
    for bone in bones_of(rig):
        pose, parent = poses[bone.name], poses[(bone.parent or bone).name]
        if (shear := _shear(np.linalg.pinv(parent) @ pose)) > allowed:
            unscaled = Pose(pose[:, :3, 3], Pose.of(parent).rotation).matrix()
            if _shear(np.linalg.inv(unscaled) @ pose) < shear / 2:
                between[bone.name] = unscaled
    if not between:
        return poses
    with _editing(rig) as bones:
        for name, track in between.items():
            child, added = bones[name], bones.new(f"{name}_unstretched")
            above = child.parent
            assert above
            added.head, added.tail, added.roll = child.head, child.head + above.vector, above.roll
            child.parent, added.parent, added.use_deform = added, above, False
            poses = poses | {added.name: track}
    return poses


def key_poses(
    rig: Object, frames: range, poses: dict[str, Array], additive: Sequence[slice] = ()
) -> None:
    """`poses` are in the rig's own space."""
    played = {"": np.eye(4)}
    for bone in sorted(bones_of(rig), key=lambda bone: len(bone.parent_recursive)):
        rest, parent = np.array(bone.bone.matrix_local, float), played[""]
        if bone.parent:
            rest = np.linalg.inv(np.array(bone.parent.bone.matrix_local)) @ rest
            parent = played[bone.parent.name]
        local = _clear_of_gimbal_lock(np.linalg.pinv(parent) @ poses[bone.name])
        pose, scale = decompose(np.linalg.inv(rest) @ local)
        # Keys cannot shear. The children start from what is left, so their joints stay exact.
        played[bone.name] = parent @ rest @ compose(pose, scale)
        for rows in additive:
            first = pose[rows][0].copy()
            turns = (first.inverse() @ pose[rows]).rotation
            pose[rows] = Pose(pose.position[rows] - first.position, turns)
            scale[rows] /= np.where(scale[rows][0], scale[rows][0], 1)
        bone.rotation_mode = "QUATERNION"
        tracks = (pose.position, without_flips(pose.rotation), scale)
        for name, track in zip(("location", "rotation_quaternion", "scale"), tracks, strict=True):
            write_keys(rig, bone.path_from_id(name), frames, track, group=bone.name)


def _shear(matrices: Array) -> float:
    """The greatest cosine between two of their axes."""
    axes = unit(matrices[:, :3, :3].swapaxes(1, 2))
    return float(np.abs(dot(axes, np.roll(axes, 1, axis=1))).max())


def _clear_of_gimbal_lock(local: Array) -> Array:
    """FBX stores Euler angles. Blender gets them right at gimbal lock, but not very close to it."""
    near = np.hypot(local[:, 0, 0], local[:, 1, 0]) < _GIMBAL * np.abs(local[:, 2, 0])
    local[near, :2, 0] = local[near, 2, 1:3] = 0
    return local


@contextmanager
def _editing(rig: Object) -> Iterator[ArmatureEditBones]:
    assert bpy.context.view_layer
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield skeleton_of(rig).edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
