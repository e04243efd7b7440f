"""`blender --command sinew` with the importers and exporters of Blender's own binary."""

import json

import pytest

pytestmark = pytest.mark.slow

SAVE = """
import bpy, sys
sys.path.append(".")
from shot import *
build()
bpy.ops.wm.save_as_mainfile(filepath="formats.blend")
"""


def test_each_format_is_written_read_again_and_applied(installation):
    installation.script(SAVE)
    bake, names = ("--command", "sinew", "bake"), ["a.glb", "b.fbx", "c.bvh"]
    for name in names:
        installation.run(*bake, "formats.blend", "-o", name, "--frames", "1", "12")
    installation.run(*bake, *names, "--format", "blend", "--apply", "--report", "formats.json")
    shots = json.loads((installation.folder / "formats.json").read_text())["shots"]
    assert [shot["output"] for shot in shots] == [f"{name[0]}.baked.blend" for name in names]
    assert all(shot["departure"]["value"] < 0.002 for shot in shots)
