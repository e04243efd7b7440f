"""Staggering to the edge of a drop, it bends at the waist and whirls its arms."""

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

_PUSHED, _ALERT = 0.3, 1.5  # metres a second of a push; and seconds for which it then looks out
_AHEAD, _NEAR, _DROP = 0.35, 0.2, 1.2  # seconds that it foresees; sizes beyond that, and down
_LASTS, _HERTZ, _RATE = 0.9, 2.2, 9.0  # seconds; turns of its arms a second; per second
_OUT, _WHIRL, _BEND = 1.1, 0.7, 0.35  # radians: arms out and round, and its back over the edge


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
        """Whether there is ground under it, and none where it is going."""
        velocity = senses.velocity * LEVEL
        ahead = _AHEAD * velocity + _NEAR * self.size * rot.unit(velocity)
        here, there = senses.ground.under(
            senses.centre + np.outer((0, 1), ahead), senses.frame
        ).height
        is_on_ground = here > senses.centre[2] - self.size
        return bool(
            rot.length(velocity) > _PUSHED and is_on_ground and there < here - _DROP * self.size
        )

    def _whirl(
        self, alarms: Array, way: Array, senses: Senses, intent: Intent, ask: Requests
    ) -> None:
        front, over = self.anatomy.facing(senses.pose), rot.cross(UP, way)
        for arm in self.anatomy.arms:
            angles = (
                2 * np.pi * _HERTZ * (senses.frame + intent.shares[:, None]) / self.fps + arm.side
            )
            out = arm.side * (_OUT + _WHIRL * np.cos(angles)) * front
            ask.turn([arm.hip], (alarms * (out - _WHIRL * np.sin(angles) * over))[:, None])
        spread(ask, self.anatomy.trunk[1:], alarms * _BEND * over)
