"""Makes a rough sketch of a motion fit a body and a place.

It finds the smoothest and smallest change after which the joints are within their limits, nothing
is in the ground or a wall, what is meant to touch the ground does, and what touches does not slide.
That is one least-squares problem over all rows, solved by Gauss-Newton steps.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..maths import rotation as rot
from ..maths.banded import Banded
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from ..model.joint_space import to_world
from .physique import QUARTERS, Physique, angles_of, screws, with_angles
from .site import Site

RATE = 14  # rows of a sketch, for each beat

# Errors that all cost the same. In radians:
_OFF_SKETCH, _KINK, _PAST_LIMIT = 0.3, 0.04, 0.005
_FAITHFUL = 300.0  # how many times more it costs to leave someone's animation
_LURCH = 0.008  # sizes: a kink in the root's path
# In sizes, and for sliding in sizes a row:
_INSIDE, _HOVER, _SLIDE, _DRAG = 0.0015, 0.005, 0.0008, 0.004
_LEAN = 0.05  # sizes between the centre of mass and the middle of what bears it
_NEAR = 0.012  # sizes from the ground within which a part drags on it
_FLAT = 0.003  # sizes above a part's lowest point, within which others share its weight
_ELBOW_ROOM = 0.015  # sizes that are kept from a wall
_ROUNDS = 9
_BOLDEST = 0.6  # radians or sizes that anything changes in one round
_CAUTION = 0.2  # a change of this many radians in one round costs as much as those errors


class Touch(NamedTuple):
    """A part of a body that rests on the ground."""

    body: int
    part: Array  # which of its points
    press: Array  # (rows,) from 0 to 1: how firmly it is brought there
    hold: Array  # likewise, how firmly it is kept from sliding


@dataclass(frozen=True)
class Sketch:
    joints: Pose  # (rows, bodies). The first row is kept as it is
    fidelity: Array  # (rows,): 0 where it is rough, and 1 where it is someone's animation
    clearance: Array  # (rows, bodies): metres that each is to keep above the ground
    touches: list[Touch]
    poise: Array  # (rows,) from 0 to 1: how far its weight is to be over them


def changed(joints: Pose, change: Array) -> Pose:
    """`change` is (rows, freedoms), as `physique.screws` orders them."""
    result = with_angles(joints, angles_of(joints) + change[:, 6:].reshape(len(change), -1, 3))
    turn = rot.multiply(rot.from_vector(change[:, 3:6]), joints.rotation[:, 0])
    result[:, 0] = Pose(joints.position[:, 0] + change[:, :3], turn)
    return result


def grounded(physique: Physique, site: Site, sketch: Sketch) -> Array:
    """(rows, freedoms): how the sketch must be `changed`."""
    change = np.zeros((len(sketch.joints), 3 + 3 * len(physique.bodies)))
    units = np.where(np.arange(change.shape[1]) < 3, physique.size, 1.0)
    for done in range(_ROUNDS):
        system = Banded(*change.shape)
        _keep_to_sketch(system, physique, sketch, change)
        _Contacts(system, physique, changed(sketch.joints, change)).add(site, sketch)
        caution = (1 + done) / 2 / (_CAUTION * units) ** 2
        caution[:3] *= 0.01  # a shift is linear
        system.add_differences(0, caution, 0 * change)
        step = system.solve()
        change += step * min(1, _BOLDEST / np.abs(step / units).max())
    return change


def _keep_to_sketch(system: Banded, physique: Physique, sketch: Sketch, change: Array) -> None:
    is_shift, fidelity = np.arange(change.shape[1]) < 3, sketch.fidelity[:, None]
    near = ~is_shift * _FAITHFUL**fidelity / _OFF_SKETCH**2
    near[:, 3:6] *= len(physique.bodies) / 4  # the root turns them all
    near[0] = 1e8
    system.add_differences(0, near, change)
    system.add_differences(1, is_shift * fidelity[1:] / (_DRAG * physique.size) ** 2, change)
    system.add_differences(2, np.where(is_shift, _LURCH * physique.size, _KINK) ** -2.0, change)
    angles = angles_of(sketch.joints).reshape(len(change), -1) + change[:, 6:]
    least, most = physique.limits.reshape(-1, 2).T
    past, before = angles - np.clip(angles, least, most), ((0, 0), (6, 0))
    system.add_differences(0, np.pad(past != 0, before) / _PAST_LIMIT**2, np.pad(past, before))


class _Contacts:
    """Adds the costs of one round that come from the scenery."""

    def __init__(self, system: Banded, physique: Physique, joints: Pose) -> None:
        self._system, self._physique = system, physique
        self._world = to_world(physique.bodies, joints)
        self._points = physique.outline(self._world)
        self._screws = screws(self._world, angles_of(joints))
        carried = physique.bodies.carried()
        self._moves = np.repeat(np.vstack([carried[:1], carried]), 3, 0).T  # (bodies, freedoms)
        self._all = np.arange(len(carried))

    def add(self, site: Site, sketch: Sketch) -> None:
        physique, size = self._physique, self._physique.size
        heights = self._points[..., 2] - site.height(self._points) - physique.skin
        self._keep_out(heights - sketch.clearance[..., None], UP, QUARTERS)
        if site.is_walled:
            gaps, normals = site.wall(self._points)
            self._keep_out(gaps - _ELBOW_ROOM * size, normals, 1)

        lows = heights.min(-1)
        is_lowest = (lows == lows.min(1, keepdims=True)) * (1 - sketch.fidelity[:, None])
        spots = self._world.apply(self._borne(self._all, heights))
        self._push(self._all, spots, UP, lows, is_lowest / _HOVER**2)  # it does not float
        masses = physique.bodies.masses / physique.bodies.masses.max()
        drags = ease(lows, _NEAR * size, 0.0) * masses * (1 - sketch.fidelity[:, None])
        self._hold(self._all, heights, np.minimum(drags[1:], drags[:-1]) / _DRAG**2)
        if sketch.touches:
            bodies, parts, presses, holds = map(np.array, zip(*sketch.touches, strict=True))
            own = np.where(parts, heights[:, bodies], np.inf)
            spots = self._world[:, bodies].apply(self._borne(bodies, own))
            self._push(bodies, spots, UP, own.min(-1), presses.T / _HOVER**2)
            self._hold(bodies, own, np.minimum(holds.T[1:], holds.T[:-1]) / _SLIDE**2)
            self._balance(bodies, spots, holds.T, sketch.poise)

    def _keep_out(self, gaps: Array, normals: Array, parts: int) -> None:
        """Of each of so many `parts` of a body, the point that is deepest."""
        shape = len(gaps), parts * len(self._all), -1
        deepest = gaps.reshape(shape).argmin(-1)[..., None]

        def at_deepest(vectors: Array) -> Array:
            every = np.broadcast_to(vectors, self._points.shape).reshape(*shape, 3)
            return np.take_along_axis(every, deepest[..., None], 2)[:, :, 0]

        least = gaps.reshape(shape).min(-1)
        # One that is only just clear is slowed, or it would be in and out on alternate rounds.
        weights = ease(least, 2 * _INSIDE * self._physique.size, 0.0) / _INSIDE**2
        if weights.any():
            spots, ways = at_deepest(self._points), at_deepest(normals)
            self._push(self._all.repeat(parts), spots, ways, np.minimum(least, 0), weights)

    def _push(self, bodies: Array, spots: Array, ways: Array, gaps: Array, weights: Array) -> None:
        scales, used = np.sqrt(weights) / self._physique.size, weights.any(0)
        ways = np.broadcast_to(ways, spots.shape)
        slopes = self._slopes(bodies[used], spots[:, used], ways[:, used], slice(None))
        self._system.add(slopes * scales[:, used, None], (gaps * scales)[:, used])

    def _hold(self, bodies: Array, heights: Array, weights: Array) -> None:
        """From each row to the next, the spot on which a body rests stays where it is."""
        used = weights.any(0)
        bodies, scales = bodies[used], np.sqrt(weights[:, used]) / self._physique.size
        local = self._borne(bodies, (heights[1:, used] + heights[:-1, used]) / 2)
        rows = slice(None, -1), slice(1, None)
        before, after = (self._world[each, bodies].apply(local) for each in rows)
        for way in np.eye(3)[:2]:
            first = self._slopes(bodies, before, way, rows[0]) * scales[..., None]
            second = self._slopes(bodies, after, way, rows[1]) * scales[..., None]
            self._system.add_across(-first, second, (after - before) @ way * scales)

    def _balance(self, bodies: Array, spots: Array, loads: Array, poise: Array) -> None:
        own, total = self._physique.bodies, loads.sum(1, keepdims=True)
        scales = np.sqrt(poise[:, None] * np.minimum(total, 1)) / (_LEAN * self._physique.size)
        masses = np.tile(own.masses / own.masses.sum(), (len(loads), 1))
        shares = (np.hstack([masses, -loads / np.maximum(total, 1e-9)]) * scales)[:, None]
        points = np.concatenate([self._world.apply(own.centres), spots], 1)
        for way in np.eye(3)[:2]:
            slopes = self._slopes(np.append(self._all, bodies), points, way, slice(None))
            self._system.add(shares @ slopes, shares @ points @ way)

    def _borne(self, bodies: Array, heights: Array) -> Array:
        """(rows, bodies, 3) on each: the middle of its lowest points."""
        shares = np.exp((heights.min(-1, keepdims=True) - heights) / (_FLAT * self._physique.size))
        shares /= shares.sum(-1, keepdims=True)
        return np.asarray((shares[:, :, None] @ self._physique.points[bodies])[:, :, 0])

    def _slopes(self, bodies: Array, spots: Array, ways: Array, rows: slice) -> Array:
        """(rows, spots, freedoms): how fast each freedom moves each spot along its way."""
        ways = np.broadcast_to(ways, spots.shape)
        wrenches = np.concatenate([rot.cross(spots, ways), ways], -1)
        return np.asarray(wrenches @ self._screws[rows] * self._moves[bodies])
