"""Bullets, and whether they and the gun's ray hit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .airframe import GRAVITY, RATE, STEP
from .track import Hitbox
from .vectors import TINY, Array, length


@dataclass(frozen=True)
class Gun:
    muzzle_speed: float = 800.0
    rate: float = 15.0  # shots a second, at most one a step
    life: float = 2.0  # of a bullet
    gravity: tuple[float, float, float] = (0.0, 0.0, -GRAVITY)


@dataclass(frozen=True)
class Bullet:
    time: float  # when it is fired
    origin: Array
    velocity: Array
    life: float  # until it hits or is spent
    hitbox: int | None  # which it hits


def ray_hits(direction: Array, offset: Array, radius: float) -> bool:
    """Whether a ray passes within `radius` of the point at `offset` from its start."""
    return length(offset - direction * max(float(offset @ direction), 0.0)) <= radius


def bullet_path(gun: Gun, origin: Array, velocity: Array, ages: Array) -> Array:
    path: Array = origin + np.outer(ages, velocity) + np.outer(ages**2 / 2, gun.gravity)
    return path


def shoot(gun: Gun, step: int, origin: Array, velocity: Array, boxes: Sequence[Hitbox]) -> Bullet:
    """Fly a bullet against where the hitboxes really go, sweeping it between steps."""
    ages = np.arange(math.ceil(gun.life * RATE) + 1) * STEP
    path = bullet_path(gun, origin, velocity, ages)
    life, struck = gun.life, None
    for index, box in enumerate(boxes):
        centres = box.track.position[step : step + len(path)]
        apart = path[: len(centres)] - centres
        start, sweep = apart[:-1], np.diff(apart, axis=0)
        along = np.clip(-(start * sweep).sum(1) / ((sweep**2).sum(1) + TINY), 0, 1)
        nearest = np.linalg.norm(start + sweep * along[:, None], axis=1)
        for first in np.flatnonzero(nearest <= box.radius)[:1]:
            age = float(first + along[first]) * STEP
            if age <= life:
                life, struck = age, index
    return Bullet(step * STEP, origin, velocity, life, struck)
