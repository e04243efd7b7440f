"""Joins the repeats of a clip: each starts where the last one ended, and without a jump."""

from dataclasses import replace

import numpy as np

from ...fitting.skeleton import Skeleton, top_down
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.pose import Pose, compose, decompose
from ...maths.rotation import LEVEL, UP, Array
from ..posing import about

_TRAVELS = 0.05  # sizes in one repeat: a clip that goes less far was meant to stay on the spot
_TURNS = np.radians(15)  # and one that turns less was meant to go straight
_PART = 0.3  # share of a clip that is repeated at least
_ONWARD = 0.1  # seconds: poses are alike if they also go the same way for so long
_CLOSED = 1e-4  # sizes and radians: ends that differ by less are the same pose


def joined(skeleton: Skeleton, ends: Array, laps: Array, join: float, carry: Array) -> Skeleton:
    """`skeleton`, whose frames show the clip over and over, as one motion.

    `ends` (2, bones, 4, 4) are the clip's first and last pose. `laps` (frames,) count the repeats,
    with the fraction. In the last `join` of each, the last pose is turned into the first. `carry`
    (frames, 4, 4) is how the object is moved meanwhile by what is no part of the clip.
    """
    lap, whole = _lap(skeleton, ends), np.floor(laps).astype(int)
    shares = ease(laps - whole, 1 - join, 1.0)
    closed = _closed(skeleton, ends[1], lap @ ends[0], shares)
    counts, rows = np.unique(whole, return_inverse=True)
    onward = np.array([np.linalg.matrix_power(lap, count) for count in counts.tolist()])
    return reposed(skeleton, (carry @ onward[rows])[:, None] @ closed)


def _lap(skeleton: Skeleton, ends: Array) -> Array:
    """(4, 4): the move of the whole rig from one repeat to the next."""
    shares, (first, last) = skeleton.shares / skeleton.shares.sum(), map(Pose.of, ends)
    turns = rot.to_vector(rot.multiply(last.rotation, rot.inverse(first.rotation)))
    start, shift = shares @ first.position, shares @ (last.position - first.position)
    angle = float(np.angle(shares @ np.exp(1j * turns[:, 2])))
    turn = rot.about_up(angle * (abs(angle) > _TURNS))
    # A clip that ends lower, as in a crouch, does not go downstairs: its soles tell.
    soles = ends[:, skeleton.shares > 0, 2, 3].min(1)
    parts = shift * LEVEL, np.diff(soles) * UP
    shift = sum(part * (rot.length(part) > _TRAVELS * skeleton.size) for part in parts)
    return about(start, turn, shift).matrix()


def _closed(skeleton: Skeleton, last: Array, wanted: Array, shares: Array) -> Array:
    """The skeleton's matrices, with `shares` of the change from the pose `last` to `wanted`."""
    parents, matrices = skeleton.parents, skeleton.matrices

    def on_parents(world: Array) -> Array:
        above = np.where(parents[:, None, None] < 0, np.eye(4), world[..., parents, :, :])
        return np.asarray(np.linalg.inv(above) @ world)

    gaps = np.abs(wanted - last)[:, :3].max((0, 1))
    if max(gaps[:3].max() / np.abs(last[:, :3, :3]).max(), gaps[3] / skeleton.size) < _CLOSED:
        return matrices
    # In each bone's own axes, so that it keeps whatever shear it has.
    change, scale = decompose(np.linalg.inv(on_parents(last)) @ on_parents(wanted))
    rows = np.flatnonzero(shares)
    part = Pose.identity(1, 1).mix(change, shares[rows, None])
    joints = on_parents(matrices[rows])
    places = joints[..., :3, 3].copy()
    joints = joints @ compose(part, 1 + (scale - 1) * shares[rows, None, None])
    shift = (on_parents(wanted) - on_parents(last))[:, :3, 3]
    joints[..., :3, 3] = places + shares[rows, None, None] * shift
    for bone in top_down(parents):
        if parents[bone] >= 0:
            joints[:, bone] = joints[:, parents[bone]] @ joints[:, bone]
    closed = matrices.copy()
    closed[rows] = joints
    return closed


def reposed(skeleton: Skeleton, matrices: Array) -> Skeleton:
    """The skeleton with other `matrices`, and its skin moved along as the weights say."""
    skin, weights = skeleton.skin, skeleton.skin.weights
    points = skin.points.copy()
    for look, row in zip(points, skin.frames, strict=True):
        moves = (matrices[row] @ np.linalg.inv(skeleton.matrices[row]) - np.eye(4))[weights.bones]
        shifts = np.einsum("eij,ej->ei", moves[:, :3, :3], look[weights.points]) + moves[:, :3, 3]
        np.add.at(look, weights.points, weights.values[:, None] * shifts)
    return replace(skeleton, matrices=matrices, skin=replace(skin, points=points))


def best_loop(places: Array, fps: float) -> tuple[int, int]:
    """The first and last row to repeat, of joints at `places` (rows, joints, 3) on the hips.

    That is the whole clip, unless two poses far apart in it are much more alike than its ends: a
    captured walk stops in the middle of a stride.
    """
    count = len(places)
    states = np.hstack([places, np.gradient(places, axis=0) * fps * _ONWARD]).reshape(count, -1)
    squares = (states**2).sum(1)
    unlike = np.sqrt(np.maximum(squares[:, None] + squares - 2 * states @ states.T, 0))
    lengths = np.arange(count) - np.arange(count)[:, None]
    costs = np.where(lengths > _PART * count, unlike / np.sqrt(np.abs(lengths) + 1), np.inf)
    first, last = np.unravel_index(costs.argmin(), costs.shape)
    is_better = unlike[first, last] < unlike[0, -1] / 3 and unlike[0, -1] > unlike.mean() / 2
    return (int(first), int(last)) if is_better else (0, count - 1)
