"""A character as the optimiser sees it: a few points on each body, and what may be changed."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ...fitting.stances import outline
from ...maths import rotation as rot
from ...maths.pose import Pose
from ...maths.rotation import Array
from ...model.joint_space import to_world
from ...model.shot import Bodies, Character

QUARTERS, _EACH = 4, 12  # a body's points come in quarters around its length, so many to each
_SPARE = np.radians(1.5)  # kept from each limit, which a solver starts to feel before it is reached
_LOOKS = 0.7  # of its share of the volume: the least share of the mass that a body seems to have
_SAME_CORNER = 0.15  # of a body's extent
_CORNERS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], float)


@dataclass(frozen=True)
class Physique:
    """Its freedoms are the root's shift and turn in the world, then each joint's in its own axes.

    A hinge has only one, and a body that is not `jointed` has none.
    """

    bodies: Bodies
    size: float
    skin: float
    points: Array  # (bodies, points, 3) on each: the outermost of its shapes. May be a track
    limits: Array  # (bodies - 1, 3, 2) of the joints; infinite for a free one
    solid: Array  # (bodies,): cloth is not, since it gives way to everything
    jointed: Array  # (bodies,)

    @classmethod
    def of(cls, character: Character, rows: int | Array) -> "Physique":
        """With its fingers and toes as they are on one row of its motion, or on a track of them."""
        count, points = len(character.bodies), []
        origin = Pose.identity(*np.shape(rows), count)
        for body in range(count):
            own = outline(character, origin, [body], rows)
            usual = own.reshape(-1, *own.shape[-2:]).mean(0)
            points.append(own[..., _outermost(usual), :])
        limits = character.bodies.limits[1:]
        limits = np.where(np.isnan(limits), [-np.inf, np.inf], limits)
        limits = limits + np.minimum(np.diff(limits) / 2, _SPARE) * [1, -1]
        solid = ~character.cloth.bodies if character.cloth else np.ones(count, bool)
        jointed = character.bodies.carried() @ solid
        size, skin = character.size, character.skin
        return cls(character.bodies, size, skin, np.stack(points, -3), limits, solid, jointed)

    def as_it_looks(self) -> "Physique":
        """A huge head or weapon may be light, but looks as if it would topple whoever has it."""
        bodies, points = self.bodies, self.points - self.points.mean(1, keepdims=True)
        volumes = np.sqrt(np.abs(np.linalg.det(points.swapaxes(1, 2) @ points))) * self.solid
        gains = np.maximum(_LOOKS * volumes / volumes.sum() / self.shares, 1)
        centres = np.where(gains[:, None] > 1, self.points.mean(1), bodies.centres)
        masses, inertias = bodies.masses * gains, bodies.inertias * gains[:, None, None]
        return replace(
            self, bodies=replace(bodies, masses=masses, centres=centres, inertias=inertias)
        )

    @cached_property
    def shares(self) -> Array:
        """(bodies,): of its mass."""
        return np.asarray(self.bodies.masses / self.bodies.masses.sum())

    @cached_property
    def lumps(self) -> Array:
        """(bodies, 4, 3): four equal point masses that have the body's centre and inertia."""
        moments, axes = np.linalg.eigh(self.bodies.inertias / self.bodies.masses[:, None, None])
        spreads = np.sqrt(np.maximum(moments.sum(1, keepdims=True) / 2 - moments, 0))
        corners = _CORNERS * spreads[:, None] @ axes.swapaxes(1, 2)
        return np.asarray(self.bodies.centres[:, None] + corners)

    @cached_property
    def freedoms(self) -> Array:
        """Where each is among the three of the shift and the three of every body."""
        is_free = self.jointed[:, None] & (~self.bodies.hinges[:, None] | [True, False, False])
        return np.flatnonzero(np.append([True] * 6, is_free[1:]))

    @cached_property
    def moves(self) -> Array:
        """(bodies, freedoms): 1 where the freedom moves the body."""
        return np.asarray(1.0 * self.bodies.carried()[np.maximum(self.freedoms // 3 - 1, 0)].T)

    def per_freedom(self, shift: float, turns: Array | float) -> Array:
        """(..., freedoms) from one value for the shift, and `turns` (..., bodies, 3)."""
        turns = turns + np.zeros((len(self.bodies), 3))
        return np.insert(turns, 0, shift, -2).reshape(*turns.shape[:-2], -1)[..., self.freedoms]

    def outline(self, world: Pose) -> Array:
        """(..., bodies, points, 3) of a pose (..., bodies)."""
        turned = self.points @ rot.to_matrix(world.rotation).swapaxes(-1, -2)
        return np.asarray(turned + world.position[..., None, :])

    def centre(self, world: Pose) -> Array:
        """(..., 3): of the mass of a pose (..., bodies)."""
        return np.asarray(self.shares @ world.apply(self.bodies.centres))

    def bottom(self, world: Pose) -> Array:
        """(...): the height of the lowest solid point of a pose (..., bodies)."""
        return np.asarray(self.outline(world)[..., 2][..., self.solid, :].min((-2, -1)))

    def limited(self, joints: Pose) -> Pose:
        """`joints` (..., bodies), with none past its limits."""
        angles = np.clip(angles_of(joints), self.limits[..., 0], self.limits[..., 1])
        return with_angles(joints, angles)

    def lowered(self, joints: Pose) -> Pose:
        """`joints` (rows, bodies), each row resting on z = 0."""
        result = joints.copy()
        result.position[:, 0, 2] -= self.bottom(to_world(self.bodies, joints))
        return result


def angles_of(joints: Pose) -> Array:
    """(..., bodies - 1, 3): the angles that limits bound."""
    return rot.axis_angles(joints.rotation[..., 1:, :])


def with_angles(joints: Pose, angles: Array) -> Pose:
    result = joints.copy()
    result.rotation[..., 1:, :] = rot.from_axis_angles(np.clip(angles, -3.1, 3.1))
    return result


def _outermost(points: Array) -> Array:
    """The one furthest along each of `_ways`. A repeat makes room for a corner that none found."""
    points = points / np.maximum(np.ptp(points, axis=0), 1e-9)
    chosen = (points @ _ways().T).argmax(0)
    repeats = np.setdiff1d(np.arange(len(chosen)), np.unique(chosen, return_index=True)[1])
    for place in repeats:
        gaps = rot.length(points[:, None] - points[chosen]).min(1)
        if gaps.max() < _SAME_CORNER:
            break
        chosen[place] = gaps.argmax()
    return np.asarray(chosen)


@cache
def _ways() -> Array:
    """Directions all round, evenly spread, by quarter: near and far, then front and back."""
    count = QUARTERS * _EACH
    along = 1 - (2 * np.arange(count) + 1) / count
    turns, radii = np.pi * (3 - 5**0.5) * np.arange(count), np.sqrt(1 - along**2)
    halves = np.stack([radii * np.cos(turns), along, radii * np.sin(turns)], 1).reshape(2, -1, 3)
    return np.concatenate([half[half[:, 0].argsort()] for half in halves])
