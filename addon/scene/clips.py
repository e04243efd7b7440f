"""Which frames an armature's own clip covers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from bpy.types import Action, FCurve, Object, Scene

from .curves import channels, curves_of
from .evaluate.private_scene import read_array
from .timing import key_times

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_STILL = 1e-5  # keys that differ by less hold one value


@dataclass(frozen=True)
class Span:
    """In the scene's frames, which may be fractions."""

    first: float
    last: float

    def holds(self, other: "Span | None") -> bool:
        """Whether `other` lies within it, to a frame."""
        return bool(other and other.first > self.first - 1 and other.last < self.last + 1)


def clip_span(scene: Scene, armature: Object) -> Span | None:
    """Of the action and the strips that move its bones. Keys on its settings do not count."""
    if not (animation := armature.animation_data):
        return None
    ends: list[float] = []
    if (action := animation.action) and (keyed := _keyed(bone_curves(curves_of(armature)))):
        ends += action.frame_range[:] if action.use_frame_range else keyed
    tracks = [track for track in animation.nla_tracks if animation.use_nla and not track.mute]
    for track in [track for track in animation.nla_tracks if track.is_solo] or tracks:
        for strip in track.strips:
            if strip.action and not strip.mute and _moves_bones(strip.action):
                ends += strip.frame_start, strip.frame_end
    return _in_scene(scene, ends)


def span_of(scene: Scene, curves: Iterable[FCurve]) -> Span | None:
    """Of all the keys of those `curves` that move."""
    return _in_scene(scene, [end for curve in curves if _moves(curve) for end in curve.range()[:]])


def object_curves(obj: Object) -> list[FCurve]:
    return [curve for curve in curves_of(obj) if curve.data_path in _CHANNELS]


def bone_curves(curves: Iterable[FCurve]) -> list[FCurve]:
    """Those of `curves` that move a bone."""
    ends = tuple(f"].{name}" for name in _CHANNELS)
    return [curve for curve in curves if curve.data_path.endswith(ends) and _moves(curve)]


def _moves_bones(action: Action) -> bool:
    return any(bone_curves(curves) for curves in channels(action))


def _moves(curve: FCurve) -> bool:
    values = read_array(curve.keyframe_points, "co", 2)[:, 1]
    return bool(not curve.mute and len(values) and np.ptp(values) > _STILL)


def _keyed(curves: list[FCurve]) -> tuple[float, ...]:
    """The range that most keys belong to, so that a nod keyed later does not lengthen a walk."""
    counts: Counter[tuple[float, ...]] = Counter()
    for curve in curves:
        counts[curve.range()[:]] += len(curve.keyframe_points)
    return counts.most_common(1)[0][0] if curves else ()


def _in_scene(scene: Scene, times: list[float]) -> Span | None:
    frames = np.array(times) / key_times(scene, 1)
    return Span(float(frames.min()), float(frames.max())) if times and np.ptp(frames) else None
