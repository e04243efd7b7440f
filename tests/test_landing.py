"""A character's own Blend, and the animation around a custom range."""

import bpy
import numpy as np
import pytest
import shots

import sinew
from sinew.addon.ragdoll.run import frames
from sinew.addon.scene.curves import curves_of


def faller(count):
    figure = shots.person(count)
    shots.floor()
    shots.go_limp(figure, 3)
    sinew.add_hit(figure, "chest", 3, speed=6)
    return figure, shots.play(figure)


def depth(played):
    return -played.skin[..., 2].min()


def test_blend_lands_a_fall_on_the_frame_and_needs_no_new_simulation(scene, solver, monkeypatch):
    figure, animated = faller(56)
    assert shots.baked(figure).head("hips")[29, 2] < 0.3
    monkeypatch.setattr(frames._Loop, "_advance", None)
    shots.key(figure, "sinew.blend", {30: 1, 54: 0}, "BEZIER")
    report, landed = sinew.bake(), shots.play(figure.sinew.physics_rig, skin=True)
    assert landed.apart(animated)[53:].max() < 1e-4 < landed.apart(animated)[52]
    assert depth(landed) < 0.01
    assert landed.skin[30:, :, 2].min(1).max() < 0.03
    assert shots.jerks(landed)[30:].max() < 0.04
    assert shots.knee_bends(landed)[30:].min() > -5
    shins = np.linalg.norm(landed.head("foot.L") - landed.head("shin.L"), axis=1)
    assert np.ptp(shins) < 0.003
    assert not report.warnings

    shots.key(figure, "sinew.blend", {1: 1, 50: 0}, "CONSTANT")
    apart = shots.baked(figure).apart(animated)
    assert apart[49:].max() < 1e-4
    assert np.abs(np.diff(apart[30:])).max() < apart[35] / 3


def test_the_report_measures_what_blend_shows(scene):
    figure, _ = faller(32)
    bodies = [bone.name for bone in figure.pose.bones if bone.sinew.is_body]
    sinew.set_bones(figure, bodies, blend=0.5)
    report = sinew.bake()
    sunk = depth(shots.play(figure.sinew.physics_rig, skin=True))
    assert sunk > 0.03
    assert report.penetration.value == pytest.approx(sunk, abs=0.01)
    assert "where Blend is under 1" in report.warnings[0].text


def test_the_report_tells_of_a_wall_that_the_animation_goes_through(scene):
    walker = shots.person(14, "walk")
    shots.wall(-0.5, thickness=3)
    front = shots.play(walker, skin=True).skin[..., 1].min()
    walker.sinew.blend = 0
    assert sinew.bake().penetration.value == pytest.approx(-0.5 - front, abs=0.01)


def test_one_button_keys_it_for_the_preview_range(scene):
    def keys():
        (curve,) = (curve for curve in curves_of(figure) if curve.data_path == "sinew.blend")
        return [key.co[:] for key in curve.keyframe_points]

    bpy.context.view_layer.objects.active = figure = shots.person(4)
    assert not bpy.ops.sinew.physics_between.poll()
    scene.use_preview_range, scene.frame_preview_end, scene.frame_preview_start = True, 130, 10
    shots.key(figure, "sinew.blend", {50: 0.5, 200: 1})
    bpy.ops.sinew.physics_between()
    assert keys() == [(10, 0), (18, 1), (100, 1), (130, 0), (200, 1)]
    with pytest.raises(sinew.SinewError, match="too few"):
        sinew.physics_between(figure, 5, 6)


def test_outside_a_custom_range_the_result_plays_the_animation(scene):
    walker, prop = shots.person(44, "walk"), shots.box((4, 0, 1), (5, 1, 2), is_prop=True)
    shots.floor()
    shots.key(prop, "location", {1: (4, 0, 3), 6: (5, 0, 3)})
    sinew.set_bones(walker, sinew.limb(walker, "forearm.L"), strength=0)
    sinew.add_hit(walker, "forearm.L", 24, (1, 0, 0))
    scene.sinew.frames, scene.sinew.frame_start, scene.sinew.frame_end = "CUSTOM", 8, 34
    animated, report = shots.play(walker), sinew.bake()
    apart = shots.play(walker.sinew.physics_rig).apart(animated)
    assert apart[np.r_[:8, 33:44]].max() < 1e-4
    assert apart[32] < 0.02 < 0.1 < apart.max()
    assert "Blends back to its animation" in str(report)
    places = shots.play(prop.sinew.physics_rig).heads[:, 0]
    assert places[:6, 0] == pytest.approx(np.linspace(4, 5, 6))
    assert places[-1] == pytest.approx((5, 0, 0.5), abs=0.02)
