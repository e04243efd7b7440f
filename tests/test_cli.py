"""The command line. Most tests do a worker's job in this process, which is quicker."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import bpy
import lookalikes
import pytest
from playback import gap, joints, keys, skin
from shots import wall

import sinew
from sinew.addon import demos, presets
from sinew.addon.cli import main, worker, workers
from sinew.addon.cli.arguments import parser
from sinew.addon.cli.console import Console
from sinew.addon.cli.planning import plan
from sinew.addon.cli.shots import do
from sinew.addon.scene.curves import write_keys


@pytest.fixture
def folder(scene, tmp_path, monkeypatch):
    """The working folder, with `shot.blend`: a walker that is not set up, and a plain wall."""
    monkeypatch.chdir(tmp_path)
    scene.frame_end = 24
    lookalikes.humanoid()
    wall(-0.6).sinew.is_collider = False
    save("shot.blend")
    return tmp_path


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()), copy=True)


def run(*arguments):
    jobs = plan(vars(parser().parse_args(["bake", *map(str, arguments)])))
    return [result for job in jobs for result in do(job, lambda *_: None)]


def opened(name):
    bpy.ops.wm.open_mainfile(filepath=str(Path(name).absolute()))
    return bpy.data.objects["Human"]


@pytest.mark.slow
def test_a_batch_goes_on_after_a_bad_file(folder, capsys):
    odd = "镜头 [1] <&> 'a'.blend"
    shutil.copy("shot.blend", odd)
    Path("cut.blend").write_bytes(Path("shot.blend").read_bytes()[:9000])
    inputs = ["cut.blend", "shot.blend", odd]
    code = main(["bake", *inputs, "-o", "out", "--collider", "Wall", "--report", "r.json", "-j2"])
    printed = capsys.readouterr()
    assert code == 1 and "2 of 3" in printed.out and "shot.blend: baking 50%" in printed.err
    (complaint,) = [line for line in printed.err.splitlines() if "%" not in line]
    assert complaint.startswith('Error: Cannot read "cut.blend"')
    assert sorted(os.listdir("out")) == sorted(inputs[1:])
    shots = json.loads(Path("r.json").read_text("utf-8"))["shots"]
    assert [shot["status"] for shot in shots] == ["failed", "done", "done"]
    assert shots[2]["input"] == odd and shots[2]["first_contact"]["frame"] > 1
    assert skin(opened(Path("out", odd)).sinew.physics_rig)[..., 1].min() > -0.61


@pytest.mark.slow
def test_going_too_deep_fails_but_is_written(folder, capsys):
    armature = bpy.data.objects["Human"]
    sinew.setup(armature, reflexes=False)
    armature.pose.bones["hips"].sinew.mode = "KEYFRAMED"
    save("shot.blend")
    arguments = ["shot.blend", "--collider", "Wall", "--max-penetration"]
    assert run(*arguments, "1000")[0].status == 0
    assert main(["bake", "-q", *arguments, "10"]) == 3
    assert "over the limit of 10 mm" in capsys.readouterr().err
    assert Path("shot.baked.blend").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("bake shot.blend -o shot.blend", "--overwrite-input"),
        ("bake shot.blend -o .", "--overwrite-input"),
        ("bake shot.blend --report shot.blend", "would overwrite"),
        ("bake --report shot.blend other.blend", "report is JSON"),
        ("bake shot.blend --report new.glb", "report is JSON"),
        ("bake shot.blend a/shot.blend -o out", "both be written"),
        ("bake shot.blend -o out.usd", "one of: .blend"),
        ("bake shot.blend -o out.glb --apply", "needs a .blend"),
        ("bake shot.blend --frames 9 1", "run forward"),
        ("bake shot.blend --floor nan", "not a number"),
        ("demo walls", "wall"),
    ],
)
def test_a_wrong_command_gets_one_line(folder, capsys, arguments, words):
    before = Path("shot.blend").read_bytes()
    assert main(arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert os.listdir() == ["shot.blend"] and Path("shot.blend").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.glb", "no file"),
        ("shot.blend --armature Cat", 'Choose from "Human"'),
        ("shot.blend --action Run", 'Choose from "Walk"'),
        ("shot.blend --collider Door", '"Wall"'),
        ("shot.blend --preset absent.json", "absent.json"),
        ("shot.blend -o shot.blend/out.glb", "Cannot write"),
    ],
)
def test_a_job_that_cannot_be_done_says_why(folder, arguments, words):
    (result,) = run(*arguments.split())
    assert result.status == 1 and words in result.error and "\n" not in result.error
    assert os.listdir() == ["shot.blend"]


@pytest.mark.parametrize("kind", ["glb", "fbx", "bvh"])
def test_a_truncated_file(folder, kind):
    run("shot.blend", "-o", f"whole.{kind}")
    whole = Path(f"whole.{kind}").read_bytes()
    for share in (0, 0.02, 0.6, 0.9):
        Path(f"cut.{kind}").write_bytes(whole[: int(share * len(whole))])
        (result,) = run(f"cut.{kind}")
        assert result.error.startswith(f'Cannot read "cut.{kind}"')
        assert "\n" not in result.error and "Traceback" not in result.error


def test_the_version_is_that_of_the_package(capsys):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"sinew {project['project']['version']}\n"


def test_a_file_without_an_armature(folder, shared_rigs):
    (result,) = run(shared_rigs / "kenney_character.glb", "-o", "out.glb")
    assert "kenney_character.glb" in result.error and "no armature" in result.error


def test_a_missing_library(folder):
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(folder / "shot.blend"), link=True) as (_, wanted):
        wanted.objects = ["Human"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    save("linking.blend")
    Path("shot.blend").unlink()
    assert 'shot.blend", which is missing' in run("linking.blend")[0].error


def test_too_many_frames_are_refused(folder):
    assert "limit" in run("shot.blend", "--frames", 1, 1_000_000)[0].error


def test_too_long_a_capture_is_refused_unread(folder):
    Path("long.bvh").write_text("HIERARCHY\nMOTION\nFrames: 900000\nFrame Time: 0.01\n")
    assert "900,000 frames, and the limit is" in run("long.bvh")[0].error


def test_too_heavy_a_collider_is_refused_before_it_is_evaluated(folder):
    armature, heavy = bpy.data.objects["Human"], bpy.data.objects["Wall"]
    sinew.setup(armature, reflexes=False)
    heavy.sinew.is_collider = True
    for _ in range(2):
        heavy.modifiers.new("Array", "ARRAY").count = 1000
    with pytest.raises(sinew.SinewError, match='"Wall" has 12,000,000 triangles'):
        sinew.bake(bpy.context.scene)


def test_too_many_bodies_are_refused(scene):
    armature = lookalikes.chain(301)
    armature.sinew.is_character = True
    for bone in armature.pose.bones:
        bone.sinew.is_body = True
    with pytest.raises(sinew.SinewError, match='"Chain" has 301 bodies'):
        sinew.bake(scene)


def test_a_failed_write_leaves_the_old_file(folder, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    Path("out.bvh").write_text("old")
    monkeypatch.setattr("sinew.addon.files.bvh.text_of", full)
    assert "No space left" in run("shot.blend", "-o", "out.bvh")[0].error
    assert sorted(os.listdir()) == ["out.bvh", "shot.blend"]
    assert Path("out.bvh").read_text() == "old"


def test_preset_frames_floor_and_apply_over_the_input(folder):
    armature = bpy.data.objects["Human"]
    sinew.setup(armature, reflexes=False)
    armature.sinew.strength = 0
    presets.save_preset(armature, "limp.json")
    options = ["--preset", "limp.json", "--frames", 2, 50, "--floor", -0.5, "--apply"]
    assert run("shot.blend", "--overwrite-input", *options)[0].output == "shot.blend"
    armature = opened("shot.blend")
    own = bpy.context.scene.sinew
    assert (own.frames, own.frame_start, own.frame_end) == ("CUSTOM", 2, 50)
    # The frame before the range has the animation's keys.
    assert armature.sinew.physics_rig.animation_data.action.frame_range[:] == (1, 50)
    assert skin(armature, [50])[..., 2].min() == pytest.approx(-0.5, abs=0.015)


@pytest.mark.slow
def test_applied_keys_share_their_frames(folder):
    def keyed_frames(out, *flags):
        run("shot.blend", "--collider", "Wall", "--apply", "--tolerance", 10, *flags, "-o", out)
        times = ([time for time, _ in curve] for curve in keys(opened(out)).values())
        return {tuple(each) for each in times if 1 < len(each) < 24}

    assert len(keyed_frames("scattered.blend")) > 1
    assert len(keyed_frames("shared.blend", "--shared-frames")) == 1
    with pytest.raises(sinew.SinewError, match="Add --tolerance"):
        run("shot.blend", "--apply", "--shared-frames", "-o", "never.blend")


@pytest.mark.slow
def test_constraints_are_overridden_where_they_hold_a_bone(folder):
    armature = bpy.data.objects["Human"]
    limit = armature.pose.bones["head"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x = limit.use_limit_y = limit.use_limit_z = True
    limit.owner_space = "LOCAL"
    sinew.setup(armature, reflexes=False)
    sinew.add_hit(armature, "head", 3)
    save("shot.blend")
    for flags, is_reached in (([], False), (["--override-constraints"], True)):
        run("shot.blend", "--frames", 1, 8, "--apply", *flags, "-o", f"{is_reached}.blend")
        armature, frames = opened(f"{is_reached}.blend"), range(1, 9)
        miss = gap(skin(armature, frames), skin(armature.sinew.physics_rig, frames))
        assert (miss < 0.005) == is_reached
    with pytest.raises(sinew.SinewError, match="Add --apply"):
        run("shot.blend", "--override-constraints", "-o", "never.blend")


@pytest.mark.slow
@pytest.mark.parametrize(("files", "at_once", "share"), [(1, 4, 4), (3, 7, 2), (3, 2, 1)])
def test_the_workers_divide_the_cores(folder, monkeypatch, files, at_once, share):
    script = "from sinew.addon.processes.cores import cores; print(cores())"
    monkeypatch.setattr(
        workers, "_launch", lambda: ([sys.executable, "-Pc", script], {**os.environ})
    )
    console, said = Console(quiet=True), []
    monkeypatch.setattr(console, "noise", said.append)
    jobs = plan(vars(parser().parse_args(["bake", "shot.blend", "-o", "out.blend"]))) * files
    workers.run_jobs(jobs, at_once, console)
    assert said == [f"{share}\n"] * files


def test_a_collider_from_a_file(folder):
    path = str(folder / "set.obj")
    bpy.data.objects["Wall"].select_set(True)
    bpy.ops.wm.obj_export(filepath=path, export_selected_objects=True, export_materials=False)
    run("shot.blend", "--collider", "set.obj", "-o", "out.blend")
    assert skin(opened("out.blend").sinew.physics_rig)[..., 1].min() > -0.61


def test_each_action_goes_to_a_file_of_its_own(folder):
    armature = bpy.data.objects["Human"]
    armature.animation_data.action.use_fake_user = True
    armature.animation_data.action = None
    write_keys(armature, 'pose.bones["hips"].location', [-3, 8], [(0, 0, 0), (1, 0, 0)])
    armature.animation_data.action.name = "../Side|step"
    armature.animation_data.action.use_fake_user = True
    armature.animation_data.action = bpy.data.actions["Walk"]
    save("shot.blend")
    results = run("shot.blend", "--all-actions", "-o", "out/{name}@{action}.bvh")
    assert [result.error for result in results] == ["", ""]
    assert sorted(os.listdir("out")) == ["shot@Walk.bvh", "shot@_Side_step.bvh"]
    rows = Path("out/shot@_Side_step.bvh").read_text().partition("Frame Time")[2].splitlines()[1:]
    assert len(rows) == 12 and float(rows[-1].split()[0]) == pytest.approx(1, abs=0.002)
    assert max(abs(float(angle)) for angle in rows[0].split()[3:]) < 0.1  # nothing of the walk


@pytest.mark.slow
def test_embedded_scripts_run_only_when_asked(folder):
    script = bpy.data.texts.new("rig.py")
    script.write("import bpy\nopen('ran', 'w').close()\nbpy.app.driver_namespace['up'] = lambda: 2")
    script.use_module = True
    bpy.data.objects["Human"].driver_add("location", 2).driver.expression = "up()"
    save("shot.blend")
    assert main(["bake", "shot.blend", "-q", "--report", "r.json"]) == 0
    assert not Path("ran").exists() and "--run-scripts" in Path("r.json").read_text()
    assert main(["bake", "shot.blend", "-q", "--report", "r.json", "--run-scripts"]) == 0
    assert Path("ran").exists() and "--run-scripts" not in Path("r.json").read_text()
    assert joints(opened("shot.baked.blend").sinew.physics_rig)[..., 2].min() > 1.9


def test_a_file_with_only_an_aircraft(scene, tmp_path):
    scene.frame_end = 20
    jet, target = (bpy.data.objects.new(name, None) for name in ("Jet", "Target"))
    for item in (jet, target):
        scene.collection.objects.link(item)
    target.location = (30, 300, 0)
    sinew.make_aircraft(jet, [target])
    save(tmp_path / "jet.blend")
    for kind in ("glb", "blend"):
        assert not run(tmp_path / "jet.blend", "--format", kind)[0].error
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "jet.baked.blend"))
    bpy.context.scene.frame_set(20)
    assert bpy.data.objects["Jet"].matrix_world.to_euler().z == pytest.approx(-0.1, abs=0.02)


def test_a_missing_system_library_is_named_with_its_package(tmp_path):
    lacking = "libXi.so.6: cannot open shared object file: No such file or directory"
    assert "libXi.so.6, from the package libxi6" in worker.advice(ImportError(lacking))
    (tmp_path / "bpy.py").write_text(f"raise ImportError({lacking!r})")
    paths = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(
        [sys.executable, "-m", "sinew.addon.cli", "demo", "wall"],
        env=os.environ | {"PYTHONPATH": paths},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 4 and "apt-get install" in line


@pytest.mark.slow
def test_a_demo_is_saved_and_reported(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["demo", "wall"]) == 0
    assert "First contact" in capsys.readouterr().out
    assert os.listdir() == ["wall.blend"]


@pytest.mark.slow
def test_a_demo_is_rendered_beside_its_file(scene, tmp_path, monkeypatch):
    def shortened(name, scene, build=demos.build):
        report = build(name, scene)
        scene.frame_end, scene.render.resolution_percentage = scene.frame_start + 1, 20
        return report

    monkeypatch.setattr(demos, "build", shortened)
    arguments = ["demo", "chain", "-o", str(tmp_path / "links.blend"), "--render"]
    told = []
    (result,) = do(*plan(vars(parser().parse_args(arguments))), lambda *step: told.append(step))
    assert not result.error and told[-1] == ("rendering", 1)
    assert sorted(os.listdir(tmp_path)) == ["links.blend", "links.mp4"]


def test_a_command_that_is_run_on_its_output_adds_nothing_twice(folder):
    bpy.data.objects["Wall"].select_set(True)
    bpy.ops.wm.obj_export(filepath=str(folder / "set.obj"), export_selected_objects=True)
    options = "--frames 1 3 --floor --collider set.obj --blast 9 9 0 2 --hold hand.L Wall 2 --hit"
    assert not run("shot.blend", "--overwrite-input", *options.split(), 2)[0].error
    names = bpy.data.objects.keys()
    assert not run("shot.blend", "--overwrite-input", *options.split(), 3)[0].error
    assert bpy.data.objects.keys() == names and bpy.data.objects["Hit"].sinew.hit.speed == 3


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", (True, True)),
        ("--no-reflexes", (False, False)),
        ("--no-reflexes --knock-down", (False, True)),
    ],
)
def test_a_new_character_has_the_sidebars_reflexes(folder, flags, expected):
    run("shot.blend", "--frames", 1, 2, *flags.split())
    own = bpy.data.objects["Human"].sinew
    assert (own.reflexes, own.knock_down) == expected
    if "--knock-down" in flags:
        assert (own.knock_down_speed, own.down_time) == (1, 0)


@pytest.mark.slow
def test_a_hit_comes_from_the_front_of_a_stocky_character(folder, shared_rigs):
    options = ["--action", "Idle", "--frames", 0, 8, "--hit", 3, "-o", "out.blend"]
    assert not run(shared_rigs / "kaykit_Barbarian.glb", *options)[0].error
    assert bpy.data.objects["Hit"].matrix_world.col[2].normalized().y > 0.9  # it faces -Y
