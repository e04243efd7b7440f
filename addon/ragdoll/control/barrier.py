"""Scenery that a staggering leg has met, and that no step gets past."""

from dataclasses import dataclass, replace

from ..fitting.limbs import Anatomy
from ..fitting.stances import outline
from ..maths import rotation as rot
from ..maths.rotation import LEVEL, Array
from ..model.take import Contact
from .obstacles import top_of
from .pendulum import Layout, Pendulum
from .senses import Senses

_LOWEST = 0.1  # legs: a foot slips over anything lower
_AGAINST = 0.5  # the cosine between its way and the obstacle from which that is in its way


@dataclass(frozen=True)
class Barrier:
    contact: Contact
    is_low: bool  # whether it ends below the hips
    limit: float  # the least offset from the clip, along `away`
    speed: float  # at which the body came against it

    @property
    def away(self) -> Array:
        return rot.unit(self.contact.normal * LEVEL)

    def holding(self, now: Pendulum) -> Pendulum:
        """With the body, and all that it aims for, on the near side."""
        stopped = self.away * min(now.speed @ self.away, 0) * (now.offset @ self.away <= self.limit)
        swings = {i: replace(s, goal=self._before(s.goal)) for i, s in now.swings.items()}
        return replace(
            now, speed=now.speed - stopped, anchor=self._before(now.anchor), swings=swings
        )

    def bearing(self, now: Pendulum, acceleration: Array) -> Array:
        """Without what would take a body that is against it any further."""
        is_there = now.offset @ self.away <= self.limit
        return acceleration - self.away * min(float(acceleration @ self.away), 0) * is_there

    def _before(self, offset: Array) -> Array:
        return offset + self.away * max(self.limit - float(offset @ self.away), 0)


def barrier_met(senses: Senses, anatomy: Anatomy, layout: Layout, speed: Array) -> Barrier | None:
    feet = [body for leg in anatomy.legs for body in leg.extremity]
    for contact in senses.contacts:
        away = rot.unit(contact.normal * LEVEL)
        is_fixed = contact.other in senses.surroundings.fixed
        if not (is_fixed and contact.is_wall and -away @ rot.unit(speed) > _AGAINST):
            continue
        for leg, ankle in zip(anatomy.legs, layout.ankles, strict=True):
            if contact.body in leg.bodies:
                low = (
                    outline(senses.character, senses.pose, feet)[:, 2].min() + _LOWEST * leg.length
                )
                top = top_of(senses, anatomy, leg, contact)
                if max(top, contact.point[2]) > low:
                    is_low = low < top < senses.pose.position[leg.hip, 2]
                    offset = leg.end_in(senses.pose).position - ankle
                    return Barrier(
                        contact, bool(is_low), float(offset @ away), -float(speed @ away)
                    )
    return None
