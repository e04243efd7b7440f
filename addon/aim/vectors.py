"""Geometry of single vectors, for which numpy's general routines are ten times too slow."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

RIGHT, NOSE, TOP = 0, 1, 2
UP = np.array([0.0, 0.0, 1.0])
TINY = 1e-9


def length(vector: Array) -> float:
    return math.hypot(*vector.tolist())


def unit(vector: Array, fallback: Array) -> Array:
    size = length(vector)
    return vector / size if size > TINY else fallback


def cross(first: Array, second: Array) -> Array:
    (a, b, c), (x, y, z) = first.tolist(), second.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def facing(nose: Array, top: Array) -> Array:
    """The attitude with this unit `nose` whose top is nearest to `top`."""
    right = cross(nose, top)
    if length(right) <= TINY:
        right = cross(nose, np.eye(3)[np.argmin(abs(nose))])
    right = right / length(right)
    return np.array([right, nose, cross(right, nose)]).T


def turned(attitude: Array, pitch: float, yaw: float, roll: float = 0.0) -> Array:
    """`attitude` after one rotation with these components about its own axes."""
    angle = math.hypot(pitch, yaw, roll)
    if angle < TINY:
        return attitude
    x, y, z = pitch / angle, roll / angle, -yaw / angle
    sin, cos = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    rest = 1 - cos
    rotation = [
        [cos + x * x * rest, x * y * rest - z * sin, x * z * rest + y * sin],
        [x * y * rest + z * sin, cos + y * y * rest, y * z * rest - x * sin],
        [x * z * rest - y * sin, y * z * rest + x * sin, cos + z * z * rest],
    ]
    result: Array = attitude @ np.array(rotation)
    return result


def bearing(attitude: Array, direction: Array) -> Array:
    """The pitch and yaw of the shortest turn from the nose to `direction`.

    What is directly behind is reached by pulling up.
    """
    right, ahead, above = (direction @ attitude).tolist()
    aside = math.hypot(right, above)
    if aside < TINY:
        return np.array([180.0 if ahead < 0 else 0.0, 0.0])
    scale = math.degrees(math.atan2(aside, ahead)) / aside
    return np.array([above * scale, right * scale])


def pointing(attitude: Array, angles: Array) -> Array:
    """The direction that has this bearing."""
    return turned(attitude, *angles.tolist())[:, NOSE]


def turn_between(start: Array, end: Array) -> Array:
    """The pitch, yaw and roll that take one attitude to another; exact for small turns."""
    angles = bearing(start, end[:, NOSE])
    right, _, above = (end[:, TOP] @ turned(start, *angles.tolist())).tolist()
    return np.append(angles, math.degrees(math.atan2(right, above)))
