"""It sags, drops to its knees, slumps and keels over. `stay_down.py` keeps it there."""

from dataclasses import dataclass, replace

import numpy as np

from ...control.behaviour import Stage
from ...control.intent import Intent
from ...control.phase import BALANCING, LIMP, UPRIGHT, Phase
from ...control.requests import Play, Requests
from ...control.senses import Senses
from ...fitting.gait import standing, travel
from ...legs.guide import is_on_its_feet
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, Array
from ...model.acts import Act
from ...model.course import Course
from ...model.shot import Bodies
from ...planning.courses import level_course
from ...planning.standing import standing_still
from .acting import NOT_TWO_LEGS, Acting
from .floorwork import muscles, tense
from .kneeling import kneeling
from .stay_down import KEELING

_CHANGE = 0.35  # seconds in which it leaves its clip
_STOPPED, _PATIENCE = (
    0.25,
    0.35,
)  # sizes a second under which it kneels; share of the act
_WALK, _BRAKING = 1.1, 0.3  # sizes a second from which it first slows, to that share of its stride
_QUICKEST = 0.9  # seconds, at a size of 1 m: any quicker, and it would be pulled down
_TONE, _FADING = 0.6, 1.0  # of its muscles as it keels over; and the seconds in which that goes
_ARMS = 0.25  # of their stiffness, that its arms keep


@dataclass(frozen=True)
class Sinking:
    paused: Course
    is_kneeling: bool = False  # until then it is coming to a stop
    lain: float = 0.0  # seconds


class Collapse(Acting[Sinking]):
    kind, stage, priority = "COLLAPSE", Stage.COURSE, 2

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        return "" if len(bodies.anatomy.legs) == 2 else NOT_TWO_LEGS

    def step(
        self, state: Sinking | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Sinking | None:
        if intent.phase in LIMP:
            return state and self._keeled(state, intent, ask)
        due = [act for act in self.due(senses.frame) if self._frames_left(act, senses) > 0]
        if state and not due:  # its Amount has called it off
            ask.play, ask.phase = Play(state.paused, 2 * _CHANGE), Phase.ANIMATED
        if not due or intent.phase not in UPRIGHT or not (state or is_on_its_feet(intent.course)):
            return None
        course, left = level_course(intent.course), self._frames_left(due[-1], senses)
        is_early = senses.frame < due[-1].frame + _PATIENCE * due[-1].frames
        speed = float(rot.length(senses.velocity * LEVEL)) / self.size
        if not state and speed > _WALK and travel(course).any():
            ask.stride, ask.is_unsettled = _BRAKING, True
            if not is_early:  # its legs give way under it
                ask.fall, ask.is_fall_certain = "", True
            return None
        if not state and (
            travel(course).any() or not course.clip.derived(standing)[course.row].all()
        ):
            ask.play, ask.is_unsettled = Play(self._planned(course, senses), _CHANGE), True
            return Sinking(course)
        state = state or Sinking(course)
        if not (state.is_kneeling or (intent.phase in BALANCING and speed > _STOPPED and is_early)):
            quickest = round(_QUICKEST * self.size**0.5 * self.fps)
            side = float(self.luck(due[-1].frame).choice([-1, 1]))
            start = intent.course.pose
            if intent.phase in BALANCING:
                start = start.copy()
                start.position[:] += (senses.centre - self.character.centre(start)) * LEVEL
            motion = kneeling(self.character, start, max(left, quickest), round(self.fps), side)
            clip = state.paused.clip.planned(motion, np.full(len(motion), state.paused.row))
            lead_in = _CHANGE * (intent.phase in BALANCING)
            ask.play, state = Play(Course(clip), lead_in), replace(state, is_kneeling=True)
        arms = [body for arm in self.anatomy.arms for body in arm.segments]
        ask.stun = np.ones(len(self.bodies))
        ask.stun[arms] = _ARMS
        return state

    def _frames_left(self, act: Act, senses: Senses) -> int:
        return act.frame + round(KEELING * act.frames) - senses.frame

    def _planned(self, course: Course, senses: Senses) -> Course:
        """Standing where it is."""

        def place(stance: Pose) -> Array:
            return np.asarray((senses.centre - self.character.centre(stance)) * LEVEL)

        motion = standing_still(course, self.anatomy, place, senses.ground, senses.frame)
        motion = motion[np.arange(self.shot.frame_count - senses.frame + 1) % len(motion)]
        return Course(course.clip.planned(motion, np.full(len(motion), course.row)))

    def _keeled(self, state: Sinking, intent: Intent, ask: Requests) -> Sinking | None:
        """It is to get up into its own clip."""
        if state.lain >= _FADING or not state.is_kneeling or intent.may_rise:
            ask.play = Play(state.paused)
            return None
        tense(ask, _TONE * muscles(self.character) * ease(state.lain, _FADING, 0))
        return replace(state, lain=state.lain + 1 / self.fps)
