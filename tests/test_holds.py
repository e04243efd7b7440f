"""Holds: against closed forms, and as objects that a user edits."""

import bpy
import numpy as np
import pytest
from shots import baked, box, empty, floor, go_limp, inventory, key, person, play, rod
from sidebar import says, sidebar

import sinew
from sinew.addon.demos import swing, throw
from sinew.addon.scene.check import fingerprints

G = 9.81


def cube(at, mass, side=0.1, name="Cube"):
    return box(np.subtract(at, side / 2), np.add(at, side / 2), name, is_prop=True, mass=mass)


def path(obj):
    return play(obj.sinew.physics_rig).heads[:, 0]


def period(track):
    """Of a swing about zero, in seconds, from its first and last crossing."""
    rows = np.flatnonzero(np.diff(np.sign(track)))
    times = rows + track[rows] / (track[rows] - track[rows + 1])
    return 2 * np.ptp(times) / (len(rows) - 1) / 30


def in_hand(armature, mass, frame=1, side=0.08):
    """A prop that lies in the left hand on `frame`."""
    played = play(armature)
    at = played.head("hand.L") + 0.1 * played.axis("hand.L")
    return cube(at[frame - 1], mass, side)


def off_hand(result, places):
    """(frames,): how far `places` have moved on the left hand since their first row."""
    hand = result.matrices[-len(places) :, result.names.index("hand.L")]
    own = np.einsum("fji,fj->fi", hand[:, :3, :3], places - hand[:, :3, 3])
    return np.linalg.norm(own - own[0], axis=1)


def test_a_load_makes_the_holder_a_compound_pendulum(solver):
    armature, tilt = rod(70), 0.15
    armature.pose.bones["arm"].rotation_mode = "XYZ"
    armature.pose.bones["arm"].rotation_euler.x = tilt
    sinew.set_bones(armature, "arm", strength=0, mass=1.0)
    source = play(armature)
    load = cube(source.head("arm")[0] + 0.55 * source.axis("arm")[0], 3.0)
    sinew.add_hold(armature, "arm", load, 1)
    inertia = (0.5**2 / 3 + 0.05**2 / 12) + 3 * (0.55**2 + 0.1**2 / 6)
    expected = 2 * np.pi * np.sqrt(inertia / (G * (0.25 + 3 * 0.55)))
    assert period(baked(armature).axis("arm")[:, 1]) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(("share", "breaks"), [(0.9, True), (1.1, False)])
def test_it_breaks_at_the_set_force(solver, share, breaks):
    armature, load = rod(25), cube((0, 0, 1.45), 5.0)
    sinew.set_bones(armature, "arm", mode="KEYFRAMED")
    sinew.add_hold(armature, "arm", load, 1).sinew.hold.breaks_at = share * 5 * G
    report = sinew.bake()
    assert any("breaks" in note.text for note in report.notes) == breaks
    assert path(load)[-1, 2] < 1 if breaks else path(load)[-1, 2] > 1.447


def test_a_rope_falls_slack_and_swings_taut(solver):
    armature, length = rod(75), 1.0
    bob = cube((0, 0.15, 1.3), 2.0, side=0.02)
    sinew.add_hold(armature, "anchor", bob, 1, length=length).matrix_parent_inverse.identity()
    sinew.set_bones(armature, "arm", mode="KEYFRAMED")
    armature.pose.bones["arm"].rotation_quaternion = (1, 0, 0, 1)  # out of the way
    sinew.bake()
    way = path(bob) - (0, 0, 2.1)
    assert way[0, 2] - way[5, 2] == pytest.approx(G / 2 * (5 / 30) ** 2, rel=0.06)
    assert np.linalg.norm(way[10:], axis=1) == pytest.approx(length, abs=0.003)
    assert period(way[10:, 1]) == pytest.approx(2 * np.pi * np.sqrt(length / G), rel=0.02)


