"""A motion with a change made to it, and how its points move when the change does."""

from functools import cached_property

import numpy as np

from ...maths import rotation as rot
from ...maths.pose import Pose
from ...maths.rotation import Array
from ...model.joint_space import to_world
from .physique import Physique

EVERY = slice(None)
_EYE = np.eye(3)


def changed(physique: Physique, joints: Pose, change: Array) -> Pose:
    """`joints` (rows, bodies) after `change` (rows, freedoms)."""
    shift, turns = _parts(physique, change)
    turns, root = rot.from_vector(turns), joints[:, 0]
    result = Pose(joints.position.copy(), rot.multiply(joints.rotation, turns))
    result[:, 0] = Pose(root.position + shift, rot.multiply(turns[:, 0], root.rotation))
    return result


def skew(vectors: Array) -> Array:
    """(..., 3, 3): the matrices that take a cross product with `vectors` on the left."""
    return rot.cross(_EYE, vectors[..., None, :])


def busiest(weights: Array) -> tuple[Array, Array]:
    """The index of each row's greatest `weights`: as many columns as any row has over 0."""
    count = max(int((weights > 0).sum(1).max()), 1)
    return np.arange(len(weights))[:, None], (-weights).argsort(1, kind="stable")[:, :count]


class Trial:
    """A changed motion. Slopes are (rows, errors, freedoms); `bodies` are (n,) or (rows, n)."""

    def __init__(self, physique: Physique, start: Pose, change: Array) -> None:
        self.physique, self.start, self.change = physique, start, change
        self.joints = changed(physique, start, change)
        self._frames, self._rows = physique.frames(self.joints), np.arange(len(start))[:, None]

    @cached_property
    def world(self) -> Pose:
        return to_world(self.physique.bodies, self.joints)

    @cached_property
    def points(self) -> Array:
        """(rows, bodies, points, 3): the physique's points in the world."""
        return self.physique.placed(self._frames)

    @cached_property
    def centres(self) -> Array:
        """(rows, bodies, 3): each body's centre of mass in the world."""
        return self.placed(np.arange(len(self.physique.bodies)), self.physique.bodies.centres)

    @cached_property
    def centre(self) -> Array:
        """(rows, 3): the centre of the whole mass."""
        return np.asarray(self.physique.shares @ self.centres)

    def placed(self, bodies: Array, spots: Array) -> Array:
        """(rows, n, 3): `spots` that are given on `bodies`, in the world."""
        frames = self._frames[self._rows, bodies]
        return np.asarray(np.einsum("...ij,...j->...i", frames[..., :3], spots) + frames[..., 3])

    def unplaced(self, bodies: Array, spots: Array) -> Array:
        """(rows, n, 3): `spots` that are given in the world, in the axes of `bodies`."""
        frames = self._frames[self._rows, bodies]
        return np.asarray(np.einsum("...ji,...j->...i", frames[..., :3], spots - frames[..., 3]))

    @cached_property
    def rates(self) -> Array:
        """(rows, bodies, 3, 3): how far a body turns in its own axes as its change grows."""
        turns = _parts(self.physique, self.change)[1]
        angles, across = rot.length(turns)[..., None, None] + 1e-4, skew(turns)
        first, second = (1 - np.cos(angles)) / angles**2, (angles - np.sin(angles)) / angles**3
        return np.asarray(_EYE - first * across + second * across @ across)

    @cached_property
    def _screws(self) -> Array:
        """(rows, 6, freedoms): the spin, and the speed at the origin, that each freedom gives."""
        spins = self._frames[..., :3] @ self.rates
        spins[:, 0] = self.rates[:, 0].swapaxes(1, 2)
        bodies, axes = np.divmod(self.physique.freedoms[3:] - 3, 3)
        spins, pivots = spins.swapaxes(2, 3)[:, bodies, axes], self._frames[..., 3][:, bodies]
        screws = np.zeros((len(spins), 6, 3 + len(axes)))
        screws[:, 3:, :3] = _EYE
        screws[..., 3:] = np.concatenate([spins, rot.cross(pivots, spins)], -1).swapaxes(1, 2)
        return screws

    def moving(self, bodies: Array, spots: Array, ways: Array, rows: slice = EVERY) -> Array:
        """The slopes of `spots` (rows, spots, 3) on `bodies`, along `ways`, which scale them."""
        ways = np.broadcast_to(ways, spots.shape)
        slopes = np.concatenate([rot.cross(spots, ways), ways], -1) @ self._screws[rows]
        slopes *= self.physique.moves[bodies]
        return np.asarray(slopes)

    @cached_property
    def shifting(self) -> Array:
        """(rows, 3, freedoms): the slopes of the centre of mass."""
        shares = self.physique.shares[:, None] * self.physique.moves
        moments, spins = shares.T @ self.centres, self._screws[:, :3].swapaxes(1, 2)
        turning = rot.cross(spins, moments).swapaxes(1, 2)
        return np.asarray(turning + shares.sum(0) * self._screws[:, 3:])

    def turning(self, bodies: Array, ways: Array) -> Array:
        """The slopes of the turn of `bodies` about `ways` (rows, bodies, 3)."""
        return np.asarray(ways @ self._screws[:, :3] * self.physique.moves[bodies])

    def summed(
        self, bodies: Array, spots: Array, gains: Array, levers: Array, rows: slice
    ) -> Array:
        """(rows, 6, freedoms): the slopes of two sums over `spots` (rows, spots, 3) on `bodies`.

        The first is of each spot times its gain, the second of its lever crossed with it.
        """
        places = np.concatenate([spots, np.ones_like(spots[..., :1])], -1)
        factors = np.concatenate([levers, gains[..., None] + 0 * spots[..., :1]], -1)
        products = (places[..., None] * factors[..., None, :]).reshape(*spots.shape[:2], 16)
        moments = products.swapaxes(1, 2) @ self.physique.moves[bodies]
        moments = moments.reshape(len(spots), 4, 4, -1)
        spins, speeds = self._screws[rows, :3], self._screws[rows, 3:]
        spread = moments[:, :3, :3]
        first = np.cross(spins, moments[:, :3, 3], axis=1) + moments[:, 3:, 3] * speeds
        second = np.trace(spread, 0, 1, 2)[:, None] * spins - (spread * spins[:, None]).sum(2)
        return np.concatenate([first, second + np.cross(moments[:, 3, :3], speeds, axis=1)], 1)


def _parts(physique: Physique, change: Array) -> tuple[Array, Array]:
    """The shift (rows, 3) and the turns (rows, bodies, 3)."""
    every = np.zeros((len(change), 3 + 3 * len(physique.bodies)))
    every[:, physique.freedoms] = change
    return every[:, :3], every[:, 3:].reshape(len(change), -1, 3)
