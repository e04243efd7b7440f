"""Fits a motion that was made on level ground to the ground that is there.

Footfalls come first, then the trunk over them, then the swings between them. The path across the
ground and its timing stay as they were.
"""

from dataclasses import replace

import numpy as np

from ...fitting.stances import runs
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.limb_ik import full_reach, reach
from ...maths.pose import Pose
from ...maths.rotation import UP, Array
from ...model.joint_space import to_joints, to_world
from ...model.shot import Level
from ..posing import hip_height
from ..smoothing import covering
from .footfalls import find_footfalls
from .platforms import drops_away, ride, rides_already
from .swings import HIGH, Feet, hanging_from, join_footfalls, lifts, looks, shortfalls
from .trunk import carry_trunk, overreach, raise_head, seconds_off
from .walk import SAME, Walk

_STRAIGHT = 0.96  # share of full reach to which a leg straightens
_ROUGH, _ROUGH_TIME = 0.3, 0.4  # leg lengths between the feet's moves; seconds for which it holds
_FOLDED = 0.33  # leg lengths from the hip that a foot is lifted to: any nearer, and the leg flips
_QUICKEST = 9.0  # leg lengths a second at which a foot is lifted or put down: what needs more trips
_GRAZE = 0.002  # leg lengths by which a swing may lack clearance and be left alone
_NEAR = 0.06  # and beyond which it need not be looked at again
_OVERHANG = 0.1  # leg lengths: a toe over an edge counts as no further from the ground
_ROUNDS = 2  # of lifting the swings: a lifted foot bends the knee, which moves the shin
_BETTER = 0.5  # the real ground must fit the feet this much better, if the clip was made for it


def fit_to_ground(walk: Walk, first_nudges: Array | None = None) -> tuple[Pose, Level]:
    """The motion on the ground, and what it was on the level.

    Give `first_nudges` (legs, 3) if it is under way: the feet that stand then keep that offset.
    """
    given, carried, falls = walk.motion, ride(walk), np.zeros(len(walk.motion), bool)
    if (row := drops_away(carried)) is not None:  # it is fitted as if that had stayed
        carried = ride(replace(walk, frames=np.minimum(walk.frames, walk.frames[row])))
        falls[row:] = True
    walk, footfalls = carried, find_footfalls(carried, first_nudges)
    for footfall in footfalls:
        falls[footfall.rows] |= footfall.move is None
    rises = (walk.levels.mean(1) - walk.floor)[:, None] * UP
    level = Level(given, Pose(walk.carry.position + rises, walk.carry.rotation), falls)
    if all(own.is_as_animated or own.move is None for own in footfalls) and walk.motion is given:
        feet = Feet(np.zeros(walk.ankles.shape), np.zeros(walk.ankles.shape), walk.stands)
        if footfalls and not _catches(walk, feet):
            return given, level
    return _posed(walk, join_footfalls(walk, footfalls)), level


