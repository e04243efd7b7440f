"""Jumps in a clip, which no body can follow."""

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array
from .joint_space import to_joints
from .shot import Character

_FLIP = np.radians(100)  # in one frame
_POP = np.radians(45)  # in one frame, and several times as much as in the frames around it


def joint_pops(character: Character) -> Array:
    """(frames - 1, bodies): the angle of each jump to the next frame, or 0."""
    track = to_joints(character.bodies, character.motion).rotation
    turns = rot.length(rot.to_vector(rot.between(track[:-1], track[1:])))
    padded = np.pad(turns, ((1, 1), (0, 0)))
    is_alone = turns > 4 * np.maximum(padded[:-2], padded[2:])
    return np.asarray(turns * ((turns > _FLIP) | ((turns > _POP) & is_alone)))
