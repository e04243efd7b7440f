"""Jumps in a clip, which no body can follow."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..maths import rotation as rot
from ..maths.rotation import Array
from .joint_space import to_joints
from .shot import Character

_FLIP = np.radians(100)  # in one frame
_POP = np.radians(45)  # in one frame, and out of keeping with the frames around it
_LEAP = 0.06  # sizes off the root's course: less hardly stirs a loose tail
_FAR = 0.5  # sizes in one frame, which is a jump even in jerky motion
_SUDDEN = 4.0  # times as much as on the next frame either way
_UNUSUAL, _AROUND = 2.0, 5  # times as much as within so many frames: a runner's knee is jerky too
_ARM = 0.2  # sizes: the distance from the root at which its turning is measured


def joint_pops(character: Character) -> Array:
    """(frames - 1, bodies): the angle of each jump to the next frame, or 0."""
    track = to_joints(character.bodies, character.motion).rotation
    turns = rot.length(rot.to_vector(rot.between(track[:-1], track[1:])))
    is_alone = turns > np.maximum(_SUDDEN * _most(turns, 1), _UNUSUAL * _most(turns, _AROUND))
    return np.asarray(turns * ((turns > _FLIP) | ((turns > _POP) & is_alone)))


def far_leaps(character: Character) -> Array:
    """(frames - 1,): whether the root is far away on the next frame, as on a camera cut."""
    moves = rot.length(np.diff(character.motion.position[:, 0], axis=0))
    return np.asarray(moves > np.maximum(_SUDDEN * _most(moves, 1), _FAR * character.size))


def leaps(character: Character) -> Array:
    """(frames - 1,): metres by which the root jumps off its course to the next frame, or 0.

    A runner whose clip starts over may jump back by no more than it runs in a frame, so it is the
    change of velocity that tells: there and back, in motion that is otherwise smooth.
    """
    marks = character.motion[:, :1].apply(_ARM * character.size * np.eye(3))
    steps = np.diff(marks, axis=0)
    if len(steps) < 3:
        return np.zeros(len(steps))
    changes = np.pad(rot.length(np.diff(steps, axis=0)).max(1), 1, "edge")
    jumps = np.minimum(changes[:-1], changes[1:])
    around = sliding_window_view(np.pad(changes[1:-1], _AROUND + 1), 2 * _AROUND + 2)
    others = np.delete(around, [_AROUND, _AROUND + 1], axis=1).max(1)
    return np.asarray(jumps * (jumps > np.maximum(_UNUSUAL * others, _LEAP * character.size)))


def _most(track: Array, reach: int) -> Array:
    """For each row, the greatest of the other rows within `reach`."""
    padded = np.pad(track, [(reach, reach)] + [(0, 0)] * (track.ndim - 1))
    shifts = (shift for shift in range(2 * reach + 1) if shift != reach)
    return np.asarray(np.max([padded[shift : shift + len(track)] for shift in shifts], axis=0))
