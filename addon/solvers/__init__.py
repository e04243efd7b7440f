"""The physics engines. Each takes a Shot and returns a Take, a frame at a time."""

from functools import partial
from importlib import import_module
from typing import Any

from ..errors import SinewError
from ..processes.child import Errand
from ..processes.pool import is_spared, share_out
from ..progress import in_turn
from ..ragdoll.model.shot import Shot
from ..ragdoll.model.take import Run
from ..ragdoll.run.schedule import Takes, alone, perform
from .abilities import FEATURES, SOLVERS, default_solver, unavailable, why_not
from .loading import examine

_MODULES = {"MUJOCO": ".mujoco.stepping", "BLENDER": ".bullet.stepping"}


def simulate(shot: Shot, solver: str) -> Run:
    """Raises `SinewError` if `solver` cannot run here, or cannot do what `shot` needs."""
    is_apart = solver == "MUJOCO" and ((yield from is_spared()) or examine().needs_child)
    if reason := unavailable(solver):
        raise SinewError(f"{reason}. Switch the Solver to Blender")
    for name, feature in FEATURES.items():
        if (reason := why_not(solver, name)) and (users := feature.users(shot)):
            able = next(label for other, label in SOLVERS.items() if not why_not(other, name))
            raise SinewError(
                f'"{users[0]}" needs what the {SOLVERS[solver]} solver lacks:'
                f" {feature.label}. {reason}. Do without, or switch the Solver to {able}"
            )
    each_alone = partial(_on_every_core, is_apart) if solver == "MUJOCO" else _in_turn
    return (yield from perform(shot, each_alone))


def choice(scene: Any) -> str:
    """The solver that is stored in the scene. Without one, the best that proves to run here."""
    if scene.sinew.is_property_set("solver"):
        return str(scene.sinew.solver)
    examine()
    return default_solver()


def keep_choice(scene: Any) -> None:
    """Store the scene's solver. Blender saves no default, and another machine's may differ."""
    scene.sinew.solver = choice(scene)


def _on_every_core(is_apart: bool, shots: list[Shot]) -> Takes:
    errands = [
        Errand(_alone, (shot, "MUJOCO"), tuple(character.name for character in shot.characters))
        for shot in shots
    ]
    return share_out(errands, in_blender=not is_apart)


def _in_turn(shots: list[Shot]) -> Takes:
    """Blender's own solver exists only in Blender."""
    return in_turn([_alone(shot, "BLENDER") for shot in shots])


def _alone(shot: Shot, solver: str) -> Run:
    return alone(shot, import_module(_MODULES[solver], __name__).run)
