"""Quaternions (w, x, y, z) and vectors. Every function broadcasts over leading axes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
UP = np.array([0.0, 0.0, 1.0])
LEVEL = np.array([1.0, 1.0, 0.0])  # times a vector: its part along the ground

_ONES = [np.ones(count) for count in range(5)]
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])
_LARGE = 2000  # numbers in an array
_ORDER = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]])
_SIGNS = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, -1, -1, 1], [1, 1, -1, -1]])


def _product(table: Array) -> Callable[[Array, Array], Array]:
    """The product whose value for the unit vectors `i` and `j` is `table[i, j]`.

    On small arrays, a few matrix products are far quicker than term by term.
    """
    (lefts, rights), (count, width, size) = np.nonzero(table.any(-1)), table.shape
    terms, left, right = table[lefts, rights], np.eye(count)[:, lefts], np.eye(width)[:, rights]

    def product(a: Array, b: Array) -> Array:
        if a.size > _LARGE or b.size > _LARGE:  # numpy is far quicker with the short axis first
            shape = np.broadcast_shapes(a.shape[:-1], b.shape[:-1])
            x = np.broadcast_to(a, (*shape, count)).reshape(-1, count).T.copy()
            y = np.broadcast_to(b, (*shape, width)).reshape(-1, width).T.copy()
            pairs = (x[:, None] * y).reshape(count * width, -1).T
            return np.asarray(pairs @ table.reshape(-1, size)).reshape(*shape, size)
        if a.ndim < 3 and b.ndim < 3:
            return np.asarray((a.dot(left) * b.dot(right)).dot(terms))
        pairs = a.take(lefts, -1) * b.take(rights, -1)
        return np.asarray(pairs.reshape(-1, len(terms)).dot(terms)).reshape(*pairs.shape[:-1], size)

    return product


_E = np.eye(4)
multiply = _product(_E[_ORDER] * _SIGNS[..., None])
between = _product(multiply(_E[:, None] * _CONJUGATE, _E))  # from `a` to `b`, in the axes of `a`
cross = _product(np.cross(np.eye(3)[:, None], np.eye(3)))
_TURNED = multiply(multiply(_E[:, None, None], _E[1:]), _E[:, None] * _CONJUGATE)[..., 1:]
_MATRIX = _TURNED.swapaxes(-1, -2).reshape(16, 9)
_squared = _product(_MATRIX.reshape(4, 4, 9))
_transformed = _product(np.einsum("ik,jl->ijlk", np.eye(3), np.eye(3)).reshape(9, 3, 3))


def dot(a: Array, b: Array) -> Array:
    products = a * b
    ones = _ONES[products.shape[-1]]
    sums: Array = products.dot(ones) if products.ndim < 3 else products @ ones
    return sums


def length(vector: Array) -> Array:
    lengths: Array = np.sqrt(vector.dot(vector) if vector.ndim == 1 else dot(vector, vector))
    return lengths


def unit(vector: Array) -> Array:
    """`vector` at length one, or zero where it is zero."""
    if vector.ndim == 1:
        return np.divide(vector, math.hypot(*vector.tolist()) or 1.0, dtype=float)
    return np.asarray(vector / np.maximum(length(vector), 1e-300)[..., None])


def at_most(vector: Array, most: float | Array) -> Array:
    """`vector`, shortened to that length if it is longer."""
    if vector.ndim == 1 and isinstance(most, float):
        return np.asarray(vector * min(most / (math.hypot(*vector.tolist()) + 1e-12), 1))
    return np.asarray(vector * np.minimum(most / (length(vector) + 1e-12), 1)[..., None])


def about_up(angle: float | Array) -> Array:
    return from_vector(np.multiply.outer(angle, UP))


def yaw(rotation: Array) -> Array:
    """How far `rotation` turns about the vertical."""
    return axis_angles(rotation)[..., 2]


def inverse(rotation: Array) -> Array:
    return np.asarray(rotation * _CONJUGATE)


def to_matrix(rotation: Array) -> Array:
    return _squared(rotation, rotation).reshape(*rotation.shape[:-1], 3, 3)


def from_matrix(matrix: Array) -> Array:
    outer = np.dot(matrix.reshape(-1, 9), _MATRIX.T).reshape(-1, 4, 4)
    outer = outer + outer.swapaxes(1, 2) + 2 * _E  # eight times q q^T
    largest = np.einsum("nii->ni", outer).argmax(1)
    return unit(outer[np.arange(len(outer)), largest]).reshape(*matrix.shape[:-2], 4)


def rotate(rotation: Array, vector: Array) -> Array:
    if rotation.ndim == 1:
        return np.asarray(vector @ to_matrix(rotation).T)
    if rotation.ndim == 2 and vector.ndim < 3 and rotation.size < _LARGE:
        return _transformed(_squared(rotation, rotation), vector)
    return np.asarray(np.einsum("...ij,...j->...i", to_matrix(rotation), vector))


def from_vector(turn: Array) -> Array:
    """The rotation about `turn` by its length in radians."""
    angle = length(turn)[..., None] + 1e-300
    half = angle * 0.5
    return np.concatenate([np.cos(half), turn * (np.sin(half) / angle)], -1)


def to_vector(rotation: Array) -> Array:
    """Axis times angle, the short way round."""
    axis, cosine = rotation[..., 1:], rotation[..., 0]
    sine = length(axis) + 1e-300
    angle = np.copysign(np.arctan2(sine, abs(cosine)), cosine)
    return np.asarray(axis * ((angle + angle) / sine)[..., None])


def mix(a: Array, b: Array, share: Array) -> Array:
    """From `a` at 0 to `b` at 1, the short way round."""
    return multiply(a, from_vector(to_vector(between(a, b)) * share[..., None]))


def without_flips(track: Array) -> Array:
    """The same rotations, with no change of sign along the first axis."""
    signs = np.ones(track.shape[:-1])
    signs[1:] = np.cumprod(np.where(dot(track[1:], track[:-1]) < 0, -1, 1), axis=0)
    return np.asarray(track * signs[..., None])


def axis_angles(rotation: Array) -> Array:
    """How far `rotation` turns about X, Y and Z: the angles that joint limits bound.

    Each is the twist of a swing-twist split about that axis, so they have no order and no gimbal
    lock short of half a turn.
    """
    short = np.where(rotation[..., :1] < 0, -rotation, rotation)
    return np.asarray(2 * np.arctan2(short[..., 1:], short[..., :1]))


def from_axis_angles(angles: Array) -> Array:
    return unit(np.concatenate([np.ones((*angles.shape[:-1], 1)), np.tan(angles / 2)], -1))


def aim(along: Array, across: Array) -> Array:
    """The rotation whose Y axis is `along`, and whose X axis is as near `across` as can be."""
    y = unit(along) if length(along) > 1e-12 else np.array([0.0, 1.0, 0.0])
    z = cross(unit(across), y)
    z = unit(z if length(z) > 0.05 else cross(np.eye(3)[np.abs(y).argmin()], y))
    return from_matrix(np.stack([cross(y, z), y, z], -1))
