"""The aim assist on a user's own objects."""

import math

import bpy
import numpy as np
import pytest
from hangar import (
    LAST,
    add,
    aim_error,
    chase,
    circling,
    fly_straight,
    key,
    keys_of,
    played,
    readout,
)
from mathutils import Vector

import sinew
from sinew import SinewError, bake
from sinew.addon.scene.curves import write_keys


@pytest.fixture
def jet(scene):
    return chase(scene)


def test_defaults_shoot_the_target_down_and_leave_curves(scene, jet):
    scene.frame_set(7)
    report = bake(scene)
    assert scene.frame_current == 7
    assert not report.warnings
    assert aim_error(scene, jet) < 0.01
    assert readout(jet, "Shots") - 6 <= readout(jet, "Hits") > 30
    assert f"{readout(jet, 'Hits'):.0f} of" in report.notes[0].text
    assert readout(jet, "Error", 1) > 5 and readout(jet, "Error") < 0.05
    for axis in ("Pitch", "Yaw"):
        terms = sum(readout(jet, f"{term} {axis}", 90) for term in ("P", "I", "D", "Bias"))
        assert terms == pytest.approx(readout(jet, f"Stick {axis}", 90), abs=1e-5)


def test_tracers_fly_from_the_gun_to_the_target(scene, jet):
    bake(scene)
    scene.frame_set(100)
    gun, target = jet.location, jet.sinew.aircraft.targets[0].object.location
    tracers = [obj for obj in scene.objects if obj.sinew.aircraft.role == "TRACER"]
    shown = [obj.location for obj in tracers if obj.scale.x]
    assert len(shown) >= 5
    assert all((at - gun).length + (at - target).length < (gun - target).length + 1 for at in shown)
    scene.frame_set(1)
    assert not any(obj.scale.x for obj in tracers)
    jet.sinew.aircraft.tracer_width = 0
    bake(scene)
    assert len(scene.objects) == 3
    assert not (bpy.data.meshes or bpy.data.materials or bpy.data.collections)


@pytest.mark.parametrize(
    ("forward", "mode"),
    [
        ("+X", "XYZ"),
        ("-X", "QUATERNION"),
        ("+Y", "AXIS_ANGLE"),
        ("-Y", "ZXY"),
        ("+Z", "XYZ"),
        ("-Z", "YZX"),
    ],
)
def test_any_forward_axis_and_rotation_mode(scene, jet, forward, mode):
    axis = Vector([int(forward[0] + "1") * (name == forward[1]) for name in "XYZ"])
    jet.rotation_mode = mode
    track = forward.strip("+")
    jet.matrix_basis = (
        Vector((0, 1, 0)).to_track_quat(track, "Y" if "Z" in track else "Z").to_matrix().to_4x4()
    )
    start = played(scene, jet, [1])
    sinew.make_aircraft(jet, forward=forward)
    bake(scene)
    assert jet.rotation_mode == mode
    assert played(scene, jet, [1]) == pytest.approx(start, abs=1e-5)
    assert aim_error(scene, jet, axis) < 0.01


@pytest.mark.parametrize("fps", [24, 25, 120])
def test_the_frame_rate_does_not_change_the_flight(scene, fps):
    def ends_at(fps):
        scene.render.fps, scene.frame_end = fps, 2 * fps + 1
        jet = add(scene, "Jet")
        sinew.make_aircraft(jet, [circling(scene)]).tracer_width = 0
        bake(scene)
        end = played(scene, jet, [scene.frame_end])
        sinew.clear_aircraft(jet)
        return end

    assert ends_at(fps) == pytest.approx(ends_at(60), abs=0.02)


@pytest.mark.parametrize(("path", "near"), [("RETURN", True), ("KEEP", True), ("LEAVE", False)])
def test_after_the_release(scene, jet, path, near):
    scene.frame_end = 600
    write_keys(jet, "location", [1, 601], [(0, 0, 0), (0, 2000, 0)])
    key(jet, "sinew.aircraft.trigger", {1: True, 90: False})
    jet.sinew.aircraft.path = path
    own = played(scene, jet, [80, 600])
    bake(scene)
    flown = played(scene, jet, [80, 600])
    assert readout(jet, "Hits") > 10
    assert (abs(flown - own)[0, :3, 3].max() < 0.001) == (path == "KEEP")
    assert (abs(flown - own)[1, :3, 3].max() < 5) == near
    assert (abs(flown - own)[1, :3, :3].max() < 0.05) == near


