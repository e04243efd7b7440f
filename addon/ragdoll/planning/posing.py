"""Moves of the whole body, the hips and the neck that the planners share."""

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, Array


def about(centre: Array, turn: Array, shift: Array | float = 0.0) -> Pose:
    """The move that turns about `centre`, and then shifts."""
    return Pose(centre + shift - rot.rotate(turn, centre), turn)


def hip_height(span: Array | float, apart: Array, least: Array | float = 0.0) -> Array:
    """The height of a hip over its ankle, for a leg of that `span` whose ends are so far `apart`.

    Only the level part of `apart` counts. A foot out of reach leaves the hip at `least`.
    """
    return np.asarray(np.sqrt(np.maximum(span**2 - rot.length(apart * LEVEL) ** 2, least**2)))


def turn_neck(neck: tuple[int, ...], world: Pose, joints: Pose, turn: Array) -> None:
    """Shares out a `turn` (rows, 3) in the world among the `joints` of the `neck`, in place."""
    each = rot.rotate(rot.inverse(world.rotation[:, neck]), turn[:, None] / max(len(neck), 1))
    joints.rotation[:, neck] = rot.multiply(joints.rotation[:, neck], rot.from_vector(each))
