"""Where to step so as not to fall: an inverted pendulum whose state is offsets from the clip.

Lengths are in legs, and times in `1 / omega`, which is 0.3 s for a person. The capture point,
`offset + speed / omega`, is where a foot would have to stand for the body to come to rest on it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import EARTH_GRAVITY

_HEIGHT = 1.25  # of the centre of mass
_SOLE, _FOUR_SOLES = 0.11, 0.25  # how far the centre of pressure gets from a stance on two, on four
_RETURN, _SPRING = 1.3, 0.8  # the gains that bring the capture point home, and the body
# For the sure-footed and for the clumsy:
_DRAG = (0.52, 0.12)  # help from nowhere, so that every stagger ends
_SHORTFALL = (0.2, 0.46)  # of a step, from the capture point
_REACTION = (0.0, 0.45)  # before the first step
_RALLY = (1.5, 6.0)  # times after a push between which the drag grows by 1
_SLOWEST, _QUICKEST, _CLOSING = 0.85, 0.6, 1.1  # times of a step that catches; of one that tidies
_TRAVEL = 0.36  # a step ends before the body has gone this far
_STRIDE, _STROLL, _GAP = 0.85, 0.45, 0.2  # the most between ankles; a calm step; the least sideways
_LEAST_REACH = 0.75  # the share of the way to the capture point that a step always goes
_TRAILING_FIRST = 0.05  # miss that a step may have, for each part that its foot is behind
_LIFT, _LEAST_LIFT = 0.09, 0.04
_LEASH = 0.6  # the body brakes so as to get no further than this from its support
_BRAKING = (0.4, 0.8)  # gravities that this takes: from where it starts to brake, and does fully
_COMMIT = 0.4  # the share of a swing after which its goal is fixed, or a second push snaps the foot
_UPRIGHT = 0.08  # the share of a swing, at each end, in which the foot only rises or falls
_COAST = 1.3  # the rate at which a walker's extra speed dies away
_LEFT_BEHIND = 0.5  # from where a foot that the clip leaves standing takes a step of its own
_HOMING = 2.0  # the rate at which the body follows feet that go to known places
_NOWHERE = 1e-3  # too little to be worth a step


@dataclass(frozen=True)
class Swing:
    goal: Array  # the foot's offset on landing
    frames: float
    lift: float = 0.0  # metres; 0 where the foot is in the air anyway
    catches: bool = False  # whether the body is to come to rest over it
    momentum: Array | float = 0.0  # the foot's velocity at its start
    age: float = 0.0

    @property
    def is_committed(self) -> bool:
        return self.age >= _COMMIT * self.frames


@dataclass(frozen=True)
class Pendulum:
    offset: Array  # of the body
    speed: Array
    anchor: Array  # the offset at which it means to come to rest
    feet: Array  # (legs, 3): each one's offset
    tilts: Array  # (legs, 3): and what it is turned by, until its next step
    swings: Mapping[int, Swing]
    age: float = 0.0  # seconds since it was pushed


class Layout(NamedTuple):
    """The clip's legs on one frame."""

    hips: Array  # (legs, 3)
    ankles: Array
    stands: Array  # (rows from now, legs)


class Tracks(NamedTuple):
    """A row for each step of a frame."""

    offsets: Array
    feet: Array  # (rows, legs, 3), with their lift
    tilts: Array


