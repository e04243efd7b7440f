"""One character's part in the simulation."""

import numpy as np

from ...ragdoll.control.drive import Drive
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.take import Contact
from .muscles import Muscles
from .overlap import Overlap
from .private_scene import PrivateScene
from .rigid_bodies import RigidBodies

_WEDGED = 0.005  # of its size: a body that a keyframed one drags this far into a wall goes through


class Player:
    def __init__(self, scene: PrivateScene, drive: Drive, overlap: Overlap, gravity: Array) -> None:
        self.drive, self.overlap, self._character = drive, overlap, drive.character
        self.rigid = RigidBodies(scene, drive.character, drive.targets, overlap.pairs)
        self.muscles = Muscles(self.rigid, drive.character, gravity, scene.timestep)
        self._is_wedged = np.zeros(len(drive.character.bodies), bool)

    def take_orders(self, frame: int) -> None:
        self.command = self.drive.command(frame)
        self.muscles.begin(self.command)

    def prepare(self, frame: int, row: int) -> None:
        """Fit what collides to the coming steps, with the riders as after `row` of them."""
        command, overlap = self.command, self.overlap
        overlap.update(frame, command.poise)
        self.rigid.reshape(self._places(row))
        passing = overlap.passing(frame, self.shapes(self.muscles.pose(0), row), command.poise)
        self.rigid.let_through(passing, ~(command.keyframed | self._is_wedged))
        self.rigid.let_legs_slide(command.is_striding)

    def shapes(self, bodies: Pose, row: int) -> Array:
        """(shapes, 4, 4) in the world."""
        return (bodies[self.overlap.owners] @ self._places(row)).matrix()

    def record(self, frame: int, pose: Pose, contacts: list[Contact]) -> None:
        self.drive.record(frame, pose, contacts, self.muscles.effort())
        self._is_wedged[:] = False
        if self.command.keyframed.any():  # neither would give way, and the joints would burst
            deepest = _WEDGED * self._character.size
            self._is_wedged[[c.body for c in contacts if c.depth > deepest]] = True
            # With what it carries, or a hooked foot would be whipped loose.
            self._is_wedged = self._character.bodies.carried()[self._is_wedged].any(0)

    def _places(self, row: int) -> Pose:
        return self.overlap.lifted(self.command.target[row, len(self._character.bodies) :])
