"""A character's bodies without a bake, kept in a form that is quick to draw."""

from dataclasses import dataclass
from typing import Any

import bmesh
import numpy as np

from ..ragdoll.fitting.ragdoll import Ragdoll, animated_range
from ..ragdoll.fitting.skeleton import Skeleton
from ..ragdoll.maths.rotation import Array
from ..scene.bodies import preview_skeleton, read_ragdoll
from ..scene.joint_limits import as_on_bone
from . import fingerprints


@dataclass(frozen=True)
class Body:
    """Its shape is in the axes of its bone, and at a Size of 1."""

    bone: str
    parent: str  # the bone of the body that carries it; empty for the root
    depth: int
    centre: Array
    triangles: Array  # (triangles, 3, 3), from the centre
    normals: Array  # (triangles, 3)
    used: Array  # (3, 2): the least and greatest angles that the animation was seen to use


@dataclass(frozen=True)
class Figure:
    bodies: dict[str, Body]  # by bone, depth first
    size: float  # in scene units


@dataclass(frozen=True)
class _Entry:
    motion_print: int
    bodies_print: int
    skeleton: Skeleton
    figure: Figure


_known: dict[int, _Entry] = {}  # by the armature's `session_uid`


def peek(armature: Any) -> Figure | None:
    """The figure as it was last fitted. Safe while drawing."""
    entry = _known.get(armature.session_uid)
    return entry.figure if entry else None


def fitted(scene: Any, armature: Any) -> Figure:
    """The figure, fitted again if the character has changed."""
    prints = fingerprints.of_motion(scene, armature), fingerprints.of_bodies(armature)
    entry = _known.pop(armature.session_uid, None)
    if not entry or (entry.motion_print, entry.bodies_print) != prints:
        is_same = entry and entry.motion_print == prints[0]
        skeleton = entry.skeleton if entry and is_same else preview_skeleton(scene, armature)
        entry = _Entry(*prints, skeleton, _figure(armature, read_ragdoll(armature, skeleton)))
    _known[armature.session_uid] = entry
    return entry.figure


def forget() -> None:
    _known.clear()


def _figure(armature: Any, ragdoll: Ragdoll) -> Figure:
    names, parents = ragdoll.bodies.names, ragdoll.bodies.parents
    # The frames are far apart, so each is taken alone: between them there is nothing to go by.
    ranges = [
        animated_range(ragdoll.bodies, ragdoll.motion[[row]]) for row in range(len(ragdoll.motion))
    ]
    used = np.stack([np.min(ranges, (0, 3)), np.max(ranges, (0, 3))], -1)
    bodies: dict[str, Body] = {}
    for row, (name, shape) in enumerate(zip(names, ragdoll.shapes, strict=False)):
        matrix = ragdoll.skeleton.matrices[0, ragdoll.tree.bones[row]]
        to_bone = np.linalg.inv(matrix) @ (ragdoll.motion[0, row] @ shape.pose).matrix()
        points = shape.points @ to_bone[:3, :3].T / armature.pose.bones[name].sinew.shape_scale
        parent = names[parents[row]] if row else ""
        depth = bodies[parent].depth + 1 if row else 0
        surface = _hull(points)
        bodies[name] = Body(
            name, parent, depth, to_bone[:3, 3], *surface, as_on_bone(used[row], matrix)
        )
    return Figure(bodies, ragdoll.skeleton.size)


def _hull(points: Array) -> tuple[Array, Array]:
    mesh: Any = bmesh.new()
    try:
        corners = [mesh.verts.new(point) for point in points.tolist()]
        bmesh.ops.convex_hull(mesh, input=corners)
        mesh.normal_update()
        triangles = [[corner.co[:] for corner in face.verts] for face in mesh.faces]
        normals = [face.normal[:] for face in mesh.faces]
    finally:
        mesh.free()
    return np.reshape(triangles, (-1, 3, 3)), np.reshape(normals, (-1, 3))
