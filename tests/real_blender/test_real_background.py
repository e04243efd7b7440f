"""The zips in Blender's own binary, without a window."""

import json
import os
import textwrap

import pytest
from desk import Installation

pytestmark = pytest.mark.slow

SET_UP = """
import bpy, sys
sys.path.append(".")
from shot import *
build()
bpy.ops.sinew.setup(reflexes=False)
"""


@pytest.mark.parametrize("mode", ["OBJECT", "POSE", "EDIT"])
def test_a_script_bakes_from_any_mode(installation, mode):
    output = installation.script(
        SET_UP
        + textwrap.dedent(f"""
        bpy.ops.object.mode_set(mode="{mode}")
        assert bpy.ops.sinew.bake() == {{"FINISHED"}}
        assert bpy.context.object == runner() and runner().mode == "{mode}"
        bpy.ops.object.mode_set(mode="OBJECT")
        print("Stopped at the wall:", WALL_Y < farthest() < WALL_Y + 0.5)
    """)
    )
    assert "Stopped at the wall: True" in output


def test_the_command_bakes_a_file(installation):
    installation.script(SET_UP + "bpy.ops.wm.save_as_mainfile(filepath='in.blend')")
    installation.run(
        "--command", "sinew", "bake", "in.blend", "-o", "out.blend", "--report", "r.json"
    )
    (shot,) = json.loads((installation.folder / "r.json").read_text())["shots"]
    assert "Wall" in shot["first_contact"]["text"]
    check = (
        "import sys; sys.path.append('.'); from shot import *; print('Past:', farthest() < WALL_Y)"
    )
    assert "Past: False" in installation.script(check, "out.blend")


@pytest.mark.parametrize("platform", ["windows-x64", "macos-arm64"])
def test_blender_accepts_the_other_zips(installation, zips, platform):
    (installation.folder / "other.zip").write_bytes(zips[platform].read_bytes())
    assert "Success" in installation.run("--command", "extension", "validate", "other.zip")


def test_the_zip_without_mujoco_bakes_with_blenders_solver(zips):
    plain = Installation(os.environ["SINEW_CHROOT"], zips["no-mujoco"])
    try:
        output = plain.script(
            SET_UP
            + textwrap.dedent("""
            bpy.ops.sinew.bake()
            print(bpy.context.scene.sinew.solver, "stopped:", WALL_Y < farthest() < WALL_Y + 0.5)
        """)
        )
    finally:
        plain.remove()
    assert "BLENDER stopped: True" in output
