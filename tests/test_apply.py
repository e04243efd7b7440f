from itertools import islice

import bpy
import lookalikes
import numpy as np
import pytest
from mmd import mmd
from playback import gap, joints, keys, physics_rig_of, skin
from shots import box, floor, wall

import sinew
from sinew.addon.apply import Options, apply_steps
from sinew.addon.errors import SinewError
from sinew.addon.scene.curves import assign, curves_of, write_keys


@pytest.fixture
def walker(scene):
    """A character that has been baked walking into a wall."""
    scene.frame_end = 30
    armature = lookalikes.humanoid()
    wall(-0.6)
    physics_rig_of(armature)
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
    rig = physics_rig_of(armature)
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


def test_keys_are_thinned_onto_shared_frames(walker):
    def keyed_frames():
        times = ([time for time, _ in curve] for curve in keys(walker).values())
        return {tuple(each) for each in times if 1 < len(each) < 30}

    sinew.apply(walker, tolerance=10)
    scattered = set().union(*keyed_frames())
    sinew.apply(walker, tolerance=10, shared_frames=True)
    (shared,) = keyed_frames()
    assert len(shared) < 0.7 * len(scattered)
    assert gap(skin(walker), simulated(walker)) <= 0.01
    with pytest.raises(SinewError, match="needs a tolerance"):
        sinew.apply(walker, shared_frames=True)


@pytest.mark.slow
def test_what_the_controls_cannot_reach_is_reported_or_overridden(walker):
    limit = walker.pose.bones["head"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x, limit.owner_space = True, "LOCAL"
    nod = [(1, 0, 0, 0), (0.96, 0.28, 0, 0), (1, 0, 0, 0)]
    write_keys(walker.sinew.physics_rig, 'pose.bones["head"].rotation_quaternion', [1, 7, 13], nod)
    applied = sinew.apply(walker)
    worst = applied.unreached[0]
    assert (worst.bone, worst.frame) == ("head", 7) and '"head"' in worst.text
    assert worst.value >= gap(skin(walker), simulated(walker)) > 0.02
    assert "Override Constraints" in str(applied)

    assert not sinew.apply(walker, override_constraints=True).unreached
    assert gap(skin(walker), simulated(walker)) < 0.001
    influence = keys(walker)[limit.path_from_id("influence"), 0]
    assert [frame for frame, value in influence if value == 0] == list(range(2, 13))
    bpy.context.scene.frame_set(7)
    sinew.apply(walker)
    assert limit.influence == 1


@pytest.mark.parametrize("through", ["bone", "driver", "empty"])
def test_a_control_is_found_however_it_is_wired(scene, through):
    """The part of the rig that is evaluated must hold all that moves the skin."""
    scene.frame_end = 3
    armature = lookalikes.chain(2)
    bpy.ops.object.mode_set(mode="EDIT")
    for name, x in (('han"dle', 0.3), ("idle", 1)):
        made = armature.data.edit_bones.new(name)
        made.head, made.tail, made.use_deform = (x, 0, 1), (x + 0.3, 0, 1), False
    bpy.ops.object.mode_set(mode="OBJECT")
    link, handle = armature.pose.bones["link1"], armature.pose.bones['han"dle']
    link.lock_rotation, link.rotation_mode, handle.rotation_mode = (True,) * 3, "XYZ", "XYZ"
    if through == "driver":
        driver = link.driver_add("rotation_euler", 0).driver
        driver.type, target = "SUM", driver.variables.new().targets[0]
        target.id, target.data_path = armature, handle.path_from_id("rotation_euler") + "[0]"
    else:
        rule = link.constraints.new("COPY_ROTATION")
        rule.target, rule.subtarget = armature, handle.name
    if through == "empty":
        empty = rule.target = bpy.data.objects.new("Empty", None)
        scene.collection.objects.link(empty)
        empty.parent, empty.parent_type, empty.parent_bone = armature, "BONE", handle.name
    rig = physics_rig_of(armature)
    write_keys(rig, link.path_from_id("rotation_quaternion"), [1, 3], [(1, 0, 0, 0), (4, 1, 0, 0)])
    sinew.apply(armature)
    assert gap(skin(armature), skin(rig)) < 0.001 < abs(handle.rotation_euler.x)


@pytest.mark.slow
def test_cancelling_leaves_the_scene_as_it_was(scene):
    def state():
        blocks = bpy.data.objects, bpy.data.armatures, bpy.data.actions, bpy.data.scenes
        pose = [(*bone.location, *bone.rotation_quaternion) for bone in armature.pose.bones]
        return [block.keys() for block in blocks], pose, keys(armature), scene.frame_current

    scene.frame_end = 6
    armature = lookalikes.mixamo()
    write_keys(armature, "sinew.strength", [1, 2], [1, 0])
    physics_rig_of(armature)
    shares = list(apply_steps(armature, False, Options(tolerance=2)))
    assert (shares[0], shares[-1]) == (0, 1)
    scene.frame_set(3)
    armature.pose.bones["mixamorig:Hips"].location.x += 5  # posed, but not keyed yet
    before = state()
    for count in np.linspace(1, len(shares), 5, dtype=int):
        steps = apply_steps(armature, False, Options(tolerance=2))
        assert len(list(islice(steps, count))) == count
        steps.close()
        assert state() == before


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
    sinew.setup(armature, reflexes=False)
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
    physics_rig_of(armature)
    sinew.apply(armature)
    assert gap(skin(armature), simulated(armature)) < 0.01


def open_control_rig(shared_rigs, kind, clip):
    folder = shared_rigs / "m2m"
    bpy.ops.wm.open_mainfile(filepath=str(folder / kind / f"animation-{kind}-{clip}.blend"))
    bpy.data.libraries[0].filepath = str(folder / f"rig-{kind}.blend")
    bpy.data.libraries[0].reload()
    bpy.ops.object.mode_set(mode="OBJECT")
    return next(item for item in bpy.context.scene.objects if item.type == "ARMATURE")


def fall(armature):
    floor()
    sinew.setup(armature, reflexes=False)
    write_keys(armature, "sinew.strength", [2, 3], [1, 0])
    sinew.bake(bpy.context.scene)
    assert gap(skin(armature, [bpy.context.scene.frame_end]), simulated(armature)[-1]) > 0.3


@pytest.mark.slow
def test_the_shared_control_rig(scene, shared_rigs):
    armature = open_control_rig(shared_rigs, "human", "backflip")
    animated = skin(armature)
    box((-5, -5, animated[..., 2].max() - 0.25), (5, 5, 5))
    physics_rig_of(armature)
    assert gap(animated, simulated(armature)) > 0.1
    sinew.apply(armature)
    assert gap(skin(armature), simulated(armature)) < 0.001


@pytest.mark.slow
def test_a_dragon_with_poles_and_with_ik_that_has_no_target(scene, shared_rigs):
    armature = open_control_rig(shared_rigs, "dragon", "walk")
    bpy.context.scene.frame_end = 28
    fall(armature)
    assert sinew.apply(armature).error.value < 0.01
    assert gap(skin(armature), simulated(armature)) < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("hinged", [False, True])
def test_an_mmd_model_is_carried_by_its_centre(scene, hinged):
    """Knees that IK holds to one axis cannot follow the little play that a simulated one has."""
    scene.frame_end = 22
    armature = mmd(hinged)
    fall(armature)
    sinew.apply(armature, override_constraints=hinged)
    assert gap(skin(armature), simulated(armature)) < (0.005 if hinged else 0.001)
    assert not any("master" in path for path, _ in keys(armature))
