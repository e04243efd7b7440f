"""The character clutches a part of its body and hunches over it: as an act, or after a wound."""

from dataclasses import dataclass

import numpy as np

from ...control.behaviour import Stage
from ...control.intent import Intent
from ...control.phase import UPRIGHT, Phase
from ...control.requests import Requests
from ...control.senses import Senses
from ...fitting.gait import travel
from ...geometry.nearest import on_hull
from ...maths import rotation as rot
from ...maths.easing import Follower, ease
from ...maths.rotation import UP, Array
from ...model.acts import Act
from ...model.shot import Bodies, Character
from .acting import NO_ARMS, Acting, spread
from .favour import cradled
from .floorwork import FRONT, LEFT
from .hand import Hand, lay_hand
from .stay_down import is_conscious
from .wounds import clutches

_RATE, _HUNCH_RATE = 11.0, 6.0  # per second: of the hands; of the hunch
_PRESS = 0.012  # sizes by which the palm is aimed into the skin
_HUNCH, _STOOP, _BOW = 0.35, 0.4, 0.25  # radians: the back bends; more, to reach a leg; the neck
_KNEES = 0.05  # legs by which the hips sink; three times that to reach a leg


@dataclass(frozen=True)
class Clutching:
    hands: dict[int, Hand]  # by arm
    hunch: Follower  # the shares of `_HUNCH` and `_STOOP` that the back has reached


class Clutch(Acting[Clutching]):
    kind, stage, priority = "CLUTCH", Stage.POSE, 2

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        return "" if bodies.anatomy.arms else NO_ARMS

    @classmethod
    def acts_of(cls, character: Character, fps: float = 1.0) -> list[Act]:
        return [*super().acts_of(character), *clutches(character, fps)]

    def step(
        self, state: Clutching | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Clutching | None:
        # A wounded character keeps its hands free to break a fall and to get up.
        is_free = intent.phase in UPRIGHT or (
            intent.phase != Phase.RISING and senses.is_borne and self._lies(senses)
        )
        is_free = is_free and is_conscious(self.character, senses.frame)
        due = [act for act in self.due(senses.frame) if act.name or is_free]
        if not (due or state):
            return None
        state, arms = state or Clutching({}, Follower.at_rest(2)), self.anatomy.arms
        acts, hands, hunch = dict[int, tuple[Act, int, Array, Array]](), {}, np.zeros(2)
        for act in reversed(due):
            body, point, inward = self._spot(act)
            for index in [arm for arm in self._arms(body, point) if arm not in acts][:1]:
                acts[index] = act, body, point, inward
                is_leg = any(body in leg.bodies for leg in self.anatomy.legs)
                hunch = np.maximum(hunch, act.amount(senses.frame) * np.array([1, is_leg]))
        for index, arm in enumerate(arms):
            aim, amount = None, 0.0
            if index in acts:
                act, body, point, inward = acts[index]
                on, amount = senses.pose[body], ease(act.amount(senses.frame), 0, 0.5)
                aim = on.apply(point + _PRESS * self.size * inward), rot.rotate(on.rotation, inward)
            elif any(body in arm.bodies for _, body, _, _ in acts.values()):  # this arm is clutched
                aim, amount = cradled(arm, senses), 1.0
            last = state.hands.get(index)
            if hand := lay_hand(last, arm, aim, amount, _RATE, senses, intent, ask):
                hands[index] = hand
        rows, hunched = state.hunch.toward(hunch, _HUNCH_RATE, intent.shares / self.fps)
        if intent.phase in UPRIGHT:
            self._hunch(rows, senses, intent, ask)
        is_over = not hands and hunched.is_within(1e-3, _HUNCH_RATE)
        return None if is_over else Clutching(hands, hunched)

    def _lies(self, senses: Senses) -> bool:
        return any(c.is_ground and c.body in self.anatomy.trunk for c in senses.contacts)

    def _spot(self, act: Act) -> tuple[int, Array, Array]:
        """The body to clutch, a point on its skin that a hand can reach, and the inward normal."""
        anatomy, trunk = self.anatomy, self.anatomy.trunk
        body = trunk[len(trunk) // 3] if act.body is None else act.body
        body = next((leg.hip for leg in anatomy.legs if body in leg.bodies), body)
        shape, back = self.character.shapes[body], rot.inverse(anatomy.rest.rotation[body])
        hull, out = shape.pose.apply(shape.points), rot.rotate(back, FRONT)
        middle = self.bodies.centres[body] if act.point is None or body != act.body else act.point
        if body == anatomy.head:  # the temple, and not the face
            out = rot.rotate(back, rot.unit(FRONT / 2 - LEFT + UP / 4))
        far = (hull @ out).max() - middle @ out + shape.size.min() / 2
        point = on_hull(hull, middle + far * out)
        return body, point, rot.unit(point - middle - far * out)

    def _arms(self, body: int, point: Array) -> list[int]:
        """The arms that can reach `point`, best first. On the trunk, the far side's is best."""
        arms, side = self.anatomy.arms, self.anatomy.rest[body].apply(point)[1] + 0.01 * self.size
        able = [i for i, arm in enumerate(arms) if not self.bodies.carried()[arm.bodies[0], body]]
        across = 1 if body in self.anatomy.trunk else -1
        return sorted(able, key=lambda index: across * side * arms[index].side)

    def _hunch(self, rows: Array, senses: Senses, intent: Intent, ask: Requests) -> None:
        anatomy, left = self.anatomy, rot.cross(UP, self.anatomy.facing(senses.pose))
        spread(ask, anatomy.trunk[1:], np.outer(rows @ [_HUNCH, _STOOP], left))
        spread(ask, anatomy.neck, _BOW * rows[:, :1] * left)
        if anatomy.legs and not travel(intent.course).any():
            ask.crouch = _KNEES * anatomy.legs[0].length * rows[[0, -1]] @ [1, 2]
