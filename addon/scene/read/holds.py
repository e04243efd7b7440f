"""Reads the holds of a scene into the characters of a Shot."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from bpy.types import ChildOfConstraint, CopyTransformsConstraint, Object, Scene

from ... import settings
from ...errors import SinewError
from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.holds import Hold
from ...ragdoll.model.shot import Character
from .. import cast
from ..evaluate.private_scene import evaluate, mesh_of, read_triangles, read_vertices, scene_for
from ..evaluate.recording import Recording
from .character import pose_of

_LEAD = 0.5  # seconds before a hold in which the hand may enter what it takes


def held_by(empty: Object) -> tuple[Object, str]:
    """The object and bone that a hold takes."""
    target = settings.of(empty).hold.target
    return owner_of(cast.source_of(target.object), target.bone)


def owner_of(obj: Object, bone: str = "") -> tuple[Object, str]:
    """The character or prop that `obj` is a part of, and by which bone. Otherwise `obj` itself."""
    part: Object | None = obj
    its_bone, seen = bone, set()
    while part and part not in seen:
        if settings.of(part).is_character or settings.of(part).is_prop:
            return part, its_bone if part.pose else ""
        seen.add(part)
        part, its_bone = _carrier(part)
    return obj, bone if obj.pose else ""


def _carrier(obj: Object) -> tuple[Object | None, str]:
    """The object and the bone on which `obj` hangs, if any."""
    for tie in obj.constraints:
        if (
            isinstance(tie, ChildOfConstraint | CopyTransformsConstraint)
            and tie.target
            and tie.influence > 0.5
        ):
            return tie.target, tie.subtarget
    if skeleton := obj.find_armature():
        return skeleton, ""
    bone = obj.parent_bone if obj.parent_type == "BONE" else ""
    # A plain child of an armature moves with the object, whatever the bones do.
    return (obj.parent if obj.parent and (bone or not obj.parent.pose) else None), bone


def fault_of(scene: Scene, empty: Object) -> str:
    """Why this hold cannot be baked; empty if it can."""
    own, name = settings.of(empty).hold, empty.name
    holder, target = own.character, own.target.object
    if not (holder and holder.pose and scene in holder.users_scene):
        return f'The hold "{name}" belongs to a character that is gone. Delete it'
    if not (target and scene in cast.source_of(target).users_scene):
        return f'"{name}" holds something that is gone. Choose another object, or delete the hold'
    other, other_bone = held_by(empty)
    for rig, bone in ((holder, own.bone), *([(other, other_bone)] if other_bone else [])):
        if not (rig.pose and bone in rig.pose.bones):
            return f'The hold "{name}" names a bone "{bone}" that "{rig.name}" lacks. Pick another'
    if other == holder:
        return f'"{name}" holds "{target.name}", a part of its own character. Make that a prop'
    if own.lets_go and own.last <= own.first:
        return f'"{name}" lets go at frame {own.last}, before it takes hold. Make it end later'
    return ""


def holds_in_play(scene: Scene) -> list[Object]:
    """The holds whose character is simulated. Raises `SinewError` if any hold is at fault."""
    holds = cast.holds(scene)
    for fault in filter(None, (fault_of(scene, empty) for empty in holds)):
        raise SinewError(fault)
    return [empty for empty in holds if settings.of(settings.of(empty).hold.character).is_character]


def with_holds(
    scene: Scene,
    holds: list[Object],
    fits: dict[Object, tuple[Ragdoll, Character]],
    recording: Recording,
    scale: float,
    fps: float,
) -> list[Character]:
    """The characters of `fits`, with what they hold and wear."""
    cast_list, frames = {obj: character for obj, (_, character) in fits.items()}, recording.frames
    for obj, character in list(cast_list.items()):
        if character.prop and settings.of(obj).keeps_animation:
            for wearer in cast_list.keys() & set(_leaders(obj)):
                wears = (*cast_list[wearer].wears, obj.name)
                cast_list[wearer] = replace(cast_list[wearer], wears=wears)
    for empty in holds:
        own, (other, bone) = settings.of(empty).hold, held_by(empty)
        first = max(own.first - frames[0], 0)
        last = min(own.last - frames[0] if own.lets_go else len(frames), len(frames))
        if first >= min(last, len(frames) - 1):
            continue
        pace = fps / recording.track(scene, "sinew.time_scale")[first]
        holder, lead = cast_list[own.character], min(round(_LEAD * pace), first)
        body = _body_of(fits[own.character][0], own.bone, first)
        hold = Hold(first - lead, lead, last - first + lead, empty.name, body, other.name, False)
        hold = replace(hold, length=own.length * scale, breaks_at=own.breaks_at, drops=own.drops)
        mark = pose_of(empty, recording, scale).position[first]
        is_marked = _is_marked(empty, other)
        if other in fits:
            palm = holder.motion[first, body].apply(holder.bodies.centres[body])
            hold = _on_body(hold, fits[other][0], bone, mark if is_marked else None, palm)
            if cast_list[other].prop:
                cast_list[other] = _freed(cast_list[other], first)
        else:
            track = _track(other, bone, recording, scale)
            hold = replace(hold, other=f"{other.name}/{bone}" if bone else other.name)
            hold = replace(hold, is_anchored=True, point=track[first].inverse().apply(mark))
            if bone and not is_marked:
                hold = replace(hold, point=np.zeros(3))
            elif not is_marked:
                hold = _on_surface(hold, scene, other, recording, scale)
            holder = replace(holder, anchors=holder.anchors | {hold.other: track})
        if not hold.length:
            hold = replace(hold, girth=_girth(hold, cast_list.get(other)))
        is_load = own.carries and not hold.length and settings.of(other).is_prop
        added = _in_both_hands(hold, holder) if is_load else [hold]
        cast_list[own.character] = replace(holder, holds=(*holder.holds, *added))
    return list(cast_list.values())


def _in_both_hands(hold: Hold, holder: Character) -> list[Hold]:
    hands = [arm.foot for arm in holder.bodies.anatomy.arms]
    return [
        replace(
            hold,
            name=f"{hold.name}, {holder.bodies.names[hand]}",
            body=hand,
            point=None,
            carries=True,
        )
        for hand in hands
    ] or [hold]


def _girth(hold: Hold, other: Character | None) -> float:
    """Half the least extent of what is held. An empty is held in a fist."""
    if other:
        bodies = other.shapes[: len(other.bodies)]
        own = bodies if hold.other_body is None else [bodies[hold.other_body]]
        return float(np.median([shape.size.min() for shape in own]))
    return 0.0 if hold.triangles is None else float(np.ptp(hold.triangles, axis=(0, 1)).min() / 2)


def _is_marked(empty: Object, other: Object) -> bool:
    """Whether the empty shows the place to hold: the user moved it, or there is no better place."""
    own = settings.of(empty).hold
    target = cast.source_of(own.target.object)
    if any(empty.location[:]):
        return True
    return not (target.pose or target.find_armature()) and bool(own.length or target != other)


def _leaders(obj: Object) -> Iterator[Object]:
    """All the objects that `obj` hangs on, by parents and constraints."""
    seen: set[Object] = set()
    waiting: list[Object | None] = [obj]
    while waiting:
        if (each := waiting.pop()) and each not in seen:
            seen.add(each)
            waiting += [each.parent, *(getattr(*link) for link in cast.links(each))]
    return iter(seen - {obj})


def _body_of(ragdoll: Ragdoll, bone: str, row: int) -> int:
    """The body that moves the bone's skin. For a control, such as an IK hand, the nearest body."""
    skeleton, pose = ragdoll.skeleton, ragdoll.motion[row]
    index = skeleton.bones.index(bone)
    if ragdoll.tree.owners[index] >= 0 and (skeleton.shares[index] or bone in ragdoll.bodies.names):
        return int(ragdoll.tree.owners[index])
    places = np.stack([pose.position, pose.apply(ragdoll.bodies.centres)])
    return int(rot.length(places - skeleton.matrices[row, index, :3, 3]).min(0).argmin())


