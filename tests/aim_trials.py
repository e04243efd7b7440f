"""The standard engagement by which tunings are compared, in the tests and in the manual."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sinew.addon.aim import manoeuvres
from sinew.addon.aim.airframe import AGILE, RATE, STEP, Airframe, Craft
from sinew.addon.aim.assist import Options
from sinew.addon.aim.guns import Gun
from sinew.addon.aim.pid import Tuning
from sinew.addon.aim.sortie import Record, Sortie, stack
from sinew.addon.aim.track import Hitbox, Track
from sinew.addon.aim.vectors import NOSE, UP, Array, facing, turned

_LEAD_IN, _SECONDS, _BULLET_TIME = 5, 12, 1
PLANS = {
    "turn": manoeuvres.turn(),
    "weave": manoeuvres.weave(),
    "break": lambda time: (82.0 if 1 < time - _LEAD_IN < 6 else 65.0, 0.0),
}
HELD_OUT = (101, 102, 103)  # seeds of jinks; nothing was tuned on seeds above 100
NOISE = 0.005
STEADY = slice(4 * RATE, None)
_KEYS_A_SECOND = 30
_RADIUS = 1.0


@dataclass(frozen=True)
class Trial:
    log: Record
    error: Array  # the true angle from nose to predictor, at each step
    lead: Array  # its part along the horizon, positive to the right: ahead of a right turn
    hits: Array  # of each bullet fired in the steady part

    @property
    def settling_time(self) -> float:
        """From when the error stays within a quarter of a degree."""
        return float(np.flatnonzero(self.error > 0.25).max(initial=-1) + 1) * STEP

    @property
    def overshoot(self) -> float:
        return max(0.0, float((-np.sign(self.lead[0]) * self.lead[: 2 * RATE]).max()))

    @property
    def jitter(self) -> float:
        """The RMS change of the pitch and yaw stick from step to step."""
        return float(np.sqrt(np.mean(np.diff(self.log.stick[STEADY, :2], axis=0) ** 2)))

    @property
    def shake(self) -> float:
        """The RMS of the pitch rate about its mean over a second, from second 3 to second 6."""
        rate = self.log.rates[:, 0]
        mean = np.convolve(rate, np.ones(RATE + 1) / (RATE + 1), "same")
        return float((rate - mean)[3 * RATE : 6 * RATE].std())


def trial(
    path: str | int,
    airframe: Airframe = AGILE,
    tuning: Tuning | None = None,
    distance: float = 400.0,
    start: float = -5.0,
    options: Options | None = None,
) -> Trial:
    """Press the trigger with the nose `start` degrees right of the predictor, and hold it.

    `path` is one of `PLANS`, or the seed of some jinks. `options` replace `tuning` and the noise.
    """
    chasing, hitbox = _lead_in(path, airframe, distance)
    swing = turned(np.eye(3), 0.0, start)
    craft = replace(chasing, attitude=swing @ chasing.attitude)
    options = options or Options(tuning or Tuning.derived(airframe), noise=NOISE)
    sortie = Sortie(craft, options, Gun(), [hitbox])
    log = stack([sortie.step(True) for _ in range(_SECONDS * RATE)])

    nose, sight = log.attitude[:, :, NOSE], log.predictor - log.position
    apart = np.cross(nose, sight / np.linalg.norm(sight, axis=1, keepdims=True))
    error = np.degrees(np.arcsin(np.linalg.norm(apart, axis=1)))
    steady = [bullet for bullet in sortie.bullets if bullet.time >= STEADY.start * STEP]
    hits = np.array([bullet.hitbox is not None for bullet in steady])
    return Trial(log, error, np.degrees(np.arcsin(apart[:, 2])), hits)


@cache
def _track(path: str | int) -> Track:
    plan = PLANS[path] if isinstance(path, str) else manoeuvres.jinks(path)
    flown = manoeuvres.fly_plan(plan, _LEAD_IN + _SECONDS + _BULLET_TIME, _KEYS_A_SECOND)
    return Track.through(flown.positions.astype(np.float32), _KEYS_A_SECOND)  # as keys are


@cache
def _lead_in(path: str | int, airframe: Airframe, distance: float) -> tuple[Craft, Hitbox]:
    """An aircraft that has settled into the chase, and the rest of its quarry's flight."""
    track, ahead = _track(path), np.array([0.0, 1.0, 0.0])
    craft = Craft(airframe, -ahead * distance, facing(ahead, UP), ahead, manoeuvres.SPEED)
    sortie = Sortie(craft, Options(Tuning.derived(airframe)), Gun(), [Hitbox(track, _RADIUS)])
    last = _LEAD_IN * RATE
    for _ in range(last + 1):
        sortie.step(True)
    rest = Track(track.position[last:], track.velocity[last:], track.acceleration[last:])
    return craft, Hitbox(rest, _RADIUS)
