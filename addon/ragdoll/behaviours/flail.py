"""Losing its balance, it leans with the fall, keeps its head level and throws its arms out."""

import numpy as np

from ..control.behaviour import Behaviour, anatomy_of
from ..control.intent import Intent
from ..control.senses import Senses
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
_X = np.array([1.0, 0.0, 0.0])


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
        lean, neck = _LEAN * rot.cross(UP, haste), list(anatomy.neck)
        intent.turn([0], lean[:, None])
        intent.turn(neck, np.repeat(-_LEVEL_HEAD / max(len(neck), 1) * lean[:, None], len(neck), 1))
        intent.muscles.vigour[[*anatomy.trunk, *neck]] += _BRACED * size / _MOST
        pose = intent.course.pose
        facing = anatomy.facing(pose)
        for arm in anatomy.arms:
            hang = rot.unit(arm.end_in(pose).position - pose.position[arm.hip])
            way = (arm.side * rot.cross(UP, facing) + _FORWARD * facing) * sizes - _TRAIL * haste
            intent.turn([arm.hip], _ARMS * rot.cross(hang, way)[:, None])
            elbow = intent.target.rotation[:, arm.segments[1]]
            is_hanging = max(-hang[2], 0)
            elbow[:] = rot.multiply(elbow, rot.from_vector(_ELBOWS * is_hanging * sizes * arm.axis))
        return None if after.is_within(1e-4, rate) and size < 1e-4 else after
