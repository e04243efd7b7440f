"""Where a body is over its feet, and where it wants to be.

It topples as a pendulum does. It would come to rest over its capture point, which is ahead of its
centre of mass by its speed over `omega`. Once that leaves the soles, a foot must go there.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import LEVEL, Array
from .build import Build, beyond
from .guide import Guide
from .stance import Destination, Footing, Stance

# Lengths are in legs.
_STROLL = 0.55  # the longest step that catches no fall
_TIDY, _SQUARE = 0.033, 0.15  # how far the feet may be from the clip's: in legs; in radians
ROCKING = 0.27  # how far the capture point can move without a step
_SQUATTING = 0.1  # a body this far below its height stands up before it tidies its feet
ONWARD = 0.15  # the bias toward bringing the other foot up, rather than taking a step back
LOOSE = 0.06  # the height over the ground from which a foot has to be put down
_SHIFT = 0.5  # share of the way onto one foot that the weight goes before the other foot lifts
_HOMING = 0.72  # times omega: the rate at which the body moves to where it wants to stand


@dataclass(frozen=True)
class Stepper:
    """One frame's decisions. Places are level. A foot's home is where it would put the centre."""

    build: Build
    stance: Stance
    real: Footing
    guide: Guide
    speed: Array  # relative to the guide's, with what the trunk's spin will add
    spin: Array  # of the trunk, relative to the guide's
    margin: float  # by which the soles count as larger
    destination: Destination | None
    drift: Array  # the speed that a walker wants, relative to the guide's

    @property
    def fps(self) -> float:
        return self.guide.course.clip.fps

    @cached_property
    def lean(self) -> Array:
        """How far a steady acceleration, by tilting gravity, seems to shift the centre of mass."""
        return np.asarray(self.real.felt * LEVEL / self.build.omega**2)

    @cached_property
    def centre(self) -> Array:
        return np.asarray(self.real.centre * LEVEL + self.lean)

    @cached_property
    def capture(self) -> Array:
        return np.asarray(self.centre + self.speed / self.build.omega)

    @cached_property
    def offsets(self) -> Array:
        """(legs, 3): the level offset of each foot from the guide's."""
        places = np.array([foot.pose.position for foot in self.stance.feet])
        return np.asarray((places - self.guide.ankles.position[0]) * LEVEL)

    @cached_property
    def twists(self) -> Array:
        """(legs,): radians by which each foot is turned from the guide's."""
        turns = np.array([foot.pose.rotation for foot in self.stance.feet])
        return rot.yaw(rot.multiply(turns, rot.inverse(self.guide.ankles.rotation[0])))

    @cached_property
    def turned(self) -> float:
        """Radians by which the hips are turned from the guide's."""
        turn = rot.multiply(self.real.root.rotation, rot.inverse(self.guide.world.rotation[0]))
        return float(rot.yaw(turn))

    @cached_property
    def stretches(self) -> Array:
        """(legs,): the share of its length that each spans."""
        spans = rot.length(self.real.hips - self.real.ankles.position)
        return np.asarray(spans / self.build.lengths)

    @cached_property
    def homes(self) -> Array:
        """(groups, 3): where the centre of mass would be in the clip's pose on each group."""
        offsets = [self.offsets[legs].mean(0) for legs in self.build.groups]
        return np.asarray(self.guide.centre * LEVEL + offsets)

    @cached_property
    def planted(self) -> Array:
        """(legs,): whether each foot is planted."""
        return np.array([foot.step is None for foot in self.stance.feet])

    @cached_property
    def outside(self) -> Array:
        """The vector from the planted soles to the capture point; zero if that is within them."""
        down = np.flatnonzero(self.planted & (self.real.gaps < LOOSE * self.build.unit))
        if not len(down):
            return self.speed
        if self.is_tidy and len(self.build.legs) == 2:  # better to step than to rock far
            away = self.capture - self.homes.mean(0)
            if rot.length(away) > ROCKING * self.build.unit:
                return np.asarray(away)
        return beyond(self.capture, self.support(down), self.margin)

    @cached_property
    def is_tidy(self) -> bool:
        """Whether the feet stand as in the clip, at the destination. Each step relaxes the test."""
        home, patience = self.offsets.mean(0), 1 + max(self.stance.steps - 1, 0) ** 2 / 2
        room = _TIDY * self.build.unit * patience
        away = 0 if self.destination is None else self.destination.place - self.homes.mean(0)
        return bool(
            self.planted.all()
            and rot.length(self.offsets - home).max() < room
            and np.abs(self.twists).max() < _SQUARE * patience
            and rot.length(away * LEVEL) < room
        )

    @cached_property
    def excuses(self) -> Array:
        """(legs, 3): a shift that each sole counts as having, so that the clip's pose balances."""
        guide = self.guide
        if guide.is_standing:
            return np.tile(
                beyond(guide.centre, guide.soles, self.margin / 2), (len(guide.soles), 1)
            )
        return np.asarray((guide.centre - guide.soles[:, 1:].mean(1)) * LEVEL)

    def support(self, legs: Array) -> Array:
        """The soles of some `legs`, stretched inward: people step before they are over a foot."""
        soles = self.real.soles[legs] + self.excuses[legs, None]
        home = self.guide.centre + self.offsets[legs].mean(0)
        inward = home + _SHIFT * (soles.mean((0, 1)) - home)
        return np.concatenate([soles.reshape(-1, 3), [inward]])

    def wanted_speed(self) -> Array:
        """The level velocity that the body wants, relative to the guide's."""
        if self.guide.walk.any():
            return self.drift
        if not self.planted.any():
            return np.zeros(3)
        goal = self.guide.centre + self.offsets[self.planted].mean(0)
        if (
            self.guide.is_standing
            and not self.is_tidy
            and not (self.planted.all() and self.is_coming_up)
        ):
            stays = self.staying()
            goal = self.homes[stays] + _SHIFT * self.own[stays]
            if not self.planted.all():
                goal = goal + (self.usual_home(stays) - self.homes[stays]) / 2
        return np.asarray(_HOMING * self.build.omega * (goal - self.centre) * LEVEL)

    @cached_property
    def own(self) -> Array:
        """(groups, 3): from the middle of all the guide's soles to the middle of each group's."""
        middles = [self.guide.soles[legs, 1:].mean((0, 1)) for legs in self.build.groups]
        return np.asarray((middles - np.mean(middles, 0)) * LEVEL)

    @cached_property
    def middles(self) -> Array:
        return np.asarray(self.homes + self.own)

    @cached_property
    def loose(self) -> Array:
        """(groups,): whether a foot of the group is off the ground."""
        gaps = [self.real.gaps[legs].max() for legs in self.build.groups]
        return np.asarray(np.array(gaps) > LOOSE * self.build.unit)

    @property
    def is_coming_up(self) -> bool:
        """Whether the body is rising from a squat, which it does before it tidies its feet."""
        height = self.guide.centre[2] + self.stance.level - self.stance.sink
        is_low = self.real.centre[2] < height - _SQUATTING * self.build.leg
        return bool(is_low and self.real.velocity[2] > self.real.ride[2])

    def staying(self) -> int:
        """The group of legs that bears the body while the other steps."""
        for group, legs in enumerate(self.build.groups):
            if not self.planted[legs].all():
                return group ^ 1
        build, goal = self.build, self.destination.place if self.destination else self.capture
        costs = rot.length((self.homes - goal) * LEVEL)
        costs += [0.3 * build.leg * np.abs(self.twists[legs]).mean() for legs in build.groups]
        costs += self.loose * build.leg
        costs[self.stance.last] -= (self.stance.last >= 0) * ONWARD * build.unit
        costs[self.stance.bearer] -= (self.stance.bearer >= 0) * _STROLL * build.leg
        return int(costs.argmin())

    def onward(self, stays: int) -> Array:
        way = 0 if self.destination is None else self.destination.place - self.homes[stays]
        return rot.at_most(way * LEVEL, _STROLL * self.build.leg)

    def usual_home(self, stays: int) -> Array:
        return np.asarray(self.homes[stays] + self.onward(stays))
