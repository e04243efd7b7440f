"""Leads each joint that regains its strength, or becomes keyframed, back to the clip.

Raising the strength alone would pop: this way a motor never sees a large error.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.motors import locks
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import DOWN, SWITCH_TIME, Character, Shot
from .duck import trunk_of

_LIMB_SHARE = 0.5  # of the time for getting up, that a limb takes by itself
_BRISKEST = 15.0  # m/s² that getting up may take, however short its time: more would launch it
_USUAL = 1.0  # seconds: a time that is this long is never made longer
_LYING = 0.2  # sizes under its clip from which it rises through a squat, not stiff as a plank
_SQUAT, _DEEPEST = 0.42, 0.6  # share of the way up; and share of the time at which it is lowest


@dataclass(frozen=True)
class Crossfade:
    """All but the squat is (bodies,)."""

    start: Array  # frames
    frames: Array
    origin: Pose  # in joint space
    is_offset: Array  # whether `origin` is an offset from the clip, or a pose that is held
    squat: tuple[float, ...] = ()  # its depth on this frame and those to come

    def progress(self, frames: Array) -> Array:
        """(frames, bodies), from 0 to 1."""
        return np.asarray(ease((frames[:, None] - self.start) / self.frames))


class Rejoin(Behaviour[Crossfade]):
    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        count, held = len(self.bodies), locks(character, self.fps)
        self._locking = (held > 0) & (np.concatenate([held[:1], held[:-1]]) == 0)
        never = np.full(count, -np.inf)
        self._none = Crossfade(never, np.ones(count), Pose.identity(count), np.zeros(count, bool))

    def step(self, state: Crossfade | None, senses: Senses, intent: Intent) -> Crossfade | None:
        frame = senses.frame
        locking = self._locking[frame] & ~intent.rising
        if intent.rising.any() or locking.any():
            state = self._begun(state or self._none, locking, senses, intent)
        if state:
            self._fade(state, frame, intent)
        self._hold_parts(state, senses, intent)
        if state and frame + 1 < (state.start + state.frames).max():
            return replace(state, squat=state.squat[1:])
        return None

    def _begun(self, state: Crossfade, locking: Array, senses: Senses, intent: Intent) -> Crossfade:
        rising, wanted = intent.rising, intent.target[0, : len(self.bodies)]
        seconds = self.character.directions.rejoin_time[senses.frame]
        seconds = intent.lead_in or seconds * (1 if rising[0] else _LIMB_SHARE)
        actual = senses.joints.copy()
        actual.rotation[:] *= np.copysign(1, rot.dot(actual.rotation, wanted.rotation))[:, None]
        turns = rot.between(wanted.rotation, actual.rotation)
        origin, begins = state.origin.copy(), rising | locking
        origin[rising] = actual[rising]
        origin[locking] = Pose(actual.position - wanted.position, turns)[locking]
        if rising[0] and not self.character.prop:
            distance = float(rot.length(actual.position[0] - wanted.position[0]))
            seconds = max(seconds, min((6 * distance / _BRISKEST) ** 0.5, _USUAL), SWITCH_TIME)
        frames = np.maximum(np.where(rising, seconds, 2 * SWITCH_TIME) * self.fps, 1)
        intent.jolted |= np.append(begins[0], begins)
        squat, height = state.squat, wanted.position[0, 2] - actual.position[0, 2]
        if rising[0] and self.character.legs and height > _LYING * self.size and not intent.lead_in:
            times = np.linspace(0, 1, round(frames[0]) + 1)
            squat = tuple(_SQUAT * height * ease(times, 0, _DEEPEST) * ease(times, 1, _DEEPEST))
        return Crossfade(
            np.where(begins, senses.frame, state.start),
            np.where(begins, frames, state.frames),
            origin,
            np.where(begins, locking, state.is_offset),
            squat,
        )

    def _fade(self, state: Crossfade, frame: int, intent: Intent) -> None:
        target, share = intent.target, state.progress(frame + intent.shares)[..., None]
        turns, place = target.rotation[:, : len(self.bodies)], target.position[:, 0]
        offset = rot.multiply(turns, state.origin.rotation)
        start = np.where(state.is_offset[:, None], offset, state.origin.rotation)
        turns[:] = rot.unit(start + (turns - start) * share)
        origin = state.origin.position[0] + place * state.is_offset[0]
        place[:] = origin + (place - origin) * share[:, 0]
        if len(state.squat) > 1:
            intent.crouch += state.squat[:2]
            intent.bowed[1:] |= trunk_of(self.character)[1:]

    def _hold_parts(self, state: Crossfade | None, senses: Senses, intent: Intent) -> None:
        """The parts without a motor stay still while it is limp."""
        before = after = float(intent.muscles.strength >= DOWN)
        if before and state:
            before, after = state.progress(senses.frame + np.arange(2))[:, 0]
        intent.rejoined = float(after)
        if before < 1:
            target, last = intent.target, senses.last_command
            intent.follow = share = (after - before) / (1 - before)
            start = last.target[-1] if last else target[0]
            parts = start.mix(target[-1:], share * intent.shares[:, None]) if share else start[None]
            riders = slice(len(self.bodies), None)
            target.position[:, 1:] = parts.position[:, 1:]
            target.rotation[:, riders] = parts.rotation[:, riders]
