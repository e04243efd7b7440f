"""How far shapes move in a frame, and so how far ahead contacts must be looked for.

What counts toward a collider is their move past it: a rider stands still on its vehicle.
"""

from typing import Any, NamedTuple

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Shot
from .model import Addresses
from .touches import Surfaces

HALFWAY = 0.6  # of a frame's move: how far a surface gets from where it is on the nearer frame
FORESIGHT = 1.3  # times the present speed, for what it may gain in a frame


def ahead(speed: Any, size: float, step: float) -> Any:
    """How far two surfaces that near each other at `speed` may close in one `step` of a frame."""
    return speed * (FORESIGHT * step) + size * (step + 0.004)


class Travel(NamedTuple):
    """How far shapes may get from where they are on the nearer frame."""

    shapes: Array  # (..., surfaces): each, in the world
    closing: Array  # (..., colliders): the most of any, past each collider's origin
    among: Array  # (...): of any, in the world or on a collider, whichever is least: all may ride

    def at(self, row: int) -> "Travel":
        return Travel(self.shapes[row], self.closing[row], self.among[row])


class Travels:
    def __init__(self, shot: Shot, figures: list[Addresses], surfaces: Surfaces) -> None:
        self._colliders, self._skins = shot.colliders, surfaces.skins
        self._geoms = np.concatenate([figure.geoms for figure in figures])
        firsts = np.cumsum([0, *(len(character.bodies) for character in shot.characters)])
        self._bodies = (firsts[surfaces.characters] + surfaces.bodies)[self._geoms]
        shapes = [shape for character in shot.characters for shape in character.shapes]
        self._radii = np.array([rot.length(s.pose.position).max() + s.size.max() for s in shapes])

    def of(self, motions: list[Pose], first: int = 0) -> Travel:
        """With a row for each of those of the characters' `motions`, from the frame `first`."""
        motion = Pose.join(motions, axis=1)
        moves, turns = motion.position[1:] - motion.position[:-1], motion.rotation
        angles = rot.length(rot.to_vector(rot.between(turns[:-1], turns[1:])))
        swings = angles[:, self._bodies] * self._radii
        shapes = self._farthest(moves, swings)
        among = shapes.max(1)
        closing = among[:, None].repeat(len(self._colliders), 1)
        for index, collider in enumerate(self._colliders):
            if len(collider.pose) > 1:
                own = np.diff(collider.pose.position[first : first + len(motion), None], axis=0)
                closing[:, index] = self._farthest(moves - own, swings).max(1)
                among = np.minimum(among, closing[:, index])
        return Travel(shapes, closing, among)

    def _farthest(self, moves: Array, swings: Array) -> Array:
        lengths = np.zeros((len(moves) + 2, len(self._skins)))
        lengths[1:-1, self._geoms] = rot.length(moves)[:, self._bodies] + swings
        return np.asarray(HALFWAY * np.maximum(lengths[:-1], lengths[1:]) + 2 * self._skins)
