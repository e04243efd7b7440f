"""Digests that change when, and only when, something that a bake reads has changed.

Blender's own notices cannot tell that: selecting a bone raises the same one as posing it.
"""

from collections.abc import Generator

from bpy.types import Object, Scene

from ... import settings
from ...progress import finish
from .. import cast
from ..read.hanging import hanging
from ..read.outside import played_frames
from ..recipe import cues
from ..timing import frame_range, frame_rate, key_times, metres_per_unit
from .digest import Digest, animated_on

_SHAPING = ("is_body", "part", "shape", "shape_scale", "joint", "joint_offset", "joint_rotation")


def of_shot(scene: Scene) -> str:
    return finish(shot_steps(scene))


def shot_steps(scene: Scene) -> Generator[float, None, str]:
    colliders, sources = cast.colliders(scene), [*cast.characters(scene), *cast.props(scene)]
    aircraft = (obj for obj in cast.originals(scene) if settings.of(obj).aircraft.is_aircraft)
    players = [*sources, *colliders, *cues(scene), *cast.fields(scene), *aircraft]
    skins = [obj for source in sources for obj in cast.followers(scene, source)]
    skins += [obj for objects in hanging(scene, sources, ()).values() for obj in objects]
    if scene.rigidbody_world and scene.rigidbody_world.collection:  # any of them may push another
        members = scene.rigidbody_world.collection.all_objects
        skins += [obj for obj in members if obj.get(cast.RIGID_PART) is None]
    frames = frame_range(scene, allow_empty=True)
    played = played_frames(scene, frames, sources) if frames else None
    digest = Digest(frames, played, frame_rate(scene), metres_per_unit(scene), key_times(scene, 1))
    yield 0.0
    digest.read_scene(scene)
    digest.values += [cast.seed_of(scene, obj) for obj in cast.characters(scene)]
    for obj in players:
        digest.read_settings(obj)
    for own in colliders.values():
        digest.read(own, "sinew.", animated_on(own.id_data))
    return (yield from digest.finish([*players, *skins]))


def of_motion(scene: Scene, armature: Object) -> str:
    """A digest of the armature's bones, its skin and their animation."""
    digest = Digest(frame_range(scene, allow_empty=True))
    return finish(digest.finish([armature, *cast.followers(scene, armature)]))


def of_bodies(armature: Object) -> str:
    """A digest of the settings that shape the armature's bodies."""
    digest = Digest()
    for bone in cast.bodies_of(armature):
        digest.values.append(bone.name)
        digest.read(settings.of(bone), "", set(), _SHAPING)
    return finish(digest.finish(()))
