"""Flights as gravity has them: their arcs, and the time that their height allows."""

from collections.abc import Iterator

import numpy as np

from ...fitting.stances import runs
from ...maths.rotation import Array
from ..smoothing import blurred

_SHORTEST = 0.15  # seconds: a shorter flight keeps its timing
_NEARBY = 0.5  # seconds on the ground, before and after, that make up for a flight's new length
_PACE = (0.5, 2.0)  # times as long as it was, that a moment on the ground may last


def arcs(centres: Array, flies: Array, seconds: Array, gravity: Array) -> Array:
    """(frames, 3): the parabola from each take-off to its landing, in that time. NaN between."""
    found = np.full(centres.shape, np.nan)
    for first, last in _flights(flies):
        times = seconds[first : last + 1, None] - seconds[first]
        line = centres[first] + (centres[last] - centres[first]) * times / times[-1]
        found[first : last + 1] = line - gravity[first] * times * (times[-1] - times) / 2
    return found


def retiming(
    heights: Array, flies: Array, seconds: Array, pull: Array, shares: Array, is_fixed: Array
) -> Array:
    """(frames,): the frame that each is to show, for flights to last as their `heights` allow.

    `shares` (frames,) say how far. The first and the last frame stay, and those that are fixed.
    """
    spans, frames = np.diff(seconds), np.arange(len(seconds))
    lasts, middles = np.ones(len(spans)), seconds[:-1] + spans / 2
    is_ground, parts = ~(flies[1:] | flies[:-1]), np.cumsum(is_fixed)[:-1]
    for first, last in _flights(flies):
        top, own = first + int(heights[first : last + 1].argmax()), np.zeros(len(spans))
        if seconds[last] - seconds[first] < _SHORTEST or pull[top] <= 0:
            continue
        for start, stop in ((first, top), (top, last)):
            if stop > start:
                fall = np.sqrt(2 * abs(heights[stop] - heights[start]) / pull[top])
                own[start:stop] = max(fall / (seconds[stop] - seconds[start]), 0.2) - 1
        own = blurred(own, 1.0) * shares[top] * (parts == parts[top])
        away = np.maximum(seconds[first] - middles, middles - seconds[last])
        room = np.exp(-((away / _NEARBY) ** 2) / 2) * is_ground * (parts == parts[top])
        if room @ spans > 0:
            room *= -(own @ spans) / (room @ spans)
            bounds = np.where(room < 0, _PACE[0], _PACE[1]) - lasts
            allowed = np.divide(bounds, room, out=np.ones(len(room)), where=np.abs(room) > 1e-3)
            lasts += (own + room) * np.clip(allowed.min(), 0, 1)
    return np.interp(seconds, seconds[0] + np.append(0, np.cumsum(lasts.clip(0.1) * spans)), frames)


def _flights(flies: Array) -> Iterator[tuple[int, int]]:
    """The last frame on the ground and the first on it again."""
    return ((run.start - 1, run.stop) for run in runs(flies) if run.start and run.stop < len(flies))
