"""The zips, on the `bpy` module. `real_blender/` installs them in Blender's own binary."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).resolve().parents[1]
INSTALL_AND_BAKE = """
import os, sys, sysconfig
import bpy

archive, helpers = sys.argv[1:]
bpy.ops.extensions.package_install_files(
    filepath=archive, repo="user_default", enable_on_install=True
)
import numpy  # Blender ships it. The environment's MuJoCo must be out of reach, though.
sys.path[:] = [helpers, *(path for path in sys.path if path != sysconfig.get_path("purelib"))]
import shot

shot.build()
bpy.ops.sinew.setup()
bpy.ops.sinew.bake()
assert shot.WALL_Y < shot.farthest() < shot.WALL_Y + 0.5 and "sinew" not in sys.modules
print("Baked with", sys.modules["mujoco"].__file__, flush=True)
os._exit(0)  # bpy 4.5 can hang at exit
"""


def build(platform, folder):
    command = [sys.executable, ROOT / "tools" / "build_extension.py", "--platform", platform]
    subprocess.run([*command, "--output", folder], check=True, timeout=400)
    return next(folder.glob("*.zip"))


def test_the_zip_holds_the_add_on_and_nothing_else(tmp_path):
    with ZipFile(build("no-mujoco", tmp_path)) as archive:
        names, manifest = archive.namelist(), archive.read("blender_manifest.toml").decode()
    assert {"__init__.py", "LICENSE", "addon/translations/zh_HANS.json"} <= set(names)
    assert {name.split("/")[0] for name in names if "/" in name} == {"addon", "operators", "panels"}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert tomllib.loads(manifest)["version"] == project["version"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="installs the Linux zip")
def test_the_zip_installs_and_bakes_with_its_own_mujoco(tmp_path):
    archive, profile = build("linux-x64", tmp_path), tmp_path / "profile"
    profile.mkdir()
    done = subprocess.run(
        [sys.executable, "-c", INSTALL_AND_BAKE, archive, ROOT / "tests" / "real_blender"],
        env=os.environ | {"BLENDER_USER_RESOURCES": str(profile)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert f"Baked with {profile}" in done.stdout, done.stdout + done.stderr
