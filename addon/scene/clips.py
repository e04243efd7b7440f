"""Which frames an armature's own clip covers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from bpy.types import Action, FCurve, Object, Scene

from .. import settings
from ..ragdoll.maths.rotation import Array
from .curves import channels, curves_of, is_animated, playing_curves
from .evaluate.private_scene import read_array
from .timing import key_times

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_BONE_CHANNELS = tuple(f"].{name}" for name in _CHANNELS)
_CLOSES = 0.1  # share of their swing by which the bones of a cycle may miss their first pose
_STILL = 1e-5  # keys that differ by less hold one value


@dataclass(frozen=True)
class Span:
    """A stretch of the scene's frames, which may be fractions."""

    first: float
    last: float

    def holds(self, other: "Span | None") -> bool:
        """Whether `other` lies within it, to a frame."""
        return bool(other and other.first > self.first - 1 and other.last < self.last + 1)


def clip_span(scene: Scene, armature: Object) -> Span | None:
    """The span of the action and the strips that move bones. Keys on settings do not count."""
    if not (animation := armature.animation_data):
        return None
    ends: list[float] = []
    if (action := animation.action) and (keyed := _keyed(curves_of(armature))):
        ends += action.frame_range[:] if action.use_frame_range else keyed
    tracks = [track for track in animation.nla_tracks if animation.use_nla and not track.mute]
    for track in [track for track in animation.nla_tracks if track.is_solo] or tracks:
        for strip in track.strips:
            if strip.action and not strip.mute and _moves_bones(strip.action):
                ends += strip.frame_start, strip.frame_end
    return _in_scene(scene, ends)


def span_of(scene: Scene, curves: Iterable[FCurve]) -> Span | None:
    """The span of all the keys of those `curves` that move."""
    return _in_scene(scene, [end for curve in curves if _moves(curve) for end in curve.range()[:]])


def is_cycle(armature: Object) -> bool:
    """Whether the bones end their action turned as they began it."""
    return _closes(_turns(armature))


def freezes_at(scene: Scene, armature: Object, before: float) -> float | None:
    """The frame on which a cycle or a clip in full motion stops, if earlier than `before`."""
    span = clip_span(scene, armature)
    if not span or span.last >= before:
        return None
    curves = filter(_is_of_a_bone, curves_of(armature))
    if any(_moves(c) for c in curves if c.modifiers or c.extrapolation != "CONSTANT"):
        return None
    turns = _turns(armature)
    return span.last if _closes(turns) or _is_cut_off(turns) else None


def may_travel(obj: Object) -> bool:
    return bool(obj.pose and (settings.of(obj).travel or is_animated(obj, "sinew.travel")))


def is_extended(obj: Object) -> bool:
    """Whether Repeat or Travel makes more of the clip than Blender plays on `obj`."""
    return may_travel(obj) or bool(obj.pose and settings.of(obj).repeat)


def object_curves(obj: Object) -> list[FCurve]:
    return [curve for curve in curves_of(obj) if curve.data_path in _CHANNELS]


def bone_curves(curves: Iterable[FCurve]) -> list[FCurve]:
    """Those of `curves` that move a bone."""
    return [curve for curve in curves if _is_of_a_bone(curve) and _moves(curve)]


def _is_of_a_bone(curve: FCurve) -> bool:
    return curve.data_path.endswith(_BONE_CHANNELS)


def _turns(armature: Object) -> list[Array]:
    """(keys, 2) for each curve that turns a bone: their frames and values."""
    curves = (c for c in playing_curves(armature) if "].rotation_" in c.data_path)
    return [read_array(curve.keyframe_points, "co", 2) for curve in bone_curves(curves)]


def _closes(turns: list[Array]) -> bool:
    gaps = sum(abs(keys[-1, 1] - keys[0, 1]) for keys in turns)
    return bool(gaps < _CLOSES * sum(keys[:, 1].max() - keys[:, 1].min() for keys in turns))


def _is_cut_off(turns: list[Array]) -> bool:
    """Whether the clip ends in full motion. Only a capture does, which has a key on every frame."""
    steps = [np.abs(keys[1:] - keys[:-1]) for keys in turns]
    last = sum(own[-1, 1] for own in steps if own[-1, 0] < 2)
    return bool(last > sum(own[:, 1].mean() for own in steps) / 2)


def _moves_bones(action: Action) -> bool:
    return any(_is_of_a_bone(c) and _moves(c) for curves in channels(action) for c in curves)


def _moves(curve: FCurve) -> bool:
    """Whether the keys of `curve` differ. Two of them mostly tell, and reading all is slow."""
    keys = curve.keyframe_points
    if curve.mute or len(keys) < 2:
        return False
    if abs(keys[0].co.y - keys[len(keys) // 2].co.y) > _STILL:
        return True
    return len(keys) > 2 and bool(np.ptp(read_array(keys, "co", 2)[:, 1]) > _STILL)


def _keyed(curves: list[FCurve]) -> tuple[float, ...]:
    """The range that most bone keys have, so that a nod keyed later does not lengthen a walk."""
    by_range = defaultdict[tuple[float, ...], list[FCurve]](list)
    for curve in filter(_is_of_a_bone, curves):
        by_range[curve.range()[:]].append(curve)
    moving = [ends for ends, own in by_range.items() if any(map(_moves, own))]

    def count(ends: tuple[float, ...]) -> int:
        return sum(len(curve.keyframe_points) for curve in filter(_moves, by_range[ends]))

    return max(moving, key=count) if len(moving) > 1 else next(iter(moving), ())


def _in_scene(scene: Scene, times: list[float]) -> Span | None:
    frames = np.array(times) / key_times(scene, 1)
    return Span(float(frames.min()), float(frames.max())) if times and np.ptp(frames) else None
