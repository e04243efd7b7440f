"""In a long fall the character turns its feet to the ground. Landing fast, it tucks and rolls."""

from dataclasses import dataclass

import numpy as np

from ..control.intent import Intent
from ..control.phase import Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.limb_ik import arc
from ..maths.rotation import LEVEL, UP, Array
from .acts.acting import Instinct
from .acts.floorwork import curled, muscles, spinning, strive, tense

_LONG = 1.5  # sizes from the centre of mass down to the ground, from which a fall is long
_RIGHTING = 4.0  # per second
_FAST, _LEAN = 1.0, 0.4  # level sizes a second from which a body rolls; radians of lean into it
_ROLL_TIME, _TUCK_RATE = 0.8, 14.0  # seconds that a roll lasts; the rate of tucking in, per second
_RADIUS = 0.22  # sizes: the radius of the curled body


@dataclass(frozen=True)
class Landing:
    along: Array  # the level velocity before landing
    rolled: float = 0.0  # seconds
    joints: Array | None = None  # (bodies, 4): the targets, as it rolls


class Land(Instinct[Landing]):
    switch, phases, priority = "land", frozenset({Phase.FALLING}), 2

    def step(
        self, state: Landing | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Landing | None:
        if not self.is_on(senses.frame) or intent.goals:  # the hands have something to catch
            return None
        if any(hold.is_anchored and hold.is_on(senses.frame) for hold in self.character.holds):
            return None
        along = senses.velocity * LEVEL
        is_fast = rot.length(state.along if state else along) > _FAST * self.size
        ground = senses.floor
        # A ledge that the body leaves, or brushes on the way down, is not where it lands.
        is_down = any(c.point[2] < ground + _RADIUS * self.size for c in senses.contacts)
        if state and (state.rolled or (is_down and is_fast)):
            return self._roll(state, senses, intent, ask)
        is_long = _LONG * self.size < senses.centre[2] - ground < np.inf and senses.velocity[2] < 0
        is_lying = senses.is_borne and senses.velocity[2] > -_FAST * self.size / 4
        if is_down or is_lying or not (state or is_long):
            return None
        top = rot.rotate(self.anatomy.turn(senses.pose), UP)
        tilt = rot.to_vector(arc(top, UP + _LEAN * is_fast * rot.unit(along)))
        ask.forces = spinning(senses, _RIGHTING * tilt)
        return Landing(along)

    def _roll(
        self, state: Landing, senses: Senses, intent: Intent, ask: Requests
    ) -> Landing | None:
        character, anatomy = self.character, self.anatomy
        effort = ease(state.rolled, _ROLL_TIME, _ROLL_TIME / 2)
        ball = curled(character, 1.0, np.ones(len(anatomy.legs)), np.ones(len(anatomy.arms)))
        start = senses.joints.rotation if state.joints is None else state.joints
        joints = strive(character, start, ball, min(_TUCK_RATE / self.fps, 1), intent, ask)
        tense(ask, muscles(character) * effort)
        ask.forces = effort * spinning(senses, rot.cross(UP, state.along) / (_RADIUS * self.size))
        return Landing(state.along, state.rolled + 1 / self.fps, joints) if effort else None
