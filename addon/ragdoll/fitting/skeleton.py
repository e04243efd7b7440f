"""A rig as Blender shows it: bones and skin over time, in the world, in metres."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from ..maths.pose import Pose
from ..maths.rotation import Array
from .weights import Weights

_SAME_SCALE = 0.02  # a share: on a limb, a few millimetres


@dataclass(frozen=True)
class Skin:
    frames: Array  # the few rows of the skeleton's tracks at which it was looked at
    points: Array  # (those frames, points, 3)
    areas: Array  # (points,): shares of the whole
    weights: Weights  # each point's sum to one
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
    axes: Array = field(default_factory=lambda: np.eye(3))  # rows: those of the armature at `rest`

    @cached_property
    def poses(self) -> Pose:
        return Pose.of(self.matrices)

    @cached_property
    def usual(self) -> Array:
        return usual_rows(self.matrices)

    def samples(self, most: int) -> Pose:
        """Poses from all over the clip, at its usual scale. The first is the skin's first."""
        return self.poses[self.usual[spread(len(self.usual), most)]]

    @cached_property
    def size(self) -> float:
        return extent(self.skin.points)

    @cached_property
    def shares(self) -> Array:
        """How much of the skin each bone moves."""
        return self.skin.weights.totals(self.skin.areas)

    @cached_property
    def rest_skin(self) -> Array:
        """(points, 3): the skin in the rest pose."""
        back = (self.rest @ np.linalg.inv(self.matrices[self.skin.frames[0]]))[:, :3]
        back = back[self.skin.weights.strongest()]
        return np.asarray(
            np.einsum("pij,pj->pi", back[..., :3], self.skin.points[0]) + back[..., 3]
        )

    def on_bone(self, bone: int, points: Array) -> Array:
        """`points` of the rest pose, where `local_skin` would have them."""
        to_pose = self.matrices[self.skin.frames[0], bone] @ np.linalg.inv(self.rest[bone])
        posed = points @ to_pose[:3, :3].T + to_pose[:3, 3]
        return self.poses[self.skin.frames[0], bone].inverse().apply(posed)

    def local_skin(self, bone: int, chosen: Array) -> Array:
        """Where the `chosen` points are on `bone`, on average: (points, 3)."""
        places = self._under_skin[:, bone]
        points = self.skin.points.take(chosen, axis=1) - places[:, None, :3, 3]
        return np.asarray((points @ places[:, :3, :3]).sum(0) / len(places))

    @cached_property
    def _under_skin(self) -> Array:
        """(skin's frames, bones, 4, 4), without scale."""
        return self.poses[self.skin.frames].matrix()

    def scaled(self, factor: float) -> "Skeleton":
        if factor == 1:
            return self
        scale = np.array([factor, factor, factor, 1.0])[:, None]
        skin = replace(self.skin, points=self.skin.points * factor)
        return replace(self, rest=self.rest * scale, matrices=self.matrices * scale, skin=skin)


def usual_rows(matrices: Array) -> Array:
    """The frames of (frames, bones, 4, 4) on which a rig that grows or shrinks is to be fitted."""
    axes = matrices[:, spread(matrices.shape[1], 15), :3, :3]
    scales = np.median(np.cbrt(np.abs(np.linalg.det(axes))), axis=1)
    return np.flatnonzero(np.abs(scales - usual_scale(scales)) <= _SAME_SCALE * scales)


def usual_scale(scales: Array) -> float:
    """Their median, in which each counts by its size: a rig may be hidden for most of a shot."""
    ordered = np.sort(scales)
    return float(ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)])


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
