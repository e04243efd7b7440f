"""The choice of solver, and what only Blender's own has to look out for."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
import shots
from rehearsing import shot_of_scene
from shots import baked, box, floor, go_limp, inventory, key, person, play, rigid, rod, sheet, wall

import sinew
from sinew.addon import demos
from sinew.addon.progress import finish
from sinew.addon.solvers.abilities import FEATURES, SOLVERS, why_not
from sinew.addon.solvers.bullet.muscles import Muscles
from sinew.addon.solvers.mujoco import stepping

ROOT = Path(__file__).resolve().parents[1]

WITHOUT_MUJOCO = """
import os, sys, sysconfig
import bpy

archive, helpers, saved = sys.argv[1:]
import numpy  # Blender ships it. The environment's other packages must be out of reach.
sys.path[:] = [helpers, *(path for path in sys.path if path != sysconfig.get_path("purelib"))]
bpy.ops.extensions.package_install_files(
    filepath=archive, repo="user_default", enable_on_install=True
)
import shot

shot.build()
assert bpy.context.scene.sinew.solver == "BLENDER"
bpy.ops.sinew.setup(reflexes=False)
bpy.ops.sinew.bake()
assert shot.WALL_Y - 0.01 < shot.farthest() < shot.WALL_Y + 0.5
assert not {"sinew", "mujoco"} & set(sys.modules)

bpy.ops.wm.open_mainfile(filepath=saved)
sinew, own = sys.modules["bl_ext.user_default.sinew"], bpy.context.scene.sinew
try:
    sinew.bake()
except sinew.SinewError as error:
    print(own.solver, error)
own.solver = "BLENDER"
sinew.bake()
print("Baked both", flush=True)
os._exit(0)  # bpy 4.5 can hang at exit
"""


@pytest.fixture
def pendulum(scene):
    scene.sinew.solver = "BLENDER"
    armature = rod(30)
    armature.rotation_euler.x = 1
    sinew.set_bones(armature, "arm", strength=0)
    return armature


def test_the_manual_prints_the_table_of_abilities():
    def cell(solver, name):
        return f"No. {reason}" if (reason := why_not(solver, name)) else "Yes"

    rows = [
        ["Ability", *SOLVERS.values()],
        *([feature.label, *(cell(s, name) for s in SOLVERS)] for name, feature in FEATURES.items()),
    ]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    table = "\n".join([lines[0], "|---|---|---|", *lines[1:]])
    assert f"\n\n{table}\n\n" in (ROOT / "docs" / "solvers.md").read_text(encoding="utf-8"), table


@pytest.mark.parametrize("name", [name for name in FEATURES if why_not("BLENDER", name)])
def test_a_bake_that_needs_more_says_so(pendulum, name):
    if name == "BOUNCE":
        rigid(box((1, 1, 1), (2, 2, 2), "Thing", is_prop=True), restitution=0.5)
    else:
        key(box((1, 1, 1), (2, 2, 2), "Thing"), "scale", {1: (1, 1, 1), 30: (2, 1, 1)})
    before = inventory()
    with pytest.raises(sinew.SinewError, match=f'"Thing".*{FEATURES[name].label}.*to MuJoCo'):
        sinew.bake()
    assert inventory() == before
    assert bpy.context.scene.sinew.solver == "BLENDER"


@pytest.mark.parametrize("is_baked", [False, True])
def test_the_users_world_and_cache_are_untouched(scene, pendulum, is_baked):
    crate = rigid(box((1, 1, 1), (2, 2, 2), is_collider=False))
    rigid(floor(), type="PASSIVE")
    world, cache = scene.rigidbody_world, scene.rigidbody_world.point_cache
    fall = play(crate).heads[:, 0]
    if is_baked:
        with bpy.context.temp_override(point_cache=cache):
            bpy.ops.ptcache.bake_from_cache()

    def state():
        numbers = world.substeps_per_frame, world.solver_iterations, world.time_scale
        return numbers, world.collection.objects.keys(), cache.is_outdated, cache.is_baked

    before = state()
    sinew.bake()
    assert state() == before
    assert (scene.frame_current, world.constraints) == (30, None)
    scene.frame_set(12)  # only a cache can answer a jump
    assert crate.matrix_world.translation.z == pytest.approx(fall[11, 2], abs=1e-5)
    assert fall[0, 2] - fall[11, 2] > 0.3


def simulating(scene):
    """A bake that is stopped in the middle of Blender's simulation."""
    steps = sinew.bake_steps(scene)
    while next(steps) < 0.6:
        pass
    assert len(bpy.data.scenes) == 2
    return steps


