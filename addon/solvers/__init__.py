"""The physics engines. Each takes a Shot and returns a Take, a frame at a time."""

from ..ragdoll.shot import Run, Shot


def simulate(shot: Shot, solver: str) -> Run:
    from ..ragdoll.schedule import perform
    from .mujoco.stepping import run

    return perform(shot, run)
