"""What Realism costs, and how that grows with the length of the clip."""

import math
import resource
import time
from collections.abc import Iterator

import bpy

import sinew
from sinew.addon import settings
from sinew.addon.demos import motion, stage
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.progress import finish
from sinew.addon.ragdoll.maths import memory
from sinew.addon.scene.read.reading import read_shot

_FPS, _SHORT, _LONG = 30, 300, 3000


def realism() -> Iterator[tuple[str, float]]:
    (short, small), (long, large) = _cost(_SHORT), _cost(_LONG)
    yield "Realism on a run, CPU seconds / seconds of motion", short / (_SHORT / _FPS)
    yield f"    time at {_LONG:,} frames / {_SHORT}", long / short
    yield f"    Blender's peak memory at {_LONG:,} frames / {_SHORT}", large / small


def _cost(frames: int) -> tuple[float, int]:
    """The CPU seconds that it adds to reading the shot, and the process's peak memory."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    assert scene
    stage.begin(scene, frames)
    stage.add_floor(scene, 700)
    runner = build_mannequin(scene)
    motion.run(runner, frames)
    sinew.setup(runner, reflexes=False)
    seconds = []
    for amount in (0.0, 1.0):
        settings.of(runner).realism, start = amount, time.process_time()
        memory.forget()
        finish(read_shot(scene, math.inf))
        seconds.append(time.process_time() - start)
    return seconds[1] - seconds[0], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
