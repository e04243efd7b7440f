"""Takes each foot from one footfall to the next, over what lies between."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...fitting.shapes import CORNERS
from ...fitting.stances import runs
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.limb_ik import arc
from ...maths.pose import Pose
from ...maths.rotation import UP, Array
from ...model.shot import STANDABLE
from ..smoothing import arch, blurred
from ..tracks import distances, interpolated, to_nearest
from .footfalls import Footfall
from .walk import Walk

HIGH = (0.1, 0.3)  # leg lengths up: where a foot starts to go with its leg, and does fully
_CLEARANCE = 0.035  # leg lengths around a swinging foot, where the clip leaves as much
_KEPT = 0.3  # and this share of its height in the clip on top
_SOLVER_STEP = 1 / 240  # seconds: a solver may see a collision anywhere within one step's travel
_CREEP = 0.01  # leg lengths a second, added to the way of a foot that steps on the spot
_STEP_OVER = 0.3  # leg lengths above its footfalls: it does not see anything higher, and trips
_STRIDE = 0.12  # leg lengths that a foot may move between two looks at the ground
_FEWEST_LOOKS, _MOST_LOOKS = 3, 4  # in a frame
_ARCH_TIME = 0.15  # seconds before and after an obstacle, in which a foot rises and comes down
_SWING_TIME = 0.35  # seconds that a swing lasts, about
_STEP = (0.05, 0.35)  # leg lengths between two footfalls: a foot minds the edge, and does fully
_WAITS = (0.24, 0.06)  # shares of a swing up a step in which it only rises, and only comes down
_SHORT = 0.8  # leg lengths: a longer swing has less time to spare
_LONGEST = 4.0  # seconds: a foot that is off the ground for longer is not taking a step


@dataclass(frozen=True)
class Feet:
    """How the feet are moved from the clip: tracks of shape (rows, legs, ...)."""

    shifts: Array  # of the ankle
    turns: Array  # as vectors, about the ankle
    stands: Array


def join_footfalls(walk: Walk, footfalls: list[Footfall]) -> Feet:
    """The feet's moves on every row: between footfalls, mixed by the distance gone."""
    count, ankles = len(walk.motion), walk.ankles
    feet = Feet(np.zeros(ankles.shape), np.zeros(ankles.shape), np.zeros(ankles.shape[:2], bool))
    for footfall in footfalls:
        if footfall.move is not None:
            cells, limb = (footfall.rows, footfall.leg), walk.legs[footfall.leg]
            placed = footfall.move @ limb.end_in(walk.motion[footfall.rows])
            back = rot.inverse(walk.motion.rotation[footfall.rows, limb.foot])
            feet.shifts[cells], feet.stands[cells] = placed.position - ankles[cells], True
            feet.turns[cells] = rot.to_vector(rot.multiply(placed.rotation, back))
    for leg in range(len(walk.legs)):
        known = np.flatnonzero(feet.stands[:, leg])
        for end in {0, count - 1} - {*known.tolist()}:  # a swing that is cut off
            height, normal = _ground_at(walk, leg, end)
            feet.shifts[end, leg] = (height - walk.floor) * UP
            feet.turns[end, leg] = rot.to_vector(arc(UP, normal))
            if len(known):  # one that has only begun stays near its footfall
                near = known[-1] if end else known[0]
                share = ease(abs(end - near) / walk.fps, 0, _SWING_TIME)
                hoist = np.broadcast_to(walk.hoist, count)
                kept = feet.shifts[near, leg] + (hoist[end] - hoist[near]) * UP
                feet.shifts[end, leg] = kept + (feet.shifts[end, leg] - kept) * share
        known = np.union1d(known, [0, count - 1])
        steps = rot.length(np.diff(ankles[:, leg, :2], axis=0, prepend=ankles[:1, leg, :2]))
        steps += _CREEP * walk.length / walk.fps
        # A foot that still brushes the floor follows the slope, but is not yet nudged along it.
        clear = steps * (0.01 + ease((walk.lows[:, leg] - walk.floor) / walk.length, 0, HIGH[0]))
        shifts = feet.shifts[:, leg]
        shifts[:, :2] = _filled(shifts[:, :2], known, clear)
        heights = (shifts[:, 2] - walk.hoist)[:, None]
        shifts[:, 2] = _filled(heights, known, steps)[:, 0] + walk.hoist
        feet.turns[:, leg] = _filled(feet.turns[:, leg], known, steps)
        for swing in runs(~feet.stands[:, leg]):
            rows = np.arange(max(swing.start - 1, 0), min(swing.stop + 1, count))
            _round_the_edges(walk, feet, leg, rows)
    return feet


