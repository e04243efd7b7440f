"""A character whose animation plays at another timing."""

from dataclasses import replace

import numpy as np

from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Character


def retimed(character: Character, motion: Pose, rows: Array) -> Character:
    """`character` with `motion`, each frame of which stands for one of its `rows`, or a fraction.

    What has no body, such as fingers and shape keys, then plays those rows.
    """
    frames = np.arange(len(motion))
    nearest = np.clip(np.round(rows).astype(int), 0, len(frames) - 1)
    shapes = (replace(s, pose=s.pose[nearest]) if s.is_rider else s for s in character.shapes)
    lag = lag_behind(character, frames - rows)
    return replace(character, motion=motion, shapes=tuple(shapes), lag=lag)


def lag_behind(character: Character, lag: Array) -> Array:
    """(frames,): how late on the animation a character is that plays its motion `lag` late."""
    if character.lag is None:
        return lag
    frames = np.arange(len(lag))
    return np.asarray(lag + np.interp(frames - lag, frames, character.lag))
