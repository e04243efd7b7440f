"""Shares errands out among Blender's own process and its children, one to a core.

A script's bake starts in Blender, and children are started only for a backlog that will outlast
their start. A bake from the sidebar leaves all to children, so that Blender can attend to the user.
"""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait
from typing import Any, TypeVar

from ..ragdoll.maths import memory
from ..ragdoll.run.threads import cores
from .child import Child, Errand, Stopped

Result = TypeVar("Result")
_Place = Child | None  # None is Blender's own process

_SMALL = 0.1  # seconds: work that is over by then is not shared
_WORTH_A_CHILD = 1.0  # seconds of backlog for each process. A child takes half of that to start
_UNTOLD = 0.25  # of an errand: its progress says little before that, as it prepares
_WAIT = 0.002  # seconds for which Blender waits for its children at a time
_LOOK = 0.01  # seconds between two looks at them, while it has work of its own
_NEVER = 4  # the rank of an errand that a process must leave alone

_children: list[Child] = []
_homes: dict[object, _Place] = {}  # by an errand's name: where it was last done
_is_sparing = False
_can_hire = True  # until a child fails to start


@contextmanager
def sparing_blender(is_on: bool) -> Iterator[None]:
    """What the block can leave to a child, it does."""
    global _is_sparing
    before, _is_sparing = _is_sparing, is_on
    try:
        yield
    finally:
        _is_sparing = before


def warm_up() -> None:
    """Start a child unless one is at hand, so that the next bake need not wait for it."""
    if not _at_hand() and _can_hire:
        _hire()


def is_spared() -> Generator[float, None, bool]:
    """Whether Blender is to be spared, and a child has started that can do it."""
    while _is_sparing:
        warm_up()
        if not (children := _at_hand()):
            break
        if any(child.has_started for child in children):
            return True
        wait([child.pipe for child in children], _WAIT)
        yield 0.0
    return False


def aside(work: Callable[..., Result], *inputs: object) -> Generator[float, None, Result]:
    """`work(*inputs)`, which needs nothing of Blender's. In a child, if Blender is to be spared."""
    if not (yield from is_spared()):
        return work(*inputs)
    result: Result = (yield from share_out([Errand(work, inputs, work)], in_blender=False))[0]
    return result


def recall_aside(work: Callable[..., Result], *inputs: object) -> Generator[float, None, Result]:
    """As `memory.recall`, but what is not known is worked out `aside`."""
    kept: list[Result] = memory.recall(_nothing_yet, work, *inputs)
    if not kept:
        kept.append((yield from aside(work, *inputs)))
    return kept[0]


def share_out(errands: list[Errand], in_blender: bool) -> Generator[float, None, list[Any]]:
    """The result of each. Without `in_blender`, only children do them."""
    round_ = _Round(errands, in_blender)
    try:
        while len(round_.results) < len(errands):
            round_.advance()
            if len(round_.results) < len(errands):
                yield sum(round_.shares.values()) / len(errands)
    finally:
        for _, steps in round_.running.values():
            steps.close()
    return [round_.results[errand] for errand in errands]


def dismiss(kept: int = 0) -> None:
    """End the children that are not at work, but for `kept`, which only forget what they know."""
    global _can_hire
    _can_hire = True
    _homes.clear()
    for number, child in enumerate(_at_hand()):
        if number < kept:
            child.tell(memory.forget)
        else:
            child.end()
            _children.remove(child)


memory.watchers.append(lambda: dismiss(kept=1))


class _Round:
    def __init__(self, errands: list[Errand], in_blender: bool) -> None:
        self.results: dict[Errand, Any] = {}
        self.shares = dict.fromkeys(errands, 0.0)
        self.running: dict[_Place, tuple[Errand, Generator[float, None, Any]]] = {}
        self._blender: list[_Place] = [None] if in_blender else []
        self._start, self._next_look, self._cores = time.perf_counter(), 0.0, cores()
        # Blender's own work is timed by its CPU, since on a busy machine a child is of no help.
        self._clock = time.process_time if in_blender else time.perf_counter
        self._clock_start, self._has_hired = self._clock(), False

    def advance(self) -> None:
        """One step of Blender's own errand, or a short wait for the children."""
        if None not in self.running or time.perf_counter() > self._next_look:
            self._deal()
            busy = [place for place in self.running if place]
            if None not in self.running:
                wait([child.pipe for child in busy or _at_hand()], _WAIT)
            for child in busy:
                self._step(child)
            self._next_look = time.perf_counter() + _LOOK
        self._step(None)

    def _step(self, place: _Place) -> None:
        if place not in self.running:
            return
        errand, steps = self.running[place]
        try:
            self.shares[errand] = max(self.shares[errand], next(steps))
        except StopIteration as stop:
            self.results[errand], self.shares[errand], _homes[errand.name] = stop.value, 1.0, place
            for each in [each for each, (its, _) in self.running.items() if its is errand]:
                self.running.pop(each)[1].close()

    def _deal(self) -> None:
        places = list(dict.fromkeys([*self._blender, *self.running, *_at_hand()]))
        self._grow(len(places))
        idle = [p for p in places if p not in self.running and (p is None or p.is_ready)]
        while len(self.running) < self._cores:
            offers = [(self._rank(e, p, places), p, e) for p in idle for e in self.shares]
            rank, place, errand = min(offers, key=lambda o: o[0], default=(_NEVER, None, None))
            if not errand or rank == _NEVER:
                return
            idle.remove(place)
            _homes.setdefault(errand.name, place)
            self.running[place] = errand, place.do(errand) if place else errand.steps()

    def _rank(self, errand: Errand, place: _Place, places: list[_Place]) -> int:
        """Lower goes first. An errand may be quick at home, where its last run is remembered.

        So another process takes it over only in long work, and then its home still races for it.
        """
        is_housed = errand.name in _homes and _homes[errand.name] in places
        is_home = is_housed and _homes[errand.name] is place
        if errand in self.results:
            return _NEVER
        if any(errand is begun for begun, _ in self.running.values()):
            return 3 if is_home else _NEVER
        if is_housed and not is_home:
            return 2 if time.perf_counter() > self._start + _SMALL else _NEVER
        return 0 if is_home else 1

    def _grow(self, count: int) -> None:
        """Start a child if there is no process to do the work, or if another will pay."""
        spent, begun = self._clock() - self._clock_start, {e for e, _ in self.running.values()}
        waiting = len(self.shares) - len(self.results) - len(begun)
        backlog = waiting * spent / max(sum(self.shares.values()), _UNTOLD)
        has_room = _can_hire and count < min(self._cores, len(begun) + waiting)
        if not count and self._has_hired:
            raise Stopped
        if not count or (has_room and spent > _SMALL and backlog > _WORTH_A_CHILD * count):
            self._has_hired = True
            _hire()


def _at_hand() -> list[Child]:
    """The children that are alive and nobody's. They may be starting, or ending an errand."""
    global _can_hire
    for child in [child for child in _children if not child.is_taken]:
        try:
            child.catch_up()
        except Stopped:
            _can_hire &= child.has_started
            _children.remove(child)
            child.end()
    return [child for child in _children if not child.is_taken]


def _hire() -> None:
    global _can_hire
    try:
        _children.append(Child())
    except Stopped:
        _can_hire = False


def _nothing_yet(*_key: object) -> list[Any]:
    return []
