"""What a character does to look after itself, beside the same shot with that switch off."""

import numpy as np
import pytest
import shots
from shots import baked, play
from test_acts import actor, turn

import sinew
from sinew.addon import demos
from sinew.addon.demos import ledge, wounded

pytestmark = pytest.mark.slow


def with_and_without(armature, switch):
    result = baked(armature)
    setattr(armature.sinew, switch, False)
    return result, baked(armature)


def hands(played):
    return np.array([played.head("hand.L"), played.head("hand.R")])


def test_steady_meets_a_wall_with_the_hands(scene):
    armature = actor(40)
    shots.wall(-0.8)
    sinew.add_hit(armature, "chest", 4, (0, -1, 0), 8)
    on, off = with_and_without(armature, "steady")
    assert ((hands(on)[..., 1] < -0.7) & (hands(on)[..., 2] > 1.1)).any(0).sum() > 9
    assert on.head("head")[:, 1].min() > off.head("head")[:, 1].min() + 0.04


def test_steady_puts_a_hand_on_a_person(scene):
    armature = actor(30)
    shots.person(30, name="Other", at=(0, -1.1, 0))
    sinew.add_hit(armature, "chest", 4, (0, -1, 0), 7)
    on, off = with_and_without(armature, "steady")
    assert (
        hands(on)[..., 1].min() < -0.85 and hands(on)[:, 18, 2].max() > hands(off)[:, 18, 2].max()
    )


def over_a_trapdoor(frames):
    armature = shots.person(frames)
    armature.sinew.reflexes = True
    shots.box((-2, -4, -0.3), (2, -0.35, 0), "Ledge")
    door = shots.box((-1, -0.34, -0.1), (1, 1, 0), "Door")
    shots.key(door, "location", {5: door.location[:], 20: np.add(door.location, (0, 0, -9))})
    return armature


def test_grab_hangs_from_a_ledge(solver):
    on, off = with_and_without(over_a_trapdoor(70), "grab")
    assert np.abs(hands(on)[:, -20:, 2]).min(0).max() < 0.15 and on.head("hips")[-1, 2] < -0.6
    assert off.head("hips")[-1, 2] < -5


@pytest.mark.parametrize("cause", ["sinew.grab", "sinew.strength", "a blow"])
def test_its_grip_is_broken_by(scene, cause):
    armature = over_a_trapdoor(90)
    if cause == "a blow":
        for frame in range(60, 64):
            sinew.add_hit(armature, "hips", frame, (0, 0, -1), 20)
    else:
        shots.key(armature, cause, {59: 1, 60: 0})
    hips = baked(armature).head("hips")[:, 2]
    assert hips[58] > -1.4 and hips[-1] < -3


def test_at_an_edge_it_teeters(scene):
    armature = shots.person(40)
    armature.sinew.reflexes = True
    shots.box((-2, -0.8, -0.3), (2, 2, 0))
    sinew.add_hit(armature, "chest", 4, (0, -1, 0), 5)
    on, off = with_and_without(armature, "grab")
    assert hands(on)[..., 2].max() > hands(off)[..., 2].max() + 0.2


@pytest.mark.parametrize("aside", [0, 1.5])
def test_awareness_guards_against_a_thrown_prop_unless_it_passes(scene, aside):
    armature = actor(24)
    ball = shots.box((-0.1,) * 3, (0.1,) * 3, is_prop=True, keeps_animation=True, free_from=3)
    shots.key(ball, "location", {1: (aside, -6, 1.3), 31: (aside, 3, 4.4)})
    result = baked(armature)
    assert (hands(result)[:, 18, 2].min() > 1.3) == (not aside)
    assert (result.apart(play(armature)).max() < 0.002) == bool(aside)


def test_awareness_glances_to_where_a_blow_came_from(scene):
    armature = actor(30)
    sinew.add_hit(armature, "chest", 3, (-1, 0, 0), 2)
    on, off = with_and_without(armature, "awareness")
    assert turn(on)[22] > turn(off)[22] + 30


@pytest.mark.parametrize("y", [-2.0, -2.25, -2.5])
def test_awareness_steps_over_one_who_lies(scene, y):
    armature, fallen = actor(90, "walk"), shots.person(90, name="Fallen", at=(-1.1, y, 0.14))
    fallen.rotation_euler, fallen.sinew.strength = (-np.pi / 2, 0, -np.pi / 2), 0
    assert "knocked_down" not in [moment.kind for moment in sinew.bake().story]
    lying = play(fallen.sinew.physics_rig).heads
    on, off = with_and_without(armature, "awareness")
    for bone in ("foot.L", "foot.R"):
        spans = on.head(bone)[:, None] - lying
        assert spans[np.linalg.norm(spans[..., :2], axis=-1) < 0.12, 2].min(initial=1) > 0.1
    assert on.head("hips")[-1, 1] < y - 0.5
    assert on.apart(off).max() > 0.1


def test_a_wounded_arm_is_held_in(scene):
    armature = actor(100, "walk")
    sinew.add_hit(armature, "forearm.L", 3, speed=2).sinew.hit.wound = 1
    result = baked(armature)
    swings = np.ptp((hands(result) - result.head("chest"))[0, 60:, 1])
    assert swings < 0.12 and result.head("hand.L")[60:, 2].min() > 0.95


def test_wounded_it_gets_up_more_slowly(scene):
    armature = actor(330)
    hit = sinew.add_hit(armature, "chest", 3, speed=16).sinew.hit
    frames = []
    for hit.wound in (0, 1):
        frames += [moment.frame for moment in sinew.bake().story if moment.kind == "got_up"]
    assert frames[1] > frames[0] + 45


def test_land_turns_it_feet_first(scene):
    armature = shots.person(45)
    armature.sinew.reflexes = armature.sinew.knock_down = True
    shots.box((-2, -0.2, -0.3), (2, 2, 0))
    shots.floor(-4)
    sinew.add_hit(armature, "chest", 2, (0, -1, 0), 12)
    uprights = []
    for result in with_and_without(armature, "land"):
        row = int((result.heads[..., 2].min(1) < -3.6).argmax())
        uprights.append(result.axis("spine")[row, 2])
    assert uprights[0] > 0.75 > uprights[1]


def test_the_demo_wounded(scene):
    assert not demos.build("wounded", scene).warnings
    guard, walker = (play(scene.objects[name].sinew.physics_rig) for name in ("Guard", "Walker"))
    row = wounded.COLLAPSE[0]
    assert np.linalg.norm(hands(guard)[:, row] - guard.head("spine")[row], axis=1).min() < 0.25
    assert guard.head("hips")[-1, 2] < 0.3 and walker.head("hips")[:, 2].min() > 0.7


def test_the_demo_ledge(scene):
    assert not demos.build("ledge", scene).warnings
    hanger, leaner = (play(scene.objects[name].sinew.physics_rig) for name in ("Hanger", "Leaner"))
    assert -1.4 < hanger.head("hips")[-1, 2] < -0.5
    assert hands(leaner)[..., 1].min() < ledge.WALL_Y + 0.1 and leaner.head("hips")[-1, 2] > 0.8
