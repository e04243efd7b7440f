"""A crowd on several cores, and how long Blender stands still while it works from the sidebar."""

import os
import time
from collections.abc import Generator, Iterator
from multiprocessing import active_children
from pathlib import Path

import bpy
import numpy as np

import sinew
from sinew.addon.apply import Options, apply_steps
from sinew.addon.processes import pool
from sinew.addon.processes.cores import CORES
from sinew.addon.ragdoll.maths import memory
from sinew.addon.scene.curves import write_keys
from sinew.addon.workspace import typed
from sinew.addon.workspace.background import SLICE, RunningBake

from . import scenes

Figures = Iterator[tuple[str, float]]


def cores() -> Figures:
    """Each bake starts its own children."""
    count = len(os.sched_getaffinity(0))
    for characters, frames in ((8, 200), (2, 30)):
        scenes.leaners(frames, characters)
        sinew.bake()
        ratios = []
        for _ in range(3):
            (wall, (alone,)), (shared_wall, shared) = _bake_on(1), _bake_on(count)
            ratios.append((shared_wall / wall, max(shared) / alone, sum(shared) / alone))
        walls, busiest, total = np.median(ratios, axis=0)
        yield f"{characters} characters, {frames} frames, {count} cores / one: wall time", walls
        yield "    CPU time of the busiest process", busiest
        yield f"    CPU time of all {len(shared)}", total


def still() -> Figures:
    """The runner is knocked down, and gets up."""
    armature, scene = scenes.rigify_runner(150), bpy.context.scene
    assert scene
    write_keys(armature, "sinew.strength", [10, 11, 60, 61], [1, 0, 0, 1])
    sinew.bake()
    memory.forget()
    yield from _slices("Rigify, first bake", sinew.bake_steps(scene, SLICE))
    sinew.set_bones(armature, "DEF-forearm.L", looseness=0.5)
    yield from _slices("Rigify, baking again", sinew.bake_steps(scene, SLICE))
    yield from _slices("Rigify, Apply", apply_steps(armature, False, Options()))
    builds = []
    for _ in range(9):
        armature.pose.bones[0].constraints.remove(
            armature.pose.bones[0].constraints.new("COPY_SCALE")
        )
        start = time.process_time()
        scene.view_layers[0].update()
        builds.append(time.process_time() - start)
    yield "Blender rebuilding that scene's dependency graph, ms", 1000 * np.median(builds)


def _slices(name: str, steps: Generator[float, None, object]) -> Figures:
    job, times = RunningBake(typed.context().scene, steps), [time.process_time()]
    while RunningBake.running:
        job.advance()
        times.append(time.process_time())
    spans = 1000 * np.diff(times)
    yield f"{name}: ms of the longest slice", spans.max()
    yield f"    slices over 50 ms, of {len(spans)}", int((spans > 50).sum())


def _bake_on(allowed: int) -> tuple[float, list[float]]:
    """The seconds that a first bake takes, and the CPU seconds of each process."""
    pool.dismiss()
    memory.forget()
    before, os.environ[CORES] = os.environ[CORES], str(allowed)
    wall, cpu = time.perf_counter(), time.process_time()
    sinew.bake()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    os.environ[CORES] = before
    children = [_cpu_seconds(child.pid) for child in active_children()]
    pool.dismiss()
    return wall, [cpu, *children]


def _cpu_seconds(pid: int | None) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
