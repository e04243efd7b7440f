"""A private scene in which to evaluate a few objects.

Stepping it leaves the user's frame, poses and caches alone, and costs nothing for the objects that
are not in it, such as a character's skin.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..ragdoll.maths.rotation import Array


@contextmanager
def backstage(scene: bpy.types.Scene, objects: Iterable[bpy.types.Object]) -> Iterator[Any]:
    """Yields a scene with the timing of `scene`, and only `objects` in it."""
    objects = list(dict.fromkeys(objects))
    disabled = [obj for obj in objects if obj.hide_viewport]  # Blender would not evaluate these
    private = bpy.data.scenes.new(".Sinew")
    try:
        for name in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
            setattr(private.render, name, getattr(scene.render, name))
        for name in ("frame_start", "frame_end", "frame_current"):
            setattr(private, name, getattr(scene, name))
        for obj in objects:
            private.collection.objects.link(obj)
        for obj in disabled:
            obj.hide_viewport = False
        yield private
    finally:
        bpy.data.scenes.remove(private)
        for obj in disabled:
            obj.hide_viewport = True


def evaluate(private: Any, frame: int) -> bpy.types.Depsgraph:
    private.frame_set(frame)
    graph: bpy.types.Depsgraph = private.view_layers[0].depsgraph
    return graph


def read_array(collection: Any, name: str, width: int, kind: type = np.float32) -> Array:
    """(items, width): one property of every item."""
    values: Array = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values.reshape(-1, width)


def read_matrices(collection: Any, name: str) -> Array:
    return read_array(collection, name, 16).reshape(-1, 4, 4).swapaxes(1, 2).astype(float)


def read_vertices(mesh: Any) -> Array:
    if not len(mesh.vertices):
        return np.zeros((0, 3), np.float32)
    return read_array(mesh.attributes["position"].data, "vector", 3)


def read_triangles(mesh: Any) -> Array:
    if not len(mesh.polygons):
        return np.zeros((0, 3), np.int32)
    corners = read_array(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)[:, 0]
    if len(corners) == 3 * len(mesh.polygons):
        return corners.reshape(-1, 3)
    return np.asarray(corners[read_array(mesh.loop_triangles, "loops", 3, np.int32)])


@contextmanager
def mesh_of(obj: Any) -> Iterator[Any]:
    """The mesh of an evaluated object of any geometric type."""
    if obj.type == "MESH":
        yield obj.data
        return
    try:
        yield obj.to_mesh()
    finally:
        obj.to_mesh_clear()
