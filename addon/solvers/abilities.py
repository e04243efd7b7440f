"""The one table of what each solver can do. The interface, the bake and the manual all read it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..ragdoll.model.shot import Shot
from .loading import known_fault

SOLVERS = {"MUJOCO": "MuJoCo", "BLENDER": "Blender"}


@dataclass(frozen=True)
class Feature:
    label: str
    lacking: dict[str, str] = field(default_factory=dict)  # solver: why it cannot
    users: Callable[[Shot], list[str]] = lambda _shot: []  # names of the objects that need it


def _deforming(shot: Shot) -> list[str]:
    return [collider.name for collider in shot.colliders if len(collider.vertices) > 1]


def _bouncing(shot: Shot) -> list[str]:
    return [
        each.name
        for each in shot.characters
        if (each.prop.bounce if each.prop else each.directions.bounciness.any())
    ]


FEATURES = {
    "MOTORS": Feature("Muscles that follow the animation, and a root that yields"),
    "LIMITS": Feature("Joint limits"),
    "MODES": Feature("Keyframed and pinned bodies"),
    "STRENGTH": Feature("Strength, knock-down and getting up"),
    "LOOSENESS": Feature("Looseness and custom springs"),
    "TWIST_SWING": Feature("Separate twist and swing strengths"),
    "ROTATION_TARGETS": Feature("Match Rotation"),
    "HITS": Feature("Hits"),
    "HOLDS": Feature("Holds and ropes"),
    "SELF_COLLISION": Feature("Self collision"),
    "CLOTH": Feature("Cloth that the body pushes, and linked chains"),
    "JIGGLE": Feature("Jiggle"),
    "IGNORE": Feature("Ignoring a collection"),
    "COLLIDERS": Feature("Still and moving colliders"),
    "DEFORMING_COLLIDERS": Feature(
        "Colliders that deform or change size",
        {"BLENDER": "Blender's rigid bodies do not feel the speed of a deforming surface"},
        _deforming,
    ),
    "PROPS": Feature("Props, and several characters"),
    "BOUNCE": Feature(
        "Bounciness",
        {"BLENDER": "Blender's rigid bodies lose a bounce when they are stepped this finely"},
        _bouncing,
    ),
    "FIELDS": Feature("Wind and force fields"),
    "LOOP": Feature("Loops"),
}


def why_not(solver: str, feature: str) -> str:
    """Why `solver` cannot do a key of `FEATURES`; empty if it can."""
    return FEATURES[feature].lacking.get(solver, "")


def unavailable(solver: str) -> str:
    """Why `solver`, if chosen, cannot bake here; empty if it can. It is not loaded to find out."""
    fault = known_fault() if solver == "MUJOCO" else ""
    return f"MuJoCo is chosen, but {fault}" if fault else ""


def standing_in(solver: str) -> str:
    """Why `solver` is the only one here; empty if it is not."""
    fault = known_fault() if solver == "BLENDER" else ""
    return f"Blender's solver is used, because MuJoCo {fault}" if fault else ""


def is_available(solver: str) -> bool:
    return not unavailable(solver)


def default_solver() -> str:
    return next(filter(is_available, SOLVERS))
