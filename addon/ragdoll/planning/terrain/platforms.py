"""Carries a motion along on the moving colliders that it stands on."""

from dataclasses import replace

import numpy as np

from ...maths import rotation as rot
from ...maths.rotation import UP, Array
from ...model.shot import EARTH_GRAVITY
from ..posing import about
from ..smoothing import blurred
from .walk import STEP_DOWN, Walk

_BOARDING_TIME = 0.12  # seconds in which it takes up a platform's speed
_LEFT_BEHIND = 0.5  # leg lengths by which a platform outruns a fall, when it has dropped away


def ride(walk: Walk) -> Walk:
    """`walk`, moved and turned about Z as the platforms under it are."""
    colliders, count = walk.ground.colliders, len(walk.motion)
    if all(len(collider.pose) == 1 for collider in colliders):
        return walk
    middles, shifts, angles = walk.hips.mean(1), np.zeros((count, 3)), np.zeros(count)
    levels, under = np.full(len(walk.legs), walk.start), np.full(len(walk.legs), -1)
    carriers, lands = under[:0], np.diff(walk.stands, axis=0, prepend=False) & walk.stands
    for row in range(count - 1):
        frame, middle = walk.frames[row], middles[row] + shifts[row]
        ankles = about(middles[row], rot.about_up(angles[row]), shifts[row]).apply(walk.ankles[row])
        spots = walk.cast(ankles, levels, frame)
        is_reached = walk.reaches(spots, levels)
        levels = np.where(is_reached, spots.height, levels)
        # What slides under a foot that already stands does not carry it.
        under = np.where(lands[row], np.where(is_reached, spots.collider, -1), under)
        carriers = under[walk.stands[row]] if walk.stands[row].any() else carriers
        shifts[row + 1], angles[row + 1] = shifts[row], angles[row]
        middle[2] = levels.mean()
        for carrier in carriers.tolist():
            move = walk.ground.carrying(carrier, frame, walk.frames[[row + 1]])[0]
            shifts[row + 1] += (move.apply(middle) - middle) / len(carriers)
            angles[row + 1] += rot.to_vector(move.rotation)[2] / len(carriers)
    if not (shifts.any() or angles.any()):
        return walk
    hoist, shifts = shifts[:, 2], shifts * rot.LEVEL
    shifts, angles = (blurred(track, _BOARDING_TIME * walk.fps, True) for track in (shifts, angles))
    shifts, angles = shifts - shifts[walk.now], angles - angles[walk.now]
    carry = about(middles, rot.about_up(angles), shifts)
    return replace(walk, motion=carry[:, None] @ walk.motion, carry=carry, hoist=hoist)


def drops_away(walk: Walk) -> int | None:
    """The row from which the platform goes down faster than a body falls, like a trapdoor."""
    heights = np.broadcast_to(walk.hoist, len(walk.motion)).tolist()
    height, speed, last = heights[0], heights[1] - heights[0], 0
    for row in range(1, len(heights)):
        speed -= EARTH_GRAVITY / walk.fps**2
        height += speed
        if height <= heights[row]:
            height, speed, last = heights[row], heights[row] - heights[row - 1], row
        elif height > heights[row] + _LEFT_BEHIND * walk.length:
            return last
    return None


def rides_already(walk: Walk) -> bool:
    """Whether the animation moves its feet with the colliders under them, as if parented."""
    if all(len(collider.pose) == 1 for collider in walk.ground.colliders):
        return False
    slips: Array = np.zeros(2)
    for leg, foot in enumerate(walk.feet):
        rows = np.flatnonzero(walk.lows[:-1, leg] <= walk.lows[:-1].min(1))
        starts = walk.ankles[rows, leg] + walk.character.sink * UP
        spots = walk.ground.under(starts, walk.frames[rows])
        for row, collider, height in zip(rows, spots.collider, spots.height, strict=True):
            # As far down as `ride` reaches, or it would be carried twice.
            is_on = walk.lows[row, leg] < height + max(walk.character.sink, STEP_DOWN * walk.length)
            if is_on and len(walk.ground.colliders[collider].pose) > 1:
                move = walk.ground.carrying(collider, walk.frames[row], walk.frames[[row + 1]])
                moved = np.stack([move.apply(foot[row]), foot[row]])
                slips += rot.length(foot[row + 1] - moved).min(1)
    return bool(slips[0] < slips[1])
