"""Smooth changes over time."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .rotation import Array

_CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


def ease(value: Any, start: float = 0.0, end: float = 1.0) -> Any:
    """0 up to `start`, 1 from `end`, and an S-curve between. Of a number or an array."""
    share = (value - start) / (end - start)
    if isinstance(share, float):
        share = min(max(share, 0.0), 1.0)
    else:
        share = np.minimum(np.maximum(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


class Follower(NamedTuple):
    """A value on a critically damped spring."""

    value: Array
    speed: Array

    @classmethod
    def at_rest(cls, *shape: int) -> "Follower":
        return cls(np.zeros(shape), np.zeros(shape))

    def toward(self, goal: Array | float, rate: float, times: Array) -> "tuple[Array, Follower]":
        """The values at `times`, and the Follower at the last of them. `rate` is per second."""
        times = times.reshape(-1, *[1] * self.value.ndim)
        gap, fade = self.value - goal, np.exp(-rate * times)
        growth = self.speed + rate * gap
        values = goal + (gap + growth * times) * fade
        return values, Follower(values[-1], (self.speed - rate * growth * times[-1]) * fade[-1])

    def is_within(self, tolerance: float, rate: float) -> bool:
        """Whether the value will stay within `tolerance` of 0."""
        return bool((np.abs(self.value) + np.abs(self.speed) / rate).max() < tolerance)


def slewed(track: Array, rise: float, fall: float = np.inf) -> Array:
    """`track`, changing by at most `rise` upward and `fall` downward from row to row."""
    result = track.astype(float)
    steps = np.diff(result, axis=0)
    if ((steps > rise) | (steps < -fall)).any():
        for row in range(1, len(result)):
            last = result[row - 1]
            result[row] = np.minimum(np.maximum(result[row], last - fall), last + rise)
    return result


def unstepped(track: Array, rows: float) -> Array:
    """`track` (rows, columns) from 0 to 1, with each sudden step eased over the `rows` after it."""
    steps = np.diff(track, axis=0, prepend=track[:1])
    pending = np.zeros(track.shape)
    for row in np.flatnonzero((np.abs(steps) > 2 / rows).any(1)):
        left = ease(np.arange(1, len(track) - row + 1), rows, 0)[:, None]
        pending[row:] += left * steps[row] * (np.abs(steps[row]) > 2 / rows)
    return np.clip(track - pending, 0, 1)


def between_frames(track: Array, frame: int, steps: int) -> Array:
    """`steps + 1` rows from `frame` to the next, on a Catmull-Rom spline through `track`."""
    first = max(frame - 1, 0)
    rows = track[first : frame + 3]
    weights = _spline(steps, frame > 0, frame + 2 < len(track))
    flat: Array = np.dot(weights, rows.reshape(len(rows), -1))
    return flat.reshape(steps + 1, *track.shape[1:])


def at_times(track: Array, times: Array) -> Array:
    """A Catmull-Rom spline through `track` at `times`, in rows. It stands still past the ends."""
    times = np.clip(times, 0, len(track) - 1)
    rows = np.minimum(times.astype(int), len(track) - 2)
    weights = (times - rows)[:, None] ** np.arange(4) @ _CATMULL_ROM
    near = track[np.clip(rows[:, None] + np.arange(-1, 3), 0, len(track) - 1)]
    # Past its ends a track goes straight on, so that it does not slow down there.
    near[rows == 0, 0] = 2 * track[0] - track[1]
    near[rows == len(track) - 2, 3] = 2 * track[-1] - track[-2]
    return np.asarray(np.einsum("tr,tr...->t...", weights, near))


def through(times: Array, track: Array, at: Array) -> Array:
    """A spline through `track` at uneven `times`: exact for a parabola, straight past the end."""
    if len(track) == 1:
        return np.repeat(track, len(at), 0)
    slopes = np.gradient(track, times, axis=0, edge_order=2 if len(track) > 2 else 1)
    rows = np.clip(np.searchsorted(times, at, "right") - 1, 0, len(track) - 2)
    column = (-1, *[1] * (track.ndim - 1))
    gap, since = np.diff(times)[rows].reshape(column), (at - times[rows]).reshape(column)
    t, rise = np.minimum(since / gap, 1), track[rows + 1] - track[rows]
    bend = gap * t * (1 - t) * (slopes[rows] * (1 - t) - slopes[rows + 1] * t)
    return np.asarray(track[rows] + rise * ease(t) + bend + slopes[rows + 1] * (since - t * gap))


@cache
def _spline(steps: int, has_before: bool, has_after: bool) -> Array:
    t = np.linspace(0, 1, steps + 1)[:, None]
    rows = list(np.eye(2 + has_before + has_after))
    # Past the clip's ends a parabola stands in, so that it starts at its true velocity.
    ahead = np.array([3, -3, 1] if len(rows) > 2 else [2, -1])
    before = [] if has_before else [ahead @ np.array(rows[: len(ahead)])]
    after = [] if has_after else [ahead @ np.array(rows[::-1][: len(ahead)])]
    return np.asarray(t ** np.arange(4) @ _CATMULL_ROM @ np.array(before + rows + after))
