"""A character's bodies without a bake, kept in a form that is quick to draw."""

from dataclasses import dataclass

import bmesh
import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..progress import finish
from ..ragdoll.fitting.masses import weigh
from ..ragdoll.fitting.ragdoll import Ragdoll, animated_range
from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.check import fingerprints
from ..scene.evaluate.recording import Recording
from ..scene.read.bodies import preview_skeleton, read_ragdoll
from ..scene.read.character import read_prop
from ..scene.read.joint_limits import as_on_bone
from ..scene.read.reading import scale_of
from ..scene.read.skeleton import read_skeleton
from .typed import bones_of


@dataclass(frozen=True)
class Body:
    """One body to draw. Its shape is in the axes of its bone, and at a Size of 1."""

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
    path: Array  # (frames, 3) of its root, on a few frames
    legs: tuple[tuple[str, ...], ...]  # the bones of each, from the thigh to the foot
    arms: tuple[tuple[str, ...], ...]
    head: str  # empty if it has none


@dataclass(frozen=True)
class _Entry:
    motion_print: str
    bodies_print: str
    ragdoll: Ragdoll
    figure: Figure


_known: dict[int, _Entry] = {}  # by the armature's `session_uid`


def peek(armature: Object) -> Figure | None:
    """The figure as it was last fitted. Safe while drawing."""
    entry = _known.get(armature.session_uid)
    return entry.figure if entry else None


def fitted(scene: Scene, armature: Object) -> Figure:
    """The figure, fitted again if the character has changed."""
    prints = fingerprints.of_motion(scene, armature), fingerprints.of_bodies(armature)
    entry = _known.pop(armature.session_uid, None)
    if not entry or (entry.motion_print, entry.bodies_print) != prints:
        is_same = entry and entry.motion_print == prints[0]
        known = entry.ragdoll.skeleton if entry and is_same else None
        ragdoll = read_ragdoll(armature, known or preview_skeleton(scene, armature))
        entry = _Entry(*prints, ragdoll, _figure(armature, ragdoll))
    _known[armature.session_uid] = entry
    return entry.figure


def masses(scene: Scene, source: Object) -> dict[str, float]:
    """Kilograms by bone, as a bake has them: of a prop, or of a character as last fitted."""
    armatures = [each for each in cast.characters(scene) if each.session_uid in _known]
    skeletons = [_known[each.session_uid].ragdoll.skeleton for each in armatures]
    scale = scale_of(scene, armatures, skeletons)
    if settings.of(source).is_prop:
        recording = Recording([scene.frame_start], [source])
        finish(recording.record(scene))
        skeleton = read_skeleton(scene, source, recording).scaled(scale)
        return {"": float(read_prop(source, skeleton, recording)[0].bodies.masses[0])}
    if source not in armatures:
        return {}
    ragdoll, volume = _known[source.session_uid].ragdoll, scale**3
    names, total = ragdoll.bodies.names, settings.of(source).mass
    given = np.array([settings.of(bones_of(source)[name]).mass for name in names])
    found = weigh(ragdoll.natural_masses * volume, given, total)
    return dict(zip(names, found.tolist(), strict=True))


def forget() -> None:
    _known.clear()


def _figure(armature: Object, ragdoll: Ragdoll) -> Figure:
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
        points = (
            shape.points @ to_bone[:3, :3].T / settings.of(bones_of(armature)[name]).shape_scale
        )
        parent = names[parents[row]] if row else ""
        depth = bodies[parent].depth + 1 if row else 0
        surface = _hull(points)
        bodies[name] = Body(
            name, parent, depth, to_bone[:3, 3], *surface, as_on_bone(used[row], matrix)
        )
    anatomy = ragdoll.bodies.anatomy
    legs, arms = (
        tuple(tuple(names[body] for body in (*limb.segments, limb.foot)) for limb in limbs)
        for limbs in (anatomy.legs, anatomy.arms + anatomy.more_arms)
    )
    head = names[anatomy.head] if anatomy.neck else ""
    return Figure(bodies, ragdoll.skeleton.size, ragdoll.motion.position[:, 0], legs, arms, head)


def _hull(points: Array) -> tuple[Array, Array]:
    mesh = bmesh.new()
    try:
        corners = [mesh.verts.new(point) for point in points.tolist()]
        bmesh.ops.convex_hull(mesh, input=[*corners])
        mesh.normal_update()
        triangles = [[corner.co[:] for corner in face.verts] for face in mesh.faces]
        normals = [face.normal[:] for face in mesh.faces]
    finally:
        mesh.free()
    return np.reshape(triangles, (-1, 3, 3)), np.reshape(normals, (-1, 3))
