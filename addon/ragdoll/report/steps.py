"""Where a character puts its feet down, other than where its animation does."""

from collections.abc import Sequence

import numpy as np

from ..fitting.stances import outline, runs, stances
from ..geometry.cropping import cropped
from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Character, Collider
from ..model.take import Event
from .outcome import CharacterResult

_ASTRAY, _STANDING = 0.02, 0.06  # sizes: from its animation; and from a foot's middle to the ground


def own_steps(outcome: CharacterResult, animated: Pose, fps: float) -> Array:
    """(steps, 4): the frame on which each unanimated step lands, and the middle of its sole."""
    character, motion = outcome.character, outcome.motion
    is_own = rot.length(motion.position - animated.position) > _ASTRAY * character.size
    is_own &= outcome.performance.follow[:, None] == 1
    may_step = is_own.any() and character.reflexes.balance.any()
    legs = character.bodies.anatomy.legs if may_step else ()
    steps = []
    for leg, stands in zip(legs, stances(character, legs, motion, fps).T, strict=True):
        for stance in runs(stands):
            if stance.start and is_own[stance[len(stance) // 2], leg.foot]:
                soles = outline(character, motion[stance.start : stance.stop], leg.extremity)
                sole = soles[soles[..., 2].min(1).argmin()]
                steps.append((outcome.frames[stance.start], *sole[:, :2].mean(0), sole[:, 2].min()))
    return np.reshape(steps, (-1, 4))


def stood_on(
    character: Character, motion: Pose, animated: Pose, colliders: Sequence[Collider]
) -> list[Event]:
    """The first unanimated step on each collider. A planned step makes no contact to tell by."""
    if not (character.reflexes.balance.any() or character.reflexes.terrain.any()):
        return []
    feet = np.array([leg.foot for leg in character.bodies.anatomy.legs], int)
    gaps = rot.length(motion.position[:, feet] - animated.position[:, feet])
    rows, legs = np.nonzero(gaps > _ASTRAY * character.size)
    if not len(rows):
        return []
    points = motion[rows, feet[legs]].apply(character.bodies.centres[feet[legs]])
    region = np.array([points.min(0) - character.size, points.max(0) + character.size])
    ground = Ground([part for each in colliders if (part := cropped(each, region))])
    spots = ground.under(points, rows)
    down = np.flatnonzero(points[:, 2] - spots.height < _STANDING * character.size)
    firsts = down[np.unique(spots.collider[down], return_index=True)[1]]
    names = [ground.colliders[index].name for index in spots.collider[firsts]]
    steps = zip(rows[firsts].tolist(), feet[legs[firsts]].tolist(), names, strict=True)
    return [Event(row, "touched", foot, name) for row, foot, name in steps]
