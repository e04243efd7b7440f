"""A foot that is caught stays behind until it has been lifted over. That floors a runner.

A collider that is marked to trip on floors a walker too, and no foot clears it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Intent
from ..control.obstacles import is_in_the_way, top_of
from ..control.phase import BALANCING, CALM, UPRIGHT, Phase
from ..control.requests import Requests
from ..control.senses import Senses
from ..fitting.gait import travel
from ..fitting.stances import outline
from ..geometry.cropping import surface_of
from ..maths import rotation as rot
from ..maths.easing import Follower, ease
from ..maths.rotation import LEVEL, UP, Array
from ..model.anatomy import Limb
from ..model.course import Course
from ..model.shot import EARTH_GRAVITY, Mode
from ..model.take import Contact

_AGAINST = 0.35  # the cosine between travel and the obstacle from which a foot is caught
_HIGHEST = 0.65  # legs over the foot: anything higher is too high to trip on
_LOWEST = 0.03  # legs over the foot: anything lower is only the edge of the ground
_STUMBLING = 0.25  # legs: the highest thing over which a staggering body lifts a foot
_LIGHT = 0.1  # share of the character's mass: a lighter prop is kicked away
_FALLING = (1.2, 0.45)  # speed² / (gravity leg) that floors the sure-footed, and the clumsy
_SLOW = 0.01  # speed² / (gravity leg) under which nothing trips a character
_LURCH = 0.5  # the share of a fall's spin that a stumble gives the body
_SPIN = 0.6  # the share of a falling runner's speed that its legs lose to its chest
_OVER = 0.08  # legs by which the foot clears the top
_BEHIND = 0.3  # the most legs that the foot stays behind: any more, and it would whip forward
_LIFT_RATE, _CATCH_UP = 28.0, 24.0  # per second
_LONGEST = 0.8  # the most seconds for which a foot is kept up
_LOWERING = (0.9, 0.25)  # legs before a marked collider where a foot starts to keep low; is low
_BITE = 0.3  # the share of that collider's height at which the foot then meets it
_TOPPLING = 0.9  # sqrt(gravity leg): the least speed that pitches a fall over a marked collider


@dataclass(frozen=True)
class Caught:
    """A leg that is caught on an obstacle."""

    point: Array  # where the obstacle's near face is, at its top
    way: Array  # the level direction across the obstacle
    shift: Follower  # (2,): of the foot, back and up
    is_marked: bool
    age: float = 0.0


def _pitching(senses: Senses, velocity: Array, fps: float) -> Array:
    """(bodies, 3): forces for one frame that pitch the body head first, as one leg cannot."""
    heights = senses.centres[:, 2] - senses.centre[2]
    changes = _SPIN * velocity * (heights / np.abs(heights).max())[:, None]
    return np.asarray(senses.character.bodies.masses[:, None] * changes * fps)


class Trip(Reflex[dict[int, Caught]]):
    switch, phases = "trip", UPRIGHT | {Phase.FALLING}

    @cached_property
    def _marked(self) -> dict[str, Array]:
        """By name, the heights (frames,) under which a foot meets each marked collider."""
        ceilings = {}
        for collider in (each for each in self.shot.colliders if each.trips):
            frames = range(self.shot.frame_count if collider.moves else 1)
            heights = (surface_of(collider, frame)[0][:, 2] for frame in frames)
            own = [each.min() + _BITE * np.ptp(each) for each in heights]
            ceilings[collider.name] = np.resize(own, self.shot.frame_count)
        return ceilings

    def wakes(self, senses: Senses) -> bool:
        return bool(self._lowered(senses, senses.course, 1))

    def step(
        self, state: dict[int, Caught] | None, senses: Senses, intent: Intent, ask: Requests
    ) -> dict[int, Caught] | None:
        if state and intent.phase == Phase.FALLING:
            ask.forces = _pitching(senses, self._toppling(state, senses), self.fps)
        if intent.phase in CALM and not state:
            ask.foot_shifts = self._lowered(senses, intent.course, intent.steps)
        if intent.phase == Phase.FALLING or not (state or senses.contacts):
            return None
        modes = self.character.controls.mode[senses.frame, list(self.anatomy.trunk)]
        if (modes != Mode.MOTOR).any():
            return None
        caught = dict(state or {})
        for contact in senses.contacts if self.is_on(senses.frame) else ():
            for index, leg in enumerate(self.anatomy.legs):
                is_new = contact.is_wall and contact.body in leg.bodies and index not in caught
                highest = _STUMBLING if intent.phase in BALANCING and not caught else _HIGHEST
                if is_new and (found := self._catch(leg, contact, highest, senses, intent)):
                    if not caught:
                        self._stumble(leg, contact, senses, ask)
                    caught[index] = found
        lifted = {i: self._lift(i, own, senses, intent, ask) for i, own in caught.items()}
        ask.is_unsettled = bool(caught and self.character.reflexes.balance[senses.frame])
        return {index: own for index, own in lifted.items() if own} or None

    def _toppling(self, state: dict[int, Caught], senses: Senses) -> Array:
        velocity, (index, caught) = senses.velocity * LEVEL, next(iter(state.items()))
        least = _TOPPLING * (EARTH_GRAVITY * self.anatomy.legs[index].length) ** 0.5
        lack = max(least - velocity @ caught.way, 0) * caught.is_marked
        return np.asarray(velocity + lack * caught.way)

    def _lowered(self, senses: Senses, course: Course, steps: int) -> tuple[tuple[int, Array], ...]:
        """Shifts that keep each foot low as it nears a marked collider."""
        frame = senses.frame
        if not (self._marked and self.is_on(frame) and travel(course).any()):
            return ()
        way, shifts = rot.unit(travel(course)), []
        ground = senses.surroundings.ground.of(self.character)
        for name, ceilings in self._marked.items():
            ceiling = ceilings[frame]
            for index, leg in enumerate(self.anatomy.legs):
                soles = course.poses(steps, leg.foot)[:, None].apply(leg.sole)
                toes = soles[:, (soles[0] @ way).argmax()] * LEVEL + ceiling * UP
                span = way * _LOWERING[0] * leg.length
                gaps = ground.only(name).cast(toes, span, frame).distance / leg.length
                if np.isfinite(gaps).any():
                    above = np.maximum(soles[..., 2].min(1) - ceiling, 0)
                    shares = ease(np.minimum.accumulate(gaps), *_LOWERING)
                    shifts.append((index, -UP * (above * shares)[:, None]))
        return tuple(shifts)

    def _catch(
        self, leg: Limb, contact: Contact, highest: float, senses: Senses, intent: Intent
    ) -> Caught | None:
        """What catches `leg`, or None. An obstacle over `highest` legs catches only a fast body."""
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
        is_marked = contact.other in self._marked
        most = _HIGHEST if self._is_fast(leg, senses) else highest
        if not is_marked and (is_wall or is_underfoot or top > bottom + most * leg.length):
            return None
        point = contact.point * LEVEL + UP * max(top, contact.point[2])
        return Caught(point, way, Follower.at_rest(2), is_marked)

    def _is_fast(self, leg: Limb, senses: Senses) -> bool:
        most = np.interp(self.character.reflexes.clumsiness[senses.frame], (0, 1), _FALLING)
        # The blow on its foot has slowed it already.
        before = (senses.velocity - senses.speeding) * LEVEL
        speed = max(rot.length(senses.velocity * LEVEL), rot.length(before))
        return bool(speed**2 > most * EARTH_GRAVITY * leg.length)

    def _stumble(self, leg: Limb, contact: Contact, senses: Senses, ask: Requests) -> None:
        ask.tell("tripped", contact.body, contact.other)
        if self._is_fast(leg, senses) or contact.other in self._marked:
            ask.fall = contact.other
        else:
            ask.forces = _LURCH * _pitching(senses, senses.velocity * LEVEL, self.fps)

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
        back = 0 if is_over else min(past.max(), _BEHIND * leg.length)
        goal = np.maximum([back, needed], 0) * (not is_clear)
        rate = _CATCH_UP if is_over or is_clear else _LIFT_RATE
        rows, shift = caught.shift.toward(goal, rate, intent.shares / self.fps)
        ask.foot_shifts += ((index, rows @ away),)
        if is_clear and shift.is_within(leg.length / 1000, rate):
            return None
        return replace(caught, shift=shift, age=caught.age + 1 / self.fps)
