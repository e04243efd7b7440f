"""Measure Sinew's speed, as ratios of CPU times that are all taken in one run.

python -m benchmarks [WORK ...]
"""

import argparse
import ctypes
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

import sinew
from sinew.addon.processes.cores import CORES
from sinew.addon.ragdoll.maths import memory

from . import applying, editing, reactions, realism, scenes, simulating, waiting

REPEATS = 5
Figures = Iterator[tuple[str, float]]  # what, and how much


def stages() -> Figures:
    runner = scenes.runner()
    total = _first_bake()
    memory.forget()
    seconds = sinew.bake().seconds
    memory.forget()
    solving = editing.in_mujoco(sinew.bake)
    runner.sinew.reflexes = False
    without = _first_bake()
    plain = _nla_bake(runner)
    for name, spent in seconds.items():
        yield f"Mannequin, {name} / nla.bake", total * spent / sum(seconds.values()) / plain
    yield "Mannequin, first bake / nla.bake", total / plain
    yield "    of which inside MuJoCo", solving / plain
    yield "    without reflexes", without / plain


def again() -> Figures:
    walker, scene = scenes.leaners(), bpy.context.scene
    duration = scene.frame_end / scenes.FPS  # type: ignore[union-attr]
    sinew.set_bones(walker, "head", frame=199, strength=1.0)
    sinew.set_bones(walker, "head", frame=200, strength=0.9)
    edits: dict[str, Callable[[float], object]] = {
        "a bone's Looseness": lambda x: sinew.set_bones(walker, "forearm.L", looseness=x),
        "a key at 2/3 of the shot": lambda x: sinew.set_bones(walker, "head", 200, strength=x),
        "a bone's Blend": lambda x: sinew.set_bones(walker, "hand.L", blend=x),
    }
    for name, edit in edits.items():
        pairs = []
        for turn in range(REPEATS):
            first = _first_bake(repeats=1)
            edit(0.3 + turn / 10)
            pairs.append((_cpu_seconds(sinew.bake), first))
        ratio = statistics.median(second / first for second, first in pairs)
        yield f"Again after changing {name} / first bake", ratio
        yield "    times faster than real time", duration / min(pairs)[0]
    walker.sinew.reflexes, spent = False, []
    for turn in range(REPEATS):
        edits["a bone's Looseness"](0.3 + turn / 10)
        spent.append(_cpu_seconds(sinew.bake))
    yield "Looseness, without reflexes: times faster than real time", duration / min(spent)


def solvers() -> Figures:
    scenes.leaners()
    mujoco = _first_bake()
    bpy.context.scene.sinew.solver = "BLENDER"  # type: ignore[union-attr]
    yield "Blender's solver / MuJoCo", _first_bake(repeats=2) / mujoco


def growth() -> Figures:
    for name, small, large in (
        ("frames", (300, 1), (3000, 1)),
        ("characters", (300, 2), (300, 20)),
    ):
        (seconds, megabytes), (more_seconds, more_megabytes) = map(_in_a_process, (small, large))
        yield f"10 times the {name}: time", more_seconds / seconds
        yield "    added memory", more_megabytes / megabytes
        yield "    added memory, MB", more_megabytes


def large_set() -> Figures:
    scenes.in_a_set(3_200)
    corner = _first_bake()
    scenes.in_a_set(500_000)
    yield "500,000 triangles / their corner alone", _first_bake() / corner


def large_rigs() -> Figures:
    runner = scenes.dense_runner(200_000)
    yield "200,000-vertex skin / nla.bake", _first_bake(repeats=2) / _nla_bake(runner)
    runner = scenes.rigify_runner()
    yield "Rigify / nla.bake", _first_bake(repeats=2) / _nla_bake(runner)


def dense() -> Figures:
    return simulating.dense(_first_bake)


def pile() -> Figures:
    return simulating.pile(_first_bake)


def apply() -> Figures:
    return applying.figures(_nla_bake)


def edit() -> Figures:
    return editing.figures(_nla_bake)


WORKS: dict[str, Callable[[], Figures]] = {
    work.__name__: work for work in (stages, again, solvers, growth, large_set, large_rigs, apply)
}
WORKS |= {"edit": edit, "dense": dense, "pile": pile, "realism": realism.realism}
WORKS |= {"cores": waiting.cores, "still": waiting.still, "reactions": reactions.figures}


def main() -> None:
    import addon_utils  # on the path only once bpy is imported

    parser = argparse.ArgumentParser(description="Measure Sinew's speed.")
    parser.add_argument("works", nargs="*", help=f"default: all of {', '.join(WORKS)}")
    parser.add_argument("--size", nargs=2, type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    os.environ[CORES] = "1"  # or the CPU time of this process would not be all
    addon_utils.enable("sinew", default_set=True)
    if arguments.size:
        print(*_time_and_memory(*arguments.size))
        return
    for name in arguments.works or WORKS:
        for what, value in WORKS[name]():
            print(f"{what:<62}{value:8.2f}", flush=True)


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _first_bake(repeats: int = REPEATS) -> float:
    """The quickest of several, each with nothing kept from the one before."""
    seconds = []
    for _ in range(repeats):
        memory.forget()
        seconds.append(_cpu_seconds(sinew.bake))
    return min(seconds)


def _nla_bake(armature: Any) -> float:
    """Blender's own bake of every bone, with no physics. It replaces the animation."""
    context: Any = bpy.context
    sinew.clear(armature)
    for obj in context.view_layer.objects:
        obj.select_set(obj == armature)
    context.view_layer.objects.active = armature
    frames = {"frame_start": context.scene.frame_start, "frame_end": context.scene.frame_end}
    options = {"only_selected": False, "visual_keying": True, "bake_types": {"POSE"}}
    return _cpu_seconds(lambda: bpy.ops.nla.bake(**frames, **options))  # type: ignore[arg-type]


def _in_a_process(size: tuple[int, int]) -> list[float]:
    """A process that has baked before would find freed memory to use."""
    command = [sys.executable, "-m", "benchmarks", "--size", *map(str, size)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [float(word) for word in output.splitlines()[-1].split()]


def _time_and_memory(frames: int, count: int) -> tuple[float, float]:
    scenes.leaners(frames=2)
    sinew.bake()  # loads the solver
    scenes.leaners(frames, count)
    ctypes.CDLL(None).malloc_trim(0)  # or the bake would use what building the scene has freed
    Path("/proc/self/clear_refs").write_text("5")  # Linux starts its peak anew
    before, seconds = _peak_megabytes(), _first_bake(repeats=1)
    return seconds, _peak_megabytes() - before


def _peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    main()
