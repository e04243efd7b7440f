"""Runs a Shot in MuJoCo, with as much memory as its contacts take."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from ...errors import SinewError
from ...ragdoll.model.holds import Tie
from ...ragdoll.model.shot import Shot
from ...ragdoll.model.take import Run
from ...ragdoll.run.engine import Engine
from ...ragdoll.run.frames import play
from .faults import OutOfRoom, watched
from .model import build
from .survey import Survey
from .world import World

_ROOMS = (1, 8, 64)  # times the usual arena. Only what is used of it takes memory


@dataclass(frozen=True)
class _Prepare:
    room: float

    def __call__(
        self, shot: Shot, pinnable: list[list[int]], ties: tuple[Tie, ...]
    ) -> Generator[float, None, Callable[[Shot], Engine]]:
        with watched():
            built = build(shot, pinnable, ties, 1 / (shot.fps * shot.steps), self.room)
            survey = Survey(built, shot)
        yield 1.0
        return lambda directed: World(directed, built.copy(), survey)


def run(shot: Shot) -> Run:
    for room in _ROOMS:
        try:
            return (yield from play(shot, _Prepare(room)))
        except OutOfRoom:
            continue
    names = ", ".join(f'"{character.name}"' for character in shot.characters)
    densest = max(shot.colliders, key=lambda collider: len(collider.triangles), default=None)
    if not densest:
        raise SinewError(f"{names} make too many contacts at once. Bake fewer of them together")
    raise SinewError(
        f'{names} and "{densest.name}" make too many contacts at once.'
        " Collide with a simpler mesh, or raise the Quality"
    )
