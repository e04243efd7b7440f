"""Runs a character's behaviours a frame at a time, and keeps the record of what it did."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Command
from ..model.course import Clip, Course
from ..model.joint_space import to_joints
from ..model.pops import joint_pops
from ..model.shot import DOWN, Character, Mode
from ..model.take import Contact, Event, Performance, Sensed
from .behaviour import Behaviour
from .intent import Intent
from .motors import Motors, briskness
from .posing import pose_limbs
from .senses import Memory, Senses, Surroundings

_ADHERING = 0.6  # the strength from which it keeps to its clip fully
_STRIDING = 0.5  # and from which it moves its legs


class Controller:
    """For each frame in order, call `skip`; or `command`, and then `record` or `lie`."""

    def __init__(
        self,
        character: Character,
        surroundings: Surroundings,
        steps: int,
        behaviours: Sequence[type[Behaviour[Any]]],
    ) -> None:
        shot = surroundings.shot
        self.character, self._surroundings = character, surroundings
        self._steps, self._fps = steps, shot.fps
        self._behaviours = [kind(character, shot) for kind in behaviours if kind.suits(character)]
        self._motors = Motors(character, shot.fps)
        self.memory = Memory(Course(Clip.animation(character, shot.fps)), {})
        self.may_lie = False  # whether the last command leaves it lying as it is

        self._motion = surroundings.motions[character.name]
        self._follow, self._lag = np.ones(shot.frame_count), np.zeros(shot.frame_count)
        self._effort = np.zeros((shot.frame_count, len(character.bodies)))
        self._contacts: list[Contact] = []
        self._events: list[Event] = []

    def is_idle(self, frame: int) -> bool:
        """Whether it would keep exactly to its course until the next frame, if nothing met it."""
        if self.memory.states or self.memory.contacts or self.memory.upset:
            return False
        senses = self._senses(frame)
        return not any(behaviour.wakes(senses) for behaviour in self._behaviours)

    def skip(self, frame: int) -> None:
        """Keep to its course until the next frame."""
        course = self.memory.course
        self._go_on(frame, Memory(course.next(), {}, last_course=course))
        self._motion[frame + 1] = self.memory.course.pose

    def command(self, frame: int) -> Command:
        senses, states = self._senses(frame), {}
        intent = Intent(senses, self._steps)
        for behaviour in self._behaviours:
            kind = type(behaviour)
            if (state := behaviour.step(senses.state_of(kind), senses, intent)) is not None:
                states[kind] = state
        pose_limbs(self.character, intent)
        command, course = self._command(frame, intent), intent.course
        onward = course.next() if intent.onward is None else course.next().moved(intent.onward)
        self._go_on(frame, Memory(onward, states, senses.contacts, course, command, intent.upset))
        self._follow[frame + 1] = intent.follow
        self._events += intent.events
        self.may_lie = intent.is_lying_still and command.is_slack
        return command

    def start(self, frame: int, command: Command) -> tuple[Pose, Array]:
        """The pose in joint space, and the velocity, that it had on reaching `frame`.

        They are its course's: what `command` adds has yet to happen.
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
        """Take note of what the solver tells on reaching `frame`."""
        self._motion[frame], self._effort[frame] = sensed.pose, sensed.effort
        self._contacts += sensed.contacts
        self.memory = replace(self.memory, contacts=sensed.contacts)

    def lie(self, frame: int) -> None:
        """Stay as it is until the next frame."""
        self._motion[frame + 1] = self._motion[frame]

    def performance(self) -> Performance:
        contacts, events = tuple(self._contacts), tuple(self._events)
        return Performance(self._motion, self._follow, self._effort, self._lag, contacts, events)

    def resume(self, frame: int, memory: Memory, earlier: Performance) -> None:
        """Go on from its `memory` at `frame` in a run that was the same until then."""
        done, self.memory = slice(frame + 1), memory
        self._motion[done], self._follow[done] = earlier.motion[done], earlier.follow[done]
        self._effort[done], self._lag[done] = earlier.effort[done], earlier.lag[done]
        self._contacts = [contact for contact in earlier.contacts if contact.frame <= frame]
        self._events = [event for event in earlier.events if event.frame < frame]

    def _senses(self, frame: int) -> Senses:
        return Senses(self.character, self._surroundings, frame, self.memory)

    def _go_on(self, frame: int, memory: Memory) -> None:
        self._before, self.memory, course = self.memory, memory, memory.course
        if not course.is_animation_at(frame + 1):
            self._lag[frame + 1] = frame + 1 - course.animation_row

    def _command(self, frame: int, intent: Intent) -> Command:
        course, muscles = intent.course, intent.muscles
        muscles.vigour += course.clip.derived(briskness)[course.row]
        return Command(
            course,
            intent.target,
            self._velocity(intent),
            self._motors.gains(frame, muscles),
            sorted({pin.body: pin for pin in intent.pins}.values(), key=lambda pin: pin.body),
            intent.hits,
            intent.forces,
            (self.character.controls.mode[frame] == Mode.KEYFRAMED) & (muscles.strength > DOWN),
            intent.rejoined * float(ease(muscles.strength, DOWN, _ADHERING)),
            muscles.strength > _STRIDING,
            tuple(intent.links),
            tuple(intent.passes),
        )

    def _velocity(self, intent: Intent) -> Array:
        velocity = self._differences(intent.target)
        first = np.where(intent.jolted[:, None], velocity[0], self._arrival(self.memory, velocity))
        return np.concatenate([first[None], velocity])

    def _arrival(self, memory: Memory, onward: Array) -> Array:
        """The velocity at which its target reached this frame, to go `onward` from there."""
        if memory.last_command:
            return np.asarray(memory.last_command.velocity[-1])
        if memory.last_course:
            return np.asarray(self._differences(memory.last_course.targets(self._steps)[-2:])[0])
        return np.asarray(2 * onward[0] - onward[min(1, self._steps - 1)])

    def _differences(self, rows: Pose) -> Array:
        turns = rows.rotation[:, : len(self.character.bodies)]
        spins = rot.to_vector(rot.between(turns[:-1], turns[1:]))
        steps = np.concatenate([rows.position[1:, :1] - rows.position[:-1, :1], spins], axis=1)
        return np.asarray(steps * (self._steps * self._fps))
