"""What a character plays: a Clip, which is its animation or a plan, and a Course through it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import at_times
from ..maths.pose import Pose
from ..maths.rotation import Array
from .excerpts import character_at, undirected
from .joint_space import joint_targets, steps_after
from .shot import Character

Derived = TypeVar("Derived")


@dataclass(frozen=True, eq=False)
class Clip:
    """Motion with one row a frame, and all that follows from it."""

    character: Character  # has this `motion`, but no directions: those go by scene frame
    fps: float
    rows: Array  # for each row, the animation's row (or fraction) that the fingers play
    maker: object = None  # a note left by the behaviour that planned the clip
    is_animation: bool = False
    sinking: Array | float = 1.0  # (shapes,): the share of the `sink` that is left alone
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def animation(cls, character: Character, fps: float) -> "Clip":
        return cls(undirected(character), fps, np.arange(len(character.motion)), is_animation=True)

    def planned(self, motion: Pose, rows: Array, maker: object = None) -> "Clip":
        """A new clip of `motion` in the world. `rows` gives the row here that each stands for."""
        nearest = np.clip(np.round(rows).astype(int), 0, len(self) - 1)
        character = replace(character_at(self.character, nearest), motion=motion)
        return Clip(character, self.fps, np.interp(rows, np.arange(len(self)), self.rows), maker)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def motion(self) -> Pose:
        """(rows, bodies) in the world, without flips."""
        motion = self.character.motion
        return Pose(motion.position, rot.without_flips(motion.rotation))

    @cached_property
    def targets(self) -> Pose:
        """(rows, bodies then riders) in joint space."""
        return joint_targets(self.character)

    def derived(self, work: Callable[["Clip"], Derived]) -> Derived:
        """`work(self)`, done once."""
        if work not in self._derived:
            self._derived[work] = work(self)
        result: Derived = self._derived[work]
        return result


@dataclass(frozen=True)
class Course:
    """A playhead in a clip on one frame, with a pace and a placement in the world."""

    clip: Clip
    playhead: float = 0
    pace: float = 1  # rows until the next frame; 0 waits
    placement: Pose | None = None  # moves the whole clip

    def is_animation_at(self, frame: int) -> bool:
        """Whether it is the animation, as Blender plays it from `frame` to the next."""
        is_in_time = self.playhead == frame and self.pace == 1
        return self.clip.is_animation and is_in_time and self.placement is None

    @cached_property
    def row(self) -> int:
        """The row of the clip that is nearest to the playhead."""
        return min(round(self.playhead), len(self.clip) - 1)

    @property
    def animation_row(self) -> float:
        row = min(int(self.playhead), len(self.clip) - 2)
        return float(np.interp(self.playhead, (row, row + 1), self.clip.rows[row : row + 2]))

    @cached_property
    def pose(self) -> Pose:
        """(bodies,) in the world, at the playhead."""
        if self.playhead == self.row:
            return self.placed(self.clip.character.motion[self.row])
        return self.poses(1)[0]

    def poses(self, steps: int, body: int | slice = slice(None)) -> Pose:
        """(steps + 1, ...) in the world, until the next frame."""
        return self.placed(self._sampled(self.clip.motion[:, body], steps))

    def targets(self, steps: int) -> Pose:
        """(steps + 1, bodies then riders) in joint space, until the next frame."""
        if steps not in self._targets:
            targets = self._targets[steps] = self._sampled(self.clip.targets, steps)
            if self.placement is not None:
                targets[:, 0] = self.placed(targets[:, 0])
        return self._targets[steps].copy()

    @cached_property
    def _targets(self) -> dict[int, Pose]:
        return {}

    def ahead(self, frames: int) -> Pose:
        """(rows, bodies) in the world: the next `frames` at full pace, as far as the clip goes."""
        return self.placed(self.clip.character.motion[self.row : self.row + frames])

    def after(self, frames: Array) -> tuple[Pose, Pose]:
        """Its `pose` and its `targets` after so many `frames` at full pace."""
        times = self.playhead + frames
        targets = _at(self.clip.targets, times)
        targets[:, 0] = self.placed(targets[:, 0])
        return self.placed(_at(self.clip.motion, times)), targets

    def placed(self, pose: Pose) -> Pose:
        return pose if self.placement is None else self.placement @ pose

    def moved(self, move: Pose) -> "Course":
        """The same course, carried through the world by `move`."""
        return replace(self, placement=move if self.placement is None else move @ self.placement)

    def next(self) -> "Course":
        """The course on the next frame, back at full pace."""
        return Course(self.clip, self.playhead + self.pace, 1, self.placement)

    def _sampled(self, track: Pose, steps: int) -> Pose:
        if self.pace == 1 and self.playhead == self.row < len(track) - 1:
            return steps_after(track, self.row, steps)
        return _at(track, self.playhead + self.pace * np.arange(steps + 1) / steps)


def _at(track: Pose, times: Array) -> Pose:
    return Pose(at_times(track.position, times), rot.unit(at_times(track.rotation, times)))
