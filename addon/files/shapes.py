"""Apply a mesh's modifiers and keep its shape keys, which both exporters would drop."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import cast

import bpy
import numpy as np
from bpy.types import FloatAttribute, Key, Mesh, Modifier, Object, Scene, ShapeKey

from ..ragdoll.maths.rotation import Array
from ..ragdoll.report.report import Finding
from ..scene.curves import write_keys
from ..scene.evaluate.private_scene import read_array, read_vertices
from .faults import Warn

_TAG = "sinew_vertex"
_SAME_TAG = 1e-4  # of tags from 0 to 1, which modifiers interpolate in single precision
_WIDEST_SLIDER = 10.0  # Blender's


def shape_keys_of(obj: Object) -> Key | None:
    return getattr(obj.data, "shape_keys", None)


def flatten_scene(scene: Scene, warn: Warn) -> None:
    """`flatten` each visible mesh that has shape keys, which play as they did."""
    meshes = (obj for obj in scene.objects if obj.type == "MESH" and obj.visible_get())
    shaped = [obj for obj in meshes if shape_keys_of(obj) and _needs_flattening(obj)]
    frames, rows = range(scene.frame_start, scene.frame_end + 1), []
    for frame in frames if shaped else ():
        scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        played = (_key(obj).evaluated_get(graph) for obj in shaped)
        rows.append([read_array(key.key_blocks, "value", 1)[:, 0] for key in played])
    scene.frame_set(scene.frame_start)
    for obj, values in zip(shaped, zip(*rows, strict=True), strict=True):
        tracks = dict(zip(_key(obj).key_blocks.keys(), np.transpose(values), strict=True))
        flatten(obj, warn)
        key_shapes(obj, frames, tracks)


def flatten(obj: Object, warn: Warn) -> None:
    """Leave a mesh with no modifiers but its armature. Its shape keys then need `key_shapes`."""
    if not _needs_flattening(obj):
        return
    key = shape_keys_of(obj)
    for stage in _stages(obj):
        _apply(obj, stage)
    if key:
        for block in _key(obj).key_blocks[1:]:
            block.mute = key.key_blocks[block.name].mute
        if lost := [b.name for b in key.key_blocks if b.name not in _key(obj).key_blocks]:
            warn(_loss(obj, lost, key.use_relative))


def key_shapes(obj: Object, frames: range, tracks: dict[str, Array]) -> None:
    """In the place of whatever animates its shape keys."""
    key = _key(obj)
    key.animation_data_clear()
    for block in key.key_blocks[1:]:
        block.slider_min, block.slider_max = -_WIDEST_SLIDER, _WIDEST_SLIDER
        block.value = tracks[block.name][0]
        if np.ptp(tracks[block.name]):
            write_keys(key, block.path_from_id("value"), frames, tracks[block.name])


def _loss(obj: Object, names: list[str], are_relative: bool) -> Finding:
    listed = ", ".join(f'"{name}"' for name in names)
    cause = (
        "they change which vertices its modifiers make. Turn off merging, or remove modifiers"
        " such as Decimate, Weld and Bevel"
        if are_relative
        else "they are not relative. Tick Relative"
    )
    return Finding(f'"{obj.name}" is exported without the shape keys {listed}: {cause}', obj.name)


def _mesh(obj: Object) -> Mesh:
    return cast(Mesh, obj.data)


def _key(obj: Object) -> Key:
    return cast(Key, _mesh(obj).shape_keys)


def _needs_flattening(obj: Object) -> bool:
    if any(modifier.type != "ARMATURE" for modifier in obj.modifiers):
        return True
    key = shape_keys_of(obj)
    return key is not None and (
        not key.use_relative
        or any(b.vertex_group or b.relative_key != key.reference_key for b in key.key_blocks[1:])
    )


def _stages(obj: Object) -> Iterator[list[Modifier]]:
    """Triangulate ends a stage: it cuts each shape its own way, and the rest need one cut."""
    stack = [modifier for modifier in obj.modifiers if modifier.type != "ARMATURE"]
    ends = [row for row, modifier in enumerate(stack[:-1], 1) if modifier.type == "TRIANGULATE"]
    return (stack[start:end] for start, end in pairwise([0, *ends, len(stack)]))


def _apply(obj: Object, modifiers: list[Modifier]) -> None:
    """Give `obj` a new mesh, with those shape keys that `modifiers` let through, unanimated."""
    original, key = _mesh(obj), shape_keys_of(obj)
    with _isolated(obj, modifiers) as blocks:
        graph = bpy.context.evaluated_depsgraph_get()
        flat = bpy.data.meshes.new_from_object(
            obj.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )
        usable = blocks if key and key.use_relative else []
        shapes = {block.name: _shape(obj, block, _tags(flat)) for block in usable}
    if _TAG in flat.attributes:
        flat.attributes.remove(flat.attributes[_TAG])
    obj.data = flat
    flat.rename(original.name, mode="ALWAYS")
    for modifier in modifiers:
        obj.modifiers.remove(modifier)
    obj.shape_key_clear()
    if key:
        obj.shape_key_add(name=key.reference_key.name, from_mix=False)
    for name, shape in shapes.items():
        if shape is not None:
            obj.shape_key_add(name=name, from_mix=False).data.foreach_set("co", shape.ravel())


@contextmanager
def _isolated(obj: Object, modifiers: list[Modifier]) -> Iterator[list[ShapeKey]]:
    """Give `obj` a tagged copy of its mesh, and only `modifiers`. Yields its shape keys, at 0."""
    obj.data = _mesh(obj).copy()
    mesh = _mesh(obj)
    obj.show_only_shape_key = False
    if key := shape_keys_of(obj):
        key.animation_data_clear()
    tags = np.random.default_rng(0).random(len(mesh.vertices))
    cast(FloatAttribute, mesh.attributes.new(_TAG, "FLOAT", "POINT")).data.foreach_set(
        "value", tags
    )
    blocks = key.key_blocks[1:] if key else []
    for block in blocks:
        block.slider_min, block.slider_max, block.value, block.mute = 0, 1, 0, False
    others = [m for m in obj.modifiers if m.show_viewport and m not in modifiers]
    for modifier in others:
        modifier.show_viewport = False
    yield blocks
    for modifier in others:
        modifier.show_viewport = True


def _shape(obj: Object, block: ShapeKey, tags: Array) -> Array | None:
    """The vertices with `block` at 1, unless they are other vertices than those with `tags`."""
    block.value = 1
    mesh = _mesh(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    points, own = read_vertices(mesh), _tags(mesh)
    block.value = 0
    return points if own.shape == tags.shape and np.allclose(own, tags, 0, _SAME_TAG) else None


def _tags(mesh: Mesh) -> Array:
    """What each vertex was made from. A modifier that drops the tags, as Remesh, leaves NaN."""
    if _TAG not in mesh.attributes:
        return np.full((len(mesh.vertices), 1), np.nan)
    return read_array(cast(FloatAttribute, mesh.attributes[_TAG]).data, "value", 1)
