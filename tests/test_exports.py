"""Shape keys, units, textures and BVH conventions in exported files."""

import bpy
import lookalikes
import numpy as np
import pytest
from outside import bvh_joints_in_three, require_valid_glb
from playback import gap, joints, meshes_of, physics_rig_of, skin
from shots import wall
from test_files import cloud_gap

from sinew.addon.files.gltf import document_of
from sinew.addon.files.reading import open_file
from sinew.addon.files.writing import write_file
from sinew.addon.scene.curves import write_keys

slow = pytest.mark.slow


def bulging(scene, *modifiers):
    """A moving chain to one side of the mirror, with one keyed shape key and one that is set."""
    scene.frame_end = 5
    armature = lookalikes.chain(2)
    write_keys(armature, 'pose.bones["link0"].location', [1, 5], [(0, 0, 0), (0, 0.1, 0.2)])
    (mesh,) = meshes_of(armature)
    for vertex in mesh.data.vertices:
        vertex.co.y += 0.2
    mesh.vertex_groups.new(name="Most").add(range(72), 1, "REPLACE")
    mesh.shape_key_add(name="Basis")
    for name, vertex in (("Bulge", 18), ("Dent", 58)):
        mesh.shape_key_add(name=name, from_mix=False).data[vertex].co.z += 0.3
    mesh.data.shape_keys.key_blocks["Dent"].value = 0.5
    write_keys(mesh.data.shape_keys, 'key_blocks["Bulge"].value', [1, 5], [0, 1])
    options = {
        "MIRROR": {"use_axis": (False, True, False)},
        "MASK": {"vertex_group": "Most"},
        "DECIMATE": {"ratio": 0.3},
    }
    for kind in modifiers:
        modifier = mesh.modifiers.new(kind, kind)
        for name, value in options.get(kind, {}).items():
            setattr(modifier, name, value)
    return armature, mesh


def skin_in(path):
    scene = open_file(path)
    first = round(min(action.frame_range[0] for action in bpy.data.actions))
    return skin(scene.objects["Chain"], first + np.array([0, 2, 4]))


def mismatch(first, second):
    return max(cloud_gap(first, second), cloud_gap(second, first))


@pytest.mark.parametrize("kind", ["glb", "fbx"])
@pytest.mark.parametrize(
    "modifiers",
    [
        *(pytest.param(one, marks=slow) for one in ("MIRROR", "SUBSURF", "MASK", "TRIANGULATE")),
        "MASK MIRROR SUBSURF TRIANGULATE WEIGHTED_NORMAL",
    ],
)
def test_shape_keys_survive_modifiers(scene, tmp_path, kind, modifiers):
    armature, mesh = bulging(scene, *modifiers.split())
    mesh.modifiers.move(0, len(mesh.modifiers) - 1)  # skinned last, as in an engine
    points, warnings = skin(physics_rig_of(armature), [1, 3, 5]), []
    write_file(tmp_path / f"out.{kind}", scene, armature, warn=warnings.append)
    assert mismatch(points, skin_in(tmp_path / f"out.{kind}")) < 0.001
    assert bpy.data.shape_keys[0].key_blocks.keys()[1:] == ["Bulge", "Dent"] and not warnings


@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_a_shape_key_keeps_its_vertex_group_and_the_key_that_it_builds_on(scene, tmp_path, kind):
    armature, mesh = bulging(scene)
    _, bulge, dent = mesh.data.shape_keys.key_blocks
    mesh.vertex_groups.new(name="Half").add([18], 0.5, "REPLACE")
    bulge.vertex_group, dent.relative_key = "Half", bulge
    points = skin(physics_rig_of(armature), [1, 3, 5])
    write_file(tmp_path / f"out.{kind}", scene, armature)
    assert mismatch(points, skin_in(tmp_path / f"out.{kind}")) < 0.001


def test_shape_keys_share_the_triangles_of_the_mesh_at_rest(scene, tmp_path):
    armature, _ = bulging(scene, "TRIANGULATE", "SUBSURF")
    physics_rig_of(armature)
    write_file(tmp_path / "out.glb", scene, armature)
    document = document_of(tmp_path / "out.glb")
    assert document["meshes"][0]["extras"]["targetNames"] == ["Bulge", "Dent"]
    assert "weights" in [c["target"]["path"] for c in document["animations"][0]["channels"]]


