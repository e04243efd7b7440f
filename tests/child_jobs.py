"""Jobs for a child process, which cannot import a test's module: that needs Blender."""

import os
import time

from sinew.addon.solvers import simulate

_under_way = []


def frames_simulated(shot):
    shares = list(simulate(shot, "MUJOCO"))
    yield 1.0
    return len(shares)


def endless():
    _under_way.append(None)
    try:
        while True:
            yield 0.5
    finally:
        _under_way.pop()


def runs_under_way():
    yield 1.0
    return len(_under_way)


def fail(error):
    yield 0.0
    raise error


def fail_in_mujoco(message):
    import mujoco

    yield from fail(mujoco.FatalError(message))


def noted(log, name, seconds):
    """Takes that long, and leaves a line in `log` each time that it is begun."""
    with open(log, "a") as file:
        print(name, file=file)
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(0.002)
        yield 0.5
    return os.getpid()
