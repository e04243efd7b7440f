"""The surface that each body of a clip is near: a plane for each row.

It is the scenery if the clip was made for that, and otherwise a level floor, from which Terrain
takes the clip to the real ground afterwards.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...fitting.stances import runs, stances
from ...geometry.rays import fan
from ...maths import rotation as rot
from ...maths.rotation import LEVEL, UP, Array
from ..optimiser.physique import QUARTERS
from ..smoothing import blurred
from .stretch import Stretch

# In sizes:
_LOOK_FROM = np.array([0.03, 0.2])  # above a body, for the ground that it is on, or in
_FAR = 10.0  # below it, where there is no ground
_MADE_FOR = 0.06  # from the scenery, within which a clip stands that was made for it
_SAME_FLOOR = 0.05  # above the lowest that it stands nearby
_STEP = 0.035  # off its floor, from which a foot that stands is on something else
_LEANING = 0.03  # from a wall
_RESTING = 0.25  # sizes a second, up or down
_AROUND, _STOOD = 1.0, 0.25  # seconds to each side in which the floor is found; of a real stance
_SIDES = fan(6)


@dataclass(frozen=True)
class Surfaces:
    """A plane for each row and body."""

    normals: Array  # (..., 3)
    levels: Array  # along those
    drift: Array  # (..., 3): how far it goes until the next row

    def gaps(self, points: Array) -> tuple[Array, Array]:
        """How far `points` (rows, bodies, points, 3) are over their planes, and the way out."""
        heights = (points @ self.normals[..., None])[..., 0] - self.levels[..., None]
        return heights, self.normals[:, :, None]

    def lows(self, points: Array) -> Array:
        return np.asarray(self.gaps(points)[0].min(-1))

    def raised(self, by: Array) -> "Surfaces":
        return replace(self, levels=self.levels + by)


def surfaces_of(stretch: Stretch) -> Surfaces:
    points, size = stretch.points, stretch.character.size
    ups = np.broadcast_to(UP, points[:, :, 0].shape)
    found = Surfaces(ups, np.zeros(ups.shape[:2]), 0 * ups)
    is_scenery = False
    if stretch.ground.colliders:
        scenery = _scenery(stretch)
        on_level, on_scenery = (_standing(stretch, each)[1] for each in (found, scenery))
        spreads = [np.percentile(abs(own - np.median(own)), 85) for own in (on_level, on_scenery)]
        nearest = np.abs(scenery.lows(points)[:, stretch.physique.solid].min(1)).min()
        if nearest < _MADE_FOR * size and spreads[1] < spreads[0] + 0.01 * size:
            found, is_scenery = scenery, True
    floor = _own_floor(stretch, found)[:, None]
    if is_scenery:  # what is deeper in that has sunk
        floor = np.maximum(floor, -stretch.character.sink / 3)
    found = found.raised(floor)
    found = replace(found, drift=found.drift + _belt(stretch, found))
    steps = _own_steps(stretch, found)
    if is_scenery:  # a foot that is in that has sunk, and stands on no step
        steps = np.maximum(steps, -floor.clip(0))
    return _with_walls(stretch, found.raised(steps))


def _scenery(stretch: Stretch) -> Surfaces:
    """For each body, the nearest of the grounds that are under its four quarters."""
    size, shape, frames = stretch.character.size, stretch.points.shape[:2], stretch.frames
    quarters = stretch.points.reshape(*shape, QUARTERS, -1, 3)
    lowest = np.take_along_axis(quarters, quarters[..., 2:].argmin(3)[..., None], 3)
    starts = lowest + size * _LOOK_FROM[:, None] * UP
    spots = stretch.ground.under(starts, frames[:, None, None, None])
    gaps = np.where(spots.is_standable, lowest[..., 2] - spots.height, _FAR * size)
    at = *np.indices(gaps.shape[:3]), np.abs(gaps).argmin(-1)
    gaps, normals, colliders = gaps[at], spots.normal[at], spots.collider[at]
    # A toe in a riser is far under the next tread, and not what the foot stands on.
    is_uneven = np.ptp(gaps - lowest[..., 0, 2], axis=-1, keepdims=True) > _STEP * size
    is_odd = is_uneven & (gaps < -_STEP * size)
    at = *np.indices(shape), np.where(is_odd, np.inf, gaps).argmin(-1)
    gaps, colliders = gaps[at], colliders[at]
    normals = np.where(gaps[..., None] < _FAR * size, normals[at], UP)
    levels = (stretch.points @ normals[..., None]).min((-2, -1)) - gaps * normals[..., 2]
    drift, places = np.zeros((*shape, 3)), lowest[at][..., 0, :]
    for index in np.unique(colliders[colliders >= 0]).tolist():
        if len(pose := stretch.ground.colliders[index].pose) > 1:
            moves = pose[np.append(frames[1:], frames[-1])] @ pose[frames].inverse()
            drift += (moves[:, None].apply(places) - places) * (colliders == index)[..., None]
    return Surfaces(normals, levels, drift)


def _standing(stretch: Stretch, surfaces: Surfaces) -> tuple[Array, Array]:
    """The rows on which the lowest point neither rises nor falls, and its heights there."""
    lows = surfaces.lows(stretch.points)[:, stretch.physique.solid].min(1)
    size, reach = stretch.character.size, round(_AROUND * stretch.rate)
    is_down = np.abs(np.gradient(lows)) * stretch.rate < _RESTING * size
    # The top of a jump is no floor, and nor is a foot that dips into it for a moment.
    beside = round(_STOOD * stretch.rate)
    for run in (run for run in runs(is_down) if run.start and run.stop < len(lows)):
        before, after = lows[max(run.start - beside, 0) : run.start], lows[run.stop :][:beside]
        is_down[run] = max(before.min(), after.min()) > np.median(lows[run]) - _STEP * size
    is_down[lows.argmin()] |= not is_down.any()
    near = np.pad(np.where(is_down, lows, np.nan), reach, constant_values=np.nan)
    near = sliding_window_view(near, 2 * reach + 1)[is_down]
    usual = np.nanpercentile(near, 25, 1, method="lower")
    rows = np.flatnonzero(is_down)[lows[is_down] < usual + _SAME_FLOOR * size]
    return rows, lows[rows]


def _own_floor(stretch: Stretch, surfaces: Surfaces) -> Array:
    """(rows,): the height of the clip's floor. A studio's slopes, and bare bones have no sole."""
    (rows, lows), reach = _standing(stretch, surfaces), _AROUND * stretch.rate
    near = np.where(np.abs(rows - rows[:, None]) <= reach, lows, np.nan)
    return blurred(np.interp(np.arange(len(stretch)), rows, np.nanmedian(near, 1)), reach / 3)


def _belt(stretch: Stretch, surfaces: Surfaces) -> Array:
    """(3,) a row: how the ground goes by under a cycle that was made on the spot, or 0."""
    gaps = surfaces.gaps(stretch.points)[0].reshape(len(stretch), -1)
    points, gaps = stretch.points.reshape(len(stretch), -1, 3), gaps[1:] + gaps[:-1]
    rows, lowest = np.arange(len(gaps)), gaps.argmin(1)
    moves = points[rows + 1, lowest] - points[rows, lowest]
    moves -= surfaces.drift[rows, lowest // stretch.points.shape[2]]
    belt = np.median(moves[gaps.min(1) <= np.median(gaps.min(1))], 0) * LEVEL
    pace = np.diff(stretch.joints.position[[0, -1], 0], axis=0)[0] * LEVEL / len(rows)
    least = max(0.15 * stretch.character.size / stretch.rate, 3 * float(rot.length(pace)))
    return np.asarray(belt * (rot.length(belt) > least))


def _own_steps(stretch: Stretch, surfaces: Surfaces) -> Array:
    """(rows, bodies): the height of steps that a foot stands on, and that are no collider."""
    character, lows = stretch.character, surfaces.lows(stretch.points)
    legs, step, rises = character.bodies.anatomy.legs, _STEP * character.size, np.zeros(lows.shape)
    stands = stances(character, legs, stretch.world, stretch.rate)
    for leg, own in zip(legs, stands.T, strict=True):
        sole, others = lows[:, leg.extremity].min(1), np.delete(lows, leg.bodies, 1).min(1)
        levels = np.where(own, 0.0, np.nan)
        for run in (run for run in runs(own) if len(run) > _STOOD * stretch.rate):
            level = np.median(sole[run])
            is_flat = np.percentile(np.abs(sole[run] - level), 75) < step / 4
            is_off_the_floor = level < -step or min(level, others[run].max()) > step
            levels[run] = level * (is_flat and is_off_the_floor)
        if np.nan_to_num(levels).any():
            between = np.interp(np.arange(len(own)), np.flatnonzero(own), levels[own])
            rises[:, leg.bodies] = np.where(own, levels, np.minimum(between, sole - step))[:, None]
    return rises


def _with_walls(stretch: Stretch, surfaces: Surfaces) -> Surfaces:
    """`surfaces`, in which a hand or a back that is at a wall has the wall for its plane."""
    anatomy, size, points = stretch.character.bodies.anatomy, stretch.character.size, stretch.points
    bodies = np.array([*anatomy.trunk, *(arm.foot for arm in anatomy.arms)])
    own = points[:, bodies]
    middles = own.mean(2, keepdims=True)
    reaches = ((own - middles) @ _SIDES.T).max(2) + 2 * _LEANING * size
    hits = stretch.ground.cast(middles, _SIDES * reaches[..., None], stretch.frames[:, None, None])
    levels = rot.dot(hits.point, hits.normal)
    gaps = np.where(hits.is_wall, (hits.normal @ own.swapaxes(-1, -2)).min(-1) - levels, np.inf)
    at = *np.indices(gaps.shape[:2]), gaps.argmin(-1)
    is_near = np.abs(gaps[at]) < np.minimum(_LEANING * size, surfaces.lows(points)[:, bodies])
    rows, some = np.nonzero(is_near)
    found = Surfaces(*(track.copy() for track in vars(surfaces).values()))
    found.normals[rows, bodies[some]] = hits.normal[at][is_near]
    found.levels[rows, bodies[some]] = levels[at][is_near]
    found.drift[rows, bodies[some]] = 0
    return found
