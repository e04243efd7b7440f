"""Bake several versions of a shot, with their simulations on every core."""

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from itertools import pairwise

import numpy as np
from bpy.types import Scene

from ..commands.bake import bake_steps
from ..processes.cores import cores
from ..progress import Result, portion
from ..ragdoll.model.shot import Shot
from ..ragdoll.model.take import Diverged, Run, Take
from ..ragdoll.report.report import Report
from ..solvers import simulate, simulate_each

Version = Callable[[], AbstractContextManager[object]]  # the scene is that version within it

_AT_ONCE = 8  # versions for each core: each holds its Shot in memory
_READ, _SIMULATED = 0.15, 0.8  # shares of the work


def bake_each(
    scene: Scene,
    versions: Sequence[Version],
    keep: Callable[[int, Report], Result],
    patience: float,
) -> Generator[float, None, list[Result]]:
    """What `keep` makes of each, in order. It is called while that version's result is in place."""
    kept, size = [], _AT_ONCE * cores()
    for first in range(0, len(versions), size):
        rows = range(len(versions))[first : first + size]
        work = _bake_together(scene, {row: versions[row] for row in rows}, keep, patience)
        kept += yield from portion(work, rows.start / len(versions), rows.stop / len(versions))
    return kept


class _PausedBake:
    """A bake that stops once it has read the scene. The first to go on simulates for its group."""

    def __init__(self, scene: Scene, patience: float, group: list["_PausedBake"]) -> None:
        self.steps, self._group = bake_steps(scene, patience, self._solve), group
        self.shot: Shot | None = None  # while it waits for MuJoCo
        self._outcome: Take | Diverged | None = None
        self._has_read = False

    def read(self) -> Generator[float, None, None]:
        while not self._has_read:
            yield next(self.steps)

    def _solve(self, shot: Shot, solver: str) -> Run:
        if not self._has_read:  # what a character carries is simulated later, on its result
            self._has_read, self.shot = True, shot if solver == "MUJOCO" else None
            yield 0.0
        if self.shot:
            waiting = {bake: bake.shot for bake in self._group if bake.shot}
            outcomes = yield from simulate_each(list(waiting.values()))
            for bake, each in zip(waiting, outcomes, strict=True):
                bake.shot, bake._outcome = None, each
        outcome, self._outcome = self._outcome, None
        if isinstance(outcome, Diverged):
            raise outcome
        return outcome or (yield from simulate(shot, solver))


def _bake_together(
    scene: Scene,
    versions: dict[int, Version],
    keep: Callable[[int, Report], Result],
    patience: float,
) -> Generator[float, None, list[Result]]:
    bakes: list[_PausedBake] = []
    with ExitStack() as cancel:
        for done, version in enumerate(versions.values()):
            bakes.append(bake := _PausedBake(scene, patience, bakes))
            cancel.enter_context(closing(bake.steps))
            with version():
                yield from portion(bake.read(), *[_READ * done / len(versions)] * 2)
        kept, ends = [], np.linspace(_READ, 1, len(bakes) + 1)
        if bakes[0].shot:
            ends[1:] = np.linspace(1, _SIMULATED, len(bakes))[::-1]
        for (row, version), bake, span in zip(versions.items(), bakes, pairwise(ends), strict=True):
            with version():
                kept.append(keep(row, (yield from portion(bake.steps, *span))))
    return kept
