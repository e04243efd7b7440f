"""The frame loop. It skips what cannot change the motion, and resumes the last bake."""

import math
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace

import numpy as np

from ...progress import portion
from ..behaviours import BEHAVIOURS, needs_of
from ..control.controller import Controller
from ..control.legwork import limbered
from ..control.senses import Memory, Surroundings
from ..geometry.coarsening import coarsened, finest
from ..maths.memory import borrowed
from ..model.excerpts import undirected
from ..model.holds import ties_of
from ..model.shot import Shot
from ..model.take import Event, Performance, Run, Take
from .edits import first_edit
from .engine import Engine, Prepare

PAUSED = "paused"  # the kind of event that marks an unfinished Take: see `Shot.pauses_after`
_PREPARING = 0.1  # the share of the progress


@dataclass(frozen=True)
class _Snapshot:
    engine: object
    memories: list[Memory]


class _EarlierRun:
    """What is shared by runs that differ only in their directions, and the last run's result."""

    def __init__(self, *_key: object) -> None:
        self.launch: Callable[[Shot], Engine] | None = None
        self.snapshots: dict[int, _Snapshot] = {}
        self.last: tuple[Shot, Take] | None = None


def play(shot: Shot, prepare: Prepare) -> Run:
    """Simulate `shot` on the solver that `prepare` starts."""
    size = finest(shot.characters)
    colliders = tuple(coarsened(collider, size) for collider in shot.colliders)
    shot = replace(shot, characters=tuple(map(limbered, shot.characters)), colliders=colliders)
    plain = replace(shot, characters=tuple(map(undirected, shot.characters)), pauses_after=math.inf)
    pinnable = [sorted(needs_of(character).pins) for character in shot.characters]
    ties = ties_of({character.name: character.holds for character in shot.characters})
    key = prepare, plain, pinnable, ties, tuple(BEHAVIOURS)
    with borrowed(_EarlierRun, *key) if shot.shortcuts else nullcontext(_EarlierRun()) as earlier:
        if not earlier.launch:
            earlier.launch = yield from portion(prepare(plain, pinnable, ties), 0, _PREPARING)
        with closing(earlier.launch(shot)) as engine:
            return (yield from portion(_Loop(shot, engine).run(earlier), _PREPARING, 1))


class _Loop:
    def __init__(self, shot: Shot, engine: Engine) -> None:
        self._shot, self._engine, surroundings = shot, engine, Surroundings(shot)
        self._cast = [
            Controller(c, surroundings, engine.steps, BEHAVIOURS) for c in shot.characters
        ]
        self._is_awake = False  # whether the engine's state matches the characters' poses
        self._is_still = shot.gravity.ndim == 1 and not any(c.moves for c in shot.colliders)
        self._is_still &= all(character.stretch is None for character in shot.characters)

    def run(self, earlier: _EarlierRun) -> Run:
        shot, end = self._shot, self._shot.frame_count - 1
        edit = first_edit(earlier.last[0], shot) if earlier.last else 0
        saved = start = self._resume(earlier, edit)
        left = shot.pauses_after * shot.fps if shot.shortcuts else math.inf
        try:
            for frame in range(start, end):
                if self._advance(frame):
                    left -= frame >= edit or edit > end
                    if frame + 1 >= min(saved + self._engine.save_every, end):
                        snapshot = _Snapshot(self._engine.save(), [c.memory for c in self._cast])
                        earlier.snapshots[saved := frame + 1] = snapshot
                        if left <= 0 and saved < end:
                            return tuple(_paused(c.performance(), saved) for c in self._cast)
                    yield frame / shot.frame_count
        finally:  # a run that is cancelled or diverges has still come part of the way
            earlier.last = shot, tuple(controller.performance() for controller in self._cast)
        return earlier.last[1]

    def _resume(self, earlier: _EarlierRun, edit: int) -> int:
        """Restore the last snapshot that is not after the `edit`, and return its frame."""
        if not earlier.last:
            return 0
        earlier.snapshots = {at: kept for at, kept in earlier.snapshots.items() if at <= edit}
        if frame := max(earlier.snapshots, default=0):
            snapshot = earlier.snapshots[frame]
            self._engine.restore(snapshot.engine)
            self._is_awake = True
            cast = zip(self._cast, snapshot.memories, earlier.last[1], strict=True)
            for controller, memory, performance in cast:
                controller.resume(frame, memory, performance)
        return frame

    def _advance(self, frame: int) -> bool:
        """Go from `frame` to the next. Returns whether that took a simulation."""
        cast, engine, shortcuts = self._cast, self._engine, self._shot.shortcuts
        is_idle = shortcuts and all(controller.is_idle(frame) for controller in cast)
        if is_idle and engine.is_clear(frame, [controller.memory.course for controller in cast]):
            for controller in cast:
                controller.skip(frame)
            self._is_awake = False
            return False
        commands = [controller.command(frame) for controller in cast]
        if shortcuts and self._is_still and all(controller.may_lie for controller in cast):
            for controller in cast:
                controller.lie(frame)
            return False
        if not self._is_awake:
            starts = [c.start(frame, command) for c, command in zip(cast, commands, strict=True)]
            for controller, eased in zip(cast, engine.wake(frame, starts, commands), strict=False):
                controller.record(frame, eased)
            self._is_awake = True
        engine.step(frame, commands)
        for controller, sensed in zip(cast, engine.sense(frame + 1), strict=True):
            controller.record(frame + 1, sensed)
        return True


def _paused(done: Performance, frame: int) -> Performance:
    """`done`, with its pose held from `frame` on, and an event that marks the pause."""
    rows = np.minimum(np.arange(len(done.motion)), frame)
    return replace(done, motion=done.motion[rows], events=(*done.events, Event(frame, PAUSED)))
