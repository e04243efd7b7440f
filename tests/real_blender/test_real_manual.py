"""What the manual tells users to do in Blender's own binary."""

import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "bake_shot.py"
HELPERS = "import bpy, sys; sys.path.append('.'); from shot import *\n"


def test_the_example_script_bakes_a_file(installation):
    shutil.copy(EXAMPLE, installation.folder)
    installation.script(
        HELPERS + "build(); bpy.data.objects['Wall'].sinew.is_collider = False\n"
        "bpy.ops.wm.save_as_mainfile(filepath='plain.blend')"
    )
    script = ("--python-exit-code", "1", "--python", EXAMPLE.name)
    installation.run("--background", "plain.blend", *script, "--", "baked.blend", "Wall")
    check = HELPERS + "print('Stopped:', WALL_Y < farthest() < WALL_Y + 0.5)"
    assert "Stopped: True" in installation.script(check, "baked.blend")


def test_the_tutorial_floors_the_demos_runner(installation):
    output = installation.script("""
        import bpy
        from bl_ext.user_default import sinew

        bpy.ops.sinew.open_demo(demo="wall")
        bpy.ops.sinew.clear()
        bpy.ops.sinew.setup()
        runner = bpy.context.object
        runner.sinew.knock_down = True
        print(sinew.bake())
        print(sinew.apply(runner))
    """)
    assert 'Knocked down: "Runner"' in output
    assert "Applied as" in output
