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


def test_a_camera_a_corrective_and_a_modifier_follow_the_result(installation):
    installation.script(
        SET_UP
        + textwrap.dedent("""
        hero, here = runner(), bpy.context.scene
        skin, camera = hero.children[0], bpy.data.objects.new("Eye", bpy.data.cameras.new("Eye"))
        here.collection.objects.link(camera)
        here.camera, camera.parent, camera.parent_type = camera, hero, "BONE"
        camera.parent_bone = "head"
        skin.shape_key_add()
        block = skin.shape_key_add(name="Knee")
        block.slider_min, block.slider_max = -10, 10
        driver = block.driver_add("value").driver
        driver.type, variable = "SUM", driver.variables.new()
        variable.type, target = "TRANSFORMS", variable.targets[0]
        target.id, target.bone_target, target.transform_type = hero, "head", "LOC_Y"
        bpy.ops.sinew.bake()
        bpy.data.objects[f"{skin.name} Physics"].modifiers.new("Thick", "SOLIDIFY")
        hero.sinew.physics_rig.pose.bones["head"].constraints.new("LIMIT_ROTATION")
        bpy.ops.sinew.bake()
        assert here.sinew.takes.keys() == ["Edited 1"]
        here.frame_set(here.frame_end)
        shown = bpy.data.objects[f"{skin.name} Physics"]
        knee = shown.data.shape_keys.key_blocks["Knee"].value
        assert "Thick" in shown.modifiers and WALL_Y < knee < WALL_Y + 1, knee
        assert WALL_Y < here.camera.matrix_world.translation.y < WALL_Y + 1
        part("addon.api").apply(hero, tolerance=5)
    """)
    )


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
