"""What the legs of a clip do, for the behaviours that take steps of their own."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..maths import rotation as rot
from ..maths.rotation import LEVEL, Array
from ..model.course import Clip, Course
from .stances import stances

_STEP_TIME = 0.4  # seconds to each side, in which a walker moves every foot
_RIDING = 0.02  # legs: feet that shift less on the root in that time are carried along, standing
_WALKING = 0.15  # sizes a second


def standing(clip: Clip) -> Array:
    """(rows, legs): whether each foot stands, on the ground or on whatever carries the clip."""
    character, motion, reach = clip.character, clip.character.motion, round(_STEP_TIME * clip.fps)
    legs = character.bodies.anatomy.legs
    ankles = np.stack([leg.end_in(motion).position for leg in legs], 1)
    on_root = motion[:, :1].inverse().apply(ankles)
    on_root = np.pad(on_root, ((reach, reach), (0, 0), (0, 0)), "edge")
    shifts = np.ptp(sliding_window_view(on_root, 2 * reach + 1, axis=0), axis=-1).max((1, 2))
    is_riding = shifts < _RIDING * legs[0].length
    return np.asarray(stances(character, legs, motion, clip.fps) | is_riding[:, None])


def travel(course: Course) -> Array:
    """The velocity along the ground at which the course walks; zero if it stays in place."""
    clip, reach = course.clip, round(_STEP_TIME * course.clip.fps)
    rows = slice(max(course.row - reach // 4, 0), course.row + reach + 1)
    root, stands = course.placed(clip.motion[rows, 0]).position, clip.derived(standing)[rows]
    velocity = (root[-1] - root[0]) * LEVEL * clip.fps / max(len(root) - 1, 1)
    is_walking = stands.any() and not stands.all()
    is_fast = rot.length(velocity) > _WALKING * clip.character.size
    return np.asarray(velocity * (is_walking and is_fast))
