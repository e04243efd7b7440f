"""Create Rigid Bodies, and keep them up with later bakes."""

import math

from bpy.types import Collection, Object, Scene

from ..apply import original_animation
from ..commands.setup import scene_of
from ..errors import SinewError
from ..progress import finish
from ..scene import cast
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.read.reading import Reading, read_shot
from ..scene.timing import frame_range
from ..scene.typed import bones_of
from .parts import Parts, collection_of, remove_parts
from .ragdoll import RigidRagdoll
from .steering import release_bones

_RAGDOLL_FROM = "_sinew_ragdoll_from"


@out_of_edit_mode()
def create_rigid_bodies(armature: Object, ragdoll_from: int | None = None) -> Collection:
    """Add Blender rigid bodies that follow the baked character, and return their collection.

    After the frame `ragdoll_from`, Blender simulates them, and the character follows them instead.
    """
    source = _baked_character(armature)
    scene = scene_of(source)
    _require_room(scene, ragdoll_from)
    with original_animation(source):
        reading = finish(read_shot(scene, math.inf))
    return _build(scene, source, reading, ragdoll_from)


def update_rigid_bodies(scene: Scene, reading: Reading) -> None:
    """Bring the rigid bodies that characters already have in line with the bake of `reading`."""
    for source in reading.sources:
        if collection := collection_of(source):
            _build(scene, source, reading, collection.get(_RAGDOLL_FROM))


def remove_rigid_bodies(armature: Object) -> None:
    """Undo `create_rigid_bodies`. The character plays its bake to the end again."""
    source = cast.source_of(armature)
    if rig := cast.physics_rig(source):
        release_bones(rig)
    remove_parts(source)


def _build(scene: Scene, source: Object, reading: Reading, ragdoll_from: int | None) -> Collection:
    parts = Parts(scene, source)
    RigidRagdoll(parts, reading, ragdoll_from).build()
    parts.finish()
    collection = parts.collection
    collection.pop(_RAGDOLL_FROM, None)
    if ragdoll_from is not None:
        collection[_RAGDOLL_FROM] = ragdoll_from
    return collection


def _baked_character(armature: Object) -> Object:
    if armature is None:
        raise SinewError("There is no character. Select its armature")
    source = cast.source_of(armature)
    if source not in cast.characters(scene_of(source)):
        raise SinewError(f'"{source.name}" is not a character. Select an armature and press Set Up')
    rig = cast.physics_rig(source)
    if rig is None or set(bones_of(rig).keys()) != set(bones_of(source).keys()):
        raise SinewError(f'"{source.name}" has no bake for its bones to follow. Press Bake first')
    return source


def _require_room(scene: Scene, ragdoll_from: int | None) -> None:
    frames, world = frame_range(scene), scene.rigidbody_world
    if world and world.point_cache.is_baked:
        raise SinewError(
            f'The rigid body cache of "{scene.name}" is baked, so nothing can join it.'
            " Press Delete Bake under Scene > Rigid Body World > Cache"
        )
    if ragdoll_from is None:
        return
    if ragdoll_from not in frames:
        raise SinewError(
            f"The ragdoll cannot start at frame {ragdoll_from}."
            f" Choose one of the baked frames, {frames[0]} to {frames[-1]}"
        )
    if world and not world.point_cache.frame_start <= ragdoll_from < world.point_cache.frame_end:
        raise SinewError(
            f'The rigid body world of "{scene.name}" does not simulate on from frame'
            f" {ragdoll_from}. Widen its range under Scene > Rigid Body World > Cache"
        )
