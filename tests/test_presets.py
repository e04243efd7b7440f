import json
import math

import lookalikes
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mathutils import Euler, Quaternion, Vector

import sinew
from sinew.addon import presets
from sinew.addon.errors import SinewError
from sinew.addon.presets import document, mirror_bone, names, symmetry_of, values

ODD = '手 "[x]" <&>\\'


def odd_names(role):
    return role.replace("forearm", ODD)


def state(armature):
    owners = {"": armature, **armature.pose.bones}
    return {name: values.read(owner.sinew) for name, owner in owners.items()}


def assert_same(first, second):
    for name, fields in state(first).items():
        for key, value in state(second)[name].items():
            assert fields[key] == pytest.approx(value, abs=1e-5), (name, key)


@pytest.fixture
def tuned(scene):
    scene.frame_end = 2
    armature = lookalikes.humanoid(rename=odd_names)
    sinew.setup(armature, reflexes=False)
    armature.sinew.strength = 0.7
    armature.pose.bones["head"].sinew.is_body = False
    arm = armature.pose.bones[f"{ODD}.L"].sinew
    arm.looseness, arm.shape, arm.twist_max, arm.joint_offset = 0.3, "BOX", 1.0, (0.01, 0.02, 0.03)
    sinew.setup(armature, reflexes=False)
    return armature


def test_a_preset_is_readable_and_restores_the_setup(tuned, tmp_path):
    path = tmp_path / "预设 'x'.json"
    presets.save_preset(tuned, path)
    stored = json.loads(path.read_text("utf-8"))
    assert (stored["version"], stored["character"]) == (2, {"strength": 0.7})
    assert stored["bones"][f"{ODD}.L"]["twist_max"] == pytest.approx(math.degrees(1))
    other = lookalikes.humanoid(rename=odd_names)
    sinew.setup(other, reflexes=False)
    other.pose.bones["shin.L"].sinew.strength = 0.1
    assert presets.load_preset(other, path) == []
    assert_same(other, tuned)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tuned, tmp_path, encoding):
    path = tmp_path / "preset.json"
    presets.save_preset(tuned, path)
    expected = document.read(path)
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert document.read(path) == expected


def test_a_copy_matches_other_spellings_and_lists_the_rest(tuned):
    tuned.pose.bones["hand.R"].sinew.strength = 0.25
    other = lookalikes.mixamo()
    sinew.setup(other, reflexes=False)
    hand = other.pose.bones["mixamorig:RightHand"].sinew
    axes = hand.joint_rotation[:]
    unmatched = presets.copy_setup(tuned, other)
    assert f"{ODD}.L" in unmatched and "hand.R" not in unmatched
    assert hand.strength == 0.25 and hand.joint_rotation[:] == pytest.approx(axes)


def preset(**parts):
    return json.dumps({"format": "sinew-preset", "version": 1} | parts)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"format": "sinew-preset",\n', "line 2"),
        ("[]", '"format"'),
        (preset(version=3), "Update Sinew"),
        (preset(version=1.5), '"version"'),
        (preset(version="1"), '"version"'),
        (preset(bone={}), 'Did you mean "bones"'),
        (preset(bones=[]), '"bones"'),
        (preset(bones={"hips": {"mass": 2}, "neck": 3}), 'bone "neck"'),
        (preset(bones={"neck": {"strenght": 1}}), 'Did you mean "strength"'),
        (preset(bones={"neck": {"strength": 2}}), '"strength" must be from 0 to 1, not 2'),
        (preset(bones={"neck": {"strength": True}}), "a number"),
        (preset(bones={"neck": {"bend_max": 200}}), "from -180 to 180"),
        (preset(bones={"neck": {"shape": "EGG"}}), "one of HULL, "),
        (preset(bones={"neck": {"joint_offset": [1]}}), "a list of 3"),
        (preset(character={"mass": math.nan}), "a number"),
        (preset(character={"loop": "yes"}), "true or false"),
        (preset(bones={"fin": {}}), "none of the bones"),
        ('{"version": 1, "version": 1}', "2 times"),
    ],
)
def test_a_wrong_file_is_refused_and_changes_nothing(scene, tmp_path, text, words):
    scene.frame_end = 2
    armature = lookalikes.humanoid()
    before = state(armature)
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(SinewError, match=words):
        presets.load_preset(armature, tmp_path / "bad.json")
    assert state(armature) == before and not armature.sinew.is_character


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=3,
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data(), value=JSON)
def test_whatever_passes_the_check_is_stored_as_given(tuned, data, value):
    own = tuned.pose.bones["neck"].sinew
    key = data.draw(st.sampled_from(sorted(values.fields(own))))
    try:
        checked = values.from_file(own, {key: value}, "bone")
    except SinewError as error:
        assert key in str(error)
    else:
        values.write(own, checked)
        assert values.read(own)[key] == pytest.approx(checked[key], rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    "left", ["arm.L", "arm_l", "LeftArm", "rig:LeftArm", "lArm", "LArm", "J_Bip_L_Arm", "左腕"]
)
def test_sides_are_read_from_names(left):
    right = left.replace("Left", "Right").replace("L", "R").replace("l", "r").replace("左", "右")
    assert names.pairs([left, right, "Leg", "Root"]) == {left: right}


def test_twins_are_found_by_place_when_names_do_not_tell(scene):
    scene.frame_end = 2
    roles = list(lookalikes.anatomy())
    armature = lookalikes.humanoid(rename=lambda role: f"Node_{roles.index(role)}")
    pairs = symmetry_of(armature).right_of.items()
    found = {roles[int(left[5:])]: roles[int(right[5:])] for left, right in pairs}
    assert found == {role: role[:-1] + "R" for role in roles if role.endswith(".L")}


def extreme(bone, way):
    """Where the joint is in the world, and a point that it carries to the limit `way`."""
    own, rest = bone.sinew, bone.id_data.matrix_world @ bone.bone.matrix_local
    axes = rest.to_quaternion() @ Euler(own.joint_rotation).to_quaternion()
    axis = {"bend": (1, 0, 0), "twist": (0, 1, 0), "side": (0, 0, 1)}[way]
    turns = [Quaternion(axis, getattr(own, f"{way}_{end}")) for end in ("min", "max")]
    return np.array([rest @ own.joint_offset + axes @ t @ Vector((0, 1, 1)) for t in turns])


def test_mirrored_limits_are_mirror_images_whatever_the_tails(scene):
    scene.frame_end = 2
    armature = lookalikes.mixamo()
    sinew.setup(armature, reflexes=False)
    left, right = (armature.pose.bones[f"mixamorig:{side}Arm"] for side in ("Left", "Right"))
    own = left.sinew
    own.joint_rotation, own.joint_offset, own.strength = (0.3, 0.4, 0.5), (1, 2, 3), 0.5
    own.twist_min, own.twist_max, own.side_min, own.side_max = -0.1, 0.9, -0.2, 0.7
    assert right.name in presets.mirror(armature)
    assert right.sinew.strength == 0.5
    for way, order in (("bend", 1), ("twist", -1), ("side", -1)):
        assert extreme(right, way)[::order] * (-1, 1, 1) == pytest.approx(
            extreme(left, way), abs=1e-4
        )
    assert mirror_bone(armature.pose.bones["mixamorig:Hips"]) is None


def test_mirroring_leaves_untouched_bones_without_a_body_alone(scene):
    scene.frame_end = 2
    armature = lookalikes.mixamo()
    sinew.setup(armature, reflexes=False)
    changed = presets.mirror(armature)
    assert all(armature.pose.bones[name].sinew.is_body for name in changed)
