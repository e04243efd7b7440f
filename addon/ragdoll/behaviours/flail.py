"""Losing its balance, it leans with the fall, keeps its head level and throws its arms out."""

import numpy as np

from ..control.behaviour import Behaviour
from ..control.intent import Intent
from ..control.senses import Senses
from ..fitting.limbs import anatomy_of
from ..maths import rotation as rot
from ..maths.easing import Follower
from ..maths.rotation import UP
from ..model.shot import Character

_MOST = 0.45  # haste: beyond this it does no more
_LEAN, _ARMS, _ELBOWS = 0.5, 2.0, 1.6  # radians at a haste of 1
_LEVEL_HEAD = 0.8  # the share of the lean that the neck takes back
_FORWARD, _TRAIL = 0.6, 0.45  # for each part outward: arms go ahead, and against the fall
_RATE = 10.0  # per second, for a person
_PERSON = 1.7  # metres
_BRACED = 60.0  # rad/s² that the back and neck can add at that haste, or a hard blow folds them


class Flail(Behaviour[Follower]):
    """Its state follows the haste, and then its size."""

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.reflexes.balance.any()) and len(anatomy_of(character).legs) == 2

    def step(self, state: Follower | None, senses: Senses, intent: Intent) -> Follower | None:
        if not (state or intent.haste.any()):
            return None
        anatomy, size = self.anatomy, min(float(rot.length(intent.haste)), _MOST)
        goal, rate = (
            np.append(rot.unit(intent.haste) * size, size),
            _RATE * (_PERSON / self.size) ** 0.5,
        )
        rows, after = (state or Follower.at_rest(4)).toward(goal, rate, intent.shares / self.fps)
        haste, sizes = rows[:, :3], rows[:, 3:]
        neck, arms = anatomy.neck, anatomy.arms
        intent.muscles.vigour[[*anatomy.trunk, *neck]] += _BRACED * size / _MOST
        leans = np.array([1] + [-_LEVEL_HEAD / max(len(neck), 1)] * len(neck))
        turns = [_LEAN * leans[:, None] * rot.cross(UP, haste)[:, None]]
        shoulders, elbows = [arm.hip for arm in arms], [arm.segments[1] for arm in arms]
        if arms:
            pose, joints = intent.course.pose, intent.target.rotation
            facing, sides = anatomy.facing(pose), np.array([[arm.side] for arm in arms])
            hands = np.array([arm.end_in(pose).position for arm in arms])
            hangs = rot.unit(hands - pose.position[shoulders])
            out = sides * rot.cross(UP, facing) + _FORWARD * facing
            turns.append(_ARMS * rot.cross(hangs, out * sizes[:, None] - _TRAIL * haste[:, None]))
            bends = _ELBOWS * np.maximum(-hangs[:, 2:], 0) * [arm.axis for arm in arms]
            bent = rot.from_vector(bends * sizes[:, None])
            joints[:, elbows] = rot.multiply(joints[:, elbows], bent)
        intent.turn([0, *neck, *shoulders], np.concatenate(turns, 1))
        return None if after.is_within(1e-4, rate) and size < 1e-4 else after
