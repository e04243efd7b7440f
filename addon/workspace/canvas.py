"""Colored triangles, lines and dots in the world, for the overlay to paint."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from mathutils import Vector

from ..ragdoll.maths.rotation import Array

Color = Array | Sequence[float]
Points = Array | Vector | Sequence[Array | Vector]


class Canvas:
    """`parts` holds rows of x, y, z, r, g, b, a, under TRIS, LINES, NEEDLES and POINTS."""

    def __init__(self) -> None:
        self.parts: dict[str, list[Array]] = defaultdict(list)

    def add(self, kind: str, points: Points, color: Color, alpha: float = 1.0) -> None:
        places = np.array(points).reshape(-1, 3)
        rows = np.empty((len(places), 7), np.float32)
        rows[:, :3], rows[:, 3:6], rows[:, 6] = places, color, alpha
        if len(rows):  # Blender 4.3 cannot draw an empty batch
            self.parts[kind].append(rows)

    def fan(
        self, hub: Array, rim: Array, color: Color, alpha: float, spokes: list[int] | slice
    ) -> None:
        hubs = np.broadcast_to(hub, rim.shape)
        self.add("TRIS", np.stack([hubs[1:], rim[:-1], rim[1:]], 1), color, 0.25 * alpha)
        self.add("LINES", np.stack([rim[:-1], rim[1:]], 1), color, alpha)
        self.add("LINES", np.stack([hubs[spokes], rim[spokes]], 1), color, 0.6 * alpha)
