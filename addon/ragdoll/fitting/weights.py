"""Skin weights. Few bones move any one point, so only those are kept, and memory stays linear."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.rotation import Array


@dataclass(frozen=True)
class Weights:
    """A sparse (points, bones) matrix, whose entries are in the order of their bones."""

    shape: tuple[int, int]
    points: Array  # (entries,)
    bones: Array
    values: Array

    @classmethod
    def of(cls, shape: tuple[int, int], points: Array, bones: Array, values: Array) -> "Weights":
        """Weights from entries in any order. Entries for the same point and bone add up."""
        keys, entry = np.unique(bones.astype(np.int64) * shape[0] + points, return_inverse=True)
        return cls(shape, keys % shape[0], keys // shape[0], np.bincount(entry, values))

    def of_bone(self, bone: int) -> tuple[Array, Array]:
        """The points that `bone` moves, and by how much."""
        entries = slice(*np.searchsorted(self.bones, [bone, bone + 1]))
        return self.points[entries], self.values[entries]

    def totals(self, amounts: Array) -> Array:
        """(bones,): each bone's share of `amounts`, of which there is one for each point."""
        return np.bincount(self.bones, self.values * amounts[self.points], self.shape[1])

    @cached_property
    def strongest(self) -> Array:
        """(points,): the bone that moves each point the most, or -1."""
        most, bones = np.zeros(self.shape[0]), np.full(self.shape[0], -1)
        np.maximum.at(most, self.points, self.values)
        best = np.flatnonzero(self.values == most[self.points])[::-1]  # so the first of a tie stays
        bones[self.points[best]] = self.bones[best]
        return bones

    def merged(self, groups: Array, count: int) -> "Weights":
        """The weights of `count` groups of bones. A bone of group -1 is left out."""
        kept = groups[self.bones] >= 0
        entries = self.points[kept], groups[self.bones[kept]], self.values[kept]
        return Weights.of((self.shape[0], count), *entries)
