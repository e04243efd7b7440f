"""A light push rocks the body over its feet. A hard one makes it step, and carry on from there.

The steps are worked out in `control/pendulum.py`; this feeds it, and poses the legs from it.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..control.barrier import Barrier, barrier_met
from ..control.behaviour import NEARLY, Needs, Reflex
from ..control.intent import Intent
from ..control.legwork import LegPosture, Legwork
from ..control.pendulum import Layout, Pendulum, Stepper
from ..control.senses import Senses
from ..fitting.gait import standing, travel
from ..fitting.limbs import anatomy_of
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import Character, Mode, Shot
from ..model.take import Contact

_FELT = 2e-3  # metres a second, in one frame: a smaller push is left to the muscles
_ABLE = 0.6  # the strength that it takes
_UPRIGHT = 0.55  # legs from ankle up to hip: under that it sits, kneels or lies
_SLACK = 0.03  # sizes by which the real body may be off the pendulum's while it touches something
_LOST = (1.0, 0.3)  # the haste that floors the sure-footed, and the clumsy
_STAGGERING = 0.05  # the haste from which a step is worth telling of
_SHOVE = 0.2  # the haste of a push that starts a new stagger, and of a side step
_PULL = 1.2  # weights: the pendulum has yielded already, and the root must keep up with it
_HIGHEST, _DEEPEST = 0.28, 0.7  # legs: a step up is onto a wall from here, and down into thin air
_EVEN = 0.01  # legs between the heights of its feet that the clip cannot go on from by itself


@dataclass(frozen=True)
class Stagger:
    pendulum: Pendulum
    posture: LegPosture
    is_homing: bool = False  # whether it steps to known places, and the pendulum has no say
    barrier: Barrier | None = None


class Balance(Reflex[Stagger]):
    switch = "balance"

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._legs = legs = self.anatomy.legs
        self._lengths = np.array([leg.length for leg in legs])
        self._stepper = Stepper(float(self._lengths.mean()), len(legs), self.fps)
        self._legwork = Legwork(self.anatomy, self._stepper, self.fps)
        self._stepping = [0, *(body for leg in legs for body in (*leg.segments, leg.foot))]
        self._free = [*self._stepping, *self.anatomy.trunk, *self.anatomy.neck]

    @classmethod
    def suits(cls, character: Character) -> bool:
        """Halt has it take the steps."""
        reflexes = character.reflexes
        return bool((reflexes.balance.any() or reflexes.halt.any()) and cls.fits(character))

    @classmethod
    def needs(cls, character: Character) -> Needs:
        feet = frozenset(leg.foot for leg in anatomy_of(character).legs)
        return Needs(feet, room=(2.0, 1.0, 1.0))

    def step(self, state: Stagger | None, senses: Senses, intent: Intent) -> Stagger | None:
        stepper, is_on = self._stepper, self.is_on(senses.frame)
        walls = self._walls(state, senses, intent) if is_on or state else []
        stopped = sum((wall.impulse for wall in walls), np.zeros(3)) / self.character.mass
        push = (intent.push - stopped + intent.lurch) * LEVEL
        push *= is_on and rot.length(push) > _FELT
        if not (state or push.any() or walls or intent.is_handed_over):
            return None
        if not (self._is_able(senses, intent) and (seen := self._look(intent))):
            if state:
                intent.onward = Pose(state.pendulum.offset, rot.IDENTITY)
            return None
        _, feet, layout = seen
        if intent.is_handed_over:
            state = self._taken_over(senses, intent, feet[0])
        state = state or Stagger(stepper.still(), self._legwork.upright())
        is_homing = state.is_homing and (intent.is_handed_over or stepper.haste(push) < _SHOVE)
        now = self._pushed(state.pendulum, push, walls, senses, intent)
        now = self._with_stuck_feet(now, senses, intent, layout)
        planned, acceleration = self._plan(now, layout, is_homing, senses.frame)
        barrier = None
        if not (is_homing or travel(intent.course).any()):
            barrier = state.barrier or barrier_met(senses, self.anatomy, layout, now.speed)
        if barrier:
            planned = barrier.holding(planned)
            acceleration = barrier.bearing(planned, acceleration)
        planned = self._onto_the_ground(planned, layout, senses, intent)
        after, tracks = stepper.advance(planned, acceleration, intent.shares, intent.course.pace)
        posture = self._legwork.pose(state.posture, after, tracks, *seen, senses, intent)
        if not senses.blows:
            intent.muscles.pull = max(intent.muscles.pull, _PULL)
        if not is_homing:
            self._totter(now, after, senses, intent)
        return self._onward(Stagger(after, posture, is_homing, barrier), senses, intent)

    def _is_able(self, senses: Senses, intent: Intent) -> bool:
        muscles, modes = intent.muscles, self.character.controls.mode[senses.frame, self._free]
        is_strong = muscles.strength * muscles.body_strength[self._stepping].min() > _ABLE
        is_up = intent.rejoined == 1 and not intent.is_getting_up
        return bool(is_strong and is_up and (modes == Mode.MOTOR).all())

    def _look(self, intent: Intent) -> tuple[Pose, Pose, Layout] | None:
        """The clip's bodies and feet on each step, and its layout; or None if it does not stand."""
        course = intent.course
        world = course.poses(intent.steps)
        feet = Pose.join([leg.end_in(world)[:, None] for leg in self._legs], axis=1)
        feet.position[..., 2] += intent.raised
        world.position[:] += intent.target.position[:, :1] - world.position[:, :1]
        hips, ankles = world.position[0, [leg.hip for leg in self._legs]], feet.position[0]
        if not ((hips - ankles)[:, 2] > _UPRIGHT * self._lengths).any():
            return None
        return world, feet, Layout(hips, ankles, course.clip.derived(standing)[course.row :])

    def _totter(self, now: Pendulum, after: Pendulum, senses: Senses, intent: Intent) -> None:
        haste = self._stepper.haste(after.speed)
        intent.haste += rot.unit(after.speed) * haste
        if (share := haste / np.interp(self._clumsiness(senses.frame), (0, 1), _LOST)) > 1:
            intent.lose_balance()
        elif share > NEARLY:
            intent.tell("rocked", value=float(share))
        for index in after.swings.keys() - now.swings.keys() if haste > _STAGGERING else ():
            intent.tell("stepped", self._legs[index].foot, value=after.age)

    def _clumsiness(self, frame: int) -> float:
        return float(self.character.reflexes.clumsiness[frame])

    def _walls(self, state: Stagger | None, senses: Senses, intent: Intent) -> list[Contact]:
        """What it runs into can stop it, but does not send it back."""
        is_stopping = intent.is_handed_over or (state and state.is_homing)
        return [
            blow
            for blow in senses.blows
            if blow.other in senses.surroundings.fixed
            or (is_stopping and senses.velocity @ blow.normal < _FELT)
        ]

    def _taken_over(self, senses: Senses, intent: Intent, feet: Pose) -> Stagger:
        """Start from where the body and its feet really are."""
        root, last = intent.target.position[:, 0], senses.course
        actual = Pose.join([leg.end_in(senses.pose)[None] for leg in self._legs])
        offset = (senses.pose.position[0] - root[0]) * LEVEL
        speed = (
            senses.pose.position[0] - senses.last_pose.position[0] - root[-1] + root[0]
        ) * LEVEL
        speed *= self.fps
        tilts = rot.to_vector(rot.multiply(actual.rotation, rot.inverse(feet.rotation)))
        swings, is_stopping = {}, not travel(intent.course).any()
        if is_stopping:  # any faster, and it would overshoot
            way = -rot.unit(offset)
            speed = way * np.clip(speed @ way, 0, 2 * self._stepper.omega * rot.length(offset))
            for index in np.flatnonzero(~last.clip.derived(standing)[last.row]).tolist():
                move = actual.position[index] - self._legs[index].end_in(senses.last_pose).position
                swings[index] = self._stepper.landing_at_once(move * self.fps)
        pendulum = Pendulum(
            offset, speed, 0 * offset, actual.position - feet.position, tilts, swings
        )
        return Stagger(pendulum, self._legwork.upright(), is_stopping)

    def _pushed(
        self, now: Pendulum, push: Array, walls: list[Contact], senses: Senses, intent: Intent
    ) -> Pendulum:
        root, offset, speed = intent.target.position[:, 0], now.offset, now.speed + push
        for wall in walls:
            away = rot.unit(wall.normal * LEVEL)
            speed = speed - away * min((speed + (root[-1] - root[0]) * self.fps) @ away, 0)
        intent.jolted[0] |= (speed != now.speed).any()  # what pushed it supplies that speed
        if senses.blows:  # it must not lose the real body to what that touches
            apart = (senses.pose.position[0] - root[0] - offset) * LEVEL
            offset = offset + rot.unit(apart) * max(rot.length(apart) - _SLACK * self.size, 0)
        age = now.age * (self._stepper.haste(push) < _SHOVE)
        return replace(now, offset=offset, speed=speed, age=age)

    def _with_stuck_feet(
        self, now: Pendulum, senses: Senses, intent: Intent, layout: Layout
    ) -> Pendulum:
        """A foot that has come down short of its place, against something, is to stay there."""
        feet, anchor = now.feet.copy(), now.anchor
        for index, leg in enumerate(self._legs):
            for contact in senses.contacts:
                is_stuck = (
                    contact.is_wall and contact.body in leg.bodies and index not in now.swings
                )
                if is_stuck and layout.stands[0, index] and leg.hip not in intent.foot_shifts:
                    way = rot.unit(contact.normal * LEVEL)
                    miss = leg.end_in(senses.pose).position - layout.ankles[index] - feet[index]
                    shift = way * max(miss @ way - _EVEN * leg.length, 0)
                    feet[index], anchor = feet[index] + shift, anchor + shift
        return replace(now, anchor=anchor, feet=feet)

    def _plan(
        self, now: Pendulum, layout: Layout, is_homing: bool, frame: int
    ) -> tuple[Pendulum, Array]:
        stepper = self._stepper
        if not stepper.is_walking(layout):
            return (
                stepper.go_home(now, layout)
                if is_homing
                else stepper.stand(now, layout, self._clumsiness(frame))
            )
        if is_homing:  # the speed that coasts to its mark, but no more than a side step's
            back = -now.offset * min(
                stepper.omega, _SHOVE / max(self._stepper.haste(now.offset), 1e-9)
            )
            now = replace(now, speed=(now.speed + back) / 2)
        return stepper.walk(now, layout, self._clumsiness(frame))

    def _onto_the_ground(
        self, now: Pendulum, layout: Layout, senses: Senses, intent: Intent
    ) -> Pendulum:
        """Each foot lands as high over the ground as the clip has it."""
        swings = dict(now.swings)
        if not (lifted := [index for index, swing in swings.items() if not swing.is_committed]):
            return now
        places = layout.ankles[lifted]
        for place, index in zip(places, lifted, strict=True):
            ahead = intent.course.ahead(round(swings[index].frames - swings[index].age) + 1)
            track = self._legs[index].end_in(ahead).position
            place += track[-1] - track[0]  # the clip carries the foot on until it lands
        places[:, 2] = layout.hips[lifted, 2]
        goals = places + np.array([swings[index].goal for index in lifted]) * LEVEL
        heights = senses.ground.under(np.array([places, goals]), senses.frame).height.T.tolist()
        for index, place, (here, there) in zip(lifted, places, heights, strict=True):
            swing, length = swings[index], self._lengths[index]
            rise = there - here if place[2] - here < 2 * length else 0.0
            if rise < -_DEEPEST * length:
                intent.lose_balance(is_certain=True)
            rise = rise if -_DEEPEST < rise / length < _HIGHEST else now.feet[index ^ 1, 2]
            swings[index] = replace(swing, goal=swing.goal * LEVEL + UP * rise)
        return replace(now, swings=swings)

    def _onward(self, state: Stagger, senses: Senses, intent: Intent) -> Stagger | None:
        """Once it stands as the clip does, the clip goes on from there; or it steps back."""
        now, reflexes, leg = state.pendulum, self.character.reflexes, self._stepper.leg
        if not self._stepper.is_settled(now):
            return state
        goes_back = reflexes.return_to_mark[senses.frame] or self.character.loop
        if goes_back and rot.length(now.anchor) > _EVEN * leg:
            return replace(state, is_homing=True)
        rise, omega = float(now.feet[:, 2].min()), self._stepper.omega
        level = state.posture.sink._replace(value=state.posture.sink.value + rise)
        is_even = np.ptp(now.feet[:, 2]) < _EVEN * leg or reflexes.terrain[senses.frame]
        if not (
            is_even
            and level.is_within(_EVEN * leg / 50, omega)
            and state.posture.heels.is_within(_EVEN / 10, omega)
        ):
            return state
        if now.anchor.any() or rise:
            intent.onward = Pose(now.anchor + UP * rise, rot.IDENTITY)
        return None