def _on_body(hold: Hold, other: Ragdoll, bone: str, mark: Array | None, palm: Array) -> Hold:
    """`hold` on a body of `other`.

    Without a `mark`, a grip finds its place, and a rope takes the middle.
    """
    body = _body_of(other, bone, hold.frame + hold.lead) if bone else None
    if mark is None and not hold.length:
        return replace(hold, other_body=body)
    pose, centres = other.motion[hold.frame + hold.lead], other.bodies.centres
    if body is None:
        body = int(rot.length(pose.apply(centres) - (palm if mark is None else mark)).argmin())
    point = centres[body] if mark is None else pose[body].inverse().apply(mark)
    return replace(hold, other_body=body, point=point)


def _freed(prop: Character, row: int) -> Character:
    """`prop`, which a hold takes off its animation from `row` on."""
    strength = prop.directions.strength * (np.arange(len(prop.motion)) < row)
    return replace(prop, directions=replace(prop.directions, strength=strength))


def _track(obj: Object, bone: str, recording: Recording, scale: float) -> Pose:
    if not bone:
        return pose_of(obj, recording, scale)
    assert obj.pose
    pose = Pose.of(recording.matrices[obj] @ recording.poses[obj][:, obj.pose.bones.find(bone)])
    return Pose(pose.position * scale, pose.rotation)


def _on_surface(hold: Hold, scene: Scene, obj: Object, recording: Recording, scale: float) -> Hold:
    row = hold.frame + hold.lead
    matrix = recording.matrices[obj][row]
    triangles = surface_of(scene, obj, recording.frames[row])
    if not len(triangles):
        return hold
    stretch = rot.to_matrix(Pose.of(matrix).rotation).T @ matrix[:3, :3] * scale
    return replace(hold, point=None, triangles=triangles @ stretch.T)


def surface_of(scene: Scene, obj: Object, frame: int) -> Array:
    """(triangles, 3, 3): the surface of `obj` in its own space. An empty has none."""
    if obj.type not in cast.GEOMETRY:
        return np.zeros((0, 3, 3))
    with (
        scene_for(scene, [obj]) as stage,
        mesh_of(obj.evaluated_get(evaluate(stage, frame))) as mesh,
    ):
        return read_vertices(mesh)[read_triangles(mesh)] if mesh else np.zeros((0, 3, 3))
