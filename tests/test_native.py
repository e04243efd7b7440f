"""Create Rigid Bodies."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
import shots
from shots import baked, box, floor, inventory, key, person, play, rigid, wall

import sinew


def body(collection, bone):
    return collection.objects[f"Mannequin {bone}"]


def test_the_bodies_follow_the_bake_and_knock_over_debris(scene):
    armature = person(40, "run")
    rigid(floor(), type="PASSIVE")
    post = rigid(box((-0.2, -2.1, 0), (0.2, -1.9, 1.4), "Post", is_collider=False))
    result = baked(armature)
    assert play(post).axis("", 2)[:, 2].min() > 0.99
    collection = sinew.create_rigid_bodies(armature)
    count = sum(bone.sinew.is_body for bone in armature.pose.bones)
    assert sum(bool(obj.rigid_body) for obj in collection.objects) == count
    assert sum(bool(obj.rigid_body_constraint) for obj in collection.objects) == count - 1
    on_bone = np.linalg.solve(
        result.matrices[:, result.names.index("hand.L")],
        play(body(collection, "hand.L")).matrices[:, 0],
    )
    assert np.ptp(on_bone[1:], axis=0).max() < 1e-4
    assert play(post).axis("", 2)[:, 2].min() < 0.7
    assert play(armature.sinew.physics_rig).apart(result).max() == 0


@pytest.mark.parametrize(("action", "frame"), [("run", 14), ("walk", 22), ("stand", 3)])
def test_a_ragdoll_takes_over_with_its_momentum_and_lands_whole(scene, action, frame):
    armature = person(110, action, at=(3, 1, 0))
    armature.rotation_euler.z = 0.4
    floor()
    source = baked(armature)
    sinew.create_rigid_bodies(armature, ragdoll_from=frame)
    result = play(armature.sinew.physics_rig, skin=True)
    assert result.apart(source)[:frame].max() < 1e-4
    assert result.apart(source, "hips")[frame] < 0.02  # a run goes 0.1 in a frame
    assert result.head("hips")[-1, 2] < 0.5
    assert result.skin[frame + 5 :, :, 2].min() > -0.03
    assert np.linalg.norm(np.diff(result.heads, axis=0), axis=-1).max() * 30 < 10
    assert shots.knee_bends(result).min() > -10
    assert shots.jerks(result)[max(frame - 2, 0)] < shots.jerks(source).max() + 0.03
    for first, second in (("thigh.L", "shin.L"), ("chest", "upper_arm.R"), ("neck", "head")):
        spans = np.linalg.norm(result.head(first) - result.head(second), axis=1)
        assert np.abs(spans[frame:] - spans[frame - 1]).max() < 0.015


def test_the_ragdoll_plays_without_the_add_on(scene, tmp_path):
    armature = person(45, "run")
    floor()
    sinew.bake()
    sinew.create_rigid_bodies(armature, 10)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    script = """if True:
        import bpy, os
        bpy.ops.wm.open_mainfile(filepath=os.path.abspath("shot.blend"))
        assert not hasattr(bpy.types.Object, "sinew")
        for frame in range(1, 46):
            bpy.context.scene.frame_set(frame)
        rig = bpy.data.objects["Mannequin Physics"]
        print(*rig.matrix_world @ rig.pose.bones["hips"].head, file=open("hips", "w"), flush=True)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=200)
    hips = play(armature.sinew.physics_rig).head("hips")[-1]
    assert hips[2] < 0.4
    assert np.loadtxt(tmp_path / "hips") == pytest.approx(hips, abs=0.05)


def test_a_new_bake_moves_the_same_bodies_and_keeps_the_ragdoll(scene):
    armature = person(50, "run")
    floor()
    sinew.bake()
    head = body(sinew.create_rigid_bodies(armature, 30), "head")
    head.rigid_body.friction = 0.125
    assert play(head).heads[29, 0, 1] < -2.5
    wall(-1.5)
    result = baked(armature)
    assert play(head).heads[:, 0, 1].min() > -1.5
    assert result.head("hips")[-1, 2] < 0.6
    assert head.rigid_body.friction == 0.125


@pytest.mark.parametrize("has_world", [False, True])
def test_removing_and_clearing_leave_the_scene_as_it_was(scene, has_world):
    armature = person(20, "run")
    ground = rigid(floor(), type="PASSIVE") if has_world else floor()
    empty = inventory()
    result, with_bake = baked(armature), inventory()
    sinew.create_rigid_bodies(armature, 5)
    assert bool(ground.rigid_body) == has_world
    sinew.remove_rigid_bodies(armature)
    assert inventory() == with_bake
    assert play(armature.sinew.physics_rig).apart(result).max() < 1e-6
    sinew.create_rigid_bodies(armature, 5)
    play(armature)
    sinew.clear(armature)
    play(armature)
    assert inventory() == empty
    assert bool(scene.rigidbody_world) == has_world


def test_clear_spares_what_the_user_added(scene):
    armature = person(5)
    sinew.bake()
    collection = sinew.create_rigid_bodies(armature)
    crate = rigid(box((1, 1, 1), (2, 2, 2), is_collider=False))
    collection.objects.link(crate)
    sinew.clear(armature)
    assert list(collection.objects) == list(scene.rigidbody_world.collection.objects) == [crate]


def test_the_operators_agree_with_the_api(scene):
    armature = bpy.context.view_layer.objects.active = person(20)
    assert not bpy.ops.sinew.create_rigid_bodies.poll()
    sinew.bake()
    before = inventory()
    bpy.ops.sinew.create_rigid_bodies(use_ragdoll=True, frame=5)
    assert play(armature.sinew.physics_rig).head("head")[-1, 2] < 0.5
    bpy.ops.sinew.create_rigid_bodies(use_ragdoll=False)
    assert play(armature.sinew.physics_rig).head("head")[-1, 2] > 1
    bpy.ops.sinew.remove_rigid_bodies()
    assert inventory() == before


def test_mistakes_are_named_and_change_nothing(scene):
    armature, ground = person(20), rigid(floor(), type="PASSIVE")
    cache = scene.rigidbody_world.point_cache

    def refused(message, *arguments):
        before = inventory()
        with pytest.raises(sinew.SinewError, match=message):
            sinew.create_rigid_bodies(*arguments)
        assert inventory() == before

    refused("no character", None)
    refused('"Floor" is not a character', ground)
    refused('"Mannequin".*Bake first', armature)
    sinew.bake()
    refused("frame 50.*1 to 20", armature, 50)
    cache.frame_end = 10
    refused("Widen its range", armature, 15)
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
    refused("Delete Bake", armature)


def test_a_moving_collider_carries_the_ragdoll(scene):
    armature = person(70)
    lift = box((-3, -3, -0.3), (3, 3, 0))
    key(lift, "location", {35: (0, 0, -0.15), 70: (0, 0, 0.85)}, "BEZIER")
    sinew.bake()
    sinew.create_rigid_bodies(armature, 1)
    assert play(armature.sinew.physics_rig, skin=True).skin[-1, :, 2].min() == pytest.approx(
        1, abs=0.02
    )
