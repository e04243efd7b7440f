"""The character shields its head with its hands, and ducks away. On the ground it curls up."""

from dataclasses import dataclass

import numpy as np

from ...control.behaviour import Stage
from ...control.intent import Intent
from ...control.phase import LIMP, UPRIGHT
from ...control.requests import Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.easing import Follower
from ...maths.rotation import LEVEL, UP, Array
from ...model.shot import Bodies
from .acting import NO_ARMS, Acting, place_of, spread
from .floorwork import curled, muscles, strive, tense
from .hand import Hand, lay_hand

_RATE, _DUCK_RATE, _CURL_RATE = 16.0, 9.0, 5.0  # per second: hands; ducking; curling up
_OFF, _APART, _OVER = 0.04, 0.035, 0.02  # sizes: off the head, to each side, and over its middle
_AWAY, _TUCK = 0.18, 0.35  # radians by which the back leans away, and the neck bows
_KNEES = 0.07  # legs by which the hips sink


@dataclass(frozen=True)
class Guarding:
    hands: dict[int, Hand]  # by arm
    duck: Follower  # (4,): the direction of the lean, then the depth of the duck
    curl: Array | None = None  # (bodies, 4): the joints' targets, on the ground


def shield(
    last: Guarding | None,
    place: Array | None,
    amount: float,
    senses: Senses,
    intent: Intent,
    ask: Requests,
) -> Guarding | None:
    """Guard against something at `place`, or lower the guard if that is None."""
    if last is None and place is None:
        return None
    character, fps = senses.character, senses.surroundings.shot.fps
    anatomy, last, hands = character.bodies.anatomy, last or Guarding({}, Follower.at_rest(4)), {}
    front, left, top = rot.to_matrix(anatomy.turn(senses.pose, anatomy.chest)).T
    head, size = senses.centres[anatomy.head], character.size
    way = front if place is None else rot.unit(place - head)
    # Hands do not get behind the head, so they go on top of it.
    out = rot.unit(way + max(0.3 - way @ front, 0) * (front + top))
    out = rot.unit(front + top / 2) if intent.phase in LIMP else out
    hull = character.shapes[anatomy.head]
    thick = ((senses.pose[anatomy.head] @ hull.pose).apply(hull.points) - head) @ out
    for index, arm in enumerate(anatomy.arms):
        off = out * (thick.max() + _OFF * size) + size * (_APART * arm.side * left + _OVER * top)
        aim = None if place is None else (head + off, -out)
        if hand := lay_hand(last.hands.get(index), arm, aim, amount, _RATE, senses, intent, ask):
            hands[index] = hand
    goal = np.append(-way * LEVEL, 1) * amount * (place is not None)
    rows, duck = last.duck.toward(goal, _DUCK_RATE, intent.shares / fps)
    curl = None
    if intent.phase in LIMP:
        pose = curled(character, amount, np.full(len(anatomy.legs), amount), np.ones(2))
        start = senses.joints.rotation if last.curl is None else last.curl
        curl = strive(character, start, pose, min(_CURL_RATE / fps, 1), intent, ask)
        tense(ask, muscles(character) * duck.value[3])
    elif intent.phase in UPRIGHT:
        lean, bow = _AWAY * rot.cross(UP, rows[:, :3]), _TUCK * rows[:, 3:] * left
        spread(ask, anatomy.trunk[1:], lean + bow)
        spread(ask, anatomy.neck, bow)
        if anatomy.legs:
            ask.crouch = _KNEES * anatomy.legs[0].length * rows[[0, -1], 3]
    return Guarding(hands, duck, curl) if hands or not duck.is_within(1e-3, _DUCK_RATE) else None


class Guard(Acting[Guarding]):
    kind, stage, priority = "GUARD", Stage.POSE, 5

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        return "" if bodies.anatomy.arms else NO_ARMS

    def step(
        self, state: Guarding | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Guarding | None:
        if due := self.due(senses.frame):
            place, amount = place_of(due[-1], senses), due[-1].amount(senses.frame)
            return shield(state, place, amount, senses, intent, ask)
        return shield(state, None, 0, senses, intent, ask)
