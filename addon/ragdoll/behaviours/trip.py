"""A foot that is caught stays behind until it has been lifted over. That floors a runner."""

from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Intent
from ..control.obstacles import is_in_the_way, top_of
from ..control.phase import BALANCING, CALM, UPRIGHT, Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..fitting.gait import travel
from ..fitting.limbs import Limb
from ..fitting.stances import outline
from ..maths import rotation as rot
from ..maths.easing import Follower
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import EARTH_GRAVITY, Mode
from ..model.take import Contact

_AGAINST = 0.35  # the cosine between its travel and the obstacle from which a foot is caught
_HIGHEST = 0.65  # legs over the foot: anything higher is no thing to trip on
_LOWEST = 0.03  # and anything lower is the edge of what it stands on
_LIGHT = 0.1  # of its own mass: a lighter prop is kicked away
_FALLING = (1.2, 0.45)  # speed² / (gravity leg) that floors the sure-footed, and the clumsy
_SLOW = 0.01  # and under which nothing trips it
_LURCH = 0.5  # the share of a fall's spin that a stumble gives it
_SPIN = 0.6  # the share of a falling runner's speed that its legs lose to its chest
_OVER = 0.08  # legs by which the foot clears the top
_BEHIND = 0.3  # legs by which it stays behind, at most: any more, and it would whip forward
_LIFT_RATE, _CATCH_UP = 28.0, 24.0  # per second
_LONGEST = 0.8  # seconds for which it keeps a foot up


@dataclass(frozen=True)
class Caught:
    """One leg."""

    point: Array  # where the obstacle's near face is, at its top
    way: Array  # across it
    shift: Follower  # (2,): of the foot, back and up
    age: float = 0.0


def _pitching(senses: Senses, fps: float) -> Array:
    """(bodies, 3): forces for one frame that turn it head first. A leg passes on too little."""
    heights = senses.centres[:, 2] - senses.centre[2]
    changes = _SPIN * senses.velocity * LEVEL * (heights / np.abs(heights).max())[:, None]
    return np.asarray(senses.character.bodies.masses[:, None] * changes * fps)


class Trip(Reflex[dict[int, Caught]]):
    switch, phases = "trip", UPRIGHT | {Phase.FALLING}

    def step(
        self, state: dict[int, Caught] | None, senses: Senses, intent: Intent, ask: Requests
    ) -> dict[int, Caught] | None:
        if state and intent.phase == Phase.FALLING:
            ask.forces = _pitching(senses, self.fps)
        if intent.phase == Phase.FALLING or not (state or senses.contacts):
            return None
        modes = self.character.controls.mode[senses.frame, list(self.anatomy.trunk)]
        if (modes != Mode.MOTOR).any():
            return None
        caught = dict(state or {})
        for contact in senses.contacts if self.is_on(senses.frame) else ():
            for index, leg in enumerate(self.anatomy.legs):
                is_new = contact.is_wall and contact.body in leg.bodies and index not in caught
                if is_new and (found := self._catch(leg, contact, senses, intent)):
                    if not caught:
                        self._stumble(leg, contact, senses, ask)
                    caught[index] = found
        lifted = {i: self._lift(i, own, senses, intent, ask) for i, own in caught.items()}
        ask.is_unsettled = bool(caught and self.character.reflexes.balance[senses.frame])
        return {index: own for index, own in lifted.items() if own} or None

    def _catch(self, leg: Limb, contact: Contact, senses: Senses, intent: Intent) -> Caught | None:
        way, shot = -rot.unit(contact.normal * LEVEL), senses.surroundings.shot
        speed = travel(intent.course) if intent.phase in CALM else senses.velocity * LEVEL
        if way @ rot.unit(speed) < _AGAINST or speed @ speed < _SLOW * EARTH_GRAVITY * leg.length:
            return None
        bottom = outline(self.character, senses.pose, leg.bodies)[:, 2].min()
        top = top_of(senses, self.anatomy, leg, contact)
        for other in (each for each in shot.characters if each.name == contact.other):
            if other.mass < _LIGHT * self.character.mass:
                return None
            top = other.heights(senses.surroundings.motions[other.name][senses.frame]).max()
        is_wall = is_in_the_way(senses, self.anatomy, contact.other, way, leg.length)
        is_underfoot = max(top, contact.point[2]) < bottom + _LOWEST * leg.length
        if is_wall or is_underfoot or top > bottom + _HIGHEST * leg.length:
            return None
        return Caught(
            contact.point * LEVEL + UP * max(top, contact.point[2]), way, Follower.at_rest(2)
        )

    def _stumble(self, leg: Limb, contact: Contact, senses: Senses, ask: Requests) -> None:
        velocity, character = senses.velocity * LEVEL, self.character
        ask.tell("tripped", contact.body, contact.other)
        most = np.interp(character.reflexes.clumsiness[senses.frame], (0, 1), _FALLING)
        if velocity @ velocity > most * EARTH_GRAVITY * leg.length:
            ask.fall = contact.other
        else:
            ask.forces = _LURCH * _pitching(senses, self.fps)

    def _lift(
        self, index: int, caught: Caught, senses: Senses, intent: Intent, ask: Requests
    ) -> Caught | None:
        leg, away = self.anatomy.legs[index], np.array([-caught.way, UP])
        sole = intent.course.next().pose[leg.foot].apply(leg.sole)
        if intent.phase in BALANCING:  # the clip no longer says where the foot would be
            sole = senses.pose[leg.foot].apply(leg.sole) - caught.shift.value @ away
        past = (sole - caught.point) @ caught.way
        needed = caught.point[2] + _OVER * leg.length - sole[:, 2].min()
        is_over = caught.shift.value[1] > needed - _OVER * leg.length
        is_clear = past.min() - caught.shift.value[0] > _OVER * leg.length or caught.age > _LONGEST
        goal = np.maximum([0 if is_over else min(past.max(), _BEHIND * leg.length), needed], 0) * (
            not is_clear
        )
        rate = _CATCH_UP if is_over or is_clear else _LIFT_RATE
        rows, shift = caught.shift.toward(goal, rate, intent.shares / self.fps)
        ask.foot_shifts += ((index, rows @ away),)
        if is_clear and shift.is_within(leg.length / 1000, rate):
            return None
        return replace(caught, shift=shift, age=caught.age + 1 / self.fps)
