"""How many processes may work at once, each with one thread.

The libraries come as wheels, which a zip of the bare repository lacks.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial

CORES = "SINEW_CORES"  # the environment variable that limits them


def cores() -> int:
    """How many cores this process may use, within a container's quota."""
    limit = os.environ.get(CORES, "")
    if limit.isdecimal() and int(limit):
        return int(limit)
    try:
        from loky import cpu_count
    except ImportError:
        return os.cpu_count() or 1
    return int(cpu_count())


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep numpy to one thread. Its matrices are too small to share, and idle threads spin."""
    with _limiter()():
        yield


@cache
def _limiter() -> Callable[[], AbstractContextManager[object]]:
    try:
        from threadpoolctl import ThreadpoolController
    except ImportError:
        return nullcontext
    return partial(ThreadpoolController().select(user_api="blas").limit, limits=1)
