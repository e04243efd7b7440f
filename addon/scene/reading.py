"""From the scene to a Shot. Nothing is changed."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..ragdoll.fitting.convexity import hollowed
from ..ragdoll.fitting.ragdoll import Ragdoll
from ..ragdoll.fitting.skeleton import Skeleton
from ..ragdoll.model.shot import Character, Shot
from ..ragdoll.run.schedule import needed_rate
from . import cast
from .bodies import read_ragdoll
from .character import read_character, read_prop, targets_of
from .limits import require_within_limits
from .recording import Recording
from .scenery import may_deform, read_colliders, read_field
from .skeleton import read_skeleton
from .timing import frame_range, frame_rate, gravity, metres_per_unit

_QUALITIES = {"DRAFT": (120, 10), "NORMAL": (240, 30), "HIGH": (720, 60)}  # rate, iterations


@dataclass(frozen=True)
class Reading:
    """A Shot, and what is needed to put its Take back into the scene."""

    shot: Shot
    sources: list[Object]  # one for each of the Shot's characters
    ragdolls: list[Ragdoll]
    recording: Recording
    scale: float  # metres a scene unit


def read_shot(scene: Scene, patience: float) -> Generator[float, None, Reading]:
    """Yields about every `patience` seconds."""
    frames, fps, own = frame_range(scene), frame_rate(scene), settings.of(scene)
    armatures, props, colliders = cast.characters(scene), cast.props(scene), cast.colliders(scene)
    hits, fields = cast.hits(scene), cast.fields(scene)
    require_within_limits(frames, armatures, list(colliders))
    targets = [target for armature in armatures for target in targets_of(armature)]
    everything = [*armatures, *props, *colliders, *hits, *fields, *targets]
    recording = Recording(frames, everything, filter(may_deform, colliders))
    yield from recording.record(scene, patience)

    sources = [*armatures, *props]
    skeletons = [read_skeleton(scene, source, recording) for source in sources]
    scale = _scale(scene, armatures, skeletons)
    ragdolls: list[Ragdoll] = []
    characters: list[Character] = []
    for source in sources:
        skeleton = skeletons.pop(0).scaled(scale)
        if source in props:
            ragdoll, character = read_prop(source, skeleton, recording)
        else:
            ragdoll = read_ragdoll(source, skeleton, remember=True)
            its_hits = [hit for hit in hits if settings.of(hit).hit.character == source]
            character = read_character(source, ragdoll, recording, its_hits, scale, fps)
        ragdolls.append(ragdoll)
        characters.append(character)
        yield 1.0
    middles = np.concatenate(
        [c.motion[0].apply(c.bodies.centres) for c in characters[: len(armatures) or None]]
    )
    shot = Shot(
        fps,
        len(frames),
        gravity(scene),
        tuple(characters),
        tuple(hollowed(c, middles) for c in read_colliders(scene, colliders, recording, scale)),
        tuple(read_field(field, recording, scale) for field in fields),
        *_QUALITIES.get(own.quality, (own.rate, own.iterations)),
    )
    if own.quality == "NORMAL":
        shot = replace(shot, rate=needed_rate(shot))
    return Reading(shot, sources, ragdolls, recording, scale)


def _scale(scene: Scene, armatures: list[Object], skeletons: list[Skeleton]) -> float:
    """Metres a scene unit. The first character that has a real height sets it for all."""
    for armature, skeleton in zip(armatures, skeletons, strict=False):
        if height := settings.of(armature).real_height:
            return float(height / max(np.ptp(skeleton.skin.points[0, :, 2]), 1e-3 * skeleton.size))
    return metres_per_unit(scene)
