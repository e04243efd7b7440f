"""Rigid transforms, and their relation to Blender's matrices."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import rotation as rot
from .rotation import Array


@dataclass(frozen=True)
class Pose:
    """Positions (..., 3) with rotations (..., 4). Indexing applies to the leading axes."""

    position: Array
    rotation: Array

    @classmethod
    def identity(cls, *shape: int) -> "Pose":
        return cls(np.zeros((*shape, 3)), np.tile(rot.IDENTITY, (*shape, 1)))

    @classmethod
    def of(cls, matrix: Array) -> "Pose":
        """Matrices (..., 4, 4) without their scale and shear. A mirror is undone along X."""
        axes = orthonormal(matrix[..., :3, :3])
        axes[..., 0] *= handedness(axes)[..., None]
        return cls(matrix[..., :3, 3], rot.from_matrix(axes))

    @classmethod
    def join(cls, poses: "list[Pose]", axis: int = 0) -> "Pose":
        return cls(
            np.concatenate([pose.position for pose in poses], axis),
            np.concatenate([pose.rotation for pose in poses], axis),
        )

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, index: Any) -> "Pose":
        return Pose(self.position[index], self.rotation[index])

    def __setitem__(self, index: Any, pose: "Pose") -> None:
        self.position[index], self.rotation[index] = pose.position, pose.rotation

    def __matmul__(self, local: "Pose") -> "Pose":
        return Pose(self.apply(local.position), rot.multiply(self.rotation, local.rotation))

    def apply(self, points: Array) -> Array:
        return np.asarray(self.position + rot.rotate(self.rotation, points))

    def inverse(self) -> "Pose":
        back = rot.inverse(self.rotation)
        return Pose(-rot.rotate(back, self.position), back)

    def mix(self, other: "Pose", share: Array) -> "Pose":
        position = self.position + (other.position - self.position) * share[..., None]
        return Pose(position, rot.mix(self.rotation, other.rotation, share))

    def copy(self) -> "Pose":
        return Pose(self.position.copy(), self.rotation.copy())

    def matrix(self) -> Array:
        matrix = np.zeros((*self.position.shape[:-1], 4, 4))
        matrix[..., :3, :3] = rot.to_matrix(self.rotation)
        matrix[..., :3, 3], matrix[..., 3, 3] = self.position, 1
        return matrix


def handedness(axes: Array) -> Array:
    """1, or -1 where the columns of `axes` are mirrored."""
    volume = rot.dot(rot.cross(axes[..., :3, 0], axes[..., :3, 1]), axes[..., :3, 2])
    return np.where(volume < 0, -1.0, 1.0)


def orthonormal(axes: Array) -> Array:
    """Square up the columns as Blender does for bones: Y stays, and X and Z share the change."""
    y = rot.unit(axes[..., 1])
    x, z = (rot.unit(axes[..., i] - y * rot.dot(axes[..., i], y)[..., None]) for i in (0, 2))
    middle, apart = rot.unit(x + z), rot.unit(x - z)
    return np.stack([(middle + apart) * 0.5**0.5, y, (middle - apart) * 0.5**0.5], -1)


def decompose(matrix: Array) -> tuple[Pose, Array]:
    """The pose and the scale of matrices. Shear is lost."""
    pose = Pose.of(matrix)
    return pose, np.einsum("...ij,...ij->...j", rot.to_matrix(pose.rotation), matrix[..., :3, :3])


def compose(pose: Pose, scale: Array) -> Array:
    matrix = pose.matrix()
    matrix[..., :3, :3] *= scale[..., None, :]
    return matrix
