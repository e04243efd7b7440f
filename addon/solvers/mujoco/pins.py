"""Holds bodies on tracks in the world, each by a weld to a mocap body of the same number."""

from typing import Any

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.model.command import Pin
from ...ragdoll.model.shot import Character

_BRAKING = 10.0  # a pin closes in no faster than it can stop at this rate, in sizes a second²
_TURNING = 100.0  # likewise, in radians a second²
_FIRMNESS = 3e3  # times the mass that it holds


class Pins:
    """Each has two groups of three rows: its place, and its turn."""

    def __init__(self, data: Any, welds: dict[int, int], character: Character, step: float) -> None:
        self._data, self._welds, self._character, self._step = data, welds, character, step
        self._used: list[int] = []

    def begin(self, pins: list[Pin]) -> None:
        character, switches = self._character, self._data.eq_active
        self._used = [self._welds[pin.body] for pin in pins]
        switches[list(self._welds.values())], switches[self._used] = False, True
        if not pins:
            return
        self._tracks = tracks = Pose.join([pin.target[:, None] for pin in pins], axis=1)
        turns = rot.to_vector(rot.between(tracks.rotation[:-1], tracks.rotation[1:]))
        rates = np.concatenate([tracks.position[1:] - tracks.position[:-1], turns], -1) / self._step
        self._rates = rates.reshape(len(rates), -1, 3)
        self._limits = np.ravel([(pin.force, pin.torque) for pin in pins])
        self._firmest = self._limits * (_FIRMNESS * character.mass / character.weight)
        brakings = _BRAKING * character.size, _TURNING
        self._brakings = np.array([most * pin.grip**4 for pin in pins for most in brakings])

    def aim(self, row: int) -> None:
        if self._used:
            self._data.mocap_pos[self._used] = self._tracks.position[row]
            self._data.mocap_quat[self._used] = self._tracks.rotation[row]

    def hold(self, row: int, first: int) -> int:
        """Close each gap within its limit. Its rows start at `first`; returns where they end."""
        if not self._used:
            return first
        data, step, rows = self._data, self._step, slice(first, first + 6 * len(self._used))
        gaps, speeds = data.efc_pos[rows].reshape(-1, 3), data.efc_vel[rows].reshape(-1, 3)
        closing = np.minimum(1 / step, np.sqrt(self._brakings / (rot.length(gaps) + 1e-12)))
        wanted = (gaps * closing[:, None] + self._rates[row] + speeds) / -step
        # The force is D times the acceleration that is missing.
        firmness = np.minimum(self._firmest, self._limits / (rot.length(wanted) + 1e-12)).repeat(3)
        data.efc_aref[rows], data.efc_D[rows] = wanted.ravel(), firmness
        data.efc_R[rows] = 1 / firmness
        return int(rows.stop)
