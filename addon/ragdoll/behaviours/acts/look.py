"""The character turns its head and chest toward something, as far as they go."""

import numpy as np

from ...control.intent import Intent
from ...control.phase import STRONG
from ...control.requests import Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.easing import Follower
from ...maths.rotation import LEVEL, UP, Array
from ...model.shot import Bodies
from .acting import Acting, place_of, spread

_ASIDE, _UP = np.radians([105, 55])  # the furthest look from the hips' front: aside; up or down
_CHEST = np.array([0.15, 0.15, 0.38])  # the back's share of a turn about X, Y and Z
_RATES = 6.0, 11.0  # per second: the head leads, and the chest follows


def gaze(
    last: Follower | None,
    place: Array | None,
    amount: float,
    senses: Senses,
    intent: Intent,
    ask: Requests,
) -> Follower | None:
    """Turn the head toward `place`, or back if that is None. Returns the state; None at rest."""
    if last is None and place is None:
        return None
    anatomy, fps = senses.character.bodies.anatomy, senses.surroundings.shot.fps
    on_legs = {body for leg in anatomy.legs for body in leg.trunk}
    back, neck = [body for body in anatomy.trunk[1:] if body not in on_legs], list(anatomy.neck)
    goal = np.zeros(3) if place is None else amount * _turn_to(place, senses, intent)
    last, times = last or Follower.at_rest(2, 3), intent.shares / fps
    slow, chest = Follower(last.value[0], last.speed[0]).toward(goal, _RATES[0], times)
    quick, head = Follower(last.value[1], last.speed[1]).toward(goal, _RATES[1], times)
    slow = slow * (_CHEST if neck else 1) * bool(back)
    rest = rot.to_vector(rot.multiply(rot.from_vector(quick), rot.from_vector(-slow)))
    spread(ask, back, slow)
    spread(ask, neck, rest)
    now = Follower(np.array([chest.value, head.value]), np.array([chest.speed, head.speed]))
    return None if place is None and now.is_within(1e-3, _RATES[0]) else now


def _turn_to(place: Array, senses: Senses, intent: Intent) -> Array:
    """The turn from the clip's gaze to `place`, as a vector: first aside, then up or down."""
    anatomy, own = senses.character.bodies.anatomy, intent.course.pose
    front = anatomy.facing(senses.pose)
    astray = rot.multiply(anatomy.turn(senses.pose), rot.inverse(anatomy.turn(own)))
    ahead = rot.to_matrix(rot.multiply(astray, anatomy.turn(own, anatomy.head)))[:, 0]
    ways = np.array([ahead, place - senses.centres[anatomy.head]])
    yaws = np.arctan2(rot.cross(front, ways)[:, 2], ways @ front)
    pitches = np.arctan2(ways[:, 2], rot.length(ways * LEVEL))
    yaw, pitch = np.clip(yaws[1], -_ASIDE, _ASIDE), np.clip(pitches[1], -_UP, _UP)
    right = rot.cross(rot.rotate(rot.about_up(yaws[0]), front), UP)
    nod = rot.from_vector(right * (pitch - pitches[0]))
    return rot.to_vector(rot.multiply(rot.about_up(yaw - yaws[0]), nod))


class Look(Acting[Follower]):
    kind, phases = "LOOK", STRONG

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        return "" if bodies.anatomy.head else "It has no head to turn"

    def step(
        self, state: Follower | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Follower | None:
        if due := self.due(senses.frame):
            place, amount = place_of(due[-1], senses), due[-1].amount(senses.frame)
            return gaze(state, place, amount, senses, intent, ask)
        return gaze(state, None, 0, senses, intent, ask)
