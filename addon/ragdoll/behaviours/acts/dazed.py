"""The character lurches about with a lolling head. Balance takes the steps that catch it."""

from dataclasses import dataclass

import numpy as np

from ...control.intent import Intent
from ...control.phase import UPRIGHT
from ...control.requests import Requests
from ...control.senses import Senses
from ...fitting.gait import travel
from ...maths import rotation as rot
from ...maths.easing import Follower
from ...maths.rotation import LEVEL, UP, Array
from ...model.shot import EARTH_GRAVITY, Bodies, Hit
from .acting import Acting, spread
from .floorwork import FRONT

_EVERY, _LURCH_TIME = (0.7, 1.2), 0.25  # seconds between lurches; seconds that each takes
_LURCH = (0.22, 0.3)  # the range of a lurch's speed, in sqrt(gravity leg)
_WALKING = 0.5  # the share of that speed for a walker, which only weaves
_ROAM = 0.2  # sizes from the start at which the pull back there is as strong as chance
_SWAY, _LOLL, _DROOP = 0.16, 0.3, 0.14  # radians: back sways; neck lolls; both droop forward
_RATE, _KNEES = 4.0, 0.03  # the sway's rate per second; legs by which the hips sink


@dataclass(frozen=True)
class Tottering:
    home: Array
    sway: Follower  # (4,): the direction of the lean, then the act's amount
    speed: Array  # the velocity that this lurch adds
    since: int  # frames
    until: int


class Dazed(Acting[Tottering]):
    kind, phases = "DAZED", UPRIGHT

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        return "" if bodies.anatomy.legs else "It has no legs"

    def step(
        self, state: Tottering | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Tottering | None:
        frame, anatomy = senses.frame, self.anatomy
        amount = max((act.amount(frame) for act in self.due(frame)), default=0.0)
        if not (amount or state):
            return None
        state = state or Tottering(senses.centre, Follower.at_rest(4), np.zeros(3), frame, frame)
        if frame >= state.until:
            state = self._lurch(state, senses, intent)
        frames = max(round(_LURCH_TIME * self.fps), 1)
        if amount and frame < state.since + frames:
            impulse = amount * state.speed * self.character.mass / frames
            ask.hits = (Hit(frame, 0, self.bodies.centres[0], impulse, 0.0, 0.0),)
        goal = amount * np.append(rot.unit(state.speed), 1)
        rows, sway = state.sway.toward(goal, _RATE, intent.shares / self.fps)
        lean = rot.cross(UP, rows[:, :3])
        droop = _DROOP * rows[:, 3:] * rot.cross(UP, anatomy.facing(senses.pose))
        spread(ask, anatomy.trunk[1:] if len(anatomy.legs) == 2 else (), _SWAY * lean + droop)
        spread(ask, anatomy.neck, _LOLL * lean + droop)
        ask.crouch = _KNEES * anatomy.legs[0].length * rows[[0, -1], 3]
        if not amount and sway.is_within(1e-2, _RATE):
            return None
        return Tottering(state.home, sway, state.speed, state.since, state.until)

    def _lurch(self, last: Tottering, senses: Senses, intent: Intent) -> Tottering:
        luck, walk = self.luck(senses.frame), travel(intent.course)
        way = rot.rotate(rot.about_up(luck.uniform(0, 2 * np.pi)), FRONT)
        way = rot.unit(way + (last.home - senses.centre) * LEVEL / (_ROAM * self.size))
        if walk.any():
            aside = rot.cross(UP, rot.unit(walk))
            way = _WALKING * aside * (-np.sign(last.speed @ aside) or luck.choice([-1, 1]))
        speed = luck.uniform(*_LURCH) * (EARTH_GRAVITY * self.anatomy.legs[0].length) ** 0.5
        until = senses.frame + round(luck.uniform(*_EVERY) * self.fps)
        return Tottering(last.home, last.sway, way * speed, senses.frame, until)
