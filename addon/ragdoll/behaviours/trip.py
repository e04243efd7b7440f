"""A foot that is caught stays behind until it has been lifted over. That floors a runner."""

from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Goal, Intent
from ..control.obstacles import is_in_the_way, top_of
from ..control.senses import Senses
from ..fitting.gait import travel
from ..fitting.limbs import Limb
from ..fitting.stances import outline
from ..maths import rotation as rot
from ..maths.easing import Follower, ease
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import EARTH_GRAVITY, Mode
from ..model.take import Contact

_AGAINST = 0.35  # the cosine between its travel and the obstacle from which a foot is caught
_HIGHEST = 0.65  # legs over the foot: anything higher is no thing to trip on
_LOWEST = 0.03  # and anything lower is the edge of what it stands on
_LIGHT = 0.1  # of its own mass: a lighter prop is kicked away
_FALLING = (1.2, 0.45)  # speed² / (gravity leg) that floors the sure-footed, and the clumsy
_LURCH, _PITCH = 0.3, 0.4  # the share of its speed by which the body goes on; and the haste of that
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


def pitching(senses: Senses, fps: float) -> Array:
    """(bodies, 3): forces for one frame that turn it head first. A leg passes on too little."""
    heights = senses.centres[:, 2] - senses.centre[2]
    changes = _SPIN * senses.velocity * LEVEL * (heights / np.abs(heights).max())[:, None]
    return np.asarray(senses.character.bodies.masses[:, None] * changes * fps)


class Trip(Reflex[dict[int, Caught]]):
    switch = "trip"

    def step(
        self, state: dict[int, Caught] | None, senses: Senses, intent: Intent
    ) -> dict[int, Caught] | None:
        if state and intent.is_down:
            intent.add_forces(pitching(senses, self.fps))
        is_busy = intent.rejoined < 1 or intent.is_handed_over or intent.is_getting_up
        if is_busy or not (state or senses.contacts):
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
                        self._stumble(leg, contact, senses, intent)
                    caught[index] = found
        lifted = {i: self._lift(self.anatomy.legs[i], own, intent) for i, own in caught.items()}
        if caught:
            youngest = min(caught.values(), key=lambda own: own.age)
            intent.haste += youngest.way * _PITCH * ease(youngest.age, _LONGEST / 2, 0)
        return {index: own for index, own in lifted.items() if own} or None

    def _catch(self, leg: Limb, contact: Contact, senses: Senses, intent: Intent) -> Caught | None:
        way, shot = -rot.unit(contact.normal * LEVEL), senses.surroundings.shot
        if way @ rot.unit(travel(intent.course)) < _AGAINST:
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

    def _stumble(self, leg: Limb, contact: Contact, senses: Senses, intent: Intent) -> None:
        velocity, character = travel(intent.course), self.character
        intent.tell("tripped", contact.body, contact.other)
        most = np.interp(character.reflexes.clumsiness[senses.frame], (0, 1), _FALLING)
        if velocity @ velocity > most * EARTH_GRAVITY * leg.length:
            intent.lose_balance(contact.other)
        intent.lurch += _LURCH * velocity

    def _lift(self, leg: Limb, caught: Caught, intent: Intent) -> Caught | None:
        foot = leg.end_in(intent.course.poses(intent.steps))
        sole = intent.course.next().pose[leg.foot].apply(leg.sole)
        past = (sole - caught.point) @ caught.way
        needed = caught.point[2] + _OVER * leg.length - sole[:, 2].min()
        is_over = caught.shift.value[1] > needed - _OVER * leg.length
        is_clear = past.min() - caught.shift.value[0] > _OVER * leg.length or caught.age > _LONGEST
        goal = np.maximum([0 if is_over else min(past.max(), _BEHIND * leg.length), needed], 0) * (
            not is_clear
        )
        rate = _CATCH_UP if is_over or is_clear else _LIFT_RATE
        rows, shift = caught.shift.toward(goal, rate, intent.shares / self.fps)
        intent.foot_shifts[leg.hip] = rows @ np.array([-caught.way, UP])
        intent.reach(Goal(leg, foot.position + intent.foot_shifts[leg.hip], foot.rotation))
        if is_clear and shift.is_within(leg.length / 1000, rate):
            return None
        return replace(caught, shift=shift, age=caught.age + 1 / self.fps)
