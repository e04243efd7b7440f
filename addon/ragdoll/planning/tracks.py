"""Reads tracks between their rows, and measures along them."""

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import at_times
from ..maths.pose import Pose
from ..maths.rotation import Array


def sampled(track: Pose, rows: Array) -> Pose:
    """`track` on a spline at `rows`, which may be fractions."""
    turns = at_times(rot.without_flips(track.rotation), rows)
    return Pose(at_times(track.position, rows), rot.unit(turns))


def interpolated(at: Array, marks: Array, track: Array) -> Array:
    """`np.interp` for each column of `track`, whose rows lie at `marks`."""
    return np.stack([np.interp(at, marks, column) for column in track.T], 1)


def distances(points: Array) -> Array:
    """(points,): how far along the line through them each point lies."""
    return np.append(0, np.cumsum(rot.length(np.diff(points, axis=0))))


def to_nearest(flags: Array, marks: Array) -> Array:
    """How far each row is from the nearest one that is flagged, if the rows lie at `marks`."""
    since = marks - np.maximum.accumulate(np.where(flags, marks, -np.inf))
    until = np.minimum.accumulate(np.where(flags, marks, np.inf)[::-1])[::-1] - marks
    return np.asarray(np.minimum(since, until))
