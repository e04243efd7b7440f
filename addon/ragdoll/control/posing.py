"""The one pass that bends the limbs to what the behaviours want."""

from itertools import groupby

import numpy as np

from ..maths import rotation as rot
from ..maths.limb_ik import reach, reach_together
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Character, Leg
from .intent import Goal, Intent

_X = np.array([1.0, 0.0, 0.0])
_BOW = np.radians(220)  # of the back and neck together, for a crouch of one size
_SHORTEST = 0.35  # share of its length to which a leg folds


def pose_limbs(character: Character, intent: Intent) -> None:
    """Change `intent.target`."""
    if intent.crouch.any() or intent.leg_lifts.any():
        _crouch(character, intent)
    for _, alike in groupby(intent.goals.values(), _kind):
        goal, *twins = goals = list(alike)
        if twins:
            positions = np.stack([each.position for each in goals], 1)
            rotations = np.stack([each.rotation for each in goals if each.rotation is not None], 1)
            reach_together([each.limb for each in goals], intent.target, positions, rotations)
        else:
            reach(goal.limb, intent.target, goal.position, goal.rotation, base=goal.base)


def _kind(goal: Goal) -> object:
    """Equal for goals that can be reached together."""
    return goal.limb.build if goal.base is None and goal.rotation is not None else goal.limb.hip


def _crouch(character: Character, intent: Intent) -> None:
    """Lower the root, and fold the legs to match."""
    target, share, (before, after) = intent.target, intent.shares[:, None], intent.crouch
    depths, back = before + (after - before) * share, np.flatnonzero(intent.bowed)
    target.position[:, 0, 2] -= depths[:, 0]
    bow = rot.from_vector(depths * _X * _BOW / character.size / max(len(back), 2))
    turns, rests = target.rotation, character.bodies.rests
    turns[:, back] = rot.multiply(turns[:, back], bow[:, None])
    for leg, lifts in zip(character.legs, intent.leg_lifts.T, strict=True):
        start = _fold(character, leg, target[0], before + lifts[0])
        end = _fold(character, leg, target[-1], after + lifts[1])
        at_hip, at_knee = (start + (end - start) * share).T[..., None]
        hip_axis = rot.rotate(rests[leg.knee], _X)
        turns[:, leg.hip] = rot.multiply(turns[:, leg.hip], rot.from_vector(-at_hip * hip_axis))
        turns[:, leg.knee] = rot.multiply(rot.from_vector(at_knee * _X), turns[:, leg.knee])
        if leg.foot != leg.knee:
            axis = rot.rotate(rot.inverse(rests[leg.foot]), _X)
            level = rot.from_vector((at_hip - at_knee) * axis)
            turns[:, leg.foot] = rot.multiply(level, turns[:, leg.foot])


def _fold(character: Character, leg: Leg, joints: Pose, depth: float) -> Array:
    """The turns at hip and knee that shorten the leg by `depth`."""
    thigh = joints.position[leg.knee]
    knee = rot.multiply(character.bodies.rests[leg.knee], joints.rotation[leg.knee])
    a, b = rot.length(thigh), rot.length(leg.ankle)
    reach = rot.length(thigh + rot.rotate(knee, leg.ankle))
    c = np.array([reach, max(reach - depth, min(reach, _SHORTEST * (a + b)))])
    cosines = [(a * a + c * c - b * b) / (2 * a * c), (c * c - a * a - b * b) / (2 * a * b)]
    return np.asarray(np.diff(np.arccos(np.clip(cosines, -1, 1)))[:, 0])
