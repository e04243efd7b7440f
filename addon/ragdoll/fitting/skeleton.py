"""A rig as Blender shows it: bones and skin over time, in the world, in metres."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array


@dataclass(frozen=True)
class Skin:
    frames: Array  # the few rows of the skeleton's tracks at which it was looked at
    points: Array  # (those frames, points, 3)
    areas: Array  # (points,): shares of the whole
    weights: Array  # (points, bones): each row sums to one
    is_real: bool = True


@dataclass(frozen=True)
class Skeleton:
    name: str
    bones: tuple[str, ...]
    parents: Array  # -1 for none
    rest: Array  # (bones, 4, 4)
    matrices: Array  # (frames, bones, 4, 4)
    skin: Skin
    handles: dict[int, int]  # a bone that shapes a bendy bone: that bendy bone

    @cached_property
    def poses(self) -> Pose:
        return Pose.of(self.matrices)

    @cached_property
    def size(self) -> float:
        return extent(self.skin.points)

    @cached_property
    def shares(self) -> Array:
        """How much of the skin each bone moves."""
        return np.asarray(self.skin.areas @ self.skin.weights)

    def local_skin(self, bone: int, chosen: Array) -> Array:
        """Where the `chosen` points are on `bone`, on average: (points, 3)."""
        pose = self.poses[self.skin.frames, bone]
        points = self.skin.points.take(np.flatnonzero(chosen), axis=1) - pose.position[:, None]
        return np.asarray((points @ rot.to_matrix(pose.rotation)).mean(0))

    def scaled(self, factor: float) -> "Skeleton":
        if factor == 1:
            return self
        scale = np.array([factor, factor, factor, 1.0])[:, None]
        skin = replace(self.skin, points=self.skin.points * factor)
        return replace(self, rest=self.rest * scale, matrices=self.matrices * scale, skin=skin)


def extent(points: Array) -> float:
    """The longest side of the box around (..., points, 3)."""
    return float(max(np.ptp(points[..., axis], axis=-1).max() for axis in range(3)))


def top_down(parents: Array) -> list[int]:
    """All rows, depth first."""
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for child, parent in enumerate(parents.tolist()):
        children[parent].append(child)
    order, waiting = [], children[-1][::-1]
    while waiting:
        order.append(waiting.pop())
        waiting += children[order[-1]][::-1]
    return order


def nearest_above(parents: Array, chosen: Array) -> Array:
    """For each row, the nearest of its ancestors that is `chosen`, or -1."""
    above = np.full(len(parents), -1)
    for row in top_down(parents):
        if (parent := parents[row]) >= 0:
            above[row] = parent if chosen[parent] else above[parent]
    return above


def sum_below(parents: Array, values: Array) -> Array:
    """For each row, its value plus those of all its descendants."""
    total = values.astype(float)
    for row in reversed(top_down(parents)):
        if parents[row] >= 0:
            total[parents[row]] += total[row]
    return total


def spread(count: int, most: int) -> Array:
    """At most `most` rows, evenly spread over `count`."""
    return np.unique(np.linspace(0, count - 1, most).round().astype(int))


@cache
def sphere_points(count: int) -> Array:
    """Directions spread evenly, with the six along the axes."""
    height = np.linspace(-1, 1, count - 4)[1:-1]
    turn, radius = np.arange(count - 6) * np.pi * (3 - 5**0.5), np.sqrt(1 - height**2)
    spiral = np.stack([radius * np.cos(turn), radius * np.sin(turn), height], 1)
    return np.concatenate([np.eye(3), -np.eye(3), spiral])
