"""A joint's place and angles on a posed rig, read straight from its settings.

Limits bound `rotation.axis_angles`: bend about X, twist about Y, side about Z.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector

from .. import settings
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.read.bodies import read_joint
from .figures import Body, Figure
from .typed import bones_of

_NEAR = math.radians(1.5)  # to a limit, to count as being at it
_ALONG, _ACROSS = np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0])
TWIST_RADIUS = 0.55  # of the cone's


@dataclass(frozen=True)
class PosedJoint:
    """A joint in the world. Axes are the columns of a matrix, and mirrored on a mirrored bone."""

    pivot: Array
    rest: Array  # the axes at which its angles are zero
    axes: Array  # as it is turned now
    bounds: Array  # (3, 2); NaN for a free joint
    radius: float  # at which it is drawn

    @property
    def angles(self) -> Array:
        turn = Matrix((self.rest.T @ self.axes).tolist()).to_quaternion()
        return rot.axis_angles(np.array(turn))

    def at_limit(self) -> Array:
        """Whether the joint is at a limit, for bend, twist and side."""
        angles = self.angles
        return np.asarray(
            (angles < self.bounds[:, 0] + _NEAR) | (angles > self.bounds[:, 1] - _NEAR)
        )

    def swung(self, bend: Array | float, side: Array | float) -> Array:
        """Where the limb points at these angles."""
        bend, side = np.broadcast_arrays(bend, side)
        angles = np.stack([bend, np.zeros_like(bend), side], -1)
        return self._placed(self.rest, _turned(angles, _ALONG))

    def twisted(self, twist: Array | float) -> Array:
        """Where the twist needle points at this angle, on a fan about the limb."""
        angles = np.multiply.outer(np.asarray(twist) - self.angles[1], _ALONG)
        return self._placed(self.axes, TWIST_RADIUS * rot.rotate(rot.from_vector(angles), _ACROSS))

    def middle(self) -> Array:
        """The angles within the limits that are nearest to rest."""
        return np.asarray(np.clip(0, *self.bounds.T))

    def _placed(self, axes: Array, directions: Array) -> Array:
        return np.asarray(self.pivot + self.radius * directions @ axes.T)


def shown_rig(armature: Object) -> Object:
    """The rig that stands for the character in the viewport."""
    rig = cast.physics_rig(armature)
    return rig if rig and rig.pose and settings.of(armature).view != "ANIMATED" else armature


def has_bones(rig: Object, names: Iterable[str]) -> bool:
    """Whether `rig` has these bones.

    A figure or a bake may be older than the armature's last edit.
    """
    return all(name in bones_of(rig) for name in names if name)


def world_matrix(rig: Object, bone: str) -> Matrix:
    matrix: Matrix = rig.matrix_world @ bones_of(rig)[bone].matrix
    return matrix


def posed(armature: Object, rig: Object, figure: Figure, body: Body) -> PosedJoint:
    """The joint that `armature` sets up for `body`, as `rig` is posed."""
    bone, parent = (bones_of(armature)[name] for name in (body.bone, body.parent or body.bone))
    own, matrix = settings.of(bone), world_matrix(rig, body.bone)
    frame = Euler(own.joint_rotation).to_matrix()
    at_rest = (parent.bone.matrix_local.inverted() @ bone.bone.matrix_local).to_3x3()
    return PosedJoint(
        np.array(matrix @ Vector(own.joint_offset)),
        np.array(_axes(world_matrix(rig, parent.name)) @ at_rest @ frame),
        np.array(_axes(matrix) @ frame),
        read_joint(bone, np.eye(4)).bounds(),
        0.11 * figure.size,
    )


def _axes(matrix: Matrix) -> Matrix:
    """The axes of `matrix` without scale or shear, but still mirrored."""
    turn: Quaternion = matrix.to_quaternion()
    return turn.to_matrix() * (-1.0 if matrix.is_negative else 1.0)


def _turned(angles: Array, direction: Array) -> Array:
    """`direction`, turned by the rotation that has these `axis_angles`."""
    return rot.rotate(rot.from_axis_angles(np.clip(angles, -3.14, 3.14)), direction)
