"""A flight never costs the user their own animation, and leaves nothing behind."""

import bpy
import numpy as np
import pytest
from hangar import (
    LAST,
    add,
    aim_error,
    census,
    chase,
    fly_straight,
    key,
    keys_of,
    played,
    put,
    readout,
)

import sinew
from sinew import SinewError, bake
from sinew.addon.aircraft import fly
from sinew.addon.scene.curves import curves_of


@pytest.fixture
def jet(scene):
    return chase(scene)


def test_parent_mirror_deltas_constraints_and_drivers(scene, jet):
    carrier = add(scene, "Carrier")
    carrier.scale = (2, 2, 2)
    key(carrier, "rotation_euler", {1: (0, 0, 0), LAST: (0.2, 0, 0.3)})
    jet.parent, jet.scale, jet.delta_location = carrier, (-1, 2, 1), (1, 0, 0)
    jet.delta_rotation_euler.z = 0.1
    leader = add(scene, "Leader")
    fly_straight(leader)
    jet.constraints.new("COPY_LOCATION").target = leader
    jet.driver_add("rotation_euler", 1).driver.expression = "frame / 500"
    own = played(scene, jet)
    bake(scene)
    flown = played(scene, jet)
    assert flown[0] == pytest.approx(own[0], abs=1e-4)
    assert aim_error(scene, jet) < 0.02
    bake(scene)
    assert played(scene, jet) == pytest.approx(flown, abs=1e-4)
    sinew.clear_aircraft(jet)
    assert played(scene, jet) == pytest.approx(own)


def test_own_keys_play_until_the_press_and_come_back(scene, jet):
    sinew.clear_aircraft(jet)
    key(jet, "location", {1: (0, 0, 0), 60: (5, 200, 0), 200: (0, 700, 0)})
    key(jet, "color", {1: (1, 0, 0, 1), 50: (0, 1, 0, 1)})
    action, keys, things = jet.animation_data.action, keys_of(jet), census()
    own = played(scene, jet)
    sinew.make_aircraft(jet, [bpy.data.objects["Bandit"]])
    key(jet, "sinew.aircraft.trigger", {1: False, 42: True})
    bake(scene)
    flown = played(scene, jet)
    assert flown[:5] == pytest.approx(own[:5], abs=1e-5)
    assert abs(flown[-1] - own[-1]).max() > 5
    assert jet.color[:] == (0, 1, 0, 1)
    sinew.clear_aircraft(jet)
    assert (jet.animation_data.action, keys_of(jet), census()) == (action, keys, things)
    assert not sinew.aircraft_in(scene) and not jet.sinew.aircraft.targets


def test_baking_again_replaces_the_result(scene, jet):
    bake(scene)
    first, things = played(scene, jet), census()
    predictor = sinew.predictor_of(jet)
    bake(scene)
    assert (played(scene, jet) == first).all()
    assert census() == things and sinew.predictor_of(jet) == predictor
    sinew.clear_flight(jet)
    assert (played(scene, jet) == np.eye(4)).all()
    assert census()["actions"] == ["Bandit"]


@pytest.mark.parametrize("animated", [False, True])
def test_keys_set_after_a_bake_count_and_are_kept(scene, jet, animated):
    if animated:
        fly_straight(jet)
    bake(scene)
    key(jet, "sinew.aircraft.trigger", {1: False, 20: True})
    key(jet, "sinew.aircraft.stick_pitch", {30: 0.5, 40: 0.4})
    key(jet, "color", {1: (1, 0, 0, 1), 50: (0, 1, 0, 1)})
    next(c for c in curves_of(jet) if c.data_path == "color").modifiers.new("NOISE").scale = 7
    edited = {path: keys for path, keys in keys_of(jet).items() if "tion" not in path[0]}
    bake(scene)
    assert (readout(jet, "Engaged", 19), readout(jet, "Engaged", 20)) == (0, 1)
    assert readout(jet, "Trim Pitch") == pytest.approx(-0.1)
    sinew.clear_flight(jet)
    assert edited.items() <= keys_of(jet).items()
    assert [mod.scale for curve in curves_of(jet) for mod in curve.modifiers] == [7]


def test_flying_changes_nothing_until_it_is_written(scene, jet):
    fly_straight(jet)
    bake(scene)
    scene.frame_set(50)
    before = (census(), keys_of(jet), jet.matrix_world.copy(), 50)
    fractions = []
    for fraction in fly(scene, range(1, 100)):
        assert (census(), keys_of(jet), jet.matrix_world, scene.frame_current) == before
        fractions.append(fraction)
    assert fractions == sorted(fractions) and 0 <= fractions[0] < fractions[-1] <= 1


def test_a_shared_action_and_a_duplicate_are_independent(scene, jet):
    fly_straight(jet)
    wingman = jet.copy()
    scene.collection.objects.link(wingman)
    sinew.clear_aircraft(wingman)
    own = played(scene, wingman)
    bake(scene)
    flown, twin = played(scene, jet), jet.copy()
    scene.collection.objects.link(twin)
    bake(scene)
    assert played(scene, twin) == pytest.approx(flown)
    assert sinew.predictor_of(twin) != sinew.predictor_of(jet)
    sinew.clear_aircraft(twin)
    assert played(scene, jet) == pytest.approx(flown)
    assert (played(scene, wingman) == own).all() and (played(scene, twin) == own).all()


def test_it_survives_saving(scene, jet, tmp_path):
    fly_straight(jet)
    own, name, path = played(scene, jet), jet.name, str(tmp_path / "saved.blend")
    bake(scene)
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    sinew.clear_aircraft(bpy.data.objects[name])
    assert (played(bpy.context.scene, bpy.data.objects[name]) == own).all()


def test_motion_from_the_nla_comes_back(scene, jet):
    fly_straight(jet)
    animation = jet.animation_data
    animation.nla_tracks.new().strips.new("Cruise", 1, animation.action)
    animation.action = None
    own = played(scene, jet)
    bake(scene)
    assert aim_error(scene, jet) < 0.01
    sinew.clear_aircraft(jet)
    assert (played(scene, jet) == own).all() and not animation.action


def test_a_deleted_aircraft_leaves_nothing(scene, jet):
    bake(scene)
    bpy.data.objects.remove(jet)
    other = add(scene, "Other")
    sinew.make_aircraft(other)
    bake(scene)
    sinew.clear_aircraft(other)
    assert census()["objects"] == ["Bandit", "Other"]
    assert [action.name for action in bpy.data.actions if action.users] == ["Bandit"]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("sinew.aircraft.muzzle_speed", 0, "Muzzle Speed"),
        ("sinew.aircraft.targets[0].object", None, "target that is gone"),
        ("sinew.aircraft.targets[0].bone", "tail", 'no bone "tail"'),
        ("scale", (0, 1, 1), "no size"),
    ],
)
def test_bad_input_leaves_the_last_bake(scene, jet, path, value, message):
    jet.sinew.aircraft.target = "1"
    bake(scene)
    put(jet, path, value)
    before = census(), keys_of(jet), scene.frame_current
    with pytest.raises(SinewError, match=message):
        bake(scene)
    assert (census(), keys_of(jet), scene.frame_current) == before
