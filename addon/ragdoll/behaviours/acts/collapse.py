"""The character sags, kneels, slumps and keels over. `stay_down.py` keeps it down."""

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

_CHANGE = 0.35  # seconds in which the character blends out of its clip
# It kneels once it is slower than this, in sizes a second, or after this share of the act.
_STOPPED, _PATIENCE = 0.25, 0.35
_WALK, _BRAKING = 1.1, 0.3  # sizes a second above which it slows first; the share of stride then
_QUICKEST = 0.9  # the least seconds to kneel, at a size of 1 m: quicker would pull the body down
_TONE, _FADING = 0.6, 1.0  # the share of muscle left as it keels over; seconds in which that fades
_ARMS = 0.25  # the share of their stiffness that the arms keep


@dataclass(frozen=True)
class Sinking:
    paused: Course
    is_kneeling: bool = False  # False while the character is still coming to a stop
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
        if state and not due:  # the act's Amount has gone to 0
            ask.play, ask.phase = Play(state.paused, 2 * _CHANGE), Phase.ANIMATED
        if not due or intent.phase not in UPRIGHT or not (state or is_on_its_feet(intent.course)):
            return None
        course, left = level_course(intent.course), self._frames_left(due[-1], senses)
        is_early = senses.frame < due[-1].frame + _PATIENCE * due[-1].frames
        speed = float(rot.length(senses.velocity * LEVEL)) / self.size
        if not state and speed > _WALK and travel(course).any():
            ask.stride, ask.is_unsettled = _BRAKING, True
            if not is_early:  # too late to stop, so the legs give way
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
        """A course on which the character stands still where it is."""

        def place(stance: Pose) -> Array:
            return np.asarray((senses.centre - self.character.centre(stance)) * LEVEL)

        motion = standing_still(course, self.anatomy, place, senses.ground, senses.frame)
        motion = motion[np.arange(self.shot.frame_count - senses.frame + 1) % len(motion)]
        return Course(course.clip.planned(motion, np.full(len(motion), course.row)))

    def _keeled(self, state: Sinking, intent: Intent, ask: Requests) -> Sinking | None:
        """Fade the muscles of the fallen body, then restore the paused clip to get up into."""
        if state.lain >= _FADING or not state.is_kneeling or intent.may_rise:
            ask.play = Play(state.paused)
            return None
        tense(ask, _TONE * muscles(self.character) * ease(state.lain, _FADING, 0))
        return replace(state, lain=state.lain + 1 / self.fps)
