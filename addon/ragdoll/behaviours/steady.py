"""Pushed toward a wall, a table or a person, it puts its hands on that, and they bear weight."""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import Stage
from ..control.intent import Intent
from ..control.phase import UPRIGHT, Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..geometry.nearest import on_hull
from ..maths import rotation as rot
from ..maths.easing import Follower, ease
from ..maths.rotation import LEVEL, UP, Array
from ..model.anatomy import Limb
from .acts.acting import Instinct, spread
from .acts.floorwork import muscles, tense
from .acts.hand import Hand, lay_hand

_PUSHED, _ALERT = 0.3, 1.2  # metres a second of a push; and seconds for which it then looks out
_MOVING, _AHEAD = 0.25, 0.45  # metres a second toward something; and the seconds that it foresees
_DIPS = np.radians([5, 25, 42, 58])  # under the level, at which each shoulder looks
_BEHIND = -0.25  # the least cosine between its front and a way in which an arm can reach
_ACROSS = -0.5  # and between that and the arm's own side: further across, the arm would twist
_REACH, _BENT = 1.5, 0.8  # arms from shoulder to palm: at most, and where it pushes back
_LOWEST = 0.35  # sizes over its feet: anything lower is for the legs
_PRESS, _LINGER = 0.005, 0.7  # sizes by which a palm is aimed in; seconds after it has stopped
_RECOIL = 0.14  # radians by which it keeps its face from a wall
_FIRM = 0.7  # of the muscles with which it would move that arm on the ground
_RATE, _STOOP = 20.0, 0.5  # per second; radians by which it bends to something low


@dataclass(frozen=True)
class Steadying:
    alert_until: float  # frames
    leans_until: float
    aims: dict[int, tuple[Array, Array]]  # by arm: a place, and the way into it
    hands: dict[int, Hand]
    stoop: Follower


class Steady(Instinct[Steadying]):
    switch, stage, phases, priority = "steady", Stage.LIMBS, UPRIGHT, 2
    uses_arms = True

    def step(
        self, state: Steadying | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Steadying | None:
        frame, is_on = senses.frame, self.is_on(senses.frame)
        is_staggering = intent.phase == Phase.STAGGERING
        is_pushed = is_on and is_staggering and rot.length(intent.push * LEVEL) > _PUSHED
        if not (state or is_pushed):
            return None
        state = state or Steadying(0, 0, {}, {}, Follower.at_rest(3))
        alert_until = frame + _ALERT * self.fps if is_pushed else state.alert_until
        velocity, leans_until = senses.velocity * LEVEL, state.leans_until
        is_moving = is_staggering and frame < alert_until and rot.length(velocity) > _MOVING
        aims, hands, range_ = {}, {}, _AHEAD * float(rot.length(velocity))
        left = rot.to_matrix(self.anatomy.turn(senses.pose, self.anatomy.chest))[:, 1]
        for index, arm in enumerate(self.anatomy.arms):
            aim, shoulder = state.aims.get(index), senses.pose.position[arm.hip]
            if is_moving and not aim and not self._is_busy(arm, frame):
                aim = self._found(arm, velocity, senses)
            if aim and rot.unit(aim[0] - shoulder) @ left * arm.side < _ACROSS:
                aim = None
            if aim and is_moving and (aim[0] - shoulder) @ velocity > 0:
                leans_until = frame + _LINGER * self.fps
            is_near = aim and rot.length(aim[0] - shoulder) < 1.1 * _REACH * arm.length + range_
            if aim and is_near and is_on and frame < leans_until:
                aims[index] = aim
            last, pressed = state.hands.get(index), self._pressed(arm, aims.get(index), senses)
            if hand := lay_hand(last, arm, pressed, 1.0, _RATE, senses, intent, ask):
                hands[index] = hand
            if index in aims and velocity @ aims[index][1] > 0:
                is_own = np.isin(np.arange(len(self.bodies)), arm.bodies)
                tense(ask, _FIRM * muscles(self.character) * is_own)
        stoop = self._stoop(state, senses, intent, ask)
        is_over = frame >= alert_until and not hands
        return None if is_over else Steadying(alert_until, leans_until, aims, hands, stoop)

    def _stoop(self, state: Steadying, senses: Senses, intent: Intent, ask: Requests) -> Follower:
        """Bend the back toward what is too low for the arms, and away from anything higher."""
        goal, arms = np.zeros(3), self.anatomy.arms
        for index, (place, _) in state.aims.items():
            span = (place - senses.pose.position[arms[index].hip]) / arms[index].length
            lean = np.interp(ease(-span[2], 0.5, 0.9), (0, 1), (-_RECOIL, _STOOP))
            goal = lean * rot.cross(UP, rot.unit(span * LEVEL))
        rows, stoop = state.stoop.toward(goal, _RATE / 2, intent.shares / self.fps)
        spread(ask, self.anatomy.trunk[1:], rows)
        spread(ask, self.anatomy.neck, rows / 2)
        return stoop

    def _is_busy(self, arm: Limb, frame: int) -> bool:
        return any(hold.is_on(frame) and hold.body in arm.bodies for hold in self.character.holds)

    def _pressed(
        self, arm: Limb, aim: tuple[Array, Array] | None, senses: Senses
    ) -> tuple[Array, Array] | None:
        """The `aim`, moved into the surface while the chest still comes on and bends the arm."""
        if not aim:
            return None
        short = max(
            _BENT * arm.length - float(rot.length(aim[0] - senses.pose.position[arm.hip])), 0
        )
        short *= ease(float(senses.velocities[self.anatomy.chest] @ aim[1]), 0, 2 * _MOVING)
        return aim[0] + aim[1] * (_PRESS * self.size + short), aim[1]

    def _found(self, arm: Limb, velocity: Array, senses: Senses) -> tuple[Array, Array] | None:
        way, front = rot.unit(velocity), self.anatomy.facing(senses.pose)
        shoulder, soon = senses.pose.position[arm.hip], _AHEAD * velocity
        if way @ front < _BEHIND:
            return None
        rays = _REACH * arm.length * (np.cos(_DIPS)[:, None] * way - np.sin(_DIPS)[:, None] * UP)
        met = senses.ground.cast(shoulder, rays + soon * np.cos(_DIPS)[:, None], senses.frame)
        lowest = self.character.heights(senses.pose).min() + _LOWEST * self.size
        if (is_fit := met.found & (met.point[:, 2] > lowest)).any():
            return met.point[is_fit.argmax()], -met.normal[is_fit.argmax()]
        for other in self.shot.characters:
            if other is not self.character and not other.prop:
                chest = other.bodies.anatomy.chest
                pose = senses.surroundings.motions[other.name][senses.frame, chest]
                hull = (pose @ other.shapes[chest].pose).apply(other.shapes[chest].points)
                span = (point := on_hull(hull, shoulder)) - shoulder
                is_near = rot.length(span) < arm.length + rot.length(soon) / 2
                is_solid = other.name not in self.character.ignored
                if is_near and is_solid and rot.unit(span) @ way > 0.7:
                    return point, way
        return None
