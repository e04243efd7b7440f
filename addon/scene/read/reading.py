"""From the scene to a Shot. Nothing is changed."""

from collections.abc import Generator, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object, Scene

from ... import settings
from ...processes.pool import aside
from ...progress import in_turn, portion
from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.fitting.skeleton import Skeleton
from ...ragdoll.geometry.coarsening import finest
from ...ragdoll.geometry.convexity import hollowed
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Character, Shot
from ...ragdoll.planning.cast import on_its_ground, on_its_way
from ...ragdoll.planning.loads import with_loads
from ...ragdoll.run.schedule import needed_rate
from .. import cast
from ..acts import AMOUNT, acts_in_play, target_of, with_acts
from ..check.limits import require_within_limits
from ..evaluate.recording import Owner, Recording
from ..figures.poses import with_poses
from ..realism import may_have_realism, with_key_poses, with_realism
from ..resampling import record_changes
from ..timing import GRAVITY, frame_range, frame_rate, gravity, metres_per_unit
from ..write.carrying import Carriage
from .actions import playing, with_actions
from .blasts import blasts_in, read_blasts
from .bodies import ragdoll_steps
from .character import read_character, read_prop, targets_of
from .holds import held_by, holds_in_play, with_holds
from .meeting import with_ignored, with_soft_parts
from .outside import record_around
from .repeating import played_skeleton
from .scenery import may_deform, read_colliders, read_field
from .travel import paths_of, read_travel
from .wrapping import wrapped

_BEFORE_REALISM = 0.1  # of the time that a shot with Realism takes to read
_QUALITIES = {"DRAFT": (120, 10), "NORMAL": (240, 30), "HIGH": (720, 60)}  # rate, iterations


@dataclass(frozen=True)
class Reading:
    """A Shot, and what is needed to put its Take back into the scene."""

    shot: Shot
    sources: list[Object]  # one for each of the Shot's characters
    ragdolls: list[Ragdoll]
    recording: Recording  # with what has been carried in its new place
    scale: float  # metres a scene unit
    animated: Recording
    carriage: Carriage
    hits: list[Object]
    played: Recording  # of the sources, on all the frames for which their results get keys
    time_scales: Array | None  # (frames,); None if the shot is at full speed throughout


def read_shot(
    scene: Scene, patience: float, flown: Mapping[Object, Array] | None = None
) -> Generator[float, None, Reading]:
    """Read the scene, and yield about every `patience` seconds. `flown` is as for `Carriage`."""
    frames, fps, own = frame_range(scene), frame_rate(scene), settings.of(scene)
    armatures, props, colliders = cast.characters(scene), cast.props(scene), cast.colliders(scene)
    hits, fields, blasts = cast.hits(scene), cast.fields(scene), blasts_in(scene)
    require_within_limits(frames, armatures, list(colliders))
    targets = [target for armature in armatures for target in targets_of(armature)]
    holds = holds_in_play(scene)
    held = [held_by(hold)[0] for hold in holds]
    targets += [*holds, *(obj for obj in held if obj not in (*armatures, *props))]
    sources, scenery = [*armatures, *props], [*colliders, *hits, *fields, *blasts, *targets]
    carriage = Carriage(sources, [*sources, *scenery], flown or {}, held, {*fields, *blasts})
    read = _BEFORE_REALISM if any(map(may_have_realism, armatures)) else 1.0
    more: dict[Owner, Iterable[str]] = {scene: GRAVITY}
    more |= carriage.paths.items()
    acts = acts_in_play(scene)
    more |= dict.fromkeys(acts, (AMOUNT,))
    recorded = [*sources, *scenery, *map(target_of, acts), *paths_of(armatures)]
    animated = Recording(frames, recorded, filter(may_deform, colliders), more)
    yield from portion(record_changes(scene, animated, patience), 0, read)
    played = yield from portion(record_around(scene, animated, sources, patience), read, read)

    works = [played_skeleton(scene, source, animated, patience) for source in sources]
    skeletons = yield from portion(in_turn(works), read, read)
    aboard = [obj for obj in scenery if flown and obj not in sources]
    recording = _moved(animated, animated, {o: carriage.move_of(o, animated, {}) for o in aboard})
    scale = scale_of(scene, armatures, skeletons)
    ragdolls: list[Ragdoll] = []
    characters: list[Character] = []
    key_poses: list[Array] = []
    for source in sources:
        skeleton, poses = with_key_poses(source, skeletons.pop(0).scaled(scale), recording, fps)
        key_poses.append(poses)
        ragdoll, character = yield from _read_source(source, skeleton, recording, hits, scale, fps)
        character = with_ignored(scene, source, character)
        if source in armatures:
            character = with_actions(scene, source, ragdoll, character, scale)
            character = with_poses(scene, source, ragdoll, character, recording, scale, fps)
            character = replace(character, seed=cast.seed_of(scene, source))
        ragdolls.append(ragdoll)
        characters.append(replace(character, blasts=read_blasts(blasts, recording, scale)))
        yield read
    fits = dict(zip(sources, zip(ragdolls, characters, strict=True), strict=True))
    characters = with_holds(scene, holds, fits, recording, scale, fps)
    fits = dict(zip(sources, zip(ragdolls, characters, strict=True), strict=True))
    characters = with_acts(scene, acts, fits, recording, scale, fps)
    middles = np.concatenate(
        [c.motion[0].apply(c.bodies.centres) for c in characters[: len(armatures) or None]]
    )
    size = finest(characters)
    meshes = yield from portion(read_colliders(scene, colliders, recording, scale), read, read)
    trips = {obj.name for obj in colliders if settings.of(obj).trips}
    solids = (replace(wrapped(c, size), trips=c.name in trips) for c in meshes)
    shot = Shot(
        fps,
        len(frames),
        gravity(scene, recording),
        tuple(characters),
        tuple(hollowed(c, middles) for c in solids),
        tuple(read_field(field, recording, scale) for field in fields),
        *_QUALITIES.get(own.quality, (own.rate, own.iterations)),
    )
    if any(travels := [read_travel(source, recording, scale) for source in sources]):
        shot = yield from aside(on_its_way, shot, travels)
    paces = recording.track(scene, "sinew.time_scale")
    shot = yield from portion(with_realism(shot, sources, recording, key_poses, paces), read, 1)
    scales: Array | None = paces
    if np.all(scales == 1):  # otherwise the Shot has yet to be put into physical time
        shot, scales = (yield from aside(on_its_ground, shot)), None
        if own.quality == "NORMAL" and not any(map(carriage.carriers.get, [*sources, *colliders])):
            shot = replace(shot, rate=needed_rate(shot))
    return Reading(
        with_loads(shot),
        sources,
        ragdolls,
        recording,
        scale,
        animated,
        carriage,
        hits,
        played,
        scales,
    )


