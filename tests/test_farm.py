"""`--scheduler`, on a cluster of this machine's own: stopped, broken, and run by another user."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
import lookalikes
import pytest
from test_cli import save
from test_leftovers import STALL

from sinew.addon.cli import main
from sinew.addon.files.gltf import document_of

pytest.importorskip("distributed", reason="install dask[distributed]")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs signals")]


@contextmanager
def running(*arguments, launcher=(), **more):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*launcher, sys.executable, "-P", *arguments], **quiet | more) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def cluster(scene, monkeypatch):
    """A scheduler, and `shot.blend` in a working folder that every user may write in."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "shots")
        folder.mkdir(), folder.chmod(0o1777), folder.parent.chmod(0o777)
        monkeypatch.chdir(folder)
        scene.frame_end = 3
        lookalikes.spinner(2, 1.0)
        script = bpy.data.texts.new("stall.py")
        script.write(STALL)
        script.use_module = True
        save("shot.blend")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        here = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        scheduler = running("-m", "distributed.cli.dask_scheduler", *here, "--port", str(port))
        cluster = stack.enter_context(scheduler)
        cluster.address = f"tcp://127.0.0.1:{port}"

        def add_worker(**more):
            arguments = [cluster.address, *here, "--no-nanny", "--nthreads", "1"]
            arguments += ["--local-directory", folder.parent / "dask"]
            stack.enter_context(running("-m", "distributed.cli.dask_worker", *arguments, **more))

        cluster.add_worker = add_worker
        yield cluster


@contextmanager
def stalled(cluster):
    """The command, and the id of the Blender that is about to put its output in place."""
    cluster.add_worker()
    os.mkfifo("../pipe")
    bake = ["bake", "shot.blend", "-q", "--run-scripts", "--scheduler", cluster.address]
    with (
        open(os.open("../pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe,
        running("-m", "sinew.addon.cli", *bake, stderr=subprocess.PIPE, text=True) as command,
    ):
        while not (blender := pipe.readline()):
            assert command.poll() is None, command.stderr.read()
            time.sleep(0.05)
        yield command, Path("/proc", blender.strip())


def test_nothing_is_written_after_the_command_is_stopped(cluster):
    with stalled(cluster) as (command, blender):
        command.send_signal(signal.SIGTERM)
        assert command.wait(60) == 143
        assert not blender.exists() and os.listdir() == ["shot.blend"]
        assert command.stderr.read() == ""


def test_a_scheduler_that_dies_gives_one_line(cluster):
    with stalled(cluster) as (command, _):
        cluster.kill()
        assert command.wait(60) == 1
        said = command.stderr.read()
        assert f'scheduler at "{cluster.address}" has stopped' in said
        assert said.count("\n") == 1, said


def test_a_worker_with_another_release_is_named(cluster, tmp_path, capsys):
    (tmp_path / "sinew/addon/cli").mkdir(parents=True)
    (tmp_path / "sinew/__init__.py").touch()
    (tmp_path / "sinew/addon/cli/version.py").write_text("def version(): return '9.0.0'")
    cluster.add_worker(env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert main(["bake", "shot.blend", "-q", "--scheduler", cluster.address]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "has Sinew 9.0.0. Install Sinew" in line and os.listdir() == ["shot.blend"]


def test_workers_of_another_user_write_one_file(cluster):
    # It may read this Python wherever that is installed, and write only what anyone may.
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    nobody += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    if not shutil.which("setpriv") or subprocess.run([*nobody, "true"]).returncode:
        pytest.skip("needs root and setpriv, to be another user")
    cluster.add_worker(launcher=nobody, env=os.environ | {"HOME": str(Path.cwd().parent)})
    options = ["--all-actions", "--one-file", "-o", "new/pack.glb", "--scheduler", cluster.address]
    assert main(["bake", "shot.blend", "-q", *options]) == 0
    assert len(document_of(Path("new/pack.glb"))["animations"]) == 1
    assert sorted(os.listdir()) == ["new", "shot.blend"]
