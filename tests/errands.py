"""Runs for the child process, which cannot import a test's module: that needs Blender."""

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
