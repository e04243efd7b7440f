"""What a bake leaves in the file, what it reports, and how it refuses."""

import json

import bpy
import numpy as np
import pytest
import shots

import sinew
from sinew.addon.scene.check import limits
from sinew.addon.scene.curves import curves_of


@pytest.fixture
def walker(scene):
    armature = shots.person(36, "walk")
    shots.wall(-0.8)
    return armature


def state(armature):
    scene, rig = bpy.context.scene, armature.sinew.physics_rig
    keys = [[key.co[:] for key in curve.keyframe_points] for curve in curves_of(rig)]
    return shots.inventory(), scene.frame_current, scene.sinew.report, rig, keys


def test_the_report_names_bones_and_frames(walker):
    report, source = sinew.bake(), shots.play(walker, skin=True)
    arrival = 1 + (source.skin[..., 1].min(1) < -0.8).argmax()
    assert abs(report.first_contact.frame - arrival) <= 1
    assert report.first_contact.bone in walker.pose.bones
    apart = shots.play(walker.sinew.physics_rig).apart(source)
    assert report.departure.value == pytest.approx(apart.max(), rel=0.15)
    assert report.penetration.value < 0.01
    assert set(report.seconds) == {"sample", "simulate", "keys"}
    assert sinew.Report.from_dict(json.loads(json.dumps(report.to_dict()))) == report


def test_the_operators_do_as_the_functions(walker):
    sinew.clear(walker)
    sinew.setup(walker)
    expected = shots.baked(walker)
    bpy.context.view_layer.objects.active = walker
    for operator in (bpy.ops.sinew.clear, bpy.ops.sinew.setup, bpy.ops.sinew.bake):
        assert operator() == {"FINISHED"}
    assert (shots.play(walker.sinew.physics_rig).matrices == expected.matrices).all()


def test_baking_again_and_clearing_leave_nothing_behind(walker):
    before, keys = shots.inventory(), len(curves_of(walker))
    shots.go_limp(walker, 30)
    sinew.add_hit(walker, "head", 5)
    sinew.bake()
    once = shots.inventory()
    sinew.bake()
    assert shots.inventory() == once
    sinew.clear(walker)
    assert (shots.inventory(), len(curves_of(walker))) == (before, keys)
    assert walker.children[0].visible_get() and not walker.children[0].hide_render
    assert not any(bone.sinew.is_body for bone in walker.pose.bones)


def test_the_view_shows_either_character_or_both(walker):
    sinew.bake()
    skins = walker.children[0], walker.sinew.physics_rig.children[0]
    for view, shown in {"SIMULATED": [0, 1], "ANIMATED": [1, 0], "BOTH": [1, 1]}.items():
        walker.sinew.view = view
        assert [skin.visible_get() for skin in skins] == shown
        assert [not skin.hide_render for skin in skins] == shown
        assert walker.visible_get()


def test_a_script_can_bake_from_edit_mode(walker):
    expected = shots.baked(walker)
    bpy.context.view_layer.objects.active = walker
    bpy.ops.object.mode_set(mode="EDIT")
    sinew.bake()
    assert walker.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    assert shots.play(walker.sinew.physics_rig).apart(expected).max() < 1e-3


@pytest.mark.parametrize(
    ("size", "unit", "gravity", "fps", "real_height"),
    [(1, 1, 1.62, 24, False), (100, 0.01, 9.81, 60, False), (40, 1, 9.81, 30, True)],
)
def test_a_fall_honours_gravity_units_and_frame_rate(scene, size, unit, gravity, fps, real_height):
    scene.render.fps, scene.gravity.z, scene.unit_settings.scale_length = fps, -gravity, unit
    armature = shots.person(fps // 2 + 1)
    armature.sinew.real_height = real_height * np.ptp(shots.play(armature, True).skin[0, :, 2])
    armature.scale, armature.sinew.strength = (size,) * 3, 0
    drop = -np.diff(shots.baked(armature).heads[[0, -1], :, 2].mean(1))[0]
    assert drop / size == pytest.approx(gravity * 0.5**2 / 2, rel=0.015)


def empty_the_range(armature):
    own = bpy.context.scene.sinew
    own.frames, own.frame_start, own.frame_end = "CUSTOM", 9, 9


def lengthen_the_range(armature):
    bpy.context.scene.frame_end = limits.MAX_FRAMES + 1


def scale_to_zero(armature):
    shots.key(armature, 'pose.bones["shin.L"].scale', {6: (1, 1, 1), 7: (0, 0, 0)})


def pose_nan(armature):
    armature.pose.bones["head"].scale.x = float("nan")


def blow_up(armature):
    bpy.ops.object.effector_add(type="FORCE")
    bpy.context.object.field.strength = 1e9


def subdivide_the_wall(armature):
    bpy.data.objects["Wall"].modifiers.new("Fine", "SUBSURF").levels = 11


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (empty_the_range, "frame range .* is empty: 9 to 9"),
        (lengthen_the_range, "50,001 frames, and the limit is 50,000"),
        (scale_to_zero, '"shin.L" of "Mannequin" is scaled to zero at frame 7'),
        (pose_nan, '"head" of "Mannequin" .* not a number'),
        (blow_up, 'diverged at frame .* "Mannequin"'),
    ],
)
def test_a_bake_that_fails_says_why_and_changes_nothing(walker, spoil, message):
    sinew.bake()
    spoil(walker)
    before = state(walker)
    with pytest.raises(sinew.SinewError, match=message):
        sinew.bake()
    assert state(walker) == before


def test_too_many_triangles_are_refused_before_they_exist(walker):
    subdivide_the_wall(walker)
    with pytest.raises(sinew.SinewError, match='"Wall" has 50,331,648 triangles'):
        sinew.bake()


def test_a_scene_without_an_armature_is_refused(scene):
    with pytest.raises(sinew.SinewError, match="Select an armature and press Set Up"):
        sinew.bake()


@pytest.mark.parametrize("share", [0.2, 0.6, 0.94])
def test_a_cancelled_bake_changes_nothing(walker, scene, share):
    sinew.bake()
    shots.go_limp(walker, 3)
    before, steps = state(walker), sinew.bake_steps(scene, patience=0)
    assert any(done > share for done in steps)
    steps.close()
    assert state(walker) == before


def test_the_user_may_add_objects_and_save_during_a_bake(walker, scene, tmp_path):
    steps = sinew.bake_steps(scene, patience=0)
    assert any(len(bpy.data.scenes) == 2 for _ in steps)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "during.blend"), copy=True)
    before = set(bpy.data.objects)
    assert any(len(bpy.data.objects) > len(before) for _ in steps)
    added = bpy.data.objects.new("The user's", None)
    next(steps)
    steps.close()
    assert set(bpy.data.objects) == {*before, added}
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "during.blend"))
    assert len(bpy.data.scenes) == 1
