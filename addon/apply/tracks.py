"""The controls' values over time: made continuous, thinned out, and written as keys."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import cast as as_type

import numpy as np
from bpy.types import FCurve, Keyframe, Object
from mathutils import Euler

from ..ragdoll.maths.rotation import Array
from ..scene.curves import writable_channels, write_keys
from ..scene.typed import EulerOrder, present
from .controls import Control
from .nudging import rotation_path
from .posing_rig import Channels, PosingRig, Work

_UNCHANGED = 2e-5  # of the skeleton's size
_FREE, _ALIGNED = 0, 3  # Blender's numbers for those handle types
_STIFFNESS = 0.02  # frames squared: keeps a free handle along the motion where little is gained
_KEY_VECTORS = ("co", "handle_left", "handle_right")
_KEY_CHOICES = ("interpolation", "easing", "type", "handle_left_type", "handle_right_type")


@dataclass(frozen=True)
class Track:
    """One property of one control, or of a constraint."""

    path: str
    group: str  # in the action
    values: Array  # (frames, components)
    original: Array  # (components,), on the first frame
    lever: float  # how far a unit of change moves the skin, in the armature's units
    has_free_handles: bool = False  # each is fitted to its segment, so that fewer keys will do

    @cached_property
    def slopes(self) -> Array:
        return np.asarray(np.gradient(self.values, axis=0))

    def misses(self, first: int, last: int) -> Array:
        """How far the skin is off on each row between two, if they are keyed and none between."""
        line = self._curve(np.arange(first + 1, last), first, last, *self._handles(first, last))
        return np.asarray(np.linalg.norm(self.values[first + 1 : last] - line, axis=1) * self.lever)

    def between(self, keyed: Array) -> Array:
        """The values that Blender plays if only the rows `keyed` have keys."""
        rows, keys = np.arange(len(keyed)), np.flatnonzero(keyed)
        arriving, leaving = self.slopes_at(keys)
        before, after = np.cumsum(keyed) - 1, np.searchsorted(keys, rows)
        return self._curve(rows, keys[before], keys[after], leaving[before], arriving[after])

    def slopes_at(self, keys: Array) -> tuple[Array, Array]:
        """Those of the left and of the right handles, if the rows `keys` are keyed."""
        arriving, leaving = self.slopes[keys], self.slopes[keys]
        for number, span in enumerate(pairwise(keys) if self.has_free_handles else ()):
            leaving[number], arriving[number + 1] = self._handles(*span)
        return arriving, leaving

    def _handles(self, first: int, last: int) -> Array:
        """(2, components): the slopes at both ends of the segment between two keys."""
        along = self.slopes[[first, last]]
        if not self.has_free_handles:
            return along
        inner = np.arange(first + 1, last)
        t = (inner - first) / (last - first)
        pulls = (last - first) * t * (1 - t) * np.array([1 - t, -t])
        left = self.values[inner] - self._curve(inner, first, last, *along)
        return along + np.linalg.solve(pulls @ pulls.T + _STIFFNESS * np.eye(2), pulls @ left)

    def _curve(
        self, rows: Array, starts: Array | int, ends: Array | int, leaving: Array, arriving: Array
    ) -> Array:
        """The values at `rows`, each on the Bezier segment between two keyed rows."""
        span = np.maximum(np.reshape(ends - starts, (-1, 1)), 1)
        t = np.reshape(rows - starts, (-1, 1)) / span
        level = self.values[starts] + (self.values[ends] - self.values[starts]) * t**2 * (3 - 2 * t)
        return np.asarray(level + span * t * (1 - t) * (leaving * (1 - t) - arriving * t))


def changed_tracks(
    rig: PosingRig,
    controls: Iterable[Control],
    before: list[Channels],
    after: list[Channels],
    size: float,
) -> Work[list[Track]]:
    tracks = []
    stacks = [{name: np.array([row[name] for row in x]) for name in x[0]} for x in (before, after)]
    for control in controls:
        yield 0.0
        bone = rig.bones[control.index]
        turning = rotation_path(bone)
        per_radian = 2 if turning == "rotation_quaternion" else 1
        levers = {
            "location": control.gain,
            turning: control.reach * per_radian,
            "scale": control.reach,
        }
        for name, lever in levers.items():
            old, new = (both[name][:, control.index] for both in stacks)
            gaps = np.linalg.norm(new - old, axis=1)
            if name == "rotation_quaternion":
                gaps = np.linalg.norm(_unit(new) - _unit(old), axis=1)
            if gaps.max() * lever > _UNCHANGED * size:
                values = continuous(new.astype(float), name, bone.rotation_mode)
                tracks.append(Track(bone.path_from_id(name), bone.name, values, old[0], lever))
    return tracks


def write_track(armature: Object, track: Track, key_times: Array, rows: Array) -> None:
    """Key `track` on `rows`, which are numbers. Thinned-out keys get handles along the motion."""
    times, values = key_times[rows], track.values[rows]
    is_thinned = len(rows) <= rows[-1] - rows[0]
    mode = "BEZIER" if is_thinned else "LINEAR"
    write_keys(armature, track.path, times, values, mode, group=track.group)
    channels = writable_channels(armature)
    curves = [present(channels.find(track.path, index=index)) for index in range(values.shape[1])]
    for curve in curves:
        curve.mute = False
        for modifier in list(curve.modifiers):
            curve.modifiers.remove(modifier)
    if not is_thinned:
        return
    thirds = np.pad(np.diff(rows), 1, constant_values=1) / 3  # in frames, as the slopes are
    spacing = np.ptp(key_times) / max(len(key_times) - 1, 1)
    kind = _FREE if track.has_free_handles else _ALIGNED
    sides = zip(("left", "right"), (-thirds[:-1], thirds[1:]), track.slopes_at(rows), strict=True)
    for side, reach, slopes in sides:
        for index, keys in enumerate(curve.keyframe_points for curve in curves):
            if len(keys) > 1:
                keys.foreach_set(f"handle_{side}_type", [kind] * len(keys))
                handles = np.c_[
                    times + reach * spacing, values[:, index] + slopes[:, index] * reach
                ]
                keys.foreach_set(f"handle_{side}", handles.astype(np.float32).ravel())


def copy_keys(keys: Iterable[Keyframe], target: FCurve) -> None:
    """Add `keys` to the curve `target`, with their handles."""
    for key in keys:
        target.keyframe_points.add(1)
        for name in (*_KEY_CHOICES, *_KEY_VECTORS):
            setattr(target.keyframe_points[-1], name, getattr(key, name))
    target.update()


def _unit(quaternions: Array) -> Array:
    return np.asarray(quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True).clip(1e-9))


def continuous(values: Array, name: str, mode: str) -> Array:
    """The same rotations, each written as near as can be to the one before."""
    if name == "rotation_quaternion":
        values = _unit(values)
        flips = np.where((values[1:] * values[:-1]).sum(1) < 0, -1, 1)
        values[1:] *= np.cumprod(flips)[:, None]
    elif name == "rotation_euler":
        for row in range(1, len(values)):
            now, before = (Euler(angles, mode) for angles in values[[row, row - 1]].tolist())
            values[row] = now.to_matrix().to_euler(as_type(EulerOrder, mode), before)[:]
    elif name == "rotation_axis_angle":
        for row in range(1, len(values)):
            if values[row, 1:] @ values[row - 1, 1:] < 0:
                values[row] *= -1
        values[:, 0] = np.unwrap(values[:, 0])
    return values
