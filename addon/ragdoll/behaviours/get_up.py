"""When its strength returns on the ground, it plans a way up, and plays that."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..control.behaviour import Reflex, Stage
from ..control.intent import Intent
from ..control.phase import LIMP, Phase
from ..control.requests import Play, Requests
from ..control.senses import Senses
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
_GRAZING = 0.2  # share of its `sink` by which a plan may put more than its feet into the ground


@dataclass(frozen=True)
class Wait:
    """It lies until it has stopped tumbling and has a plan. Both are frames."""

    until: int
    retry: int = 0


@dataclass(frozen=True)
class Rise:
    """The maker of the plan's clip."""

    onward: Course  # from that clip's last row on


class GetUp(Reflex[Wait]):
    """It is at rest while it plays its plan, so frames on which nothing meets it are copied."""

    switch, stage, priority = "get_up", Stage.COURSE, 1
    phases = LIMP | {Phase.RISING}

    @classmethod
    def fits(cls, character: Character) -> bool:
        return bool(character.get_ups) or has_own_way(character.bodies.anatomy)

    @cached_property
    def _animation(self) -> Clip:
        """The animation on its own level floor. Terrain fits it to the ground after the rise."""
        return level_course(Course(Clip.animation(self.character, self.fps))).clip

    def wakes(self, senses: Senses) -> bool:
        return senses.course.row == len(senses.course.clip) - 1 or self._borne(senses) < 1

    def step(
        self, state: Wait | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Wait | None:
        frame = senses.frame
        if isinstance(rise := intent.course.clip.maker, Rise):
            self._rise(rise, senses, intent, ask)
            return None
        if not (intent.may_rise and (state or (self.is_on(frame) and self._fell(senses)))):
            return None
        state = state or Wait(frame + round(_PATIENCE * self.fps))
        is_patient = frame < state.until
        if not (is_patient and (frame < state.retry or self._is_tumbling(senses))):
            if plan := self._planned(senses, intent):
                ask.play, ask.phase = Play(Course(plan), LEAD_IN), Phase.RISING
                ask.tell("rising")
                return None
            if not (is_patient and np.isfinite(senses.floor)):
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

    def _planned(self, senses: Senses, intent: Intent) -> Clip | None:
        character, frame, motions = self.character, senses.frame, senses.surroundings.motions
        held = (hold.other for hold in character.holds if hold.is_on(frame))
        own = {character.name, *character.wears, *character.ignored, *held}
        others = [(c, motions[c.name][frame]) for c in self.shot.characters if c.name not in own]
        place = senses.ground, frame, senses.pose
        plan = plan_get_up(character, *place, intent.course, self._animation, others)
        if not plan:
            return None
        feet = [body for leg in self.anatomy.legs for body in leg.extremity]
        sinking = np.where(np.isin([shape.body for shape in character.shapes], feet), 1, _GRAZING)
        return replace(plan.clip, maker=Rise(plan.onward), sinking=sinking)

    def _rise(self, rise: Rise, senses: Senses, intent: Intent, ask: Requests) -> None:
        """Play the plan. The animation takes over at its end, or if the body is floored again."""
        left, is_rising = len(intent.course.clip) - 1 - intent.course.row, intent.phase not in LIMP
        if left and is_rising:
            ask.borne = self._borne(senses)
            if senses.last_command:
                miss = senses.last_command.target.position[-1, 0] - senses.pose.position[0]
                ask.foresight = float(ease(float(rot.length(miss)) / self.size, *_OFF_THE_PLAN))
            return
        course = replace(rise.onward, playhead=max(rise.onward.playhead - left, 0))
        ask.play = Play(course)
        if is_rising:
            apart = rot.length(course.pose.position - senses.pose.position).max()
            ask.play = Play(course, _HAND_OVER if apart > _SAME_POSE * self.size else 0.0)
            ask.phase = Phase.ANIMATED
            ask.tell("got_up")

    def _borne(self, senses: Senses) -> float:
        """The share of the root's motor that is on: none, once nothing is under the body."""
        if senses.is_borne:
            return 1.0
        bottoms = self.character.heights(senses.pose)[:, 0]
        starts = senses.centres * LEVEL + UP * (bottoms[:, None] + self.character.sink)
        gap = (bottoms - senses.ground.under(starts, senses.frame).height).min()
        return float(ease(float(gap) / self.size, *_CLEAR))
