"""The aim assist on a user's own objects."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector
from sinew.addon import aircraft as sinew
from sinew.addon.aircraft import fly
from sinew.addon.errors import SinewError
from sinew.addon.scene.curves import curves_of, write_keys

LAST = 121


def bake(scene):
    steps = fly(scene, range(scene.frame_start, scene.frame_end + 1))
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            stop.value.write()
            return stop.value


def add(scene, name, at=(0, 0, 0), data=None, parent=None):
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.parent = at, parent
    scene.collection.objects.link(obj)
    return obj


def circling(scene, name="Bandit", at=(30, 250, 10), data=None):
    """An object in a gentle right turn, at 100 m/s."""
    obj, frames = add(scene, name, data=data), np.arange(1, scene.frame_end + 1)
    turn = (frames - 1) / scene.render.fps / 10
    path = np.stack([1 - np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    write_keys(obj, "location", frames, 1000 * path + at)
    return obj


def put(obj, path, value):
    owner, _, name = path.rpartition(".")
    setattr(obj.path_resolve(owner) if owner else obj, name, value)


def key(obj, path, keys):
    for frame, value in keys.items():
        put(obj, path, value)
        obj.keyframe_insert(path, frame=frame)


def fly_straight(obj):
    write_keys(obj, "location", [1, 301], [(0, 0, 0), (0, 1000, 0)])


def played(scene, obj, frames=range(1, LAST + 1, 10)):
    matrices = []
    for frame in frames:
        scene.frame_set(frame)
        matrices.append(np.array(obj.matrix_world))
    return np.array(matrices)


def aim_error(scene, obj, axis=(0, 1, 0)):
    scene.frame_set(scene.frame_end - 10)
    sight = sinew.predictor_of(obj).matrix_world.translation - obj.matrix_world.translation
    nose = obj.matrix_world.to_3x3() @ Vector(axis)
    return math.degrees(math.atan2(nose.cross(sight).length, nose.dot(sight)))


def readout(obj, name, frame=LAST):
    curves = {curve.data_path: curve for curve in curves_of(sinew.predictor_of(obj))}
    return curves[f'["{name}"]'].evaluate(frame)


def census():
    kinds = ("objects", "actions", "meshes", "materials", "collections")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def keys_of(obj):
    return {
        (curve.data_path, curve.array_index): [
            (*point.co, *point.handle_left, *point.handle_right, point.interpolation)
            for point in curve.keyframe_points
        ]
        for curve in curves_of(obj)
    }


@pytest.fixture
def jet(scene):
    scene.frame_end = LAST
    obj = add(scene, 'My "jet"')
    sinew.make_aircraft(obj, [circling(scene)])
    return obj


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
    bake(scene)
    assert scene.objects.keys() == ["Bandit"]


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


@pytest.mark.parametrize("last", [1, 2, 3])
def test_the_shortest_ranges(scene, jet, last):
    fly_straight(jet)
    scene.frame_end = last
    bake(scene)
    assert np.isfinite(played(scene, jet)).all()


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
    bake(scene)  # OPERATOR
    assert aim_error(scene, jet) < 0.01
    bpy.ops.sinew.clear_flight()
    assert sinew.aircraft_in(scene) == [jet] and len(scene.objects) == 2
    bpy.ops.sinew.clear_aircraft()
    assert not sinew.aircraft_in(scene)
