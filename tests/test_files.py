"""What goes out to an engine, read back in."""

import bpy
import lookalikes
import numpy as np
import pytest
from mathutils.kdtree import KDTree
from outside import require_valid_glb
from playback import gap, joints, matrices, meshes_of, physics_rig_of, skin, turns_between_frames
from shots import wall

from sinew.addon.cli import clips, main
from sinew.addon.files.gltf import document_of
from sinew.addon.files.reading import open_file
from sinew.addon.files.writing import write_file
from sinew.addon.scene.curves import write_keys
from sinew.addon.scene.timing import frame_rate

ODD = '手"[x]"<&>\''


def read_back(path):
    scene = open_file(path)
    (armature,) = [item for item in scene.objects if item.type == "ARMATURE"]
    assert len(bpy.data.actions) == 1
    scene.frame_start, scene.frame_end = clips.clip_range(armature)
    return armature


def cloud_gap(first, second):
    """Exporters split and reorder vertices, so each is compared with the nearest."""
    worst = 0.0
    for ours, theirs in zip(first, second, strict=True):
        tree = KDTree(len(theirs))
        for index, point in enumerate(theirs):
            tree.insert(point, index)
        tree.balance()
        worst = max(worst, *(tree.find(point)[2] for point in ours))
    return worst


@pytest.mark.parametrize("kind", ["glb", "fbx", "bvh"])
def test_an_export_matches_the_bake_and_keeps_names_and_rate(scene, tmp_path, kind):
    scene.frame_start, scene.frame_end, scene.render.fps_base = 5, 28, 1.001
    armature = lookalikes.humanoid(ODD, lambda role: role.replace("shin", ODD))
    armature.parent = carrier = bpy.data.objects.new("Carrier", None)
    scene.collection.objects.link(carrier)
    for frame, turn in ((5, 0), (28, 0.4)):
        carrier.rotation_euler.z = turn
        carrier.keyframe_insert("rotation_euler", frame=frame)
    wall(-0.6)
    rig, bones = physics_rig_of(armature), armature.pose.bones.keys()
    places, points = joints(rig, bones), skin(rig, [5, 17, 28])
    write_file(tmp_path / f"out.{kind}", scene, armature, "Walk")
    back = read_back(tmp_path / f"out.{kind}")
    scene = bpy.context.scene
    assert sorted(back.pose.bones.keys()) == sorted(bones)
    assert frame_rate(scene) == pytest.approx(30 / 1.001, abs=1e-4)
    assert gap(joints(back, bones), places) < 0.001
    if kind != "bvh":
        assert sorted(scene.objects.keys()) == [ODD, f"{ODD} Skin"]
        assert "Walk" in bpy.data.actions[0].name
        assert cloud_gap(skin(back, scene.frame_start + np.array([0, 12, 23])), points) < 0.001


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["glb", "fbx", "bvh"])
@pytest.mark.parametrize("name", lookalikes.BUILDERS)
def test_production_rigs_come_back_within_a_millimetre(scene, tmp_path, name, kind):
    scene.frame_end = 24
    armature = lookalikes.BUILDERS[name]()
    wall(-0.6)
    rig = physics_rig_of(armature)
    bones = [bone.name for bone in rig.data.bones if bone.use_deform]
    places, points, count = joints(rig, bones), skin(rig, [1, 24]), len(meshes_of(rig))
    write_file(tmp_path / f"out.{kind}", scene, armature, "Walk")
    back = read_back(tmp_path / f"out.{kind}")
    scene = bpy.context.scene
    assert gap(joints(back, bones), places) < 0.001
    if name == "rigify":
        added = {f"{bone}_offset" for bone in bones if kind == "bvh"}  # above those that slide
        assert set(back.pose.bones.keys()) - added == set(bones)
        assert [bone.name for bone in back.pose.bones if not bone.parent] == ["DEF-spine"]
        above = [bone.name for bone in back.pose.bones["DEF-thigh.L"].parent_recursive]
        assert [bone for bone in above if bone not in added] == ["DEF-spine"]
    if kind != "bvh" and name != "rigify":  # no engine has bendy bones
        assert len(meshes_of(back)) == count
        assert cloud_gap(skin(back, [scene.frame_start, scene.frame_end]), points) < 0.001


@pytest.mark.parametrize("kind", ["glb", "fbx"])
@pytest.mark.parametrize(("axis", "turn"), [(2, 4 * np.pi), (1, np.pi)])
def test_exported_keys_do_not_flip(scene, tmp_path, kind, axis, turn):
    scene.frame_end = 40
    armature = lookalikes.spinner(axis, turn)
    physics_rig_of(armature)
    write_file(tmp_path / f"out.{kind}", scene, armature)
    assert turns_between_frames(read_back(tmp_path / f"out.{kind}")).max() < 0.6 * turn / 39


