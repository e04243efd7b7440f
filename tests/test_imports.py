"""Files as other programs and people write them: read right, or refused with the cause."""

import json
import re

import addon_utils
import bpy
import lookalikes
import numpy as np
import pytest
from ascii_fbx import write_as_ascii
from playback import gap, joints, skin
from test_cli import run
from test_files import cloud_gap, read_back

from sinew import SinewError
from sinew.addon.files.reading import open_file
from sinew.addon.scene.timing import frame_rate

BVH = """HIERARCHY
ROOT Hips
{
  OFFSET 0.0 0.0 0.0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Head
  {
    OFFSET 0.0 0.5 0.0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0.0 0.25 0.0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.04
0.0 1.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0
2.5 1.0 0.0 90.0 0.0 0.0 0.0 0.0 0.0
"""
PLACES = np.array([[(0, 0, 1), (0, 0, 1.5)], [(2.5, 0, 1), (2, 0, 1)]])


def read_bvh(tmp_path, raw, warn=print):
    (tmp_path / "in.bvh").write_bytes(raw)
    return open_file(tmp_path / "in.bvh", warn=warn).objects["in"]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp932", ["センター", "頭"]),
        ("cp932", ["腰", "ソ表"]),  # their second bytes are backslashes
        ("cp1252", ["Hüfte", "Tête"]),
        ("utf-8", ["Hüfte", "头"]),
        ("utf-8", ["Vâë-Tôrîçô", "Éôâçëî"]),
        ("utf-8-sig", ["Hüfte", "Kopf"]),
        ("utf-16", ["Таз", "머리"]),
    ],
)
def test_bvh_names_are_decoded(scene, tmp_path, encoding, names):
    text, warnings = BVH.replace("Hips", names[0]).replace("Head", names[1]), []
    armature = read_bvh(tmp_path, text.encode(encoding), warnings.append)
    assert gap(joints(armature, names, [1, 2]), PLACES) < 1e-5
    assert [encoding in warning.text for warning in warnings] == [True] * encoding.startswith("cp")


@pytest.mark.parametrize(
    ("pattern", "layout"),
    [
        (r"\s+\{", " {"),
        (r"\s+\{\s+", "{"),
        (r"\n(?=[\s\S]*Frame Time)", " "),
        (r"\n", "\r"),
        (r"\n", " \r\n\r\n"),
        (r"Frames: ", "Frames:"),
    ],
)
def test_a_bvh_is_read_however_it_is_laid_out(scene, tmp_path, pattern, layout):
    armature = read_bvh(tmp_path, re.sub(pattern, layout, BVH).encode())
    assert gap(joints(armature, ["Hips", "Head"], [1, 2]), PLACES) < 1e-5
    assert bpy.context.scene.render.fps == 25


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("90.0", "nan", 'line 20 has "nan", which is not a number'),
        ("90.0", "-1.#IND00", 'line 20 has "-1.#IND00", which is not a number'),
        ("0.25", "inf", 'line 12 has "inf", which is not a number'),
        ("2.5", "2,5", 'line 20 has "2,5", with a decimal comma'),
        ("0.5", "0,5", 'line 8 has "0,5", with a decimal comma'),
        ("0.04", "0,04", 'line 18 has "0,04", with a decimal comma'),
        ("0.04", "0", "line 18 has a Frame Time of 0"),
        ("90.0", "90.0 1", "line 20 has 10 numbers for 9 channels"),
        ("CHANNELS 3", "CHANNELS 4", "line 9 announces 4 channels and names 3"),
        ("JOINT", "BONE", 'line 6 has "BONE Head"'),
        ("}\nMOTION", "MOTION", 'line 15 lacks a "}"'),
    ],
)
def test_a_fault_in_a_bvh_is_named_with_its_line(scene, tmp_path, old, new, words):
    with pytest.raises(SinewError, match=f'in.bvh": {re.escape(words)}'):
        read_bvh(tmp_path, BVH.replace(old, new).encode())


@pytest.fixture
def gltf(scene, tmp_path):
    """A .gltf with its data beside it, in a folder whose name needs escaping."""
    scene.frame_end, path = 4, tmp_path / "50%25 ü" / "my walk.gltf"
    path.parent.mkdir()
    lookalikes.spinner(2, 1.0)
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE")
    return path


def test_a_gltf_with_a_byte_order_mark(gltf):
    expected = joints(bpy.data.objects["Chain"])
    gltf.write_text(gltf.read_text("utf-8"), "utf-8-sig")
    assert gap(joints(open_file(gltf).objects["Chain"], frames=range(1, 5)), expected) < 1e-5


def test_what_a_gltf_lacks_is_named(gltf):
    document = json.loads(gltf.read_text("utf-8"))
    document["meshes"][0]["primitives"][0]["material"] = 0
    document["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    document |= {"textures": [{"source": 0}], "images": [{"uri": "my%20skin.png"}]}
    gltf.write_text(json.dumps(document))
    (warning,) = run(gltf)[0].report["warnings"]
    assert f'"{gltf.with_name("my skin.png")}" is missing' in warning["text"]
    image = bpy.data.images.new("skin", 2, 2)
    image.save(filepath=str(gltf.with_name("my skin.png")))
    assert not run(gltf)[0].report["warnings"]
    gltf.with_suffix(".bin").unlink()
    assert run(gltf)[0].error.endswith('my walk.bin", which is missing. Put it there')


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.fbx", "\ufeff; FBX 7.4.0 project file", "byte-order mark"),
        ("a.fbx", "", "empty"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.gltf", '{"asset": {"version": "1.0"}}', "version must be 2.0"),
    ],
)
def test_a_file_of_another_kind_is_not_called_damaged(scene, tmp_path, name, content, words):
    (tmp_path / name).write_text(content, "utf-8")
    error = run(tmp_path / name)[0].error.rpartition(name)[2]
    assert words in error and "damaged" not in error


@pytest.mark.parametrize(
    ("kind", "module"), [("fbx", "io_scene_fbx"), ("glb", "io_scene_gltf2"), ("bvh", "io_anim_bvh")]
)
def test_a_format_whose_addon_is_off(scene, tmp_path, kind, module):
    scene.frame_end = 4
    lookalikes.spinner(2, 1.0)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"), copy=True)
    for source, output in (("in.blend", f"out.{kind}"), (f"out.{kind}", "out.blend")):
        addon_utils.disable(module, default_set=True)
        assert run(tmp_path / source, "-o", tmp_path / output)[0].error == ""


@pytest.mark.parametrize("base", [1, 1.001])
def test_an_ascii_fbx_is_read(scene, tmp_path, base):
    scene.frame_end, scene.render.fps_base = 9, base
    armature = lookalikes.mixamo()
    bones = armature.pose.bones.keys()
    places, points = joints(armature, bones), skin(armature, [1, 9])
    exact = {"add_leaf_bones": False, "bake_anim_simplify_factor": 0}
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "binary.fbx"), **exact)
    write_as_ascii(tmp_path / "binary.fbx", tmp_path / "ascii.fbx")
    back = read_back(tmp_path / "ascii.fbx")
    scene = bpy.context.scene
    assert frame_rate(scene) == pytest.approx(30 / base, abs=1e-4)
    assert (scene.frame_start, scene.frame_end) == (1, 9)
    assert (
        gap(joints(back, bones), places) < 0.001 and cloud_gap(skin(back, [1, 9]), points) < 0.001
    )
    assert not run(tmp_path / "ascii.fbx", "-o", tmp_path / "out.glb")[0].error
