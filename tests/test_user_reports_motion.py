"""Motion and contact of the kinds that break physics add-ons."""

import bpy
import lookalikes
import numpy as np
import pytest
from mathutils import Quaternion
from playback import frames_of, gap, joints, physics_rig_of, skin, turns_between_frames
from shots import box, floor, wall

import sinew
from sinew.addon.ragdoll.control.controller import Controller
from sinew.addon.ragdoll.maths import memory
from sinew.addon.scene.curves import curves_of, write_keys


@pytest.fixture(autouse=True)
def _every_frame_is_simulated(monkeypatch):
    """A frame that is skipped is the animation, and would prove nothing."""
    monkeypatch.setattr(Controller, "is_idle", lambda *_: False)
    yield
    memory.forget()


@pytest.fixture
def human(scene):
    scene.frame_end = 30
    return lookalikes.humanoid()


def speeds(armature):
    return np.linalg.norm(np.diff(joints(armature), axis=0), axis=-1) * 30


def swinging_tail(scene, seconds=2.0):
    """A keyframed base that sways once a second, with three loose links."""
    rate = scene.render.fps / scene.render.fps_base
    scene.frame_start, scene.frame_end = 0, round(seconds * rate)
    armature = lookalikes.chain(4)
    sway = 0.2 * (1 - np.cos(2 * np.pi * np.array(frames_of(scene)) / rate))
    write_keys(
        armature, 'pose.bones["link0"].location', frames_of(scene), np.outer(sway, (1, 0, 0))
    )
    sinew.setup(armature, reflexes=False)
    base, *links = (bone.sinew for bone in armature.pose.bones)
    base.mode = "KEYFRAMED"
    for link in links:
        link.looseness = 0.7
    return armature


def test_a_bake_starts_in_the_first_pose_at_the_clips_velocity(scene, human):
    raised = Quaternion((1, 0, 0), np.pi / 2)
    write_keys(human, 'pose.bones["arm.L"].rotation_quaternion', [1], [raised])
    scene.frame_start = 20
    assert gap(skin(physics_rig_of(human)), skin(human)) < 0.002
    human.sinew.strength = 0
    falling = skin(physics_rig_of(human))
    assert gap(falling[0], skin(human)[0]) < 0.002
    hips = joints(human.sinew.physics_rig, ["hips"])[:, 0, 1]
    assert (hips[0] - hips[2]) * 15 == pytest.approx(lookalikes.SPEED, rel=0.2)


def test_a_body_that_starts_in_a_collider_is_eased_out_with_a_warning(scene, human):
    for curve in curves_of(human):
        curve.mute = True
    edge = skin(human, [1])[..., 0].max() - 0.12
    box((edge, -2, 0.5), (2, 2, 2), "Pillar")
    sinew.setup(human, reflexes=False)
    warnings = sinew.bake(scene).warnings
    assert any("Pillar" in w.text and w.bone.endswith(".L") and w.bone in w.text for w in warnings)
    rig = human.sinew.physics_rig
    assert skin(rig, [30])[..., 0].max() < edge + 0.01
    assert speeds(rig).max() < 2


def test_only_a_tail_is_simulated_and_the_rest_stays_animated(scene, human):
    sinew.setup(human, reflexes=False)
    loose = ["forearm.L", "hand.L"]
    for bone in human.pose.bones:
        if bone.name in loose:
            bone.sinew.looseness = 1
        else:
            bone.sinew.mode = "KEYFRAMED"
    rig = physics_rig_of(human)
    rest = [bone.name for bone in human.pose.bones if bone.name not in loose]
    assert gap(joints(rig, rest), joints(human, rest)) < 0.002
    assert gap(joints(rig, loose), joints(human, loose)) > 0.01


def test_the_same_motion_at_three_frame_rates(scene):
    paths = []
    for fps, base in ((24, 1), (30, 1.001), (60, 1)):
        bpy.ops.wm.read_homefile(use_empty=True)
        scene = bpy.context.scene
        scene.render.fps, scene.render.fps_base = fps, base
        armature = swinging_tail(scene)
        moments = np.linspace(0, 1.9, 39) * fps / base
        paths.append(skin(physics_rig_of(armature), moments) - skin(armature, moments))
    deviation = gap(paths[2], 0)
    assert deviation > 0.03
    assert max(gap(path, paths[2]) for path in paths) < 0.05 * deviation


def test_a_cycle_has_no_pop_at_its_seam(scene):
    armature = swinging_tail(scene, seconds=1)
    armature.sinew.loop = True
    cycle = skin(physics_rig_of(armature))
    assert gap(cycle, skin(armature)) > 0.03
    assert gap(cycle[0], cycle[-1]) < 0.001
    steps = np.diff(cycle, axis=0)
    assert gap(steps[0], steps[-1]) <= 1.05 * gap(steps[1:], steps[:-1])


