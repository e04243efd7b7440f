"""Where a character puts its feet down, other than where its animation does."""

import numpy as np

from ..control.behaviour import anatomy_of
from ..fitting.stances import outline, runs, stances
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .outcome import CharacterResult

_ASTRAY = 0.02  # sizes


def own_steps(outcome: CharacterResult, animated: Pose, fps: float) -> Array:
    """(steps, 4): the frame on which each lands, and the middle of its sole."""
    character, motion = outcome.character, outcome.motion
    is_own = rot.length(motion.position - animated.position) > _ASTRAY * character.size
    is_own &= outcome.performance.follow[:, None] == 1
    legs = anatomy_of(character).legs if is_own.any() and character.reflexes.balance.any() else ()
    steps = []
    for leg, stands in zip(legs, stances(character, legs, motion, fps).T, strict=True):
        for stance in runs(stands):
            row = stance[len(stance) // 2]
            if stance.start and is_own[row, leg.foot]:
                sole = outline(character, motion[row], leg.extremity)
                steps.append((outcome.frames[stance.start], *sole[:, :2].mean(0), sole[:, 2].min()))
    return np.reshape(steps, (-1, 4))
