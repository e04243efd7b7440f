"""Finds the first frame that an edit to the animator's directions can change."""

from dataclasses import fields, replace

import numpy as np

from ..maths.memory import differences, same
from ..model.excerpts import marked
from ..model.shot import Character, Shot

_EVENTS = marked("events")
_SETTINGS = [name for name in marked("direction") if name not in _EVENTS]


def first_edit(before: Shot, after: Shot) -> int:
    """The first frame on which the directions differ; past the last if they never do."""
    edits = map(_edited_frames, before.characters, after.characters)
    return min((frame for frames in edits for frame in frames), default=after.frame_count)


def _edited_frames(old: Character, new: Character) -> list[int]:
    # Blend mixes the result afterwards.
    old = replace(old, controls=replace(old.controls, blend=new.controls.blend))
    frames = []
    for a, b in ((getattr(old, name), getattr(new, name)) for name in _SETTINGS):
        for field in fields(a):
            rows = np.nonzero(differences(getattr(a, field.name), getattr(b, field.name)))[0]
            frames += rows[:1].tolist()
    for a, b in ((getattr(old, name), getattr(new, name)) for name in _EVENTS):
        for frame in {event.frame for event in (*a, *b)}:
            if not same(*([event for event in each if event.frame == frame] for each in (a, b))):
                frames.append(max(frame, 0))
    return frames
