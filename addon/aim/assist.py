"""The assist while it is engaged on one hitbox: error, PID, trim, cheats and hold fire."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .airframe import STEP, Craft
from .pid import Pid, Tuning
from .sight import Sight
from .vectors import Array, bearing, cross, length, pointing, turned, unit

_BANK_INTO_ERROR = 1.0  # 1/s: how much a turn towards the aim point adds to the bank
_BANK_AHEAD = 1.0  # seconds: rolling takes time, so it banks for the turn that is coming
_HOLDS_AGAIN = 8  # times the hold angle
_RANGE_RESPONSE = 0.3  # 1/s
_THROTTLE_AHEAD = 1.0  # seconds
_SLOWEST, _FASTEST = 0.7, 1.3  # shares of the cruising speed


@dataclass(frozen=True)
class Options:
    tuning: Tuning
    distance: float = 0.0  # to keep from the target; 0 for the distance at the press
    trim_angle: float = 2.0  # of a full stick's travel
    hold_angle: float = 0.25  # the guns wait until the error has been under this
    hold_time: float = 0.1  # for this long
    snap_nose: bool = False
    bend_gun: bool = False
    cheat_angle: float = 0.5
    cheat_rate: float = 2.0
    noise: float = 0.0  # standard deviation, on the measured error
    # The two mistakes that the design avoids, for comparisons.
    mistake: Literal["", "STICK_ERROR", "MEASURE_FIRST"] = ""


class Assist:
    """Made anew on engaging and on changing target, which resets the PID and the hold."""

    def __init__(
        self, options: Options, craft: Craft, sight: Sight, trim: Array, random: np.random.Generator
    ) -> None:
        self.options, self.craft, self.sight, self.trim = options, craft, sight, trim
        self._random = random
        self._limits = np.array(craft.airframe.limits[:2])
        self._distance = options.distance or length(sight.to_target)
        self._set_point = self._aim_point()
        self._settled = 0.0
        self.error = bearing(craft.attitude, self._set_point)
        self.error_rate = np.inf
        self.holding = True
        self.terms = np.zeros((4, 2))
        self.pid = Pid(options.tuning, self._felt(self.error), np.zeros(2))

    def wanted_speed(self, step: int, cruise: float) -> float:
        """The speed that keeps the distance."""
        craft, offset = self.craft, self.sight.to_target
        track = self.sight.hitbox.track
        velocity = track.velocity[step]
        # The throttle answers late, so it goes by the speed that the target is about to have.
        heading = unit(velocity, craft.nose)
        velocity = velocity + heading * (heading @ track.acceleration[step] * _THROTTLE_AHEAD)
        opening = float((velocity - craft.velocity) @ unit(offset, craft.nose))
        wanted = craft.speed + opening + _RANGE_RESPONSE * (length(offset) - self._distance)
        return min(max(wanted, _SLOWEST * cruise), _FASTEST * max(cruise, length(velocity)))

    def stick(self) -> Array:
        """From what was stored at the end of the last step."""
        sight = self.sight
        low, high = self.craft.stick_range()
        hold, change = sight.rate / self._limits, sight.rate_change / self._limits
        self.terms = self.pid.terms(hold, change, low, high)
        pitch, yaw = np.minimum(np.maximum(self.terms.sum(0), low), high)
        coming = sight.rate_in(_BANK_AHEAD, self.craft.attitude)
        roll = self.craft.stick_to_bank(coming + _BANK_INTO_ERROR * self.error)
        return np.array([pitch, yaw, roll])

    def measure(self, attitude: Array) -> None:
        error = bearing(attitude, self._aim_point())
        self.error, self.error_rate = error, length(error - self.error) / STEP
        if self.options.noise:
            error = error + self._random.normal(0, self.options.noise, 2)
        if self.options.tuning.filtered == "SET_POINT":
            error = bearing(attitude, self._filter_set_point(pointing(attitude, error)))
        self.pid.store(self._felt(error))

    def cheat(self) -> tuple[Array, bool]:
        """Snap the nose or bend the gun, if allowed. Returns the gun's direction, and if it was."""
        options, craft = self.options, self.craft
        if not (
            (options.snap_nose or options.bend_gun)
            and length(self.error) < options.cheat_angle
            and self.error_rate < options.cheat_rate
        ):
            return craft.nose, False
        direction = self._aim_point()
        if options.snap_nose:
            craft.attitude = turned(craft.attitude, *bearing(craft.attitude, direction).tolist())
        return direction, True

    def update_hold(self, cheating: bool) -> None:
        options = self.options
        error = 0.0 if cheating else length(self.error)
        self._settled = self._settled + STEP if error <= options.hold_angle else 0.0
        if not self.sight.in_reach or error > _HOLDS_AGAIN * options.hold_angle:
            self.holding = True
        elif self._settled > options.hold_time:
            self.holding = False

    def _aim_point(self) -> Array:
        """The direction of the predictor, moved by the trim."""
        attitude, direction = self.craft.attitude, self.sight.direction
        if not self.trim.any():
            return direction
        offset = self.trim * self.options.trim_angle
        return pointing(attitude, bearing(attitude, direction) + offset)

    def _filter_set_point(self, measured: Array) -> Array:
        # Carried along with the line of sight, or it would trail a turning target.
        carried = self._set_point + cross(self.sight.spin, self._set_point)
        weight = STEP / (STEP + self.options.tuning.rc)
        self._set_point = unit(carried + (measured - carried) * weight, measured)
        return self._set_point

    def _felt(self, error: Array) -> Array:
        if self.options.mistake == "STICK_ERROR":  # the stick that would close it in one step
            error = np.clip(error / (self._limits * STEP), -1, 1)
        return error
