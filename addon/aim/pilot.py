"""Who flies while the assist does not: the stick, and the aircraft's own animation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .airframe import STEP, Craft
from .track import Track
from .vectors import NOSE, RIGHT, TOP, UP, Array, bearing, clamp, facing, length, turn_between

_LOOK_AHEAD = 3.0  # seconds along the route, to the point that the pilot steers for
_STEERING = 0.5  # over the airframe's lag: the quickest return that hardly overshoots
_CATCH_UP = 0.3  # 1/s


@dataclass(frozen=True)
class Route:
    """The aircraft's own animation, at each step."""

    track: Track
    attitudes: Array
    # Once taken over, the aircraft returns to the path, leaves it, or keeps to it and only turns.
    mode: Literal["RETURN", "LEAVE", "KEEP"] = "RETURN"

    def attitude(self, step: int) -> Array:
        nose, top = self.attitudes[step, :, NOSE], self.attitudes[step, :, TOP]
        return facing(nose / length(nose) if length(nose) else UP, top)

    def rates(self, step: int) -> Array:
        step = min(max(step, 1), len(self.attitudes) - 1)
        return turn_between(self.attitude(max(step - 1, 0)), self.attitude(step)) / STEP

    def wanted_speed(self, craft: Craft, step: int) -> float:
        speed = length(self.track.velocity[step])
        behind = float((self.track.position[step] - craft.position) @ craft.nose)
        return max(speed + _CATCH_UP * behind, speed / 2)


def pilot_stick(craft: Craft, stick: Array, route: Route | None, step: int) -> Array:
    """Pull and turn as `stick` says, banking to suit. A centred stick heads back to the route."""
    limits = np.array(craft.airframe.limits)
    # Turning is about the vertical, so that it neither climbs nor dives however far it banks.
    vertical = UP @ craft.attitude
    turn = np.array([-vertical[RIGHT], vertical[TOP]]) * stick[1] * limits[1]
    turn[0] += stick[0] * limits[0]
    roll = None
    if route and not stick.any():
        gain = _STEERING / max(craft.airframe.lag, 0.25)
        if route.mode == "KEEP":
            rates = route.rates(step) + gain * turn_between(craft.attitude, route.attitude(step))
            turn, roll = rates[:2], rates[2] / limits[2]
        else:
            track = route.track
            ahead = track.position[step] + track.velocity[step] * _LOOK_AHEAD
            turn = gain / 2 * bearing(craft.attitude, ahead - craft.position)
    pitch, yaw = np.clip(turn / limits[:2], *craft.stick_range())
    return np.array([pitch, yaw, craft.stick_to_bank(turn) if roll is None else clamp(roll, -1, 1)])
