"""Wind and force fields. They press on a body's area, so light parts flutter and trunks do not."""

from functools import cached_property

import numpy as np

from ..control.behaviour import Behaviour, Stage
from ..control.intent import Intent
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.shot import Field

_PASCALS = 20.0  # at a strength of 1: a breeze of about 6 m/s
_WAVES = 6


class Wind(Behaviour[None]):
    stage = Stage.FORCES

    def wakes(self, senses: Senses) -> bool:
        return any(field.strength[senses.frame] or field.noise for field in self.shot.fields)

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        if self.wakes(senses):
            places = senses.frame, self.fps, senses.centres, senses.velocities
            pressures = [_pressure(field, *places) for field in self.shot.fields]
            ask.forces = self._areas[:, None] * np.sum(pressures, axis=0)

    @cached_property
    def _areas(self) -> Array:
        """(bodies,): roughly the mean area that each body shows to the wind."""
        sizes = np.array([shape.size for shape in self.character.shapes[: len(self.bodies)]])
        return np.asarray((sizes * np.roll(sizes, 1, axis=1)).sum(1))


def _pressure(field: Field, frame: int, fps: float, points: Array, velocities: Array) -> Array:
    """(points, 3) in newtons a square metre."""
    pose = field.pose[frame]
    away, axis = points - pose.position, rot.rotate(pose.rotation, rot.UP)
    distance = rot.length(away)
    gusts = _gusts(field, points, frame / fps)
    direction = {
        "WIND": np.broadcast_to(axis, away.shape),
        "FORCE": rot.unit(away),
        "VORTEX": rot.unit(rot.cross(axis, away)),
        "HARMONIC": -away,
        "DRAG": -velocities,
        "TURBULENCE": gusts,
    }[field.kind]
    reach = (1 + np.maximum(distance - field.near, 0)) ** -field.falloff * (distance <= field.far)
    push = field.strength[frame] * direction + field.noise * gusts
    return np.asarray(_PASCALS * reach[:, None] * push)


def _gusts(field: Field, points: Array, seconds: float) -> Array:
    """Smooth noise of about unit size, the same at any frame rate."""
    if not field.noise and field.kind != "TURBULENCE":
        return np.zeros_like(points)
    random = np.random.default_rng(field.seed)
    waves, directions = random.normal(size=(2, _WAVES, 3))
    hertz, phases = random.uniform(0.3, 2.0, _WAVES), random.random(_WAVES)
    angles = 2 * points @ waves.T / field.size + 2 * np.pi * (hertz * seconds + phases)
    return np.asarray(np.sin(angles) @ directions / _WAVES**0.5)
