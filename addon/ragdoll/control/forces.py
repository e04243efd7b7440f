"""Wind and force fields. They press on a body's area, so light parts flutter and trunks do not."""

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Character, Field, Shot

_PASCALS = 20.0  # at a strength of 1: a breeze of about 6 m/s
_WAVES = 6


def field_forces(shot: Shot, character: Character, motion: Pose, frame: int) -> Array | None:
    """(bodies, 3) on their centres, when `motion` has reached `frame`. None without fields."""
    if not shot.fields:
        return None
    before, now = motion[[max(frame - 1, 0), frame]].apply(character.bodies.centres)
    sizes = np.array([shape.size for shape in character.shapes[: len(now)]])
    areas = (sizes * np.roll(sizes, 1, axis=1)).sum(1)  # about its mean silhouette
    velocities = (now - before) * shot.fps
    pressures = [_pressure(field, frame, shot.fps, now, velocities) for field in shot.fields]
    return np.asarray(areas[:, None] * np.sum(pressures, axis=0))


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
