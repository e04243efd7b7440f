"""A rig as Blender shows it: bones and skin over time, in the world, in metres."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .weights import Weights

_SAME_SCALE = 0.02  # the share by which scales may differ: on a limb, a few millimetres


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
    def usual(self) -> Array:
        return usual_rows(self.matrices)

    def samples(self, most: int, bones: list[int] | slice = slice(None)) -> Pose:
        """(frames, bones): at most so many poses from all over the clip, at its usual scale."""
        return Pose.of(self.matrices[self.usual[spread(len(self.usual), most)]][:, bones])

    @property
    def heads(self) -> Array:
        """(bones, 3): each bone's head, on the first frame at which the skin was read."""
        return self._under_skin[0, :, :3, 3]

    @cached_property
    def size(self) -> float:
        return extent(self.skin.points)

    @cached_property
    def shares(self) -> Array:
        """How much of the skin each bone moves."""
        return self.skin.weights.totals(self.skin.areas)

    @property
    def skinned(self) -> Array:
        """Whether each bone moves any skin."""
        return self.shares > 1e-7

    @cached_property
    def from_rest(self) -> Array:
        """(bones, 4, 4): each bone's move from the rest pose to the frame of `heads`."""
        return np.asarray(self.matrices[self.skin.frames[0]] @ np.linalg.inv(self.rest))

    @cached_property
    def rest_skin(self) -> Array:
        """(points, 3): the skin in the rest pose."""
        back = np.linalg.inv(self.from_rest)[self.skin.weights.strongest, :3]
        points = self.skin.points[0]
        return np.asarray(np.einsum("pij,pj->pi", back[..., :3], points) + back[..., 3])

    def at_rest(self) -> "Skeleton":
        """The same rig without its clip: one frame, in the rest pose."""
        skin = replace(self.skin, frames=np.zeros(1, int), points=self.rest_skin[None])
        return replace(self, matrices=self.rest[None], skin=skin)

    def on_bone(self, bone: int, points: Array) -> Array:
        """`points` in the world, on the frame of `heads`, brought into the axes of `bone`."""
        return np.asarray((points - self.heads[bone]) @ self._under_skin[0, bone, :3, :3])

    def local_skin(self, bone: int, chosen: Array) -> Array:
        """Where the `chosen` points are on `bone`, on average: (points, 3)."""
        places = self._under_skin[:, bone]
        points = self.skin.points.take(chosen, axis=1) - places[:, None, :3, 3]
        return np.asarray((points @ places[:, :3, :3]).sum(0) / len(places))

    @cached_property
    def _under_skin(self) -> Array:
        """(skin's frames, bones, 4, 4): the bones' matrices on those frames, without scale."""
        return Pose.of(self.matrices[self.skin.frames]).matrix()

    def scaled(self, factor: float) -> "Skeleton":
        if factor == 1:
            return self
        scale = np.array([factor, factor, factor, 1.0])[:, None]
        skin = replace(self.skin, points=self.skin.points * factor)
        return replace(self, rest=self.rest * scale, matrices=self.matrices * scale, skin=skin)


def usual_rows(matrices: Array) -> Array:
    """The frames of (frames, bones, 4, 4) on which a rig that grows or shrinks is to be fitted."""
    axes = matrices[:, spread(matrices.shape[1], 15), :3, :3]
    volumes = rot.dot(rot.cross(axes[..., 0, :], axes[..., 1, :]), axes[..., 2, :])
    scales = np.median(np.cbrt(np.abs(volumes)), axis=1)
    return np.flatnonzero(np.abs(scales - usual_scale(scales)) <= _SAME_SCALE * scales)


def usual_scale(scales: Array) -> float:
    """The median of `scales`, each weighed by its size: a rig may be hidden for most of a shot."""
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


def with_descendants(parents: Array, chosen: Array) -> Array:
    """Whether each row is `chosen`, or hangs on one that is."""
    return np.asarray(chosen | (nearest_above(parents, chosen) >= 0))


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
