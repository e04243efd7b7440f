"""The controls' values over time: made continuous, thinned out, and written as keys."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from mathutils import Euler

from ..ragdoll.maths.rotation import Array
from ..scene.curves import writable_channels, write_keys
from .bench import Bench, Channels
from .controls import Control
from .nudging import rotation_path

_UNCHANGED = 2e-5  # of the skeleton's size
_ALIGNED = 3  # Blender's number for that handle type
_KEY_VECTORS = ("co", "handle_left", "handle_right")
_KEY_CHOICES = ("interpolation", "easing", "type", "handle_left_type", "handle_right_type")


@dataclass(frozen=True)
class Track:
    """One property of one control, or of a constraint."""

    bone: Any
    name: str
    values: Array  # (frames, components)
    original: Array  # (components,), on the first frame
    lever: float  # how far a unit of change moves the skin, in the armature's units

    @property
    def path(self) -> str:
        return str(self.bone.path_from_id(self.name))

    def show(self, values: Array) -> None:
        setattr(self.bone, self.name, values if len(values) > 1 else values[0])

    @cached_property
    def slopes(self) -> Array:
        return np.asarray(np.gradient(self.values, axis=0))

    def curve(self, rows: Array, starts: Array | int, ends: Array | int) -> Array:
        """The values at `rows`, each on the Bezier segment between two keyed rows."""
        span = np.maximum(np.reshape(ends - starts, (-1, 1)), 1)
        t = np.reshape(rows - starts, (-1, 1)) / span
        level = self.values[starts] + (self.values[ends] - self.values[starts]) * t**2 * (3 - 2 * t)
        bulge = span * t * (1 - t) * (self.slopes[starts] * (1 - t) - self.slopes[ends] * t)
        return np.asarray(level + bulge)

    def misses(self, first: int, last: int) -> Array:
        """How far the skin is off on each row between two, if they are keyed and none between."""
        line = self.curve(np.arange(first + 1, last), first, last)
        return np.asarray(np.linalg.norm(self.values[first + 1 : last] - line, axis=1) * self.lever)

    def between(self, keyed: Array) -> Array:
        """The values that Blender plays if only the rows `keyed` have keys."""
        rows, keys = np.arange(len(keyed)), np.flatnonzero(keyed)
        return self.curve(rows, keys[np.cumsum(keyed) - 1], keys[np.searchsorted(keys, rows)])


def changed_tracks(
    bench: Bench,
    controls: Iterable[Control],
    before: list[Channels],
    after: list[Channels],
    size: float,
) -> list[Track]:
    tracks = []
    for control in controls:
        bone = bench.bones[control.index]
        turning = rotation_path(bone)
        per_radian = 2 if turning == "rotation_quaternion" else 1
        levers = {
            "location": control.gain,
            turning: control.reach * per_radian,
            "scale": control.reach,
        }
        for name, lever in levers.items():
            old, new = (np.array([row[name][control.index] for row in x]) for x in (before, after))
            gaps = np.linalg.norm(new - old, axis=1)
            if name == "rotation_quaternion":
                gaps = np.linalg.norm(_unit(new) - _unit(old), axis=1)
            if gaps.max() * lever > _UNCHANGED * size:
                values = continuous(new.astype(float), name, bone.rotation_mode)
                tracks.append(Track(bone, name, values, old[0], lever))
    return tracks


def write_track(armature: Any, track: Track, key_times: Array, rows: Array) -> None:
    """Key `track` on `rows`, which are numbers. Thinned-out keys get handles along the motion."""
    times, values = key_times[rows], track.values[rows]
    is_thinned = len(rows) <= rows[-1] - rows[0]
    mode = "BEZIER" if is_thinned else "LINEAR"
    write_keys(armature, track.path, times, values, mode, group=track.bone.name)
    thirds = np.pad(np.diff(rows), 1, constant_values=1) / 3  # in frames, as the slopes are
    spacing = np.ptp(key_times) / max(len(key_times) - 1, 1)
    for index, slopes in enumerate(track.slopes[rows].T):
        curve = writable_channels(armature).find(track.path, index=index)
        curve.mute, keys = False, curve.keyframe_points
        for modifier in list(curve.modifiers):
            curve.modifiers.remove(modifier)
        if is_thinned and len(keys) > 1:
            for side, reach in (("left", -thirds[:-1]), ("right", thirds[1:])):
                keys.foreach_set(f"handle_{side}_type", [_ALIGNED] * len(keys))
                handles = np.c_[times + reach * spacing, values[:, index] + slopes * reach]
                keys.foreach_set(f"handle_{side}", handles.astype(np.float32).ravel())


def copy_keys(keys: Iterable[Any], target: Any) -> None:
    """Add `keys` to the curve `target`, with their handles."""
    for key in keys:
        target.keyframe_points.add(1)
        for name in (*_KEY_CHOICES, *_KEY_VECTORS):
            setattr(target.keyframe_points[-1], name, getattr(key, name))
    target.update()


def _unit(quaternions: Array) -> Array:
    return np.asarray(quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True).clip(1e-9))


def continuous(values: Array, name: str, mode: Any) -> Array:
    """The same rotations, each written as near as can be to the one before."""
    if name == "rotation_quaternion":
        values = _unit(values)
        flips = np.where((values[1:] * values[:-1]).sum(1) < 0, -1, 1)
        values[1:] *= np.cumprod(flips)[:, None]
    elif name == "rotation_euler":
        for row in range(1, len(values)):
            now, before = (Euler(angles, mode) for angles in values[[row, row - 1]].tolist())
            values[row] = now.to_matrix().to_euler(mode, before)[:]
    elif name == "rotation_axis_angle":
        for row in range(1, len(values)):
            if values[row, 1:] @ values[row - 1, 1:] < 0:
                values[row] *= -1
        values[:, 0] = np.unwrap(values[:, 0])
    return values
