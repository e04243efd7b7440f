"""Smooth tracks, with one row a frame. Widths are in rows."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..maths.rotation import Array

_FIRMNESS = 30.0  # of a bound on an arch, against its bending: it gives a few per cent
_OVERSHOOT = 1.1
_MOST_ROUNDS = 30


def blurred(track: Array, width: float, keeps_slope: bool = False) -> Array:
    """`track` blurred by a Gaussian. Past its ends it stays level, or goes on as it was going."""
    reach = max(int(3 * width), 1)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    pad = [(reach, reach)] + [(0, 0)] * (track.ndim - 1)
    if keeps_slope:
        wide = np.pad(track, pad, "reflect", reflect_type="odd")
    else:
        wide = np.pad(track, pad, "edge")
    return np.asarray(sliding_window_view(wide, len(kernel), 0) @ kernel / kernel.sum())


def covering(need: Array, width: float) -> Array:
    """A smooth track that is nowhere under `need`, and no higher than that takes."""
    cover = need
    for _ in range(8):
        cover = blurred(np.maximum(cover, need), width / 2)
    for _ in range(6):
        cover = cover + 1.5 * blurred(np.maximum(need - cover, 0), width / 2)
    return np.asarray(np.maximum(cover, need))


def arch(is_fixed: Array, times: Array, least: Array, width: float) -> Array:
    """The track of least acceleration that is 0 on its fixed rows, and at `least` at `times`.

    Times may fall between rows. Further than `width` from where it must rise, it comes back to 0.
    It goes little higher than the highest of them.
    """
    rows = np.eye(len(is_fixed))[:, ~is_fixed]
    bends = np.diff(rows, 2, axis=0)
    stiffness = bends.T @ bends + rows.T @ rows / width**4
    samples = np.maximum(1 - np.abs(times[:, None] - np.flatnonzero(~is_fixed)), 0)
    # A bound from above is one from below on the track's negative.
    samples = np.concatenate([samples, -np.eye(len(stiffness))])
    least = np.append(least, np.full(len(stiffness), -_OVERSHOOT * least.max()))
    is_bound = least > 0
    for _ in range(_MOST_ROUNDS):
        bound = _FIRMNESS * samples[is_bound].T
        track = np.linalg.solve(stiffness + bound @ samples[is_bound], bound @ least[is_bound])
        was_bound, is_bound = is_bound, samples @ track < least
        if (is_bound == was_bound).all():
            break
    return np.asarray(rows @ track)
