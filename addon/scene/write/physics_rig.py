"""Puts a bake's result into the scene, and takes it out again."""

from collections.abc import Generator
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ... import settings
from ...ragdoll.fitting.bones import bone_matrices
from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.maths.rotation import Array
from ...ragdoll.report.outcome import CharacterResult
from ...ragdoll.report.steps import own_steps
from .. import cast
from ..curves import remove_action, write_keys
from ..evaluate.recording import Recording
from ..read.outside import among_animation
from ..timing import frame_rate, key_times
from . import view
from .armature_copy import copy_armature, copy_bendy_settings, made_local
from .handover import hand_over
from .keys import batches, key_bones, key_object
from .motion import mark_unedited, remove_layers

# Custom properties of a physics rig, for the Graph Editor and the overlay.
DEPARTURE, PENETRATION, EFFORT = "Departure (mm)", "Penetration (mm)", "Effort (%)"
LIMP = "_sinew_limp"  # keyed, to 1 or 0
CONTACTS, STEPS = "_sinew_contacts", "_sinew_steps"  # frame, x, y, z of each, in scene units
MARKS = CONTACTS, STEPS


def simulated_matrices(
    ragdoll: Ragdoll, outcome: CharacterResult, scale: float
) -> Generator[float, None, Array]:
    """(frames, bones, 4, 4) in the world, in scene units."""
    matrices, blend = np.empty_like(ragdoll.skeleton.matrices), outcome.character.controls.blend
    for bones in batches(matrices.shape[1], len(matrices)):
        yield 0.0
        matrices[:, bones] = bone_matrices(
            ragdoll, outcome.motion, outcome.performance, blend, bones
        )
    matrices[..., :3, :] /= scale
    return matrices


def build_result(
    scene: Scene,
    source: Object,
    ragdoll: Ragdoll,
    outcome: CharacterResult,
    recording: Recording,
    played: Recording,
    scale: float,
) -> Generator[float, None, dict[Object, Object]]:
    """The keyed copy of `source`, and those of its followers, as yet in no scene.

    `recording` has the baked frames, and `played` all that get keys. `scale` is metres a unit.
    """
    times, name = key_times(scene, played.frames), f"{source.name} Physics"
    baked = recording.matrices[source], (yield from simulated_matrices(ragdoll, outcome, scale))
    yield 0.0
    placement, matrices = among_animation(source, played, outcome.frames, *baked)
    if source.pose:
        rig: Any = yield from copy_armature(scene, source, name, ragdoll.bodies.names)
        settings.of(rig).source = source
        placement = key_object(rig, times, placement)
        usual = baked[0][ragdoll.skeleton.usual[0]]
        size = ragdoll.skeleton.size / scale / np.linalg.norm(usual[:3, 0])
        yield 0.0
        matrices = np.linalg.inv(placement)[:, None] @ matrices
        yield from key_bones(rig, ragdoll.skeleton.bones, times, matrices, size)
        yield 0.9
        copy_bendy_settings(source, rig, played, times)
        if len(steps := own_steps(outcome, ragdoll.motion, frame_rate(scene))):
            rig[STEPS] = (steps / [1, scale, scale, scale]).ravel().tolist()
    else:
        rig = unlinked_copy(source)
        rig.parent = None
        rig.constraints.clear()
        rig.animation_data_clear()
        rig.delta_location = rig.delta_rotation_euler = (0, 0, 0)
        rig.delta_rotation_quaternion, rig.delta_scale = (1, 0, 0, 0), (1, 1, 1)
        key_object(rig, times, matrices[:, 0])
    _write_measures(rig, outcome, key_times(scene, outcome.frames), scale)
    made = {source: rig} | {obj: unlinked_copy(obj) for obj in cast.followers(scene, source)}
    for original, copy in made.items():
        settings.of(copy).source = original
        if copy != rig:
            settings.of(copy).physics_rig, copy[cast.FOLLOWER] = rig, True
            _retarget(copy, made)
    return made


