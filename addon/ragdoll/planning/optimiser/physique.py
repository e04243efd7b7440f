"""A character as the optimiser sees it: a few points on each body, and what may be changed."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ...fitting.stances import outline
from ...maths import rotation as rot
from ...maths.pose import Pose
from ...maths.rotation import Array
from ...model.anatomy import Anatomy
from ...model.shot import Bodies, Character

QUARTERS, _EACH = 4, 12  # a body's points come in quarters around its length, so many to each
_SPARE = np.radians(1.5)  # kept from each limit, which a solver starts to feel before it is reached
_LOOKS = 0.7  # of its share of the volume: the least share of the mass that a body seems to have
_SAME_CORNER = 0.15  # of a body's extent
_CORNERS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], float)


@dataclass(frozen=True)
class Physique:
    """The freedoms are the root's shift and turn in the world, then each joint's in its own axes.

    A joint has one for each axis that `is_free`.
    """

    bodies: Bodies
    size: float
    skin: float
    points: Array  # (bodies, points, 3) on each: the outermost of its shapes. May be a track
    limits: Array  # (bodies - 1, 3, 2) of the joints; infinite for a free one
    solid: Array  # (bodies,): cloth is not, since it gives way to everything
    is_free: Array  # (bodies, 3): a hinge has one such axis, and cloth has none

    @classmethod
    def of(cls, character: Character, rows: int | Array) -> "Physique":
        """The physique, with fingers and toes as on one row of the motion, or on many."""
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
        is_free = jointed[:, None] & (~character.bodies.hinges[:, None] | [True, False, False])
        size, skin = character.size, character.skin
        return cls(character.bodies, size, skin, np.stack(points, -3), limits, solid, is_free)

    def as_it_looks(self) -> "Physique":
        """The physique with more mass in a huge head or weapon, which looks heavy even if light."""
        bodies, points = self.bodies, self.points - self.points.mean(1, keepdims=True)
        volumes = np.sqrt(np.abs(np.linalg.det(points.swapaxes(1, 2) @ points))) * self.solid
        gains = np.maximum(_LOOKS * volumes / volumes.sum() / self.shares, 1)
        centres = np.where(gains[:, None] > 1, self.points.mean(1), bodies.centres)
        masses, inertias = bodies.masses * gains, bodies.inertias * gains[:, None, None]
        return replace(
            self, bodies=replace(bodies, masses=masses, centres=centres, inertias=inertias)
        )

    def stiffened(self, is_kept: Array) -> "Physique":
        """The physique with only the freedoms that are kept: (bodies, 3), or (bodies, 1)."""
        return replace(self, is_free=self.is_free & is_kept)

    @property
    def anatomy(self) -> Anatomy:
        return self.bodies.anatomy

    @cached_property
    def jointed(self) -> Array:
        """(bodies,): whether each body's joint has any freedom."""
        return np.asarray(self.is_free.any(1))

    @cached_property
    def shares(self) -> Array:
        """(bodies,): each body's share of the mass."""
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
        """The index of each freedom among the three of the shift and the three of every body."""
        return np.flatnonzero(np.append([True] * 6, self.is_free[1:]))

    @cached_property
    def moves(self) -> Array:
        """(bodies, freedoms): 1 where the freedom moves the body."""
        return np.asarray(1.0 * self.bodies.carried()[np.maximum(self.freedoms // 3 - 1, 0)].T)

    def per_freedom(self, shift: float, turns: Array | float) -> Array:
        """(..., freedoms) from one value for the shift, and `turns` (..., bodies, 3)."""
        turns = turns + np.zeros((len(self.bodies), 3))
        every = np.concatenate([np.full_like(turns[..., :1, :], shift), turns], -2)
        return every.reshape(*turns.shape[:-2], -1)[..., self.freedoms]

    @cached_property
    def columns(self) -> Array:
        """(..., bodies, 4, points): the points with a 1 added, so that one product places them."""
        ones = np.ones_like(self.points[..., :1])
        return np.concatenate([self.points, ones], -1).swapaxes(-1, -2).copy()

    def frames(self, joints: Pose) -> Array:
        """(rows, bodies, 3, 4): the axes and origins in the world, of `joints` (rows, bodies)."""
        turns = rot.multiply(self.bodies.rests, joints.rotation)
        local = Pose(joints.position, turns).matrix()
        for body, parent in enumerate(self.bodies.parents[1:].tolist(), 1):
            local[:, body] = local[:, parent] @ local[:, body]
        return local[..., :3, :]

    def placed(self, frames: Array) -> Array:
        """(..., bodies, points, 3): the points in the world, on `frames` (..., bodies, 3, 4)."""
        return np.asarray(frames @ self.columns).swapaxes(-1, -2)

    def outline(self, world: Pose) -> Array:
        """(..., bodies, points, 3): the points in the world, in a pose (..., bodies)."""
        return self.placed(world.matrix()[..., :3, :])

    def centre(self, world: Pose) -> Array:
        """(..., 3): the centre of mass of a pose (..., bodies)."""
        return np.asarray(self.shares @ world.apply(self.bodies.centres))

    def bottom(self, world: Pose) -> Array:
        """(...): the height of the lowest solid point of a pose (..., bodies)."""
        return np.asarray(self.outline(world)[..., 2][..., self.solid, :].min((-2, -1)))

    def limited(self, joints: Pose) -> Pose:
        """`joints` (..., bodies), with none past its limits."""
        angles = np.clip(angles_of(joints), self.limits[..., 0], self.limits[..., 1])
        return with_angles(joints, angles)


def angles_of(joints: Pose) -> Array:
    """(..., bodies - 1, 3): the angles that limits bound."""
    return rot.axis_angles(joints.rotation[..., 1:, :])


def with_angles(joints: Pose, angles: Array) -> Pose:
    result = joints.copy()
    result.rotation[..., 1:, :] = rot.from_axis_angles(np.clip(angles, -3.1, 3.1))
    return result


def _outermost(points: Array) -> Array:
    """The index of the point furthest along each of `_ways`. Missed corners replace repeats."""
    points = (points - points[0]) / np.maximum(np.ptp(points, axis=0), 1e-9)
    chosen = (points @ _ways().T).argmax(0)
    repeats = np.flatnonzero(np.tril(chosen[:, None] == chosen, -1).any(1))
    squares = rot.dot(points, points)
    apart = squares + (squares[chosen, None] - 2 * points[chosen] @ points.T)
    nearest = apart.min(0)
    for place in repeats:
        if nearest[corner := nearest.argmax()] < _SAME_CORNER**2:
            break
        chosen[place] = corner
        nearest = np.minimum(nearest, squares + squares[corner] - 2 * points @ points[corner])
    return np.asarray(chosen)


@cache
def _ways() -> Array:
    """Directions all round, evenly spread, by quarter: near and far, then front and back."""
    count = QUARTERS * _EACH
    along = 1 - (2 * np.arange(count) + 1) / count
    turns, radii = np.pi * (3 - 5**0.5) * np.arange(count), np.sqrt(1 - along**2)
    halves = np.stack([radii * np.cos(turns), along, radii * np.sin(turns)], 1).reshape(2, -1, 3)
    return np.concatenate([half[half[:, 0].argsort()] for half in halves])
