"""What Blender shows is what is simulated."""

import bpy
import numpy as np
import pytest
import shots
from hangar import chase, played

import sinew


def crate(scene, frames=16):
    scene.frame_end = frames
    return shots.box((0, 0, 0), (0.2, 0.2, 0.2), "Crate", is_prop=True)


def travel(prop):
    return np.diff(shots.baked(prop).heads[[0, -1], 0], axis=0)[0]


def stretch(scene, new):
    scene.render.frame_map_old, scene.render.frame_map_new = 100, new


@pytest.mark.parametrize("new", [200, 70])
def test_with_time_stretching_untouched_is_exact(scene, new):
    walker = shots.person(12, "walk")
    stretch(scene, new)
    scene.frame_start, scene.frame_end = 2, 8
    assert shots.baked(walker).apart(shots.play(walker)).max() < 1e-4


def test_with_time_stretching_a_fall_takes_the_time_that_is_seen(scene):
    stretch(scene, 200)
    assert travel(crate(scene))[2] == pytest.approx(-9.81 * 0.5**2 / 2, rel=0.02)


@pytest.mark.parametrize(("layer", "tolerance"), [(False, 0), (True, 1)])
def test_with_time_stretching_the_result_can_be_applied(scene, layer, tolerance):
    hero = shots.person(11)
    stretch(scene, 200)
    hero.sinew.strength = 0
    result = shots.baked(hero)
    sinew.apply(hero, layer=layer, tolerance=tolerance)
    assert shots.play(hero).apart(result).max() < 2e-3


def test_with_time_stretching_a_flight_is_keyed_where_it_is_seen(scene):
    jet = chase(scene)
    bpy.data.objects["Bandit"].animation_data_clear()
    bpy.data.objects["Bandit"].location, jet.sinew.aircraft.speed = (30, 900, 10), 100
    sinew.bake()
    plain = played(scene, jet)
    stretch(scene, 50)
    sinew.bake()
    assert played(scene, jet)[:, :3, 3] == pytest.approx(plain[:, :3, 3], abs=0.01)


@pytest.mark.parametrize("switch", ["exclude", "disable", "eye"])
def test_a_field_acts_where_it_does_in_blender(scene, switch):
    prop, weather = crate(scene, 6), bpy.data.collections.new("Weather")
    scene.use_gravity = False
    scene.collection.children.link(weather)
    layer = bpy.context.view_layer.layer_collection.children["Weather"]
    bpy.context.view_layer.active_layer_collection = layer
    bpy.ops.object.effector_add(type="WIND")
    layer.exclude, layer.hide_viewport = switch == "exclude", switch == "eye"
    weather.hide_viewport = switch == "disable"
    assert (travel(prop)[2] > 1e-4) == (switch == "eye")


def test_a_hit_follows_its_bone_through_renaming(scene):
    hero = shots.person(6)
    left = sinew.add_hit(hero, "hand.L", 2)
    first, bones = shots.baked(hero), hero.data.bones
    bones["hand.L"].name = 'the "paw"'
    bones["hand.R"].name = "hand.L"
    later = sinew.add_hit(hero, "hand.L", 3, speed=0)
    later.sinew.hit.weaken = 0
    bones['the "paw"'].name = "claw"
    assert shots.baked(hero).head("claw") == pytest.approx(first.head("hand.L"), abs=2e-3)
    assert (left.sinew.hit.bone, later.sinew.hit.bone) == ("claw", "hand.L")
