"""Where each foot comes down. One rigid move takes a whole stance there, and keeps its roll."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...fitting.stances import outline, runs
from ...maths import rotation as rot
from ...maths.limb_ik import arc
from ...maths.pose import Pose
from ...maths.rotation import UP, Array
from .walk import SAME, STEP_DOWN, Walk

# All lengths are in leg lengths.
_SPACING = 0.012  # between the rays along a footprint
_NUDGE = 0.26  # by which a foot may land short or long, to find a whole tread
_LOW = 0.22  # the footprint is of all that comes this near the floor: the calf too
_ROOM = 0.04  # kept free before the toes and behind the heel
_COMFORT = 0.3  # and looked at, for what the foot would have to be lifted over
_STEEPEST = 1.4  # rise over run, at which it likes to be lifted
_HOLLOW = 0.1  # a gap under the sole from which no ground is felt
_RUNG = 0.2  # a foot that stands higher above the clip's floor is on a ladder or a seat
_SKY = 100.0  # from this high, a wall is seen from above
_POSES = 8  # of a stance, that make up its footprint
_LEAST_SUPPORT = 0.3  # share of the sole
# A place costs its nudge; its share without ground, squared; and what stands up too steeply by it.
_HOLLOW_COST, _CRAMP_COST = 2.0, 1.7
_BEARING_COST = 0.4  # for the share of its roll from heel to toe that would be on air


@dataclass(frozen=True)
class Footfall:
    leg: int
    rows: range
    move: Pose | None  # (rows,): from the level floor to the ground; None if it steps into a pit
    is_as_animated: bool = False  # the ground there is the level floor


def find_footfalls(walk: Walk, first_nudges: Array | None = None) -> list[Footfall]:
    """Every stance on the ground. `first_nudges` (legs, 3) keep standing feet in their place."""
    found = []
    for leg in range(len(walk.legs)):
        for rows in runs(walk.stands[:, leg]):
            raised = walk.lows[rows, leg].min() - walk.floor
            if raised > _ROOM * walk.length and _is_on_a_step(walk, leg, rows, raised):
                found.append(Footfall(leg, rows, Pose.identity(len(rows)), True))
            elif raised < _RUNG * walk.length:
                nudge = None if first_nudges is None or rows.start else first_nudges[leg]
                found.append(_footfall(walk, leg, rows, nudge))
    return found


def _is_on_a_step(walk: Walk, leg: int, rows: range, raised: float) -> bool:
    """Whether the animator has put the foot on a collider that is `raised` above the floor."""
    row = rows[len(rows) // 2]
    spots = walk.cast(walk.feet[leg][row], walk.floor + raised, walk.frames[row])
    return bool(abs((walk.feet[leg][row, :, 2] - spots.height).min()) < raised / 4)


def _footfall(walk: Walk, leg: int, rows: range, given: Array | None) -> Footfall:
    # A foot that stands goes with what is under it, and not with the body's ride.
    held = walk.carry[rows.start] @ walk.carry[rows].inverse()
    nudges = round(_NUDGE / _SPACING) if given is None else 0
    lattice, bearing = _lattice(walk, leg, rows, held, nudges)
    level, frame = float(walk.levels[rows.start, leg]), int(walk.frames[rows.start])
    rays = lattice if given is None else lattice + given * rot.LEVEL
    places = _Places(walk, rays, bearing, nudges, level, frame)
    centre = lattice.mean((0, 1)) + walk.floor * UP
    if np.isinf(places.costs.min()):
        if _is_pit(walk, centre, level, frame):
            return Footfall(leg, rows, None)
        wall = Pose((level - walk.floor) * UP, rot.IDENTITY)  # which will stop it
        return Footfall(leg, rows, wall @ held, abs(level - walk.floor) < SAME * walk.length)
    best = int(places.costs.argmin())
    normal, place, collider = places.normals[best], places.centres[best], places.colliders[best]
    turn = arc(UP, normal)
    move = Pose(place - rot.rotate(turn, centre), turn)
    if given is not None:  # tilting moves the ankle too
        ankle = walk.ankles[rows.start, leg]
        miss = (ankle + given - move.apply(ankle)) * rot.LEVEL
        move.position[:] += miss - UP * (miss @ normal) / normal[2]
    move = _carried(walk, rows, collider, place) @ move
    rises = (places.heights[nudges] - walk.floor) / walk.length
    is_still = collider < 0 or not walk.ground.colliders[collider].moves
    is_floor = rises.max() < SAME and np.median(rises) > -SAME
    return Footfall(leg, rows, move @ held, bool(is_floor and is_still))


class _Places:
    """Where a foot might land: a row for each nudge along a `lattice` of rays."""

    def __init__(
        self, walk: Walk, lattice: Array, bearing: Array, nudges: int, level: float, frame: int
    ) -> None:
        def windows(values: Array) -> Array:
            """(places, across, ..., along)."""
            return sliding_window_view(values, len(values) - 2 * nudges, 0)

        spots, lowest = walk.cast(lattice, level, frame), level - STEP_DOWN * walk.length
        heights = walk.with_floor(spots.height, level)
        is_floor = heights != spots.height
        is_firm = (spots.is_standable | is_floor) & (heights > lowest)
        normals = np.where(is_floor[..., None], UP, spots.normal) * is_firm[..., None]
        comfort = round(_COMFORT / _SPACING)
        sole = slice(comfort, -comfort)
        self.heights = windows(heights)[..., sole]
        self.normals = rot.unit(windows(normals)[..., sole].sum((1, 3)) + 1e-9 * UP)
        self.centres = windows(lattice).mean((1, 3))

        # The ground's height above each tilted sole, which rests on its highest point.
        around = windows(lattice)[0] - self.centres[0, :, None]
        slopes = self.normals / self.normals[:, 2:]
        relief = windows(heights) + np.einsum("pi,aij->paj", slopes, around)
        under = relief[..., sole].reshape(len(relief), -1)
        colliders = windows(spots.collider)[..., sole].reshape(under.shape)
        self.colliders = colliders[np.arange(len(under)), under.argmax(1)]
        self.centres[:, 2] = np.maximum(under.max(1), lowest)
        relief = (relief - self.centres[:, 2, None, None]) / walk.length

        hollows = np.minimum(-relief[..., sole] / _HOLLOW, 1)
        support = ((hollows < 1) & windows(is_firm)[..., sole]).mean((1, 2))
        cells = np.arange(relief.shape[-1])
        beyond = (comfort - np.minimum(cells, cells[::-1])) * _SPACING
        cramp = (relief - _STEEPEST * np.maximum(beyond - _ROOM, 0)).max((1, 2))
        cramp += np.maximum(relief[..., beyond <= _ROOM].max((1, 2)), 0)
        self.costs = _HOLLOW_COST * hollows.mean((1, 2)) ** 2 + _CRAMP_COST * np.maximum(cramp, 0)
        self.costs += _BEARING_COST * hollows[..., bearing].min(1).mean(1)
        self.costs += _SPACING * np.abs(np.arange(-nudges, nudges + 1))
        self.costs[support < _LEAST_SUPPORT] = np.inf


def _lattice(walk: Walk, leg: int, rows: range, held: Pose, nudges: int) -> tuple[Array, Array]:
    """(along, 3 across, 3): rays at height 0 over the footprint, and as far as it may be nudged.

    And the cells along the footprint on which the foot bears as it rolls.
    """
    limb, length, way = walk.legs[leg], walk.length, walk.ways[rows.start]
    samples = np.linspace(0, len(rows) - 1, _POSES).round().astype(int)
    poses = held[samples, None] @ walk.motion[rows.start + samples]
    points = outline(walk.character, poses, [*limb.extremity, limb.segments[-1]])
    lowest = points[np.arange(len(points)), points[..., 2].argmin(1)] @ way
    points = points[points[..., 2] < points[..., 2].min() + _LOW * length]
    left = rot.cross(UP, way)
    along, across = points @ way, points @ left
    half = int(np.ceil(np.ptp(along) / (_SPACING * length) / 2))
    count = half + nudges + round(_COMFORT / _SPACING)
    steps = (along.min() + along.max()) / 2 + np.arange(-count, count + 1) * _SPACING * length
    sides = np.linspace(across.min(), across.max(), 3)
    bearing = np.round((lowest - steps[count - half]) / (_SPACING * length)).astype(int)
    return steps[:, None, None] * way + sides[:, None] * left, bearing.clip(0, 2 * half)


def _is_pit(walk: Walk, place: Array, level: float, frame: int) -> bool:
    """Whether a place with no footing is a pit and not a wall, as seen from near or from above."""
    near, high = walk.cast(place, level + np.array([0, _SKY * walk.length]), frame).height
    return bool((near if np.isfinite(near) else high) < level - STEP_DOWN * walk.length / 2)


def _carried(walk: Walk, rows: range, collider: int, place: Array) -> Pose:
    """(rows,): how a foot at `place` goes with what it stands on."""
    frames = walk.frames[rows]
    carry = walk.ground.carrying(collider, frames[0], frames)
    if collider >= 0 and len(walk.ground.colliders[collider].vertices) > 1:
        places = carry.apply(place)
        spots = walk.cast(places, places[:, 2], frames)
        rises = spots.height - places[:, 2]
        if spots.found.all():
            carry.position[:, 2] += rises - rises[0]
    return carry
