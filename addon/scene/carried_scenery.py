"""Colliders, fields, blasts and pin targets act where what they hang on takes them."""

from copy import copy
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..ragdoll.fitting.ragdoll import Ragdoll
from ..ragdoll.maths.pose import Pose
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.shot import Character
from . import cast
from .evaluate.recording import Recording
from .read.blasts import blasts_in, read_blasts
from .read.character import read_targets, targets_of
from .read.reading import Reading
from .read.scenery import read_field

_SAME = 1e-3  # metres, or radians

Carriers = dict[Object, set[Object]]


def carried_scenery(scene: Scene, reading: Reading) -> Carriers:
    """Each carried object, with the sources that carry it.

    A prop may itself be a blast or a field.
    """
    sources, carriers = set(reading.sources), reading.carriage.carriers
    scenery = (*cast.colliders(scene), *cast.fields(scene), *blasts_in(scene))
    found = {obj: {obj} if obj in sources else carriers[obj] & sources for obj in scenery}
    for source in (source for source in reading.sources if source.pose and not carriers[source]):
        for target in targets_of(source):
            its = {target} if target in sources else carriers[target] & sources
            found[target] = set() if source in its else its  # it must not chase what it carries
    return {obj: its for obj, its in found.items() if its}


def passing_own_colliders(reading: Reading, hung: Carriers) -> Reading:
    """Have each source ignore the colliders that it carries, which it could never get away from."""
    characters = []
    for source, character in zip(reading.sources, reading.shot.characters, strict=True):
        names = (obj.name for obj, carriers in hung.items() if source in carriers and obj != source)
        ignored = dict.fromkeys(names, tuple(range(len(character.bodies))))
        characters.append(replace(character, ignored=character.ignored | ignored))
    return replace(reading, shot=replace(reading.shot, characters=tuple(characters)))


def misplaced(
    reading: Reading, hung: Carriers, results: dict[Object, Array]
) -> dict[Object, Array]:
    """Where the `results` take each carried object that was simulated in the wrong place."""
    animated, frames, found = reading.animated, reading.recording.frames, {}
    for obj in hung:
        if obj in results:
            places = results[obj][:, -1]
        else:
            places = reading.carriage.move_of(obj, animated, results) @ animated.matrices[obj]
        gaps = np.abs(places - reading.recording.matrices[obj]) * [1, 1, 1, reading.scale]
        if (blast := settings.of(obj).blast).is_blast:
            gaps = gaps[np.equal(frames, blast.frame), :, 3]
        if gaps.max(initial=0) > _SAME:
            found[obj] = places
    return found


def with_scenery_at(scene: Scene, reading: Reading, places: dict[Object, Array]) -> Reading:
    recording, shot, scale = copy(reading.recording), reading.shot, reading.scale
    moves = {obj.name: at @ np.linalg.pinv(recording.matrices[obj]) for obj, at in places.items()}
    for move in moves.values():
        move[:, :3, 3] *= scale
    recording.matrices = recording.matrices | places
    blasts = read_blasts(blasts_in(scene), recording, scale)
    colliders = (
        replace(c, pose=Pose.of(moves[c.name] @ c.pose.matrix())) if c.name in moves else c
        for c in shot.colliders
    )
    shot = replace(
        shot,
        characters=tuple(
            replace(_with_targets(*each, recording, scale, places), blasts=blasts)
            for each in zip(reading.sources, reading.ragdolls, shot.characters, strict=True)
        ),
        colliders=tuple(colliders),
        fields=tuple(read_field(field, recording, scale) for field in cast.fields(scene)),
    )
    return replace(reading, shot=shot, recording=recording)


def _with_targets(
    source: Object,
    ragdoll: Ragdoll,
    character: Character,
    recording: Recording,
    scale: float,
    moved: dict[Object, Array],
) -> Character:
    if not source.pose or moved.keys().isdisjoint(targets_of(source)):
        return character
    pins, aims = read_targets(source, ragdoll, recording, scale)
    return replace(character, pins=pins, aims=aims)
