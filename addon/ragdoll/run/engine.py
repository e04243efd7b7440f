"""The protocol of a solver: wake, step, sense, save and restore. The frame loop does the rest."""

from collections.abc import Callable, Generator
from typing import Any, Protocol

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Command
from ..model.course import Course
from ..model.holds import Tie
from ..model.shot import Character, Shot
from ..model.take import Diverged, Sensed

_RUNAWAY = 300.0  # sizes a second beyond the animation and a free fall
_FLUNG = 10.0  # times the animation's speed at which it may throw a body

Start = tuple[Pose, Array]  # a pose in joint space, and a velocity with the rows of `Gains`


class Engine(Protocol):
    """Each list has one item for each character of the Shot."""

    steps: int  # in each frame
    save_every: int  # frames between snapshots, chosen by what saving costs

    def is_clear(self, frame: int, courses: list[Course]) -> bool:
        """Whether all are on their targets, and would meet nothing on `courses` in this frame."""

    def wake(self, frame: int, starts: list[Start], commands: list[Command]) -> list[Sensed]:
        """Put the characters at `starts`. Returns nothing unless any was eased out of something."""

    def step(self, frame: int, commands: list[Command]) -> None:
        """Simulate from `frame` to the next. Raises `Diverged`."""

    def sense(self, frame: int) -> list[Sensed]:
        """What each character senses. Called once after each `step`, with the `frame` reached."""

    def save(self) -> Any:
        """All the state that the engine carries to the next frame."""

    def restore(self, saved: Any) -> None:
        """Go on exactly as the engine that `saved` did."""

    def close(self) -> None: ...


# Does the work that no direction changes, given the bodies of each character that may be pinned
# and the links that may be made. It yields how much is done, and returns what makes an Engine for
# each run of that Shot.
Prepare = Callable[
    [Shot, list[list[int]], tuple[Tie, ...]], Generator[float, None, Callable[[Shot], Engine]]
]


def require_sane(
    shot: Shot, character: Character, frame: int, speeds: Array, bodies: Array
) -> None:
    """Raise `Diverged` if any of `speeds`, which are those of `bodies`, has no explanation."""
    most = _RUNAWAY * character.size
    if not speeds.max() < most:
        moves = np.diff(character.motion.position[max(frame - 3, 0) : frame + 2], axis=0)
        most += rot.length(shot.gravity).max() * frame / shot.fps
        if not speeds.max() < most + _FLUNG * rot.length(moves).max() * shot.fps:
            raise Diverged(character.name, character.bodies.names[bodies[speeds.argmax()]], frame)
