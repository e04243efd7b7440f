"""The shape of a rope between two ends that move. It is for the eye, and pulls on nothing."""

import numpy as np

from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.shot import Shot

_POINTS = 17
_RATE, _ROUNDS = 120, 4  # steps a second, and rounds of mending the links' lengths in each
_DRAG = 1.5  # per second
_TAUT = 0.998  # the share of its length from which it is drawn straight
_SETTLING = 1.0  # seconds in which it finds its first shape


def rope_shapes(shot: Shot, hand: Array, tied: Array, length: float, held: range) -> Array:
    """(frames, points, 3): the rope from where it is `tied` to the `hand`; both are (frames, 3).

    Outside the `held` frames that end is free. Before them it is worked out backward in time.
    """
    rope, shapes = _Rope(shot, length), np.empty((shot.frame_count, _POINTS, 3))
    start = held.start
    rope.points = rope.before = np.linspace(tied[start], hand[start], _POINTS)
    for _ in range(round(_SETTLING * shot.fps)):
        rope.advance(start, tied[[start, start]], hand[[start, start]])
    shapes[start] = rope.points
    for way, end in ((1, shot.frame_count), (-1, -1)):
        rope.points = rope.before = shapes[start]
        for frame in range(start + way, end, way):
            rows = [frame - way, frame]
            rope.advance(frame, tied[rows], hand[rows] if frame in held else None)
            shapes[frame] = rope.points
    return shapes


class _Rope:
    """Points with no stiffness, moved by Verlet's method."""

    points: Array
    before: Array

    def __init__(self, shot: Shot, length: float) -> None:
        self._shot, self._ground, self._length = shot, Ground(shot.colliders), length
        self._steps, self._along = max(round(_RATE / shot.fps), 1), np.linspace(0, length, _POINTS)

    def advance(self, frame: int, tied: Array, hand: Array | None) -> None:
        """Go to `frame`. Each end is (2, 3): where it was, and where it comes to."""
        step, link = 1 / (self._shot.fps * self._steps), self._along[1]
        fall = self._shot.gravity_at(frame) * step**2
        floor = self._ground.under(self.points + rot.UP * link / 2, frame).height
        for share in np.arange(1, self._steps + 1) / self._steps:
            points = self.points + (self.points - self.before) * (1 - _DRAG * step) + fall
            start = tied[0] + (tied[1] - tied[0]) * share
            end = None if hand is None else hand[0] + (hand[1] - hand[0]) * share
            for _ in range(_ROUNDS):
                for first in (0, 1):
                    near, far = points[first:-1:2], points[first + 1 :: 2]
                    excess = _beyond(far - near, link) / 2
                    near += excess
                    far -= excess
                self._confine(points, start, end)
            is_down = points[:, 2] < floor
            points[is_down, 2] = floor[is_down]
            self.before, self.points = np.where(is_down[:, None], points, self.points), points

    def _confine(self, points: Array, start: Array, end: Array | None) -> None:
        """Keeps `points` in reach of the ends. Link by link, a taut rope never straightens."""
        along, length = self._along[:, None], self._length
        points -= _beyond(points - start, along)
        if end is not None:
            points -= _beyond(points - end, length - along)
            slack = max(1 - (float(rot.length(end - start)) / (_TAUT * length)) ** 2, 0)
            chord = start + (end - start) * along / length
            points -= _beyond(points - chord, np.sqrt(along * (length - along) * slack))


def _beyond(ways: Array, reach: Array | float) -> Array:
    """The part of each way that is longer than `reach`."""
    return np.asarray(ways * np.maximum(1 - reach / (rot.length(ways)[:, None] + 1e-12), 0))
