"""The physics engines. Each takes a Shot and returns a Take, a frame at a time."""

from collections.abc import Generator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import SinewError
from ..processes import pool
from ..processes.child import Job, Stopped
from ..progress import in_turn
from ..ragdoll.model.shot import Shot
from ..ragdoll.model.take import Diverged, Run, Take
from ..ragdoll.run.schedule import Takes, alone, perform
from .abilities import FEATURES, SOLVERS, default_solver, unavailable, why_not
from .loading import examine, fault_here, known_fault

if TYPE_CHECKING:
    from bpy.types import Scene

_MODULES = {"MUJOCO": ".mujoco.stepping", "BLENDER": ".bullet.stepping"}


def simulate(shot: Shot, solver: str) -> Run:
    """Raises `SinewError` if `solver` cannot run here, or cannot do what `shot` needs."""
    is_apart = solver == "MUJOCO" and (yield from _is_mujoco_apart())
    _require_able(shot, solver)
    each = partial(_on_every_core, is_apart) if solver == "MUJOCO" else partial(_in_turn, solver)
    return (yield from perform(shot, each))


def simulate_each(shots: list[Shot]) -> Generator[float, None, list[Take | Diverged]]:
    """With MuJoCo, a Shot to a core. One that diverges does not stop the others."""
    is_apart = yield from _is_mujoco_apart()
    for shot in shots:
        _require_able(shot, "MUJOCO")
    jobs = [Job[Take | Diverged](_whole, (shot,)) for shot in shots]
    return (yield from pool.share_out(jobs, in_blender=not is_apart))


def warm_up() -> None:
    """Have a child ready for the next bake."""
    pool.warm_up(int if known_fault() else _load_mujoco)


def choice(scene: "Scene") -> str:
    """The solver that is stored in the scene. Without one, the best that proves to run here."""
    own = scene.sinew  # type: ignore[attr-defined]
    if own.is_property_set("solver"):
        return str(own.solver)
    examine()
    return default_solver()


def keep_choice(scene: "Scene") -> None:
    """Store the scene's solver. Blender saves no default, and another machine's may differ."""
    scene.sinew.solver = choice(scene)  # type: ignore[attr-defined]


def _is_mujoco_apart() -> Generator[float, None, bool]:
    """Whether it is to run only in children. The sidebar does not load it in Blender to know."""
    with suppress(Stopped):  # `examine` finds out why
        is_spared = not known_fault() and (yield from pool.is_spared())
        if is_spared and not (yield from pool.aside(fault_here)):
            return True
    return examine().needs_child


def _require_able(shot: Shot, solver: str) -> None:
    if reason := unavailable(solver):
        raise SinewError(f"{reason}. Switch the Solver to Blender")
    for name, feature in FEATURES.items():
        if (reason := why_not(solver, name)) and (users := feature.users(shot)):
            able = next(label for other, label in SOLVERS.items() if not why_not(other, name))
            raise SinewError(
                f'"{users[0]}" needs what the {SOLVERS[solver]} solver lacks:'
                f" {feature.label}. {reason}. Do without, or switch the Solver to {able}"
            )


def _load_mujoco() -> None:
    import_module(_MODULES["MUJOCO"], __name__)


def _on_every_core(is_apart: bool, shots: list[Shot]) -> Takes:
    names = (tuple(character.name for character in shot.characters) for shot in shots)
    jobs = [Job[Take](_alone, (s, "MUJOCO"), name) for s, name in zip(shots, names, strict=True)]
    return pool.share_out(jobs, in_blender=not is_apart)


def _in_turn(solver: str, shots: list[Shot]) -> Takes:
    return in_turn([_alone(shot, solver) for shot in shots])


def _whole(shot: Shot) -> Generator[float, None, Take | Diverged]:
    try:
        return (yield from perform(shot, partial(_in_turn, "MUJOCO")))
    except Diverged as error:
        return error


def _alone(shot: Shot, solver: str) -> Run:
    return alone(shot, import_module(_MODULES[solver], __name__).run)
