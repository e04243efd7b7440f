"""What each behaviour asks for, with no solver. Terrain, getting up and stunts have their own."""

import bpy
import numpy as np
import pytest
import shots
from rehearsing import Rehearsal

import sinew
from sinew.addon.ragdoll.maths import rotation as rot

BACK, UP, DOWN = (0, 1, 0), (0, 0, 1), (0, 0, -1)


def living(frames, action="stand", **settings):
    armature = shots.person(frames, action)
    armature.sinew.reflexes, armature.sinew.mass = True, 70
    for name, value in settings.items():
        setattr(armature.sinew, name, value)
    return armature


def test_wind_presses_the_way_that_it_blows(scene):
    shots.person(5)
    bpy.ops.object.effector_add(type="WIND", rotation=(0, np.pi / 2, 0))
    rehearsal = Rehearsal()
    assert not rehearsal.is_idle
    assert rot.unit(rehearsal.play().forces.sum(0)) == pytest.approx((1, 0, 0), abs=1e-6)


def test_a_hit_weakens_only_its_limb_and_only_for_a_while(scene):
    sinew.add_hit(shots.person(30), "forearm.L", 3)
    rehearsal = Rehearsal()
    whole, struck = rehearsal.play(2).gains.limit, rehearsal.play()
    left = (struck.gains.limit / whole)[2:]
    assert len(struck.hits) == 1
    assert left[[rehearsal.body("upper_arm.L"), rehearsal.body("upper_arm.R")]] == pytest.approx(
        (0.3, 1)
    )
    rehearsal.play(18)
    assert rehearsal.is_idle


def test_strength_goes_at_once_and_returns_with_a_crossfade(scene):
    shots.key(shots.person(50), "sinew.strength", {2: 1, 3: 0, 5: 0, 6: 1})
    rehearsal = Rehearsal()
    assert rehearsal.play(2).adherence == 1 and rehearsal.play().adherence == 0
    adherences = [rehearsal.play().adherence for _ in range(40)]
    assert (np.diff(adherences) >= 0).all() and np.diff(adherences).max() < 0.1
    assert adherences[-1] == 1 and rehearsal.is_idle


@pytest.mark.parametrize("in_place", [False, True])
def test_it_carries_on_from_where_it_lies(scene, in_place):
    armature = shots.person(50)
    armature.sinew.rejoin_in_place = in_place
    shots.key(armature, "sinew.strength", {1: 0, 3: 0, 4: 1})
    rehearsal = Rehearsal()
    rehearsal.play(3)
    rehearsal.motion.position[2:] += (2, 0, 0)
    rehearsal.play(41)
    assert rehearsal.departure("head") == pytest.approx((2 * in_place, 0, 0), abs=1e-6)
    assert rehearsal.is_idle


@pytest.mark.parametrize(("speed", "falls"), [(0.9, False), (1.1, True)])
def test_a_knock_down_goes_by_the_whole_bodys_change_of_speed(scene, speed, falls):
    armature = living(10, knock_down=True)
    for frame in (2, 3):
        sinew.add_hit(armature, "chest", frame, BACK, 5 * speed / 2)
    rehearsal = Rehearsal()
    rehearsal.play(5)
    assert ("knocked_down" in rehearsal.events) == falls


def test_aim_makes_up_for_where_the_parent_is(scene):
    armature = shots.person(5)
    sinew.set_bones(armature, "head", rotation_target=shots.empty())
    rehearsal = Rehearsal()
    rehearsal.play()
    head = rehearsal.body("head")
    assert abs(rehearsal.pose.rotation[head] @ rehearsal.character.aims[head][1]) > 0.99999


def test_it_ducks_with_its_feet_in_place_and_stands_up_again(scene):
    shots.person(50)
    rehearsal = Rehearsal()
    rehearsal.displace(["head"], (0, 0, -0.2)).touch("head", "Ceiling", DOWN).play()
    assert rehearsal.departure("hips")[2] < -0.05
    assert rehearsal.departure("foot.L") == pytest.approx(0, abs=0.01)
    rehearsal.play(30)
    assert rehearsal.is_idle


