"""Machines on which MuJoCo does not load in Blender. `tools/try_windows.py` has a real one."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from io import StringIO
from multiprocessing import active_children
from pathlib import Path

import bpy
import child_jobs
import numpy as np
import pytest
from shots import floor, person
from threadpoolctl import threadpool_info, threadpool_limits

import sinew
from sinew.addon import solvers
from sinew.addon.processes import pool
from sinew.addon.processes.child import Job
from sinew.addon.processes.cores import cores, one_thread
from sinew.addon.progress import finish
from sinew.addon.ragdoll.maths import memory
from sinew.addon.scene.read.reading import read_shot
from sinew.addon.solvers import loading

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put another package in MuJoCo's place."""

    def install(source):
        (tmp_path / "mujoco.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        loading._tried.cache_clear()

    real = sys.modules.pop("mujoco", None)
    yield install
    sys.modules.pop("mujoco", None)
    sys.modules.update({"mujoco": real} if real else {})
    loading._tried.cache_clear()


@pytest.fixture
def fall(scene):
    armature = person(30)
    armature.sinew.strength = 0
    floor()
    return finish(read_shot(scene, np.inf)).shot


@pytest.fixture
def child(monkeypatch):
    """Bakes go to a child process."""
    monkeypatch.setattr(solvers, "examine", lambda: loading.Verdict(needs_child=True))
    yield
    pool.dismiss()
    assert not active_children()


def in_child(work, *inputs):
    return (yield from pool.share_out([Job(work, inputs)], in_blender=False))[0]


def test_the_version_that_is_asked_for_is_the_bundled_one():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert any(need.startswith(f"mujoco-core=={loading.SERIES}.") for need in needs)


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("import os; os._exit(132)", r"crashes as it loads \(code 132\)"),
        ("raise OSError('no runtime')", r"does not load here \(OSError: no runtime\)"),
        ("__version__ = '4.20.0'", "is version 4.20.0, and Sinew needs 4.2"),
    ],
)
def test_where_it_cannot_run_a_new_scene_uses_blenders_solver(scene, install, source, fault):
    install(source)
    scene.sinew.property_unset("solver")
    person(3)
    assert scene.sinew.solver == "BLENDER"
    assert re.fullmatch(f"Blender's .* because MuJoCo {fault}", sinew.bake().notes[-1].text)
    scene.sinew.solver = "MUJOCO"
    with pytest.raises(sinew.SinewError, match=f"MuJoCo is chosen, but {fault}. Switch the Solver"):
        sinew.bake()


def test_the_child_gives_the_same_take_and_remembers_it(fall, child):
    here = finish(solvers._alone(fall, "MUJOCO"))
    assert memory.same(finish(solvers.simulate(fall, "MUJOCO")), here)
    assert finish(in_child(child_jobs.frames_simulated, fall)) == 0
    memory.forget()
    assert finish(in_child(child_jobs.frames_simulated, fall)) > 20


@pytest.mark.slow
def test_characters_that_never_meet_share_the_cores_and_resume_where_they_were(scene, monkeypatch):
    def take():
        return finish(solvers.simulate(finish(read_shot(scene, np.inf)).shot, "MUJOCO"))

    cast = [person(40, name=f"At {x}", at=(x, 0, 0)) for x in (0, 6, 12, 18)]
    for armature in cast:
        armature.sinew.reflexes = True
        sinew.add_hit(armature, "chest", 3, speed=6)
    floor()
    pool.dismiss()
    on_one = take()
    assert not active_children()
    monkeypatch.setenv("SINEW_CORES", "2")
    with pool.sparing_blender(True):
        assert finish(pool.is_spared())
    memory.forget()
    assert memory.same(take(), on_one)
    assert len({home.process for home in pool._homes.values()}) == 2
    for armature in cast:
        sinew.add_hit(armature, "head", 35)
    resumed = take()
    pool.dismiss()
    memory.forget()
    monkeypatch.setenv("SINEW_CORES", "1")
    assert memory.same(resumed, take()) and not memory.same(resumed, on_one)


