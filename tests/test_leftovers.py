"""However a write or the command ends, the old file is whole and nothing else is left."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import bpy
import lookalikes
import pytest
from test_cli import run, save

import sinew
from sinew import SinewError
from sinew.addon.atomic import replacing

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and links")

# Holds the worker between writing its draft and putting that in place. The pipe closes with it.
STALL = """
import bpy, os, time
def stall(*_):
    with open("../pipe", "w") as pipe:
        print(os.getpid(), file=pipe, flush=True)
        time.sleep(120)
bpy.app.handlers.save_post.append(stall)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("whom", "number", "code", "words"),
    [
        ("command", "SIGTERM", 143, ""),
        ("group", "SIGKILL", -9, ""),
        ("group", "SIGINT", 130, ""),
        ("worker", "SIGKILL", 1, "Something else ended it"),
    ],
)
def test_a_stopped_command_leaves_nothing(scene, tmp_path, whom, number, code, words):
    folder, temporary = tmp_path / "shots", tmp_path / "temporary"
    folder.mkdir(), temporary.mkdir(), os.mkfifo(tmp_path / "pipe")
    scene.frame_end = 3
    lookalikes.chain(2)
    script = bpy.data.texts.new("stall.py")
    script.write(STALL)
    script.use_module = True
    save(folder / "shot.blend")
    before = (folder / "shot.blend").read_bytes()
    arguments = ["bake", "shot.blend", "-q", "--overwrite-input", "--run-scripts"]
    with (
        open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe,
        subprocess.Popen(
            [sys.executable, "-m", "sinew.addon.cli", *arguments],
            cwd=folder,
            env=os.environ | {"TMPDIR": str(temporary)},
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as command,
    ):
        while not (worker := pipe.readline()):
            assert command.poll() is None, command.stderr.read()
            time.sleep(0.05)
        assert len(os.listdir(folder)) == 2
        targets = {"command": command.pid, "group": -command.pid, "worker": int(worker)}
        os.kill(targets[whom], signal.Signals[number])
        os.set_blocking(pipe.fileno(), True)
        pipe.read()
        printed = command.stderr.read()
    assert command.returncode == code and (words in printed if words else not printed)
    assert os.listdir(folder) == ["shot.blend"] and not os.listdir(temporary)
    assert (folder / "shot.blend").read_bytes() == before


def test_drafts_in_one_folder_do_not_meet(tmp_path):
    with replacing(tmp_path / "a.txt") as first, replacing(tmp_path / "b.txt") as second:
        first.write_text("a")
        second.write_text("b")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "a.txt": "a",
        "b.txt": "b",
    }


def test_a_link_stays_and_its_target_is_replaced(scene, tmp_path):
    scene.frame_end, real, link = 3, tmp_path / "store" / "v1.blend", tmp_path / "shot.blend"
    lookalikes.chain(2)
    image = bpy.data.images.new("skin", 2, 2)
    image.source, image.filepath, image.use_fake_user = "FILE", "//skin.png", True
    real.parent.mkdir()
    save(real)
    link.symlink_to(Path("store", "v1.blend"))
    assert not run(link, "--overwrite-input")[0].error
    bpy.ops.wm.open_mainfile(filepath=str(real))
    assert link.is_symlink() and bpy.data.objects["Chain"].sinew.physics_rig
    assert bpy.data.images["skin"].filepath == "//skin.png"
    assert os.listdir(real.parent) == ["v1.blend"]


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SinewError, match="not a plain file"), replacing(tmp_path / "pipe"):
        pass


def test_a_forbidden_folder_is_tried_once(tmp_path, monkeypatch):
    """Windows says of such a folder that it is writable, and then refuses each file."""
    tried = []

    def refuse(path, *_):
        tried.append(path)
        assert len(tried) < 100
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as windows:
        windows.setattr(os, "open", refuse)
        windows.setattr("tempfile._os", SimpleNamespace(**vars(os) | {"name": "nt"}))
        with pytest.raises(SinewError, match="Access is denied"), replacing(tmp_path / "out.glb"):
            pass
    assert len(tried) == 1


@pytest.mark.parametrize("text", ["notes", '{"format": "sinew-preset"}', "[1]", '{"shots'])
def test_a_report_replaces_only_a_report(tmp_path, text):
    (path := tmp_path / "r.json").write_text(text)
    with pytest.raises(SinewError, match="another kind of file"):
        run("absent.blend", "--report", path)
    for harmless in ("", '{"shots": []}'):
        path.write_text(harmless)
        assert "no file" in run("absent.blend", "--report", path)[0].error


def test_no_write_replaces_a_file_of_another_kind(scene, tmp_path):
    scene.frame_end, shot = 3, tmp_path / "shot.blend"
    sinew.setup(armature := lookalikes.chain(2))
    save(shot), save(tmp_path / "other.blend")
    before = shot.read_bytes()
    with pytest.raises(SinewError, match=r"would replace a \.blend"):
        sinew.save_preset(armature, shot)
    (tmp_path / "link.glb").symlink_to(shot)
    (result,) = run(tmp_path / "other.blend", "-o", tmp_path / "link.glb")
    assert "would replace a .blend" in result.error
    assert shot.read_bytes() == before and len(os.listdir(tmp_path)) == 3


@pytest.mark.parametrize("kind", ["blend", "glb", "fbx", "bvh"])
def test_a_replaced_file_keeps_its_mode(scene, tmp_path, kind):
    scene.frame_end, out = 3, tmp_path / f"out.{kind}"
    lookalikes.chain(2)
    save(tmp_path / "shot.blend")
    out.touch(0o600)
    assert not run(tmp_path / "shot.blend", "-o", out)[0].error
    assert out.stat().st_size and out.stat().st_mode & 0o777 == 0o600
