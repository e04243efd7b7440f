"""The physics engines. Each takes a Shot and returns a Take, a frame at a time."""

from importlib import import_module
from typing import Any

from ..errors import SinewError
from ..ragdoll.model.shot import Shot
from ..ragdoll.model.take import Run
from ..ragdoll.run.schedule import perform
from .abilities import FEATURES, SOLVERS, default_solver, unavailable, why_not
from .loading import examine

_MODULES = {"MUJOCO": ".mujoco.stepping", "BLENDER": ".bullet.stepping"}


def simulate(shot: Shot, solver: str) -> Run:
    """Raises `SinewError` if `solver` cannot run here, or cannot do what `shot` needs."""
    needs_child = solver == "MUJOCO" and examine().needs_child
    if reason := unavailable(solver):
        raise SinewError(f"{reason}. Switch the Solver to Blender")
    for name, feature in FEATURES.items():
        if (reason := why_not(solver, name)) and (users := feature.users(shot)):
            able = next(label for other, label in SOLVERS.items() if not why_not(other, name))
            raise SinewError(
                f'"{users[0]}" needs what the {SOLVERS[solver]} solver lacks:'
                f" {feature.label}. {reason}. Do without, or switch the Solver to {able}"
            )
    if needs_child:
        from .child import in_child  # most machines never need multiprocessing

        return in_child(_performed, shot, solver)
    return _performed(shot, solver)


def choice(scene: Any) -> str:
    """The solver that is stored in the scene. Without one, the best that proves to run here."""
    if scene.sinew.is_property_set("solver"):
        return str(scene.sinew.solver)
    examine()
    return default_solver()


def keep_choice(scene: Any) -> None:
    """Store the scene's solver. Blender saves no default, and another machine's may differ."""
    scene.sinew.solver = choice(scene)


def _performed(shot: Shot, solver: str) -> Run:
    return perform(shot, import_module(_MODULES[solver], __name__).run)
