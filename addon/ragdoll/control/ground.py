"""Lets a character climb a slope, or ride a lift, that its animation knows nothing of."""

import numpy as np

from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Character
from ..model.take import Contact
from .footing import heights

_CLIMB_TIME = 0.12  # seconds in which the legs straighten again
_KEPT = 0.006  # sizes that stay in the knees, so that the feet keep feeling the ground
_DROP, _TOP_DROP = 3.0, 0.9  # sizes a second², and sizes a second, in search of the ground


class Climb:
    """Raises the whole animation by as much as the ground under all its standing feet is higher."""

    def __init__(self, fps: float) -> None:
        self._fps = fps
        self.height = self._speed = 0.0
        self._level, self._age = 0.0, 0.0  # of the ground when last felt, and the seconds since

    def follow(
        self,
        character: Character,
        target: Pose,
        wanted: Pose,
        stands: Array,
        ground: dict[int, Contact],
    ) -> None:
        """Change `target` (steps + 1, parts). It and the `wanted` pose are at `height` already.

        `stands` says of each leg how far it is planted, and `ground` is by a limb's first body.
        """
        size, span = character.size, 1 / self._fps
        hips = [leg.hip for leg, share in zip(character.legs, stands, strict=True) if share > 0.5]
        self._age += span
        if hips and all(hip in ground for hip in hips):
            bottoms, limbs = heights(character, wanted)[:, 0], character.bodies.limbs()
            room = min(ground[hip].point[2] - bottoms[limbs == hip].min() for hip in hips)
            sinking = min((self.height + room - self._level) / self._age, 0)
            self._level, self._age = self.height + room, 0.0
            self._speed = sinking + (room - _KEPT * size) / max(_CLIMB_TIME, 2 * span)
        elif hips or not ground:
            self._speed = max(min(self._speed, 0) - _DROP * size * span, -_TOP_DROP * size)
        rise = max(self._speed * span, -self.height)
        target.position[:, 0, 2] += np.linspace(0, rise, len(target))
        self.height, self._speed = self.height + rise, rise / span
