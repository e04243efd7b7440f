"""Rigs, clips and scenes of the kinds that break physics add-ons."""

import subprocess
import sys

import bpy
import lookalikes
import numpy as np
import pytest
from playback import gap, joints, keys, matrices, meshes_of, physics_rig_of, skin
from rigging import carry
from shots import floor, wall

import sinew
from sinew.addon.scene.curves import write_keys

UNTOUCHED = 0.002


@pytest.fixture
def human(scene):
    scene.frame_end = 30
    return lookalikes.humanoid()


def assert_untouched(armature):
    animated = skin(armature)
    sinew.bake(bpy.context.scene)
    assert gap(skin(armature.sinew.physics_rig), animated) < UNTOUCHED


def assert_stops_at_wall(armature, y):
    assert skin(armature)[..., 1].min() < y - 0.2
    assert y - 0.01 < skin(armature.sinew.physics_rig)[..., 1].min() < y + 0.025


def test_only_the_root_is_keyed_and_a_second_bake_gives_the_same_keys(scene, human):
    human.animation_data_clear()
    write_keys(human, 'pose.bones["hips"].location', [1, 30], [(0, 0, 0), (0, 0, 1)])
    wall(-0.6)
    first = keys(physics_rig_of(human))
    assert_stops_at_wall(human, -0.6)
    scene.frame_set(25)
    assert keys(physics_rig_of(human)) == first


def test_shapes_fit_meshes_that_are_parented_to_bones(scene, human):
    bpy.data.objects.remove(meshes_of(human)[0])
    for name, part in lookalikes.anatomy().items():
        carry(human, name, name, part)
    wall(-0.6)
    physics_rig_of(human)
    assert_stops_at_wall(human, -0.6)


@pytest.mark.parametrize("change", ["moved", "rotated", "scaled", "root scaled"])
def test_bodies_follow_changes_made_after_setup(scene, human, change):
    sinew.setup(human, reflexes=False)
    if change == "moved":
        human.location = (2, -0.1, 1)
    elif change == "rotated":
        human.rotation_euler.z = 0.6
    elif change == "scaled":
        human.scale = (1.5,) * 3
    else:
        human.pose.bones["hips"].scale = (0.4,) * 3
    assert_untouched(human)
    wall(-0.65)
    sinew.bake(scene)
    assert_stops_at_wall(human, -0.65)


@pytest.mark.parametrize("mode", ["FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY"])
def test_each_way_to_inherit_an_uneven_scale(human, mode):
    human.pose.bones["chest"].scale = (1.3, 0.8, 1.1)
    for bone in human.data.bones["chest"].children_recursive:
        bone.inherit_scale = mode
    sinew.setup(human, reflexes=False)
    assert_untouched(human)


def test_a_bone_that_does_not_inherit_rotation(human):
    human.data.bones["forearm.L"].use_inherit_rotation = False
    sinew.setup(human, reflexes=False)
    assert_untouched(human)


def test_a_mirrored_object(scene, human):
    human.scale.x = -1
    sinew.setup(human, reflexes=False)
    assert_untouched(human)
    wall(-0.6)
    sinew.bake(scene)
    assert_stops_at_wall(human, -0.6)


def test_a_hidden_helper_bone_in_a_chain(scene, human):
    bpy.ops.object.mode_set(mode="EDIT")
    bones = human.data.edit_bones
    helper, shin = bones.new("helper"), bones["shin.L"]
    helper.head, helper.tail, helper.use_deform = (0.5, 0.3, 0.2), (0.5, 0.3, 0.4), False
    helper.parent, shin.use_connect, shin.parent = bones["thigh.L"], False, helper
    bpy.ops.object.mode_set(mode="OBJECT")
    human.data.bones["helper"].hide = True
    sinew.setup(human, reflexes=False)
    assert_untouched(human)
    floor()
    human.sinew.strength = 0
    leg = joints(physics_rig_of(human), ["thigh.L", "shin.L"])
    assert np.ptp(np.linalg.norm(leg[:, 0] - leg[:, 1], axis=1)) < 0.005
    assert leg[-1, 0, 2] < 0.5


def test_setup_and_bake_last_on_a_library_override(scene, human, tmp_path):
    library, shot = str(tmp_path / "library.blend"), str(tmp_path / "shot.blend")
    group = bpy.data.collections.new("Character")
    for item in scene.objects:
        group.objects.link(item)
    bpy.data.libraries.write(library, {group})
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end = 30
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Character"]
    scene.collection.children.link(wanted.collections[0])
    made = wanted.collections[0].override_hierarchy_create(
        scene, bpy.context.view_layer, do_fully_editable=True
    )
    scene.collection.children.unlink(wanted.collections[0])
    armature = next(item for item in made.objects if item.type == "ARMATURE")
    wall(-0.6)
    sinew.setup(armature, reflexes=False)
    armature.pose.bones["head"].sinew.looseness = 0.5
    result = skin(physics_rig_of(armature))
    bpy.ops.wm.save_as_mainfile(filepath=shot)
    bpy.ops.wm.open_mainfile(filepath=shot)
    armature = next(item for item in bpy.context.scene.objects if item.sinew.is_character)
    assert armature.override_library and armature.pose.bones["head"].sinew.looseness == 0.5
    assert gap(skin(armature.sinew.physics_rig), result) < 1e-5
    sinew.bake(bpy.context.scene)
    assert gap(skin(armature.sinew.physics_rig), result) < 1e-5
    assert_stops_at_wall(armature, -0.6)


