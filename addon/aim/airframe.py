"""How an aircraft answers its stick: rate limits, lag, banking and stall. No aerodynamics."""

import math
from dataclasses import dataclass, field

import numpy as np

from .vectors import NOSE, RIGHT, TOP, UP, Array, clamp, length, turned, unit

RATE = 60  # steps a second, whatever the scene's frame rate
STEP = 1 / RATE
GRAVITY = 9.81

_COURSE_LAG = 0.5  # the flight path trails the nose by this long, which makes the angle of attack
_ENGINE_LAG = 0.5
_ROLL_RESPONSE = 3.0  # 1/s
_RUDDER_SHARE = 0.5
_LIMITER_RESPONSE = 12.0  # 1/s
# As shares of the stall angle: where the limiter holds the wing, and where a stalled one recovers.
_LIMITED_AT, _RECOVERS_AT = 0.93, 0.83
_STALLED_AUTHORITY, _NOSE_DROP = 0.3, 15.0


def share(lag: float) -> float:
    """How much of the way to its input a first-order lag goes in one step."""
    return 1 - math.exp(-STEP / lag) if lag > 0 else 1.0


@dataclass(frozen=True)
class Airframe:
    limits: tuple[float, float, float]  # the rates at full stick
    lag: float  # of those rates behind the stick
    acceleration: float = 40.0  # generous, because animated targets ease in from a standstill
    stall_angle: float = 12.0
    stalls: bool = True
    limiter: bool = True


AGILE = Airframe((40.0, 15.0, 120.0), 0.2)
HEAVY = Airframe((25.0, 8.0, 40.0), 0.4)


@dataclass
class Craft:
    """An aircraft in flight. Its arrays are replaced, never changed, so they can be kept."""

    airframe: Airframe
    position: Array
    attitude: Array
    course: Array  # the direction of travel
    speed: float
    rates: Array = field(default_factory=lambda: np.zeros(3))
    thrust: float = 0.0
    stalled: bool = False

    @property
    def nose(self) -> Array:
        return self.attitude[:, NOSE]

    @property
    def velocity(self) -> Array:
        return self.course * self.speed

    @property
    def angle_of_attack(self) -> float:
        _, ahead, above = (self.course @ self.attitude).tolist()
        return -math.degrees(math.atan2(above, abs(ahead)))

    def move(self, wanted_speed: float) -> None:
        before, most = self.velocity, self.airframe.acceleration
        wanted_thrust = clamp(wanted_speed - self.speed, -most, most)
        self.thrust += (wanted_thrust - self.thrust) * share(_ENGINE_LAG)
        self.speed = max(self.speed + self.thrust * STEP, 0.0)
        self.course = unit(self.course + (self.nose - self.course) * share(_COURSE_LAG), self.nose)
        self.position = self.position + (before + self.velocity) * (STEP / 2)

    def place(self, position: Array, velocity: Array) -> None:
        """Move along a path that is given, not flown."""
        self.position, self.course = position, unit(velocity, self.nose)
        self.speed = float(velocity @ self.course)

    def rotate(self, stick: Array) -> None:
        frame = self.airframe
        critical = frame.stall_angle * (_RECOVERS_AT if self.stalled else 1)
        attack = self.angle_of_attack
        self.stalled = frame.stalls and abs(attack) > critical
        wanted = stick * frame.limits
        if self.stalled:
            wanted[0] = wanted[0] * _STALLED_AUTHORITY - math.copysign(_NOSE_DROP, attack)
        self.rates = self.rates + (wanted - self.rates) * share(frame.lag)
        self.attitude = turned(self.attitude, *(self.rates * STEP).tolist())

    def stick_range(self) -> tuple[Array, Array]:
        """The lowest and highest pitch and yaw stick that the angle-of-attack limiter allows."""
        frame = self.airframe
        low, high = -1.0, 1.0
        if frame.stalls and frame.limiter:
            # The stick that would bring the angle of attack to its limit, critically damped.
            attack, rate = self.angle_of_attack, float(self.rates[0])
            sideslip = float(self.course @ self.attitude[:, RIGHT])  # which a roll turns into it
            growth = rate - attack / _COURSE_LAG - float(self.rates[2]) * sideslip
            drift = growth * (1 / _COURSE_LAG - 2 * _LIMITER_RESPONSE)
            limit = frame.stall_angle * _LIMITED_AT
            changes = (_LIMITER_RESPONSE**2 * (side * limit - attack) + drift for side in (-1, 1))
            low, high = (clamp((rate + frame.lag * x) / frame.limits[0], -1, 1) for x in changes)
        return np.array([low, -1.0]), np.array([high, 1.0])

    def stick_to_bank(self, turn: Array) -> float:
        """The roll stick that puts the wings' lift behind a `turn` of these pitch and yaw rates."""
        right, top = self.attitude[:, RIGHT], self.attitude[:, TOP]
        pull = (top * turn[0] + right * turn[1]) * math.radians(self.speed)
        # While upright it pushes the nose down, rather than roll over to pull it down.
        push = max(-pull[2], 0.0) * clamp(5 * top[2] + 1, 0, 1)
        lift = pull + UP * (GRAVITY + push)
        bank = math.degrees(math.atan2(lift @ right, lift @ top))
        # The rudder is weak, so it banks further if that leaves more of the turn to the elevator.
        rudder = _RUDDER_SHARE * self.airframe.limits[1]
        if length(turn) > rudder:
            askew = (bank - math.degrees(math.atan2(turn[1], turn[0])) + 90) % 180 - 90
            allowed = math.degrees(math.asin(rudder / length(turn)))
            bank += clamp(askew, -allowed, allowed) - askew
        damping = max(2 * _ROLL_RESPONSE * self.airframe.lag - 1, 0.0)
        wanted = _ROLL_RESPONSE * bank - damping * self.rates[2]
        return clamp(wanted / self.airframe.limits[2], -1, 1)
