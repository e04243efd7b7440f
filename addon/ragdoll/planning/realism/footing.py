"""Finds when each body touches its surface. Any body may, and none is known by name."""

from dataclasses import dataclass, replace

import numpy as np

from ...fitting.stances import is_still, runs
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import UP, Array
from ..optimiser.contact import Touches
from ..optimiser.support import Support
from ..optimiser.trial import Trial
from .stretch import Stretch
from .surfaces import Surfaces, surfaces_of

# As shares of how deep the animation may stand in the ground, which is more for a bare skeleton:
_PATCH, _MARGIN = 0.5, 0.15  # over a body's lowest point, and around it: what bears weight
_PLAY = 0.1  # by which what touches may be off its surface

_ON, _OFF = 0.014, 0.022  # sizes from its surface: a touch starts, and lasts
_LEG = 0.5  # sizes: the measure of what is still
_LEVER = 0.35  # sizes from the ground to its centre, in a crouch
_SOLE = 0.01  # sizes over a body's lowest point, within which the stillest point counts
_HOP = 0.12  # seconds: anything that stays low for longer is a skid, and no flight
_STRONG = 1.5  # weights on one edge of a cone of friction that cost 1, which is next to nothing


@dataclass(frozen=True)
class Footing:
    """What touches during a stretch of a clip. Tracks are (rows, bodies)."""

    stretch: Stretch
    surfaces: Surfaces
    touches: Array
    firmness: Array  # from 0 to 1: how much it is the part of its limb that touches
    is_beside: Array  # whether it, or a neighbour, touches
    slips: Array  # metres a second at which its underside moves over its surface

    @classmethod
    def of(cls, stretch: Stretch) -> "Footing":
        character, surfaces, points = stretch.character, surfaces_of(stretch), stretch.points
        size, rate, keyed = character.size, stretch.rate, stretch.wishes.contact
        heights = surfaces.gaps(points)[0]
        gaps = np.where(stretch.physique.solid & (keyed >= 0), heights.min(-1), np.inf)
        is_under = heights < heights.min(-1, keepdims=True) + _SOLE * size
        moves = np.diff(points, axis=0) - surfaces.drift[:-1, :, None]
        rises = (moves @ surfaces.normals[:-1, ..., None])[..., 0]
        moves = np.sqrt((rot.dot(moves, moves) - rises**2).clip(0))
        moves = np.where(is_under[1:] | is_under[:-1], moves, np.inf).min(-1) * rate
        moves = np.pad(moves, ((1, 1), (0, 0)), "edge")
        speeds = np.minimum(moves[1:], moves[:-1])
        root = np.gradient(stretch.joints.position[:, :1], axis=0) - surfaces.drift[:, :1]
        pace = rot.length(root * rot.LEVEL) * rate

        touches = (gaps < _OFF * size) & is_still(speeds, pace, _LEG * size, 1.5)
        is_low = gaps < _ON * size
        is_sure = is_low & is_still(speeds, pace, _LEG * size, 0.75)
        for own, sure in zip(touches.T, is_sure.T, strict=True):
            for run in runs(own):
                own[run] = sure[run].any()
        # Lest that be taken for a flight: it skids, or stands on toes that have no shape.
        is_tiptoe = (gaps < character.sink) & is_still(speeds, pace, _LEG * size)
        for is_near in (is_low, is_tiptoe):
            for run in runs(~touches.any(1) & is_near.any(1)):
                if len(run) > _HOP * rate:
                    touches[run, np.where(is_near, speeds, np.inf)[run].argmin(1)] = True
        # What is keyed to touch, far from any surface, rests on something that is not there.
        is_unseen = (keyed > 0) & (gaps > 2 * character.sink)
        surfaces, touches = surfaces.raised(np.where(is_unseen, gaps, 0)), touches | (keyed > 0)
        gaps = np.where(is_unseen, 0, gaps)

        beside = np.eye(gaps.shape[1], dtype=bool)
        beside[np.arange(1, len(beside)), character.bodies.parents[1:]] = True
        beside |= beside.T
        least = np.where(beside & touches[:, None], gaps[:, None], np.inf).min(-1)
        above = np.where(touches & (keyed == 0), gaps - least.clip(None, size), 0.0)
        firmness = touches * ease(above, 0.8 * _SOLE * size, 0.0)
        slips = np.maximum(moves[1:], moves[:-1])
        return cls(stretch, surfaces, touches, firmness, touches @ beside, slips)

    @property
    def play(self) -> float:
        return _PLAY * self.stretch.character.sink

    @property
    def flies(self) -> Array:
        """(rows,): whether nothing bears the character."""
        return np.asarray(~(self.touches | self.stretch.wishes.grips).any(1))

    def slack(self, force: float, torque: float) -> Array:
        """(rows, 6): the slack of a `Bearing`, from a `force` and a `torque` in weights and sizes.

        On the ground, a level force at its centre would keep it from toppling as a torque does.
        """
        each = np.repeat([force, torque * self.stretch.character.size], 3)
        slack = np.tile(each, (len(self.flies), 1))
        slack[~self.flies, :2] = min(force, torque / _LEVER)
        return slack

    def resting(self, hover: Array, slide: Array) -> Touches:
        """The touches as a term. `hover` and `slide` are tracks of the metres that cost 1."""
        # The root is always among them, so that there is at least one.
        surfaces, bodies = self.surfaces, np.union1d(0, np.flatnonzero(self.touches.any(0)))
        levels = surfaces.levels + surfaces.lows(self.stretch.points).clip(-self.play, self.play)
        firmness = np.sqrt(self.firmness[:, bodies])
        return Touches(
            bodies,
            np.ones(1, bool),
            surfaces.normals[:, bodies],
            levels[:, bodies],
            firmness / hover,
            firmness[1:] * firmness[:-1] / slide,
            surfaces.drift[:-1, bodies],
        )

    def support(self, given: Trial, spare: int = 0) -> Support:
        """The support of what touches and what grips, also for `spare` rows before and after."""
        stretch, sink = self.stretch, self.stretch.character.sink
        resting = self.resting(np.ones(1), np.ones(1))
        bears = np.pad(self.touches[:, resting.bodies], ((spare, spare), (0, 0)))
        bears = np.lib.stride_tricks.sliding_window_view(bears, 2 * spare + 1, 0).any(-1)
        support = Support.of(given, resting, _STRONG * bears, _PATCH * sink, _MARGIN * sink)
        # A grip pulls as well as it pushes, so it is a touch from below and one from above.
        if len(hands := np.flatnonzero(stretch.wishes.grips.any(0))):
            for way in (UP, -UP):
                normals = np.tile(way, (len(stretch), len(hands), 1))
                levels = (stretch.points[:, hands] @ way).min(-1)
                grip = replace(resting, bodies=hands, normals=normals, levels=levels)
                strengths = _STRONG * stretch.wishes.grips[:, hands]
                support = support.joined(Support.of(given, grip, strengths, sink, 0.0))
        return support
