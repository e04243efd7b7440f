"""A child of Blender's own Python, which has none of Blender's libraries loaded, and its errands.

Each errand gets one answer, after any number of shares of progress. A new errand cancels the one
before. Blender needs no thread for this, and never waits for a child that is busy.
"""

import pickle
import runpy
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import SinewError
from ..ragdoll.maths import memory
from ..ragdoll.model.take import Diverged
from ..ragdoll.run.threads import one_thread

_SLICE = 0.05  # seconds of work between two reports of progress, and so after a cancel


@dataclass(frozen=True, eq=False)
class Errand:
    """`work(*inputs)`, which may be long work that yields its progress. All of it must pickle."""

    work: Callable[..., Any]
    inputs: tuple[object, ...] = ()
    name: object = None  # an errand goes to where one of its name was done, whose memory serves it

    def steps(self) -> Generator[float, None, Any]:
        result = self.work(*self.inputs)
        return (yield from result) if isinstance(result, Generator) else result


class Stopped(SinewError):
    def __init__(self) -> None:
        super().__init__(
            "MuJoCo's process stopped. It may have run out of memory, or been blocked by a virus"
            " scanner. Bake again, or switch the Solver to Blender"
        )


@dataclass(frozen=True)
class _Answer:
    result: Any = None
    error: Exception | None = None


class Child:
    """Its first errand is to load MuJoCo. It ends if it cannot."""

    def __init__(self) -> None:
        self.is_taken = self.has_started = False
        self._owed = 1  # answers
        context = get_context("spawn")
        self.pipe, its_end = context.Pipe()
        names = {"PACKAGE": __name__.removesuffix(".addon.processes.child"), "PIPE": its_end}
        start = str(Path(__file__).with_name("child_start.py"))
        self._process = context.Process(
            target=runpy.run_path, args=(start, names, "__main__"), daemon=True
        )
        # The child would run the user's script again, if it knew of one.
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            self._process.start()
        except (OSError, AssertionError) as error:  # a daemon, such as a pool's worker, may not
            raise Stopped from error
        finally:
            sys.modules["__main__"] = script
            its_end.close()

    @property
    def is_ready(self) -> bool:
        """Whether it had started, and was done with what was cancelled, at the last `catch_up`."""
        return not self._owed

    def catch_up(self) -> None:
        while self._owed and self._receive() is not None:
            pass
        if not self._process.is_alive():
            raise Stopped

    def do(self, errand: Errand) -> Generator[float, None, Any]:
        """Never waits. The child must be ready, and is this errand's until it is closed."""
        share, self.is_taken = 0.0, True
        try:
            self._send(errand)
            while not isinstance(message := self._receive(), _Answer):
                if message is None:
                    yield share
                else:
                    share = message
        finally:
            self.is_taken = False
            if not self.is_ready:
                self.tell(int)
        if message.error:
            raise message.error
        return message.result

    def tell(self, work: Callable[[], object]) -> None:
        """Have it drop what it is doing for `work`, whose result nobody waits for."""
        with suppress(Stopped):
            self._send(Errand(work))

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _send(self, errand: Errand) -> None:
        message = pickle.dumps((errand, memory.tidyings), pickle.HIGHEST_PROTOCOL)
        with self._talking():
            self.pipe.send_bytes(message)
            self._owed += 1

    def _receive(self) -> float | _Answer | None:
        with self._talking():
            message: float | _Answer | None = self.pipe.recv() if self.pipe.poll() else None
            if isinstance(message, _Answer):
                self._owed, self.has_started = self._owed - 1, True
        return message

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # Ctrl+C, too, may leave half a message in the pipe
            self.end()
            if isinstance(error, OSError | EOFError):
                raise Stopped from error
            raise


def serve(pipe: Connection) -> None:
    """All that the child does."""
    answer = _Answer()
    with one_thread():
        while True:
            pipe.send_bytes(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
            errand, tidyings = pipe.recv()
            while memory.tidyings < tidyings:
                memory.tidy()
            answer = _answer(errand, pipe)


def _answer(errand: Errand, pipe: Connection) -> _Answer:
    deadline = time.perf_counter() + _SLICE
    try:
        with closing(errand.steps()) as steps:
            while True:
                share = next(steps)
                if time.perf_counter() > deadline:
                    if pipe.poll():
                        return _Answer()
                    pipe.send(float(share))
                    deadline = time.perf_counter() + _SLICE
    except StopIteration as stop:
        return _Answer(stop.value)
    except (SinewError, Diverged, MemoryError) as error:
        return _Answer(error=error)
    except Exception:  # to unpickle one of MuJoCo's own errors, Blender would have to import it
        return _Answer(error=RuntimeError(traceback.format_exc()))