def _round_the_edges(walk: Walk, feet: Feet, leg: int, rows: Array) -> None:
    """On stairs a foot rises before it goes forward, and is over its tread before it comes down."""
    places = walk.ankles[rows, leg] + feet.shifts[rows, leg]
    way = (places[-1] - places[0]) * rot.LEVEL
    normal = rot.rotate(rot.from_vector(feet.turns[rows[[0, -1]], leg].mean(0)), UP)
    heights = (feet.shifts[:, leg, 2] - walk.hoist)[rows[[0, -1]]]
    step = (heights[1] - heights[0] + way @ normal / normal[2]) / walk.length  # beyond the slope
    share = ease(abs(step), *_STEP) * min(_SHORT * walk.length / (rot.length(way) + 1e-9), 1)
    first, last = share * np.array(_WAITS if step > 0 else _WAITS[::-1])
    times = np.linspace(0, 1, len(rows))
    later = blurred(np.interp(times, [first, 1 - last], [0, 1]), len(rows) / 14, keeps_slope=True)
    for axis in (0, 1):
        feet.shifts[rows, leg, axis] += np.interp(later, times, places[:, axis]) - places[:, axis]


def hanging_from(walk: Walk, feet: Feet, hips: Array) -> Feet:
    """`feet`, rising and sinking with the hips in the middle of a high swing, like a runner's."""
    shares = np.zeros(feet.stands.shape)
    for leg, stands in enumerate(feet.stands.T):
        for swing in runs(~stands):
            is_high = ease(float(walk.lows[swing, leg].max() - walk.floor) / walk.length, *HIGH)
            shares[swing, leg] = is_high * np.hanning(len(swing) + 2)[1:-1]
    apart = (hips - walk.hips - feet.shifts) * UP
    return replace(feet, shifts=feet.shifts + shares[..., None] * apart)


def looks(walk: Walk, stands: Array) -> Array:
    """The times, between the rows too, at which to look under one leg in its swings."""
    fastest = rot.length(np.diff(walk.ankles, axis=0)).max()
    each = int(np.clip(np.ceil(fastest / (_STRIDE * walk.length)), _FEWEST_LOOKS, _MOST_LOOKS))
    times = np.arange((len(stands) - 1) * each + 1) / each
    is_down = stands[np.floor(times).astype(int)] & stands[np.ceil(times).astype(int)]
    return np.asarray(times[~is_down])


def shortfalls(walk: Walk, feet: Feet, leg: int, posed: Pose, times: Array) -> Array:
    """By how much a leg of `posed` is too low at each of `times`."""
    before, after = np.floor(times).astype(int), np.ceil(times).astype(int)
    share = (times - before)[:, None, None]
    tracks = (_probes(walk, leg, motion) for motion in (posed, walk.motion))
    points, animated = (track[before] + (track[after] - track[before]) * share for track in tracks)
    own = animated[..., 2] - walk.floor
    speeds = rot.length(np.gradient(walk.ankles[:, leg], axis=0))[before] * walk.fps
    spare = _KEPT * own.min(1).clip(0) + _SOLVER_STEP * speeds
    room = np.minimum(own, _CLEARANCE * walk.length + spare[:, None])
    tops = _tops(walk, feet, leg)[before, None]
    look, point = np.nonzero(points[..., 2] - room < tops)
    points, room = points[look, point], room[look, point]
    # Rays before and behind each point keep it from the risers too.
    margins = np.interp(times, np.arange(len(posed)), _margins(walk, feet, leg))
    aside = walk.ways[before[look]] * margins[look, None] * [[[-1]], [[1]]]
    starts = (points + aside) * rot.LEVEL + tops[look] * UP
    nearest, hoist = np.round(times).astype(int), walk.hoist + np.zeros(len(posed))
    spots = walk.ground.under(starts, walk.frames[nearest[look]])
    slopes = spots.normal / np.maximum(spots.normal[..., 2:], STANDABLE)
    heights = spots.height + rot.dot(slopes, aside)  # on a plain slope, both are the point's own
    short = np.full(len(times), -np.inf)
    heights = walk.with_floor(heights, walk.levels[before[look], leg])
    np.maximum.at(short, look, heights.max(0) + room - points[:, 2])
    return np.asarray(short + np.interp(times, np.arange(len(hoist)), hoist) - hoist[nearest])


