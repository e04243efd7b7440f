"""Long work is a generator that yields how much is done, from 0 to 1, and returns its result."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeVar

Result = TypeVar("Result")


def portion(
    work: Generator[float, None, Result], start: float, end: float
) -> Generator[float, None, Result]:
    """`work`, with its progress counted from `start` to `end`."""
    with closing(work):
        while True:
            try:
                share = next(work)
            except StopIteration as stop:
                result: Result = stop.value
                return result
            yield start + (end - start) * share


def in_turn(
    works: Sequence[Generator[float, None, Result]],
) -> Generator[float, None, list[Result]]:
    """One after the other, each with an equal share of the progress."""
    results = []
    for done, work in enumerate(works):
        result = yield from portion(work, done / len(works), (done + 1) / len(works))
        results.append(result)
    return results


def finish(
    work: Generator[float, None, Result], progress: Callable[[float], object] | None = None
) -> Result:
    """Do all of `work`. What `progress` is told never goes back."""
    done = 0.0
    with closing(work):
        while True:
            try:
                done = max(done, next(work))
            except StopIteration as stop:
                result: Result = stop.value
                return result
            if progress:
                progress(done)
