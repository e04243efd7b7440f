"""Adding acts."""

import bpy
from bpy.types import Object
from mathutils import Vector

from .. import settings
from ..errors import SinewError
from ..ragdoll.fitting.ragdoll import Ragdoll
from ..scene.acts import fault_of, suited_body
from ..scene.read.bodies import preview_skeleton, read_ragdoll
from ..settings.act import LABELS, WITH_TARGET
from .directing import named_bones
from .setup import scene_of

_AHEAD = {"LOOK": 1.0, "REACH": 0.35, "GUARD": 0.6}  # sizes from the head to a new empty
_MARKER, _ARROW = 0.04, 0.3  # sizes


def add_act(
    armature: Object,
    kind: str,
    first: int,
    last: int | None = None,
    target: Object | None = None,
    bone: str = "",
) -> Object:
    """Have the character act from the frame `first`, until `last` or for good. Returns the empty.

    `kind` is LOOK, REACH, GUARD or FALL, which are aimed at the `target` or else by the empty;
    CLUTCH or LIMP, which like REACH may have a `bone`; or COLLAPSE, WRITHE or DAZED.
    """
    if not (isinstance(armature, Object) and armature.pose):
        raise SinewError("An act needs a character. Give it an armature")
    if (kind := str(kind).upper()) not in LABELS:
        raise SinewError(f'There is no act "{kind}". Use one of: {", ".join(LABELS)}')
    if not isinstance(target, Object | None):
        raise SinewError(f'The target of an act cannot be "{target}". Give it an object')
    for frame in (first, first if last is None else last):
        if not (abs(frame) < 2**31 and frame == int(frame)):
            raise SinewError(f"An act cannot begin or end at frame {frame}. Use a whole frame")
    named_bones(armature, [bone] if bone else [])
    scene, empty = scene_of(armature), bpy.data.objects.new(LABELS[kind], None)
    try:
        own = settings.of(empty).act
        own.character, own.kind, own.target, own.bone = armature, kind, target, bone
        own.first, own.ends = int(first), last is not None
        own.last = scene.frame_end if last is None else int(last)
        if fault := fault_of(scene, empty):
            raise SinewError(fault)
        ragdoll = read_ragdoll(armature, preview_skeleton(scene, armature, frames=[own.first]))
        suited_body(empty, ragdoll)
        _place(empty, ragdoll)
    except Exception:
        bpy.data.objects.remove(empty)
        raise
    scene.collection.objects.link(empty)
    return empty


def _place(empty: Object, ragdoll: Ragdoll) -> None:
    """Put the empty in front of the character if it is a target, and otherwise over the head."""
    kind, size = settings.of(empty).act.kind, ragdoll.skeleton.size
    anatomy, pose = ragdoll.bodies.anatomy, ragdoll.motion[0]
    front, head = (Vector(v.tolist()) for v in (anatomy.facing(pose), pose.position[anatomy.head]))
    empty.empty_display_type, empty.empty_display_size = "SPHERE", _MARKER * size
    empty.location = head + size * (
        front * _AHEAD.get(kind, 0) if kind in WITH_TARGET else Vector((0, 0, 0.25))
    )
    if kind == "FALL":
        empty.empty_display_type, empty.empty_display_size = "SINGLE_ARROW", _ARROW * size
        empty.rotation_euler = front.to_track_quat("Z", "Y").to_euler()