@pytest.mark.parametrize(("modifier", "kept"), [("MIRROR", ["Bulge"]), ("DECIMATE", [])])
def test_a_shape_key_that_changes_the_vertices_is_named(scene, tmp_path, modifier, kept):
    armature, mesh = bulging(scene, modifier)
    mesh.data.shape_keys.key_blocks["Dent"].data[58].co.y = 0  # where the halves merge
    physics_rig_of(armature)
    warnings = []
    write_file(tmp_path / "out.glb", scene, armature, warn=warnings.append)
    (warning,) = warnings
    assert warning.object == "Chain Skin" and '"Dent"' in warning.text
    assert ('"Bulge"' in warning.text) != bool(kept)
    (exported,) = document_of(tmp_path / "out.glb")["meshes"]
    assert exported.get("extras", {}).get("targetNames", []) == kept


@pytest.mark.parametrize("kind", ["glb", "fbx"])
@pytest.mark.parametrize("metres", [0.01, pytest.param(0.3048, marks=slow)])
def test_an_export_is_in_metres(scene, tmp_path, kind, metres):
    armature, _ = bulging(scene)
    armature.location, scene.unit_settings.scale_length = (3, 2, 1), metres
    points = skin(physics_rig_of(armature), [1, 3, 5]) * metres
    write_file(tmp_path / f"out.{kind}", scene, armature)
    assert mismatch(points, skin_in(tmp_path / f"out.{kind}")) < 0.001 * metres
    if kind == "glb":
        assert bpy.data.objects["Chain"].scale[:] == pytest.approx((1, 1, 1))
        require_valid_glb(tmp_path / "out.glb")


def test_an_fbx_names_its_textures_after_itself(scene, tmp_path):
    armature, mesh = bulging(scene, "MIRROR")
    image = bpy.data.images.new("skin", 2, 2)
    image.filepath_raw = str(tmp_path / "skin.png")
    image.save()
    material = bpy.data.materials.new("Skin")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs[0])
    mesh.data.materials.append(material)
    physics_rig_of(armature)
    write_file(tmp_path / "out.v2.fbx", scene, armature)
    raw = (tmp_path / "out.v2.fbx").read_bytes()
    assert bytes(tmp_path / "out.v2.fbm" / "skin.png") in raw and b".sinew-" not in raw
    assert (tmp_path / "skin.png").read_bytes() in raw


def sliding():
    """Two roots, a joint that slides, and names that are alike once their spaces are gone."""
    armature = lookalikes.chain(4)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    bones["link1"].use_connect, bones["link3"].parent = False, None
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.data.bones["link2"].name = "link1_offset"
    write_keys(armature, 'pose.bones["link1"].location', [1, 8], [(0, 0, 0), (0.1, 0.2, 0)])
    return armature


@pytest.mark.parametrize(
    "build",
    [
        lookalikes.humanoid,
        sliding,
        *(pytest.param(lookalikes.BUILDERS[name], marks=slow) for name in ("unreal", "rigify")),
    ],
)
def test_a_bvh_plays_alike_in_blender_and_three_js(scene, tmp_path, build):
    scene.frame_end = 8
    armature = build()
    wall(-0.6)
    rig = physics_rig_of(armature)
    bones = [bone.name for bone in rig.data.bones if bone.use_deform]
    places = joints(rig, bones)
    rest = np.array([rig.matrix_world @ rig.data.bones[name].head_local for name in bones])
    write_file(tmp_path / "out.bvh", scene, armature)
    back = open_file(tmp_path / "out.bvh").objects["out"]
    assert gap(joints(back, bones, range(1, 9)), places) < 0.001
    rest_back = np.array([back.data.bones[name].head_local for name in bones])
    assert gap(rest_back - rest_back[0], rest - rest[0]) < 0.001
    assert gap(bvh_joints_in_three(tmp_path / "out.bvh", bones), places) < 0.001
