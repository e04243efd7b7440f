"""A child process of Blender's own Python, which has none of Blender's libraries loaded.

It does one job at a time, and sends its progress and then one answer. A new job cancels the one
before. Blender polls the pipe, so it needs no thread and never waits for a busy child.
"""

import pickle
import runpy
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.machinery import ModuleSpec
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Generic, cast

from ..errors import SinewError
from ..progress import Result
from ..ragdoll.maths import memory
from ..ragdoll.model.take import Diverged

_SLICE = 0.05  # seconds of work between two reports of progress, and so after a cancel


@dataclass(frozen=True, eq=False)
class Job(Generic[Result]):
    """`work(*inputs)`, which may be a generator that yields its progress. All of it must pickle."""

    work: Callable[..., Generator[float, None, Result] | Result]
    inputs: tuple[object, ...] = ()
    name: object = None  # jobs of one name can reuse what a process remembers of the last

    def steps(self) -> Generator[float, None, Result]:
        result = self.work(*self.inputs)
        return (yield from result) if isinstance(result, Generator) else result


class Stopped(SinewError):
    def __init__(self, code: int | None = None) -> None:
        super().__init__(
            "The background process stopped. It may have run out of memory, or been blocked by a"
            " virus scanner. Bake again"
        )
        self.code = code  # None if it could not be started


@dataclass(frozen=True)
class _Answer:
    result: object = None
    error: Exception | None = None


class Child:
    """One child process. It raises `Stopped` if the process cannot start or has died."""

    def __init__(self) -> None:
        if not sys.executable:  # some builds of Blender have no Python binary
            raise Stopped
        self.is_taken = self.has_started = False
        self._owed = 1  # answers still to come. The first says that the child has started
        context = get_context("spawn")
        self.pipe, its_end = context.Pipe()
        names = {"PACKAGE": __name__.removesuffix(".addon.processes.child"), "PIPE": its_end}
        start = str(Path(__file__).with_name("child_start.py"))
        self._process = context.Process(
            target=runpy.run_path, args=(start, names, "__main__"), daemon=True
        )
        try:
            with closing(its_end), _main_script_hidden():
                self._process.start()
        except (OSError, AssertionError) as error:  # a daemon, such as a pool's worker, may not
            raise Stopped from error

    @property
    def is_ready(self) -> bool:
        """Whether the child owed no answer at the last `catch_up`, and so can take a job."""
        return not self._owed

    def catch_up(self) -> None:
        while self._owed and self._receive() is not None:
            pass
        if not self._process.is_alive():
            raise Stopped(self._process.exitcode)

    def do(self, job: Job[Result]) -> Generator[float, None, Result]:
        """Have the child do `job`, without ever waiting. Closing the generator cancels the job."""
        share, self.is_taken = 0.0, True
        try:
            self._send(job)
            while not isinstance(message := self._receive(), _Answer) or self._owed:
                if message is None:
                    yield share
                elif isinstance(message, float):
                    share = message
        finally:
            self.is_taken = False
            if not self.is_ready:
                self.tell(int)
        if message.error:
            raise message.error
        return cast(Result, message.result)

    def tell(self, work: Callable[[], object]) -> None:
        """Have the child drop its job and do `work`, whose result nobody waits for."""
        with suppress(Stopped):
            self._send(Job(work))

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _send(self, job: Job[Result]) -> None:
        message = pickle.dumps((job, memory.tidyings), pickle.HIGHEST_PROTOCOL)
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
        except (OSError, EOFError) as error:
            self._process.join(1)  # for its own exit code
            self.close()
            raise Stopped(self._process.exitcode) from error
        except BaseException:  # Ctrl+C may leave half a message in the pipe
            self.close()
            raise


@contextmanager
def _main_script_hidden() -> Iterator[None]:
    """`multiprocessing` runs the user's script again in a child, unless it is named `__main__`."""
    main = import_module("__main__")
    spec, main.__spec__ = getattr(main, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec


def serve(pipe: Connection) -> None:
    """The child's main loop. It ends with an error of the pipe when Blender quits."""
    answer = _Answer()
    while True:
        pipe.send_bytes(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
        job, tidyings = pipe.recv()
        while memory.tidyings < tidyings:
            memory.tidy()
        answer = _answer(job, pipe)


def _answer(job: Job[object], pipe: Connection) -> _Answer:
    deadline = time.perf_counter() + _SLICE
    try:
        with closing(job.steps()) as steps:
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
