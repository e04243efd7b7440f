import bpy
import lookalikes
import numpy as np
import pytest
from playback import baked, block, floor, gap, joints, keys, skin, wall

import sinew
from sinew.addon.errors import SinewError
from sinew.addon.scene.curves import assign, curves_of, write_keys


@pytest.fixture
def walker(scene):
    """A character that has been baked walking into a wall."""
    scene.frame_end = 30
    armature = lookalikes.humanoid()
    wall(-0.6)
    baked(armature)
    return armature


def simulated(armature):
    return skin(armature.sinew.physics_rig)


@pytest.mark.parametrize("layer", [False, True])
def test_the_rig_plays_the_result_and_its_action_is_unchanged(walker, layer):
    walk, before, animated = walker.animation_data.action, keys(walker), skin(walker)
    applied = sinew.apply(walker, layer=layer)
    assert gap(animated, simulated(walker)) > 0.1
    assert gap(skin(walker), simulated(walker)) < 0.001
    assert applied.action != walk and not applied.unreached and applied.error.value < 0.001
    assert len(walker.animation_data.nla_tracks) == 3 * layer
    walker.animation_data_clear()
    assign(walker, walk)
    assert keys(walker) == before


def test_muting_the_layer_shows_the_animation(walker):
    animated = skin(walker)
    sinew.apply(walker, layer=True)
    walker.animation_data.nla_tracks[-1].mute = True
    assert gap(skin(walker), animated) < 1e-5


@pytest.mark.parametrize("layer", [False, True])
def test_baking_again_simulates_the_animation_and_not_the_result(scene, walker, layer):
    walker.pose.bones["head"].rotation_quaternion = (0.98, 0.2, 0, 0)  # posed, but never keyed
    sinew.bake(scene)
    first = simulated(walker)
    sinew.apply(walker, layer=layer)
    actions = len(bpy.data.actions)
    scene.frame_set(25)
    sinew.bake(scene)
    assert gap(simulated(walker), first) < 1e-4
    sinew.apply(walker, layer=layer)
    assert gap(skin(walker), first) < 0.001
    assert len(bpy.data.actions) == actions and len(bpy.data.scenes) == 1


def test_the_result_is_simulated_when_asked(scene, walker):
    applied = sinew.apply(walker)
    result = skin(walker)
    bpy.data.objects["Wall"].sinew.is_collider = False
    applied.action.sinew.is_result = False
    sinew.bake(scene)
    assert gap(simulated(walker), result) < 0.002


@pytest.mark.parametrize("layer", [False, True])
def test_settings_keyed_after_apply_count_in_the_next_bake(scene, walker, layer):
    sinew.apply(walker)
    write_keys(walker, "sinew.strength", [3, 4], [1, 0])
    for _ in range(2):
        sinew.bake(scene)
        assert joints(walker.sinew.physics_rig, ["head"])[-1, 0, 2] < 0
        sinew.apply(walker, layer=layer)


def test_a_polished_result_survives_the_next_apply(walker):
    polished = sinew.apply(walker).action
    curves_of(walker)[0].keyframe_points[0].co.y += 0.1
    assert sinew.apply(walker).action != polished
    assert polished.use_fake_user


@pytest.mark.parametrize("layer", [False, True])
def test_frames_outside_the_bake_keep_the_animation(scene, walker, layer):
    animated = skin(walker)
    scene.sinew.frames, scene.sinew.frame_start, scene.sinew.frame_end = "CUSTOM", 5, 24
    sinew.bake(scene)
    sinew.apply(walker, layer=layer)
    shown, outside = skin(walker), np.r_[0:4, 24:30]
    assert gap(shown[outside], animated[outside]) < 1e-4
    assert gap(shown[4:24], simulated(walker)[4:24]) < 0.001


@pytest.mark.parametrize("tolerance", [0, 0.5])
def test_a_joint_that_holds_still_does_so_in_a_longer_action(scene, walker, tolerance):
    scene.frame_end = 12
    sinew.bake(scene)
    bent = 'pose.bones["shin.L"].rotation_quaternion'
    write_keys(walker.sinew.physics_rig, bent, [1], [(0.8, 0.6, 0, 0)])
    sinew.apply(walker, tolerance=tolerance)
    assert gap(skin(walker), simulated(walker)) < 0.001


@pytest.mark.parametrize("layer", [False, True])
def test_a_cycle_is_applied_over_all_its_repeats(scene, walker, layer):
    for curve in curves_of(walker):
        curve.modifiers.new("CYCLES")
    scene.frame_end = 50
    sinew.bake(scene)
    sinew.apply(walker, layer=layer)
    assert gap(skin(walker), simulated(walker)) < 0.001


