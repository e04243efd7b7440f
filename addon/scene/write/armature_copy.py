"""A copy of an armature in which every bone can be keyed to any place."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import ID, Armature, Bone, Object, Scene

from ...ragdoll.maths.rotation import Array
from ..bone_shapes import lend_shapes
from ..curves import write_keys
from ..evaluate.dependence import Need
from ..evaluate.private_scene import scene_for
from ..evaluate.recording import Recording
from ..typed import bones_of, skeleton_of

Block = TypeVar("Block", bound=ID)


def copy_armature(
    scene: Scene, source: Object, name: str, shown: Sequence[str]
) -> Generator[float, None, Object]:
    """A copy of `source` without constraints, drivers or settings.

    Only the bones `shown` are visible.
    """
    data = local_copy(skeleton_of(source))
    data.name, data.use_fake_user = name, False
    data.animation_data_clear()
    data.pose_position, data.display_type, data.show_names = "POSE", "STICK", False
    for bone in data.bones:
        bone.use_inherit_rotation = bone.use_local_location = True
        bone.inherit_scale = "FULL"
        if bone.bbone_segments > 1:
            _name_handles(bone)
    rig = bpy.data.objects.new(name, data)
    with scene_for(scene, [rig], Need.NOTHING) as private:
        yield 0.0
        layer = private.view_layers[0]
        if any(bone.use_connect for bone in data.bones):
            with editing(rig, private) as bones:
                for edited in bones:
                    edited.use_connect = False
        if rig.pose is None:
            layer.update()
    for collection in list(data.collections_all):
        data.collections.remove(collection)
    bodies, others = data.collections.new("Bodies"), data.collections.new("Other")
    others.is_visible = False
    for bone in data.bones:
        (bodies if bone.name in shown else others).assign(bone)
        bone.hide = False
    lend_shapes(source, rig)
    return rig


def copy_bendy_settings(source: Object, rig: Object, recording: Recording, times: Array) -> None:
    """Give the bendy bones of `rig` their source's shape, with keys where that is animated."""
    names = [p.identifier for p in bpy.types.PoseBone.bl_rna.properties if not p.is_readonly]
    for bone in bones_of(source):
        if bone.bone.bbone_segments > 1:
            for name in filter(lambda name: name.startswith("bbone_"), names):
                setattr(bones_of(rig)[bone.name], name, getattr(bone, name))
    pairs: list[tuple[Object | Armature, Object | Armature]] = [(source, rig)]
    for original, copy in (*pairs, (skeleton_of(source), skeleton_of(rig))):
        for path, track in recording.values[original].items():
            owner, _, name = path.rpartition(".")
            if name.startswith("bbone_") and len(set(track)) > 1:
                write_keys(copy, path, times, np.array(track))
            elif name.startswith("bbone_"):
                setattr(copy.path_resolve(owner), name, track[0])


def local_copy(block: Block) -> Block:
    """A local copy of `block`. Blender's copy of a library override would be another override."""
    copy = block.copy()
    assert copy
    return copy.make_local(clear_liboverride=True) if copy.override_library else copy


@contextmanager
def editing(rig: Object, private: Scene) -> Iterator[bpy.types.ArmatureEditBones]:
    """The edit bones of `rig`, which is in a `private` scene."""
    layer = private.view_layers[0]
    layer.objects.active = rig
    with bpy.context.temp_override(scene=private, view_layer=layer, active_object=rig, object=rig):
        bpy.ops.object.mode_set(mode="EDIT")
        try:
            yield skeleton_of(rig).edit_bones
        finally:
            bpy.ops.object.mode_set(mode="OBJECT")


def _name_handles(bone: Bone) -> None:
    """Name a bendy bone's automatic handles: disconnecting its neighbours would lose them."""
    before = bone.parent if bone.use_connect else None
    after = next((child for child in reversed(bone.children) if child.use_connect), None)
    for end, handle in (("start", before), ("end", after)):
        if getattr(bone, f"bbone_handle_type_{end}") == "AUTO":
            setattr(bone, f"bbone_handle_type_{end}", "ABSOLUTE")
            setattr(bone, f"bbone_custom_handle_{end}", handle)
