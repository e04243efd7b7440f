"""Shortcuts for directing a character: settings for many bones at once, profiles, and hits."""

import difflib
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Vector

from .. import settings
from ..errors import SinewError
from ..presets import symmetry_of
from ..ragdoll.fitting.skeleton import nearest_above
from ..scene.cast import bodies_of
from ..scene.curves import remove_action
from ..scene.read.bodies import pose_bones, preview_skeleton, read_ragdoll
from ..scene.write.bone_keys import insert_key
from ..settings.bone import BoneSettings
from .setup import scene_of, setup

# Each gives (strength, looseness) for the whole character, the root, the trunk, arms and legs.
PROFILES: dict[str, tuple[float, dict[str, tuple[float, float]]]] = {
    "STIFF": (1.0, {}),
    "RELAXED": (1.0, {"trunk": (1.0, 0.15), "arm": (1.0, 0.35)}),
    "DRUNK": (
        1.0,
        {"root": (1.0, 0.45), "trunk": (0.85, 0.7), "arm": (0.6, 0.9), "leg": (1.0, 0.1)},
    ),
    "DEAD": (0.0, {}),
    "SECONDARY": (1.0, {"trunk": (1.0, 0.3), "arm": (1.0, 0.6)}),
}


def set_bones(
    armature: Object, bones: str | Iterable[str], frame: int | None = None, **values: Any
) -> None:
    """Give the named bones the settings in `values`, and with a `frame`, key them there."""
    chosen, known = named_bones(armature, bones), BoneSettings.bl_rna.properties
    for name, value in values.items():
        if name not in known or name in ("rna_type", "name", "fitted", "known_as"):
            raise SinewError(f'Bones have no setting "{name}". {_suggestion(name, known.keys())}')
        if frame is not None and not known[name].is_animatable:
            raise SinewError(f'The setting "{name}" cannot be keyed. Set it without a frame')
        items = getattr(known[name], "enum_items", None)
        if items is not None and value not in items:
            raise SinewError(f'"{value}" is no {name}. Use one of: {", ".join(items.keys())}')
    for bone in chosen:
        for name, value in values.items():
            setattr(settings.of(bone), name, value)
            if frame is not None:
                insert_key(bone, name, frame)


def limb(armature: Object, bone: str) -> list[str]:
    """The bodies of the arm, leg, tail or neck that `bone` is part of, from the trunk outward."""
    index = pose_bones(armature).find(named_bones(armature, bone)[0].name)
    ragdoll = read_ragdoll(armature, preview_skeleton(scene_of(armature), armature))
    bodies, body = ragdoll.bodies, max(int(ragdoll.tree.owners[index]), 0)
    for own in bodies.anatomy.limbs:
        if body in own.bodies:
            return [bodies.names[member] for member in own.bodies]
    is_branch = np.bincount(bodies.parents[1:], minlength=len(bodies)) > 1
    is_first = is_branch[bodies.parents] | (bodies.parents <= 0)
    first = body if is_first[body] else nearest_above(bodies.parents, is_first)[body]
    members = bodies.carried()[first] & (bodies.limbs() == bodies.limbs()[body])
    return [name for name, is_member in zip(bodies.names, members, strict=True) if is_member]


def mark(armature: Object, bones: str | Iterable[str], part: str) -> None:
    """Mark these bones and their twins on the other side as a `part`, and run Set Up again.

    `part` is LEG for a thigh, ARM for an upper arm, END for a foot or a hand, HEAD, NONE for a
    chain that is no limb, or AUTO to take a mark away.
    """
    names, twins = {bone.name for bone in named_bones(armature, bones)}, symmetry_of(armature).twins
    before = {bone.name: settings.of(bone).part for bone in pose_bones(armature)}
    try:
        if part == "HEAD":  # there is only one
            set_bones(armature, [name for name in before if before[name] == part], part="AUTO")
        set_bones(
            armature, names | {twins.get(name, name) for name in names if part != "HEAD"}, part=part
        )
        setup(armature)
    except SinewError:
        for bone in pose_bones(armature):
            if settings.of(bone).part != before[bone.name]:
                settings.of(bone).part = before[bone.name]
        raise
    finally:
        for bone in pose_bones(armature):
            if settings.of(bone).part == "AUTO":
                settings.of(bone).property_unset("part")