def test_the_root_pulls_less_against_a_wall_and_is_not_idle_until_it_has_recovered(scene):
    shots.person(30)
    rehearsal = Rehearsal()
    free = rehearsal.play().gains.limit[0]
    blocked = rehearsal.displace(["hips"], (0, 0.2, 0)).touch("chest", "Wall", BACK).play()
    assert blocked.gains.limit[0] < free / 3
    rehearsal.play(5)
    assert not rehearsal.is_idle


def test_a_trailing_foot_is_lifted(scene):
    shots.person(10)
    rehearsal = Rehearsal()
    rehearsal.displace(["foot.L"], (0, 0.3, 0)).touch("toe.L", "Floor", UP).play()
    assert rehearsal.departure("foot.L")[2] > 0.03 > rehearsal.departure("foot.R")[2]


def test_feet_are_planted_when_it_is_touched_and_pins_always(scene):
    sinew.set_bones(shots.person(10), "hand.L", mode="PINNED")
    rehearsal = Rehearsal()
    names = rehearsal.character.bodies.names
    assert [names[pin.body] for pin in rehearsal.play().pins] == ["hand.L"]
    touched = rehearsal.touch("chest", "Wall", BACK).play()
    assert {names[pin.body] for pin in touched.pins} == {"hand.L", "foot.L", "foot.R"}


def test_a_limp_body_that_lies_still_may_be_left_lying(scene):
    armature = shots.person(60)
    armature.sinew.strength = 0
    rehearsal, may_lie = Rehearsal(), []
    for _ in range(50):
        rehearsal.touch("hips", "Floor", UP).play()
        may_lie.append(rehearsal.controller.may_lie)
    assert may_lie.index(True) == pytest.approx(1.5 * 30, abs=2)  # once its joints have set


def test_a_limp_joint_is_sprung_only_near_its_limit(scene):
    shots.person(5).sinew.strength = 0
    rehearsal = Rehearsal()
    stiffness = rehearsal.play().gains.stiffness[1:, 0]
    assert stiffness[rehearsal.body("shin.L")] > 0 == stiffness[rehearsal.body("upper_arm.L")]


def test_a_struck_hand_is_knocked_aside_and_comes_back(scene):
    living(70, balance=False)
    rehearsal = Rehearsal()
    rehearsal.touch("hand.L", "Ball", BACK, 2).play(4)
    assert rehearsal.departure("hand.L")[1] > 0.03
    rehearsal.play(60)
    assert rehearsal.is_idle


def test_at_a_glancing_angle_it_turns_along_the_wall(scene):
    living(50, "walk")
    wall = shots.box((0.2, -9, 0), (0.4, 9, 3), "Wall")
    wall.rotation_euler.z, wall.location.y = np.radians(-25), -0.3
    normal = (-np.cos(np.radians(25)), np.sin(np.radians(25)), 0)
    rehearsal = Rehearsal()
    rehearsal.touch("hand.L", "Wall", normal).play(48)
    step = np.diff(rehearsal.motion.position[[18, 48], 0], axis=0)[0]
    assert 0 < rot.unit(step) @ normal < 0.1


@pytest.mark.parametrize(("action", "falls"), [("walk", False), ("run", True)])
def test_a_caught_foot_is_lifted_and_floors_a_runner(scene, action, falls):
    living(20, action, knock_down=True)
    rehearsal = Rehearsal()
    at = rehearsal.pose.position[rehearsal.body("foot.L")] * (1, 1, 0) + (0, -0.15, 0.3)
    rehearsal.touch("shin.L", "Bar", BACK, at=at).play(4)
    assert "tripped" in rehearsal.events
    assert ("knocked_down" in rehearsal.events) == falls
    assert falls or rehearsal.departure("foot.L")[2] > 0.1


def test_it_braces_with_its_joints_and_not_its_root(scene):
    sinew.add_hit(living(20, knock_down=True), "chest", 1, BACK, 10)
    shots.floor()
    rehearsal = Rehearsal()
    gains = rehearsal.play(8).gains
    assert not gains.stiffness[:2].any() and not gains.support.any()
    assert gains.stiffness[1 + rehearsal.body("upper_arm.L")].min() > 50
    assert rehearsal.departure("foot.L")[2] > 0.05
