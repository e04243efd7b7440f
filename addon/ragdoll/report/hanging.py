"""Finds the frames on which a disturbed body is held up by nothing that can be seen."""

import numpy as np

from ..fitting.stances import runs
from ..geometry.ground import Ground
from ..model.shot import Character
from ..model.take import Event, Performance

_CARRIED = 0.5  # the share of its weight from which the unseen help carries it
_CLEAR = 0.025  # sizes over the ground, from which it is in the air
_FRAMES = 6  # frames in a row in the air: fewer look like a hop


def hung(character: Character, performance: Performance, ground: Ground) -> list[Event]:
    """An event for each spell in the air, whose value is the number of its frames."""
    hangs = performance.help > _CARRIED
    hangs[[contact.frame for contact in performance.contacts if contact.frame >= 0]] = False
    rows = np.flatnonzero(hangs)
    if len(rows) < _FRAMES:
        return []
    poses = performance.motion[rows]
    floors = ground.under(poses.apply(character.bodies.centres), rows[:, None]).height
    gaps = (character.heights(poses)[..., 0] - floors).min(1)
    hangs[rows] = (gaps > _CLEAR * character.size) & np.isfinite(gaps)
    return [Event(s.start, "hung", value=len(s)) for s in runs(hangs) if len(s) >= _FRAMES]
