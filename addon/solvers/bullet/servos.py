"""Drives one body on another at a given speed, within a force: all that Blender's motors can do.

A motor turns about the second body's X axis, less what lies along the first body's Z. That fails
where the two line up, so a servo has two motors for each axis, and uses the best three.
"""

from itertools import product
from typing import Any

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from .private_scene import PrivateScene

_X, _Z = np.eye(3)[[0, 0, 1, 1, 2, 2]], np.eye(3)[[1, 2, 2, 0, 0, 1]]
_FRAMES = rot.from_matrix(np.stack([_X, rot.cross(_Z, _X), _Z], -1))
_TRIOS = np.array(list(product((0, 1), (2, 3), (4, 5))))
_LOYALTY = 1.1  # to the three in use


class Servos:
    """Vectors are in each servo's axes: those of its pose when built, carried by the first body."""

    def __init__(self, scene: PrivateScene, pairs: list[tuple[Any, Any]], poses: Pose) -> None:
        self._motors = [
            [
                scene.add_constraint("MOTOR", *pair, poses[row] @ Pose(np.zeros(3), frame))
                for frame in _FRAMES
            ]
            for row, pair in enumerate(pairs)
        ]
        self._length, self._force = scene.length, scene.length * scene.mass
        self._trios = np.zeros(len(pairs), int)
        self._turning: set[tuple[int, int]] = set()
        self._sliding: set[int] = set()

    def turn(self, turned: Array, spins: Array, torques: Array, slack: Array) -> None:
        """Spin with `torques` and up to `slack` more. `turned` are the second bodies' axes."""
        rows = np.arange(len(turned))
        own = turned.swapaxes(1, 2)[:, [0, 0, 1, 1, 2, 2]]
        trios = (own * (1 - _Z))[:, _TRIOS]
        volumes = np.abs(np.linalg.det(trios))
        volumes[rows, self._trios] *= _LOYALTY
        self._trios = volumes.argmax(1)
        axes = rot.unit(trios[rows, self._trios])
        shares = np.linalg.solve(axes.swapaxes(1, 2), torques[..., None])[..., 0]
        limits = ((np.abs(shares) + slack[:, None]) * self._force * self._length).tolist()
        speeds = (-rot.dot(axes, spins[:, None])).tolist()
        turning = set()
        for row, trio in enumerate(_TRIOS[self._trios].tolist()):
            for column, speed, limit in zip(trio, speeds[row], limits[row], strict=True):
                if limit > 1e-9:
                    motor = self._motors[row][column]
                    motor.motor_ang_target_velocity = speed
                    motor.motor_ang_max_impulse = limit  # despite its name, a torque
                    turning.add((row, column))
        for row, column in turning ^ self._turning:
            self._motors[row][column].use_motor_ang = (row, column) in turning
        self._turning = turning

    def slide(self, velocities: Array, forces: Array) -> None:
        """Move at `velocities`, with at most `forces` along each axis."""
        sliding = set(np.flatnonzero(forces.any(1)).tolist())
        speeds, limits = (-velocities * self._length).tolist(), (forces * self._force).tolist()
        for row in sliding:
            for motor, speed, limit in zip(
                self._motors[row][::2], speeds[row], limits[row], strict=True
            ):
                motor.motor_lin_target_velocity, motor.motor_lin_max_impulse = speed, limit
        for row in sliding ^ self._sliding:
            for motor in self._motors[row][::2]:
                motor.use_motor_lin = row in sliding
        self._sliding = sliding
