"""The line of sight to one hitbox's predictor, and how fast it turns."""

import math

import numpy as np

from .airframe import STEP, Craft
from .guns import Gun
from .predictor import predict
from .track import Hitbox
from .vectors import RIGHT, TOP, Array, cross, unit


class Sight:
    def __init__(self, hitbox: Hitbox, gun: Gun, craft: Craft, step: int) -> None:
        self.hitbox, self.gun = hitbox, gun
        self.spin = np.zeros(3)  # of the line of sight, in world axes, radians a step
        self.spin_change = np.zeros(3)
        self.rate = craft.rates[:2]  # the same as pitch and yaw rates; at first a guess
        self.rate_change = np.zeros(2)
        self._looks = 0  # in a row, with no jump between them
        self.in_reach = False
        self.direction = craft.nose
        self.look(craft, step)

    def look(self, craft: Craft, step: int) -> None:
        """Find the predictor. For a target out of reach it is the target itself."""
        track, gun = self.hitbox.track, self.gun
        self.to_target = track.position[step] - craft.position
        velocity = track.velocity[step] - craft.velocity
        falling = track.acceleration[step] - gun.gravity
        lead = predict(self.to_target, velocity, falling, gun.muzzle_speed, gun.life)
        self.offset: Array = self.to_target if lead is None else lead
        before, self.direction = self.direction, unit(self.offset, craft.nose)
        steady = self._looks and self.in_reach == (lead is not None)
        self._looks = self._looks + 1 if steady else 1
        self.in_reach = lead is not None
        if steady:
            spin = cross(before, self.direction)
            self.spin, self.spin_change = spin, (spin - self.spin) * (self._looks > 2)

    def measure_rate(self, before: Array, after: Array) -> None:
        """Put the spin in the axes that the aircraft had halfway between two attitudes."""
        if self._looks > 1:
            rate = _as_rates(self.spin, (before + after) / 2)
            self.rate_change = (rate - self.rate) * (self._looks > 2)
            self.rate = rate

    def rate_in(self, seconds: float, attitude: Array) -> Array:
        """The rate that is to be expected a little later, for an aircraft with this attitude."""
        return self.rate + _as_rates(self.spin_change, attitude) * (seconds / STEP)


def _as_rates(spin: Array, attitude: Array) -> Array:
    local = spin @ attitude * math.degrees(1 / STEP)
    return np.array([local[RIGHT], -local[TOP]])


def nearest_the_nose(craft: Craft, step: int, boxes: list[Hitbox]) -> Hitbox:
    nose = craft.nose
    return max(boxes, key=lambda box: unit(box.track.position[step] - craft.position, nose) @ nose)