def test_a_throw_is_a_release(solver):
    armature, ball, spin = rod(22), cube((0, 0, 1.45), 0.05), 6.0
    sinew.set_bones(armature, "arm", mode="KEYFRAMED")
    armature.pose.bones["arm"].rotation_mode = "XYZ"
    turns = {frame: (spin * (frame - 1) / 30, 0, 0) for frame in (1, 22)}
    key(armature, 'pose.bones["arm"].rotation_euler', turns)
    sinew.add_hold(armature, "arm", ball, 1, 10)
    along = baked(armature).axis("arm")[9]
    places = path(ball)
    assert np.linalg.norm(places[:10] - (0, 0, 2), axis=1) == pytest.approx(0.55, abs=0.004)
    _, speed, _ = np.polyfit(np.arange(10) / 30, places[9:19], 2)
    assert np.linalg.norm(speed) == pytest.approx(spin * 0.55, rel=0.03)
    assert abs(speed @ along) < 0.06 * spin * 0.55


def test_a_light_prop_leaves_the_animation_alone_and_a_heavy_one_does_not(solver):
    armature = person(20, "run")
    source, prop = play(armature), in_hand(armature, 0.5)
    sinew.add_hold(armature, "hand.L", prop, 1)
    result = baked(armature)
    assert result.apart(source).max() < 0.005
    assert off_hand(result, path(prop)).max() < 0.005
    prop.sinew.mass = 25
    assert baked(armature).apart(source, "hand.L").max() > 0.1


@pytest.mark.slow
def test_a_prop_follows_the_simulated_hand_and_is_dropped(scene):
    armature = person(45)
    floor()
    source, prop = play(armature), in_hand(armature, 1.0)
    hold = sinew.add_hold(armature, "hand.L", prop, 1)
    go_limp(armature, 5)
    result = baked(armature)
    assert result.apart(source, "hand.L")[-1] > 0.4
    assert off_hand(result, path(prop)).max() < 0.015
    hold.sinew.hold.drops = True
    assert 'dropped: "Mannequin" at frame 5' in str(sinew.bake())
    assert off_hand(play(armature.sinew.physics_rig), path(prop))[-1] > 0.03


def test_a_hand_reaches_for_the_nearest_point_or_warns(scene):
    armature = person(25)
    source = play(armature)
    x = source.head("hand.L")[0, 0]
    rail = box((-2, -0.44, 1.1), (2, -0.4, 1.14), "Rail", is_collider=False)
    sinew.add_hold(armature, "hand.L", rail, 3)
    assert not sinew.bake().warnings
    result = play(armature.sinew.physics_rig)
    palm = result.head("hand.L") + 0.07 * result.axis("hand.L")
    assert np.linalg.norm(palm[-1] - (x, -0.4, 1.1)) < 0.08
    assert result.apart(source, "hips").max() < 0.02
    rail.location.y -= 1
    (warning,) = sinew.bake().warnings
    assert "out of the reach" in warning.text and (warning.bone, warning.frame) == ("hand.L", 3)
    assert play(armature.sinew.physics_rig).apart(source).max() < 0.002


@pytest.mark.slow
def test_hold_on_to_takes_hold_where_the_hand_has_fallen(scene):
    armature, handle = person(70), empty("Handle")
    floor()
    go_limp(armature, 2)
    handle.location = fallen = baked(armature).head("hand.L")[54]
    sinew.set_bones(armature, "hand.L", pin_target=handle)
    sinew.set_bones(armature, "hand.L", frame=1, mode="MOTOR")
    sinew.set_bones(armature, "hand.L", frame=55, mode="PINNED")
    assert np.linalg.norm(baked(armature).head("hand.L")[54:] - fallen, axis=1).max() < 0.01
    handle.location.z += 2
    assert "so it stays free" in str(sinew.bake())


@pytest.mark.slow
def test_one_character_hauls_another(scene):
    hauler, load = person(75), person(75, name="Load", at=(0, 0.4, 0))
    floor()
    key(hauler, "location", {25: (0, 0, 0), 75: (0, -1.5, 0)})
    go_limp(load, 20)
    sinew.add_hold(hauler, "hand.L", load, 2, other_bone="hand.L")
    source, result = play(hauler), baked(hauler)
    hauled = play(load.sinew.physics_rig)
    assert result.apart(hauled, "hand.L")[20:].max() < 0.25
    assert hauled.head("chest")[-1, 1] < -0.3
    assert result.apart(source, "hand.L")[-1] > 0.1


