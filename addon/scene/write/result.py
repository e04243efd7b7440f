"""Puts a bake's result into the scene, and takes it out again."""

from collections.abc import Sequence

import bpy
from bpy.types import Collection, Object, Scene

from ... import settings
from .. import cast
from ..curves import channels
from ..read.hanging import hanging
from ..read.repeating import repeated_span
from ..typed import action_of, skeleton_of
from . import view
from .changes import carry_over
from .clip_rig import remove_clip
from .copies import Made, delete_copies, retarget, unlinked_copy
from .drivers import LAG, follow_results
from .handover import hand_over
from .motion import remove_layers
from .physics_rig import ROOT
from .preview import end_preview

_USERS = {"OBJECT", "CAMERA", "LIGHT", "KEY", "NODETREE"}  # that may point at a part of a result


def install_results(scene: Scene, rigs: Made, frames: Sequence[int]) -> None:
    """Replace the last results with `rigs`, and with copies of all that hangs on their sources.

    They have keys on `frames`.
    """
    travelling = [s for s, rig in rigs.items() if rig.pose and skeleton_of(rig).get(ROOT) == ""]
    results = {
        source: {source: rigs[source]} | {obj: unlinked_copy(obj) for obj in objects}
        for source, objects in hanging(scene, list(rigs), travelling).items()
    }
    late = [source for source, rig in rigs.items() if _falls_behind(scene, source, rig)]
    follow_results(scene, results, late, frames)
    everything = {original: copy for made in results.values() for original, copy in made.items()}
    for source, made in results.items():
        if not source.pose:
            retarget(rigs[source], {obj: c for obj, c in everything.items() if obj != source})
        _link(source, made)
    for source, made in results.items():
        rig, old = rigs[source], cast.physics_rig(source)
        mechanism = {old: made[rig]} if old and rig in made else {}
        remove_result(source, successors=everything | mechanism)
        settings.of(source).physics_rig = rig
    for source, made in results.items():
        _show(source, made)


def remove_result(source: Object, successors: Made | None = None) -> None:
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
        if cast.is_physics_rig(obj):
            if not (own.source and own.source.users_scene):
                found.append(obj)
        elif own.source and not (own.physics_rig and own.physics_rig.users_scene):
            found.append(obj)
    return found


def remove_leftover(obj: Object) -> None:
    _delete(obj, {})


def _falls_behind(scene: Scene, source: Object, rig: Object) -> bool:
    """Whether `rig` lags behind its clip: in this result, in one of its takes, or by Repeat."""
    if repeated_span(scene, source):
        return True
    kept = (part.action for take in settings.of(scene).takes for part in take.parts)
    actions = filter(None, (action_of(rig), *kept)) if source.pose else ()
    return any(curves.find(f'["{LAG}"]') for action in actions for curves in channels(action))


def _link(source: Object, made: Made) -> None:
    rig, old = made[source], cast.physics_rig(source)
    parts = {settings.of(part).source: part for part in (old, *cast.copies(old))} if old else {}
    for original, copy in made.items():
        settings.of(copy).source = original
        if copy != rig:
            settings.of(copy).physics_rig, copy[cast.FOLLOWER] = rig, True
        for collection in _homes(source if original == rig else original):
            collection.objects.link(copy)
    for original, copy in made.items():
        if original != rig:
            carry_over(parts.get(original), copy, original)


def _show(source: Object, made: Made) -> None:
    rig = made[source]
    for original, copy in made.items():
        copy.name = f"{source.name} Mechanism" if original == rig else f"{original.name} Physics"
        if original != rig:
            copy.hide_viewport = cast.is_disabled(original) and copy.hide_viewport
            view.set_flags(copy, *view.as_left_by_user(original))
    for owned in filter(None, (action_of(rig), rig.data if rig.pose else None)):
        owned.name = f"{source.name} Physics"
    view.show(source)


def _delete(rig: Object, successors: Made) -> None:
    end_preview(rig)
    remove_clip(rig)
    parts = [*cast.copies(rig), rig]
    users = bpy.data.user_map(subset=parts, value_types=_USERS)
    for part in parts:
        original = settings.of(part).source
        heir = successors.get(original) or (None if original == rig else original)
        if heir is None:
            continue
        if heir == original:
            view.set_hidden(original, False)
        else:
            heir.color = part.color
        hand_over(part, heir)
        view.switch_camera(part, heir)
        if users[part] - {*parts}:
            for collection in part.users_collection:
                collection.objects.unlink(part)
            part.user_remap(heir)
    if cast.is_physics_rig(rig):
        remove_layers(rig)
    delete_copies(parts)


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
