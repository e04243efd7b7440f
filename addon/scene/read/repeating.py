"""Repeat: reads a rig at the frames of its clip, over and over. Its action is not touched."""

from collections.abc import Generator
from copy import copy

import numpy as np
from bpy.types import Object, Scene

from ... import settings
from ...ragdoll.fitting.skeleton import Skeleton
from ...ragdoll.maths.rotation import Array
from ...ragdoll.planning.travel.repeat import joined, reposed
from .. import cast
from ..clips import Span, clip_span, object_curves, span_of
from ..evaluate.recording import Recording
from ..timing import frame_rate
from .skeleton import is_usable, skeleton_steps

_JOIN_TIME = 0.5  # seconds in which a clip that ends in another pose comes round to its first
_DECIMALS = 3  # of a frame: keys are stored in single precision


def repeated_span(scene: Scene, source: Object) -> Span | None:
    """The frames that Repeat plays. None if it is off, or there is no clip."""
    return clip_span(scene, source) if source.pose and settings.of(source).repeat else None


def clip_frames(scene: Scene, source: Object, frames: Array) -> Array:
    """The frame of its clip that `source` plays on each of the scene's `frames`."""
    span = repeated_span(scene, source)
    return _within(span, _laps(scene, source, span, frames)) if span else frames


def played_skeleton(
    scene: Scene, source: Object, animated: Recording, patience: float
) -> Generator[float, None, Skeleton]:
    """The skeleton of `source` on the frames of `animated`, whose bendy bones repeat with it."""
    if not (span := repeated_span(scene, source)):
        return (yield from skeleton_steps(scene, source, animated))
    laps = _laps(scene, source, span, np.array(animated.frames))
    frames = _within(span, laps)
    times, rows = np.unique([span.first, span.last, *frames], return_inverse=True)
    clip = Recording(times.tolist(), [source])
    yield from clip.record(scene, patience)
    ends, rows = rows[:2], rows[2:]
    played = copy(clip)
    played.frames = frames.tolist()
    played.matrices = {source: clip.matrices[source][rows]}
    played.poses = {source: clip.poses[source][rows]}
    skeleton = yield from skeleton_steps(scene, source, played)
    for owner in (source, source.data):
        for path in (path for path in clip.values[owner] if ".bbone_" in path):
            animated.values[owner][path] = [clip.values[owner][path][row] for row in rows]

    places, poses = clip.matrices[source][ends], clip.poses[source][ends]
    carry = np.tile(np.eye(4), (len(rows), 1, 1))
    if not span.holds(span_of(scene, object_curves(source))):
        # The object moves by the scene's clock, and only the bones repeat.
        steady = animated.matrices[source][skeleton.usual[0]]
        back = steady @ np.linalg.inv(played.matrices[source])
        skeleton, places = (
            reposed(skeleton, back[:, None] @ skeleton.matrices),
            np.array([steady, steady]),
        )
        carry = animated.matrices[source] @ np.linalg.inv(steady)
    ends = places[:, None] @ poses
    ends = np.where(is_usable(ends).all(0)[:, None, None], ends, skeleton.matrices[0])
    join = min(_JOIN_TIME * frame_rate(scene) / (span.last - span.first), 1)
    return joined(skeleton, ends, laps - max(np.floor(laps[0]), 0), join, carry)


def _laps(scene: Scene, source: Object, span: Span, frames: Array) -> Array:
    """How often it has played. On a Path each copy starts elsewhere, lest a crowd keep step."""
    own, length = settings.of(source), span.last - span.first
    seed = cast.seed_of(scene, source) if own.path else 0
    ahead = np.random.default_rng(seed).integers(np.ceil(length)) if seed else 0
    return np.asarray(np.round((frames + ahead - span.first) / length, 6))


def _within(span: Span, laps: Array) -> Array:
    return np.asarray(np.round(span.first + laps % 1 * (span.last - span.first), _DECIMALS))
