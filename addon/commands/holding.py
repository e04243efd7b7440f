"""Adding and removing holds."""

import math

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from .. import settings
from ..errors import SinewError
from ..progress import finish
from ..ragdoll.geometry.nearest import on_triangles
from ..scene import cast
from ..scene.evaluate.recording import Recording
from ..scene.read.bodies import preview_skeleton, read_ragdoll
from ..scene.read.holds import fault_of, surface_of
from ..scene.write.ropes import remove_ropes
from .directing import named_bones, remove_cue
from .setup import scene_of

_MARKER = 0.06  # the empty's radius, as a share of the character's greatest extent


def add_hold(
    armature: Object,
    bone: str,
    other: Object,
    first: int,
    last: int | None = None,
    other_bone: str = "",
    length: float = 0.0,
) -> Object:
    """Have `bone` hold `other` from the frame `first`, and let go on `last`. Returns its empty.

    `other` is a prop, another character, or any object. With a `length`, a rope is between them.
    An empty `bone` is the nearer hand that is free.
    """
    named_bones(armature, [bone] if bone else [])
    if not isinstance(other, Object):
        raise SinewError(f'The hold of "{bone}" has nothing to hold. Give it an object')
    if other_bone:
        named_bones(other, other_bone)
    if not 0 <= length < math.inf:
        raise SinewError(f'The rope of "{bone}" is {length} long. Use 0 or more')
    scene, other = scene_of(armature), cast.source_of(other)
    bone = bone or _nearer_hand(scene, armature, other, first)
    empty = bpy.data.objects.new("Hold", None)
    try:
        own = settings.of(empty).hold
        own.character, own.bone, own.first, own.length = armature, bone, first, length
        own.target.object, own.target.bone = other, other_bone
        own.lets_go, own.last = last is not None, scene.frame_end if last is None else last
        if fault := fault_of(scene, empty):
            raise SinewError(fault)
        _place(scene, empty)
    except Exception:
        bpy.data.objects.remove(empty)
        raise
    scene.collection.objects.link(empty)
    return empty


def remove_hold(empty: Object) -> None:
    """Delete a hold and its rope."""
    remove_ropes([empty])
    remove_cue(empty, "hold")


def _nearer_hand(scene: Scene, armature: Object, other: Object, frame: int) -> str:
    """The nearest hand, and a free one if there is one. Without arms, the nearest body."""
    ragdoll = read_ragdoll(armature, preview_skeleton(scene, armature, frames=[frame]))
    bodies, recording = ragdoll.bodies, Recording([frame], [other])
    finish(recording.record(scene))
    corners = np.array(other.bound_box) @ recording.matrices[other][0, :3, :3].T
    middle = corners.mean(0) + recording.matrices[other][0, :3, 3]
    hands = [arm.foot for arm in bodies.anatomy.arms + bodies.anatomy.more_arms]
    distances = np.linalg.norm(ragdoll.motion.position[0] - middle, axis=1)
    busy = {
        ragdoll.tree.owners[ragdoll.skeleton.bones.index(hold.bone)]
        for hold in (settings.of(empty).hold for empty in cast.holds(scene))
        if hold.character == armature and hold.bone in ragdoll.skeleton.bones
        if hold.first <= frame and not (hold.lets_go and hold.last <= frame)
    }
    nearest = min(hands or range(len(bodies)), key=lambda body: (body in busy, distances[body]))
    return bodies.names[nearest]


def _place(scene: Scene, empty: Object) -> None:
    """Show the empty where the animated hand is nearest to what it holds.

    Its location stays zero.
    """
    own = settings.of(empty).hold
    other, recording = own.target.object, Recording([own.first], [own.character, own.target.object])
    finish(recording.record(scene))

    def joints(rig: Object) -> dict[str, Vector]:
        assert rig.pose
        places = (recording.matrices[rig] @ recording.poses[rig][0])[:, :3, 3]
        return dict(zip(rig.pose.bones.keys(), map(Vector, places), strict=True))

    mine, matrix = joints(own.character), Matrix(recording.matrices[other][0].tolist())
    hand, place = mine[own.bone], matrix.translation
    if other.pose:
        theirs = joints(other)
        place = theirs.get(own.target.bone) or min(theirs.values(), key=lambda p: (p - hand).length)
    elif len(triangles := surface_of(scene, other, own.first)):
        triangles = triangles @ np.array(matrix)[:3, :3].T + np.array(place)
        place = Vector(on_triangles(triangles, np.array(hand)).tolist())
    empty.matrix_parent_inverse = matrix.inverted_safe() @ Matrix.Translation(place[:])
    empty.empty_display_type = "SPHERE"
    empty.empty_display_size = _MARKER * max(np.ptp(np.array([*mine.values()]), axis=0).max(), 0.1)
