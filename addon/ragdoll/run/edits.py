"""Tells an animator's directions, which act only from their frame on, from the rest of a Shot."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..model.shot import Character, Shot
from .memory import differences, same

_NONE: Any = None


def undirected(shot: Shot) -> Shot:
    """Only the bodies, their animation and the world around them."""
    cast = (replace(c, controls=_NONE, directions=_NONE, hits=()) for c in shot.characters)
    return replace(shot, characters=tuple(cast))


def first_edit(before: Shot, after: Shot) -> int:
    """The first frame on which the directions differ; past the last if they never do."""
    edits = map(_edited_frames, before.characters, after.characters)
    return min((frame for frames in edits for frame in frames), default=after.frame_count)


def _edited_frames(old: Character, new: Character) -> list[int]:
    controls = replace(old.controls, blend=new.controls.blend)  # it mixes the result afterwards
    frames = []
    for a, b in ((controls, new.controls), (old.directions, new.directions)):
        for field in fields(a):
            rows = np.nonzero(differences(getattr(a, field.name), getattr(b, field.name)))[0]
            frames += rows[:1].tolist()
    for frame in {hit.frame for hit in (*old.hits, *new.hits)}:
        if not same(*([hit for hit in c.hits if hit.frame == frame] for c in (old, new))):
            frames.append(frame)
    return frames
