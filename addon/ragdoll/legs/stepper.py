"""Which feet step, when, and where to.

The body topples as a pendulum does. It would come to rest over its capture point, which is ahead of
its centre of mass by its speed over `omega`. Once that leaves the soles, a foot must go there.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.rotation import LEVEL, Array
from .build import Build, beyond
from .guide import Guide
from .stance import Destination, Footing, Stance, Step

# Lengths are in legs, and times in `Build.beat`.
_REACH, _STRIDE = 0.52, 1.25  # at most: from the centre to a foot that lands, and between the feet
_STEP_TIME, _LONGER, _QUICKEST = (
    0.85,
    0.35,
    0.7,
)  # of a step; more for each leg of its length; least
_STROLL_TIME, _STROLL = 1.25, 0.55  # of a step that catches no fall; and its most length
_UNDER_WAY = 0.25  # the share of a step that counts as done, for a foot that is already in the air
_SHORT = 0.6  # the share of that reach which legs lose when they cannot keep up
_LIFT, _HIGHER = 0.06, 0.08  # of a step; more for each leg of its length
_TRAIL = (
    0.5  # and a foot's width: by which the centre may have left one behind when the other lands
)
_LATE = 0.85  # the share of a step from which the other foot may leave the ground too
_NARROW = 0.18  # of room between its feet, under which it steps to the side with the near one
_CROSSING, _ACROSS = 0.25, 0.5  # how far past a foot it has to go to cross that; and at most does
_PASSING = 0.3  # by which a foot is then ahead of the other, or behind
_ABREAST = 1.4  # widths of a foot between two that pass
_ASIDE = 0.1  # by which a foot lands to its own side of the capture point
_TIDY, _SQUARE = 0.033, 0.15  # by which its feet may differ from the clip's; and radians
_ROCKING = 0.27  # by which its capture point can leave its place without a step
_LANDING = 0.5  # `Build.brisk`: coming down faster, it needs both feet
_SQUATTING = 0.1  # under its height
_ONWARD = 0.15  # by which it would rather bring the other foot up than take a step back
_LOOSE = 0.06  # over the ground, from which a foot has to be put down
_SHIFT = 0.5  # share of the way from between its feet to one, that it goes before the other lifts
_HOMING = 0.6  # times omega: the rate at which it goes to where it wants to stand
_CATCHING = (
    0.9,
    0.3,
)  # share of the way to the capture point by which a walker's step is moved; a runner's
_FURTHEST = 0.38  # and how far at most


@dataclass(frozen=True)
class Stepper:
    """One frame's decisions. Places are level; a home is where feet would have the centre."""

    build: Build
    stance: Stance
    real: Footing
    guide: Guide
    speed: Array  # beside the guide's, with what the trunk's spin will add
    spin: Array  # of its trunk, beside the guide's
    margin: float  # by which its soles count as larger
    destination: Destination | None
    drift: Array  # the speed that a walker wants beside the guide's

    @property
    def fps(self) -> float:
        return self.guide.course.clip.fps

    @cached_property
    def centre(self) -> Array:
        """As it is to the feet, which the steady acceleration tilts gravity for."""
        return np.asarray((self.real.centre + self.real.felt / self.build.omega**2) * LEVEL)

    @cached_property
    def capture(self) -> Array:
        return np.asarray(self.centre + self.speed / self.build.omega)

    @cached_property
    def offsets(self) -> Array:
        """(legs, 3): of each foot from the guide's."""
        places = np.array([foot.pose.position for foot in self.stance.feet])
        return np.asarray((places - self.guide.ankles.position[0]) * LEVEL)

    @cached_property
    def twists(self) -> Array:
        """(legs,): radians by which each foot is turned from the guide's."""
        turns = np.array([foot.pose.rotation for foot in self.stance.feet])
        return rot.yaw(rot.multiply(turns, rot.inverse(self.guide.ankles.rotation[0])))

    @cached_property
    def turned(self) -> float:
        """And by which the hips are."""
        turn = rot.multiply(self.real.root.rotation, rot.inverse(self.guide.world.rotation[0]))
        return float(rot.yaw(turn))

    @cached_property
    def stretches(self) -> Array:
        """(legs,): the share of its length that each spans."""
        spans = rot.length(self.real.hips - self.real.ankles.position)
        return np.asarray(spans / self.build.lengths)

    @cached_property
    def homes(self) -> Array:
        """(groups, 3)."""
        offsets = [self.offsets[legs].mean(0) for legs in self.build.groups]
        return np.asarray(self.guide.centre * LEVEL + offsets)

    @cached_property
    def planted(self) -> Array:
        """(legs,)."""
        return np.array([foot.step is None for foot in self.stance.feet])

    @cached_property
    def outside(self) -> Array:
        """The way by which the capture point has left what it stands on."""
        down = np.flatnonzero(self.planted & (self.real.gaps < _LOOSE * self.build.unit))
        if not len(down):
            return self.speed
        if self.is_tidy and len(self.build.legs) == 2:  # it would rather step than rock far
            away = self.capture - self.homes.mean(0)
            if rot.length(away) > _ROCKING * self.build.unit:
                return np.asarray(away)
        return beyond(self.capture, self.support(down), self.margin)

    @cached_property
    def is_tidy(self) -> bool:
        """Whether it stands as the clip does, and where it wants to. It gets less fussy."""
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
        """(legs, 3): how far each foot counts as being elsewhere, so that the clip can stand."""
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
        """Beside the guide's."""
        if self.guide.walk.any():
            return self.drift
        if not self.planted.any():
            return np.zeros(3)
        goal = self.guide.centre + self.offsets[self.planted].mean(0)
        if (
            self.guide.is_standing
            and not self.is_tidy
            and not (self.planted.all() and self._is_coming_up)
        ):
            stays = self._staying()
            goal = self.homes[stays] + _SHIFT * self._own[stays]
            if not self.planted.all():
                goal = goal + (self._usual_home(stays) - self.homes[stays]) / 2
        return np.asarray(_HOMING * self.build.omega * (goal - self.centre) * LEVEL)

    def lifted(self, is_alert: bool) -> Stance:
        """The stance, with the steps that begin on this frame."""
        stance, build = self.stance, self.build
        if not self.guide.is_standing:
            is_own = any(foot.step and foot.step.frames for foot in stance.feet)
            legs = np.flatnonzero(self.planted & ~self.guide.stands & (not is_own))
            return self._begun(legs, Step(0))
        swinging = [g for g, legs in enumerate(build.groups) if not self.planted[legs].all()]
        for group in swinging:  # a step that the clip began goes on as its own
            if any(
                not step.frames for leg in build.groups[group] if (step := stance.feet[leg].step)
            ):
                return self._catch(group, _UNDER_WAY)
        if swinging:
            group = swinging[0] ^ 1
            is_due = len(swinging) == 1 and self._is_left_behind(group)
            return self._catch(group) if is_due else stance
        if (self.real.ride - self.real.velocity)[2] > _LANDING * build.brisk:
            return stance
        if self.outside.any():
            return self._catch(self._first()) if is_alert else stance
        stays = self._staying()
        is_loose = self._loose[stays ^ 1]
        is_over = not beyond(self.capture, self.support(build.groups[stays]), self.margin).any()
        if is_loose or (is_over and not self.is_tidy and not self._is_coming_up):
            way = self._usual_home(stays) - self.homes[stays ^ 1]
            frames = _STROLL_TIME * build.beat * self.fps
            step = Step(frames, self._lift(way), crossing=self._crosses(stays ^ 1))
            stance = self._begun(build.groups[stays ^ 1], step)
            steps = stance.steps + bool(rot.length(self._onward(stays)) < _ONWARD * build.unit)
            return replace(stance, last=stays ^ 1, steps=steps)
        bearer = -1 if self.is_tidy else stays
        return stance if bearer == stance.bearer else replace(stance, bearer=bearer)

    def landing(self, group: int, seconds: float, step: Step) -> Array:
        """The offset from the guide for a group that lands in `seconds`."""
        build, omega, stays = self.build, self.build.omega, group ^ 1
        legs, own = build.groups[stays], self._own[group]
        away = beyond(self.capture, self.support(legs), self.margin)
        pivot, turn = self.capture - away, omega * seconds
        later = pivot + away * np.exp(turn)
        there = pivot + (self.centre - pivot) * np.cosh(turn) + self.speed / omega * np.sinh(turn)
        if not self.planted[legs].any():
            later, there = self.capture + self.speed * seconds, self.centre + self.speed * seconds
        if step.is_first:  # a step is worth taking only if it gets somewhere
            way = later - self.homes[stays]
            later = later + rot.unit(way) * max(_ROCKING * build.unit - rot.length(way), 0)
        usual = own + (later if step.is_catch else self._usual_home(stays))
        out = beyond(later, np.array([self._middles[stays], usual]), self.margin)
        catch = later + rot.at_most(own, max(_ASIDE * build.leg, build.width))
        goal = usual + (catch - usual) * ease(float(rot.length(out)), 0, _ASIDE * build.leg)
        reach = max(_REACH * build.leg, float(rot.length(own))) * (
            1 - _SHORT * ease(self.stance.spent, 0, 0.3)
        )
        goal = there + rot.at_most(goal - there, reach)
        stride = _STRIDE * build.leg + float(rot.length(self.speed)) * build.beat / 4
        goal = self._middles[stays] + rot.at_most(goal - self._middles[stays], stride)
        offset, leg = goal - own - self.guide.centre * LEVEL, int(build.groups[group][0])
        place = self.guide.ankles.position[0, leg] + offset
        aside = self.avoiding(leg, place[None], step.crossing)[0]
        return np.asarray(offset + aside * (len(build.legs) == 2))

    def avoiding(self, leg: int, places: Array, crossing: int) -> Array:
        """(places, 3): what keeps a foot clear of its twin: on its own side, or `crossing` by."""
        build, ankles, left = self.build, self.guide.ankles.position[0], self.guide.left
        side, twin, width = build.sides[leg] * left, leg ^ 1, _ABREAST * build.width
        apart, front = places - self.stance.feet[twin].pose.position, rot.cross(left, rot.UP)
        aside, along = apart @ side, apart @ front
        width = min(width, (ankles[leg] - ankles[twin]) @ side)
        if crossing:
            room = _PASSING * build.leg * ease(aside, 2 * abs(width), 0.0)
            ahead = crossing * np.maximum(room - crossing * along, 0) * (room > 0)
            back = np.maximum(-_ACROSS * build.leg - aside, 0)
            return np.asarray(np.outer(ahead, front) + np.outer(back, side))
        least = width - abs(width) * ease(np.abs(along) / build.leg, _PASSING, 2 * _PASSING)
        return np.outer(np.maximum(least - aside, 0), side)

    def clip_landing(self, seconds: float) -> Array:
        """The offset from the guide for a step of the clip that lands in `seconds`."""
        build, lean = self.build, self.centre - self.real.centre * LEVEL
        share = np.interp(rot.length(self.guide.walk) / build.brisk, (0.5, 1), _CATCHING)
        ahead = share * (self.speed - self.drift / 3) / build.omega + lean
        return np.asarray(self.speed * seconds + rot.at_most(ahead, _FURTHEST * build.leg))

    @cached_property
    def _own(self) -> Array:
        """(groups, 3): from between the guide's feet to the middle of its soles."""
        middles = [self.guide.soles[legs, 1:].mean((0, 1)) for legs in self.build.groups]
        return np.asarray((middles - np.mean(middles, 0)) * LEVEL)

    @cached_property
    def _middles(self) -> Array:
        return np.asarray(self.homes + self._own)

    @cached_property
    def _loose(self) -> Array:
        """(groups,): whether a foot of it has no ground."""
        gaps = [self.real.gaps[legs].max() for legs in self.build.groups]
        return np.asarray(np.array(gaps) > _LOOSE * self.build.unit)

    @property
    def _is_coming_up(self) -> bool:
        """It straightens up before it tidies its feet."""
        height = self.guide.centre[2] + self.stance.level - self.stance.sink
        is_low = self.real.centre[2] < height - _SQUATTING * self.build.leg
        return bool(is_low and self.real.velocity[2] > self.real.ride[2])

    def _staying(self) -> int:
        """The group that bears it while the other steps."""
        for group, legs in enumerate(self.build.groups):
            if not self.planted[legs].all():
                return group ^ 1
        build, goal = self.build, self.destination.place if self.destination else self.capture
        costs = rot.length((self.homes - goal) * LEVEL)
        costs += [0.3 * build.leg * np.abs(self.twists[legs]).mean() for legs in build.groups]
        costs += self._loose * build.leg
        costs[self.stance.last] -= (self.stance.last >= 0) * _ONWARD * build.unit
        costs[self.stance.bearer] -= (self.stance.bearer >= 0) * _STROLL * build.leg
        return int(costs.argmin())

    def _onward(self, stays: int) -> Array:
        way = 0 if self.destination is None else self.destination.place - self.homes[stays]
        return rot.at_most(way * LEVEL, _STROLL * self.build.leg)

    def _usual_home(self, stays: int) -> Array:
        return np.asarray(self.homes[stays] + self._onward(stays))

    def _first(self) -> int:
        """The group to catch it with: the one that is behind, unless it would have to cross."""
        if len(loose := np.flatnonzero(self._loose)) == 1:
            return int(loose[0])
        if self.stance.last >= 0 and not self.stance.steps:
            return self.stance.last ^ 1
        costs = self._middles @ rot.unit(self.outside)
        is_narrow = np.ptp(costs) < _NARROW * self.build.unit + _ABREAST * self.build.width
        aside = rot.unit(self.outside) @ self.guide.left
        if (
            len(self.build.legs) == 2
            and is_narrow
            and abs(aside) > 0.7
            and not self._crosses(int(costs.argmin()))
        ):
            return int(costs.argmax())
        return int(costs.argmin())

    def _crosses(self, group: int) -> int:
        """1 if it has to pass in front of the other leg to get there, -1 behind, and else 0."""
        build, left = self.build, self.guide.left
        side, front = build.sides[group] * left, rot.cross(left, rot.UP)
        if len(build.legs) > 2:  # a diagonal pair always has a leg on the far side
            return int(abs(self.speed @ left) > _CROSSING * build.brisk / 2)
        apart = (self._middles[group] - self._middles[group ^ 1]) / build.leg
        if apart @ side < 0:  # it is crossed already, and goes back the way that it came
            return 1 if apart @ front > 0 else -1
        across = (self._middles[group ^ 1] - self.capture) @ side
        if (
            across < _CROSSING * build.unit
            or build.width > _PASSING * build.leg
            or -self.speed @ side < rot.length(self.speed) / 2
        ):
            return 0
        return 1 if (apart + rot.unit(self.speed)) @ front > -0.4 else -1

    def _catch(self, group: int, done: float = 0.0) -> Stance:
        build, legs, crossing = self.build, self.build.groups[group], self._crosses(group)
        is_first = self.is_tidy
        way = self.landing(
            group, build.beat, Step(0, is_catch=True, crossing=crossing, is_first=is_first)
        ) - self.offsets[legs].mean(0)
        seconds = (_STEP_TIME + _LONGER * min(float(rot.length(way)) / build.leg, 1)) * build.beat
        behind = (self.centre - self._middles[group ^ 1]) @ rot.unit(self.speed)
        hurried = (_TRAIL * build.leg + build.width - behind) / (
            float(rot.length(self.speed)) + 1e-9
        )
        seconds = max(min(seconds, hurried), _QUICKEST * build.beat)
        frames = seconds * self.fps
        step = Step(
            frames,
            self._lift(way) * (1 - 2 * done),
            done * frames,
            None,
            not done,
            crossing,
            is_first,
        )
        return replace(self._begun(legs, step), last=group, steps=0)

    def _lift(self, way: Array) -> float:
        return (_LIFT + _HIGHER * min(float(rot.length(way)) / self.build.leg, 1)) * self.build.unit

    def _is_left_behind(self, group: int) -> bool:
        """Then it does not wait for the other to land."""
        legs, step = (
            self.build.groups[group],
            self.stance.feet[self.build.groups[group ^ 1][0]].step,
        )
        real, is_late = self.real, step is not None and step.age > _LATE * step.frames
        is_fast = rot.length(self.speed) > self.build.brisk / 2
        is_off = (
            real.gaps[legs].min() > _LOOSE * self.build.unit / 3
            or self.stretches[legs].min() > 0.99
        )
        return bool(is_late and is_fast and is_off)

    def _begun(self, legs: Array, step: Step) -> Stance:
        feet = (replace(f, step=step) if i in legs else f for i, f in enumerate(self.stance.feet))
        return replace(self.stance, feet=tuple(feet), bearer=-1)