def test_a_prop_keeps_its_child_of_until_it_is_free(solver):
    armature = person(20, "run")
    source, ball = play(armature), in_hand(armature, 0.3)
    bpy.context.scene.frame_set(1)
    tie = ball.constraints.new("CHILD_OF")
    tie.target, tie.subtarget = armature, "hand.L"
    animated = play(ball).heads[:, 0]
    ball.sinew.keeps_animation, ball.sinew.free_from = True, 12
    assert baked(armature).apart(source)[:12].max() < 0.003
    places = path(ball)
    assert np.abs(places - animated)[:12].max() < 0.003
    assert np.linalg.norm(places[12] - animated[12]) < 0.03 < animated[-1, 2] - places[-1, 2]


def test_a_moved_hold_marks_the_place(scene):
    armature = person(25)
    rail = box((-2, -0.44, 1.1), (2, -0.4, 1.14), "Rail", is_collider=False)
    hold = sinew.add_hold(armature, "hand.L", rail, 1)
    hold.location.x = -0.2
    result = baked(armature)
    palm = result.head("hand.L") + 0.07 * result.axis("hand.L")
    assert np.linalg.norm(palm[-1] - hold.matrix_world.translation) < 0.06


@pytest.mark.parametrize("delete", [True, False])
def test_a_hold_on_what_was_deleted_is_refused(scene, delete):
    armature, load = rod(5), cube((0, 0, 1.45), 1.0)
    sinew.add_hold(armature, "arm", load, 1)
    if delete:
        bpy.data.objects.remove(load)
    else:
        scene.collection.objects.unlink(load)
    before = inventory()
    with pytest.raises(sinew.SinewError, match='"Hold" holds something that is gone'):
        sinew.bake()
    assert inventory() == before


def test_bad_holds_are_refused_and_leave_nothing(scene):
    armature, load = rod(5), cube((0, 0, 1.45), 1.0)
    before = inventory()
    for bone, other, more, words in (
        ("paw", load, {}, 'no bone "paw"'),
        ("arm", None, {}, "nothing to hold"),
        ("arm", armature.children[0], {}, "its own character"),
        ("arm", load, {"last": 1}, "before it takes hold"),
        ("arm", load, {"length": float("nan")}, "Use 0 or more"),
    ):
        with pytest.raises(sinew.SinewError, match=words):
            sinew.add_hold(armature, bone, other, 2, **more)
    assert inventory() == before


@pytest.mark.slow
def test_a_prop_is_carried_round_a_cycle(scene):
    armature = person(23, "run")
    armature.sinew.loop = True
    source, prop = play(armature), in_hand(armature, 0.5)
    sinew.add_hold(armature, "hand.L", prop, 1)
    result = baked(armature)
    assert result.apart(source).max() < 0.005
    assert off_hand(result, path(prop)).max() < 0.005
    assert path(prop)[0] == pytest.approx(prop.location[:], abs=0.005)


@pytest.mark.slow
def test_a_hold_that_nothing_can_yield_to_is_torn_and_told(scene):
    armature = person(30, "run")
    sinew.set_bones(armature, "hips", mode="KEYFRAMED")
    sinew.add_hold(armature, "hand.L", empty(at=play(armature).head("hand.L")[0]), 1)
    assert "is torn" in str(sinew.bake())
    assert play(armature.sinew.physics_rig).apart(play(armature), "hips").max() < 0.005


@pytest.mark.slow
def test_two_hands_share_a_prop_in_slow_motion(scene):
    armature = person(20, "sit")
    source = play(armature)
    middle = (source.head("hand.L")[0] + source.head("hand.R")[0]) / 2
    bar = box(*np.add(middle, [(-0.3, -0.08, -0.02), (0.3, -0.04, 0.02)]), is_prop=True, mass=4)
    for hand in ("hand.L", "hand.R"):
        sinew.add_hold(armature, hand, bar, 1, 15)
    bpy.context.scene.sinew.time_scale = 0.5
    assert baked(armature).apart(source)[:15].max() < 0.005
    drop = bar.location.z - path(bar)[:, 2]
    assert np.abs(drop[:15]).max() < 0.005
    assert drop[19] == pytest.approx(G / 2 * (5 / 60) ** 2, abs=0.005)


