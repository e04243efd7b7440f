"""Sums up the contacts of a frame's steps, for each body and what it touched."""

from typing import NamedTuple

import numpy as np

from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.take import Contact
from .touches import Found, Surfaces


class _Seen(NamedTuple):
    sides: Array
    normals: Array
    points: Array
    depths: Array
    forces: Array


class Tally:
    def __init__(self, surfaces: Surfaces, count: int, step: float) -> None:
        """`count` is that of the characters."""
        self._surfaces, self._count, self._step = surfaces, count, step
        self._owners, self._bodies = surfaces.characters.tolist(), surfaces.bodies.tolist()
        self._paddings = (surfaces.skins + surfaces.shells).tolist()
        self._seen: list[_Seen] = []

    def add(self, found: Found, points: Array, depths: Array, forces: Array) -> None:
        self._seen.append(_Seen(found.sides, found.normals, points.copy(), depths, forces))

    def has_pushed(self) -> bool:
        """Whether anything outside a character has pushed on it, or would have."""
        return any(np.count_nonzero(self._felt(seen)) for seen in self._seen[::-1])

    def collect(self, frame: int) -> list[tuple[Contact, ...]]:
        """For each character, one contact for each body and thing touched. It starts anew."""
        steps, self._seen = self._seen, []
        if not steps:
            return [()] * self._count
        seen = _Seen(*map(np.concatenate, zip(*steps, strict=True)))
        rows = self._felt(seen).nonzero()[0]
        rows = rows[np.lexsort((seen.forces[rows], np.maximum(seen.depths[rows], 0)))]
        sides, normals, points, depths, forces = (column.take(rows, 0) for column in seen)
        pairs: dict[tuple[int, int], list[int]] = {}
        for row, (first, second) in enumerate(sides.tolist()):
            pairs.setdefault((first, second), []).append(row)
        impulses = normals * (forces * self._step)[:, None]
        contacts: list[dict[tuple[int, str], Contact]] = [{} for _ in range(self._count)]
        for (first, second), own_rows in pairs.items():
            # The deepest row of each pair of surfaces stands for it, with the impulse of them all.
            row, impulse = own_rows[-1], impulses.take(own_rows, 0).sum(0)
            depth = depths.item(row) - (self._paddings[first] + self._paddings[second])
            for own, other, sign in ((first, second, -1.0), (second, first, 1.0)):
                if (owner := self._owners[own]) >= 0:
                    key = self._bodies[own], self._surfaces.names[other]
                    place, total = (points[row], sign * normals[row], depth), sign * impulse
                    if earlier := contacts[owner].get(key):
                        total += earlier.impulse
                        if earlier.depth >= depth:
                            place = earlier.point, earlier.normal, earlier.depth
                    contacts[owner][key] = Contact(frame, *key, place[0].copy(), *place[1:], total)
        return [tuple(found.values()) for found in contacts]

    def _felt(self, seen: _Seen) -> Array:
        """Whether each row pushes or lies in, and is not between two parts of one character."""
        first, second = self._surfaces.characters.take(seen.sides.T)
        return np.asarray((first != second) & (np.maximum(seen.forces, seen.depths) > 0))
