"""A result stays whole, whatever happens to the scene around it or to the bake."""

import signal

import bpy
import numpy as np
import pytest
import shots
from hangar import chase, fly_straight, played

import sinew
from sinew.addon.scene.write import physics_rig, view

needs_slots = pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have no slots")


@pytest.fixture
def walker(scene):
    return shots.person(12, "walk")


def crate():
    prop = shots.box((3, 0, 1), (4, 1, 2), "Crate", is_prop=True)
    shots.box((0, 0, 0), (1, 1, 1), "Label", is_prop=False).parent = prop
    return prop


def rendered(scene):
    return sorted(obj.name for obj in scene.objects if obj.type == "MESH" and not obj.hide_render)


@pytest.mark.parametrize("baked_before", [False, True])
def test_a_linked_copy_of_the_scene_keeps_a_character_in_both(scene, walker, baked_before):
    if baked_before:
        sinew.bake(scene)
    twin = scene.copy()
    sinew.bake(twin)
    assert rendered(scene) == rendered(twin) == [walker.sinew.physics_rig.children[0].name]


@pytest.mark.parametrize("how", ["unlinked", "removed"])
@pytest.mark.parametrize("names", [["Crate"], ["Crate", "Label"], ["Crate Physics"]])
def test_nothing_is_left_of_what_was_deleted(scene, how, names):
    crate()
    scene.frame_end = 4
    sinew.bake()
    for obj in map(bpy.data.objects.get, names):
        (scene.collection.objects.unlink if how == "unlinked" else bpy.data.objects.remove)(obj)
    sinew.bake()
    expected = {
        "Crate": ["Label"],
        "Label": [],
        "Crate Physics": ["Crate Physics", "Label Physics"],
    }
    assert rendered(scene) == expected[names[-1]]
    assert sum(action.users for action in bpy.data.actions) == (names == ["Crate Physics"])


def test_an_interrupt_while_keys_are_written_leaves_the_last_result(walker, monkeypatch):
    prop = crate()
    sinew.bake()
    before, key_object = (shots.inventory(), walker.sinew.physics_rig), physics_rig.key_object

    def interrupted(obj, *arguments):
        if obj.data == prop.data:  # the character is done by now
            signal.raise_signal(signal.SIGINT)
        return key_object(obj, *arguments)

    monkeypatch.setattr(physics_rig, "key_object", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sinew.bake()
    assert (shots.inventory(), walker.sinew.physics_rig) == before


def test_an_interrupt_while_results_are_swapped_waits_for_all(scene, walker, monkeypatch):
    prop = crate()
    monkeypatch.setattr(view, "set_flags", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        sinew.bake()
    assert walker.sinew.physics_rig and prop.sinew.physics_rig and scene.sinew.report


@needs_slots
@pytest.mark.parametrize("change", ["renamed", "swapped", "from 4.3"])
def test_an_applied_character_finds_its_animation_again(walker, change):
    action, slot = walker.animation_data.action, walker.animation_data.action_slot
    other, first = action.slots.new("OBJECT", "Other"), shots.baked(walker)
    result = sinew.apply(walker).action
    if change == "from 4.3":
        result.sinew.original_slot = ""
    else:
        name, slot.name_display = slot.name_display, "Renamed"
        if change == "swapped":
            other.name_display = name
    assert shots.baked(walker).apart(first).max() < 1e-5
    sinew.apply(walker, layer=True)
    assert shots.baked(walker).apart(first).max() < 1e-5


@needs_slots
def test_an_aircraft_finds_its_renamed_slot_again(scene):
    jet = chase(scene)
    fly_straight(jet)
    jet.animation_data.action.slots.new("OBJECT", "Other")
    own, slot = played(scene, jet), jet.animation_data.action_slot
    sinew.bake()
    slot.name_display = "Renamed"
    sinew.clear_flight(jet)
    assert (played(scene, jet) == own).all()


def test_links_to_the_predictor_outlast_remove_flight(scene):
    jet, ring = chase(scene), shots.empty("Ring")
    sinew.bake()
    ring.constraints.new("COPY_LOCATION").target = sinew.predictor_of(jet)
    driver = ring.driver_add("scale", 0).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = sinew.predictor_of(jet), '["Shots"]'
    first = played(scene, ring)
    sinew.clear_flight(jet)
    assert np.ptp(played(scene, ring), axis=0).max() == 0
    sinew.bake()
    assert (played(scene, ring) == first).all() and np.ptp(first[:, 0, 0]) > 1
    sinew.clear_aircraft(jet)
    assert sinew.predictor_of(jet) is None
