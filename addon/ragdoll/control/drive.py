"""Decides, a frame at a time, what a character strives for and how hard. Solvers only obey."""

from copy import deepcopy

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Command
from ..model.joint_space import joint_targets, steps_after, to_joints
from ..model.pops import joint_pops
from ..model.shot import STANDABLE, Character, Mode, Shot
from ..model.take import Contact, Performance
from .footing import heights
from .forces import field_forces
from .motors import DOWN, SWITCH_TIME, Condition, Motors
from .pins import Pins
from .reactions import stuns
from .state import ASLEEP, SETTLED, State


class Drive:
    """Call `command` for each frame that is simulated, in order, and `record` what came of it.

    `follow` tells how far the parts without a motor (fingers, collarbones) move toward their
    animated place on each frame: all the way, or not at all while the character is limp.
    """

    def __init__(self, shot: Shot, character: Character, steps: int) -> None:
        self.character, self._shot, self._steps = character, shot, steps
        count, fps = len(character.bodies), shot.fps
        self.targets = joint_targets(character)
        self._motors = Motors(character, fps, self.targets.rotation[:, :count])
        self._pins = Pins(character, fps, steps)
        self._stuns, self._limbs = stuns(character, fps), character.bodies.limbs()
        self._is_plain, locks = self._plain_frames(), self._motors.locks
        self._locking = (locks > 0) & (np.concatenate([locks[:1], locks[:-1]]) == 0)
        self._state = State.first(character, fps, locks[0])

        self._motion = character.motion.copy()
        self._follow = np.ones(shot.frame_count)
        self._effort = np.zeros((shot.frame_count, count))
        self._contacts: list[Contact] = []

    def is_idle(self, frame: int) -> bool:
        """Whether an untouched character would do exactly as animated until the next frame."""
        state = self._state
        return bool(
            self._is_plain[frame]
            and state.strength == state.tone.min() == 1
            and not (state.shift.any() or state.crouch.depth or state.touching)
            and not (state.crouch.lifts.any() or state.climb.height)
            and not state.crossfade.is_running(frame)
        )

    def is_resting(self, frame: int) -> bool:
        """Whether it has lain still for long enough to stay so, if nothing else moves."""
        character, state = self.character, self._state
        if state.stillness < SETTLED or any(hit.frame == frame for hit in character.hits):
            return False
        is_limp = state.knock_down.is_down(frame) or not character.directions.strength[frame]
        is_held = (character.controls.mode[frame] == Mode.PINNED).any()
        before, now = self._motion[frame - 1 : frame + 1].apply(character.bodies.centres)
        is_still = rot.length(now - before).max() * self._shot.fps < 0.005 * character.size
        return bool(is_limp and not is_held and (is_still or state.stillness == ASLEEP))

    def rest(self, frame: int) -> None:
        """Stay as it is until the next frame."""
        self._motion[frame + 1], self._follow[frame + 1] = self._motion[frame], 0
        if last := self._state.last:
            self._state.last = frame, last[1]

    def command(self, frame: int) -> Command:
        character, state, actual = self.character, self._state, self._motion[frame]
        last = state.last[1] if state.last and state.last[0] == frame - 1 else None
        is_steady = state.strength > DOWN and not state.crossfade.is_running(frame)
        state.knock_down.watch(character, frame, actual, bool(state.touching), is_steady)
        state.update_strength(character, frame)

        target = steps_after(self.targets, frame, self._steps)
        restarted = self._rejoin(frame, target[0], actual)
        shift = state.shift + rot.UP * state.climb.height
        target.position[:, 0] += shift
        self._aim(frame, target, actual)
        if state.crossfade.is_running(frame):
            state.crossfade.apply(target, frame)
        poise = self._carry_parts(frame, target, last)
        wanted = Pose(character.motion.position[frame] + shift, character.motion.rotation[frame])
        grounded = {self._limbs[c.body]: c for c in state.touching if c.normal[2] > STANDABLE}
        self._tread(frame, target, wanted, grounded if poise == 1 else {})
        state.crouch.apply(character, target, wanted, actual, state.touching if poise == 1 else [])

        hits = [hit for hit in character.hits if hit.frame == frame]
        astray = float(rot.length(actual.position[0] - wanted.position[0])) / character.size
        footing = self._footing(frame, astray, bool(hits)) * (poise == 1)
        pins, effort = self._pins.hold(frame, actual, shift, state.strength, footing, grounded)
        condition = Condition(
            state.strength,
            state.tone,
            self._stuns[frame],
            effort,
            state.pull(astray),
            0.4 if state.crouch.is_pressed else 1.0,
            state.settle(character, self._motion, frame, bool(hits)),
        )
        command = Command(
            target,
            self._velocity(frame, target, last, restarted),
            self._motors.gains(frame, condition),
            pins,
            hits,
            field_forces(self._shot, character, self._motion, frame),
            (character.controls.mode[frame] == Mode.KEYFRAMED) & (state.strength > DOWN),
            poise * float(ease(state.strength, DOWN, 0.6)),
            state.strength > 0.5,
        )
        state.last = frame, command
        return command

    def start(self, frame: int, command: Command) -> tuple[Pose, Array]:
        """The pose in joint space, and the velocity, with which to start simulating at `frame`."""
        character, pose, velocity = self.character, command.target[0].copy(), command.velocity[0]
        aimed = list(character.aims)
        pose[aimed] = to_joints(character.bodies, character.motion[frame])[aimed]
        if not frame and command.poise < 1 and joint_pops(character)[0].any():
            velocity = np.zeros_like(velocity)  # a jump out of a T-pose is no momentum to fall with
        return pose, velocity

    def record(self, frame: int, pose: Pose, contacts: list[Contact], effort: Array) -> None:
        """Take note of the bodies' state in the world on reaching `frame`."""
        self._motion[frame], self._effort[frame] = pose, effort
        self._state.touching = contacts
        self._contacts += contacts

    def performance(self) -> Performance:
        contacts, knock_downs = tuple(self._contacts), tuple(self._state.knock_down.frames)
        return Performance(self._motion, self._follow, self._effort, contacts, knock_downs)

    def snapshot(self) -> State:
        return deepcopy(self._state)

    def resume(self, frame: int, state: State, earlier: Performance) -> None:
        """Go on from a `snapshot` at `frame` of a run that was the same until then."""
        done = slice(frame + 1)
        self._motion[done], self._follow[done] = earlier.motion[done], earlier.follow[done]
        self._effort[done], self._state = earlier.effort[done], deepcopy(state)
        self._contacts = [contact for contact in earlier.contacts if contact.frame <= frame]

    def _plain_frames(self) -> Array:
        character, controls = self.character, self.character.controls
        is_true = (controls.looseness == 0) & np.isnan(controls.frequency) & (self._stuns == 1)
        is_true = (is_true & (controls.strength == 1)) | (self._motors.locks == 1)
        plain = is_true.all(1) & (character.directions.strength == 1)
        plain[[hit.frame for hit in character.hits]] = False
        for body in character.pins:
            plain &= controls.mode[:, body] != Mode.PINNED
        for field in self._shot.fields:
            plain &= (field.strength == 0) & (field.noise == 0)
        return np.asarray(plain & (not character.aims))

    def _rejoin(self, frame: int, animated: Pose, actual: Pose) -> Array:
        """Start a crossfade for the joints that regain strength or become keyframed; say which."""
        character, state = self.character, self._state
        rising = state.rise(self._motors.locks[frame])
        locking = self._locking[frame] & ~rising
        if rising.any() or locking.any():
            if rising[0] and character.directions.rejoin_in_place[frame]:
                state.shift = self._displacement(frame, actual)
            joints, wanted = to_joints(character.bodies, actual), animated[: len(rising)].copy()
            wanted.position[0] += state.shift
            seconds = character.directions.rejoin_time[frame] * (1 if rising[0] else 0.5)
            if rising[0]:
                height = wanted.position[0, 2] - actual.position[0, 2]
                state.crouch.get_up(character, height, seconds)
            state.crossfade.begin(rising, frame, seconds, joints, wanted, moves=False)
            state.crossfade.begin(locking, frame, 2 * SWITCH_TIME, joints, wanted, moves=True)
        return np.asarray(rising | locking)

    def _displacement(self, frame: int, actual: Pose) -> Array:
        """From the animation to where the character lies, and down to the ground there."""
        character = self.character
        ahead = character.motion[frame : frame + round(self._shot.fps)]
        shift = actual.position[0] - ahead.position[0, 0]
        drop = heights(character, actual).min() - heights(character, ahead).min()
        shift[2] = drop if abs(drop) > character.sink else 0
        return np.asarray(shift)

    def _aim(self, frame: int, target: Pose, actual: Pose) -> None:
        """A rotation target is in the world, so its joint makes up for where the parent is."""
        bodies = self.character.bodies
        for body, aim in self.character.aims.items():
            if body:
                base = rot.multiply(actual.rotation[bodies.parents[body]], bodies.rests[body])
                needed = rot.between(base, aim[frame])
                turns = target.rotation[:, body]
                turns[:] = rot.multiply(rot.multiply(needed, rot.inverse(turns[0])), turns)

    def _carry_parts(self, frame: int, target: Pose, last: Command | None) -> float:
        """Hold the parts without a motor still while limp. Returns how far it has got up."""
        state = self._state
        before = after = float(state.strength >= DOWN)
        if before and state.crossfade.is_running(frame):
            before, after = state.crossfade.progress(np.array([frame, frame + 1]))[:, 0]
        if before < 1:
            self._follow[frame + 1] = share = (after - before) / (1 - before)
            start = last.target[-1] if last else target[0]
            parts = start.mix(target[-1:], share * np.linspace(0, 1, len(target))[:, None])
            riders = slice(len(state.tone), None)
            target.position[:, 1:] = parts.position[:, 1:]
            target.rotation[:, riders] = parts.rotation[:, riders]
        return float(after)

    def _velocity(self, frame: int, target: Pose, last: Command | None, restarted: Array) -> Array:
        def differences(rows: Pose) -> Array:
            turns = rows.rotation[:, : len(restarted)]
            spins = rot.to_vector(rot.between(turns[:-1], turns[1:]))
            steps = np.concatenate([rows.position[1:, :1] - rows.position[:-1, :1], spins], axis=1)
            return np.asarray(steps * (self._steps * self._shot.fps))

        velocity = differences(target)
        if last and not restarted.any():
            first = last.velocity[-1]
        elif last:
            is_new = np.append(restarted[0], restarted)[:, None]
            first = np.where(is_new, velocity[0], last.velocity[-1])
        elif frame:
            first = differences(steps_after(self.targets, frame - 1, self._steps)[-2:])[0]
        else:
            first = 2 * velocity[0] - velocity[min(1, self._steps - 1)]
        return np.concatenate([first[None], velocity])

    def _tread(self, frame: int, target: Pose, wanted: Pose, grounded: dict[int, Contact]) -> None:
        """Adapt `target` to ground that is not where the animation has it."""
        character, state = self.character, self._state
        if character.legs and (grounded or state.climb.height):
            stands = self._pins.planted_feet[frame]
            state.climb.follow(character, target, wanted, stands, grounded)
        dragged = grounded.keys() & self._free_limbs(frame) if grounded else set()
        state.crouch.step_free(character, wanted, self._motion[frame], dragged)

    def _free_limbs(self, frame: int) -> set[int]:
        """Those that no wall, and no setting, keeps from their animation."""
        state, controls = self._state, self.character.controls
        if state.blocked or state.strength < 1:
            return set()
        is_free = (state.tone == 1) & (controls.looseness[frame] == 0)
        is_free &= controls.mode[frame] == Mode.MOTOR
        return set(self._limbs) - set(self._limbs[~is_free])

    def _footing(self, frame: int, astray: float, is_hit: bool) -> Array:
        """(bodies,): how far each may stay planted. A foot lets go of a place out of reach."""
        state, footing = self._state, np.zeros(len(self._limbs))
        if is_hit or state.touching or astray > 5e-4:
            level = astray**2 - min(astray, state.crouch.depth / self.character.size) ** 2
            balance = ease(level**0.5, 0.22, 0.12) * ease(state.strength, 0.4, 0.7)
            firmness = (state.tone * (1 - self.character.controls.looseness[frame])).tolist()
            barred = {self._limbs[c.body] for c in state.touching if abs(c.normal[2]) < STANDABLE}
            for leg in self.character.legs:
                if leg.hip not in barred:
                    footing[leg.foot] = balance * min(firmness[leg.hip], firmness[leg.knee])
        return footing
