import bpy
import numpy as np
import pytest
import shots
from shots import baked, box, floor, jerks, key, person, play, rod, wall

import sinew
from sinew.addon.scene.curves import assign


def test_a_ceiling_presses_into_a_crouch_and_lets_go(solver):
    armature = person(120)
    floor()
    source = play(armature, skin=True)
    top = source.skin[..., 2].max()
    ceiling = box((-2, -2, 0), (2, 2, 0.4))
    heights = {5: top + 0.22, 40: top - 0.1, 60: top - 0.1, 90: top + 0.3}
    key(ceiling, "location", {frame: (0, 0, z) for frame, z in heights.items()}, "BEZIER")
    result = baked(armature, skin=True)
    assert source.head("hips")[50, 2] - result.head("hips")[50, 2] > 0.2
    assert result.apart(source, "foot.L", "foot.R").max() < 0.01
    assert (result.skin[..., 2].max(1) - play(ceiling).heads[:, 0, 2] + 0.2).max() < 0.01
    assert shots.knee_bends(result).min() > -10
    assert result.apart(source)[-1] < 0.002


def test_a_pin_out_of_reach_gives_way_without_jitter(solver):
    armature = person(75, "sit")
    source = play(armature)
    handle = shots.empty(at=source.head("hand.L")[0])
    key(handle, "location", {1: handle.location[:], 20: (2, -2, 1.2)}, "BEZIER")
    sinew.set_bones(armature, "hips", mode="KEYFRAMED")
    sinew.set_bones(armature, "hand.L", mode="PINNED", pin_target=handle)
    result = baked(armature)
    assert 0.1 < result.apart(source, "hand.L")[-1] < 0.8
    assert result.apart(source, "hips").max() < 0.001
    assert jerks(result)[-15:].max() < 0.001


def test_a_pinned_hand_gives_way_to_a_wall(solver):
    armature = person(45, "sit")
    hand = play(armature).head("hand.L")[0]
    pusher = box(np.add(hand, (-0.15, -0.8, -0.2)), np.add(hand, (0.15, -0.3, 0.2)))
    key(pusher, "location", {1: pusher.location[:], 30: np.add(pusher.location, (0, 0.3, 0))})
    sinew.set_bones(armature, "hips", mode="KEYFRAMED")
    sinew.set_bones(armature, "hand.L", mode="PINNED")
    deepest = sinew.bake().penetration
    assert deepest.value < 0.015, deepest


def test_a_limp_character_hangs_from_its_pinned_hands(solver):
    armature = person(60, "sit")
    source = play(armature)
    armature.sinew.strength = 0
    sinew.set_bones(armature, ["hand.L", "hand.R"], mode="PINNED")
    result = baked(armature)
    assert result.apart(source, "hand.L", "hand.R")[-1] < 0.005
    assert result.head("hips")[-1, 2] < source.head("hips")[0, 2] - 0.3


def test_a_keyframed_body_in_a_collider_is_a_warning(solver):
    armature = person(45, "run")
    wall(-2.0)
    source = play(armature)
    sinew.set_bones(armature, "hips", mode="KEYFRAMED")
    report = sinew.bake()
    result = play(armature.sinew.physics_rig)
    assert any(w.bone == "hips" and '"Wall"' in w.text for w in report.warnings)
    assert result.apart(source, "hips").max() < 0.002
    assert np.linalg.norm(np.diff(result.heads, axis=0), axis=-1).max() * 30 < 20


def test_a_joint_between_keyframed_bodies_does_nothing(solver):
    armature = person(30, "run")
    source = play(armature)
    sinew.set_bones(armature, ["hips", "spine", "chest"], mode="KEYFRAMED", strength=0, looseness=1)
    sinew.set_bones(armature, "neck", looseness=1)
    assert baked(armature).apart(source, "spine", "chest", "neck").max() < 0.0005


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("strength", 0, 1),
        ("blend", 1, 0),
        ("mode", "MOTOR", "KEYFRAMED"),
        ("mode", "MOTOR", "PINNED"),
    ],
)
def test_a_stepped_setting_changes_without_a_pop(solver, name, before, after):
    armature = person(90, "sit")
    source = play(armature)
    arm = ["upper_arm.L", "forearm.L", "hand.L"]
    sinew.set_bones(armature, arm, strength=0)
    for frame, value in ((44, before), (45, after)):
        sinew.set_bones(armature, arm[-1:] if name == "mode" else arm, frame, **{name: value})
    result = baked(armature)
    assert result.apart(source, "hand.L")[40] > 0.15
    assert result.apart(source, "hand.L")[-1] < 0.002
    assert jerks(result)[40:].max() < 0.03


def test_blend_mixes_in_joint_space(solver):
    armature = rod(30)
    armature.rotation_euler.x = np.pi / 2
    source, angles = play(armature), []
    for blend in (1, 0.5):
        sinew.set_bones(armature, "arm", strength=0, blend=blend)
        angles.append(np.arccos(baked(armature).axis("arm")[8] @ source.axis("arm")[8]))
    assert angles[0] > 0.5
    assert angles[1] == pytest.approx(angles[0] / 2, rel=1e-3)