def carried(
    reading: Reading, sources: list[Object], results: dict[Object, Array]
) -> Generator[float, None, Reading]:
    """Move `sources` onto the `results` of their carriers, along with their targets and hits."""
    carriage, animated, scale = reading.carriage, reading.animated, reading.scale
    recording, ragdolls = reading.recording, list(reading.ragdolls)
    characters = list(reading.shot.characters)
    for source in filter(carriage.carriers.get, sources):
        own_hits = (hit for hit in reading.hits if settings.of(hit).hit.character == source)
        movers = [source, *own_hits, *(targets_of(source) if source.pose else ())]
        moves = {obj: carriage.move_of(obj, animated, results) for obj in movers}
        recording, row = _moved(recording, animated, moves), reading.sources.index(source)
        move, skeleton = moves[source].copy(), ragdolls[row].skeleton
        move[:, :3, 3] *= scale
        looks = move[skeleton.skin.frames]
        points = skeleton.skin.points @ looks[:, :3, :3].swapaxes(1, 2) + looks[:, None, :3, 3]
        skin = replace(skeleton.skin, points=points)
        skeleton = replace(skeleton, matrices=move[:, None] @ skeleton.matrices, skin=skin)
        ragdolls[row], moved = yield from _read_source(
            source, skeleton, recording, reading.hits, scale, reading.shot.fps
        )
        kept = ("acts", "blasts", "holds", "poses", "anchors", "wears", "ignored", "seed")
        moved = replace(moved, **{name: getattr(characters[row], name) for name in kept})
        characters[row] = playing(moved, characters[row].idle, characters[row].get_ups)
    shot = replace(reading.shot, characters=tuple(characters))
    return replace(reading, shot=shot, ragdolls=ragdolls, recording=recording)


def _moved(recording: Recording, animated: Recording, moves: dict[Object, Array]) -> Recording:
    moved = copy(recording)
    moved.matrices = recording.matrices | {o: m @ animated.matrices[o] for o, m in moves.items()}
    return moved


def _read_source(
    source: Object,
    skeleton: Skeleton,
    recording: Recording,
    hits: list[Object],
    scale: float,
    fps: float,
) -> Generator[float, None, tuple[Ragdoll, Character]]:
    if settings.of(source).is_prop:
        return read_prop(source, skeleton, recording)
    ragdoll = yield from ragdoll_steps(source, skeleton, remember=True)
    yield 0.0
    its_hits = [hit for hit in hits if settings.of(hit).hit.character == source]
    character = read_character(source, ragdoll, recording, its_hits, scale, fps)
    return ragdoll, with_soft_parts(source, character)


def scale_of(scene: Scene, armatures: list[Object], skeletons: list[Skeleton]) -> float:
    """Metres a scene unit. The first character that has a real height sets it for all."""
    for armature, skeleton in zip(armatures, skeletons, strict=False):
        if height := settings.of(armature).real_height:
            return float(height / max(np.ptp(skeleton.skin.points[0, :, 2]), 1e-3 * skeleton.size))
    return metres_per_unit(scene)
