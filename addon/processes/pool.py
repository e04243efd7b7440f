"""Shares jobs out among Blender's own process and its children, one to a core.

- From the sidebar, children do every job, so that Blender can attend to the user. In a script,
  Blender works too.
- Each job is given out once, to any free process. It first waits for the one that remembers it,
  but no longer than the job takes from scratch.
- Jobs that have waited half a second start more children.
"""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Generic, cast

from ..progress import Result
from ..ragdoll.maths import memory
from .child import Child, Job, Stopped
from .cores import cores

_Process = Child | None  # None is Blender's own

_WORTH_A_CHILD = 0.5  # seconds: about what a child takes to start
_WAIT = 0.002  # seconds for which Blender waits for its children at a time
_LOOK = 0.01  # seconds between two looks at them, while it has a job of its own


@dataclass(frozen=True)
class _Home:
    """Where a job was last begun, and the most seconds that it has taken there."""

    process: _Process
    seconds: float = 0.0


_children: list[Child] = []
_homes: dict[object, _Home] = {}  # by the job's name
_is_sparing = False
_can_start = True  # false once a child has failed to start


@contextmanager
def sparing_blender(is_on: bool) -> Iterator[None]:
    """Within the block, `aside` leaves its work to a child."""
    global _is_sparing
    before, _is_sparing = _is_sparing, is_on
    try:
        yield
    finally:
        _is_sparing = before


def warm_up(prepare: Callable[[], object] = int) -> None:
    """Start a child unless one is idle, and have it `prepare`, so that no bake waits for that."""
    if not _idle() and _can_start and (child := _start_child()):
        child.tell(prepare)


def is_spared() -> Generator[float, None, bool]:
    """Whether work is to be left to a child, and a child has started that can do it."""
    while _is_sparing:
        warm_up()
        if not (children := _idle()):
            break
        if any(child.has_started for child in children):
            return True
        wait([child.pipe for child in children], _WAIT)
        yield 0.0
    return False


def aside(
    work: Callable[..., Generator[float, None, Result] | Result], *inputs: object
) -> Generator[float, None, Result]:
    """Run `work(*inputs)`, which needs no `bpy`. A child does it if Blender is to be spared.

    If `work` is a generator, its progress is passed on, and it can be cancelled at each yield.
    """
    job = Job(work, inputs, name=work)
    if not (yield from is_spared()):
        return (yield from job.steps())
    return (yield from share_out([job], in_blender=False))[0]


def recall_aside(
    work: Callable[..., Generator[float, None, Result] | Result], *inputs: object
) -> Generator[float, None, Result]:
    """As `memory.recall`, but what is not known is worked out `aside`."""
    kept = cast(list[Result], memory.recall(_nothing_yet, work, *inputs))
    if not kept:
        kept.append((yield from aside(work, *inputs)))
    return kept[0]


def share_out(
    jobs: Sequence[Job[Result]], in_blender: bool
) -> Generator[float, None, list[Result]]:
    """Do `jobs`, and return the result of each. Without `in_blender`, only children do them."""
    batch = _Batch(jobs, in_blender)
    try:
        while batch.advance():
            yield sum(batch.shares.values()) / len(jobs)
    finally:
        for running in batch.running.values():
            running.steps.close()
    return [batch.results[job] for job in jobs]


def dismiss(kept: int = 0) -> None:
    """End the idle children. The first `kept` of them stay, and only forget what they know."""
    global _can_start
    _can_start = True
    _homes.clear()
    for number, child in enumerate(_idle()):
        if number < kept:
            child.tell(memory.forget)
        else:
            child.close()
            _children.remove(child)


memory.watchers.append(lambda: dismiss(kept=1))


@dataclass(frozen=True)
class _Running(Generic[Result]):
    job: Job[Result]
    steps: Generator[float, None, Result]
    start: float


class _Batch(Generic[Result]):
    def __init__(self, jobs: Sequence[Job[Result]], in_blender: bool) -> None:
        self.results: dict[Job[Result], Result] = {}
        self.shares = dict.fromkeys(jobs, 0.0)
        self.running: dict[_Process, _Running[Result]] = {}
        self._waiting = list(jobs)
        self._blender: list[_Process] = [None] if in_blender else []
        self._start, self._next_look = time.perf_counter(), 0.0
        self._cores = cores() if len(jobs) > 1 else 1

    def advance(self) -> bool:
        """Do a step of Blender's own job, or briefly wait for the children.

        True if jobs are left.
        """
        if None not in self.running or time.perf_counter() > self._next_look:
            self._give_out()
            busy = [process for process in self.running if process]
            if None not in self.running:
                wait([child.pipe for child in busy or _idle()], _WAIT)
            for child in busy:
                self._step(child)
            self._next_look = time.perf_counter() + _LOOK
        if None in self.running:
            self._step(None)
        return bool(self._waiting or self.running)

    def _step(self, process: _Process) -> None:
        running = self.running[process]
        job = running.job
        try:
            self.shares[job] = max(self.shares[job], next(running.steps))
        except StopIteration as stop:
            self.results[job], self.shares[job] = stop.value, 1.0
            del self.running[process]
            if home := _homes.get(job.name):
                seconds = max(home.seconds, time.perf_counter() - running.start)
                _homes[job.name] = _Home(process, seconds)

    def _give_out(self) -> None:
        if not self._waiting:
            return
        now, unused = time.perf_counter(), [*self._blender, *_idle()]
        unused = [process for process in unused if process not in self.running]
        unserved = 0
        for job in list(self._waiting):
            ready = [process for process in unused if process is None or process.is_ready]
            home = _homes.get(job.name)
            if home and home.process in ready:
                ready = [home.process]
            elif (
                home
                and home.process in (*unused, *self.running)
                and now < self._start + home.seconds
            ):
                continue
            if not ready or len(self.running) == self._cores:
                unserved += 1
                continue
            process = ready[0]
            unused.remove(process)
            self._waiting.remove(job)
            self.running[process] = _Running(job, process.do(job) if process else job.steps(), now)
            if job.name is not None:
                _homes[job.name] = _Home(process, home.seconds if home else 0.0)
        count = len(unused) + len(self.running)
        is_due = not count or now > self._start + _WORTH_A_CHILD
        if is_due and unserved > len(unused) and count < self._cores and _can_start:
            _start_child()
        elif not count:
            raise Stopped


def _idle() -> list[Child]:
    """The living children that have no job. They may be starting, or ending a cancelled one."""
    global _can_start
    for child in [child for child in _children if not child.is_taken]:
        try:
            child.catch_up()
        except Stopped:
            _can_start &= child.has_started
            _children.remove(child)
            child.close()
    return [child for child in _children if not child.is_taken]


def _start_child() -> Child | None:
    global _can_start
    try:
        _children.append(Child())
    except Stopped:
        _can_start = False
        return None
    return _children[-1]


def _nothing_yet(*_key: object) -> list[object]:
    return []