@pytest.mark.parametrize(("twist", "swing"), [(1, 0), (0, 1)])
def test_twist_and_swing_drives_act_apart(solver, scene, twist, swing):
    scene.use_gravity = False
    armature, handle = rod(40), shots.empty()
    source = play(armature)
    start = armature.pose.bones["arm"].matrix.to_quaternion()
    handle.rotation_euler = (start @ type(start)((1, 0.1, 0.1, 0)).normalized()).to_euler()
    drives = {"twist_strength": twist, "swing_strength": swing}
    sinew.set_bones(armature, "arm", rotation_target=handle, drive="TWIST_SWING", **drives)
    result = baked(armature)
    swung, twisted = (
        np.linalg.norm(result.axis("arm", i) - source.axis("arm", i), axis=1) for i in (1, 0)
    )
    assert (swung[-1], twisted[-1]) == pytest.approx((0.2 * swing, 0.2 * twist), abs=0.03)


def test_the_force_limit_is_a_torque(solver):
    armature = rod(45)
    armature.rotation_euler.x = np.pi / 2
    source, reached = play(armature), []
    for limit in (0.1, 1):
        sinew.set_bones(armature, "arm", strength=0.8, max_force=limit)
        reached.append(np.arccos(min(baked(armature).axis("arm")[-1] @ source.axis("arm")[-1], 1)))
    assert reached[0] > 0.15 > 0.02 > reached[1]


def test_only_these_bones_leaves_the_rest_as_animated(solver):
    armature = person(40, "run")
    source = play(armature)
    sinew.only_these(armature, sinew.limb(armature, "forearm.L"))
    result = baked(armature)
    still = [name for name in source.names if name not in ("upper_arm.L", "forearm.L", "hand.L")]
    assert result.apart(source, *still).max() < 0.001
    assert result.apart(source, "hand.L").max() > 0.02


def test_limbs(scene):
    armature = person(5)
    assert sinew.limb(armature, "shin.R")[:3] == ["thigh.R", "shin.R", "foot.R"]
    assert sinew.limb(armature, "hand.L")[-3:] == ["upper_arm.L", "forearm.L", "hand.L"]
    assert sinew.limb(armature, "head") == ["neck", "head"]


@pytest.mark.slow
def test_profiles_range_from_exact_to_fallen(solver):
    armature = person(45, "walk")
    floor()
    source, apart = play(armature), {}
    for name in ("DEAD", "SECONDARY", "DRUNK", "RELAXED", "STIFF"):
        sinew.use_profile(armature, name)
        result = baked(armature)
        apart[name] = result.apart(source).max(), result.apart(source, "hips", "foot.L").max()
    assert (
        apart["STIFF"][0] < 0.001 < apart["RELAXED"][0] < apart["DRUNK"][0] < 0.5 < apart["DEAD"][0]
    )
    assert apart["SECONDARY"][1] < 0.001 < 0.01 < apart["SECONDARY"][0]


def test_unknown_names_list_the_valid_ones(scene):
    armature = person(5)
    with pytest.raises(sinew.SinewError, match=r"hand\.L"):
        sinew.set_bones(armature, "Hand_L", strength=0)
    with pytest.raises(sinew.SinewError, match="looseness"):
        sinew.set_bones(armature, "hips", strength=0, loosness=1)
    with pytest.raises(sinew.SinewError, match="DRUNK"):
        sinew.use_profile(armature, "tipsy")
    assert armature.pose.bones["hips"].sinew.strength == 1


@pytest.mark.slow
@pytest.mark.parametrize("body", ["KEYFRAMED", "MOTOR"])
def test_the_fox_tail_takes_one_path_at_any_frame_rate(solver, scene, shared_rigs, body):
    bpy.ops.import_scene.gltf(filepath=str(shared_rigs / "Fox.glb"))
    fox = next(obj for obj in scene.objects if obj.pose)
    assign(fox, None)
    fox.sinew.real_height = 0.6
    tail, paths = [bone.name for bone in fox.pose.bones if "Tail" in bone.name], []
    for fps in (24, 30, 60):
        scene.render.fps, scene.frame_start, scene.frame_end = fps, 0, 3 * fps
        times = np.arange(3 * fps + 1) / fps
        sidestep = 20 * (1 - np.cos(np.pi * np.clip(times - 0.5, 0, 1.5) / 0.5))
        key(fox, "location", dict(enumerate(np.outer(sidestep, (1, 0, 0)))))
        sinew.only_these(fox, tail)
        sinew.set_bones(fox, set(fox.pose.bones.keys()) - set(tail), mode=body)
        deviation = baked(fox).head(tail[-1]) - play(fox).head(tail[-1])
        paths.append(deviation[:: fps // 6] * 0.6 / 79)
    assert np.abs(paths[0][:3]).max() < 0.001
    assert np.abs(paths[0]).max() > 0.01
    assert np.linalg.norm(np.ptp(paths, axis=0), axis=-1).max() < 0.05 * np.abs(paths[0]).max()


def test_a_script_keys_a_bones_setting_as_any_other(scene):
    own = person(10).pose.bones["head"].sinew
    for frame, looseness in {1: 0.0, 9: 0.5}.items():
        own.looseness = looseness
        own.keyframe_insert("looseness", frame=frame)
    scene.frame_set(5)
    assert own.looseness == pytest.approx(0.25)
