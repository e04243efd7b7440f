"""When its strength returns on the ground, it plans a way up, and plays that."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..control.behaviour import Reflex, Stage
from ..control.intent import Intent
from ..control.phase import LIMP, Phase
from ..control.requests import Play, Requests
from ..control.senses import Senses
from ..fitting.limbs import anatomy_of
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.rotation import LEVEL, UP
from ..model.course import Clip, Course
from ..model.shot import Character
from ..planning.courses import level_course
from ..planning.getting_up import LEAD_IN, has_own_way, plan_get_up

_SAGGING = 0.7  # share of its animated height above which a body is still on its feet
_TUMBLING = 0.4  # sizes a second: any faster, and it first lets the fall end
_PATIENCE, _RETRY = 3.0, 0.5  # seconds for which it waits for that or for a plan; between plans
_SAME_POSE, _HAND_OVER = 0.01, 0.45  # sizes from its clip beyond which it is led there; seconds
_CLEAR = (0.03, 0.015)  # sizes over the ground: where the root's motor has let go, and bears fully
_OFF_THE_PLAN = (0.06, 0.03)  # sizes: likewise, for the acceleration that the motors supply


@dataclass(frozen=True)
class Rising:
    until: int  # a frame
    onward: Course | None = None  # from that frame on. Without one, it is waiting to begin
    retry: int = 0  # the frame on which it may plan again


class GetUp(Reflex[Rising]):
    switch, stage, priority = "get_up", Stage.COURSE, 1
    phases = LIMP | {Phase.RISING}

    @classmethod
    def fits(cls, character: Character) -> bool:
        return bool(character.get_ups) or has_own_way(anatomy_of(character))

    @cached_property
    def _animation(self) -> Clip:
        """As it was made: Terrain fits it to the ground where it is taken up."""
        return level_course(Course(Clip.animation(self.character, self.fps))).clip

    def step(
        self, state: Rising | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Rising | None:
        frame = senses.frame
        if state and state.onward:
            if frame < state.until and intent.phase == Phase.RISING:
                self._hold_up(senses, intent, ask)
                return state
            playhead = max(state.onward.playhead - (state.until - frame), 0)
            ask.play = Play(course := replace(state.onward, playhead=playhead))
            if intent.phase == Phase.RISING:
                apart = rot.length(course.pose.position - senses.pose.position).max()
                ask.play = Play(course, _HAND_OVER if apart > _SAME_POSE * self.size else 0.0)
                ask.phase = Phase.ANIMATED
                ask.tell("got_up")
            return None
        if not (intent.may_rise and (state or (self.is_on(frame) and self._fell(senses)))):
            return None
        state = state or Rising(frame + round(_PATIENCE * self.fps))
        is_patient = frame < state.until
        if not (is_patient and (frame < state.retry or self._is_tumbling(senses))):
            if begun := self._begun(senses, intent, ask):
                return begun
            if not (is_patient and senses.ground.under(senses.centre, frame).found):
                ask.tell("unsuited", other="Get Up")
                return None
            state = replace(state, retry=frame + round(_RETRY * self.fps))
        ask.play, ask.phase = Play(intent.course), Phase.DOWN
        return state

    def _fell(self, senses: Senses) -> bool:
        """Whether it has gone down, and not just sagged on its feet."""
        # By its hips: the centre of one with a huge head is hardly lower when it has slumped.
        poses = senses.pose, senses.course.pose
        heights = [pose.position[0, 2] - self.character.heights(pose).min() for pose in poses]
        tops = [rot.rotate(self.anatomy.turn(p), rot.UP) for p in poses]
        return bool(heights[0] < _SAGGING * heights[1] or tops[0][2] < tops[1][2] - 0.5)

    def _is_tumbling(self, senses: Senses) -> bool:
        before = np.array([max(senses.frame - 1, 0)])
        bearer = int(senses.ground.under(senses.centres[:1], senses.frame).collider[0])
        back = senses.ground.carrying(bearer, senses.frame, before)
        moves = back.apply(senses.centres) - senses.last_pose.apply(self.bodies.centres)
        speed = self.bodies.masses @ rot.length(moves) * self.fps / self.character.mass
        return bool(speed > _TUMBLING * self.size)

    def _begun(self, senses: Senses, intent: Intent, ask: Requests) -> Rising | None:
        character, frame, motions = self.character, senses.frame, senses.surroundings.motions
        held = (hold.other for hold in character.holds if hold.is_on(frame))
        own = {character.name, *character.wears, *character.ignored, *held}
        others = [(c, motions[c.name][frame]) for c in self.shot.characters if c.name not in own]
        place = senses.ground, frame, senses.pose
        plan = plan_get_up(character, *place, intent.course, self._animation, others)
        if not plan:
            return None
        ask.play, ask.phase = Play(Course(plan.clip), LEAD_IN), Phase.RISING
        ask.tell("rising")
        return Rising(senses.frame + len(plan.clip) - 1, plan.onward)

    def _hold_up(self, senses: Senses, intent: Intent, ask: Requests) -> None:
        """The root's motor bears it only while something is under it, and never throws it."""
        if not senses.is_borne:
            bottoms = self.character.heights(senses.pose)[:, 0]
            starts = senses.centres * LEVEL + UP * (bottoms[:, None] + self.character.sink)
            gap = (bottoms - senses.ground.under(starts, senses.frame).height).min()
            ask.borne = float(ease(float(gap) / self.size, *_CLEAR))
        if senses.last_command:
            miss = senses.last_command.target.position[-1, 0] - senses.pose.position[0]
            ask.foresight = float(ease(float(rot.length(miss)) / self.size, *_OFF_THE_PLAN))
