"""Making an armature and a skin for it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Mesh, Object, Scene
from numpy.typing import ArrayLike

from ..scene.curves import assign
from ..scene.typed import action_of, skeleton_of
from .meshes import Array, Geometry
from .stage import CHARCOAL, IVORY, RED, add_mesh, add_object, material, paint

_WEIGHT_STEPS = 64  # Blender takes one weight a call, so vertices are grouped by weight


class Bone(NamedTuple):
    parent: str
    head: Sequence[float]
    tail: Sequence[float]


class Part(NamedTuple):
    """A piece of skin. Each bone has a weight for every vertex, or one for them all."""

    shape: Geometry
    weights: Mapping[str, Array | float]
    dark: bool = False

    def mirrored(self) -> "Part":
        weights = {other_side(bone): weight for bone, weight in self.weights.items()}
        return Part(self.shape.mirrored(), weights, self.dark)


def other_side(name: str) -> str:
    return name.replace(".L", ".R")


def with_right_side(bones: Mapping[str, Bone]) -> dict[str, Bone]:
    """Add a mirrored `.R` bone for each `.L` bone."""
    right = {
        other_side(name): Bone(other_side(parent), (-head[0], *head[1:]), (-tail[0], *tail[1:]))
        for name, (parent, head, tail) in bones.items()
        if name.endswith(".L")
    }
    return {**bones, **right}


def chain_weights(
    along: ArrayLike, bones: Sequence[str], joints: Sequence[tuple[float, float]]
) -> dict[str, Array]:
    """Hand the skin from each bone to the next while `along` crosses a joint's (from, to)."""
    places = np.asarray(along, float)
    ramps = [np.clip((places - start) / (end - start), 0, 1) for start, end in joints]
    passed = [np.ones_like(places), *(t * t * (3 - 2 * t) for t in ramps), np.zeros_like(places)]
    return {bone: a - b for bone, (a, b) in zip(bones, pairwise(passed), strict=True)}


def add_armature(scene: Scene, name: str, bones: Mapping[str, Bone]) -> Object:
    """An armature of `bones`, parents first. It is left selected and active."""
    armature = add_object(scene, name, bpy.data.armatures.new(name))
    layer = scene.view_layers[0]
    layer.update()
    for selected in list(layer.objects.selected):
        selected.select_set(False, view_layer=layer)
    armature.select_set(True, view_layer=layer)
    layer.objects.active = armature
    with bpy.context.temp_override(
        scene=scene, view_layer=layer, active_object=armature, object=armature
    ):
        bpy.ops.object.mode_set(mode="EDIT")
        edit_bones = skeleton_of(armature).edit_bones
        for bone_name, (parent, head, tail) in bones.items():
            bone = edit_bones.new(bone_name)
            bone.head, bone.tail, bone.parent = head, tail, edit_bones.get(parent)
            # X runs across the body, so that limbs bend about it.
            bone.align_roll(bone.vector.cross((-1, 0, 0)))
        bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def add_skin(scene: Scene, armature: Object, parts: Sequence[Part]) -> Object:
    """One mesh of all the parts, deformed by `armature`."""
    whole = sum((part.shape for part in parts[1:]), parts[0].shape)
    skin = add_mesh(scene, f"{armature.name} Skin", whole, IVORY)
    mesh = cast(Mesh, skin.data)
    mesh.materials.append(material(CHARCOAL))
    slots = [int(part.dark) for part in parts for _ in part.shape.faces]
    mesh.polygons.foreach_set("material_index", slots)
    counts = [len(part.shape.vertices) for part in parts]
    for bone in skeleton_of(armature).bones:
        shares = zip((part.weights.get(bone.name, 0.0) for part in parts), counts, strict=True)
        weights = np.concatenate([np.broadcast_to(share, count) for share, count in shares])
        steps = np.rint(weights * _WEIGHT_STEPS)
        group = skin.vertex_groups.new(name=bone.name)
        for step in np.unique(steps[steps > 0]):
            group.add(np.flatnonzero(steps == step).tolist(), step / _WEIGHT_STEPS, "REPLACE")
    _bind(skin, armature)
    return skin


def add_animated_twin(scene: Scene, armature: Object, offset: Sequence[float]) -> Object:
    """A red copy, not simulated, that plays the same action beside `armature`."""
    (skin,) = armature.children
    twin = add_object(scene, f"{armature.name} as Animated", armature.data, offset)
    assign(twin, action_of(armature))
    twin_skin = add_object(scene, f"{twin.name} Skin", skin.data)
    _bind(twin_skin, twin)
    paint(twin_skin, RED)
    return twin


def _bind(skin: Object, armature: Object) -> None:
    skin.parent = armature
    cast(ArmatureModifier, skin.modifiers.new("Armature", "ARMATURE")).object = armature