def test_animation_in_strips_and_an_additive_action(scene, walker):
    animation = walker.animation_data
    animation.nla_tracks.new().strips.new("Walk", 1, animation.action)
    animation.action = None
    write_keys(walker, 'pose.bones["hips"].location', [1, 30], [(0, 0, 0), (0.3, 0, 0)])
    animation.action_blend_type, animation.action_influence = "ADD", 0.5
    sinew.bake(scene)
    first = simulated(walker)
    sinew.apply(walker)
    assert gap(skin(walker), first) < 0.001
    sinew.bake(scene)
    assert gap(simulated(walker), first) < 1e-4


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "AXIS_ANGLE", "QUATERNION"])
def test_rotation_modes_are_kept_and_curves_are_continuous(scene, mode):
    scene.frame_end = 40
    armature = lookalikes.chain(3)
    armature.rotation_euler.x = 0.3
    write_keys(armature, "rotation_euler", [1, 40], [(0.3, 0, 0), (0.3, 0, 3)])
    for bone in armature.pose.bones:
        bone.rotation_mode = mode
    rig = baked(armature)
    turns = np.linspace(0, 4 * np.pi, 40)  # a result that tumbles through every axis
    spin = np.c_[np.cos(turns / 2), np.outer(np.sin(turns / 2), (0.48, 0.8, 0.36))]
    write_keys(rig, 'pose.bones["link2"].rotation_quaternion', range(1, 41), spin)
    sinew.apply(armature)
    assert {bone.rotation_mode for bone in armature.pose.bones} == {mode}
    halfway = np.arange(1.5, 40)
    assert gap(skin(armature), skin(rig)) < 0.001
    assert gap(skin(armature, halfway), skin(rig, halfway)) < 0.1  # a flip would be 0.3 or more


@pytest.mark.parametrize("layer", [False, True])
def test_a_tolerance_thins_the_keys_and_is_kept(walker, layer):
    dense = sinew.apply(walker).keys
    exact = skin(walker)
    assert sinew.apply(walker, layer, tolerance=5).keys < 0.6 * dense
    assert 1e-4 < gap(skin(walker), exact) <= 0.005


def test_what_the_controls_cannot_reach_is_reported(walker):
    limit = walker.pose.bones["head"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x, limit.owner_space = True, "LOCAL"
    nod = [(1, 0, 0, 0), (0.96, 0.28, 0, 0), (1, 0, 0, 0)]
    write_keys(walker.sinew.physics_rig, 'pose.bones["head"].rotation_quaternion', [1, 7, 13], nod)
    worst = sinew.apply(walker).unreached[0]
    assert (worst.bone, worst.frame) == ("head", 7) and '"head"' in worst.text
    assert worst.value >= gap(skin(walker), simulated(walker)) > 0.02


def test_apply_before_a_bake_says_so(scene):
    scene.frame_end = 2
    with pytest.raises(SinewError, match="Bake first"):
        sinew.apply(lookalikes.humanoid())


@pytest.mark.slow
@pytest.mark.parametrize("limp", [False, True])
def test_rigify_is_keyed_on_the_controls_in_use(scene, limp):
    scene.frame_end = 36
    armature = lookalikes.rigify()
    wall(-0.7)
    sinew.setup(armature)
    if limp:
        floor()
        write_keys(armature, "sinew.strength", [5, 6], [1, 0])
    sinew.bake(scene)
    sinew.apply(armature)
    assert gap(skin(armature), simulated(armature)) < 0.01
    keyed = {path.split('"')[1] for path, _ in keys(armature) if '"' in path}
    assert {"torso", "foot_ik.L", "upper_arm_fk.R"} <= keyed
    assert not keyed & {"root", "thigh_fk.L", "hand_ik.R"}
    assert not any(name.startswith(("DEF-", "MCH-", "ORG-")) for name in keyed)


@pytest.mark.slow
def test_a_switch_from_ik_to_fk_is_followed(scene):
    scene.frame_end = 30
    armature = lookalikes.rigify()
    write_keys(armature, 'pose.bones["thigh_parent.L"]["IK_FK"]', [16, 24], [0, 1])
    wall(-0.5)
    baked(armature)
    sinew.apply(armature)
    assert gap(skin(armature), simulated(armature)) < 0.01


@pytest.mark.slow
def test_the_shared_control_rig(scene, shared_rigs):
    folder = shared_rigs / "m2m"
    bpy.ops.wm.open_mainfile(filepath=str(folder / "human" / "animation-human-backflip.blend"))
    bpy.data.libraries[0].filepath = str(folder / "rig-human.blend")
    bpy.data.libraries[0].reload()
    bpy.ops.object.mode_set(mode="OBJECT")
    armature = next(item for item in bpy.context.scene.objects if item.type == "ARMATURE")
    animated = skin(armature)
    block((-5, -5, animated[..., 2].max() - 0.25), (5, 5, 5))
    baked(armature)
    assert gap(animated, simulated(armature)) > 0.1
    sinew.apply(armature)
    assert gap(skin(armature), simulated(armature)) < 0.01
