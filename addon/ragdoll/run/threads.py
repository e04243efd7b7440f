"""How a bake uses the cores: with one thread in each process.

Its matrices are too small to share out, and OpenBLAS's idle threads spin on every core.
"""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

_NAMES = ("scipy_openblas_{}_num_threads64_", "openblas_{}_num_threads64_")
CORES = "SINEW_CORES"  # the environment variable that limits them


def cores() -> int:
    """How many processes may work at once."""
    limit = os.environ.get(CORES, "")
    if limit.isdecimal() and int(limit):
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep numpy to the calling thread. Does nothing where it has no OpenBLAS to be found."""
    count, limit = _controls()
    before = count()
    limit(1)
    try:
        yield
    finally:
        limit(before)


@cache
def _controls() -> tuple[Any, Any]:
    library = ctypes.CDLL(import_module("numpy.linalg._umath_linalg").__file__)
    for name in _NAMES:
        if hasattr(library, name.format("set")):
            return library[name.format("get")], library[name.format("set")]
    return lambda: 1, lambda _count: None
