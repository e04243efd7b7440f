"""Fingers close on what is held, lie flat under weight, and relax when the character is limp."""

import bpy
import lookalikes
import numpy as np
import pytest
import shots
from mathutils import Quaternion
from playback import gap, joints, skin
from rigging import add_armature, add_skin, key_turn

import sinew

FINGERS = ("index", "middle", "ring")


def posed(frames, bend):
    """A figure in a T, with each joint of its fingers bent by so many degrees."""
    bpy.context.scene.frame_end, parts = frames, lookalikes.anatomy(fingers=True)
    armature = add_armature("Hero", parts)
    add_skin(armature, parts)
    for side, sign in ((".L", 1), (".R", -1)):
        for bone in (f"{finger}{joint}{side}" for finger in FINGERS for joint in "123"):
            key_turn(armature, bone, [Quaternion((0, sign, 0), np.radians(bend))] * frames)
    sinew.setup(armature)
    return armature


def middle_bend(armature, side=".L"):
    """(frames,): degrees at the second joint of the middle finger, as baked."""
    line = joints(armature.sinew.physics_rig, [f"middle{joint}{side}" for joint in "123"])
    first, second = np.diff(line, axis=1).swapaxes(0, 1)
    return np.degrees(
        np.arctan2(np.linalg.norm(np.cross(first, second), axis=1), (first * second).sum(1))
    )


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_limp_characters_fists_relax_unless_it_is_switched_off(scene, is_mirrored):
    armature, scene.use_gravity = posed(24, 80), False
    armature.scale.x = -1 if is_mirrored else 1
    shots.go_limp(armature, 5)
    sinew.bake()
    for side in (".L", ".R"):
        bends = middle_bend(armature, side)
        assert (bends[2], bends[-1]) == pytest.approx((80, 32), abs=0.5)
        assert np.abs(np.diff(bends)).max() < 8
        knuckle, end = joints(armature.sinew.physics_rig, ["middle1" + side, "middle3" + side])[-1]
        assert end[2] < knuckle[2] - 0.02  # toward the palm
    armature.sinew.hands = False
    sinew.bake()
    assert middle_bend(armature) == pytest.approx(80, abs=0.1)


@pytest.mark.parametrize(("thick", "least", "most"), [(0.03, 60, 86), (0.3, 10, 20)])
def test_fingers_close_round_what_they_hold_and_open_again(scene, thick, least, most):
    armature = posed(24, 0)
    bar = shots.box((0.78 - thick / 2, -0.4, 1.41 - thick), (0.78 + thick / 2, 0.4, 1.41))
    sinew.add_hold(armature, "hand.L", bar, first=8, last=16)
    sinew.bake()
    bends = middle_bend(armature)
    assert least < bends[14] < most and max(bends[0], bends[-1]) < 0.1
    assert middle_bend(armature, ".R").max() < 0.1


def pressing(lift):
    """A table rises to `lift` above the underside of its left hand."""
    armature = posed(20, 12)
    table = shots.box((0.77, -0.3, 1.0), (1.2, 0.3, 1.3))
    lowest = skin(armature, [1])[0]
    rise = lowest[lowest[:, 0] > 0.77, 2].min() - 1.3 + lift
    shots.key(
        table,
        "location",
        {1: table.location[:], 10: (*table.location[:2], table.location.z + rise)},
    )
    sinew.bake()
    return armature, 1.3 + rise


def test_fingers_lie_flat_on_what_the_hand_presses(scene):
    armature, top = pressing(0.08)
    assert middle_bend(armature)[-1] < 1
    points = skin(armature.sinew.physics_rig, [20])[0]
    assert points[points[:, 0] > 0.78, 2].min() > top - 0.004


def test_a_hand_that_is_left_as_animated_keeps_its_fingers(scene):
    armature, _ = pressing(-0.002)
    assert gap(skin(armature.sinew.physics_rig), skin(armature)) < 0.002


@pytest.mark.slow
def test_opening_fingers_stay_out_of_the_floor(scene):
    armature = posed(60, 80)
    shots.floor()
    shots.go_limp(armature, 2)
    sinew.bake()
    assert middle_bend(armature)[-1] < 35
    assert skin(armature.sinew.physics_rig)[..., 2].min() > -0.01
