"""Which frames an armature's own clip covers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from bpy.types import Action, FCurve, Object, Scene

from .. import settings
from ..ragdoll.maths.rotation import Array
from .curves import animated_paths, channels, channels_of, curves_of
from .evaluate.private_scene import read_array
from .timing import key_times

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_CLOSES = 0.1  # share of their swing by which the bones of a cycle may miss their first pose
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


def is_cycle(armature: Object) -> bool:
    """Whether the bones end their action turned as they began it."""
    values = [keys[:, 1] for keys in _turns(armature)]
    gaps = sum(abs(own[-1] - own[0]) for own in values)
    return bool(values and gaps < _CLOSES * sum(map(np.ptp, values)))


def freezes_at(scene: Scene, armature: Object) -> float | None:
    """The frame on which its clip stops, if that is a cycle or is cut off in full motion."""
    curves = bone_curves(curves_of(armature))
    if any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves):
        return None
    # Only a capture has a key on every frame, and so does not ease into its last.
    steps = [np.abs(np.diff(keys, axis=0)) for keys in _turns(armature)]
    last = sum(own[-1, 1] for own in steps if own[-1, 0] < 2)
    is_cut_off = last > sum(own[:, 1].mean() for own in steps) / 2
    span = clip_span(scene, armature)
    return span.last if span and (is_cut_off or is_cycle(armature)) else None


def may_travel(obj: Object) -> bool:
    return bool(obj.pose and (settings.of(obj).travel or "sinew.travel" in animated_paths(obj)))


def is_extended(obj: Object) -> bool:
    """Whether Repeat or Travel makes more of its clip than Blender plays on it."""
    return may_travel(obj) or bool(obj.pose and settings.of(obj).repeat)


def object_curves(obj: Object) -> list[FCurve]:
    return [curve for curve in curves_of(obj) if curve.data_path in _CHANNELS]


def bone_curves(curves: Iterable[FCurve]) -> list[FCurve]:
    """Those of `curves` that move a bone."""
    ends = tuple(f"].{name}" for name in _CHANNELS)
    return [curve for curve in curves if curve.data_path.endswith(ends) and _moves(curve)]


def _turns(armature: Object) -> list[Array]:
    """(keys, 2) for each curve that turns a bone: their frames and values."""
    curves = (c for own in channels_of(armature, nla=True, muted=False) for c in bone_curves(own))
    turns = (c for c in curves if c.data_path.rpartition(".")[2].startswith("rotation"))
    return [read_array(curve.keyframe_points, "co", 2) for curve in turns]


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
