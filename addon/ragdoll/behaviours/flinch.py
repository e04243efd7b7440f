"""A fist, a weapon, a prop or a wall weakens the limb that it meets, and knocks it aside.

The muscles have already stopped a blow by the time that it is sensed. So the target is given the
speed that the blow would have given to a loose limb.
"""

from dataclasses import dataclass

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Intent
from ..control.motors import Springs, carried_inertia
from ..control.phase import UPRIGHT, Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import Follower, ease
from ..maths.rotation import Array
from ..model.shot import Character, Hit, Shot
from ..model.take import Contact
from .hits import weakened_by

_FELT, _HARD = 0.1, 1.5  # metres a second given to the struck body: weakening starts; is full
_WEAKEN, _RECOVERY = 0.7, 0.6  # as the default Hit: the share that is lost, and seconds
_FOLLOW_THROUGH = 2.0  # multiplies a fist's impulse, since the puncher's arm gives way too soon
_STEADY = 3.0  # weights: the root's pull while an arm gives way, so that the body stays
_PUNCHING = 0.3  # sizes a second at which a hand goes into something on purpose
_PUNCH, _GIVE, _DAMPING = 0.06, 0.4, 0.05  # weights times sizes; radians at that torque; seconds
_RATE = 9.0  # per second, at which the limb comes back
_FASTEST = 9.0  # radians a second, of one joint


@dataclass(frozen=True)
class Reeling:
    turns: Follower  # (bodies, 3) in the world
    losses: Array  # (bodies,): of strength
    pressing: dict[tuple[int, str], float]  # the last frame's impulses: a steady press is no blow


class Flinch(Reflex[Reeling]):
    priority = 1
    switch, phases = "flinch", UPRIGHT | {Phase.RISING}

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._arms = [body for arm in self.anatomy.arms for body in arm.bodies]
        self._hands = self.anatomy.fists
        self._cast = {other.name for other in shot.characters}
        self._fighters = {other.name for other in shot.characters if not other.prop}
        self._inertias, self._struck = carried_inertia(character), self.bodies.struck_masses()

    @classmethod
    def fits(cls, character: Character) -> bool:
        return True

    def step(
        self, state: Reeling | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Reeling | None:
        contacts = senses.contacts if self.is_on(senses.frame) else ()
        blows = [c for c in contacts if self._is_blow(c, senses)]
        blows = [blow for blow in blows if not self._drives_on(blow, senses, intent, ask)]
        if intent.rejoined < 1 or not (state or blows):
            return None
        count = len(self.bodies)
        state = state or Reeling(Follower.at_rest(count, 3), np.zeros(count), {})
        spins = state.turns.speed.copy()
        losses = np.maximum(state.losses - _WEAKEN / (_RECOVERY * self.fps), 0)
        pressing = {(blow.body, blow.other): float(rot.length(blow.impulse)) for blow in blows}
        for blow in blows:
            impulse = pressing[key := (blow.body, blow.other)]
            speed = impulse / self._struck[blow.body]
            share = _WEAKEN * ease(speed, _FELT, _HARD) * weakened_by(self.bodies, blow.body)
            losses = np.maximum(losses, share)
            is_struck = speed > _FELT and blow.other not in senses.surroundings.fixed
            if is_struck and (sudden := impulse - state.pressing.get(key, 0)) > 0:
                landed = rot.unit(blow.impulse) * sudden
                if blow.other in self._fighters and blow.body not in self._hands:
                    point = senses.pose[blow.body].inverse().apply(blow.point)
                    more = landed * (_FOLLOW_THROUGH - 1)
                    ask.hits += (Hit(senses.frame, blow.body, point, more, 0.0, 0.0),)
                    landed = landed * _FOLLOW_THROUGH
                spins += self._spins(blow, landed, senses)
        spins *= np.minimum(_FASTEST / np.maximum(rot.length(spins), 1e-9), 1)[:, None]
        rows, turns = state.turns._replace(speed=spins).toward(0, _RATE, intent.shares / self.fps)
        ask.turn(list(range(count)), rows)
        ask.stun = 1 - losses
        is_free = not any(c.is_wall and c.body not in self._arms for c in senses.contacts)
        if is_free and losses[self._arms].any():
            ask.pull = _STEADY
        is_calm = not (losses.any() or pressing) and turns.is_within(1e-4, _RATE)
        return None if is_calm else Reeling(turns, losses, pressing)

    def _is_blow(self, contact: Contact, senses: Senses) -> bool:
        """Whether `contact` is a blow. The ground never is, and fixed scenery only to an arm."""
        is_arm = contact.body in self._arms
        return not contact.is_ground and (is_arm or contact.other not in senses.surroundings.fixed)

    def _drives_on(self, contact: Contact, senses: Senses, intent: Intent, ask: Requests) -> bool:
        """Stiffen an arm whose clip punches into a character or a prop. Returns whether it did."""
        body, last = contact.body, senses.last_course
        if body not in self._hands or contact.other not in self._cast or not last:
            return False
        move = intent.course.next().pose.position[body] - last.pose.position[body]
        if intent.rejoined < 1 or move @ contact.normal / 2 > -_PUNCHING * self.size / self.fps:
            return False
        arm = next(arm for arm in self.anatomy.arms if body in arm.bodies)
        limits = np.zeros(len(self.bodies))
        limits[list(arm.bodies)] = (
            _PUNCH * self.character.weight * self.size * intent.muscles.strength
        )
        ask.springs = Springs(limits / _GIVE, limits / _GIVE * _DAMPING, limits)
        return True

    def _spins(self, blow: Contact, impulse: Array, senses: Senses) -> Array:
        """(bodies, 3): the spin that `impulse` gives each joint between the root and the blow."""
        line = np.flatnonzero(self.bodies.carried()[1:, blow.body]) + 1
        torques = rot.cross(blow.point - senses.pose.position[line], impulse)
        spins = np.zeros((len(self.bodies), 3))
        spins[line] = torques / self._inertias[line, None] / max(len(line), 1) ** 0.5
        return spins
