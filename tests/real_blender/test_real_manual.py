"""What the manual tells users to do in Blender's own binary."""

import re
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "bake_shot.py"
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


def test_the_manuals_examples_run_as_they_are_pasted(installation):
    pages = {ROOT / "README.md", *ROOT.glob("docs/*.md")}
    scripts = {
        page.name: "\n".join(blocks)
        for page in sorted(pages)
        if (blocks := re.findall(r"^```python\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S))
    }
    assert "api.md" in scripts
    output = installation.script(f"""
        import bpy

        for page, script in {scripts!r}.items():
            bpy.ops.wm.read_homefile()
            exec(compile(script, page, "exec"), {{}})
            print("Ran", page)
    """)
    assert re.findall(r"^Ran (.*)", output, re.M) == list(scripts)


def test_the_tutorial_ends_with_a_character_that_falls_and_gets_up(installation):
    installation.script("""
        import bpy
        from bl_ext.user_default import sinew

        def told(report):
            assert not report.warnings, report
            return [m.kind for m in report.story if m.kind != "touched"]

        def head_height(frame):
            scene.frame_set(frame)
            return scene.objects["Mannequin Physics"].pose.bones["head"].head.z

        bpy.ops.sinew.open_demo(demo="hit")
        bpy.ops.sinew.clear()
        scene, hero = bpy.context.scene, bpy.context.object
        balls = [obj for obj in scene.objects if obj.name.startswith("Ball")]
        assert len(balls) == 3
        bpy.data.batch_remove(balls)
        scene.frame_end = 300
        bpy.ops.sinew.setup()

        before = set(scene.objects.keys())
        arrow = sinew.add_hit(hero, "chest", 20, speed=5.0)  # `test_real_window.py` drags one
        assert told(sinew.bake()) == ["hit", "stepped"]
        added = set(scene.objects.keys()) - before
        assert added == {"Hit", "Mannequin Physics", "Mannequin Skin Physics"}, added

        arrow.sinew.hit.speed = 15.0
        assert told(sinew.bake()) == ["hit", "stepped", "knocked_down", "got_up"]
        assert head_height(75) < 0.5 and abs(head_height(300) - head_height(1)) < 0.05
    """)
