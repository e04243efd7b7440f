"""Variations on the command line: one file of clips, a contact sheet, and a cluster."""

import os
import re
import shlex
import signal
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import bpy
import lookalikes
import numpy as np
import pytest
from outside import glb_joints_in_three, require_valid_glb
from shots import floor, go_limp, person, play

import sinew
from sinew.addon.cli import main
from sinew.addon.cli.arguments import parser
from sinew.addon.cli.batch import in_rounds
from sinew.addon.cli.planning import plan
from sinew.addon.cli.shots import do
from sinew.addon.files.gltf import document_of


@pytest.fixture
def hero(scene, tmp_path, monkeypatch):
    """In the working folder as `shot.blend`, about to be hit."""
    monkeypatch.chdir(tmp_path)
    hero = person(5)
    floor()
    sinew.add_hit(hero, "chest", 2, speed=6)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    return hero


def run(command):
    """The command's jobs, in this process."""

    def here(jobs):
        return [result for job in jobs for result in do(job, lambda *_: None)]

    with ExitStack() as stack:
        results = in_rounds(plan(vars(parser().parse_args(shlex.split(command)))), here, stack)
    assert [result.error for result in results if result.error] == []
    return results


def clips_in(path):
    return [clip["name"] for clip in document_of(Path(path))["animations"]]


def test_the_command_line_bakes_the_takes_that_the_sidebar_does(hero):
    names = sinew.vary(hero, 2, seed=5)
    sinew.show_take(hero, names[1])
    second = play(hero.sinew.physics_rig).matrices
    run("bake shot.blend --variations 2 --seed 5 --one-file -o takes.blend")
    bpy.ops.wm.open_mainfile(filepath=str(Path("takes.blend").absolute()))
    hero = bpy.data.objects["Mannequin"]
    assert sinew.list_takes(hero) == names and len(bpy.data.scenes) == 1
    assert set(bpy.data.objects) == set(bpy.context.scene.objects) and not bpy.data.libraries
    sinew.show_take(hero, names[1])
    assert np.allclose(play(hero.sinew.physics_rig).matrices, second, atol=1e-6)
    run('takes takes.blend --take "Take 2" -o one.glb')
    assert clips_in("one.glb") == ["Take 2"]


@pytest.mark.slow
def test_all_actions_go_in_one_file_and_variations_each_in_their_own(hero):
    run("bake shot.blend --variations 2 --reflexes -o out/hit.blend")
    assert sorted(os.listdir("out")) == ["hit.Take 1.blend", "hit.Take 2.blend"]
    assert bpy.data.objects["Mannequin"].sinew.reflexes
    bpy.ops.wm.read_homefile(use_empty=True)
    lookalikes.game_pack(actions=2)
    names = sorted(bpy.data.actions.keys())
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("pack.blend").absolute()), copy=True)
    run("bake pack.blend --all-actions --frames 1 5 --one-file -o pack.glb")
    assert clips_in("pack.glb") == names


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--compass", "Add --variations"),
        ("--one-file -o out.bvh", "holds one clip"),
        ("--root-motion", "need an output"),
        ("--sheet out.gif", "neither"),
        ("--variations 2 --one-file -o shot.blend", "is an input"),
        ("--sheet out.png --scheduler tcp://127.0.0.1:1", r'install "dask\[distributed\]"\n'),
    ],
)
def test_options_that_cannot_work_are_refused(options, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "sinew.addon.cli.farm", raising=False)
    assert main(["bake", "shot.blend", *options.split()]) in (1, 2)
    assert re.search(words, capsys.readouterr().err) and not os.listdir()


@pytest.mark.slow
def test_the_manuals_command_makes_eight_deaths_of_an_idle(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[1] / "docs/takes.md").read_text("utf-8")
    command = shlex.split(re.search(r"```sh\n(.*?)```", manual, re.DOTALL)[1].replace("\\\n", ""))
    person(30)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "idle.fbx"), add_leaf_bones=False)
    assert main(command[1:]) == 0
    assert sorted(os.listdir()) == ["deaths.glb", "idle.fbx"]
    assert clips_in("deaths.glb") == [f"Death {number}" for number in range(1, 9)]
    assert len(document_of(Path("deaths.glb"))["skins"]) == 1
    require_valid_glb("deaths.glb")
    played = glb_joints_in_three("deaths.glb", ["root", "hips", "head"]).values()
    root, hips, head = np.array([clip[-1] for clip in played]).swapaxes(0, 1)
    assert np.allclose(root, hips * (1, 1, 0), atol=1e-3) and head[:, 2].max() < 0.5
    assert np.linalg.norm(head[:, None] - head, axis=-1)[np.triu_indices(8, 1)].min() > 0.1


@pytest.mark.slow
def test_a_sheet_and_a_video_show_every_take(hero):
    sinew.vary(hero, 2, compass=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("shot.blend").absolute()), copy=True)
    run("takes shot.blend --sheet takes.png")
    picture = bpy.data.images.load(str(Path("takes.png").absolute()))
    assert picture.size[:] == (6 * 320, 2 * 240)
    second, first = np.reshape(picture.pixels[:], (2, 240, 6, 320, 4))[:, :200, -1]
    assert (np.abs(first - second).max(-1) > 0.1).mean() > 0.005  # below the labels
    run("takes shot.blend --sheet takes.mp4")
    video = bpy.data.movieclips.load(str(Path("takes.mp4").absolute()))
    assert (video.frame_duration, *video.size) == (5, 2 * 320, 240)


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_writes_what_one_machine_does(hero):
    distributed = pytest.importorskip("distributed", reason="install dask[distributed]")
    command = "bake shot.blend --variations 2 --one-file --root-motion -q -o"
    run(f"{command} here.glb")
    here = {"host": "127.0.0.1", "scheduler_port": 0}
    here |= dict.fromkeys(("dashboard_address", "worker_dashboard_address"), "127.0.0.1:0")
    killed, is_over = [], threading.Event()
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **here) as cluster:

        def kill_a_busy_worker():
            while not killed and not is_over.wait(0.1):
                for nanny in cluster.workers.values():
                    if not killed and cluster.scheduler.workers[nanny.worker_address].processing:
                        killed.append(nanny.pid)
                        os.kill(nanny.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        try:
            code = main([*command.split(), "farm.glb", "--scheduler", cluster.scheduler_address])
        finally:
            is_over.set()
            killer.join()
    assert code == 0 and killed
    assert Path("farm.glb").read_bytes() == Path("here.glb").read_bytes()
    assert sorted(os.listdir()) == ["farm.glb", "here.glb", "shot.blend"]


@pytest.mark.slow
def test_a_collapse_varies_without_a_hit(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    go_limp(person(25), 3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    run("bake shot.blend --floor --variations 2 --one-file -o falls.glb")
    first, second = glb_joints_in_three("falls.glb", ["head"]).values()
    assert np.linalg.norm(first[-1] - second[-1]) > 0.2
