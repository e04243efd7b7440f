"""A motion made on level ground, and the ground that each leg can reach along it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...fitting.stances import outline, stances
from ...geometry.ground import Ground, Spots
from ...maths import rotation as rot
from ...maths.pose import Pose
from ...maths.rotation import UP, Array
from ...model.anatomy import Anatomy, Limb
from ...model.shot import Character, Collider
from ..smoothing import blurred
from ..tracks import interpolated

STEP_UP = 0.6  # leg lengths: anything higher is a wall
STEP_DOWN = 0.55  # leg lengths: anything deeper is a drop, and left to the simulation
SHORTEST = 3  # rows that can be planned
SAME = 1e-3  # leg lengths: heights that differ by less are level
_SPACING = 0.15  # leg lengths between the rays that follow the ground
_BATCH = 200  # of those rays, cast at once
_PACE_TIME = 0.2  # seconds over which the way that it goes is averaged
_CREEP = 0.05  # leg lengths a second, under which it goes the way that it faces
_ROD = 0.15  # leg lengths: a bar or a wire that is thinner is no terrain, and trips it
_LEVEL = 0.9999  # the least upward part of a floor's normal
_GOING = 0.3  # leg lengths a second, from which it walks
_EVEN = 0.7  # share of its time on the floor for which a foot that does not slide is still
_FEW_STANCES = 0.1  # share of the frames: with fewer, the feet must be sliding


@dataclass(frozen=True)
class Walk:
    """Tracks have a row for each frame of `motion`, and then a column for each leg."""

    character: Character
    motion: Pose  # (rows, bodies) in the world, on a level floor
    stands: Array
    fps: float
    ground: Ground
    frames: Array  # (rows,): the colliders' frame at each
    carry: Pose  # (rows,): by how much platforms have moved `motion`, on the level
    hoist: Array | float = 0.0  # and by how much they have risen under it
    now: int = 0  # the row on which `motion` is in its place among the platforms
    floor: float = 0.0  # the height of that level floor
    start: float = 0.0  # and about that of the ground on the first row
    void: float = -np.inf  # where no ground is higher than this, the level floor stands in

    @property
    def anatomy(self) -> Anatomy:
        return self.character.bodies.anatomy

    @property
    def legs(self) -> tuple[Limb, ...]:
        return self.anatomy.legs

    @cached_property
    def length(self) -> float:
        """The mean length of a leg, which is the measure of all steps."""
        return float(np.mean([leg.length for leg in self.legs]))

    @cached_property
    def ankles(self) -> Array:
        return np.stack([leg.end_in(self.motion).position for leg in self.legs], 1)

    @cached_property
    def hips(self) -> Array:
        return np.asarray(self.motion.position[:, [leg.hip for leg in self.legs]])

    @cached_property
    def feet(self) -> list[Array]:
        """For each leg, (rows, points, 3)."""
        return [outline(self.character, self.motion, leg.extremity) for leg in self.legs]

    @cached_property
    def lows(self) -> Array:
        """The height of each foot's lowest point."""
        return np.stack([foot[..., 2].min(1) for foot in self.feet], 1)

    @cached_property
    def pace(self) -> Array:
        """(rows, 3): the hips' level velocity over the ground."""
        own = np.gradient(self.carry.inverse().apply(self.hips.mean(1)), axis=0)
        steps = rot.rotate(self.carry.rotation, own) * [1, 1, 0]
        return blurred(steps * self.fps, _PACE_TIME * self.fps)

    @cached_property
    def ways(self) -> Array:
        """(rows, 3): the level direction in which the character goes."""
        return rot.unit(self.pace + _CREEP * self.length * self.anatomy.facing(self.motion))

    @cached_property
    def levels(self) -> Array:
        """The height of the storey that each leg is on. It holds over a pit and through a wall."""
        pairs = (self.hips[:, ::2] + self.hips[:, 1::2]) / 2
        return np.stack([self._followed(path) for path in pairs.swapaxes(0, 1)], 1).repeat(2, 1)

    def _followed(self, path: Array) -> Array:
        steps = rot.length(np.diff(path[:, :2], axis=0)).max()
        each = int(np.clip(np.ceil(steps / (_SPACING * self.length)), 1, 8))
        times = np.arange((len(path) - 1) * each + 1) / each
        points = interpolated(times, np.arange(len(path)), path)
        frames, levels = self.frames[np.round(times).astype(int)], np.empty(len(times))
        done, level = 0, self.start
        while done < len(times):
            batch = slice(done, done + _BATCH)
            spots = self.cast(points[batch], level, frames[batch])
            heights = self.with_floor(np.where(spots.is_standable, spots.height, -np.inf), level)
            is_reached = heights > level - STEP_DOWN * self.length
            last = np.maximum.accumulate(np.where(is_reached, np.arange(len(heights)), -1))
            heights = np.append(heights, level)[last]
            # Once the ground has risen or fallen far, the rest must be seen from there.
            is_far = np.abs(heights - level) > _SPACING * self.length
            count = int(is_far.argmax()) + 1 if is_far.any() else len(heights)
            levels[done : done + count] = heights[:count]
            done, level = done + count, heights[count - 1]
        return levels[::each]

    def cast(self, points: Array, level: float | Array, frames: int | Array) -> Spots:
        """The ground at `points`, up to the highest step from `level`. Their height is ignored."""
        tops = np.asarray(level + STEP_UP * self.length)[..., None] * UP
        return self.ground.under(points * [1, 1, 0] + tops, frames)

    def reaches(self, spots: Spots, level: float | Array) -> Array:
        """Whether a foot can stand on `spots`, coming from `level`."""
        return np.asarray(spots.is_standable & (spots.height > level - STEP_DOWN * self.length))

    def with_floor(self, heights: Array, level: float | Array = np.inf) -> Array:
        """`heights` of the ground. Where there is none, the floor stands in, or a lower `level`."""
        return np.where(heights > self.void, heights, np.minimum(self.floor, level))


