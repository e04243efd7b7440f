"""Carries the trunk over feet that have been moved: smoothly, and within the legs' reach."""

import numpy as np

from ...maths import rotation as rot
from ...maths.limb_ik import arc
from ...maths.pose import Pose
from ...maths.rotation import UP, Array
from ..posing import about, hip_height, turn_neck
from ..smoothing import blurred, covering
from ..tracks import to_nearest
from .swings import Feet
from .walk import Walk

_FOLLOW_TIME = 0.15  # seconds over which the trunk averages its feet
_SLOPE_TIME = 0.3  # and a biped the slope that it leans to
_DROP_TIME = 0.08  # in which the hips sink for a leg that would not reach
_DRAW_UP = 12.0  # leg lengths a second², with which a foot in the air may be drawn after the hips
# The hips go this share of the way from over the feet to square on a slope, and so crouch less:
_DOWNHILL = (0.05, 0.3, 0.3, 0.6)
_AT_SPEEDS = (0.7, 1.2, 2.0, 6.0)  # leg lengths a second
_LEAN = 0.5  # share of a slope by which a biped leans uphill
_HEAD_UP = 0.6  # share of a pitch forward that the neck takes back, to see where it goes
_SLOW = 0.2  # leg lengths a second, under which it does neither


def carry_trunk(walk: Walk, feet: Feet, longest: Array) -> Pose:
    """(rows,): the move of the whole clip. No standing leg spans more than `longest`."""
    calm = blurred(feet.shifts, _FOLLOW_TIME * walk.fps, keeps_slope=True)
    is_biped = len(walk.legs) == 2
    move = _upright(walk, calm.mean(1)) if is_biped else _level(walk, calm)
    slack = _DRAW_UP * walk.length * seconds_off(feet.stands, walk.fps) ** 2 / 2

    def drops(groups: int) -> Array:
        over = overreach(walk, feet, move[:, None].apply(walk.hips), longest) - slack
        worst = np.maximum(over.reshape(len(over), groups, -1).max(2), 0)
        return covering(worst, _DROP_TIME * walk.fps)

    if not is_biped:  # each end of the body sinks for its own pair
        move = _level(walk, calm - drops(len(walk.legs) // 2).repeat(2, 1)[..., None] * UP)
    return Pose(move.position - drops(1) * UP, move.rotation)


def raise_head(walk: Walk, trunk: Pose, joints: Pose) -> None:
    """Where the trunk pitches forward, the neck makes up for some of it. Changes `joints`."""
    left = rot.cross(UP, walk.anatomy.facing(walk.motion))
    pitch = np.maximum(rot.dot(rot.to_vector(trunk.rotation), left), 0)
    turn_neck(walk.anatomy.neck, walk.motion, joints, -_HEAD_UP * pitch[:, None] * left)


def overreach(walk: Walk, feet: Feet, hips: Array, longest: Array) -> Array:
    """(rows, legs): by how much `hips` are too high above the feet for legs of `longest`."""
    apart = hips - walk.ankles - feet.shifts
    return np.asarray(apart[..., 2] - hip_height(longest, apart, longest / 4))


def _upright(walk: Walk, shift: Array) -> Pose:
    speed, middle = rot.length(walk.pace), walk.hips.mean(1)
    rises = np.gradient(shift[:, 2] - walk.hoist) * walk.fps
    climb = rises * speed / (speed**2 + (_SLOW * walk.length) ** 2)
    slope = blurred(climb, _SLOPE_TIME * walk.fps)[:, None]
    height = np.median(middle[:, 2]) - walk.floor
    share = np.interp(speed / walk.length, _AT_SPEEDS, _DOWNHILL)[:, None]
    back = -share * height * slope * (walk.ways + slope * UP)
    turn = rot.from_vector(_LEAN * np.maximum(slope, 0) * rot.cross(UP, walk.ways))
    return about(middle, turn, shift + back)


def _level(walk: Walk, shifts: Array) -> Pose:
    """Pitches a body on more legs, so that each pair of hips rises as its feet do."""
    middle = walk.hips.mean(1)
    spine = rot.unit((walk.hips[:, -2:].mean(1) - walk.hips[:, :2].mean(1)) * [1, 1, 0])
    along = rot.dot(walk.hips - middle[:, None], spine[:, None])
    slope = (along * shifts[..., 2]).sum(1) / np.maximum((along**2).sum(1), 1e-12)
    return about(middle, arc(spine, spine + slope[:, None] * UP), shifts.mean(1))


def seconds_off(stands: Array, fps: float) -> Array:
    """(rows, legs): the time to the nearest row on which each foot stands."""
    return to_nearest(stands, np.arange(len(stands))[:, None] / fps)
