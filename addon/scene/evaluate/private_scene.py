"""A private scene in which to evaluate a few objects.

Stepping it leaves the user's frame, poses and caches alone, and costs nothing for the objects that
are not in it, such as a character's skin. It has no simulations and none of the scene's properties,
so what depends on those is evaluated in the user's scene after all.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import cast as as_type

import bmesh
import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ...progress import Result, finish
from ...ragdoll.maths.rotation import Array
from ..cast import shown_layer
from .dependence import Need, needs
from .users_scene import go_to, stepping_through

_NAME = ".Sinew"


@contextmanager
def scene_for(scene: Scene, objects: Iterable[Object], need: Need | None = None) -> Iterator[Scene]:
    """Yields a scene in which `evaluate` shows `objects` as `scene` does.

    That is `scene` itself if they have a `need` of it, which is worked out unless it is given.
    """
    objects = list(dict.fromkeys(objects))
    if need is None:
        need = need_of(scene, objects)
    with ExitStack() as undo:
        for obj in objects:
            if obj.hide_viewport:  # Blender would not evaluate it
                undo.callback(setattr, obj, "hide_viewport", True)
                obj.hide_viewport = False
        if need:
            undo.enter_context(stepping_through(scene, objects, in_order=need == Need.HISTORY))
            yield scene
            return
        private = bpy.data.scenes.new(_NAME)
        undo.callback(bpy.data.scenes.remove, private)
        for name in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
            setattr(private.render, name, getattr(scene.render, name))
        for name in ("frame_start", "frame_end", "frame_current"):
            setattr(private, name, getattr(scene, name))
        for obj in objects:
            private.collection.objects.link(obj)
        yield private


def need_of(scene: Scene, objects: Iterable[Object]) -> Need:
    return max(needs(scene, objects).values(), default=Need.NOTHING)


def is_unseen(objects: Iterable[Object], need: Need) -> bool:
    """Whether `scene_for` changes nothing of the user's, who may then go on working meanwhile."""
    return not (need or any(obj.hide_viewport for obj in objects))


def staged(
    scene: Scene,
    objects: list[Object],
    work: Callable[[Scene], Generator[float, None, Result]],
) -> Generator[float, None, Result]:
    """Run `work` on the scene that `scene_for` gives. It pauses only if that `is_unseen`."""
    need = need_of(scene, objects)
    may_pause = is_unseen(objects, need)
    yield 0.0
    with scene_for(scene, objects, need) as stage:
        if not may_pause:
            return finish(work(stage))
        yield 0.0
        result = yield from work(stage)
        yield 1.0
    yield 1.0
    return result


def remove_strays() -> None:
    """Delete the private scenes that an undo step or a saved file has brought back."""
    for scene in [s for s in bpy.data.scenes if s.name.startswith(_NAME) and not s.library]:
        bpy.data.scenes.remove(scene)


def evaluate(stage: Scene, frame: float) -> Depsgraph:
    layer = shown_layer(stage)
    # `frame_set` has every window redrawn, but only it makes a graph, or goes before frame 0.
    if not bpy.app.background and stage.name.startswith(_NAME) and layer.depsgraph and frame >= 0:
        stage.frame_float = frame
        layer.depsgraph.update()
    else:
        go_to(stage, frame)
    assert layer.depsgraph
    return layer.depsgraph


def read_array(collection: object, name: str, width: int, kind: type = np.float32) -> Array:
    """(items, width): one property of every item."""
    items = as_type("bpy.types.bpy_prop_collection[object]", collection)
    values: Array = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def read_matrices(collection: object, name: str) -> Array:
    return read_array(collection, name, 16).reshape(-1, 4, 4).swapaxes(1, 2).astype(float)


def read_box(obj: Object) -> Array:
    """(8, 3): the corners of the object's `bound_box`, in the world."""
    matrix = np.array(obj.matrix_world)
    return np.asarray(np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3])


def read_vertices(mesh: Mesh) -> Array:
    if not len(mesh.vertices):
        return np.zeros((0, 3), np.float32)
    return read_array(_attribute(mesh, "position"), "vector", 3)


def read_triangles(mesh: Mesh) -> Array:
    if not len(mesh.polygons):
        return np.zeros((0, 3), np.int32)
    corners = read_array(_attribute(mesh, ".corner_vert"), "value", 1, np.int32)[:, 0]
    if len(corners) == 3 * len(mesh.polygons):
        return corners.reshape(-1, 3)
    return np.asarray(corners[read_array(mesh.loop_triangles, "loops", 3, np.int32)])


def read_weights(mesh: Mesh, chosen: Iterable[int]) -> Array:
    """(3, entries): row in the `chosen` vertices, group and weight. BMesh lists them quickest."""
    edited = bmesh.new()
    edited.from_mesh(mesh, face_normals=False, vertex_normals=False)
    vertices, layer = edited.verts, edited.verts.layers.deform.verify()
    vertices.ensure_lookup_table()
    # A group of -1 ends each vertex. A list of all their lists would set off the garbage collector.
    entries = chain.from_iterable([*vertices[index][layer].items(), (-1, 0)] for index in chosen)
    groups, weights = np.fromiter(chain.from_iterable(entries), float).reshape(-1, 2).T
    edited.free()
    return np.array([np.cumsum(groups < 0), groups, weights])[:, groups >= 0]


def _attribute(mesh: Mesh, name: str) -> object:
    return mesh.attributes[name].data  # type: ignore[attr-defined]


@contextmanager
def mesh_of(obj: Object) -> Iterator[Mesh]:
    """The mesh of an evaluated object of any geometric type."""
    if isinstance(obj.data, Mesh):
        yield obj.data
        return
    try:
        yield as_type(Mesh, obj.to_mesh())
    finally:
        obj.to_mesh_clear()
