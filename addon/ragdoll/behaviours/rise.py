"""When its strength returns on the ground, it plans a way up, and plays that."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Intent
from ..control.senses import Senses
from ..fitting.limbs import anatomy_of
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.course import Clip, Course
from ..model.shot import DOWN, EARTH_GRAVITY, Character
from ..planning.courses import level_course
from ..planning.getting_up import plan_get_up
from ..planning.lying import has_own_way
from ..planning.perch import Perch, perch_of
from ..planning.rising import LEAD_IN

_SAGGING = 0.7  # share of its animated height above which a body is still on its feet
_TUMBLING = 0.4  # sizes a second: any faster, and it first lets the fall end
_SLIDING, _HEAVE = 0.8, 0.3  # sizes a second at which it gets off a crate; and weights that lift it
_SAME_POSE = 0.01  # sizes from its clip within which it just goes on with that
_PATIENCE = 3.0  # seconds for which it does


@dataclass(frozen=True)
class Rising:
    """Without a course to go on with, it is waiting for the fall to end."""

    until: int  # a frame
    onward: Course | None = None  # from that frame on
    way: Array | None = None  # in which it slides off what it has fallen across


class Rise(Reflex[Rising]):
    switch = "get_up"

    @classmethod
    def fits(cls, character: Character) -> bool:
        return bool(character.get_ups) or has_own_way(anatomy_of(character))

    @cached_property
    def _animation(self) -> Clip:
        """As it was made: Tread fits it to the ground where it is taken up."""
        return level_course(Course(Clip.animation(self.character, self.fps))).clip

    def step(self, state: Rising | None, senses: Senses, intent: Intent) -> Rising | None:
        frame, is_limp = senses.frame, intent.muscles.strength < DOWN
        if state and state.onward:
            if frame < state.until and not is_limp:
                intent.is_getting_up = True
                return state
            playhead = max(state.onward.playhead - (state.until - frame), 0)
            intent.course = replace(state.onward, playhead=playhead)
            if not is_limp:
                apart = rot.length(intent.course.pose.position - senses.pose.position).max()
                intent.is_handed_over = bool(apart > _SAME_POSE * self.size)
                intent.tell("got_up")
            return None
        if is_limp or not (
            state or (intent.rising[0] and self.is_on(frame) and self._fell(senses))
        ):
            return None
        state = state or Rising(frame + round(_PATIENCE * self.fps))
        perch = self._perch(senses, is_sliding=state.way is not None)
        if perch and not perch.is_on_its_feet and frame < state.until:
            way = perch.way if state.way is None else state.way
            intent.add_forces(self._sliding(senses, way))
            state = replace(state, way=way)
        elif not (frame < state.until and self._is_tumbling(senses)):
            intent.rising[:] = True
            if not perch:
                return self._begun(senses, intent)
            intent.footing = perch.footing
            return None
        intent.muscles.strength, intent.rising[:] = 0.0, False
        return state

    def _fell(self, senses: Senses) -> bool:
        """Whether it has gone down, and not just sagged on its feet."""
        heights = [
            self.character.centre(pose)[2] - self.character.heights(pose).min()
            for pose in (senses.pose, senses.course.pose)
        ]
        tops = [rot.rotate(self.anatomy.turn(p), rot.UP) for p in (senses.pose, senses.course.pose)]
        return bool(heights[0] < _SAGGING * heights[1] or tops[0][2] < tops[1][2] - 0.5)

    def _perch(self, senses: Senses, is_sliding: bool) -> Perch | None:
        """Once it slides, it goes on until its legs are off too."""
        legs, held = self.anatomy.legs, [*self.anatomy.trunk, *self.anatomy.neck]
        held += [body for leg in legs for body in leg.segments if is_sliding]
        feet = [leg.foot for leg in legs if not is_sliding]
        return perch_of(partial(self._under, senses), senses.centres, held, feet, self.size)

    def _sliding(self, senses: Senses, way: Array) -> Array:
        haste = np.clip(1 - senses.velocity @ way / (_SLIDING * self.size), 0, 1)
        return np.outer(self.bodies.masses, EARTH_GRAVITY * haste * (way + _HEAVE * rot.UP))

    @staticmethod
    def _under(senses: Senses, points: Array) -> Array:
        return senses.ground.under(points, senses.frame).height

    def _is_tumbling(self, senses: Senses) -> bool:
        before = np.array([max(senses.frame - 1, 0)])
        back = senses.ground.carrying(self._bearer(senses), senses.frame, before)
        moves = back.apply(senses.centres) - senses.last_pose.apply(self.bodies.centres)
        speed = self.bodies.masses @ rot.length(moves) * self.fps / self.character.mass
        return bool(speed > _TUMBLING * self.size)

    @staticmethod
    def _bearer(senses: Senses) -> int:
        """The collider on which it lies."""
        return int(senses.ground.under(senses.centres[:1], senses.frame).collider[0])

    def _begun(self, senses: Senses, intent: Intent) -> Rising | None:
        plan = plan_get_up(
            self.character, senses.ground, senses.frame, senses.pose, intent.course, self._animation
        )
        if not plan:
            intent.tell("unsuited", other="Get Up")
            return None
        intent.course = Course(plan.clip)
        intent.tell("rising")
        intent.lead_in, intent.is_getting_up = LEAD_IN, True
        return Rising(senses.frame + len(plan.clip) - 1, plan.onward)
