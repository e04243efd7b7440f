"""Keeps what a bake worked out, for the next one.

Each result is kept with the inputs that made it, and is served only for equal inputs, so it cannot
be stale. Neither may be changed afterwards.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


@dataclass(eq=False)
class _Entry:
    inputs: tuple[Any, ...]
    result: Any
    is_recent: bool = True


_entries: list[_Entry] = []
tidyings = 0  # counts the calls of `tidy`, so that a child process can keep in step
watchers: list[Callable[[], None]] = []  # told when all is forgotten


def recall(work: Callable[..., Result], *inputs: Any) -> Result:
    """`work(*inputs)`, or what it gave before."""
    with borrowed(work, *inputs) as result:
        return result


@contextmanager
def borrowed(work: Callable[..., Result], *inputs: Any) -> Iterator[Result]:
    """As `recall`, for a result that the caller adds to. No other caller gets it meanwhile."""
    key = (work, *inputs)
    entry = next((entry for entry in _entries if same(entry.inputs, key)), None)
    if entry:
        _entries.remove(entry)
    result = entry.result if entry else work(*inputs)
    try:
        yield result
    finally:
        _entries.append(_Entry(key, result))


def tidy() -> None:
    """Drop what has not been asked for since the last call."""
    global tidyings
    tidyings += 1
    _entries[:] = [_Entry(e.inputs, e.result, is_recent=False) for e in _entries if e.is_recent]


def forget() -> None:
    _entries.clear()
    for watcher in watchers:
        watcher()


def same(a: Any, b: Any) -> bool:
    """Equality through dataclasses, containers and arrays. NaN equals itself."""
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, np.ndarray):
        return a.shape == b.shape and not differences(a, b).any()
    if is_dataclass(a) and not isinstance(a, type):
        return all(same(getattr(a, field.name), getattr(b, field.name)) for field in fields(a))
    if isinstance(a, dict):
        return same(list(a.items()), list(b.items()))
    if isinstance(a, tuple | list):
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b)


def differences(a: Any, b: Any) -> Any:
    """Where two arrays differ."""
    differs = a != b
    return differs & ((a == a) | (b == b)) if differs.any() else differs