def lifts(walk: Walk, stands: Array, times: Array, least: Array) -> Array:
    """(rows,): smooth arches over one leg's swings, which are at `least` at `times`."""
    track = np.zeros(len(stands))
    for swing in runs(~stands):
        own = (times > swing.start - 1) & (times < swing.stop) & np.isfinite(least)
        if len(swing) < _LONGEST * walk.fps and least[own].max(initial=0) > 0:
            rows = np.arange(max(swing.start - 2, 0), min(swing.stop + 2, len(stands)))
            is_fixed = ~np.isin(rows, swing)
            track[rows] += arch(is_fixed, times[own] - rows[0], least[own], _ARCH_TIME * walk.fps)
    return track


def _filled(track: Array, known: Array, steps: Array) -> Array:
    """`track` (rows, columns) between its `known` rows, going on by `steps` from row to row."""
    gone = np.cumsum(steps)
    return interpolated(gone, gone[known], track[known])


def _ground_at(walk: Walk, leg: int, row: int) -> tuple[float, Array]:
    level = float(walk.levels[row, leg])
    spot = walk.cast(walk.ankles[row, leg], level, walk.frames[row])
    return (float(spot.height), spot.normal) if walk.reaches(spot, level) else (level, UP)


def _margins(walk: Walk, feet: Feet, leg: int) -> Array:
    """(rows,): the room that a foot keeps around it. Next to its footfall it may have little."""
    gone = distances((walk.ankles[:, leg] + feet.shifts[:, leg]) * rot.LEVEL)
    return (to_nearest(feet.stands[:, leg], gone) / 4).clip(None, _CLEARANCE * walk.length)


def _tops(walk: Walk, feet: Feet, leg: int) -> Array:
    """(rows,): the height up to which the leg sees the ground."""
    heights = walk.floor + feet.shifts[:, leg, 2]
    # A swing that is cut off may be on its way to a step higher than where it has got to.
    heights[[0, -1]] += _STEP_OVER * walk.length * ~feet.stands[[0, -1], leg]
    known = np.union1d(np.flatnonzero(feet.stands[:, leg]), [0, len(heights) - 1])
    for first, last in pairwise(known):
        heights[first:last] = max(heights[first], heights[last])
    return np.asarray(heights + _STEP_OVER * walk.length)


def _probes(walk: Walk, leg: int, motion: Pose) -> Array:
    """(rows, points, 3): the far corners of the leg's shapes below the knee, and their edges."""
    limb, parts = walk.legs[leg], []
    for shape in walk.character.shapes:
        if shape.body in (*limb.segments[1:], *limb.extremity):
            points = (shape.pose[0] if shape.is_rider else shape.pose).apply(shape.points)
            scaled = points / np.maximum(np.ptp(points, axis=0), 1e-9)
            corners = points[(scaled @ CORNERS.T).argmax(0)].reshape(2, 2, 2, 3)
            poles = points[[*points.argmin(0), *points.argmax(0)]]
            edges = np.linspace(corners[:, 0], corners[:, 1], 5).reshape(-1, 3)
            parts.append(motion[:, shape.body, None].apply(np.concatenate([edges, poles])))
    return np.concatenate(parts, 1)
