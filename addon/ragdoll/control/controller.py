"""Runs a character's behaviours a frame at a time, and keeps the record of what it did."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Command
from ..model.course import Clip, Course
from ..model.joint_space import difference, to_joints
from ..model.pops import joint_pops
from ..model.shot import DOWN, Character, Mode
from ..model.take import Contact, Event, Performance, Sensed
from .behaviour import Kind, Stage
from .body import Body
from .intent import Intent
from .motors import Motors, briskness
from .phase import FOLLOWING, LIMP
from .requests import Play, Requests
from .resolver import pins, pose_limbs, resolve
from .senses import Memory, Senses, Surroundings
from .strength import Strengths

_ADHERING = 0.6  # the strength from which the character keeps to its clip fully
_STRIDING = 0.5  # the strength from which it moves its legs
# A balancing body's targets: top speed and largest jump in speed, in rad/s; top acceleration.
_FASTEST, _SUDDEN, _SHARPEST = 22.0, 5.0, 400.0


class Controller:
    """For each frame in order, call `skip`; or `command`, and then `record` or `lie`."""

    def __init__(
        self, character: Character, surroundings: Surroundings, steps: int, kinds: Sequence[Kind]
    ) -> None:
        shot = surroundings.shot
        self.character, self._surroundings = character, surroundings
        self._steps, self._fps = steps, shot.fps
        self._behaviours = [kind(character, shot) for kind in kinds if kind.suits(character)]
        self._stages = {s: [b for b in self._behaviours if b.stage == s] for s in Stage}
        self._body, self._motors = Body(character, shot.fps), Motors(character, shot.fps)
        self.memory = Memory(Course(Clip.animation(character, shot.fps)), Strengths.full(character))
        self._legs = [body + 1 for leg in character.bodies.anatomy.legs for body in leg.bodies]
        self.may_lie = False  # whether the last command leaves the character lying still

        self._motion = surroundings.motions[character.name]
        self._follow, self._lag = np.ones(shot.frame_count), np.zeros(shot.frame_count)
        self._effort = np.zeros((shot.frame_count, len(character.bodies)))
        self._help = np.zeros(shot.frame_count)
        self._contacts: list[Contact] = []
        self._events: list[Event] = []

    def is_idle(self, frame: int) -> bool:
        """Whether the character would follow its course exactly on this frame, if untouched."""
        memory = self.memory
        if memory.states or memory.contacts or memory.fall or not self._body.is_idle(frame, memory):
            return False
        senses = self._senses(frame)
        return not any(b.wakes(senses) for b in self._behaviours if memory.phase in b.phases)

    def skip(self, frame: int) -> None:
        """Move the character along its course to the next frame, without simulating."""
        last = self.memory
        self._go_on(frame, Memory(last.course.next(), last.strengths, last.phase), last.course)
        self._motion[frame + 1] = self.memory.course.pose

    def command(self, frame: int) -> Command:
        senses, last, body = self._senses(frame), self.memory, self._body
        intent, states = Intent(senses, self._steps), dict[type, object]()

        def run(*stages: Stage) -> None:
            for stage in stages:
                resolve(self._requests(stage, senses, intent, states), senses, intent)

        run(Stage.FORCES, Stage.STRENGTH)
        body.weaken(senses, intent)
        run(Stage.COURSE)
        strengths = body.strengthen(last.strengths, senses, intent)
        run(Stage.GROUND, Stage.POSE)
        transition = body.lead(last, strengths, senses, intent)
        run(Stage.STEPS, Stage.LIMBS, Stage.REST)
        pose_limbs(senses, intent)

        command = self._command(senses, intent)
        onward, lead_in = intent.then_play or Play(intent.course.next())
        memory = Memory(onward, strengths, intent.phase, states, transition, lead_in)
        memory = replace(memory, last_command=command, fall=intent.fall, is_lost=intent.is_lost)
        self._go_on(
            frame,
            replace(memory, contacts=senses.contacts, stillness=intent.muscles.stillness),
            intent.course,
        )
        self._follow[frame + 1] = intent.follow
        self._events += intent.events
        self.may_lie = intent.is_lying_still and command.is_slack
        return command

    def start(self, frame: int, command: Command) -> tuple[Pose, Array]:
        """The character's pose in joint space, and its velocity, on reaching `frame`.

        Both come from the course: what `command` adds has yet to happen.
        """
        character, course = self.character, self._before.course
        targets = course.targets(self._steps)
        pose, velocity = targets[0], self._arrival(self._before, self._differences(targets))
        aimed = list(character.aims)
        pose[aimed] = to_joints(character.bodies, course.pose)[aimed]
        if not frame and command.adherence < 1 and joint_pops(character)[0].any():
            velocity = np.zeros_like(velocity)  # a jump out of a T-pose is no momentum to fall with
        return pose, velocity

    def record(self, frame: int, sensed: Sensed) -> None:
        """Record what the solver reports on reaching `frame`."""
        self._motion[frame], self._effort[frame] = sensed.pose, sensed.effort
        self._help[frame] = sensed.help * (self.memory.phase not in FOLLOWING)
        self._contacts += sensed.contacts
        self.memory = replace(self.memory, contacts=sensed.contacts)

    def lie(self, frame: int) -> None:
        """Keep the character's pose until the next frame, without simulating."""
        self._motion[frame + 1] = self._motion[frame]

    def performance(self) -> Performance:
        contacts, events = tuple(self._contacts), tuple(self._events)
        tracks = self._follow, self._effort, self._lag, self._help
        return Performance(self._motion, *tracks, contacts, events)

    def resume(self, frame: int, memory: Memory, earlier: Performance) -> None:
        """Continue from `memory` at `frame` of an `earlier` run that was the same until then."""
        done, self.memory = slice(frame + 1), memory
        self._motion[done], self._follow[done] = earlier.motion[done], earlier.follow[done]
        self._effort[done], self._lag[done] = earlier.effort[done], earlier.lag[done]
        self._help[done] = earlier.help[done]
        self._contacts = [contact for contact in earlier.contacts if contact.frame <= frame]
        self._events = [event for event in earlier.events if event.frame < frame]

    def _senses(self, frame: int) -> Senses:
        return Senses(self.character, self._surroundings, frame, self.memory)

    def _requests(
        self, stage: Stage, senses: Senses, intent: Intent, states: dict[type, object]
    ) -> list[Requests]:
        """One stage's requests, by priority and then name. Adds the new states to `states`."""
        asked = {}
        for behaviour in self._stages[stage]:
            if intent.phase in behaviour.phases:
                kind, ask = type(behaviour), Requests()
                state = behaviour.step(self.memory.states.get(kind), senses, intent, ask)
                if state is not None:
                    states[kind] = state
                if vars(ask):
                    asked[kind.priority, kind.__name__] = ask
        return [asked[rank] for rank in sorted(asked)]

    def _go_on(self, frame: int, memory: Memory, played: Course) -> None:
        self._before, self.memory = self.memory, replace(memory, last_course=played)
        if not memory.course.is_animation_at(frame + 1):
            self._lag[frame + 1] = frame + 1 - memory.course.animation_row

    def _command(self, senses: Senses, intent: Intent) -> Command:
        course, muscles, held = intent.course, intent.muscles, pins(senses, intent)
        muscles.vigour += course.clip.derived(briskness)[course.row]
        is_keyframed = self.character.controls.mode[senses.frame] == Mode.KEYFRAMED
        return Command(
            course,
            intent.target,
            self._velocity(intent),
            self._motors.gains(senses.frame, muscles, intent.support),
            held,
            intent.hits,
            intent.forces,
            is_keyframed & (muscles.strength > DOWN),
            intent.rejoined * float(ease(muscles.strength, DOWN, _ADHERING)),
            self._sliding(intent),
            tuple(intent.links),
            tuple(intent.passes),
            intent.support,
            self._bounce(senses.frame, intent),
        )

    def _bounce(self, frame: int, intent: Intent) -> float:
        """A character bounces only as it falls, so that its feet stand firm."""
        if prop := self.character.prop:
            return prop.bounce
        return float(self.character.directions.bounciness[frame]) * (intent.phase in LIMP)

    def _sliding(self, intent: Intent) -> Array:
        sliding, support = np.zeros(len(self.character.bodies), bool), intent.support
        for leg in self.character.bodies.anatomy.legs:
            is_pressed = (
                support and support.is_pressed and np.isin(support.bodies, leg.bodies).any()
            )
            sliding[list(leg.bodies)] = intent.muscles.strength > _STRIDING and not is_pressed
        return sliding

    def _velocity(self, intent: Intent) -> Array:
        velocity = self._differences(intent.target)
        if intent.support:
            reaching = (body + 1 for goal in intent.goals.values() for body in goal.limb.segments)
            rows = sorted({*self._legs, *reaching})
            sharpest = _SHARPEST * ~intent.jolted[rows]
            velocity[:, rows] = _evened(velocity[:, rows], sharpest, self._fps)
        arrival = self._arrival(self.memory, velocity)
        if intent.support:
            change = rot.at_most(_before(velocity) - arrival, _SUDDEN)
            arrival = _before(velocity) - change
        first = np.where(intent.jolted[:, None], _before(velocity), arrival)
        return np.concatenate([first[None], velocity])

    def _arrival(self, memory: Memory, onward: Array) -> Array:
        """The target's velocity on reaching this frame; failing a last frame, from `onward`."""
        if memory.last_command:
            return np.asarray(memory.last_command.velocity[-1])
        if memory.last_course:
            return np.asarray(self._differences(memory.last_course.targets(self._steps)[-2:])[0])
        return _before(onward)

    def _differences(self, rows: Pose) -> Array:
        own = rows[:, : len(self.character.bodies)]
        return np.asarray(difference(own[:-1], own[1:]) * (self._steps * self._fps))


def _evened(velocities: Array, sharpest: Array, fps: float) -> Array:
    """`velocities` fitted to one acceleration, or a limb would snap as it straightens."""
    times = np.linspace(-1, 1, 2 * len(velocities) + 1)[1::2, None, None] / (2 * fps)
    slope = (times * velocities).sum(0) / ((times**2).sum() + 1e-12)
    return np.asarray(
        rot.at_most(velocities.mean(0), _FASTEST) + times * rot.at_most(slope, sharpest)
    )


def _before(velocities: Array) -> Array:
    """The velocity one row before the first, extrapolated."""
    return np.asarray(2 * velocities[0] - velocities[min(1, len(velocities) - 1)])