@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_a_twist_bone_is_in_the_export(scene, tmp_path, kind):
    scene.frame_end = 20
    armature = lookalikes.twisting_arm()
    physics_rig_of(armature)
    roll = turns_between_frames(armature, ["link1"]).sum()
    write_file(tmp_path / f"out.{kind}", scene, armature)
    back = read_back(tmp_path / f"out.{kind}")
    assert roll > 0.9
    assert turns_between_frames(back, ["link1"]).sum() == pytest.approx(roll, abs=0.005)


@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_a_shape_key_that_a_control_drives_is_in_the_export(scene, tmp_path, kind):
    scene.frame_end = 10
    armature = lookalikes.chain(2)
    (mesh,) = meshes_of(armature)
    mesh.shape_key_add(name="Basis")
    bulge = mesh.shape_key_add(name="Bulge")
    bulge.data[0].co.z += 0.5
    armature["bulge"] = 0.0
    write_keys(armature, '["bulge"]', [1, 10], [0, 1])
    driver = bulge.driver_add("value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = armature, '["bulge"]'
    points = skin(physics_rig_of(armature), [1, 5, 10])
    assert gap(points[0], points[2]) > 0.49
    write_file(tmp_path / f"out.{kind}", scene, armature)
    scene = open_file(tmp_path / f"out.{kind}")
    first = round(min(action.frame_range[0] for action in bpy.data.actions))
    assert cloud_gap(points, skin(scene.objects["Chain"], first + np.array([0, 4, 9]))) < 0.001


def test_an_exported_corrective_answers_the_simulated_pose(scene, tmp_path):
    scene.frame_end = 10
    armature = lookalikes.chain(2)
    (mesh,) = meshes_of(armature)
    mesh.shape_key_add(name="Basis")
    driver = mesh.shape_key_add(name="Elbow").driver_add("value").driver
    variable = driver.variables.new()
    driver.type, variable.type = "SUM", "ROTATION_DIFF"
    for target, bone in zip(variable.targets, ("link0", "link1"), strict=True):
        target.id, target.bone_target = armature, bone
    bend = [(1, 0, 0, 0), (np.cos(0.25), np.sin(0.25), 0, 0)]
    write_keys(physics_rig_of(armature), 'pose.bones["link1"].rotation_quaternion', [1, 10], bend)
    write_file(tmp_path / "out.glb", scene, armature)
    open_file(tmp_path / "out.glb").frame_set(9)
    assert bpy.data.shape_keys[0].key_blocks["Elbow"].value == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize("rate", [24, 25, 60, 120])
def test_gltf_is_read_at_its_own_rate(scene, tmp_path, rate):
    scene.frame_end, scene.render.fps = 13, rate
    lookalikes.humanoid()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "in.gltf"), export_format="GLTF_SEPARATE")
    assert len(matrices(read_back(tmp_path / "in.gltf"))) == 13
    assert frame_rate(bpy.context.scene) == rate


def test_a_bvh_saved_on_windows_reads_the_same(scene, tmp_path):
    scene.frame_end = 5
    armature, path = lookalikes.humanoid(), tmp_path / "walk.bvh"
    physics_rig_of(armature)
    write_file(path, scene, armature)
    expected = joints(read_back(path))
    path.write_text(path.read_text() + "\n\n", "utf-8-sig", newline="\r\n")
    assert gap(joints(read_back(path)), expected) == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rate", "options"),
    [
        ("Fox.glb", 24, ["--action", "Walk", "--real-height", "0.6"]),
        ("RobotExpressive.glb", 24, ["--action", "Walking"]),
        ("Godette.vrm", 30, ["--frames", "1", "5"]),
        ("cmu_02_01_walk.bvh", 120, ["--frames", "2", "60", "--real-height", "1.7"]),
        ("cmu_09_11_run.fbx", 120, ["--frames", "5", "60"]),
    ],
)
def test_third_party_files(scene, shared_rigs, tmp_path, name, rate, options):
    assert main(["bake", str(shared_rigs / name), "-o", str(tmp_path / "out.glb"), *options]) == 0
    assert len(document_of(tmp_path / "out.glb")["animations"]) == 1
    assert frame_rate(open_file(shared_rigs / name)) == rate


@pytest.mark.slow
@pytest.mark.parametrize("name", lookalikes.BUILDERS)
def test_the_glb_passes_the_khronos_validator(scene, tmp_path, name):
    scene.frame_end = 24
    armature = lookalikes.BUILDERS[name]()
    wall(-0.6)
    physics_rig_of(armature)
    write_file(tmp_path / "out.glb", scene, armature, "Walk")
    require_valid_glb(tmp_path / "out.glb")
    document = document_of(tmp_path / "out.glb")
    assert len(document["skins"]) == len(document["animations"]) == 1
