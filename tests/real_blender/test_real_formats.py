"""`blender --command sinew` with the importers and exporters of Blender's own binary."""

import json

import pytest

from sinew.addon.files.gltf import document_of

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


SHAPED = """
import addon_utils, bpy, sys
sys.path.append(".")
from shot import *
build()
bpy.context.scene.unit_settings.scale_length = 0.5
skin = next(item for item in bpy.data.objects if item.find_armature())
skin.shape_key_add(name="Basis")
skin.shape_key_add(name="Smile").data[0].co.z += 0.1
skin.modifiers.new("Triangulate", "TRIANGULATE")
bpy.ops.wm.save_as_mainfile(filepath="shaped.blend")
addon_utils.disable("io_scene_fbx", default_set=True)
bpy.ops.wm.save_userpref()
"""


def test_shape_keys_are_exported_with_the_fbx_addon_off(installation):
    installation.script(SHAPED)
    for name in ("shaped.glb", "shaped.fbx"):
        options = ("-o", name, "--frames", "1", "3")
        installation.run("--command", "sinew", "bake", "shaped.blend", *options)
        assert b"Smile" in (installation.folder / name).read_bytes()
    installation.script('import bpy; assert "io_scene_fbx" not in bpy.context.preferences.addons')
    assert "sinew 2." in installation.run("--command", "sinew", "--version")


def test_an_input_keeps_its_clips_and_gets_root_motion(installation):
    installation.script(SAVE)
    bake, few = ("--command", "sinew", "bake"), ("--frames", "1", "3")
    takes = ["--hit", "5", "--variations", "2", "--one-file", "--root-motion", "-o", "own.glb"]
    installation.run(*bake, "formats.blend", *few, *takes)
    installation.run(*bake, "own.glb", "--overwrite-input")
    clips = document_of(installation.folder / "own.glb")["animations"]
    assert [clip["name"] for clip in clips] == ["Take 1", "Take 2"]


def test_variations_are_gathered_into_one_file_and_a_video(installation):
    installation.script(SAVE)
    options = "--frames 1 3 --hit 5 --variations 2 --one-file -o pack.glb --sheet pack.mp4"
    installation.run("--command", "sinew", "bake", "formats.blend", *options.split())
    assert b"Take 2" in (installation.folder / "pack.glb").read_bytes()
    assert b"avc1" in (installation.folder / "pack.mp4").read_bytes()
