"""What every body does between the stages: it loses and regains strength, and takes up courses."""

from dataclasses import replace

import numpy as np

from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.joint_space import to_joints
from ..model.shot import DOWN, SWITCH_TIME, Character
from .intent import Intent
from .motors import locks
from .phase import FOLLOWING, LIMP, Phase, next_phase
from .senses import Memory, Senses
from .strength import Strengths, exact_frames
from .transition import Transition

_LIMB_SHARE = 0.5  # share of the Rejoin time that a single limb takes to rejoin
_LYING = 0.2  # sizes below its clip from which a body blends up through a squat, not like a plank
_SQUAT, _DEEPEST = 0.42, 0.6  # depth, as a share of the rise; share of the time when it is lowest


class Body:
    def __init__(self, character: Character, fps: float) -> None:
        self._character, self._fps = character, fps
        self._locks = held = locks(character, fps)
        self._locking = (held > 0) & (np.concatenate([held[:1], held[:-1]]) == 0)
        self._is_exact = exact_frames(character, held)

    def is_idle(self, frame: int, memory: Memory) -> bool:
        is_busy = memory.transition or memory.lead_in or self._locking[frame].any()
        is_following = memory.phase in FOLLOWING and memory.strengths.are_full
        return bool(is_following and self._is_exact[frame] and not is_busy)

    def weaken(self, senses: Senses, intent: Intent) -> None:
        """Apply the Strength track: a weak character goes down, and one with strength may rise."""
        intent.muscles.strength *= float(self._character.directions.strength[senses.frame])
        if intent.muscles.strength < DOWN and intent.phase not in LIMP:
            intent.phase = next_phase(intent.phase, [Phase.DOWN])
        intent.may_rise = intent.phase in LIMP and intent.muscles.strength >= DOWN

    def strengthen(self, last: Strengths, senses: Senses, intent: Intent) -> Strengths:
        muscles, stays_down = intent.muscles, intent.may_rise and intent.phase in LIMP
        own = self._character.controls.strength[senses.frame]
        now = last.toward(0.0 if stays_down else muscles.strength, own, self._fps)
        muscles.strength, muscles.body_strength = now.whole, now.bodies
        return now

    def lead(
        self, last: Memory, strengths: Strengths, senses: Senses, intent: Intent
    ) -> Transition | None:
        """Blend the target from the body's real pose. Returns the transition, or None if over."""
        frame, transition = senses.frame, last.transition
        rising = np.zeros(len(strengths.bodies), bool)
        if not last.strengths.are_full:
            was_down = last.strengths.are_down(self._locks[frame - 1])
            rising = was_down & ~strengths.are_down(self._locks[frame])
        bodies = rising | self._locking[frame] | bool(intent.lead_in)
        bodies[0] &= rising[0] or not intent.is_unsettled  # Balance leads the root
        if bodies.any():
            transition = self._begun(transition, bodies, rising, senses, intent)
        if transition:
            self._squat(transition, senses, intent)
            transition.lead(intent.target, frame + intent.shares)
        self._hold_parts(transition, senses, intent)
        if intent.phase == Phase.BLENDING and intent.rejoined == 1:
            intent.phase = next_phase(intent.phase, [Phase.ANIMATED])
        return None if not transition or transition.is_over(frame + 1) else transition

    def _begun(
        self, last: Transition | None, bodies: Array, rising: Array, senses: Senses, intent: Intent
    ) -> Transition:
        character, course, count = self._character, intent.course, len(bodies)
        alone = _LIMB_SHARE * character.directions.rejoin_time[senses.frame]
        seconds = intent.lead_in or np.where(rising, alone, 2 * SWITCH_TIME)
        real = Pose.join([to_joints(character.bodies, senses.last_pose)[None], senses.joints[None]])
        # The clip's speed is measured over the last frame, as the body's is.
        clip = replace(course, playhead=max(course.playhead - course.pace, 0)).targets(1)[:, :count]
        clip = intent.target[:1, :count] @ (clip[1:].inverse() @ clip)
        intent.jolted |= np.append(bodies[0], bodies)
        frames = seconds * self._fps * np.ones(count)
        transition = last or Transition.none(count)
        return transition.begun(bodies, senses.frame, frames, ~rising, real, clip)

    def _squat(self, transition: Transition, senses: Senses, intent: Intent) -> None:
        if intent.phase == Phase.BLENDING and self._character.bodies.anatomy.legs:
            height = intent.course.pose.position[0, 2] - transition.origin.position[0, 2]
            if height > _LYING * self._character.size:
                times = (senses.frame + np.arange(2) - transition.start[0]) / transition.frames[0]
                depth = _SQUAT * height * ease(times, 0, _DEEPEST) * ease(times, 1, _DEEPEST)
                intent.crouch += depth

    def _hold_parts(self, transition: Transition | None, senses: Senses, intent: Intent) -> None:
        """Hold the parts without a motor still while the character is limp, then blend them in."""
        before = after = float(intent.phase not in LIMP)
        if before and transition and not transition.is_offset[0]:
            before, after = transition.progress(senses.frame + np.arange(2))[:, 0]
        intent.rejoined = float(after)
        if before < 1:
            target, last = intent.target, senses.last_command
            intent.follow = share = (after - before) / (1 - before)
            start = last.target[-1] if last else target[0]
            parts = start.mix(target[-1:], share * intent.shares[:, None]) if share else start[None]
            riders = slice(len(self._character.bodies), None)
            target.position[:, 1:] = parts.position[:, 1:]
            target.rotation[:, riders] = parts.rotation[:, riders]