def is_level(walk: Walk, at_its_floor: bool = False) -> bool:
    """Whether all the ground under the feet is one still floor. That is quick to tell."""
    points = np.concatenate([foot[:, :: 1 + foot.shape[1] // 8] for foot in walk.feet], 1)
    spots = walk.cast(points, walk.start, walk.frames[:, None])
    heights, met = walk.with_floor(spots.height), np.unique(spots.collider[spots.found])
    heights = np.append(heights, [walk.floor] * at_its_floor)
    is_still = not any(walk.ground.colliders[collider].moves for collider in met)
    return bool(is_still and heights.max() < heights.min() + SAME * walk.length)


def was_made_for_it(walk: Walk) -> bool:
    """Whether the standing soles go with the real ground better than with a level floor."""
    soles, frames = [], []
    for index, leg in enumerate(walk.legs):
        speeds = rot.length(np.gradient(walk.feet[index], axis=0)).max(1)
        for rows in runs(walk.stands[:, index]):
            row, rest = rows[speeds[rows].argmin()], walk.anatomy.rest[leg.foot].apply(leg.sole)
            soles.append(walk.motion[row, leg.foot].apply(leg.sole) - rest * UP)
            frames += [walk.frames[row]] * len(rest)
    if not soles or rides_already(walk):
        return True

    def misfit(heights: Array) -> float:
        off = np.abs(heights - np.median(heights)) / walk.length
        return float(np.minimum(off, _OVERHANG).mean())

    points = np.concatenate(soles)
    gaps = points[:, 2] - walk.cast(points, points[:, 2], np.array(frames)).height
    gaps = np.minimum(gaps, walk.length)
    is_on_it = abs(np.median(gaps)) < walk.character.sink
    return is_on_it and misfit(gaps) < _BETTER * misfit(points[:, 2])


def _catches(walk: Walk, feet: Feet) -> bool:
    """Whether any foot of the clip, as it is, would meet something in a swing."""
    return any(
        (shortfalls(walk, feet, leg, walk.motion, looks(walk, stands)) > _GRAZE * walk.length).any()
        for leg, stands in enumerate(feet.stands.T)
    )


def _posed(walk: Walk, feet: Feet) -> Pose:
    bodies = walk.character.bodies
    joints, rows = to_joints(bodies, walk.motion), np.arange(len(walk.motion))
    longest = _longest(walk, feet, joints)
    trunk = carry_trunk(walk, feet, longest)
    joints[:, 0] = trunk @ joints[:, 0]
    raise_head(walk, trunk, joints)
    hips = trunk[:, None].apply(walk.hips)
    feet = hanging_from(walk, feet, hips)
    too_far = overreach(walk, feet, hips, longest)
    below = hips - walk.ankles - feet.shifts
    nearest = hip_height(_FOLDED * walk.length, below)
    in_time = _QUICKEST * walk.length * seconds_off(feet.stands, walk.fps)
    headroom = np.clip(below[..., 2] - nearest, 0, in_time)
    for leg, stands in enumerate(feet.stands.T):
        times, least = looks(walk, stands), np.empty(0)
        for left in range(_ROUNDS, -1, -1):
            bounds = np.append(rows, times[: len(least)]), np.append(too_far[:, leg], least)
            lift, posed = lifts(walk, stands, *bounds), joints.copy()
            lift = np.minimum(lift, headroom[:, leg])
            _pose_leg(walk, feet, leg, lift, posed)
            if not left:
                break
            short = shortfalls(walk, feet, leg, to_world(bodies, posed), times)
            if not (short > _GRAZE * walk.length).any():
                break
            is_near = short > -_NEAR * walk.length
            times, least = times[is_near], (np.interp(times, rows, lift) + short)[is_near]
        joints = posed
    return to_world(bodies, joints)


def _longest(walk: Walk, feet: Feet, joints: Pose) -> Array:
    """(rows, legs): how far each leg may span. On rough ground no knee locks, lest it snap."""
    straight = _STRAIGHT * np.stack([full_reach(leg, joints) for leg in walk.legs], 1)
    animated = rot.length(walk.ankles - walk.hips)
    unevenness = rot.length(np.ptp(feet.shifts, axis=1)) / walk.length
    is_rough = ease(covering(unevenness, _ROUGH_TIME * walk.fps), 0, _ROUGH)[:, None]
    return np.asarray(np.maximum(animated + (straight - animated) * is_rough, straight))


def _pose_leg(walk: Walk, feet: Feet, index: int, lift: Array, joints: Pose) -> None:
    leg = walk.legs[index]
    goal = walk.ankles[:, index] + feet.shifts[:, index] + lift[:, None] * UP
    tilted = rot.multiply(rot.from_vector(feet.turns[:, index]), walk.motion.rotation[:, leg.foot])
    reach(leg, joints, goal)
    heights = (walk.lows[:, index] - walk.floor) / walk.length
    is_loose = ease(heights, *HIGH) * ~feet.stands[:, index]
    end = leg.end_of(joints)
    reach(leg, joints, end.position, rot.mix(tilted, end.rotation, is_loose))