def test_animation_only_in_strips(human):
    animation = human.animation_data
    strip = animation.nla_tracks.new().strips.new("Walk", 5, animation.action)
    strip.scale, animation.action = 1.5, None
    sinew.setup(human, reflexes=False)
    assert_untouched(human)
    assert np.ptp(joints(human.sinew.physics_rig, ["hips"])[..., 1]) > 0.5


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have no slots yet")
def test_an_action_with_two_slots(human):
    animation = human.animation_data
    animation.action_slot = animation.action.slots.new("OBJECT", "Sideways")
    write_keys(human, 'pose.bones["hips"].location', [1, 30], [(0, 0, 0), (1, 0, 0)])
    sinew.setup(human, reflexes=False)
    assert_untouched(human)
    assert np.ptp(joints(human.sinew.physics_rig, ["hips"])[..., 0]) > 0.9


def test_a_scene_that_is_not_the_one_on_screen(scene, human):
    animated = skin(human)
    window = bpy.context.window
    window.scene = bpy.data.scenes.new("Other")
    sinew.setup(human, reflexes=False)
    sinew.bake(scene)
    assert not window.scene.objects
    window.scene = scene
    assert gap(skin(human.sinew.physics_rig), animated) < UNTOUCHED


@pytest.mark.slow
def test_frames_in_any_order_and_in_a_fresh_process(scene, human, tmp_path):
    wall(-0.6)
    rig = physics_rig_of(human)
    in_order = joints(rig)
    order = np.random.default_rng(0).permutation(30)
    assert gap(joints(rig, frames=order + 1), in_order[order]) == 0
    scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    script = f"""
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set(28)
rig = bpy.data.objects[{rig.name!r}]
print("head", *(rig.matrix_world @ rig.pose.bones["head"].head), flush=True)
os._exit(0)"""
    command = [sys.executable, "-c", script, tmp_path / "shot.blend"]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    head = np.array(printed.rpartition("head")[2].split(), float)
    assert gap(head, in_order[27, rig.pose.bones.find("head")]) < 1e-6


def test_two_rigs_with_the_same_bone_names(scene, human):
    other = lookalikes.humanoid()
    other.location.x = 3
    floor()
    for armature in (human, other):
        sinew.setup(armature, reflexes=False)
    other.pose.bones["arm.L"].sinew.strength = 0
    assert_untouched(human)
    assert gap(skin(other.sinew.physics_rig), skin(other)) > 0.02

    other.location, other.rotation_euler.z = (0, -1.2, 0), np.pi
    sinew.bake(scene)

    def lead(first, second):
        return (joints(first, ["chest"]) - joints(second, ["chest"]))[..., 1].min()

    assert lead(human, other) < -0.5
    assert lead(human.sinew.physics_rig, other.sinew.physics_rig) > 0.1


def test_600_frames_and_a_preview_range(scene):
    scene.frame_end = 600
    armature = lookalikes.chain(2)
    write_keys(armature, 'pose.bones["link0"].location', [1, 600], [(0, 0, 0), (6, 0, 0)])
    wall(-5.5)
    rig = physics_rig_of(armature)
    assert joints(armature, frames=[600])[..., 1].max() < -5.9
    assert skin(rig, [600])[..., 1].min() == pytest.approx(-5.5, abs=0.01)
    scene.use_preview_range, scene.frame_preview_end, scene.frame_preview_start = True, 330, 300
    scene.sinew.frames = "PREVIEW"
    assert physics_rig_of(armature).animation_data.action.frame_range[:] == (300, 330)


def test_a_heavy_unrelated_mesh_is_never_evaluated(scene, human):
    bpy.ops.mesh.primitive_cube_add()
    heavy, evaluations = bpy.context.object, []
    bpy.app.driver_namespace["counted"] = lambda frame: evaluations.append(frame) or frame
    heavy.modifiers.new("Wave", "WAVE").driver_add("height").driver.expression = "counted(frame)"
    scene.frame_set(2)
    assert evaluations
    evaluations.clear()
    physics_rig_of(human)
    assert set(evaluations) <= {2}


def test_a_twist_bone_driven_by_a_constraint_is_keyed(scene):
    scene.frame_end = 20
    armature = lookalikes.twisting_arm()
    rig = physics_rig_of(armature)
    assert not any(bone.constraints for bone in rig.pose.bones)
    turned = matrices(rig, ["link1"])
    assert np.abs(turned - matrices(armature, ["link1"])).max() < 0.005
    assert np.abs(turned[-1] - turned[0]).max() > 0.5


def test_undo_and_redo_of_a_bake(scene, human):
    wall(-0.6)
    sinew.setup(human, reflexes=False)
    bpy.context.view_layer.objects.active = human
    animated, names = skin(human), set(bpy.data.objects.keys())
    bpy.ops.ed.undo_push(message="Before")
    bpy.ops.sinew.bake()
    bpy.ops.ed.undo_push(message="Bake")
    result = skin(human.sinew.physics_rig)
    bpy.ops.ed.undo()
    human = bpy.data.objects["Human"]
    assert set(bpy.data.objects.keys()) == names and not human.sinew.physics_rig
    assert gap(skin(human), animated) == 0 and meshes_of(human)[0].visible_get()
    bpy.ops.ed.redo()
    assert gap(skin(bpy.data.objects["Human"].sinew.physics_rig), result) == 0
