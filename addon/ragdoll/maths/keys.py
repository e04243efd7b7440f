"""A curve through keys."""

import numpy as np

from .rotation import Array


def through_keys(times: Array, values: Array, at: Array) -> Array:
    """`values` (keys, ...) at the times `at`, on a cubic that never overshoots a key.

    It starts and ends at rest, and stands still outside its keys.
    """
    flat, spans = values.reshape(len(times), -1), np.diff(times)[:, None]
    speeds = np.diff(flat, axis=0) / spans
    agreement, total = np.maximum(speeds[1:] * speeds[:-1], 0), speeds[1:] + speeds[:-1]
    tangents = np.pad(2 * agreement / np.where(agreement > 0, total, 1), ((1, 1), (0, 0)))
    key = np.clip(np.searchsorted(times, at) - 1, 0, len(spans) - 1)
    share = np.clip((at - times[key])[:, None] / spans[key], 0, 1)
    leaving, arriving = tangents[key] - speeds[key], tangents[key + 1] - speeds[key]
    bulge = (1 - share) * ((1 - share) * leaving - share * arriving)
    curve = flat[key] + spans[key] * share * (speeds[key] + bulge)
    return np.asarray(curve.reshape(len(at), *values.shape[1:]))
