"""Reads the meshes that a character shows, as Blender evaluates them, and which bones move them."""

from collections.abc import Generator, Sequence
from functools import partial

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ...ragdoll.fitting.skeleton import Skin, extent, spread
from ...ragdoll.fitting.weights import Weights
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from .. import cast
from ..evaluate.private_scene import (
    evaluate,
    mesh_of,
    read_triangles,
    read_vertices,
    read_weights,
    staged,
)
from ..write.view import is_switched_off

_LOOKS = 4  # frames at which the skin is looked at
_DENSE, _GRID = 4000, 220  # above so many vertices, one is kept in each cell of a grid this fine


def read_skin(
    scene: Scene, source: Object, frames: Sequence[int]
) -> Generator[float, None, Skin | None]:
    """The skin of an armature, or of a prop as that of one bone. None if there is none."""
    objects = [obj for obj in cast.followers(scene, source) if not is_switched_off(obj)]
    objects = [obj for obj in (source, *objects) if obj.type in cast.GEOMETRY]
    if not objects:
        return None
    return (yield from staged(scene, objects, partial(_look_at, source, objects, frames)))


def _look_at(
    source: Object, objects: list[Object], frames: Sequence[int], private: Scene
) -> Generator[float, None, Skin | None]:
    bones = (
        {bone.name: index for index, bone in enumerate(source.pose.bones)} if source.pose else {}
    )
    rows = spread(len(frames), _LOOKS if bones else 1)
    graph = evaluate(private, frames[0])
    yield 0.0
    whole = {obj: _world_points(obj, graph) for obj in objects}
    size = max(extent(points) if len(points) else 0 for points in whole.values())
    kept, areas, entries, count = {}, [], [], 0
    for obj, points in whole.items():
        with mesh_of(obj.evaluated_get(graph)) as mesh:
            chosen, area = _thinned(points, read_triangles(mesh), size)
            moved, movers, values = _weights(obj, mesh, chosen, source, bones)
        totals = np.bincount(moved, values, len(chosen))
        is_kept = (totals > 0) & (area > 0)
        kept[obj] = chosen[is_kept]
        areas.append(area[is_kept])
        places = count + is_kept.cumsum() - 1
        entry = places[moved], movers, values / totals[moved]
        entries.append([column[is_kept[moved]] for column in entry])
        count += len(kept[obj])
        yield 0.0
    looks = {0: np.concatenate([whole[obj][chosen] for obj, chosen in kept.items()])}
    for row in rows[1:].tolist():
        yield 0.0
        graph = evaluate(private, frames[row])
        now = {obj: _world_points(obj, graph) for obj in objects}
        if all(len(now[obj]) == len(whole[obj]) for obj in objects):
            looks[row] = np.concatenate([now[obj][chosen] for obj, chosen in kept.items()])
    area = np.concatenate(areas)
    if not len(area):
        return None
    points = np.array(list(looks.values()), float)
    columns = map(np.concatenate, zip(*entries, strict=True))
    weights = Weights.of((count, len(bones) or 1), *columns)
    return Skin(np.array(list(looks)), points, area / area.sum(), weights)


def _world_points(obj: Object, graph: Depsgraph) -> Array:
    evaluated = obj.evaluated_get(graph)
    matrix = np.array(evaluated.matrix_world)
    with mesh_of(evaluated) as mesh:
        return np.asarray(read_vertices(mesh) @ matrix[:3, :3].T + matrix[:3, 3])


def _thinned(points: Array, triangles: Array, size: float) -> tuple[Array, Array]:
    """Enough of the vertices to fit shapes to, and the area that each stands for."""
    a, b, c = (points[corner] for corner in triangles.T)
    doubled = np.nan_to_num(rot.length(rot.cross(b - a, c - a)))
    areas = np.bincount(triangles.ravel(), np.repeat(doubled, 3), len(points))
    if len(points) <= _DENSE or not 0 < size < np.inf:
        return np.arange(len(points)), areas
    cells = np.floor(points * (_GRID / size)) @ (_GRID + 2.0) ** np.arange(3)
    _, chosen, cell = np.unique(cells, return_index=True, return_inverse=True)
    return chosen, np.bincount(cell, areas)


def _weights(
    obj: Object, mesh: Mesh, chosen: Array, source: Object, bones: dict[str, int]
) -> tuple[Array, Array, Array]:
    """For each pair of a row in `chosen` and a bone that moves it: the row, bone and weight."""
    rows, movers, values = np.zeros(0, int), np.zeros(0, int), np.zeros(0)
    if source.pose and _is_deformed_by(obj, source) and obj.vertex_groups:
        deforming = {bone.name for bone in source.pose.bones if bone.bone.use_deform}
        names = (group.name for group in obj.vertex_groups)
        columns = np.array([*(bones[name] if name in deforming else -1 for name in names), -1])
        rows, groups, values = read_weights(mesh, chosen.tolist())
        movers = columns.take(groups.astype(int), mode="clip")
        counts = (movers >= 0) & (values > 0)
        rows, movers, values = rows[counts].astype(int), movers[counts], values[counts]
    carrier = bones.get(_carrying_bone(obj, source), -1) if source.pose else 0
    carried = np.flatnonzero((np.bincount(rows, minlength=len(chosen)) == 0) & (carrier >= 0))
    return (
        np.append(rows, carried),
        np.append(movers, np.full(len(carried), carrier)),
        np.append(values, np.ones(len(carried))),
    )


def _is_deformed_by(obj: Object, armature: Object) -> bool:
    if obj.parent == armature and obj.parent_type == "ARMATURE":
        return True
    return any(m.type == "ARMATURE" and m.object == armature for m in obj.modifiers)  # type: ignore[attr-defined]


def _carrying_bone(obj: Object | None, armature: Object) -> str:
    while obj:
        if obj.parent == armature and obj.parent_type == "BONE":
            return obj.parent_bone
        for holder, name in cast.links(obj):
            is_carried = getattr(holder, "type", "ARMATURE") in {
                "CHILD_OF",
                "COPY_TRANSFORMS",
                "ARMATURE",
            }
            if (
                is_carried
                and getattr(holder, name) == armature
                and getattr(holder, "subtarget", "")
            ):
                return str(getattr(holder, "subtarget", ""))
        obj = obj.parent
    return ""
