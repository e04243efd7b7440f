"""A bake tells of a mesh that the character passes through, and a button makes it a collider."""

import bpy
import pytest
from shots import box, go_limp, person, play
from sidebar import buttons, press, sidebar

import sinew

pytestmark = pytest.mark.usefixtures("scene")


def crossings():
    return [note for note in sinew.bake().notes if "passes through" in note.text]


def test_the_button_stops_a_runner_at_a_wall_that_it_ran_through():
    hero = person(30, "run")
    wall = box((-2, -2.2, 0), (2, -2, 2), "Wall", is_collider=False)
    box((-9, -9, -1), (9, 9, 0), "Ground", is_collider=False)
    box((1, -2, 0), (2, -1, 2), "Aside", is_collider=False)
    [note] = crossings()
    hips = play(hero).head("hips")[:, 1]
    assert note.object == "Wall" and hips[note.frame - 1] == pytest.approx(-2, abs=0.6)
    press(sidebar()["Sinew"], "Make It a Collider")
    assert wall.sinew.is_collider and "Make It a Collider" not in buttons(sidebar()["Sinew"])
    assert not crossings() and play(hero.sinew.physics_rig).head("hips")[-1, 1] > -2


def test_a_floor_that_it_falls_through_is_named_unless_it_is_hidden_or_ignored():
    hero, ground = person(25), box((-9, -9, -1), (9, 9, 0), "Ground", is_collider=False)
    go_limp(hero, 2)
    assert [note.object for note in crossings()] == ["Ground"]
    ground.hide_set(True)
    assert not crossings()
    ground.hide_set(False)
    hero.sinew.ignore = bpy.data.collections.new("Mist")
    hero.sinew.ignore.objects.link(ground)
    assert not crossings()
