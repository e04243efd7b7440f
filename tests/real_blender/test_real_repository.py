"""The built folder as an extension repository, served on this machine."""

import html
import importlib
import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from desk import Installation

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
BAKE = """
import bpy, sys
sys.path.append(".")
from shot import *
import bl_ext.user_default.sinew as sinew, loky, threadpoolctl
from bl_ext.user_default.sinew.addon.processes import pool
from bl_ext.user_default.sinew.addon.progress import finish
build()
bpy.ops.sinew.setup()
finish(sinew.bake_steps(bpy.context.scene, patience=0.01))
assert WALL_Y < farthest() < WALL_Y + 0.5 and bpy.context.scene.sinew.solver == "MUJOCO"
with pool.sparing_blender(True):
    is_isolated = finish(pool.aside(eval, "__import__('sys').flags.isolated"))
assert pool._children and bool(is_isolated) == ("-I" in bpy.app.python_args)
print("Baked")
"""


@pytest.fixture
def served(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def user(zips):
    made = Installation(os.environ["SINEW_CHROOT"])
    yield made
    made.remove()


def test_blender_installs_and_updates_from_it(zips, served, user, tmp_path, monkeypatch):
    site = shutil.copytree(zips["linux-x64"].parent, tmp_path / "site")
    page = (site / "index.html").read_text()
    link = served + html.unescape(re.search(r'href="\.([^"]*linux-x64[^"]*)"', page)[1])
    said = user.script(f"""
        from bl_pkg.bl_extension_utils import url_parse_for_blender
        print("Dropped:", url_parse_for_blender({link!r})[1]["repository"])
    """)
    index = re.search("Dropped: (.*)", said)[1]
    assert index == f"{served}/index.json"
    extension = partial(user.run, "--online-mode", "--command", "extension")
    extension("repo-add", "user_default", "--url", index, "--clear-all")
    extension("install", "--sync", "--enable", "sinew")
    assert "Baked" in user.script(BAKE)

    newer = shutil.copytree(ROOT, tmp_path / "newer", ignore=shutil.ignore_patterns(".*", "build"))
    manifest = newer / "blender_manifest.toml"
    manifest.write_text(re.sub(r'\nversion = ".*"', '\nversion = "99.0.0"', manifest.read_text()))
    monkeypatch.syspath_prepend(ROOT / "tools")
    builder = importlib.import_module("build_extension")
    monkeypatch.setattr(builder, "ROOT", newer)
    builder.build("linux-x64", site, builder.WHEELS)
    builder.write_repository(site)
    extension("update", "--sync")
    assert "sinew 99.0.0" in user.run("--command", "sinew", "--version")