def test_the_button_takes_the_nearer_hand_and_follows_a_renamed_bone(scene):
    armature = person(6)
    prop = in_hand(armature, 1.0)
    scene.frame_set(1)
    assert not bpy.ops.sinew.add_hold.poll()
    for obj in (armature, prop):
        obj.select_set(True)
    bpy.context.view_layer.objects.active = prop
    unheld = fingerprints.of_shot(scene)
    assert bpy.ops.sinew.add_hold() == {"FINISHED"}
    hold = scene.objects["Hold"]
    assert (hold.sinew.hold.bone, hold.sinew.hold.target.object) == ("hand.L", prop)
    assert says(sidebar()["Hits, Holds and Blasts"], "No rope")
    held = fingerprints.of_shot(scene)
    hold.location.x = 0.01
    assert len({unheld, held, fingerprints.of_shot(scene)}) == 3
    armature.pose.bones["hand.L"].name = "paw"
    sinew.bake()
    assert hold.sinew.hold.bone == "paw" and np.ptp(path(prop), axis=0).max() < 0.02
    with bpy.context.temp_override(object=hold):
        bpy.ops.sinew.remove_hold()
    assert "Hold" not in scene.objects


def test_the_rope_is_a_curve_that_outlasts_a_bake_and_goes_with_its_hold(scene):
    armature, hook = rod(12), empty("Hook", (0, 1, 2.1))
    hold = sinew.add_hold(armature, "anchor", hook, 1, length=1.5)
    sinew.bake()
    rope = scene.objects["Hold Rope"]
    rope.data.bevel_depth = 0.001
    sinew.bake()
    scene.frame_set(12)
    shown = rope.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    points = np.array([vertex.co for vertex in shown.vertices])
    assert np.ptp(points[:, 1]) == pytest.approx(1, abs=0.01)
    assert np.ptp(points[:, 2]) == pytest.approx(0.503, abs=0.03)  # the sag of that catenary
    bpy.data.objects.remove(hold)
    sinew.bake()
    assert not bpy.data.curves


@pytest.mark.parametrize("layer", [False, True])
def test_a_prop_is_applied_and_bakes_the_same_again(scene, layer):
    carrier, ball = empty("Carrier"), cube((0, 0, 1), 1.0)
    scene.frame_end = 12
    key(carrier, "location", {1: (0, 0, 0), 12: (1, 0, 0)})
    key(carrier, "rotation_euler", {1: (0, 0, 0), 12: (0, 0, 1)})
    scene.frame_set(1)
    ball.constraints.new("CHILD_OF").target = carrier
    ball.sinew.keeps_animation, ball.sinew.free_from = True, 5
    result = baked(ball)
    assert result.heads[-1, 0, 2] < 0.8
    sinew.apply(ball, layer)
    assert np.abs(play(ball).matrices - result.matrices).max() < 1e-4
    assert np.abs(baked(ball).matrices - result.matrices).max() < 1e-4
    assert np.abs(play(ball).matrices - result.matrices).max() < 1e-4


def test_a_control_bone_stands_for_the_body_at_it(scene):
    armature = person(4)
    wrist, prop = play(armature).head("hand.L")[0], in_hand(armature, 1.0)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    control = armature.data.edit_bones.new("hand_ik.L")
    control.head, control.tail, control.use_deform = wrist, np.add(wrist, 0.1), False
    bpy.ops.object.mode_set(mode="OBJECT")
    sinew.add_hold(armature, "hand_ik.L", prop, 1)
    assert not sinew.bake().warnings
    assert np.ptp(path(prop), axis=0).max() < 0.002


@pytest.mark.slow
def test_the_throw_demo_topples_the_stack_and_leaves_the_thrower_alone(scene):
    report = throw.build(scene)
    assert not report.warnings and report.departure.value < 0.005
    heights = path(scene.objects["Box.005"])[:, 2]
    assert heights[throw.RELEASE] > 5 * throw.SIDE and heights[-1] < 3 * throw.SIDE


@pytest.mark.slow
def test_the_swing_demo_passes_under_the_beam_and_lands_beyond_it(scene):
    assert not swing.build(scene).warnings
    hips = play(scene.objects["Mannequin"].sinew.physics_rig).head("hips")
    assert hips[: swing.RELEASE, 2].min() > 0.8
    assert hips[-1, 1] < swing.HOOK[1] - 1.5 and hips[-1, 2] < 0.4
