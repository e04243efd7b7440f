"""Splits a shot where a character cannot go on as it is, and starts it afresh there.

Following a jump, as on a camera cut or where a clip repeats, would fling its loose parts and smash
it into whatever lies between. And shapes do not scale, so while it is small it needs smaller ones.
"""

from dataclasses import replace
from functools import partial, reduce

import numpy as np

from ...progress import portion
from ..fitting.skeleton import usual_scale
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.excerpts import character_at, shot_at
from ..model.pops import far_leaps, leaps
from ..model.shot import DOWN, Character, Shot
from ..model.take import Diverged, Performance, Run, Solver, Take
from .cycles import looped
from .steering import steered

_ASTRAY = 0.05  # sizes from its animation: a character further off would be seen to snap back
_SMALL = 0.85  # of the usual scale: under this, a shin's shape reaches into the floor
_TINIEST = 0.02  # the least scale of a shape that solvers can still make a solid of


def in_parts(shot: Shot, solver: Solver) -> Run:
    """Run `solver` from each cut to the next. Props cannot start afresh."""
    has_props = any(character.prop for character in shot.characters)
    solver = partial(steered, solver=solver)
    return looped(shot, solver if has_props else partial(_from_cut_to_cut, solver=solver))


def _from_cut_to_cut(shot: Shot, solver: Solver) -> Run:
    cast, count = shot.characters, shot.frame_count
    scales = [_scales(character) for character in cast]
    needed = {frame for c in cast for frame in _heeded(c, far_leaps(c))}
    wanted = {
        frame
        for c, scale in zip(cast, scales, strict=True)
        for frame in _heeded(c, (leaps(c) > 0) | np.diff(scale < 1))
    }
    if not needed | wanted:
        return (yield from solver(shot))

    def play(span: range) -> Run:
        rows = np.resize(span, max(len(span), 2))  # a lone frame is held for a second one
        excerpts = [
            _shrunk(character_at(character, rows, [-span.start]), scale[rows])
            for character, scale in zip(cast, scales, strict=True)
        ]
        try:
            run = solver(shot_at(shot, rows, excerpts))
            return (yield from portion(run, span.start / count, span.stop / count))
        except Diverged as error:
            raise Diverged(error.character, error.bone, int(rows[error.frame])) from None

    start, spans, takes = 0, [], []
    while start < count:
        last = min(frame for frame in (*needed, count) if frame > start)
        ends = [*sorted(frame for frame in wanted if start < frame < last), last]
        take = yield from play(range(start, ends[0]))
        if ends[0] < last and _is_astray(cast, take, start, ends[0]):
            take = yield from play(range(start, last))
            ends = [end for end in ends if end == last or not _is_astray(cast, take, start, end)]
        spans.append(range(start, ends[0]))
        takes.append(take)
        start = ends[0]
    cut = ([part.excerpt(0, len(s)) for part in take] for s, take in zip(spans, takes, strict=True))
    return tuple(reduce(Performance.then, parts) for parts in zip(*cut, strict=True))


def _heeded(character: Character, is_cut: Array) -> list[int]:
    """The first frame after each cut, except where the character is limp and ignores its clip."""
    return [
        int(row) + 1 for row in np.flatnonzero(is_cut & (character.directions.strength[1:] > DOWN))
    ]


def _is_astray(cast: tuple[Character, ...], take: Take, start: int, end: int) -> bool:
    """Whether anyone is off their animation just before `end`, in a `take` from `start`."""
    return any(
        rot.length(done.motion.position[end - 1 - start, 0] - c.motion.position[end - 1, 0])
        > _ASTRAY * c.size
        for c, done in zip(cast, take, strict=True)
    )


def _scales(character: Character) -> Array:
    """(frames,): the character's size as a share of its usual size, or 1 if that is nearly so."""
    joints = character.motion.position
    spans = rot.length(joints[:, 1:] - joints[:, character.bodies.parents[1:]])
    totals = spans.sum(1)
    usual = spans[np.abs(totals - usual_scale(totals)).argmin()]
    if not (is_long := usual > 1e-3 * character.size).any():
        return np.ones(len(spans))
    scales = (spans[:, is_long] / usual[is_long]).max(1)  # one joint that slides is no shrinking
    return np.where(scales < _SMALL, np.maximum(scales, _TINIEST), 1.0)


def _shrunk(character: Character, scales: Array) -> Character:
    """`character` with its shapes at the least of `scales`, if it is small throughout."""
    if scales.max() == 1:
        return character
    scale = scales.min()
    shapes = (
        replace(
            shape,
            pose=Pose(shape.pose.position * scale, shape.pose.rotation),
            size=shape.size * scale,
            points=shape.points * scale,
        )
        for shape in character.shapes
    )
    return replace(character, shapes=tuple(shapes))
