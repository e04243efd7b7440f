"""On the ground the character draws up its knees, arches, twists and rolls by its own muscles."""

from dataclasses import dataclass

import numpy as np

from ...control.intent import Intent
from ...control.phase import LIMP, UPRIGHT
from ...control.requests import Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import UP, Array
from ...model.shot import Bodies
from .acting import Acting
from .floorwork import FRONT, bend, curled, muscles, spinning, strive, tense

_HERTZ = (0.3, 0.8)  # the range from which each part gets two random rhythms
_ONSET, _RATE = 0.4, 6.0  # seconds to start or stop; the targets' rate per second
_TWIST, _SWAY, _TOSS, _KNEES = 0.7, 0.35, 0.6, 0.5  # radians: back, twice; neck; hips
_LOW = 0.25  # a body lies if its centre is less than this over its lowest point, in sizes
_UPRIGHT, _TOPPLE = 0.75, 2.0  # the cosine of tilt above which a body is toppled; at this rad/s
_STILL = 0.15  # sizes a second: a slower limp body counts as lying, however it has landed


@dataclass(frozen=True)
class Writhing:
    joints: Array  # (bodies, 4): the targets
    effort: float


class Writhe(Acting[Writhing]):
    kind, priority = "WRITHE", 2

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        return "" if bodies.anatomy.legs else "It has no legs"

    def step(
        self, state: Writhing | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Writhing | None:
        due, character = self.due(senses.frame), self.character
        if due and intent.phase in UPRIGHT:
            ask.fall, ask.is_fall_certain = "", True
        front, _, top = rot.to_matrix(self.anatomy.turn(senses.pose)).T
        if due and intent.phase in LIMP and senses.is_borne and top[2] > _UPRIGHT:
            ask.forces = spinning(senses, _TOPPLE * self.luck(0).choice([-1, 1]) * front)
        if intent.phase not in LIMP or not (state or (due and self._lies(senses))):
            return None
        state = state or Writhing(senses.joints.rotation, 0.0)
        amount, most = due[-1].amount(senses.frame) if due else 0.0, 1 / (_ONSET * self.fps)
        effort = state.effort + float(np.clip(bool(due) - state.effort, -most, most))
        goal = self._pose(senses.frame / self.fps, amount) if due else state.joints
        joints = strive(character, state.joints, goal, min(_RATE / self.fps, 1), intent, ask)
        tense(ask, muscles(character) * ease(effort))
        return Writhing(joints, effort) if effort > 0 else None

    def _lies(self, senses: Senses) -> bool:
        height = senses.centre[2] - self.character.heights(senses.pose).min()
        is_still = rot.length(senses.velocities).max() < _STILL * self.size
        is_down = height < _LOW * self.size or (is_still and senses.phase in LIMP)
        return bool(is_down and (senses.is_borne or senses.stillness))

    def _pose(self, seconds: float, amount: float) -> Array:
        character, anatomy, luck = self.character, self.anatomy, self.luck(0)
        count = 5 + len(anatomy.legs) + len(anatomy.arms)
        phases = luck.uniform(*_HERTZ, (2, count)) * seconds + luck.uniform(size=(2, count))
        waves = amount * np.sin(2 * np.pi * phases).sum(0) / 1.6
        (curl, twist, sway, toss, roll), limbs = waves[:5], waves[5:]
        legs, arms = np.split(np.clip(0.6 + 0.35 * limbs + 0.3 * curl, 0, 1), [len(anatomy.legs)])
        joints = curled(character, 0.35 + 0.5 * curl, legs * (1 if anatomy.arms else 0.6), arms)
        along, across = (UP, FRONT) if len(anatomy.legs) == 2 else (FRONT, UP)
        spine = _TWIST * twist * along + _SWAY * sway * across
        bend(character, joints, list(anatomy.trunk[1:]), spine)
        bend(character, joints, list(anatomy.neck), _TOSS * toss * UP)
        for leg in anatomy.legs:  # both knees swing to one side, which rolls the hips
            turn = rot.rotate(rot.inverse(anatomy.rest.rotation[leg.hip]), _KNEES * roll * along)
            joints[leg.hip] = rot.multiply(rot.from_vector(turn), joints[leg.hip])
        return joints
