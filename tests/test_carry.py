"""Carry: a plain object becomes a prop in both hands."""

import bpy
import numpy as np
import pytest
from shots import baked, box, floor, inventory, person, play, rod

import sinew

pytestmark = pytest.mark.usefixtures("scene")


def cube(at, side=0.34):
    return box(np.subtract(at, side / 2), np.add(at, side / 2), "Cube", is_collider=False)


def path(obj):
    return play(obj.sinew.physics_rig).heads[:, 0]


def test_the_button_puts_a_far_cube_between_the_hands_of_a_walker(scene, solver):
    hero, load = person(30, "walk"), cube((3, 0, 0.2))
    for obj in (hero, load):
        obj.select_set(True)
    bpy.context.view_layer.objects.active = load
    scene.frame_set(1)
    bpy.ops.sinew.carry()
    assert load.sinew.is_prop and 2 < load.sinew.mass < 6
    assert not sinew.bake().warnings
    result, middle = play(hero.sinew.physics_rig), path(load)
    for hand, side in (("hand.L", 1), ("hand.R", -1)):
        way = result.head(hand) - middle
        assert np.ptp(np.linalg.norm(way, axis=1)) < 0.01
        assert (side * way[:, 0] > 0.13).all() and np.abs(way).max() < 0.27
    assert (middle[:, 1] < result.head("chest")[:, 1] - 0.25).all()
    assert np.abs(result.head("hips") - play(hero).head("hips")).max() < 0.01


@pytest.mark.slow
def test_it_waits_is_taken_where_it_is_and_falls_when_let_go():
    hero, load = person(70), cube((0, -0.45, 1.15))
    floor()
    sinew.carry(hero, load, 20, 45)
    result, middle = baked(hero), path(load)
    assert np.abs(middle[:20] - (0, -0.45, 1.15)).max() < 0.001
    assert middle[43, 2] > 0.95 and middle[-1, 2] < 0.3
    assert np.abs(result.heads - play(hero).heads)[[0, -1]].max() < 0.02


def test_what_cannot_be_carried_is_left_as_it_was():
    hero, pole, load = person(10), rod(10), cube((0, -3, 1), side=2)
    before = inventory()
    for who, words in ((hero, "2.00 m wide"), (pole, "no arms")):
        with pytest.raises(sinew.SinewError, match=words):
            sinew.carry(who, load, 1)
    assert inventory() == before and not load.sinew.is_prop and load.location[:] == (0, -3, 1)


def test_a_second_hold_takes_the_other_hand():
    hero, load = person(10), cube((0.1, -0.4, 1))
    hands = [sinew.add_hold(hero, "", load, 1).sinew.hold.bone for _ in range(2)]
    assert hands == ["hand.L", "hand.R"]


@pytest.mark.slow
def test_its_arms_come_down_when_the_load_is_torn_from_them():
    hero, load = person(50), cube((0, -0.45, 1.15))
    floor()
    sinew.carry(hero, load, 1).sinew.hold.breaks_at = 5
    assert np.abs(baked(hero).heads[-1] - play(hero).heads[-1]).max() < 0.02
    assert path(load)[-1, 2] < 0.3
