"""Repeat, Travel and Path, baked, as Blender shows the result."""

import math

import bpy
import lookalikes
import numpy as np
import pytest
from playback import keys
from shots import baked, floor, inventory, key, person, play

import sinew
from sinew.addon.errors import SinewError
from sinew.addon.scene.check import fingerprints
from sinew.addon.scene.curves import curves_of

STRIDE = 32  # frames of the mannequin's walk, in which it goes 1.28 m


def walker(frames, in_place=True, **values):
    """One cycle, in a shot of so many `frames`."""
    figure = person(STRIDE + 1, "walk", in_place=in_place)
    bpy.context.scene.frame_end = frames
    for name, value in values.items():
        setattr(figure.sinew, name, value)
    return figure


def curve(points, kind="POLY"):
    data = bpy.data.curves.new("Way", "CURVE")
    spline = data.splines.new(kind)
    if kind == "BEZIER":
        spline.bezier_points.add(len(points) - 1)
        for point, place in zip(spline.bezier_points, points, strict=True):
            point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    else:
        spline.points.add(len(points) - 1)
        for point, place in zip(spline.points, points, strict=True):
            point.co = (*place, 1)
        spline.use_endpoint_u, spline.order_u = True, 3
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("Way", data))
    return obj


def warnings():
    return [finding.text for finding in sinew.bake().warnings]


@pytest.mark.slow
def test_repeat_plays_the_clip_for_the_whole_shot_and_edits_nothing(scene):
    figure = walker(75, repeat=True)
    key(figure, "sinew.plant_feet", {1: 1, 70: 1})  # lengthens the action, and not the clip
    before, source = keys(figure), play(figure)
    result = baked(figure)
    assert np.abs(result.heads - source.heads[np.arange(75) % STRIDE]).max() < 1e-4
    assert keys(figure) == before
    assert not any(each.modifiers for each in curves_of(figure))


@pytest.mark.slow
def test_a_clip_that_travels_goes_on_from_where_it_got_to_with_its_fingers(scene):
    scene.frame_end = 31
    figure = lookalikes.mixamo()
    sinew.setup(figure, reflexes=False)
    scene.frame_end, figure.sinew.repeat = 75, True
    source, frames = play(figure), np.arange(75)
    onward = (frames // 30)[:, None, None] * (source.heads[30] - source.heads[0])
    assert np.abs(baked(figure).heads - source.heads[frames % 30] - onward).max() < 1e-4


@pytest.mark.slow
def test_a_cycle_may_end_between_frames_and_the_object_moves_by_its_own_keys(scene):
    figure = walker(60, repeat=True)
    for each in curves_of(figure):
        for point in each.keyframe_points:
            point.co.x = (point.co.x - 1) * 25.5 / STRIDE
        each.update()
    key(figure, "location", {1: (0, 0, 0), 60: (5.9, 0, 0)})
    heads = baked(figure).heads
    assert np.abs(heads[51:] - heads[:9] - (5.1, 0, 0)).max() < 1e-4


@pytest.mark.slow
def test_a_clip_that_is_no_cycle_is_repeated_without_a_jump(scene):
    figure = person(50, "walk")
    usual = np.abs(np.diff(play(figure).heads, 2, axis=0)).max()
    scene.frame_end, figure.sinew.repeat = 110, True
    result = baked(figure)
    assert np.abs(np.diff(result.heads, 2, axis=0)).max() < 1.1 * usual
    assert result.head("hips")[-1, 1] == pytest.approx(-1.2 * 109 / 30, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
def test_it_walks_from_end_to_end_of_any_kind_of_curve(scene, kind):
    way = curve([(0, 0, 0), (0.5, 0.2, 0), (1, 0, 0)], kind)
    way.data.bevel_depth, way.location, way.rotation_euler.z = 0.3, (3, 0, 0), math.pi / 2
    figure = walker(75, repeat=True, travel=True, path=way)
    floor()
    hips = baked(figure).head("hips")
    assert hips[[0, -1], :2] == pytest.approx(np.array([(3, 0), (3, 1)]), abs=0.03)
    assert [data.name for data in bpy.data.curves] == ["Way"]


@pytest.mark.slow
def test_a_hit_lands_where_it_was_aimed_on_a_traveller(scene):
    figure = walker(50, repeat=True, travel=True)
    floor()
    untouched = baked(figure)
    sinew.add_hit(figure, "head", 40, (1, 0, 0), 3)
    pushed = baked(figure).head("head") - untouched.head("head")
    assert np.abs(pushed[:39]).max() < 1e-4
    assert pushed[43, 0] > 0.03


@pytest.mark.slow
def test_problems_offer_repeat_and_travel(scene):
    figure = walker(40)
    assert warnings() == ['The clip of "Mannequin" ends at frame 33, before the shot does']
    figure.sinew.repeat, figure.sinew.path = True, curve([(0, 0, 0), (1, 0, 0)])
    assert warnings() == ['"Mannequin" has a Path, but Travel is off']
    figure.sinew.travel = True
    assert warnings() == []


def test_a_path_of_one_place_is_refused(scene):
    walker(10, travel=True, path=curve([(1, 1, 0), (1, 1, 2)]))
    before = inventory()
    with pytest.raises(SinewError, match='"Way", the Path of "Mannequin", is no curve'):
        sinew.bake()
    assert inventory() == before


def test_an_edit_of_the_path_puts_the_bake_out_of_date(scene):
    way = curve([(0, 0, 0), (1, 0, 0), (1, 1, 0)])
    walker(10, travel=True, path=way)
    digests = {fingerprints.of_shot(scene)}
    way.data.splines[0].points[1].co.x = 2
    digests.add(fingerprints.of_shot(scene))
    way.data.splines[0].use_cyclic_u = True
    assert len(digests | {fingerprints.of_shot(scene)}) == 3
