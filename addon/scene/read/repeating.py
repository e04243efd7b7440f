"""Repeat: reads a rig at the frames of its clip, over and over. Its action is not touched."""

import math
from collections.abc import Generator, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ... import settings
from ...progress import finish
from ...ragdoll.fitting.skeleton import Skeleton
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.planning.travel.repeat import best_loop, joined, reposed
from .. import cast
from ..clips import Span, clip_span, is_cycle, object_curves, span_of
from ..evaluate.recording import Owner, Recording
from ..resampling import record_changes
from ..timing import frame_rate
from ..typed import skeleton_of
from .bodies import pose_bones
from .skeleton import is_usable, skeleton_steps

_JOIN_TIME = 0.5  # seconds in which a clip that ends in another pose comes round to its first
_DECIMALS = 3  # of a frame: keys are stored in single precision
_SEARCHED = 1000  # frames: a longer clip is repeated whole


@dataclass(frozen=True)
class _Repeat:
    span: Span  # of the clip
    loop: Span  # the part of it that is repeated
    laps: Array  # (frames,): how often that has played, with the fraction

    @property
    def frames(self) -> Array:
        """The frame of the clip that is played on each of the scene's."""
        loop = self.loop
        return np.asarray(
            np.round(loop.first + self.laps % 1 * (loop.last - loop.first), _DECIMALS)
        )


def repeated_span(scene: Scene, source: Object) -> Span | None:
    """The frames of the clip that Repeat plays. None if Repeat is off, or there is no clip."""
    return clip_span(scene, source) if source.pose and settings.of(source).repeat else None


def clip_frames(scene: Scene, source: Object, frames: Array) -> Array:
    """The frame of its clip that `source` plays on each of the scene's `frames`."""
    repeat = finish(_read_repeat(scene, source, frames.tolist(), math.inf))
    return repeat.frames if repeat else frames


def _read_repeat(
    scene: Scene, source: Object, frames: Sequence[float], patience: float
) -> Generator[float, None, _Repeat | None]:
    own = settings.of(source)
    if not (span := repeated_span(scene, source)):
        return None
    loop = yield from _loop(scene, source, span, patience)
    # On a Path each copy starts elsewhere in the clip, lest a crowd keep step.
    seed, length = cast.seed_of(scene, source) if own.path else 0, loop.last - loop.first
    ahead = np.random.default_rng(seed).integers(np.ceil(length)) if seed else 0
    laps = np.round((np.array(frames) + ahead - loop.first) / length, 6)
    return _Repeat(span, loop, laps - max(np.floor(laps[0]), 0))


def played_skeleton(
    scene: Scene, source: Object, animated: Recording, patience: float
) -> Generator[float, None, Skeleton]:
    """The skeleton of `source` on the frames of `animated`. Its bendy bones repeat there too."""
    repeat = yield from _read_repeat(scene, source, animated.frames, patience)
    if repeat is None:
        return (yield from skeleton_steps(scene, source, animated))
    loop, frames = repeat.loop, repeat.frames
    times, rows = np.unique([loop.first, loop.last, *frames], return_inverse=True)
    clip = Recording(times.tolist(), [source])
    yield from record_changes(scene, clip, patience)
    ends, rows = rows[:2], rows[2:]
    played = copy(clip)
    played.frames = frames.tolist()
    played.matrices = {source: clip.matrices[source][rows]}
    played.poses = {source: clip.poses[source][rows]}
    skeleton = yield from skeleton_steps(scene, source, played)
    owners: list[Owner] = [source, skeleton_of(source)]
    for owner in owners:
        for path in (path for path in clip.values[owner] if ".bbone_" in path):
            animated.values[owner][path] = [clip.values[owner][path][row] for row in rows]

    places, poses = clip.matrices[source][ends], clip.poses[source][ends]
    carry = np.tile(np.eye(4), (len(rows), 1, 1))
    if not repeat.span.holds(span_of(scene, object_curves(source))):
        # The object moves by the scene's clock, and only the bones repeat.
        steady = animated.matrices[source][skeleton.usual[0]]
        back = steady @ np.linalg.inv(played.matrices[source])
        skeleton = reposed(skeleton, back[:, None] @ skeleton.matrices)
        places, carry = steady[None], animated.matrices[source] @ np.linalg.inv(steady)
    ends = places[:, None] @ poses
    ends = np.where(is_usable(ends).all(0)[:, None, None], ends, skeleton.matrices[0])
    join = min(_JOIN_TIME * frame_rate(scene) / (loop.last - loop.first), 1)
    return joined(skeleton, ends, repeat.laps, join, carry)


def _loop(
    scene: Scene, source: Object, span: Span, patience: float
) -> Generator[float, None, Span]:
    """The span to repeat: all of a cycle, or the part of another clip that is most like one."""
    times = np.append(np.arange(span.first, span.last - 0.5), span.last).tolist()
    bones = list(pose_bones(source))
    bodies = [row for row, bone in enumerate(bones) if settings.of(bone).is_body]
    if is_cycle(source) or not (bodies and 2 < len(times) < _SEARCHED):
        return span
    clip = Recording(times, [source])
    yield from clip.record(scene, patience)
    poses = clip.poses[source]
    hips = Pose.of(poses[:, min(bodies, key=lambda row: len(bones[row].parent_recursive)), None])
    first, last = best_loop(hips.inverse().apply(poses[..., :3, 3][:, bodies]), frame_rate(scene))
    return Span(times[first], times[last])