class Stepper:
    """Legs come in pairs. `stand`, `walk` and `go_home` give the swings and an acceleration."""

    def __init__(self, leg: float, count: int, fps: float) -> None:
        self.leg, self.omega = leg, float(np.sqrt(EARTH_GRAVITY / (_HEIGHT * leg)))
        self._count, self._fps = count, fps
        self._sole = leg * (_SOLE if count == 2 else _FOUR_SOLES)

    def still(self) -> Pendulum:
        (offset, speed, anchor), (feet, tilts) = np.zeros((3, 3)), np.zeros((2, self._count, 3))
        return Pendulum(offset, speed, anchor, feet, tilts, {})

    def haste(self, speed: Array) -> float:
        """How fast `speed` is for legs like these. About 1 is more than steps can catch."""
        return float(rot.length(speed)) / (self.omega * self.leg)

    def is_settled(self, now: Pendulum) -> bool:
        left = now.offset - now.anchor, now.speed / self.omega, (now.feet - now.anchor) * LEVEL
        return not now.swings and max(np.abs(part).max() for part in left) < _NOWHERE * self.leg

    def is_walking(self, layout: Layout) -> bool:
        """Whether the clip lifts a foot soon enough to catch the body with."""
        return not layout.stands[: self._frames(_COAST)].all()

    def stand(self, now: Pendulum, layout: Layout, clumsiness: float) -> tuple[Pendulum, Array]:
        omega = self.omega
        drag = _mixed(_DRAG, clumsiness) + ease(now.age * omega, *_RALLY)
        capture, swings, free = now.offset + now.speed / omega, dict(now.swings), self._free(now)

        def landing(index: int, frames: float) -> tuple[float, Array]:
            growth = np.exp((1 - drag / 2) * omega * frames / self._fps)
            return self._landing(now, layout, index, growth, _mixed(_SHORTFALL, clumsiness))

        is_falling = rot.length(capture - self._pressure(now, capture)) > 0.01 * self.leg
        if free and is_falling and now.age * omega >= _mixed(_REACTION, clumsiness**2):
            time = _TRAVEL * self.leg * omega / max(float(rot.length(now.speed)), 1e-9)
            frames = self._frames(min(max(time, _QUICKEST), _SLOWEST))
            index = min(free, key=lambda i: landing(i, frames)[0])
            swings[index] = Swing(landing(index, frames)[1], frames, _LIFT * self.leg, catches=True)
            now = replace(now, anchor=now.feet[index ^ 1] * LEVEL)
        elif free and not is_falling and rot.length(capture - now.anchor) < self._sole:
            swings |= self._closing(now, free, now.anchor)
        for index, swing in swings.items():
            if not swing.is_committed:
                goal = landing(index, swing.frames - swing.age)[1] if swing.catches else now.anchor
                swings[index] = replace(swing, goal=goal)
        now = replace(now, swings=swings)
        beyond = _RETURN * (capture - now.anchor) + _SPRING * (now.offset - now.anchor)
        lean = now.offset - self._pressure(now, capture + beyond)
        return now, self._braked(omega**2 * lean - drag * omega * now.speed, lean, now.speed)

    def walk(self, now: Pendulum, layout: Layout, clumsiness: float) -> tuple[Pendulum, Array]:
        """The clip takes steps anyway: coast to a stop, and catch up with each foot in the air."""
        rate = self.omega * _COAST * (1 + _mixed(_DRAG, clumsiness)) / (1 + _DRAG[0])
        anchor, swings = now.offset + now.speed / rate, dict(now.swings)
        for index in range(self._count):
            # Never inward of the other foot's offset, or the legs cross.
            side = self._side(layout, index)
            goal = anchor + side * max((now.feet[index ^ 1] - anchor) @ side, 0)
            stands = np.append(layout.stands[:, index], not layout.stands[0, index])
            frames = int((stands != stands[0]).argmax())  # until it lands, or lifts
            behind = self._distances(now, anchor)[index]
            if swing := swings.get(index):
                if not swing.is_committed:
                    swings[index] = replace(swing, goal=goal)
            elif not stands[0] and behind > _NOWHERE * self.leg and frames > 2:
                swings[index] = Swing(goal, min(frames, self._frames(2 * _SLOWEST)))
            elif (
                behind > _LEFT_BEHIND * self.leg and frames > self._frames(_SLOWEST) and not swings
            ):
                swings[index] = Swing(goal, self._frames(_SLOWEST), _LIFT * self.leg)
        return replace(now, anchor=anchor, swings=swings), -rate * now.speed

    def go_home(self, now: Pendulum, layout: Layout) -> tuple[Pendulum, Array]:
        """Step until no offset is left, with the body as far home as the feet are."""
        swings = dict(now.swings)
        for index, swing in self._closing(now, self._free(now), np.zeros(3)).items():
            goal = self._within(now, layout, index, -now.feet[index ^ 1] * LEVEL, _STROLL)
            swings[index] = replace(swing, goal=goal)
        places = [swings[i].goal if i in swings else foot for i, foot in enumerate(now.feet)]
        way, rate = rot.unit(now.offset), _HOMING * self.omega
        over = way * np.clip(np.mean(places, axis=0) @ way, 0, now.offset @ way)
        acceleration = rate * (rate * (over - now.offset) - 2 * now.speed)
        return replace(now, anchor=np.zeros(3), swings=swings), acceleration

    def landing_at_once(self, velocity: Array) -> Swing:
        """For a foot that is in the air already."""
        return Swing(
            np.zeros(3), self._frames(_SLOWEST), _LIFT * self.leg, momentum=velocity * LEVEL
        )

    def advance(
        self, now: Pendulum, acceleration: Array, shares: Array, pace: float
    ) -> tuple[Pendulum, Tracks]:
        """To the next frame. A swing that is the clip's own goes at the clip's `pace`."""
        times = shares[:, None] / self._fps
        offsets = now.offset + now.speed * times + acceleration * times**2 / 2
        feet, tilts = (np.repeat(part[None], len(shares), 0) for part in (now.feet, now.tilts))
        lifts, swings, anchor = np.zeros(feet.shape), {}, now.anchor
        for index, swing in now.swings.items():
            ages = swing.age + shares[:, None] * (1 if swing.lift else pace)
            phase = np.minimum(ages / swing.frames, 1)
            moved = ease(phase, _UPRIGHT, 1 - _UPRIGHT)
            done = (moved - moved[0]) / max(1 - moved[0, 0], 1e-9)
            feet[:, index] += (swing.goal - feet[:, index]) * done
            tilts[:, index] *= 1 - done
            lifts[:, index] = UP * swing.lift * np.sin(np.pi * phase) ** 1.5
            lifts[:, index] += swing.momentum * ages / self._fps * (1 - phase) ** 3
            if phase[-1] < 1:
                swings[index] = replace(swing, age=float(ages[-1, 0]))
            elif swing.catches:
                anchor = swing.goal * LEVEL
        speed, age = now.speed + acceleration / self._fps, now.age + 1 / self._fps
        after = Pendulum(offsets[-1], speed, anchor, feet[-1], tilts[-1], swings, age)
        return after, Tracks(offsets, feet + lifts, tilts)

    def _frames(self, time: float) -> int:
        return max(round(time / self.omega * self._fps), 3)

    def _free(self, now: Pendulum) -> list[int]:
        return [i for i in range(self._count) if not {i, i ^ 1} & now.swings.keys()]

    def _distances(self, now: Pendulum, place: Array) -> Array:
        """(legs,): how much each foot is out of `place`, by its offset and its tilt."""
        return np.asarray(
            rot.length((now.feet - place) * LEVEL) + self._sole * rot.length(now.tilts)
        )

    def _closing(self, now: Pendulum, free: list[int], place: Array) -> dict[int, Swing]:
        """The step that brings the furthest of the `free` feet to `place`, if any is worth it."""
        distances = self._distances(now, place)
        index = max(free, key=lambda i: distances[i], default=None)
        if index is None or distances[index] < _NOWHERE * self.leg / 2:
            return {}
        lift = min(_LIFT * self.leg, _LEAST_LIFT * self.leg + distances[index] / 5)
        return {index: Swing(place, self._frames(_CLOSING), lift)}

    def _pressure(self, now: Pendulum, wanted: Array) -> Array:
        """The nearest point of the support, which runs from the anchor to any other foot."""
        point = now.anchor
        if not now.swings:
            edge = max((now.feet - point) * LEVEL, key=lambda way: float(way @ way))
            point = point + edge * np.clip((wanted - point) @ edge / (edge @ edge + 1e-12), 0, 1)
        away = wanted - point
        return np.asarray(point + away * min(1, self._sole / max(float(rot.length(away)), 1e-12)))

    def _landing(
        self, now: Pendulum, layout: Layout, index: int, growth: float, shortfall: float
    ) -> tuple[float, Array]:
        """Just short of where the capture point will be, once it has run away by `growth`.

        Returns how bad a step that is, by how far it misses that point; and its goal.
        """
        stance = now.feet[index ^ 1] * LEVEL
        away = now.offset + now.speed / self.omega - stance
        length = self._sole + max(float(rot.length(away)) - self._sole, 0) * growth
        short = max(length - shortfall * self.leg, _LEAST_REACH * length)
        goal = self._within(now, layout, index, rot.unit(away) * short, _STRIDE)
        miss = float(rot.length(stance + rot.unit(away) * length - goal))
        # Of two alike, the foot that trails: the other is better placed to stand on.
        return miss + float(layout.ankles[index] @ rot.unit(away)) * _TRAILING_FIRST, goal

    def _within(self, now: Pendulum, layout: Layout, index: int, way: Array, most: float) -> Array:
        """The offset that is `way` from the other foot's, within a stride and never crossed."""
        apart, side = (
            (layout.ankles[index] - layout.ankles[index ^ 1]) * LEVEL,
            self._side(layout, index),
        )
        span = apart + way
        span = span + side * max(min(_GAP * self.leg, apart @ side) - span @ side, 0)
        stance = float(rot.length(apart)) / self.leg
        longest = self.leg * max(min(stance + most, _STRIDE), stance + _GAP)
        span = span * min(1, longest / max(float(rot.length(span)), 1e-9))
        return np.asarray(now.feet[index ^ 1] * LEVEL + span - apart)

    def _side(self, layout: Layout, index: int) -> Array:
        return rot.unit((layout.hips[index] - layout.hips[index ^ 1]) * LEVEL)

    def _braked(self, acceleration: Array, lean: Array, speed: Array) -> Array:
        way = rot.unit(lean)
        if (outward := speed @ way) <= 0:
            return acceleration
        room = max(_LEASH * self.leg - float(rot.length(lean)), outward / self._fps)
        need = outward**2 / (2 * room)
        share = ease(need / EARTH_GRAVITY, *_BRAKING)
        return np.asarray(acceleration - way * (acceleration @ way + need) * share)


def _mixed(ends: tuple[float, float], share: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * share
