"""Runs a Shot in MuJoCo, from the first frame on which it differs from the last bake's."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import mujoco

from ...ragdoll.control.pins import pinnable
from ...ragdoll.model.shot import Shot
from ...ragdoll.model.take import Run, Take
from ...ragdoll.run.edits import first_edit, undirected
from ...ragdoll.run.memory import borrowed
from .model import build
from .survey import Survey
from .world import Snapshot, World

_SNAPSHOT_FRAMES = 15


class Rehearsal:
    """What runs share that differ only in their directions, and how the last of them went."""

    def __init__(self, shot: Shot, pinnable: list[list[int]]) -> None:
        with _silenced():
            self.built = build(shot, pinnable, 1 / (shot.fps * shot.steps))
            self.survey = Survey(self.built, shot)
        self.snapshots: dict[int, Snapshot] = {}
        self.last: tuple[Shot, Take] | None = None

    def restore(self, world: World, shot: Shot) -> int:
        """Bring `world` as far as it would repeat the last run, and return that frame."""
        if self.last:
            edit = first_edit(self.last[0], shot)
            self.snapshots = {
                frame: kept for frame, kept in self.snapshots.items() if frame <= edit
            }
        frame = max(self.snapshots, default=0)
        if frame and self.last:
            world.resume(frame, self.snapshots[frame], self.last[1])
        return frame


def run(shot: Shot) -> Run:
    inputs = undirected(shot), [pinnable(character) for character in shot.characters]
    loan = borrowed(Rehearsal, *inputs) if shot.shortcuts else nullcontext(Rehearsal(*inputs))
    with loan as rehearsal:
        world = World(shot, rehearsal.built.copy(), rehearsal.survey)
        saved = start = rehearsal.restore(world, shot)
        try:
            for frame in range(start, shot.frame_count - 1):
                if not world.skips(frame):
                    with _silenced():
                        world.advance(frame)
                    if frame + 1 >= min(saved + _SNAPSHOT_FRAMES, shot.frame_count - 1):
                        rehearsal.snapshots[saved := frame + 1] = world.snapshot()
                    yield frame / shot.frame_count
        finally:  # a run that is cancelled or diverges has still come part of the way
            rehearsal.last = shot, world.take()
        return rehearsal.last[1]


@contextmanager
def _silenced() -> Iterator[None]:
    """Keep MuJoCo from writing a log file. A callback that is left set hangs bpy 4.5 at exit."""
    mujoco.set_mju_user_warning(lambda _message: None)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(None)
