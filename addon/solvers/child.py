"""Simulates in a child of Blender's own Python, which has none of Blender's libraries loaded.

The run lives in the child and is advanced a slice at a time, so it pauses and cancels as one in
Blender does. The child is kept in the bake's `memory`, and ends when that is forgotten.
"""

import runpy
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from types import ModuleType

from ..errors import SinewError
from ..ragdoll.model.take import Diverged, Run, Take
from ..ragdoll.run import memory
from ..ragdoll.run.threads import one_thread

_SLICE = 0.2  # seconds of work between two reports of progress, and so after a cancel
_WAIT = 0.02  # seconds for which Blender waits before it may attend to the user

_tickets = count()
_runs: dict[int, Run] = {}  # in the child, by ticket


def in_child(work: Callable[..., Run], *inputs: object) -> Run:
    """`work(*inputs)`. Both must pickle."""
    ticket, share = next(_tickets), 0.0
    try:
        pool, answer = _submit_first(ticket, work, inputs)
        try:
            while True:
                while not wait([answer], _WAIT).done:
                    yield share
                if not isinstance(result := answer.result(), float):
                    return result
                answer, share = pool.submit(_advance, ticket), result
        finally:
            with suppress(RuntimeError):  # the child is gone, or Blender is quitting
                pool.submit(_close, ticket)
    except (BrokenProcessPool, OSError) as error:
        raise SinewError(
            "MuJoCo's process stopped. It may have run out of memory, or been blocked by a virus"
            " scanner. Bake again, or switch the Solver to Blender"
        ) from error


def _submit_first(
    ticket: int, work: Callable[..., Run], inputs: tuple[object, ...]
) -> tuple[ProcessPoolExecutor, Future[float | Take]]:
    with suppress(BrokenProcessPool):  # the child of an earlier bake has died
        pool = memory.recall(_started)
        return pool, pool.submit(_begin, ticket, memory.tidyings, work, inputs)
    memory.forget()
    pool = memory.recall(_started)
    return pool, pool.submit(_begin, ticket, memory.tidyings, work, inputs)


def _started() -> ProcessPoolExecutor:
    """A pool of one, which shuts down when the last reference to it goes."""
    start = str(Path(__file__).with_name("child_start.py"))
    names = {"PACKAGE": __name__.removesuffix(".addon.solvers.child")}
    pool = ProcessPoolExecutor(1, get_context("spawn"), runpy.run_path, (start, names, "__main__"))
    # The child would run the user's script again, if it knew of one.
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        pool.submit(int)  # the first task starts the process
    finally:
        sys.modules["__main__"] = script
    return pool


# What follows runs in the child.


def _begin(
    ticket: int, tidyings: int, work: Callable[..., Run], inputs: tuple[object, ...]
) -> float:
    while memory.tidyings < tidyings:
        memory.tidy()
    _runs[ticket] = _with_plain_errors(work, inputs)
    return 0.0


def _advance(ticket: int) -> float | Take:
    """The share that is done, or the result."""
    deadline = time.perf_counter() + _SLICE
    try:
        with one_thread():
            while True:
                share = next(_runs[ticket])
                if time.perf_counter() > deadline:
                    return float(share)
    except StopIteration as stop:
        take: Take = stop.value
        return take


def _close(ticket: int) -> None:
    _runs.pop(ticket).close()


def _with_plain_errors(work: Callable[..., Run], inputs: tuple[object, ...]) -> Run:
    """To unpickle one of MuJoCo's own errors, Blender would have to import it."""
    try:
        return (yield from work(*inputs))
    except (SinewError, Diverged, MemoryError):
        raise
    except Exception as error:
        raise RuntimeError(repr(error)) from error
