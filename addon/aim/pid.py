"""The controller: `stick = bias + P + I + D`, for pitch and yaw at once."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .airframe import STEP, Airframe, share
from .vectors import Array

Gain = float | Array

_RESPONSE = 7.0  # 1/s: where the derived gains put both poles of the loop
_BRAKING = 0.65  # the share of the airframe's angular acceleration that an approach counts on


@dataclass(frozen=True)
class Tuning:
    """Gains are stick per degree of error, per degree-second, and per degree a second."""

    p: Gain
    i: Gain
    d: Gain
    rc: float  # the low-pass filter's time constant
    filtered: Literal["ERROR", "SET_POINT"] = "ERROR"
    bias: bool = True
    lag: float = 0.0  # the airframe's lag, as far as the bias makes up for it
    knee: Gain = np.inf  # errors beyond this are closed no faster than the airframe can stop
    i_limit: float = 0.5  # the most stick that the I term may ask for

    @classmethod
    def derived(cls, airframe: Airframe) -> "Tuning":
        """The default: critically damped on this airframe, with its lag compensated."""
        limits, lag = np.array(airframe.limits[:2]), airframe.lag
        p = _RESPONSE**2 * lag / limits
        d = max(2 * _RESPONSE * lag - 1, 0.0) / limits
        closing = p / (d + 1 / limits)  # the rate of approach for each degree of error
        return cls(p, 0.0, d, rc=0.05, lag=lag, knee=_BRAKING * limits / lag / closing**2)


# The gains in the development log of the dogfight game that this system comes from.
CLASSIC = Tuning(p=0.45, i=0.0, d=0.1, rc=0.1)


class Pid:
    """A new one has no memory, which is how it is reset."""

    def __init__(self, tuning: Tuning, error: Array, rate: Array) -> None:
        self.tuning = tuning
        self.error, self.rate = error, rate
        self.integral = np.zeros(2)
        self._smoothing = STEP / (STEP + tuning.rc) if tuning.filtered == "ERROR" else 1.0

    def store(self, error: Array) -> None:
        change = (error - self.error) * self._smoothing
        self.error, self.rate = self.error + change, change / STEP

    def terms(self, hold: Array, hold_change: Array, low: Array, high: Array) -> Array:
        """The rows P, I, D and bias, from the stored error.

        `hold` is the stick that turns with the line of sight, and `hold_change` its last change.
        """
        tuning, error = self.tuning, self.error
        lead = 1 / share(tuning.lag) if tuning.lag else 0.0
        bias = (hold + hold_change * lead) * tuning.bias
        linear = np.minimum(abs(error), tuning.knee)
        braked = np.sign(error) * np.sqrt(linear * (2 * abs(error) - linear))
        terms = np.array([tuning.p * braked, self.integral, tuning.d * self.rate, bias])
        # Anti-windup: nothing is gathered that would push a stick further into its stop.
        stick = terms.sum(0)
        free = np.where(error > 0, stick < high, stick > low)
        gathered = self.integral + tuning.i * error * STEP * free
        self.integral = np.minimum(np.maximum(gathered, -tuning.i_limit), tuning.i_limit)
        return terms
