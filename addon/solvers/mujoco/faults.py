"""MuJoCo reports its faults to a log, and goes on with a wrong result."""

from collections.abc import Iterator
from contextlib import contextmanager

import mujoco

_CROWDED = ("memory", "arena", "too many")  # in what it says when it drops contacts


class OutOfRoom(Exception):
    """MuJoCo's arena is too small for the contacts of a step."""


@contextmanager
def watched() -> Iterator[None]:
    """Raise `OutOfRoom` if contacts were dropped, and keep MuJoCo from writing a log file."""
    warnings: list[str] = []
    mujoco.set_mju_user_warning(warnings.append)
    try:
        yield
    except mujoco.FatalError as error:
        warnings.append(str(error))
        raise
    finally:
        mujoco.set_mju_user_warning(None)  # one that is left set hangs bpy 4.5 at exit
        if any(word in warning.lower() for warning in warnings for word in _CROWDED):
            raise OutOfRoom
