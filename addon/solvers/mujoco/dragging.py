"""A figure that is pulled by one point. Like those of a wooden doll, its joints keep a bend."""

from dataclasses import replace

import numpy as np

from ...ragdoll.control.legwork import limbered
from ...ragdoll.control.motors import Condition, Motors
from ...ragdoll.geometry.coarsening import coarsened, finest
from ...ragdoll.geometry.cropping import around, cropped
from ...ragdoll.geometry.ground import Ground
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command, Gains
from ...ragdoll.model.course import Clip, Course
from ...ragdoll.model.excerpts import character_at, shot_at, undirected
from ...ragdoll.model.holds import Link, Tie
from ...ragdoll.model.joint_space import to_joints
from ...ragdoll.model.shot import Character, Mode, Shot
from .faults import watched
from .model import build
from .survey import Survey
from .world import World

_FPS, _RATE = 15.0, 240  # each pull is one frame
_FRAME = 1  # of three alike. The first is special to a solver
_FORCE = 3.0  # weights with which it is pulled, at most
_FRICTION = 0.6  # of a joint's usual force
_GIVE = 0.04  # radians by which a joint springs before it slips
_LYING = 0.2  # sizes over the ground: with its centre lower than this, it has its weight
_AROUND = 3.0  # sizes within which it meets the scenery
_ROOM = 8  # see `build`


class Dragging:
    """`pose` (bodies,) is where it has come to. All is in the world."""

    def __init__(
        self, shot: Shot, character: Character, row: int, pose: Pose, body: int, point: Array
    ) -> None:
        """It is held at `point` of `body`, among the colliders of `shot` as they are on `row`."""
        self.pose, self._body, self._point = pose, body, pose[body].inverse().apply(point)
        shot = _stopped(shot, character, row, pose)
        self._character = character = shot.characters[0]
        plain = replace(shot, characters=(undirected(character),))
        with watched():
            built = build(plain, [[]], (Tie("drag", 0, body, None),), 1 / _RATE, _ROOM)
            self._world = World(shot, built, Survey(built, plain))
        self._course = Course(Clip.animation(character, _FPS), _FRAME, 0)
        self._gains = _gains(character, is_lying=bool(shot.gravity.any()))
        self._target = self._course.targets(shot.steps)

    def pull(self, to: Array) -> Pose:
        """Pull the point toward `to` for a moment. Returns the new `pose`."""
        character, count = self._character, len(self.pose)
        joints, rows = to_joints(character.bodies, self.pose), np.zeros(len(self._target), int)
        self._slip(joints)
        grip, place = (Pose(each, rot.IDENTITY)[None][rows] for each in (self._point, to))
        link = Link("drag", self._body, grip, -1, 0, place, _FORCE * character.weight)
        still, none = np.zeros((len(rows), count + 1, 3)), np.zeros(count, bool)
        command = Command(
            self._course, self._target, still, self._gains, [], [], None, none, 0.0, none, (link,)
        )
        start = self._target[0].copy()
        start[:count] = joints
        self._world.wake(_FRAME, [(start, still[0])], [command])
        self._world.step(_FRAME, [command])
        self.pose = self._world.sense(_FRAME + 1)[0].pose
        return self.pose

    def _slip(self, joints: Pose) -> None:
        """What the motors hold goes along, once they have sprung as far as they can."""
        held, count = self._target[0, : len(joints)], len(joints)
        back = rot.at_most(rot.to_vector(rot.between(joints.rotation, held.rotation)), _GIVE)
        self._target.rotation[:, :count] = rot.multiply(joints.rotation, rot.from_vector(back))
        self._target.position[:, 0] = joints.position[0]


def _stopped(shot: Shot, character: Character, row: int, pose: Pose) -> Shot:
    rows, centre = np.full(3, row), character.centre(pose)
    character = replace(
        character_at(limbered(character), rows), motion=pose[None][0 * rows], aims={}
    )
    stopped, region = (
        shot_at(shot, rows, [character]),
        around(centre[None], _AROUND * character.size),
    )
    still = (replace(c, pose=c.pose[:1], vertices=c.vertices[:1]) for c in stopped.colliders)
    near = filter(None, (cropped(collider, region) for collider in still))
    colliders = tuple(coarsened(collider, finest([character])) for collider in near)
    height = centre[2] - Ground(colliders).of(character).under(centre).height
    gravity = shot.gravity_at(row) * (height < _LYING * character.size)
    return Shot(_FPS, len(rows), gravity, (character,), colliders, rate=_RATE)


def _gains(character: Character, is_lying: bool) -> Gains:
    """Whatever its own settings say of its muscles."""
    ones = np.ones_like(character.controls.strength)
    plain = {"strength": ones, "max_force": ones, "twist": ones, "swing": ones}
    controls = replace(
        character.controls,
        mode=ones * Mode.MOTOR,
        looseness=0 * ones,
        frequency=np.nan * ones,
        **plain,
    )
    condition = Condition.fresh(len(character.bodies))
    condition.slack[1:], condition.borne = _FRICTION, float(not is_lying)
    gains = Motors(replace(character, controls=controls), _FPS).gains(_FRAME, condition, None)
    return replace(gains, support=0 * gains.support, anticipation=0 * gains.anticipation)
