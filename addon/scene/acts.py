"""Reads the acts of a scene into the characters of a Shot."""

from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..errors import SinewError
from ..ragdoll.behaviours.acts import lack_for
from ..ragdoll.behaviours.acts.wounds import slowed
from ..ragdoll.fitting.ragdoll import Ragdoll
from ..ragdoll.geometry.nearest import on_hull, on_triangles
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.acts import Act, Spot
from ..ragdoll.model.shot import Character
from ..settings.act import LABELS, WITH_BONE, WITH_TARGET
from . import cast
from .evaluate.recording import Recording
from .read.character import pose_of
from .read.holds import owner_of, surface_of

AMOUNT = "sinew.act.amount"
_COLLAPSE_TIME = 3.0  # seconds, of one that has no last frame


def target_of(empty: Object) -> Object:
    own = settings.of(empty).act
    return cast.source_of(own.target) if own.target and own.kind in WITH_TARGET else empty


def fault_of(scene: Scene, empty: Object) -> str:
    """Why this act cannot be baked; empty if it can."""
    own, name = settings.of(empty).act, empty.name
    actor, target = own.character, target_of(empty)
    if not (actor.pose and scene in actor.users_scene):
        return f'The act "{name}" belongs to a character that is gone. Delete it'
    if target != empty and scene not in target.users_scene:
        return f'The target of "{name}" is gone. Choose another object, or none'
    if target == actor or target.find_armature() == actor:
        return f'"{name}" is aimed at its own character. Choose another object, or use Clutch'
    if own.bone and own.kind in WITH_BONE and own.bone not in actor.pose.bones:
        return f'The act "{name}" names a bone "{own.bone}" that "{actor.name}" lacks. Pick another'
    if own.ends and own.last <= own.first:
        return f'"{name}" ends at frame {own.last}, before it begins. Make it end later'
    return ""


def acts_in_play(scene: Scene) -> list[Object]:
    """The acts whose character is simulated. Raises `SinewError` if any act is at fault."""
    acts = cast.acts(scene)
    for fault in filter(None, (fault_of(scene, empty) for empty in acts)):
        raise SinewError(fault)
    return [empty for empty in acts if settings.of(settings.of(empty).act.character).is_character]


def suited_body(empty: Object, ragdoll: Ragdoll) -> int | None:
    """The body of the act's bone, if it names one. Raises `SinewError` if the act does not suit."""
    own, body = settings.of(empty).act, None
    if own.bone and own.kind in WITH_BONE:
        body = max(int(ragdoll.tree.owners[ragdoll.skeleton.bones.index(own.bone)]), 0)
    if lack := lack_for(own.kind, ragdoll.bodies, body):
        label, actor = LABELS[own.kind], own.character.name
        raise SinewError(f'The act {label} does not suit "{actor}". {lack}')
    return body


def with_acts(
    scene: Scene,
    acts: list[Object],
    fits: dict[Object, tuple[Ragdoll, Character]],
    recording: Recording,
    scale: float,
    fps: float,
) -> list[Character]:
    """The characters of `fits`, with their acts."""
    cast_list, frames = {obj: character for obj, (_, character) in fits.items()}, recording.frames
    for empty in acts:
        own, target = settings.of(empty).act, target_of(empty)
        first, last = max(own.first - frames[0], 0), len(frames)
        if own.ends:
            last = own.last - frames[0]
        elif own.kind == "COLLAPSE":
            last = first + round(_COLLAPSE_TIME * fps)
        if first >= min(last, len(frames) - 1):
            continue
        actor, rows = cast_list[own.character], np.minimum(np.arange(first, last), len(frames) - 1)
        chest = actor.motion.position[rows, actor.bodies.anatomy.chest]
        places, spot = _aim(scene, empty, rows, chest, fits, recording, scale)
        amounts = np.clip(recording.track(empty, AMOUNT)[rows], 0, 1)
        act = Act(first, last - first, empty.name, own.kind, amounts, places, spot)
        act = replace(act, body=suited_body(empty, fits[own.character][0]))
        if own.kind == "FALL":
            arrow = rot.rotate(pose_of(empty, recording, scale).rotation[first], rot.UP)
            act = replace(act, way=arrow if target == empty else None, manner=own.manner)
        if own.kind == "DAZED":  # its steps are those of Balance
            balance = actor.reflexes.balance.astype(float)
            balance[rows] = 1
            actor = replace(actor, reflexes=replace(actor.reflexes, balance=balance))
        cast_list[own.character] = replace(actor, acts=(*actor.acts, act))
    return list(map(slowed, cast_list.values()))


def _aim(
    scene: Scene,
    empty: Object,
    rows: Array,
    chest: Array,
    fits: dict[Object, tuple[Ragdoll, Character]],
    recording: Recording,
    scale: float,
) -> tuple[Array, Spot | None]:
    """Where the act aims: at its target's middle or head, or with a hand at the nearest surface."""
    target, is_touched = target_of(empty), settings.of(empty).act.kind == "REACH"
    owner, bone = owner_of(target)
    matrices = scale * recording.matrices[target][rows, :3]
    places = matrices @ np.append(np.mean(target.bound_box, axis=0), 1)
    nearest = int(rot.length(places - chest).argmin())
    if owner not in fits:
        frame = recording.frames[rows[nearest]]
        if is_touched and len(triangles := surface_of(scene, target, frame)):
            axes, origin = matrices[nearest, :, :3], matrices[nearest, :, 3]
            point = on_triangles(triangles @ axes.T, chest[nearest] - origin)
            places = matrices @ np.append(np.linalg.pinv(axes) @ point, 1)
        return places, None
    ragdoll, other = fits[owner]
    body = other.bodies.anatomy.chest if is_touched else other.bodies.anatomy.head
    if bone:
        body = max(int(ragdoll.tree.owners[ragdoll.skeleton.bones.index(bone)]), 0)
    track, shape = other.motion[rows, body], other.shapes[body]
    point, back = other.bodies.centres[body], track[nearest].inverse()
    if bone:
        point = back.apply(places[nearest])
    elif is_touched:
        point = on_hull(shape.pose.apply(shape.points), back.apply(chest[nearest]))
    return track.apply(point), Spot(other.name, body, point)
