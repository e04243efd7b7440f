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
    velocity = course.clip.derived(_travels)[course.row]
    if course.placement is not None and velocity.any():
        velocity = rot.rotate(course.placement.rotation, velocity)
    return np.asarray(velocity * LEVEL)


def _travels(clip: Clip) -> Array:
    """(rows, 3): the root's velocity, from a little before each row to a step after it."""
    rows, reach, root = np.arange(len(clip)), round(_STEP_TIME * clip.fps), clip.motion[:, 0]
    first, last = np.maximum(rows - reach // 4, 0), np.minimum(rows + reach, len(clip) - 1)
    moves, stands = root.position[last] - root.position[first], clip.derived(standing)
    velocity = moves * clip.fps / np.maximum(last - first, 1)[:, None]
    totals = np.append(0, stands.sum(1).cumsum())
    down = totals[last + 1] - totals[first]
    is_walking = (down > 0) & (down < (last + 1 - first) * stands.shape[1])
    is_fast = rot.length(velocity * LEVEL) > _WALKING * clip.character.size
    return np.asarray(velocity * (is_walking & is_fast)[:, None])
