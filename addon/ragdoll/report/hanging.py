"""Finds the frames on which a disturbed body is held up by nothing that can be seen."""

from collections.abc import Iterator

import numpy as np

from .outcome import CharacterResult
from .report import Finding

_CARRIED = 0.5  # the share of its weight from which the help carries it
_FRAMES = 6  # in a row: fewer pass for a hop
_TEXT = (
    '"{name}" hangs in the air from frame {frame} to {last}.'
    " Give it a collider to stand on there, or turn on Knock-Down"
)


def hanging(outcome: CharacterResult) -> Iterator[Finding]:
    performance = outcome.performance
    hangs = performance.help > _CARRIED
    hangs[[contact.frame for contact in outcome.contacts()]] = False
    for first, end in np.flatnonzero(np.diff(hangs, prepend=0, append=0)).reshape(-1, 2).tolist():
        if end - first >= _FRAMES:
            name, last = outcome.character.name, str(outcome.frames[end - 1])
            most = performance.help[first:end].max()
            yield outcome.finding(_TEXT, first, 0, most, name=name, last=last)
