"""Machines on which MuJoCo does not load in Blender. `tools/try_windows.py` has a real one."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from multiprocessing import active_children
from pathlib import Path

import bpy
import errands
import numpy as np
import pytest
from shots import floor, person

import sinew
from sinew.addon import solvers
from sinew.addon.processes import pool
from sinew.addon.processes.child import Errand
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
    return (yield from pool.share_out([Errand(work, inputs)], in_blender=False))[0]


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
    assert finish(in_child(errands.frames_simulated, fall)) == 0
    memory.forget()
    assert finish(in_child(errands.frames_simulated, fall)) > 20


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
    assert len(set(pool._homes.values())) == 2
    for armature in cast:
        sinew.add_hit(armature, "head", 35)
    resumed = take()
    pool.dismiss()
    memory.forget()
    monkeypatch.setenv("SINEW_CORES", "1")
    assert memory.same(resumed, take()) and not memory.same(resumed, on_one)


@pytest.mark.slow
def test_the_sidebar_bakes_in_blender_if_no_child_starts(scene, monkeypatch):
    person(3)
    pool.dismiss()
    monkeypatch.setattr("multiprocessing.spawn._python_exe", os.fsencode(ROOT / "no python"))
    assert finish(sinew.bake_steps(scene, patience=0)).seconds and not active_children()


@pytest.mark.slow
def test_a_run_in_the_child_tells_its_progress_and_is_cancelled(child):
    endless = in_child(errands.endless)
    assert next(share for share in endless if share) == 0.5
    endless.close()
    assert finish(in_child(errands.runs_under_way)) == 0 and len(active_children()) == 1


@pytest.mark.slow
def test_errors_come_back_from_the_child(scene, child):
    person(10)
    bpy.ops.object.effector_add(type="FORCE")
    bpy.context.object.field.strength = 1e9
    with pytest.raises(sinew.SinewError, match=r'diverged at frame .* "Mannequin"'):
        sinew.bake()
    with pytest.raises(sinew.SinewError, match=r"^Too much$"):
        finish(in_child(errands.fail, sinew.SinewError("Too much")))
    with pytest.raises(RuntimeError, match=r"FatalError: No room"):
        finish(in_child(errands.fail_in_mujoco, "No room"))


@pytest.mark.slow
def test_a_child_that_dies_costs_only_that_bake(fall, child):
    with pytest.raises(sinew.SinewError, match="MuJoCo's process stopped"):
        finish(in_child(os._exit, 9))
    assert finish(in_child(errands.frames_simulated, fall)) > 20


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
