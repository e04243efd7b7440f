"""The zips, on the `bpy` module. `real_blender/` installs them in Blender's own binary."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).resolve().parents[1]
CODE = ("addon", "operators", "panels")
INSTALL_AND_BAKE = """
import importlib.util, os, sys, sysconfig
import bpy

archive, helpers, place = sys.argv[1:]
print("The script runs", flush=True)
bpy.ops.extensions.package_install_files(
    filepath=archive, repo="user_default", enable_on_install=True
)
sys.path.sort(key=sysconfig.get_path("purelib").__eq__)  # the environment's MuJoCo comes last
sys.path.insert(0, helpers)
import shot

if place == "child":
    import refusal
shot.build()
bpy.ops.sinew.setup(reflexes=False)
bpy.ops.sinew.bake()
assert shot.WALL_Y < shot.farthest() < shot.WALL_Y + 0.5 and "sinew" not in sys.modules
assert bpy.context.scene.sinew.solver == "MUJOCO"
assert ("mujoco" in sys.modules) == (place == "blender")
print("Baked with", importlib.util.find_spec("mujoco").origin, flush=True)
os._exit(0)  # bpy 4.5 can hang at exit. A child that outlived this would hold the output open.
"""


def build(platform, folder):
    command = [sys.executable, ROOT / "tools" / "build_extension.py", "--platform", platform]
    subprocess.run([*command, "--output", folder], check=True, timeout=400)
    return next(folder.glob("*.zip"))


def test_the_zip_holds_the_add_on_and_nothing_else(tmp_path):
    with ZipFile(build("no-mujoco", tmp_path)) as archive:
        names, manifest = archive.namelist(), archive.read("blender_manifest.toml").decode()
    assert {"__init__.py", "LICENSE", "addon/translations/zh_HANS.json"} <= set(names)
    assert {name.split("/")[0] for name in names if "/" in name} == {*CODE, "wheels"}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert tomllib.loads(manifest)["version"] == project["version"]
    assert any("MuJoCo" in line for line in tomllib.loads(manifest)["copyright"])


def test_the_zip_keeps_the_platforms_rules(tmp_path):
    """Only `blender --command sinew`, which has no window, needs threads and other add-ons."""
    everywhere = r"(import|from) (dask|distributed)|sys\.(path|modules)(\[.*\] =|\.\w+\(| \+?=)"
    but_the_command = r"(import|from) (threading|concurrent)|addon_utils\.enable"
    with ZipFile(build("no-mujoco", tmp_path)) as archive:
        for name in (name for name in archive.namelist() if name.endswith(".py")):
            rules = everywhere if "/cli/" in name else f"{everywhere}|{but_the_command}"
            assert not re.search(rules, archive.read(name).decode()), name


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="installs the Linux zip")
@pytest.mark.parametrize("place", ["blender", "child"])
def test_the_zip_installs_and_bakes_with_its_own_mujoco(tmp_path, place):
    archive, profile = build("linux-x64", tmp_path), tmp_path / "profile"
    profile.mkdir()
    (script := tmp_path / "script.py").write_text(INSTALL_AND_BAKE)
    done = subprocess.run(
        [sys.executable, script, archive, ROOT / "tests" / "real_blender", place],
        env=os.environ | {"BLENDER_USER_RESOURCES": str(profile)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert f"Baked with {profile}" in done.stdout, done.stdout + done.stderr
    assert done.stdout.count("The script runs") == 1
