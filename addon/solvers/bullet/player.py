"""One character's part in the simulation."""

from typing import NamedTuple

import numpy as np

from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.shot import Character
from ...ragdoll.model.take import Contact, Sensed
from .muscles import Motion, Muscles
from .overlap import Overlap
from .private_scene import PrivateScene
from .rigid_bodies import RigidBodies

_WEDGED = 0.005  # of its size: a body that a keyframed one drags this far into a wall goes through


class Saved(NamedTuple):
    motion: Motion
    lifts: Array
    is_passing: Array
    is_wedged: Array


class Player:
    def __init__(
        self, scene: PrivateScene, character: Character, overlap: Overlap, pinnable: list[int]
    ) -> None:
        self.overlap, self._character = overlap, character
        self.rigid = RigidBodies(scene, character, overlap.targets, overlap.pairs, pinnable)
        self.muscles = Muscles(self.rigid, character, scene.timestep)
        self._is_passing = np.ones(len(overlap.pairs), bool)
        self._is_wedged = np.zeros(len(character.bodies), bool)

    def take_orders(self, frame: int, command: Command, gravity: Array) -> None:
        self.command, self._allowance = command, self.overlap.allowance(frame, command.course)
        self.muscles.begin(command, gravity)
        self.rigid.resize(frame)

    def wake(self) -> None:
        self._lifts = self._allowance.lifts

    def save(self) -> Saved:
        return Saved(self.muscles.save(), self._lifts, self._is_passing, self._is_wedged)

    def restore(self, saved: Saved) -> tuple[Pose, Pose]:
        """Returns the bodies a step ago and now."""
        _, self._lifts, self._is_passing, self._is_wedged = saved
        return self.muscles.restore(saved.motion)

    def prepare(self, row: int) -> None:
        """Fit what collides to the coming steps, with the riders as after `row` of them."""
        command, overlap, allowance = self.command, self.overlap, self._allowance
        self._lifts = overlap.lifts(
            self._lifts, allowance, command.adherence * (not command.support)
        )
        self.rigid.reshape(self._places(row))
        places = self.shapes(self.muscles.pose(0), row)
        self._is_passing = overlap.passing(self._is_passing, allowance, places, command.adherence)
        self.rigid.let_through(self._is_passing, ~(command.keyframed | self._is_wedged))
        self.rigid.let_slide(command.sliding)

    def shapes(self, bodies: Pose, row: int) -> Array:
        """(shapes, 4, 4) in the world."""
        return self.rigid.resized((bodies[self.overlap.owners] @ self._places(row)).matrix())

    def sense(self, pose: Pose, contacts: list[Contact]) -> Sensed:
        self._is_wedged = np.zeros(len(pose), bool)
        if self.command.keyframed.any():  # neither would give way, and the joints would burst
            deepest = _WEDGED * self._character.size
            self._is_wedged[[c.body for c in contacts if c.depth > deepest]] = True
            # With what it carries, or a hooked foot would be whipped loose.
            self._is_wedged = self._character.bodies.carried()[self._is_wedged].any(0)
        return Sensed(
            pose, self.muscles.with_impulses(contacts), self.muscles.effort(), self.muscles.help()
        )

    def _places(self, row: int) -> Pose:
        """(shapes,): where they are on their bodies, to Bullet."""
        places = self.overlap.places(self.command.target[row, len(self._character.bodies) :])
        return Pose(places.position + self._lifts, places.rotation)
