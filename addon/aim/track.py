"""Motion that is given as samples at any frame rate, as it is at each of the fixed steps."""

import math
from dataclasses import dataclass

import numpy as np

from .airframe import RATE, STEP
from .vectors import Array

# Lag compensation reacts to a path's fourth derivative, so the rounding of keys must not reach it.
_SMOOTHING = 0.1  # seconds
_DEGREE = 3
_REACH = 5  # standard deviations


def step_times(duration: float) -> Array:
    """The times of the steps that cover `duration`."""
    return np.arange(math.ceil(duration * RATE - 1e-6) + 1) * STEP


def interpolate(times: Array, known_times: Array, values: Array) -> Array:
    """`values`, of any shape after the first axis, linearly at other times."""
    columns = values.reshape(len(values), -1).T
    result = np.stack([np.interp(times, known_times, column) for column in columns], axis=-1)
    return result.reshape(len(times), *values.shape[1:])


@dataclass(frozen=True)
class Track:
    """Each array is (steps, 3)."""

    position: Array
    velocity: Array
    acceleration: Array

    @classmethod
    def through(cls, points: Array, fps: float) -> "Track":
        """Fit a cubic round each step to the nearby `points`, which are one frame apart."""
        count = len(points)
        frames = step_times((count - 1) / fps) * fps
        spread = max(_SMOOTHING * fps, 1.0)
        width = min(2 * math.ceil(_REACH * spread) + 1, count)
        first = np.clip(np.round(frames).astype(int) - width // 2, 0, count - width)
        near = first[:, None] + np.arange(width)
        offsets = (near - frames[:, None]) / spread
        terms = min(_DEGREE + 1, count)
        powers = offsets[..., None] ** np.arange(terms)
        weighted = (powers * np.exp(-(offsets**2) / 2)[..., None]).transpose(0, 2, 1)
        fit = np.zeros((len(frames), _DEGREE + 1, 3))
        fit[:, :terms] = np.linalg.solve(weighted @ powers, weighted @ points[near])
        pace = fps / spread
        return cls(fit[:, 0], fit[:, 1] * pace, 2 * fit[:, 2] * pace**2)


@dataclass(frozen=True)
class Hitbox:
    """A target, or one part of it, as a ball."""

    track: Track
    radius: float
    target: int = 1  # the number of the target that it belongs to