@pytest.mark.parametrize("kind", ["child", "bone", "any"])
def test_parts(scene, jet, kind):
    rig = circling(scene, "Dragon", (0, 200, 0), bpy.data.armatures.new("Dragon"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, x in (('wing "L"', -9), ("wing R", 3)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (x, 0, 0), (x, 2, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    key(rig.pose.bones[0], "location", {1: (0, 0, 0), 30: (0, 0, 6)})
    tank = add(scene, "Tank", (0, 0, -8), parent=rig)
    jet.sinew.aircraft.targets.clear()
    part, offset = {
        "child": (tank, (0, 0, -8)),
        "bone": ('wing "L"', (-9, 1, 6)),
        "any": (None, (3, 1, 0)),
    }[kind]
    sinew.add_target(jet, rig, part).any_part = kind == "any"
    bake(scene)
    scene.frame_set(100)
    shown = [obj for obj in scene.objects if obj.type == "MESH" and obj.scale.x]
    assert min((spark.location - rig.location - Vector(offset)).length for spark in shown) < 0.01


def test_it_keeps_up_with_a_target_that_eases_in(scene, jet):
    scene.frame_end, target = 300, add(scene, "Eased")
    key(target, "location", {1: (20, 200, 0), 150: (-150, 600, 80), 300: (100, 1200, 0)})
    jet.sinew.aircraft.targets[0].object = target
    bake(scene)
    assert readout(jet, "Hits", 300) > 0.8 * readout(jet, "Shots", 300) > 100


def test_the_target_number_switches_target(scene, jet):
    sinew.add_target(jet, circling(scene, "Other", (0, 250, 40)))
    key(jet, "sinew.aircraft.target", {1: "1", 60: "2"})
    bake(scene)
    heights = played(scene, sinew.predictor_of(jet), [59, 61])[:, 2, 3]
    assert heights[1] - heights[0] == pytest.approx(30, abs=1)
    assert (readout(jet, "Holding Fire", 59), readout(jet, "Holding Fire", 60)) == (0, 1)


def test_an_aircraft_is_chased_where_it_flies(scene, jet):
    hunter = add(scene, "A hunter", (0, -200, 0))
    sinew.make_aircraft(hunter, [jet])
    assert not bake(scene).warnings
    assert played(scene, hunter)[-1, 1, 3] > 150
    assert readout(hunter, "Hits") > 20
    sinew.add_target(jet, hunter)
    assert "each depend" in bake(scene).warnings[0].text


@pytest.mark.parametrize(
    ("settings", "at", "warning"),
    [
        ({}, None, "no target"),
        ({"trigger": False}, (0, 250, 0), "never pressed"),
        ({}, (0, 5000, 0), "cannot reach"),
        ({"muzzle_speed": 0.001}, (0, 250, 0), "cannot reach"),
        ({}, (0, -250, 0), "never settles"),
        ({"limiter": False}, (0, -250, 0), "stalls"),
        ({}, (0, 0, 0), ""),
    ],
)
def test_awkward_targets_get_a_warning_and_finite_keys(scene, jet, settings, at, warning):
    jet.sinew.aircraft.targets.clear()
    if at:
        sinew.add_target(jet, circling(scene, at=at))
    for name, value in settings.items():
        setattr(jet.sinew.aircraft, name, value)
    assert warning in " ".join(finding.text for finding in bake(scene).warnings)
    curves = [keys for obj in scene.objects for keys in keys_of(obj).values()]
    assert all(math.isfinite(point[1]) for keys in curves for point in keys)


@pytest.mark.parametrize("last", [2, 3])
def test_the_shortest_ranges(scene, jet, last):
    fly_straight(jet)
    scene.frame_end = last
    bake(scene)
    assert np.isfinite(played(scene, jet)).all()


def test_hidden_objects_are_flown_all_the_same(scene, jet):
    fly_straight(jet)
    bake(scene)
    flown = played(scene, jet)
    jet.hide_viewport = jet.sinew.aircraft.targets[0].object.hide_viewport = True
    bake(scene)
    jet.hide_viewport = False
    assert (played(scene, jet) == flown).all()


def test_bad_arguments(scene):
    jet, other = add(scene, "Jet"), add(scene, "Other")
    for arguments, message in [
        ((None,), "is not one"),
        ((jet, [jet]), "moves with"),
        ((jet, ["Other"]), "must be an object"),
        ((jet, [other], "ahead"), "not an axis"),
    ]:
        with pytest.raises(SinewError, match=message):
            sinew.make_aircraft(*arguments)
    with pytest.raises(SinewError, match="not an aircraft"):
        sinew.add_target(jet, other)
    sinew.make_aircraft(jet)
    with pytest.raises(SinewError, match="not a child"):
        sinew.add_target(jet, other, add(scene, "Stray"))


def test_operators(scene):
    scene.frame_end = LAST
    jet, bandit = add(scene, "Jet"), circling(scene)
    with pytest.raises(RuntimeError, match="Select the aircraft"):
        bpy.ops.sinew.make_aircraft()
    bandit.select_set(True)
    bpy.context.view_layer.objects.active = jet
    bpy.ops.sinew.make_aircraft()
    bpy.ops.sinew.add_target()
    assert [entry.object for entry in jet.sinew.aircraft.targets] == [bandit, None]
    bpy.ops.sinew.remove_target(number=2)
    assert not bpy.ops.sinew.clear_flight.poll()
    assert bpy.ops.sinew.bake() == {"FINISHED"}
    assert aim_error(scene, jet) < 0.01
    bpy.ops.sinew.clear_flight()
    assert sinew.aircraft_in(scene) == [jet] and len(scene.objects) == 2
    bpy.ops.sinew.clear_aircraft()
    assert not sinew.aircraft_in(scene)