def test_a_cancel_leaves_nothing(scene, pendulum):
    before = inventory()
    simulating(scene).close()
    assert inventory() == before
    assert scene.rigidbody_world is None


def test_an_error_leaves_nothing(pendulum, monkeypatch):
    before = inventory()
    monkeypatch.setattr(Muscles, "feel", lambda *_: np.full(2, np.nan))
    with pytest.raises(sinew.SinewError, match=r'diverged.*"Rod"'):
        sinew.bake()
    assert inventory() == before


def test_a_file_saved_meanwhile_holds_nothing_of_it_and_loading_ends_it(scene, pendulum, tmp_path):
    before, path = inventory(), str(tmp_path / "shot.blend")
    steps = simulating(scene)
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert inventory() == before
    with pytest.raises(sinew.SinewError, match="interrupted"):
        next(steps)
    assert inventory() == before


def test_a_fall_repeats_exactly(scene):
    scene.sinew.solver = "BLENDER"
    armature = person(30, "run")
    floor()
    wall(-1.5)
    go_limp(armature, 12)
    first = baked(armature)
    assert first.head("hips")[-1, 2] < 0.6
    assert baked(armature).apart(first).max() == 0


@pytest.mark.slow
def test_no_depth_is_reported_for_a_body_that_lies_on_steps(scene):
    scene.sinew.solver = "BLENDER"
    armature = person(70)
    sheet([(-2, 0), *((0.1 + 0.24 * (i // 2), -0.19 * ((i + 1) // 2)) for i in range(24))])
    go_limp(armature, 3)
    sinew.add_hit(armature, "chest", 3, (0, 1, 0), speed=6)
    assert sinew.bake().penetration.value < 0.015
    assert play(armature.sinew.physics_rig).head("hips")[-1, 2] < 0


@pytest.mark.slow
def test_a_chain_curls_to_its_limits_as_with_mujoco(scene):
    demos.build("chain", scene)
    chain = scene.objects["Chain"]
    expected = play(chain.sinew.physics_rig)
    scene.sinew.solver = "BLENDER"
    apart = baked(chain).apart(expected)
    assert apart[60:90].max() < 0.01
    assert apart.max() < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wall", "ceiling", "vehicle"])
def test_a_demo_bakes(scene, name):
    scene.sinew.solver = "BLENDER"
    report = demos.build(name, scene)
    assert not report.warnings
    assert report.departure.value > 0.1
    assert not report.penetration or report.penetration.value < 0.01


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs the Git repository")
def test_the_repositorys_zip_installs_and_bakes_without_mujoco(scene, tmp_path):
    archive, saved, profile = tmp_path / "sinew.zip", tmp_path / "mujoco.blend", tmp_path / "home"
    subprocess.run(["git", "archive", "--output", archive, "HEAD"], cwd=ROOT, check=True)
    person(5)
    bpy.ops.wm.save_as_mainfile(filepath=str(saved), copy=True)
    profile.mkdir()
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_MUJOCO, archive, ROOT / "tests" / "real_blender", saved],
        env=os.environ | {"BLENDER_USER_RESOURCES": str(profile), "PYTHONPATH": ""},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert "Baked both" in done.stdout, done.stdout + done.stderr
    assert "MUJOCO MuJoCo is chosen, but is not installed. Switch the Solver" in done.stdout


def test_mujoco_takes_more_memory_rather_than_drop_contacts(scene, monkeypatch):
    armature = person(6)
    armature.sinew.strength = 0
    # Just too few triangles to be coarsened.
    shots.sheet([(y, 0) for y in np.linspace(0.3, -0.3, 40)], half_width=0.3, columns=38)
    expected = shots.baked(armature).matrices
    monkeypatch.setattr(stepping, "_ROOMS", (0.004, 2))
    assert (shots.baked(armature).matrices == expected).all()
    monkeypatch.setattr(stepping, "_ROOMS", (0.004,))
    with pytest.raises(sinew.SinewError, match=r'"Mannequin" and "Sheet" make too many contacts'):
        sinew.bake()


def test_a_shape_that_mujoco_refuses_is_named(scene):
    shots.go_limp(person(4), 2)
    shots.box((-1, -1, -1), (1, 1, 0), "Slab")
    shot = shot_of_scene()
    flat = replace(shot.colliders[0], vertices=np.zeros((1, 8, 3)) + np.arange(8)[:, None])
    with pytest.raises(sinew.SinewError, match='"Slab"'):
        finish(stepping.run(replace(shot, colliders=(flat,))))
