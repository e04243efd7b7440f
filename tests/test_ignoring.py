"""A character, a prop or a body passes through a collection that it ignores."""

import bpy
import numpy as np
import pytest
import shots

import sinew
from sinew.addon.scene.check import fingerprints

pytestmark = pytest.mark.usefixtures("scene")


def collection(*objects):
    made = bpy.data.collections.new("Ignored")
    bpy.context.scene.collection.children.link(made)
    for obj in objects:
        made.objects.link(obj)
    return made


def cube(x, z, name):
    return shots.box((x - 0.1, -0.1, z), (x + 0.1, 0.1, z + 0.2), name, is_prop=True)


def heights(*props):
    sinew.bake()
    return [shots.play(prop.sinew.physics_rig, skin=True).skin[-1, :, 2].min() for prop in props]


@pytest.mark.parametrize("is_convex", [True, False])
def test_one_prop_falls_through_the_shelf_that_holds_another(solver, is_convex):
    bpy.context.scene.frame_end = 16
    shots.floor()
    profile = [(-1, 0.6), (-0.5, 0.4), (0.5, 0.4), (1, 0.6)]
    shelf = shots.box((-2, -1, 0.35), (2, 1, 0.4)) if is_convex else shots.sheet(profile)
    ghost, solid = cube(-0.5, 0.45, "Ghost"), cube(0.5, 0.45, "Solid")
    ghost.sinew.ignore = collection(shelf)
    assert heights(ghost, solid) == pytest.approx([0, 0.4], abs=0.01)


def test_a_prop_falls_through_a_prop_that_ignores_it(solver):
    bpy.context.scene.frame_end = 16
    shots.floor()
    below, above = cube(0, 0, "Below"), cube(0, 0.3, "Above")
    below.sinew.ignore = collection(above, below)
    assert heights(below, above) == pytest.approx([0, 0], abs=0.01)


def test_a_runner_goes_through_a_wall_and_a_person_untouched(solver):
    runner, other = shots.person(12, "run"), shots.person(12, name="Other", at=(0, -0.9, 0))
    shots.floor()
    runner.sinew.ignore = collection(shots.wall(-0.5, 0.1), other.children[0])
    before = shots.play(runner)
    assert shots.baked(runner).apart(before).max() < 1e-4
    assert before.head("hips")[-1, 1] < -1


def test_only_the_body_that_ignores_it_goes_through(solver):
    person = shots.person(12)
    hand = shots.play(person).head("hand.L")[0]
    bar = shots.box(hand + np.array([-0.04, -0.5, -0.14]), hand + np.array([0.1, -0.3, -0.06]))
    shots.key(bar, "location", {1: bar.location[:], 12: np.add(bar.location, (0, 0.5, 0))})
    before, ignored = shots.play(person), collection(bar)
    sinew.set_bones(person, "hand.R", ignore=ignored)
    assert shots.baked(person).apart(before).max() > 0.05
    sinew.set_bones(person, "hand.L", ignore=ignored)
    assert shots.baked(person).apart(before).max() < 1e-4


def test_feet_do_not_step_onto_what_they_ignore():
    walker = shots.person(30, "walk")
    walker.sinew.reflexes = True
    shots.floor()
    walker.sinew.ignore = collection(shots.box((-2, -4, 0), (2, -0.6, 0.12), "Grass"))
    assert shots.baked(walker).apart(shots.play(walker)).max() < 1e-4


def test_the_bake_is_out_of_date_when_the_collection_changes():
    person, wall, scene = shots.person(3), shots.wall(-1), bpy.context.scene
    person.sinew.ignore = collection()
    before = fingerprints.of_shot(scene)
    person.sinew.ignore.objects.link(wall)
    assert fingerprints.of_shot(scene) != before
