"""Several takes as the clips of one file, with root motion, judged outside Sinew."""

import bpy
import lookalikes
import numpy as np
import pytest
from outside import glb_joints_in_three, require_valid_glb
from playback import gap, joints, matrices, meshes_of
from shots import inventory, key, person

import sinew
from sinew.addon.cli import clips
from sinew.addon.files.gltf import document_of
from sinew.addon.files.reading import open_file
from sinew.addon.scene.curves import write_keys

SLOW = pytest.mark.slow


def two_takes(scene, armature, names):
    """Of different lengths, on a carrier that travels and turns. Returns the joints of each."""
    armature.parent = carrier = bpy.data.objects.new("Carrier", None)
    scene.collection.objects.link(carrier)
    key(carrier, "location", {1: (1, 2, 0), 12: (2, 2, 0)})
    key(carrier, "rotation_euler", {1: (0, 0, 0.3), 12: (0, 0, 1.4)})
    scene.frame_end = 12
    sinew.setup(armature, reflexes=False)
    played = {}
    for name, last, strength in (("Stand", 12, 1), ('Fall "手"', 8, 0)):
        scene.frame_end, armature.sinew.strength = last, strength
        sinew.bake()
        played[sinew.keep_take(armature, name)] = joints(armature.sinew.physics_rig, names)
    return played


@pytest.mark.parametrize(
    ("build", "root_motion"),
    [
        ("mixamo", True),
        pytest.param("mixamo", False, marks=SLOW),
        pytest.param("unreal", True, marks=SLOW),
        pytest.param("rigify", True, marks=SLOW),
    ],
)
def test_three_js_plays_each_take_within_a_millimetre(scene, tmp_path, build, root_motion):
    armature = getattr(lookalikes, build)()
    names = [bone.name for bone in armature.data.bones if bone.use_deform and bone.name != "root"]
    played = two_takes(scene, armature, names)
    before, shown = inventory(), matrices(armature.sinew.physics_rig)
    assert sinew.export(armature, tmp_path / "pack.glb", root_motion=root_motion) == []
    assert inventory() == before and bpy.context.scene == scene
    assert (matrices(armature.sinew.physics_rig) == shown).all()
    document = document_of(tmp_path / "pack.glb")
    assert len(document["skins"]) == 1
    assert [node.get("name") for node in document["nodes"]].count("root") == root_motion
    require_valid_glb(tmp_path / "pack.glb")
    outside = glb_joints_in_three(tmp_path / "pack.glb", names)
    assert list(outside) == list(played)
    assert max(gap(outside[name], played[name]) for name in played) < 0.001


@pytest.mark.parametrize("kind", ["fbx", pytest.param("glb", marks=SLOW)])
def test_the_root_carries_travel_and_heading_and_the_rest_plays_as_baked(scene, tmp_path, kind):
    armature = person(12)
    names = [name for name in armature.pose.bones.keys() if name != "root"]  # noqa: SIM118
    skin = meshes_of(armature)[0]
    skin.shape_key_add(name="Basis")
    skin.shape_key_add(name="Smile").data[0].co.z += 0.01
    write_keys(skin.data.shape_keys, 'key_blocks["Smile"].value', [1, 11], [0, 1])
    played = two_takes(scene, armature, names)
    sinew.export(armature, tmp_path / f"pack.{kind}", root_motion=True)
    scene = open_file(tmp_path / f"pack.{kind}")
    back = clips.choose_armature(scene, None)
    for name, places in played.items():
        clips.play_alone(back, clips.pick(name, clips.actions_for(back), "action"))
        scene.frame_start, scene.frame_end = clips.clip_range(back)
        assert gap(joints(back, names), places) < 0.001
        root, hips = matrices(back, ["root"])[:, 0], places[:, names.index("hips")]
        assert gap(root[:, :2, 3], hips[:, :2]) < 0.001 and np.ptp(root[:, 2, 3]) < 1e-4
        if name == "Stand":
            turn = root[-1, :3, :3] @ np.linalg.inv(root[0, :3, :3])
            assert np.arctan2(turn[1, 0], turn[0, 0]) == pytest.approx(1.1, abs=1e-3)
        elif kind == "glb" and bpy.app.version >= (4, 4):
            assert bpy.data.shape_keys[0].key_blocks["Smile"].value == pytest.approx(0.7, abs=1e-4)


def test_a_trimmed_clip_ends_where_the_body_comes_to_rest(scene, tmp_path):
    armature = person(12)
    key(armature, "location", {1: (0, 0, 0), 6: (0.5, 0, 0)})
    sinew.bake()
    sinew.export(armature, tmp_path / "out.glb", trim=True)
    document = document_of(tmp_path / "out.glb")
    times = [document["accessors"][s["input"]] for s in document["animations"][0]["samplers"]]
    assert max(each["max"][0] for each in times) == pytest.approx(5 / 30)