def install_result(source: Object, made: dict[Object, Object]) -> None:
    """Put what `build_result` made in the place of the last result of `source`."""
    rig: Any = made[source]
    for original, copy in made.items():
        for collection in _homes(original):
            collection.objects.link(copy)
    remove_result(source, successors=made)
    settings.of(source).physics_rig = rig
    for original, copy in made.items():
        copy.name = f"{original.name} Physics"
        view.set_flags(copy, *view.as_left_by_user(original))
    for owned in (rig.animation_data.action, *([rig.data] if source.pose else [])):
        owned.name = f"{source.name} Physics"
    mark_unedited(rig)
    view.show(source)


def duplicate_result(rig: Object) -> dict[Object, Object]:
    """A copy of a physics rig and of each of its followers, with no settings and in no scene."""
    made = {obj: unlinked_copy(obj) for obj in (rig, *cast.copies(rig))}
    for copy in made.values():
        _retarget(copy, made)
    return made


def remove_result(source: Object, successors: dict[Object, Object] | None = None) -> None:
    """Delete the physics rig of `source`. What used a part then uses that part's successor."""
    rig = cast.physics_rig(source)
    settings.of(source).physics_rig = None
    if rig:
        _delete(rig, successors or {})


def leftovers(scene: Scene) -> list[Object]:
    """The results whose source has been deleted, and the copies whose physics rig has."""
    found = []
    for obj in scene.objects:
        own = settings.of(obj)
        if obj.library or own.is_character or own.is_prop or own.is_collider:
            continue  # not ours to delete, or put to a new use
        if is_physics_rig(obj):
            if not (own.source and own.source.users_scene):
                found.append(obj)
        elif own.source and not (own.physics_rig and own.physics_rig.users_scene):
            found.append(obj)
    return found


def is_physics_rig(obj: Object) -> bool:
    return obj.get(DEPARTURE) is not None


def remove_leftover(obj: Object) -> None:
    _delete(obj, {})


def _delete(rig: Object, successors: dict[Object, Object]) -> None:
    parts = [*cast.copies(rig), rig]
    users = bpy.data.user_map(subset=parts, value_types={"OBJECT", "CAMERA", "NODETREE"})
    for part in parts:
        original = settings.of(part).source
        successor = successors.get(original)
        if successor is None:
            if original:
                view.set_hidden(original, False)
                hand_over(part, original)
            continue
        hand_over(part, successor)
        successor.color = part.color
        if users[part] - {*parts}:
            for collection in part.users_collection:
                collection.objects.unlink(part)
            part.user_remap(successor)
    data = rig.data if rig.type == "ARMATURE" else None
    remove_layers(rig)
    remove_action(rig)
    bpy.data.batch_remove(parts)
    if data and not data.users:
        remove_action(data)
        bpy.data.batch_remove([data])


def unlinked_copy(obj: Object) -> Any:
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


def _homes(original: Object) -> set[Collection]:
    """In each scene that has `original`, the editable collections that hold it, or else its own."""
    homes = set()
    for scene in original.users_scene:
        world = scene.rigidbody_world.collection if scene.rigidbody_world else None
        holders = {scene.collection, *scene.collection.children_recursive} - {world}
        holders &= set(original.users_collection)
        editable = {c for c in holders if c and not (c.library or c.override_library)}
        homes |= editable or (set() if scene.library else {scene.collection})
    return homes


def _write_measures(rig: Object, outcome: CharacterResult, times: Array, scale: float) -> None:
    performance = outcome.performance
    tracks = {
        DEPARTURE: 1000 * outcome.departures.max(1),
        PENETRATION: 1000 * outcome.penetrations(),
        EFFORT: 100 * performance.effort.max(1),
        LIMP: 1.0 * (performance.follow == 0),
    }
    for name, track in tracks.items():
        rig[name] = 0.0
        write_keys(rig, f'["{name}"]', times, track, group="Report")
    if contacts := outcome.contacts():
        rows = [(outcome.frames[contact.frame], *contact.point / scale) for contact in contacts]
        rig[CONTACTS] = np.ravel(rows).tolist()
