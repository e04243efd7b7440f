"""The physics engines. Each takes a Shot and returns a Take, a frame at a time."""

from importlib import import_module
from typing import Any

from ..errors import SinewError
from ..ragdoll.model.shot import Shot
from ..ragdoll.model.take import Run, Solver
from ..ragdoll.run.schedule import perform
from .abilities import FEATURES, MISSING, SOLVERS, is_available, why_not

_MODULES = {"MUJOCO": ".mujoco.stepping", "BLENDER": ".bullet.stepping"}


def simulate(shot: Shot, solver: str) -> Run:
    """Raises `SinewError` if `solver` is missing, or cannot do what `shot` needs."""
    run = _load(solver)
    for name, feature in FEATURES.items():
        if (reason := why_not(solver, name)) and (users := feature.users(shot)):
            able = next(label for other, label in SOLVERS.items() if not why_not(other, name))
            raise SinewError(
                f'"{users[0]}" needs what the {SOLVERS[solver]} solver lacks:'
                f" {feature.label}. {reason}. Do without, or switch the Solver to {able}"
            )
    return perform(shot, run)


def keep_choice(scene: Any) -> None:
    """Store the scene's solver. Blender saves no default, and another machine's may differ."""
    scene.sinew.solver = scene.sinew.solver


def _load(solver: str) -> Solver:
    if not is_available(solver):
        raise SinewError(MISSING)
    try:
        run: Solver = import_module(_MODULES[solver], __name__).run
    except (ImportError, OSError) as error:
        if solver != "MUJOCO":
            raise
        raise SinewError(
            f"MuJoCo is chosen, but does not load here ({error}). Switch the Solver to Blender"
        ) from error
    return run
