"""A disturbed character stands on its own feet, steps, lands or falls. `legs/` says how."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..control.behaviour import Needs, Reflex, Stage
from ..control.disturbance import Disturbance, can_balance
from ..control.footing import feel, stand_in_floor
from ..control.intent import Intent
from ..control.legwork import Legwork
from ..control.phase import UPRIGHT, Phase
from ..control.requests import Joints, Play, Requests
from ..control.senses import Senses
from ..control.support import Aim, Help, bearing, support
from ..fitting.gait import travel
from ..legs import outcome, pelvis
from ..legs.build import Build
from ..legs.feet import Feet, as_they_are
from ..legs.guide import Guide
from ..legs.lifting import lifted
from ..legs.stance import Destination, Stance
from ..legs.stepper import Stepper
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import Character, Shot
from ..planning.courses import fit_of, level_course

# Speeds are in `Build.brisk`.
_REACTION = (0.0, 0.25)  # seconds until the sure-footed, and the clumsy, step after a light push
_DOZING, _WAKING = 0.5, (0.05, 0.3)  # the share of braking at first; seconds over which that grows
_FEELING = 0.25  # seconds that it takes to lean against a steady force
_PUSH_TIME = 0.4  # seconds after which a push is nine tenths forgotten
_SPIN = 0.5  # the share of the trunk's spin that ends up as speed
_HOMING = 0.2  # the speed at which a walker drifts back to its mark
_SLOWLY = 0.2  # a body that touches ground and sinks slower than this has landed
_SETTING_OFF = 0.7  # the least share of its stride with which a walker sets off
_SETTLING = 0.45  # seconds in which the root's motor takes over again


@dataclass(frozen=True)
class Stagger:
    stance: Stance
    floor: float | None  # the height of the clip's floor, where the scene has none
    felt: Array = field(default_factory=lambda: np.zeros(3))  # see `Footing`
    velocity: Array = field(default_factory=lambda: np.zeros(3))  # expected on the next frame
    acceleration: Array = field(default_factory=lambda: np.zeros(3))  # planned on the last frame
    pushed: Array = field(default_factory=lambda: np.zeros(3))  # speed from recent pushes; fades
    stranded: float = 0.0  # seconds of touching something while no foot bears weight


class Balance(Reflex[Stagger]):
    switch, stage, phases = "balance", Stage.STEPS, UPRIGHT

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._build = Build(character)
        self._disturbance = Disturbance(self._build, shot)
        self._may_fall = np.isfinite(character.directions.knock_down_speed)

    @classmethod
    def suits(cls, character: Character) -> bool:
        """Halt needs Balance too, for the steps with which a character stops and sets off."""
        reflexes = character.reflexes
        return bool((reflexes.balance.any() or reflexes.halt.any()) and cls.fits(character))

    @classmethod
    def needs(cls, character: Character) -> Needs:
        feet = frozenset(leg.foot for leg in character.bodies.anatomy.legs)
        return Needs(feet, room=(2.0, 1.0, 1.0))

    def wakes(self, senses: Senses) -> bool:
        return self.is_on(senses.frame) and self._disturbance.is_in_the_scene(senses)

    def step(
        self, state: Stagger | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Stagger | None:
        is_felt = self.is_on(senses.frame) and self._disturbance.is_felt(senses, intent)
        is_disturbed = intent.is_unsettled or is_felt
        if not (state or (is_disturbed and can_balance(senses, intent))):
            return None
        stepper, state = self._look(state, senses, intent)
        is_aloft = self._is_aloft(stepper, state, senses)
        stepper = stepper if is_aloft else self._stepped(stepper, senses, ask)
        state = self._move(stepper, state, is_aloft, senses, intent, ask)
        if is_aloft:  # a walker lands on both feet
            ask.is_lost = bool(stepper.guide.walk.any() and not stepper.guide.is_running)
        else:
            ask.is_lost = outcome.is_lost(stepper)
            if verdict := outcome.fall(stepper, intent.crouch[1], state.stranded):
                ask.fall, ask.is_fall_certain = "", verdict > 1 or intent.muscles.strength < 1
        course, is_busy = intent.course.next(), is_disturbed or is_aloft or intent.crouch.any()
        if not can_balance(senses, intent) or (not is_busy and outcome.is_calm(stepper)):
            move = outcome.resting_place(stepper, level_course(intent.course))
            course = replace(course, playhead=round(course.playhead))
            ask.then_play = Play(course.moved(move) if move else course, _SETTLING)
            ask.phase = Phase.ANIMATED
            return None
        pace = 1.0 if self.character.loop else outcome.pace(stepper, is_aloft)
        ask.then_play = Play(replace(course, pace=pace))
        ask.phase = Phase.AIRBORNE if is_aloft else Phase.STAGGERING
        return state

    def _look(
        self, last: Stagger | None, senses: Senses, intent: Intent
    ) -> tuple[Stepper, Stagger]:
        """Measure the real body and its feet against the clip, and update the state."""
        build, frame, course = self._build, senses.frame, level_course(intent.course)
        state = last or Stagger(Stance((), 0.0), stand_in_floor(senses, course))
        stance, velocity = state.stance, senses.velocity + state.acceleration / (2 * self.fps)
        steady = self._disturbance.steady(senses, intent, (velocity - state.velocity) * bool(last))
        felt = state.felt + (steady - state.felt) * min(1 / (_FEELING * self.fps), 1)
        velocity = velocity + sum(hit.impulse for hit in intent.hits) / self.character.mass
        real = feel(senses, build, velocity, felt, state.floor)
        if intent.lead_in and (walk := travel(course)).any():
            share = np.clip(velocity @ walk / (walk @ walk), _SETTING_OFF, 1)
            stance = replace(stance, stride=float(share))
        guide = Guide.of(course, build, real.centre, stance, intent.steps)
        if not (guide.is_standing or fit_of(intent.course.clip)):  # the clip has its own ground
            real = replace(real, ride=0 * real.ride)
        if not (last or guide.is_standing):  # since mid-frame the body has moved as its clip did
            current = velocity + guide.velocity + real.ride - senses.clip_velocity
            real = replace(real, velocity=current)
        if not last or intent.lead_in:
            feet = as_they_are(build, real, guide)
            stance = replace(stance, feet=feet, level=outcome.level(real, guide, build))

        was_aloft, pushed = senses.phase == Phase.AIRBORNE, state.pushed + intent.push
        own = guide.walk if was_aloft else guide.velocity  # in the air its clip has waited
        speed = (real.velocity - real.ride - own) * LEVEL
        clumsiness = self.character.reflexes.clumsiness[frame]
        if self._may_fall[frame]:
            most = np.inf if self._disturbance.is_crashing(senses) else rot.length(pushed)
            shock = float(min(rot.length(speed), most))
            stance = outcome.shaken(stance, shock, clumsiness, build, self.fps)
        spin = guide.spin_beside(senses.spins, [0, self.anatomy.chest]).mean(0)
        speed += _SPIN * build.inertia * rot.cross(spin, UP) / (self.character.mass * build.tall)
        destination = self._destination(senses, intent)
        drift = guide.walk * (intent.stride - (1 if was_aloft else course.pace * guide.stride))
        if destination and guide.walk.any():
            drift += rot.at_most((destination.place - real.centre) * LEVEL, _HOMING * build.brisk)
        margin = self._help(frame, speed).margin
        stepper = Stepper(build, stance, real, guide, speed, spin, margin, destination, drift)
        pushed = pushed * 0.1 ** (1 / (_PUSH_TIME * self.fps))
        return stepper, replace(state, felt=felt, velocity=real.velocity, pushed=pushed)

    def _is_aloft(self, stepper: Stepper, state: Stagger, senses: Senses) -> bool:
        real, was_aloft = stepper.real, senses.phase == Phase.AIRBORNE
        is_held_up = _touching(stepper).any() or senses.is_borne
        if state.floor is None and (was_aloft or not is_held_up):
            soon = real.centre[2] + min(real.velocity[2], 0) / self.fps
            height = soon - senses.floor
            is_stopped = senses.is_borne and real.velocity[2] > -_SLOWLY * self._build.brisk
            if not is_stopped and outcome.is_too_high(stepper, height):
                return True
        return was_aloft and not is_held_up

    def _stepped(self, stepper: Stepper, senses: Senses, ask: Requests) -> Stepper:
        """`stepper`, updated for the feet that land or lift on this frame."""
        build, real, guide, last = self._build, stepper.real, stepper.guide, stepper.stance
        if senses.phase == Phase.AIRBORNE:
            feet = as_they_are(build, real, guide, _touching(stepper))
            stance = replace(last, feet=feet, level=outcome.level(real, guide, build))
            return replace(stepper, stance=stance)
        delay = np.interp(self.character.reflexes.clumsiness[senses.frame], (0, 1), _REACTION)
        delay *= ease(float(rot.length(stepper.speed)), build.brisk, 0)
        stance = lifted(stepper, is_alert=last.age >= delay)
        leg = build.groups[stance.last][0]
        if (step := stance.feet[leg].step) and step.is_catch and not last.feet[leg].step:
            ask.tell("stepped", build.feet[leg], value=stance.age)
        return stepper if stance is last else replace(stepper, stance=stance)

    def _move(
        self,
        stepper: Stepper,
        state: Stagger,
        is_aloft: bool,
        senses: Senses,
        intent: Intent,
        ask: Requests,
    ) -> Stagger:
        guide, last, strength = stepper.guide, stepper.stance, intent.muscles.strength
        shares, crouch = intent.shares[:, None], intent.crouch[1]
        ways = Feet(stepper, senses.ground, senses.frame, shares, state.floor)
        feet, tracks = ways.moved(is_aloft)
        for leg, shift in intent.foot_shifts.items():
            tracks.position[:, leg] += shift
        stance = pelvis.moved(stepper, feet, tracks, strength, is_aloft)
        turns = pelvis.turns(stepper, stance, shares, float(rot.length(state.pushed)))
        root = rot.multiply(turns, intent.target.rotation[:, 0])
        ask.rotations = Joints([0], root[:, None])

        alertness = _DOZING + (1 - _DOZING) * (intent.is_unsettled or ease(last.age, *_WAKING))
        is_spared = not (self._may_fall[senses.frame] or is_aloft or strength < 1)
        aim = Aim(
            guide.centre[2] + stance.level - stance.sink - crouch,
            rot.to_vector(rot.multiply(root[0], rot.inverse(senses.pose.rotation[0]))),
            strength,
            alertness * (intent.stride if guide.is_standing else 1),
            is_aloft,
            outcome.peril(stepper, crouch) if is_spared else 0.0,
            is_pressed=state.floor is None and not guide.is_running,
        )
        given = self._help(senses.frame, stepper.speed)
        ask.support, acceleration = support(stepper, senses, aim, given, intent.steps)
        if given.is_spared or aim.rescue > 0.5:
            ask.tell("spared")
        legwork = Legwork(stepper, senses, intent, ask)
        bases = legwork.bases(acceleration, aim.height, root if is_aloft else None)
        bears = bearing(stepper, stepper.planted & (not is_aloft))[0]
        legwork.pose(feet, tracks, bases, bears)

        is_stranded = bool(senses.contacts) and guide.stands.any() and not bears.any()
        return replace(
            state,
            stance=replace(stance, stride=outcome.stride(stepper), age=last.age + 1 / self.fps),
            velocity=state.velocity + acceleration / self.fps,
            acceleration=acceleration,
            stranded=(state.stranded + 1 / self.fps) * is_stranded,
        )

    def _help(self, frame: int, speed: Array) -> Help:
        clumsiness = self.character.reflexes.clumsiness[frame]
        return Help.given(self._build, float(rot.length(speed)), clumsiness, self._may_fall[frame])

    def _destination(self, senses: Senses, intent: Intent) -> Destination | None:
        """Where a behaviour sends the character; or, with Back to Its Mark, the clip's place."""
        goes_back = self.character.reflexes.return_to_mark[senses.frame] or self.character.loop
        if intent.destination or not goes_back:
            return intent.destination
        pose = intent.course.pose
        facing = None if travel(intent.course).any() else self.anatomy.facing(pose)
        return Destination(self.character.centre(pose), facing)


def _touching(stepper: Stepper) -> Array:
    """(legs,): which feet are on the ground, or come down on it in this frame."""
    real = stepper.real
    return bearing(stepper, stepper.guide.stands | (real.velocity[2] < real.ride[2]))[0]
