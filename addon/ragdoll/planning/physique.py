"""A character as a planner sees it: a few points on each body, and a number for each freedom."""

from dataclasses import dataclass

import numpy as np

from ..fitting.stances import outline
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.joint_space import to_world
from ..model.shot import Bodies, Character

QUARTERS, _EACH = 4, 14  # a body's points come in quarters around its length, so many to each
_WIDEST = np.radians(165)  # of a joint without limits: its angles mean nothing near half a turn
_SPARE = np.radians(1.5)  # kept from each limit, which a solver starts to feel before it is reached


@dataclass(frozen=True)
class Physique:
    bodies: Bodies
    size: float
    skin: float
    points: Array  # (bodies, points, 3) on each: the outermost of its shapes
    limits: Array  # (bodies - 1, 3, 2) of the joints

    @classmethod
    def of(cls, character: Character, row: int) -> "Physique":
        """With its fingers as they are on `row` of its motion."""
        count, points = len(character.bodies), []
        for body in range(count):
            own = outline(character, Pose.identity(count), [body], row)
            points.append(own[(own / np.maximum(np.ptp(own, axis=0), 1e-9) @ _ways().T).argmax(0)])
        limits = character.bodies.limits[1:]
        limits = np.where(np.isnan(limits), [-_WIDEST, _WIDEST], limits)
        limits = limits + np.minimum(np.diff(limits) / 2, _SPARE) * [1, -1]
        return cls(character.bodies, character.size, character.skin, np.array(points), limits)

    def outline(self, world: Pose) -> Array:
        """(..., bodies, points, 3) of a pose (..., bodies)."""
        turned = self.points @ rot.to_matrix(world.rotation).swapaxes(-1, -2)
        return np.asarray(turned + world.position[..., None, :])

    def limited(self, joints: Pose) -> Pose:
        """`joints` (..., bodies), with none past its limits."""
        angles = np.clip(angles_of(joints), self.limits[..., 0], self.limits[..., 1])
        return with_angles(joints, angles)

    def lowered(self, joints: Pose) -> Pose:
        """`joints` (rows, bodies), each row resting on z = 0."""
        result = joints.copy()
        result.position[:, 0, 2] -= self.outline(to_world(self.bodies, joints))[..., 2].min((1, 2))
        return result


def angles_of(joints: Pose) -> Array:
    """(..., bodies - 1, 3): the angles that limits bound."""
    return rot.axis_angles(joints.rotation[..., 1:, :])


def with_angles(joints: Pose, angles: Array) -> Pose:
    result, halves = joints.copy(), np.tan(np.clip(angles, -3.1, 3.1) / 2)
    result.rotation[..., 1:, :] = rot.unit(np.insert(halves, 0, 1, -1))
    return result


def screws(world: Pose, angles: Array) -> Array:
    """(rows, 6, freedoms): the spin, and the speed at the origin, that each freedom gives.

    The freedoms are the root's shift and turn in the world, then the `angles` of each joint.
    """
    halves = np.tan(angles / 2)
    rates = (1 + halves**2) / (1 + rot.dot(halves, halves))[..., None]
    local = (np.eye(3) - rot.cross(halves[..., None, :], np.eye(3))) * rates[..., None]
    spins = local @ rot.to_matrix(world.rotation[:, 1:]).swapaxes(-1, -2)
    spins = np.insert(spins, 0, np.eye(3), 1)
    turns = np.concatenate([spins, rot.cross(world.position[:, :, None], spins)], -1)
    every = np.insert(turns, 0, np.eye(3, 6, 3), 1)
    return every.reshape(len(world), -1, 6).swapaxes(1, 2)


def _ways() -> Array:
    """Directions all round, evenly spread, by quarter: near and far, then front and back."""
    count = QUARTERS * _EACH
    along = 1 - (2 * np.arange(count) + 1) / count
    turns, radii = np.pi * (3 - 5**0.5) * np.arange(count), np.sqrt(1 - along**2)
    halves = np.stack([radii * np.cos(turns), along, radii * np.sin(turns)], 1).reshape(2, -1, 3)
    return np.concatenate([half[half[:, 0].argsort()] for half in halves])
