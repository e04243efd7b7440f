"""Decides, a frame at a time, what a character strives for and how hard. Solvers only obey."""

from dataclasses import dataclass, replace

import numpy as np

from . import rotation as rot
from .easing import between_frames, ease
from .footing import Crouch, heights
from .forces import pressure
from .motors import SWITCH_TIME, Condition, Gains, Motors
from .pins import Pin, Pins
from .pose import Pose
from .reactions import Crossfade, KnockDown, stuns
from .rotation import Array
from .shot import Character, Contact, Hit, Mode, Performance, Shot
from .targets import joint_pops, joint_targets, to_joints

_DOWN = 0.2  # the strength under which a joint has let go of the animation
_SLOW, _SETTLED = 0.1, 1.3  # sizes a second, and the seconds of that after which a body has set
_FREE_PULL, _BLOCKED_PULL = 0.7, 0.2  # in weights: a root that leans harder on a wall crumples


@dataclass(frozen=True)
class Command:
    """Orders for the steps from one frame to the next."""

    target: Pose  # (steps + 1, bodies then riders), in joint space
    velocity: Array  # (steps + 1, rows of Gains, 3): at which each row of `target` is reached
    gains: Gains
    pins: list[Pin]
    hits: list[Hit]
    forces: Array | None  # (bodies, 3) in the world, on their centres
    keyframed: Array  # (bodies,): those that give way to nothing
    poise: float  # 1 while it keeps to the animation, whose overlaps are then left alone; 0 limp
    is_striding: bool = False  # whether it has the strength to move its legs

    def held(self) -> "Command":
        """The same orders with time stopped at the first step."""
        rows = np.zeros(len(self.target), int)
        pins = [replace(pin, target=pin.target[rows]) for pin in self.pins]
        target, velocity = self.target[rows], 0 * self.velocity
        return replace(self, target=target, velocity=velocity, pins=pins, hits=[], forces=None)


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
        self._crouch, self._crossfade = Crouch(character, fps), Crossfade(count, fps)
        self._knock_down, self._stuns = KnockDown(character, fps), stuns(character, fps)
        self._limbs = character.bodies.limbs()
        self._is_plain = self._plain_frames()

        self._strength = float(character.temper.strength[0])
        self._tone = character.controls.strength[0].copy()
        self._was_down = self._is_down(0)
        self._shift = np.zeros(3)
        self._blocked = self._stillness = 0.0
        self._last: tuple[int, Command] | None = None
        self._touching: list[Contact] = []

        self._motion = character.motion.copy()
        self._follow = np.ones(shot.frame_count)
        self._effort = np.zeros((shot.frame_count, count))
        self._contacts: list[Contact] = []

    def is_idle(self, frame: int) -> bool:
        """Whether an untouched character would do exactly as animated until the next frame."""
        return bool(
            self._is_plain[frame]
            and self._strength == self._tone.min() == 1
            and not (self._shift.any() or self._crouch.depth or self._touching)
            and not self._crossfade.is_running(frame)
        )

    def is_resting(self, frame: int) -> bool:
        """Whether it has lain still for long enough to stay so, if nothing else moves."""
        character = self.character
        if self._stillness < _SETTLED or any(hit.frame == frame for hit in character.hits):
            return False
        is_limp = self._knock_down.is_down(frame) or not character.temper.strength[frame]
        moves = rot.length(
            np.diff(self._motion[frame - 1 : frame + 1].apply(character.bodies.centres), axis=0)
        )
        is_held = (character.controls.mode[frame] == Mode.PINNED).any()
        return bool(
            is_limp and not is_held and moves.max() * self._shot.fps < 0.005 * character.size
        )

    def rest(self, frame: int) -> None:
        """Stay as it is until the next frame."""
        self._motion[frame + 1], self._follow[frame + 1] = self._motion[frame], 0
        if self._last:
            self._last = frame, self._last[1]

    def animated(self, frame: int) -> Pose:
        """(steps + 1, parts): the animation itself, in joint space."""
        return Pose(
            between_frames(self.targets.position, frame, self._steps),
            rot.unit(between_frames(self.targets.rotation, frame, self._steps)),
        )

    def command(self, frame: int) -> Command:
        character, actual = self.character, self._motion[frame]
        last = self._last[1] if self._last and self._last[0] == frame - 1 else None
        is_steady = self._strength > _DOWN and not self._crossfade.is_running(frame)
        self._knock_down.watch(frame, actual, bool(self._touching), is_steady)
        self._update_strength(frame)

        target = self.animated(frame)
        restarted = self._rejoin(frame, target[0], actual)
        target.position[:, 0] += self._shift
        self._aim(frame, target, actual)
        if self._crossfade.is_running(frame):
            self._crossfade.apply(target, frame)
        poise = self._carry_parts(frame, target, last)
        wanted = Pose(
            character.motion.position[frame] + self._shift, character.motion.rotation[frame]
        )
        self._crouch.apply(target, wanted, actual, self._touching if poise == 1 else [])

        hits = [hit for hit in character.hits if hit.frame == frame]
        astray = rot.length(actual.position - wanted.position) / character.size
        footing = self._footing(frame, astray, bool(hits)) * (poise == 1)
        pins, effort = self._pins.hold(frame, actual, self._shift, self._strength, footing)
        condition = Condition(
            self._strength,
            self._tone,
            self._stuns[frame],
            effort,
            self._pull(astray[0]),
            0.4 if self._crouch.is_pressed else 1.0,
            self._settle(frame, bool(hits)),
        )
        command = Command(
            target,
            self._velocity(frame, target, last, restarted),
            self._motors.gains(frame, condition),
            pins,
            hits,
            self._forces(frame),
            (character.controls.mode[frame] == Mode.KEYFRAMED) & (self._strength > _DOWN),
            poise * float(ease(self._strength, _DOWN, 0.6)),
            self._strength > 0.5,
        )
        self._last = frame, command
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
        self._motion[frame], self._effort[frame], self._touching = pose, effort, contacts
        self._contacts += contacts

    def performance(self) -> Performance:
        contacts, knock_downs = tuple(self._contacts), tuple(self._knock_down.frames)
        return Performance(self._motion, self._follow, self._effort, contacts, knock_downs)

    def _plain_frames(self) -> Array:
        character, controls = self.character, self.character.controls
        is_true = (controls.looseness == 0) & np.isnan(controls.frequency) & (self._stuns == 1)
        is_true = (is_true & (controls.strength == 1)) | (self._motors.locks == 1)
        plain = is_true.all(1) & (character.temper.strength == 1)
        plain[[hit.frame for hit in character.hits]] = False
        for body in character.pins:
            plain &= controls.mode[:, body] != Mode.PINNED
        for field in self._shot.fields:
            plain &= (field.strength == 0) & (field.noise == 0)
        return np.asarray(plain & (not character.aims))

    def _update_strength(self, frame: int) -> None:
        """Strength goes at once, but takes a moment to return."""
        character, rise = self.character, 1 / (SWITCH_TIME * self._shot.fps)
        wanted = 0.0 if self._knock_down.is_down(frame) else character.temper.strength[frame]
        self._strength = min(float(wanted), self._strength + rise)
        self._tone = np.minimum(character.controls.strength[frame], self._tone + rise)

    def _is_down(self, frame: int) -> Array:
        """(bodies,): whether each joint has let go of the animation."""
        return np.asarray(
            self._strength * np.maximum(self._tone, self._motors.locks[frame]) < _DOWN
        )

    def _rejoin(self, frame: int, animated: Pose, actual: Pose) -> Array:
        """Start a crossfade for the joints that regain strength or become keyframed; say which."""
        character, locks = self.character, self._motors.locks
        is_down = self._is_down(frame)
        rising, self._was_down = self._was_down & ~is_down, is_down
        locking = (locks[frame] > 0) & (locks[max(frame - 1, 0)] == 0) & ~rising
        if rising.any() or locking.any():
            if rising[0] and character.temper.rejoin_in_place[frame]:
                self._shift = self._displacement(frame, actual)
            joints, wanted = to_joints(character.bodies, actual), animated[: len(is_down)].copy()
            wanted.position[0] += self._shift
            seconds = character.temper.rejoin_time[frame] * (1 if rising[0] else 0.5)
            self._crossfade.begin(rising, frame, seconds, joints, wanted, moves=False)
            self._crossfade.begin(locking, frame, 2 * SWITCH_TIME, joints, wanted, moves=True)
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
        before, after = self._crossfade.progress(np.array([frame, frame + 1]))[:, 0]
        if self._strength < _DOWN:
            before = after = 0.0
        if before < 1:
            self._follow[frame + 1] = share = (after - before) / (1 - before)
            start = last.target[-1] if last else target[0]
            parts = start.mix(target[-1:], share * np.linspace(0, 1, len(target))[:, None])
            riders = slice(len(self._tone), None)
            target.position[:, 1:] = parts.position[:, 1:]
            target.rotation[:, riders] = parts.rotation[:, riders]
        return float(after)

    def _velocity(self, frame: int, target: Pose, last: Command | None, restarted: Array) -> Array:
        def differences(rows: Pose) -> Array:
            turns = rows.rotation[:, : len(self._tone)]
            spins = rot.to_vector(rot.between(turns[:-1], turns[1:]))
            steps = np.concatenate([np.diff(rows.position[:, :1], axis=0), spins], axis=1)
            return np.asarray(steps * self._steps * self._shot.fps)

        velocity = differences(target)
        if last:
            is_new = np.append(restarted[0], restarted)[:, None]
            first = np.where(is_new, velocity[0], last.velocity[-1])
        elif frame:
            first = differences(self.animated(frame - 1)[-2:])[0]
        else:
            first = 2 * velocity[0] - velocity[min(1, self._steps - 1)]
        return np.concatenate([first[None], velocity])

    def _footing(self, frame: int, astray: Array, is_hit: bool) -> Array:
        """(bodies,): how far each may stay planted. A foot lets go of a place that it cannot have."""
        footing = np.zeros(len(astray))
        if is_hit or self._touching or astray[0] > 5e-4:
            level = astray[0] ** 2 - min(astray[0], self._crouch.depth / self.character.size) ** 2
            balance = ease(level**0.5, 0.22, 0.12) * ease(self._strength, 0.4, 0.7)
            looseness = self.character.controls.looseness[frame]
            barred = {self._limbs[c.body] for c in self._touching if abs(c.normal[2]) < 0.7}
            for leg in self.character.legs:
                if leg.hip not in barred:
                    joints = [leg.hip, leg.knee]
                    footing[leg.foot] = balance * (self._tone * (1 - looseness))[joints].min()
        return footing

    def _pull(self, astray: float) -> float:
        is_blocked = any(abs(contact.normal[2]) < 0.7 for contact in self._touching)
        self._blocked = 1.0 if is_blocked else max(0.0, self._blocked - 1.5 / self._shot.fps)
        yielding = ease(self._blocked, 0, 0.5) * ease(astray, 0.02, 0.08)
        return float(_FREE_PULL + (_BLOCKED_PULL - _FREE_PULL) * yielding)

    def _settle(self, frame: int, is_hit: bool) -> float:
        """For how long the character has lain limp and all but still."""
        if self._strength or is_hit or not frame or not (self._touching or self._stillness):
            self._stillness = 0.0
        else:
            bodies, fps = self.character.bodies, self._shot.fps
            before, now = self._motion[frame - 1 : frame + 1].apply(bodies.centres)
            speed = bodies.masses @ rot.length(now - before) * fps / self.character.mass
            haste = speed / (_SLOW * self.character.size)
            self._stillness = min(max(0.0, self._stillness + (1 - haste**2) / fps), _SETTLED)
        return self._stillness

    def _forces(self, frame: int) -> Array | None:
        shot, character = self._shot, self.character
        if not shot.fields:
            return None
        before, now = self._motion[[max(frame - 1, 0), frame]].apply(character.bodies.centres)
        sizes = np.array([shape.size for shape in character.shapes[: len(now)]])
        areas = (sizes * np.roll(sizes, 1, axis=1)).sum(1)  # about its mean silhouette
        velocities = (now - before) * shot.fps
        pressures = [pressure(field, frame, shot.fps, now, velocities) for field in shot.fields]
        return np.asarray(areas[:, None] * np.sum(pressures, axis=0))
