"""The character puts a hand on something, or stretches it out toward that."""

from dataclasses import dataclass

import numpy as np

from ...control.behaviour import Stage
from ...control.intent import Intent
from ...control.requests import Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.easing import Follower, ease
from ...maths.rotation import LEVEL, UP, Array
from ...model.acts import Act
from ...model.shot import Bodies
from .acting import NO_ARMS, Acting, place_of, spread
from .hand import Hand, lay_hand

_RATE = 8.0  # per second
_BEYOND = (0.85, 1.3)  # arms from the shoulder at which the back starts to lean; leans most
_LEAN, _TWIST = 0.35, 0.35  # radians of the back: toward the place; to put that shoulder first


@dataclass(frozen=True)
class Reaching:
    hands: dict[int, Hand]  # by arm
    arms: dict[str, int]  # by act: the arm that it uses
    back: Follower


class Reach(Acting[Reaching]):
    kind, stage, priority = "REACH", Stage.LIMBS, 3

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        if not (arms := bodies.anatomy.arms):
            return NO_ARMS
        is_arm = body is None or any(bodies.carried()[arm.bodies[0], body] for arm in arms)
        return "" if is_arm else "Choose a bone of an arm, or none"

    def step(
        self, state: Reaching | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Reaching | None:
        if not ((due := self.due(senses.frame)) or state):
            return None
        state = state or Reaching({}, {}, Follower.at_rest(3))
        arms = {act.name: state.arms[act.name] for act in due if act.name in state.arms}
        for act in (act for act in due if act.name not in arms):
            arms[act.name] = self._arm(act, senses, set(arms.values()))
        acts, hands, lean = {arms[act.name]: act for act in due}, {}, np.zeros(3)
        for index, arm in enumerate(self.anatomy.arms):
            aim, amount = None, 0.0
            if index in acts:
                place, amount = place_of(acts[index], senses), acts[index].amount(senses.frame)
                way = place - senses.pose.position[arm.hip]
                near = senses.pose.position[arm.hip] + rot.at_most(way, 1.2 * arm.length)
                aim = near, rot.unit(rot.unit(way) - UP * ease(rot.length(way) / arm.length, 1, 2))
                lean += amount * self._lean(index, senses, way)
            last = state.hands.get(index)
            if hand := lay_hand(last, arm, aim, amount, _RATE, senses, intent, ask):
                hands[index] = hand
        rows, back = state.back.toward(lean, _RATE, intent.shares / self.fps)
        spread(ask, self.anatomy.trunk[1:], rows)
        return Reaching(hands, arms, back) if hands else None

    def _arm(self, act: Act, senses: Senses, busy: set[int]) -> int:
        """The arm of the act's bone. With no bone, the nearest arm that is not `busy`."""
        arms = self.anatomy.arms
        if act.body is not None:
            return int(self.bodies.carried()[[arm.bodies[0] for arm in arms], act.body].argmax())
        gaps = rot.length(senses.pose.position[[arm.hip for arm in arms]] - place_of(act, senses))
        return min(range(len(arms)), key=lambda index: (index in busy, gaps[index]))

    def _lean(self, index: int, senses: Senses, way: Array) -> Array:
        arm, level = self.anatomy.arms[index], rot.unit(way) * LEVEL
        twist = -_TWIST * arm.side * (level @ self.anatomy.facing(senses.pose))
        need = ease(float(rot.length(way)) / arm.length, *_BEYOND)
        return np.asarray(need * (_LEAN * rot.cross(UP, level) + twist * UP))