def only_these(armature: Object, bones: str | Iterable[str], looseness: float = 0.6) -> None:
    """Let just these bones swing, such as a tail, ears or hair; the rest stays as animated."""
    chosen = {bone.name for bone in named_bones(armature, bones)}
    if not chosen:
        raise SinewError(f'No bone of "{armature.name}" is chosen. Select those that should swing')
    set_bones(armature, chosen, is_body=True)
    setup(armature)
    others = [bone.name for bone in bodies_of(armature) if bone.name not in chosen]
    set_bones(armature, others, mode="KEYFRAMED")
    set_bones(armature, chosen, mode="MOTOR", looseness=looseness)


def use_profile(armature: Object, name: str) -> None:
    """Set the mode, strength and looseness of every body. `name` is one of `PROFILES`."""
    if name.upper() not in PROFILES:
        raise SinewError(f'There is no profile "{name}". Use one of: {", ".join(PROFILES)}')
    strength, parts = PROFILES[name.upper()]
    if not any(settings.of(bone).is_body for bone in pose_bones(armature)):
        setup(armature)
    ragdoll = read_ragdoll(armature, preview_skeleton(scene_of(armature), armature))
    hips, limbs = {leg.hip for leg in ragdoll.bodies.anatomy.legs}, ragdoll.bodies.limbs()
    for body, bone in enumerate(ragdoll.bodies.names):
        part = "trunk" if body else "root"
        if limbs[body] >= 0:
            part = "leg" if limbs[body] in hips else "arm"
        tone, looseness = parts.get(part, (1.0, 0.0))
        mode = "KEYFRAMED" if name.upper() == "SECONDARY" and part not in parts else "MOTOR"
        set_bones(armature, bone, mode=mode, strength=tone, looseness=looseness)
    settings.of(armature).strength = strength


def add_hit(
    armature: Object,
    bone: str,
    frame: int,
    direction: Sequence[float] = (0, 1, 0),
    speed: float = 4.0,
) -> Object:
    """Add an arrow that strikes `bone` at `frame`, and sends it along `direction` at `speed`."""
    index, scene = (
        pose_bones(armature).find(named_bones(armature, bone)[0].name),
        scene_of(armature),
    )
    if not 0 < Vector(direction).length < np.inf:
        raise SinewError(f'The hit on "{bone}" has no direction. Give one such as (0, 1, 0)')
    ragdoll = read_ragdoll(armature, preview_skeleton(scene, armature, frames=[frame]))
    body, length = max(int(ragdoll.tree.owners[index]), 0), ragdoll.skeleton.size / 4
    empty = bpy.data.objects.new("Hit", None)
    empty.empty_display_type, empty.empty_display_size = "SINGLE_ARROW", length
    centre = Vector(ragdoll.motion[0, body].apply(ragdoll.bodies.centres[body]).tolist())
    empty.location = centre - Vector(direction).normalized() * length
    empty.rotation_euler = Vector(direction).to_track_quat("Z", "Y").to_euler()
    hit = settings.of(empty).hit
    hit.character, hit.bone, hit.frame, hit.speed = armature, bone, frame, speed
    scene.collection.objects.link(empty)
    return empty


def remove_cue(empty: Object, kind: str) -> None:
    """Delete a hit, a hold, an act or a blast.

    An object with another use only loses the settings.
    """
    if empty.type == "EMPTY" and not empty.children:
        remove_action(empty)
        bpy.data.objects.remove(empty)
    else:
        settings.of(empty).property_unset(kind)


def named_bones(armature: Object, bones: str | Iterable[str]) -> list[PoseBone]:
    known, names = pose_bones(armature), [bones] if isinstance(bones, str) else list(bones)
    for name in names:
        if name not in known:
            raise SinewError(
                f'"{armature.name}" has no bone "{name}". {_suggestion(name, known.keys())}'
            )
    return [known[name] for name in names]


def _suggestion(name: str, valid: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(str(name), list(valid), n=5, cutoff=0)
    return f"The nearest are: {', '.join(nearest)}"
