"""Puts a bake's result into the scene, and takes it out again."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..ragdoll.fitting.bones import bone_matrices
from ..ragdoll.fitting.ragdoll import Ragdoll
from ..ragdoll.report.findings import CharacterResult
from . import cast, view
from .armature_copy import copy_armature, copy_bendy_settings, made_local
from .curves import remove_action, write_keys
from .keys import key_bones, key_object
from .recording import Recording

# Custom properties of a physics rig, for the Graph Editor and the overlay.
DEPARTURE, PENETRATION, EFFORT = "Departure (mm)", "Penetration (mm)", "Effort (%)"
CONTACTS = "_sinew_contacts"  # frame, x, y, z of each, in scene units


def write_result(
    scene: Scene,
    source: Object,
    ragdoll: Ragdoll,
    outcome: CharacterResult,
    recording: Recording,
    scale: float,
) -> None:
    """Replace the physics rig of `source`. `scale` is metres a scene unit."""
    frames, name = outcome.frames, f"{source.name} Physics"
    matrices = bone_matrices(
        ragdoll, outcome.motion, outcome.performance.follow, outcome.character.controls.blend
    )
    matrices[..., :3, :] /= scale
    if source.pose:
        rig: Any = copy_armature(scene, source, name, ragdoll.bodies.names)
        settings.of(rig).source = source
        placement = key_object(rig, frames, recording.matrices[source])
        size = ragdoll.skeleton.size / scale / np.linalg.norm(placement[0, :3, 0])
        key_bones(rig, ragdoll.skeleton, frames, np.linalg.inv(placement)[:, None] @ matrices, size)
        copy_bendy_settings(source, rig, recording)
    else:
        rig = _copy_of(source)
        rig.parent = None
        rig.constraints.clear()
        rig.animation_data_clear()
        rig.delta_location = rig.delta_rotation_euler = (0, 0, 0)
        rig.delta_rotation_quaternion, rig.delta_scale = (1, 0, 0, 0), (1, 1, 1)
        key_object(rig, frames, matrices[:, 0])
    _write_measures(rig, outcome, scale)
    made = {source: rig} | {obj: _copy_of(obj) for obj in cast.followers(scene, source)}
    for original, copy in made.items():
        settings.of(copy).source = original
        if copy != rig:
            settings.of(copy).physics_rig = rig
            _retarget(copy, made)
        for collection in _homes(scene, original):
            collection.objects.link(copy)
    remove_result(source, successors=made)
    settings.of(source).physics_rig = rig
    for original, copy in made.items():
        copy.name = f"{original.name} Physics"
        view.set_flags(copy, *view.as_left_by_user(original))
    for owned in (rig.animation_data.action, *([rig.data] if source.pose else [])):
        owned.name = name
    view.show(source)


def remove_result(source: Object, successors: dict[Object, Object] | None = None) -> None:
    """Delete the physics rig of `source`. What used a part then uses that part's successor."""
    rig = cast.physics_rig(source)
    settings.of(source).physics_rig = None
    if rig is None:
        return
    parts = [*cast.copies(rig), rig]
    users = bpy.data.user_map(subset=parts, value_types={"OBJECT", "CAMERA", "NODETREE"})
    for part in parts:
        original = settings.of(part).source
        successor = (successors or {}).get(original)
        if successor is None:
            view.set_hidden(original, False)
            continue
        successor.color = part.color
        if users[part] - {*parts}:
            for collection in part.users_collection:
                collection.objects.unlink(part)
            part.user_remap(successor)
    data = rig.data if rig.type == "ARMATURE" else None
    remove_action(rig)
    bpy.data.batch_remove(parts)
    if data and not data.users:
        remove_action(data)
        bpy.data.batch_remove([data])


def _copy_of(obj: Object) -> Any:
    copy = made_local(obj.copy())
    for collection in copy.users_collection:  # Blender adds the copy of a rigid body to its world
        collection.objects.unlink(copy)
    copy.use_fake_user = False
    copy.property_unset("sinew")
    return copy


def _retarget(copy: Object, made: dict[Object, Object]) -> None:
    if copy.parent in made:
        kept = copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse.copy()
        copy.parent = made[copy.parent]
        copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = kept
    for holder, name in list(cast.links(copy)):
        setattr(holder, name, made.get(getattr(holder, name), getattr(holder, name)))


def _homes(scene: Scene, original: Object) -> Iterator[Any]:
    """The collections of this scene that hold `original` and can be edited, or else its own."""
    editable = (
        c for c in scene.collection.children_recursive if not (c.library or c.override_library)
    )
    world = scene.rigidbody_world.collection if scene.rigidbody_world else None
    homes = set(original.users_collection) - {world}
    yield from [collection for collection in editable if collection in homes] or [scene.collection]


def _write_measures(rig: Object, outcome: CharacterResult, scale: float) -> None:
    performance = outcome.performance
    tracks = {
        DEPARTURE: 1000 * outcome.departures.max(1),
        PENETRATION: 1000 * outcome.penetrations(),
        EFFORT: 100 * performance.effort.max(1),
    }
    for name, track in tracks.items():
        rig[name] = 0.0
        write_keys(rig, f'["{name}"]', outcome.frames, track, group="Report")
    if contacts := outcome.contacts():
        rows = [(outcome.frames[contact.frame], *contact.point / scale) for contact in contacts]
        rig[CONTACTS] = np.ravel(rows).tolist()