@pytest.mark.slow
@pytest.mark.parametrize("python", [None, "", ROOT / "no python"])
def test_the_sidebar_bakes_in_blender_if_no_child_starts(scene, monkeypatch, python):
    person(3)
    pool.dismiss()
    monkeypatch.setattr(sys, "executable", python and str(python))
    monkeypatch.setattr("multiprocessing.spawn._python_exe", python and os.fsencode(python))
    assert loading._fault_apart() is None
    assert finish(sinew.bake_steps(scene, patience=0)).seconds and not active_children()
    pool.dismiss()


@pytest.mark.slow
@pytest.mark.parametrize("source", ["import os; os._exit(132)", "raise OSError('no runtime')"])
def test_children_work_where_mujoco_does_not(scene, install, source):
    scene.sinew.solver = "MUJOCO"
    person(3)
    pool.dismiss()
    install(source)
    with pytest.raises(sinew.SinewError, match=r"MuJoCo is chosen, but (crashes|does not load)"):
        finish(sinew.bake_steps(scene, patience=0))
    with pool.sparing_blender(True):
        assert finish(pool.aside(os.getpid)) != os.getpid()
        endless = pool.aside(child_jobs.endless)
        assert next(share for share in endless if share) == 0.5
        endless.close()
    pool.dismiss()


@pytest.mark.slow
def test_each_job_is_done_once_and_goes_back_to_its_process(tmp_path, monkeypatch):
    monkeypatch.setenv("SINEW_CORES", "2")
    pool.dismiss()
    log, names = tmp_path / "log", "abcdefgh"

    def processes(order, seconds):
        jobs = [Job(child_jobs.noted, (log, name, seconds), name) for name in order]
        return dict(zip(order, finish(pool.share_out(jobs, in_blender=True)), strict=True))

    first = processes(names, 0.5)
    assert len(set(first.values())) == 2 and first["a"] == os.getpid()
    assert processes(names[::-1], 0.01) == first
    assert sorted(log.read_text().split()) == sorted(2 * names)
    pool.dismiss()


def test_the_cores_are_no_more_than_a_containers_quota(monkeypatch):
    monkeypatch.delenv("SINEW_CORES")
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    counter = import_module("loky.backend.context")
    monkeypatch.setattr(os.path, "exists", lambda path: path == "/sys/fs/cgroup/cpu.max")
    monkeypatch.setattr(counter, "open", lambda _: StringIO("300000 100000"), raising=False)
    assert cores() == 3


def test_a_bake_keeps_numpy_to_one_thread():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2):
        with one_thread():
            assert threads() == {1}
        assert threads() == {2}


@pytest.mark.slow
def test_a_run_in_the_child_tells_its_progress_and_is_cancelled(child):
    endless = in_child(child_jobs.endless)
    assert next(share for share in endless if share) == 0.5
    endless.close()
    assert finish(in_child(child_jobs.runs_under_way)) == 0 and len(active_children()) == 1


@pytest.mark.slow
def test_errors_come_back_from_the_child(scene, child):
    person(10)
    bpy.ops.object.effector_add(type="FORCE")
    bpy.context.object.field.strength = 1e9
    with pytest.raises(sinew.SinewError, match=r'diverged at frame .* "Mannequin"'):
        sinew.bake()
    with pytest.raises(sinew.SinewError, match=r"^Too much$"):
        finish(in_child(child_jobs.fail, sinew.SinewError("Too much")))
    with pytest.raises(RuntimeError, match=r"FatalError: No room"):
        finish(in_child(child_jobs.fail_in_mujoco, "No room"))


@pytest.mark.slow
def test_a_child_that_dies_costs_only_that_bake(fall, child):
    with pytest.raises(sinew.SinewError, match="background process stopped"):
        finish(in_child(os._exit, 9))
    assert finish(in_child(child_jobs.frames_simulated, fall)) > 20


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="needs QEMU, from Debian's qemu-user")
@pytest.mark.skipif(
    "OPENBLAS_CORETYPE" in os.environ,
    reason="OPENBLAS_CORETYPE forces kernels on numpy that the emulated processor may lack",
)
def test_a_processor_without_avx_is_spared():
    script = "from sinew.addon.solvers.loading import examine; print(examine().fault)"
    command = ["qemu-x86_64", "-cpu", "Nehalem", sys.executable, "-P", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.stdout == "needs a processor with AVX\n", done.stderr
