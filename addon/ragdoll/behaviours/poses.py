"""Steers the body to a pose that the animator has set, whatever else the body is doing."""

import numpy as np

from ..control.behaviour import Behaviour, Needs, Stage
from ..control.intent import Intent
from ..control.motors import Springs, carried_inertia
from ..control.phase import LIMP
from ..control.requests import Anchor, Joints, Requests
from ..control.senses import Senses
from ..model.joint_space import steps_after, to_joints
from ..model.poses import KeyPose
from ..model.shot import Character, Shot

_HERTZ = 8.0  # of the springs in a limp body's joints
_QUICKEST = 400.0  # rad/s² that those springs can give
_PULL = 12.0  # the force that leads each body, in that body's weights
_LEAST_PULL = 0.5  # the least such force, in the whole character's weights


class Poses(Behaviour[None]):
    stage, priority = Stage.LIMBS, 20

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        inertia, omega = carried_inertia(character), 2 * np.pi * _HERTZ
        self._springs = Springs(inertia * omega**2, 2 * inertia * omega, inertia * _QUICKEST)
        self._pulls = np.maximum(_PULL * self.bodies.masses / character.mass, _LEAST_PULL)

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.poses)

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs(frozenset(range(len(character.bodies))), rate=1.0)

    def wakes(self, senses: Senses) -> bool:
        return self._due(senses.frame) is not None

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        if not ((key := self._due(senses.frame)) and key.way):
            return
        way = steps_after(key.way, senses.frame - key.frame, intent.steps)
        joints = list(range(1, len(self.bodies)))
        ask.rotations = Joints(joints, to_joints(self.bodies, way).rotation[:, 1:])
        ask.anchors = tuple(
            Anchor(body, way[:, body], (pull, pull), is_posed=True, lever=0.1)
            for body, pull in enumerate(self._pulls.tolist())
        )
        if intent.phase in LIMP:
            ask.springs = self._springs

    def _due(self, frame: int) -> KeyPose | None:
        """The pose to steer to on `frame`. Of two, the later: its way leads through the other."""
        keys = (k for k in self.character.poses if k.way and 0 <= frame - k.frame < len(k.way) - 1)
        return max(keys, key=lambda key: key.frame + key.lead, default=None)