def walk_on(
    character: Character,
    motion: Pose,
    fps: float,
    ground: Ground,
    frames: Array,
    start: float | None = None,
    stage: float = 0.0,
) -> Walk:
    """`motion`, which has legs and is played on `frames`, with the floor that it was made for.

    `start` is about the ground's height under it, if that is not where its feet are. `stage` is the
    height of the floor, if neither the feet nor the ground tell otherwise.
    """
    ground = _without_rods(ground, character.bodies.anatomy.legs[0].length)
    stands = feet_down(character, motion, fps)
    walk = Walk(character, motion, stands, fps, ground, frames, Pose.identity(len(motion)))
    soles = float(walk.lows[stands].min() if stands.any() else walk.lows.min())
    start = float(walk.lows[: round(fps / 2) + 1].min()) if start is None else start
    spots = walk.cast(walk.ankles[0], start, frames[0])
    is_reached = walk.reaches(spots, start)
    # The animator stood it on level ground, or on the stage, and meant any small gap or overlap.
    stages = [*spots.height[is_reached & (spots.normal[:, 2] > _LEVEL)].tolist(), stage]
    floor = next((height for height in stages if abs(height - soles) < character.sink), soles)
    walk = replace(walk, floor=floor, start=start)
    if not is_reached.any():  # the scene has no floor, or the character is not on it
        return replace(walk, void=floor - STEP_DOWN * walk.length)
    return walk


def feet_down(character: Character, motion: Pose, fps: float) -> Array:
    """(rows, legs): when each foot is down, also in a clip whose feet slide."""
    anatomy = character.bodies.anatomy
    still, low = (stances(character, anatomy.legs, motion, fps, slides) for slides in (False, True))
    ankles = np.stack([leg.end_in(motion).position for leg in anatomy.legs], 1)
    pace = blurred(np.gradient(motion.position[:, :1], axis=0) * rot.LEVEL, _PACE_TIME * fps)
    pushes = low & (rot.dot(np.gradient(ankles, axis=0), pace) < rot.dot(pace, pace))
    is_going = np.median(rot.length(pace)) * fps > _GOING * anatomy.legs[0].length
    # Keyed by hand, a foot often goes back under the body at an uneven speed.
    is_uneven = is_going & ((still & pushes).sum(0) < _EVEN * pushes.sum(0))
    stands = still | (pushes & is_uneven.reshape(-1, 2).any(1).repeat(2))
    # On the spot, or carried at the wrong speed, only their height tells.
    return low if stands.mean(0).min() < _FEW_STANCES else stands


def _extents(collider: Collider) -> Array:
    return np.array([np.ptp(axis) for axis in collider.vertices[0].T])


def _without_rods(ground: Ground, length: float) -> Ground:
    """The ground without thin bars and wires. Rods that lie side by side are planks, and stay."""
    middles = {
        index: collider.pose[0].apply(collider.vertices[0].mean(0))
        for index, collider in enumerate(ground.colliders)
        if np.median(_extents(collider)) < _ROD * length
    }
    places, reach = np.array([*middles.values()]), _ROD * length * np.array([2, 2, 0.5])
    rods = {i for i, own in middles.items() if (np.abs(places - own) < reach).all(1).sum() == 1}
    return Ground([c for i, c in enumerate(ground.colliders) if i not in rods]) if rods else ground
