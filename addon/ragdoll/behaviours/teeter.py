"""A character that staggers to the edge of a drop bends at the waist and whirls its arms."""

from dataclasses import dataclass

import numpy as np

from ..control.intent import Intent
from ..control.phase import UPRIGHT, Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import Follower
from ..maths.rotation import LEVEL, UP, Array
from .acts.acting import Instinct, spread

_PUSHED, _ALERT = 0.3, 1.5  # metres a second of a push; seconds of watching for a drop after it
_AHEAD, _NEAR, _DROP = 0.35, 0.2, 1.2  # looks these seconds and sizes ahead, for these sizes down
_LASTS, _HERTZ, _RATE = 0.9, 2.2, 9.0  # seconds that it lasts; arm turns a second; rate per second
_OUT, _WHIRL, _BEND = 1.1, 0.7, 0.35  # radians: arms out; arms round; the back over the edge


@dataclass(frozen=True)
class Teetering:
    alert_until: float  # frames
    until: float
    way: Array  # to the drop
    alarm: Follower


class Teeter(Instinct[Teetering]):
    switch, phases = "grab", UPRIGHT
    uses_arms = True

    def step(
        self, state: Teetering | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Teetering | None:
        frame = senses.frame
        is_pushed = self.is_on(frame) and rot.length(intent.push * LEVEL) > _PUSHED
        if not (state or is_pushed):
            return None
        state = state or Teetering(0, 0, np.zeros(3), Follower.at_rest(1))
        alert_until = frame + _ALERT * self.fps if is_pushed else state.alert_until
        until, way = state.until, state.way
        if frame < alert_until and intent.phase == Phase.STAGGERING and self._is_near(senses):
            until, way = frame + _LASTS * self.fps, way + senses.velocity * LEVEL
        alarms, alarm = state.alarm.toward(float(frame < until), _RATE, intent.shares / self.fps)
        if frame >= max(until, alert_until) and alarm.is_within(1e-3, _RATE):
            return None
        if until:
            self._whirl(alarms, rot.unit(way), senses, intent, ask)
        return Teetering(alert_until, until, way, alarm)

    def _is_near(self, senses: Senses) -> bool:
        """Whether there is ground under the character, and a drop where it is going."""
        velocity = senses.velocity * LEVEL
        ahead = _AHEAD * velocity + _NEAR * self.size * rot.unit(velocity)
        points = senses.centre + np.outer((0, 1), ahead)
        here, there = senses.ground.under(points, senses.frame).height
        is_on_ground = here > senses.centre[2] - self.size
        return bool(
            rot.length(velocity) > _PUSHED and is_on_ground and there < here - _DROP * self.size
        )

    def _whirl(
        self, alarms: Array, way: Array, senses: Senses, intent: Intent, ask: Requests
    ) -> None:
        front, over = self.anatomy.facing(senses.pose), rot.cross(UP, way)
        for arm in self.anatomy.arms:
            phase = 2 * np.pi * _HERTZ * (senses.frame + intent.shares[:, None]) / self.fps
            angles = phase + arm.side
            out = arm.side * (_OUT + _WHIRL * np.cos(angles)) * front
            ask.turn([arm.hip], (alarms * (out - _WHIRL * np.sin(angles) * over))[:, None])
        spread(ask, self.anatomy.trunk[1:], alarms * _BEND * over)
