"""A character off balance throws its arms against its spin and steps, and keeps its head level."""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.phase import BALANCING, UPRIGHT, Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import Follower, ease
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import EARTH_GRAVITY, Character

_ALARM = (0.12, 0.75)  # speeds off the clip, in sqrt(gravity leg): flailing starts; is full
_ALOFT = 0.6  # the least share of full flailing in the air
_OUT, _AHEAD, _ELBOWS = 0.9, 0.7, 0.9  # radians: arms go out, against the fall, and bend
_COUNTER, _SPIN = 0.9, 0.15  # radians for each leg by which the far foot is ahead; seconds of spin
_WHIMS = (0.3, 1.3)  # the range of each arm's random share of those angles
_LOOSE = 0.4  # the share of their stiffness that the arms lose
_LEVEL_HEAD = 0.6  # the share of the chest's tilt that the neck takes back
_RATE = 3.2  # the arms' rate, per sqrt(leg / gravity)
_BRACED = 35.0  # rad/s² that the back and neck can add, or a hard blow folds them


@dataclass(frozen=True)
class Flailing:
    turns: Follower  # (shoulders, elbows and then the neck, 3)
    whims: Array  # (3, arms, 1)


class Flail(Behaviour[Flailing]):
    phases = UPRIGHT

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.reflexes.balance.any() and character.bodies.anatomy.legs)

    def step(
        self, state: Flailing | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Flailing | None:
        is_balancing = intent.phase in BALANCING
        if not (state or is_balancing):
            return None
        anatomy, arms, leg = self.anatomy, self.anatomy.arms, self.anatomy.legs[0].length
        neck = list(anatomy.neck)
        bodies = [*(arm.hip for arm in arms), *(arm.segments[1] for arm in arms), *neck]
        whims = self.luck(senses.frame).uniform(*_WHIMS, (3, len(arms), 1))
        state = state or Flailing(Follower.at_rest(len(bodies), 3), whims)
        goal = np.zeros((len(bodies), 3))
        if is_balancing:
            speed = (senses.velocity - senses.clip_velocity) * LEVEL
            alarm = ease(float(rot.length(speed)) / (EARTH_GRAVITY * leg) ** 0.5, *_ALARM)
            alarm = max(alarm * intent.stride**2, _ALOFT * (intent.phase == Phase.AIRBORNE))
            if arms:
                goal[: 2 * len(arms)] = self._arms(senses, intent, speed, alarm, state.whims)
            goal[2 * len(arms) :] = _LEVEL_HEAD * self._tilt(senses, intent) / max(len(neck), 1)
            ask.vigour, ask.stun = np.zeros(len(self.bodies)), np.ones(len(self.bodies))
            ask.vigour[[*anatomy.trunk, *neck]] = _BRACED
            ask.stun[bodies[: 2 * len(arms)]] = 1 - _LOOSE * alarm
        rate = _RATE * (EARTH_GRAVITY / max(leg, self.size / 3)) ** 0.5
        rows, turns = state.turns.toward(goal, rate, intent.shares / self.fps)
        ask.turn(bodies, rows)
        is_over = not is_balancing and (not bodies or turns.is_within(1e-4, rate))
        return None if is_over else Flailing(turns, state.whims)

    def _arms(
        self, senses: Senses, intent: Intent, speed: Array, alarm: float, whims: Array
    ) -> Array:
        """(shoulders then elbows, 3): the turns to add, as vectors in the world."""
        anatomy, arms, pose, own = self.anatomy, self.anatomy.arms, senses.pose, intent.course.pose
        front, sides = anatomy.facing(pose), np.array([[arm.side] for arm in arms])
        left, shoulders = rot.cross(UP, front), [arm.hip for arm in arms]
        back = rot.multiply(anatomy.turn(pose), rot.inverse(anatomy.turn(own)))
        hands = np.array([arm.end_in(own).position for arm in arms])
        hangs = rot.rotate(back, rot.unit(hands - own.position[shoulders]))
        feet = [leg.foot for leg in anatomy.legs[:2]]
        strides = [np.diff(p.position[feet], axis=0)[0] @ anatomy.facing(p) for p in (pose, own)]
        counter = _COUNTER * (strides[0] - strides[1]) / anatomy.legs[0].length
        ways = alarm * (_OUT * whims[0] * sides * left - _AHEAD * whims[1] * rot.unit(speed))
        ways += (alarm * _AHEAD / 2 + sides * counter * (0.5 + alarm / 2)) * front
        spin = rot.at_most(_SPIN * senses.spins[anatomy.chest] * LEVEL, 0.6)
        hanging = np.maximum(-hangs[:, 2:], 0)
        axes = np.array([senses.axes[arm.segments[1]] @ arm.axis for arm in arms])
        elbows = _ELBOWS * alarm * whims[2] * hanging * axes
        return np.concatenate([rot.cross(hangs, ways) + alarm * spin * whims[2], elbows])

    def _tilt(self, senses: Senses, intent: Intent) -> Array:
        """The turn that would set the chest as upright as the clip has it."""
        chest = self.anatomy.chest
        real, own = (
            rot.rotate(self.anatomy.turn(p, chest), UP) for p in (senses.pose, intent.course.pose)
        )
        facings = [self.anatomy.facing(p) for p in (intent.course.pose, senses.pose)]
        turn = np.arctan2(rot.cross(*facings)[2], facings[0] @ facings[1])
        return rot.cross(real, rot.rotate(rot.about_up(turn), own))
