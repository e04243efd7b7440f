"""Finds the frames on which a disturbed body is held up by nothing that can be seen."""

import numpy as np

from ..fitting.stances import runs
from ..geometry.ground import Ground
from ..model.shot import Character
from ..model.take import Event, Performance

_CARRIED = 0.5  # the share of its weight from which the unseen help carries it
_CLEAR = 0.025  # sizes over the ground, from which it is in the air
_FRAMES = 6  # in a row: fewer pass for a hop


def hung(character: Character, performance: Performance, ground: Ground) -> list[Event]:
    """One for each spell in the air. Its value is how many frames that lasts."""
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
