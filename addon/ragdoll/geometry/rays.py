"""Where straight lines in any direction meet triangles."""

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array

SEAM = 1e-7  # share of a triangle by which a ray may miss it, so that none slips between two
MOST_PAIRS = 1_000_000  # of a ray and a triangle, tested at once: bounds the memory


def fan(count: int) -> Array:
    """(count, 3): level directions, evenly spread all round from X."""
    angles = 2 * np.pi * np.arange(count) / count
    return np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)


class Triangles:
    """Triangles (triangles, 3, 3) with their boxes, so that a ray tests only those near it."""

    def __init__(self, corners: Array) -> None:
        self.corners = corners
        a, b, c = corners.transpose(1, 2, 0)
        self._low, self._high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)

    def near(self, region: Array) -> Array:
        """The indices of those whose box overlaps `region`."""
        low, high = region[..., None]
        return np.flatnonzero(((self._high >= low) & (self._low <= high)).all(0))

    def cast(self, starts: Array, spans: Array) -> tuple[Array, Array, Array]:
        """For each line from `starts` (rays, 3) along `spans`, where it first meets one.

        Returns the share of its span or infinity, the normal that faces it, and the index or -1.
        """
        count, margin = len(starts), SEAM * rot.length(spans)[:, None]
        shares, normals, met = np.full(count, np.inf), np.zeros((count, 3)), np.full(count, -1)
        lows, highs = starts + spans.clip(None, 0) - margin, starts + spans.clip(0) + margin
        near = self.near(np.array([lows.min(0, initial=np.inf), highs.max(0, initial=-np.inf)]))
        if not len(near):
            return shares, normals, met
        low, high = self._low[:, near], self._high[:, near]
        for batch in np.array_split(np.arange(count), 1 + count * len(near) // MOST_PAIRS):
            overlap = (high >= lows[batch, :, None]) & (low <= highs[batch, :, None])
            rays, triangles = np.nonzero(overlap.all(1))
            rays, triangles = batch[rays], near[triangles]
            found, faces = _crossings(self.corners[triangles], starts[rays], spans[rays])
            np.minimum.at(shares, rays, found)
            first = np.isfinite(found) & (found == shares[rays])
            normals[rays[first]], met[rays[first]] = rot.unit(faces[first]), triangles[first]
        return shares, normals, met


def _crossings(corners: Array, starts: Array, spans: Array) -> tuple[Array, Array]:
    """Möller and Trumbore's test on pairs: the share of the span, and the normal that faces it."""
    a, b, c = corners.swapaxes(0, 1)
    b, c, away = b - a, c - a, starts - a
    faces, turned = rot.cross(b, c), rot.cross(away, spans)
    closing = -rot.dot(spans, faces)
    with np.errstate(divide="ignore", invalid="ignore"):  # a line along a triangle never meets it
        u, v = rot.dot(c, turned) / closing, -rot.dot(b, turned) / closing
        shares = rot.dot(away, faces) / closing
        is_hit = (u > -SEAM) & (v > -SEAM) & (u + v < 1 + SEAM) & (shares >= 0) & (shares <= 1)
    return np.where(is_hit, shares, np.inf), faces * np.sign(closing)[:, None]
