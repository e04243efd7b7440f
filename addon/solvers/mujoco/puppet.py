"""Poses a character by hand, with no physics."""

from typing import Any

from ...ragdoll.maths.pose import Pose
from .model import Addresses


class Puppet:
    """Tracks are (rows, parts), in joint space."""

    def __init__(self, model: Any, data: Any, figure: Addresses) -> None:
        qpos = data.qpos[figure.qpos]
        self._origin, self._turns = qpos[:3], qpos[3:].reshape(-1, 4)
        self._count = len(self._turns)
        self._positions, self._rotations = model.body_pos, model.body_quat
        self._carried, self._riders = figure.parts[1:], figure.parts[self._count :]

    def place(self, track: Pose, row: int) -> None:
        self._origin[:] = track.position[row, 0]
        self._turns[:] = track.rotation[row, : self._count]
        self.carry(track, row)

    def carry(self, track: Pose, row: int) -> None:
        """Move only what has no motor: the joints on their parents, and the riders."""
        self._positions[self._carried] = track.position[row, 1:]
        if len(self._riders):
            self._rotations[self._riders] = track.rotation[row, self._count :]
