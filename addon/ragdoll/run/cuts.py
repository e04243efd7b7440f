"""A character that the animation moves far in one frame, as on a camera cut, starts afresh there.

Following the jump would smash it into whatever lies between.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...progress import portion
from ..control.motors import DOWN
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..model.shot import Character, Shot
from ..model.take import Diverged, Performance, Run, Solver
from .cycles import looped
from .excerpts import character_at, shot_at

_FAR, _SUDDEN = 0.5, 4.0  # sizes in one frame, and times as far as in the frames around it


def cut_frames(character: Character) -> list[int]:
    """The first frame after each jump. A limp character does not heed its animation."""
    root = character.motion.position[:, 0]
    moves = np.pad(rot.length(root[1:] - root[:-1]), 1)
    is_cut = moves[1:-1] > np.maximum(
        _SUDDEN * np.maximum(moves[:-2], moves[2:]), _FAR * character.size
    )
    return [
        int(row) + 1 for row in np.flatnonzero(is_cut & (character.directions.strength[1:] > DOWN))
    ]


def in_parts(shot: Shot, solver: Solver) -> Run:
    """Run `solver` from each cut to the next. Props and cycles cannot start afresh."""
    cuts = {frame for character in shot.characters for frame in cut_frames(character)}
    if not cuts or any(character.prop or character.loop for character in shot.characters):
        return (yield from looped(shot, solver))
    count, takes = shot.frame_count, []
    spans = [range(*ends) for ends in pairwise([0, *sorted(cuts), count])]
    for span in spans:
        rows = np.resize(span, max(len(span), 2))  # a lone frame is held for a second one
        cast = [character_at(character, rows, [-span.start]) for character in shot.characters]
        run = solver(shot_at(shot, rows, cast))
        try:
            takes.append((yield from portion(run, span.start / count, span.stop / count)))
        except Diverged as error:
            raise Diverged(error.character, error.bone, int(rows[error.frame])) from None
    return tuple(
        _joined(list(zip(spans, parts, strict=True))) for parts in zip(*takes, strict=True)
    )


def _joined(parts: list[tuple[range, Performance]]) -> Performance:
    return Performance(
        Pose.join([part.motion[: len(span)] for span, part in parts]),
        np.concatenate([part.follow[: len(span)] for span, part in parts]),
        np.concatenate([part.effort[: len(span)] for span, part in parts]),
        tuple(
            replace(contact, frame=span.start + contact.frame)
            for span, part in parts
            for contact in part.contacts
            if contact.frame < len(span) and (contact.frame >= 0 or not span.start)
        ),
        tuple(span.start + frame for span, part in parts for frame in part.knock_downs),
    )
