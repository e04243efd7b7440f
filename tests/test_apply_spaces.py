"""Apply on rigs whose controls get their space from constraints, and the keys that it keeps."""

import bpy
import lookalikes
import numpy as np
import pytest
from playback import gap, keys, physics_rig_of, skin
from shots import floor, go_limp, key, person, play

import sinew


def unparent(armature, *names):
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    parents = [bones[name].parent.name for name in names]
    for name in names:
        bones[name].use_connect, bones[name].parent = False, None
    bpy.ops.object.mode_set(mode="OBJECT")
    return parents


def tie(armature, name, target, kind):
    """Returns the path of what switches it on and off."""
    bone = armature.pose.bones[name]
    if kind == "ARMATURE":
        link = (bone.constraints.get("Armature") or bone.constraints.new(kind)).targets.new()
        link.target, link.subtarget = armature, target
        return link.path_from_id("weight")
    rule = bone.constraints.new(kind)
    rule.target, rule.subtarget, rule.set_inverse_pending = armature, target, False
    rule.inverse_matrix = (
        armature.matrix_world @ armature.data.bones[target].matrix_local
    ).inverted()
    return rule.path_from_id("influence")


def applied_gap(armature):
    floor()
    go_limp(armature, 4)
    rig = physics_rig_of(armature)
    result = skin(rig)
    assert gap(skin(armature), result) > 0.5
    sinew.apply(armature)
    return gap(skin(armature), result)


@pytest.mark.parametrize("kind", ["CHILD_OF", "ARMATURE"])
@pytest.mark.parametrize(
    "names",
    [["forearm.L"], pytest.param(["head", "shin.R", "thigh.R", "chest"], marks=pytest.mark.slow)],
)
def test_a_control_whose_space_is_a_constraint(scene, kind, names):
    hero = person(20, "walk")
    hero.rotation_euler.z, hero.location.x = 1.0, 2.0
    bpy.context.view_layer.update()
    for name, parent in zip(names, unparent(hero, *names), strict=True):
        tie(hero, name, parent, kind)
    assert applied_gap(hero) < 0.001


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["CHILD_OF", "ARMATURE"])
@pytest.mark.parametrize("interpolation", ["CONSTANT", "LINEAR"])
def test_a_space_that_is_switched_by_a_key(scene, kind, interpolation):
    hero = person(24)
    (parent,) = unparent(hero, "forearm.L")
    key(hero, tie(hero, "forearm.L", parent, kind), {10: 1, 18: 0}, interpolation)
    key(hero, tie(hero, "forearm.L", "head", kind), {10: 0, 18: 1}, interpolation)
    assert applied_gap(hero) < 0.01  # half way between two spaces, an Armature constraint shears


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["CHILD_OF", "ARMATURE"])
def test_rigify_with_a_control_in_such_a_space(scene, kind):
    scene.frame_end = 24
    armature = lookalikes.rigify()
    (parent,) = unparent(armature, "forearm_fk.R")
    tie(armature, "forearm_fk.R", parent, kind)
    assert applied_gap(armature) < 0.01


def keyed_frames(armature, path):
    return {round(frame) for frame, _ in keys(armature)[path, 0]}


@pytest.mark.slow
@pytest.mark.parametrize("shared", [False, True])
def test_keys_stay_where_a_foot_lands_or_leaves(scene, shared):
    hero = person(40, "walk")
    floor()
    sinew.set_bones(hero, ["upper_arm.L", "forearm.L"], looseness=0.8)
    sinew.bake()
    toe, heel = (play(hero).head(name) for name in ("toe.L", "foot.L"))
    speeds = np.minimum(*(np.linalg.norm(np.diff(p, axis=0), axis=1) for p in (toe, heel))) * 30
    changes = np.flatnonzero(np.diff(speeds < 0.4)) + 2
    sinew.apply(hero, tolerance=200, shared_frames=shared)
    kept = np.array(list(keyed_frames(hero, 'pose.bones["forearm.L"].rotation_quaternion')))
    assert len(changes) >= 2 and len(kept) <= 10
    assert np.abs(changes[:, None] - kept).min(1).max() <= 2


@pytest.mark.parametrize("played", ["action", "cycle", "strip"])
def test_keys_stay_on_the_key_poses_of_the_clip(scene, played):
    hero = person(30)
    hero.animation_data_clear()
    path = 'pose.bones["upper_arm.L"].rotation_quaternion'
    key(hero, path, {1: (1, 0, 0, 0), 6: (1, 0.2, 0, 0), 13: (1, 0, 0, 0)}, "BEZIER")
    poses, animation = {6, 13}, hero.animation_data
    if played == "cycle":
        poses = {6, 13, 18, 25}
        for curve in sinew.addon.scene.curves.curves_of(hero):
            curve.modifiers.new("CYCLES")
    elif played == "strip":
        poses = {3, 13, 27}
        animation.nla_tracks.new().strips.new("Wave", 3, animation.action).scale = 2
        animation.action = None
    sinew.set_bones(hero, "forearm.L", looseness=0.8)
    sinew.bake()
    sinew.apply(hero, tolerance=200)
    assert keyed_frames(hero, 'pose.bones["forearm.L"].rotation_quaternion') == {1, *poses, 30}


@pytest.mark.slow
def test_the_fingers_of_rigify_go_slack_on_their_own_controls(scene):
    scene.frame_end = 14
    armature = lookalikes.rigify(full=True)
    sinew.setup(armature)
    floor()
    go_limp(armature, 2)
    sinew.bake()
    sinew.apply(armature)
    assert gap(skin(armature), skin(armature.sinew.physics_rig)) < 0.01
