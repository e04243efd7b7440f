"""A prop whose scale is animated."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .ragdoll import Ragdoll

_SAME = 1e-3  # of its scale


def resized(prop: Ragdoll) -> tuple[Ragdoll, Array | None]:
    """The prop with its shape at its largest, and the `Character.stretch` of that on each frame.

    Its body goes with its middle, which scaling moves if its origin is elsewhere.
    """
    matrices, usual, motion = prop.skeleton.matrices[:, 0], prop.skeleton.usual[0], prop.motion
    moves = matrices @ np.linalg.inv(matrices[usual])
    axes = rot.to_matrix(motion.rotation[:, 0])
    stretch = axes.swapaxes(1, 2) @ moves[:, :3, :3] @ axes[usual]
    if np.abs(stretch - np.eye(3)).max() < _SAME:
        return prop, None
    most, (shape,) = np.linalg.norm(stretch, 2, axis=(1, 2)).max(), prop.shapes
    pose = Pose(shape.pose.position * most, shape.pose.rotation)
    shape = replace(shape, pose=pose, size=shape.size * most, points=shape.points * most)
    middles = moves[:, :3, :3] @ motion.position[usual, 0] + moves[:, :3, 3]
    motion = Pose(middles[:, None], motion.rotation)
    return replace(prop, shapes=(shape,), motion=motion), stretch / most