def test_a_fast_limb_does_not_pass_through_a_thin_wall(scene):
    scene.frame_end = 15
    armature = lookalikes.chain(3)
    swing = [Quaternion((0, 0, 1), angle) for angle in np.linspace(0.8, -0.8, 5)]  # 11 m/s
    write_keys(armature, 'pose.bones["link0"].rotation_quaternion', range(5, 10), swing)
    box((0.5, -0.02, 0), (3, 0, 2))
    assert skin(armature, [15])[..., 1].min() < -0.5
    points = skin(physics_rig_of(armature))
    assert points[points[..., 0] > 0.52][:, 1].min() > -0.015


@pytest.mark.parametrize("count", [1, 2])
def test_the_shortest_chains_simulate(scene, count):
    scene.frame_end = 45
    armature = lookalikes.chain(count)
    floor()
    assert gap(skin(physics_rig_of(armature)), skin(armature)) < 0.002
    armature.sinew.strength = 0
    assert skin(physics_rig_of(armature), [45])[..., 2].min() == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("axis", "turn"), [(2, 4 * np.pi), (1, np.pi)])
def test_keys_do_not_flip(scene, axis, turn):
    scene.frame_end = 40
    armature = lookalikes.spinner(axis, turn)
    rig = physics_rig_of(armature)
    assert gap(skin(rig), skin(armature)) < 0.002
    assert turns_between_frames(rig).max() < 0.6 * turn / 39


@pytest.mark.parametrize("away", [0.1, 1.5])
def test_a_pinned_hand_holds_still_or_gives_way(scene, away):
    scene.frame_end = 60
    armature = lookalikes.humanoid()
    for curve in curves_of(armature):
        curve.mute = True
    handle = bpy.data.objects.new("Handle", None)
    scene.collection.objects.link(handle)
    start = joints(armature, ["hand.L"], [1])[0, 0]
    write_keys(handle, "location", [1, 20], [start, start + np.multiply(away, (0.3, -0.5, 0.8))])
    sinew.setup(armature, reflexes=False)
    bones = armature.pose.bones
    bones["hips"].sinew.mode, bones["hand.L"].sinew.is_body = "KEYFRAMED", True
    bones["hand.L"].sinew.mode, bones["hand.L"].sinew.pin_target = "PINNED", handle
    rig = physics_rig_of(armature)
    arm = joints(rig, ["forearm.L", "hand.L"])
    assert gap(joints(rig, ["hips"]), joints(armature, ["hips"])) < 0.002
    assert speeds(rig)[45:].max() < 0.02
    assert np.ptp(np.linalg.norm(arm[:, 0] - arm[:, 1], axis=1)) < 0.005
    missed = gap(arm[-1, 1], np.array(handle.location))
    assert missed < 0.002 if away < 1 else missed > 0.2


def test_a_pose_outside_the_limits_is_admitted(scene, human):
    sinew.setup(human, reflexes=False)
    backward = Quaternion((1, 0, 0), -1.2)
    write_keys(human, 'pose.bones["shin.L"].rotation_quaternion', [1, 30], [(1, 0, 0, 0), backward])
    for bone in human.pose.bones:
        bone.sinew.bend_min, bone.sinew.bend_max = -0.01, 0.01
    wall(skin(human)[..., 1].min() - 0.05)
    sinew.bake(scene)
    assert gap(skin(human.sinew.physics_rig), skin(human)) < 0.002


def test_a_humanoid_dropped_on_a_floor_lies_still(scene, human):
    scene.frame_end = 150
    human.location.z = 0.5
    floor()
    sinew.setup(human, reflexes=False)
    human.sinew.strength = 0
    last = skin(physics_rig_of(human), range(135, 151))
    assert gap(last, last[-1]) < 0.005
    assert last[..., 2].min() > -0.01 and last[..., 2].max() < 0.6


@pytest.mark.parametrize(("frame", "turn"), [(1, None), (15, np.pi)])
def test_a_jump_in_a_capture_gets_a_warning_and_no_explosion(scene, human, frame, turn):
    for curve in curves_of(human):
        if curve.data_path == 'pose.bones["arm.L"].rotation_quaternion':
            pose = Quaternion((0, 1, 0), turn) if turn else Quaternion()
            curve.keyframe_points.insert(frame, pose[curve.array_index])
    floor()
    wall(-0.8)
    sinew.setup(human, reflexes=False)
    warnings = sinew.bake(scene).warnings
    assert any(w.bone == "arm.L" and abs(w.frame - frame) <= 1 for w in warnings)
    rig = human.sinew.physics_rig
    assert speeds(rig).max() < speeds(human).max() + 5
    assert gap(joints(rig, ["hips"])[:17], joints(human, ["hips"])[:17]) < 0.05
