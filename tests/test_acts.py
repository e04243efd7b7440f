"""Acts, measured on the baked rig."""

import bpy
import creatures
import numpy as np
import pytest
import shots
from shots import baked, play
from sidebar import activate, says, sidebar

import sinew
from sinew.addon.workspace import cues

slow = pytest.mark.slow


def actor(frames, action="stand", **options):
    armature = shots.person(frames, action, **options)
    own = armature.sinew
    own.reflexes, own.knock_down, own.knock_down_speed, own.down_time = True, True, 0, 0.5
    shots.floor()
    return armature


def turn(played, bone="head"):
    """(frames,): degrees to the left, since the first frame."""
    own = played.matrices[:, played.names.index(bone), :3, :3]
    turns = own @ np.linalg.inv(own[0])
    return np.degrees(np.arctan2(turns[:, 1, 0], turns[:, 0, 0]))


def test_look_turns_the_head_by_its_amount_and_then_is_as_animated(solver):
    armature = actor(75)
    act = sinew.add_act(armature, "LOOK", 3, 40, target=shots.empty(at=(3, -3, 1.65)))
    shots.key(act, "sinew.act.amount", {20: 1, 21: 0.5})
    result = baked(armature)
    assert turn(result)[[1, 19, 39]] == pytest.approx((0, 45, 22), abs=5)
    assert 5 < turn(result, "chest")[19] < 25
    assert result.apart(play(armature), "foot.L", "foot.R").max() < 0.01
    assert result.apart(play(armature))[-1] < 0.01


@slow
def test_look_follows_a_prop_as_it_falls(scene):
    armature = actor(40)
    crate = shots.box((-0.1, -2.1, 2.5), (0.1, -1.9, 2.7), is_prop=True)
    sinew.add_act(armature, "LOOK", 1, target=crate)
    nods = baked(armature).axis("head")[:, 1]
    assert nods[8] > nods[0] + 0.1 and nods[-1] < nods[0] - 0.4


@slow
def test_time_scale_slows_an_act_and_keeps_its_frames(scene):
    armature = actor(40)
    act = sinew.add_act(armature, "LOOK", 1, target=shots.empty(at=(3, -3, 1.65)))
    shots.key(act, "sinew.act.amount", {20: 0, 21: 1})
    quick = turn(baked(armature))
    scene.sinew.time_scale = 0.5
    slowed = turn(baked(armature))
    assert abs(slowed[:19]).max() < 0.5
    assert slowed[31] == pytest.approx(quick[25], abs=4) and quick[31] > slowed[31] + 5


def test_reach_lays_the_nearer_hand_on_a_thing(scene):
    armature = actor(30)
    thing = shots.box((-0.5, -0.7, 1.1), (-0.1, -0.5, 1.5), is_collider=False)
    sinew.add_act(armature, "REACH", 2, target=thing)
    result = baked(armature)
    assert result.head("hand.R")[-1, 1] == pytest.approx(-0.45, abs=0.06)
    assert result.apart(play(armature), "hand.L")[-1] < 0.15


@slow
def test_guard_raises_both_hands_and_curls_it_up_on_the_ground(scene):
    armature = actor(110)
    sinew.add_act(armature, "GUARD", 2)
    sinew.add_act(armature, "FALL", 25).rotation_euler = (-np.pi / 2, 0, 0)
    result = baked(armature)
    for hand in ("hand.L", "hand.R"):
        assert (
            np.linalg.norm(result.head(hand) - result.head("head"), axis=1)[[22, -1]].max() < 0.35
        )
    assert result.head("hips")[-1, 2] < 0.3
    assert np.linalg.norm(result.head("shin.L") - result.head("chest"), axis=1)[-1] < 0.55


@pytest.mark.parametrize(
    "bone", ["spine", *(pytest.param(b, marks=slow) for b in ("head", "forearm.R"))]
)
def test_clutch_brings_a_hand_to_the_part(scene, bone):
    armature = actor(30)
    sinew.add_act(armature, "CLUTCH", 2, bone=bone)
    result = baked(armature)
    place = result.head(bone)[-1] + 0.12 * result.axis(bone)[-1]
    palms = [result.head(hand) + 0.09 * result.axis(hand) for hand in ("hand.L", "hand.R")]
    assert np.linalg.norm(np.array(palms)[:, -1] - place, axis=1).min() < 0.18


@slow
@pytest.mark.parametrize("manner", ["TRIPPED", "FAINTING", "DEAD"])
@pytest.mark.parametrize("way", [(0, -1), (0, 1), (1, 0)])
def test_it_falls_the_way_that_it_is_told_and_only_the_tripped_get_up(scene, manner, way):
    armature = actor(100 if way == (0, -1) else 50)
    act = sinew.add_act(armature, "FALL", 5, target=shots.empty(at=(*way, 0)))
    act.sinew.act.manner = manner
    result = baked(armature)
    assert result.apart(play(armature))[:5].max() < 0.002
    assert result.head("head")[49, :2] @ way > 0.5 and result.head("hips")[49, 2] < 0.4
    if way == (0, -1):
        assert (result.head("head")[-1, 2] > 0.4) == (manner == "TRIPPED")


@slow
@pytest.mark.parametrize("action", ["stand", "walk"])
def test_collapse_kneels_lies_and_gets_up_only_when_told(scene, action):
    armature = actor(190, action)
    sinew.add_act(armature, "COLLAPSE", 5, 95)
    shots.key(armature, "sinew.get_up_now", {125: 0, 126: 1})
    result = baked(armature)
    hips, knee = result.head("hips")[:, 2], result.head("shin.L")[:, 2]
    assert ((knee < 0.13) & (hips > 0.4))[:95].sum() > 10
    assert hips[105:124].max() < 0.3 and result.head("head")[-1, 2] > 0.5


@slow
def test_writhe_differs_by_seed_and_ends_with_the_act(scene):
    armature = actor(190)
    armature.sinew.down_time = 0
    sinew.add_act(armature, "WRITHE", 2, 110)
    first = baked(armature)
    armature.sinew.seed = 1
    speeds = np.linalg.norm(np.diff(first.heads, axis=0), axis=-1).mean(1) * 30
    assert 0.1 < speeds[60:110].mean() < 0.9 and speeds[-1] < 0.02
    assert baked(armature).apart(first)[60:110].mean() > 0.15


@slow
@pytest.mark.parametrize("is_a_wound", [False, True])
def test_limp_spends_less_time_on_the_sore_leg(scene, is_a_wound):
    armature = actor(170, "walk")
    if is_a_wound:
        sinew.add_hit(armature, "thigh.R", 2, speed=0.5).sinew.hit.wound = 1
    else:
        sinew.add_act(armature, "LIMP", 1, bone="foot.R")
    result = baked(armature)
    moves = [np.diff(result.head(f"toe.{side}")[80:], axis=0) for side in "RL"]
    sore, sound = ((np.linalg.norm(own, axis=1) < 0.01).sum() for own in moves)
    assert sore < 0.85 * sound


@slow
def test_dazed_steps_about_its_place_even_without_reflexes(scene):
    armature = actor(130)
    armature.sinew.reflexes = False
    sinew.add_act(armature, "DAZED", 2)
    result = baked(armature)
    assert 0.15 < result.apart(play(armature), "foot.L", "foot.R").max() < 1.2
    assert result.head("hips")[:, 2].min() > 0.75


def test_a_hound_looks_and_says_what_does_not_suit_it(scene):
    scene.frame_end = 20
    hound = creatures.hound()
    sinew.setup(hound, reflexes=False)
    for kind, why in (("CLUTCH", "no arms"), ("GUARD", "no arms"), ("LIMP", "two legs")):
        with pytest.raises(sinew.SinewError, match=f"does not suit.*{why}"):
            sinew.add_act(hound, kind, 2)
    assert not cues.in_order(scene)
    act = sinew.add_act(hound, "LOOK", 2, target=shots.empty(at=(9, -9, 0.6)))
    assert turn(baked(hound))[-1] - turn(play(hound))[-1] > 25
    act.sinew.act.kind = "REACH"
    with pytest.raises(sinew.SinewError, match="does not suit"):
        sinew.bake()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("DANCE", 1), "no act"),
        (("LOOK", 9, 4), "before it begins"),
        (("LOOK", float("nan")), "whole frame"),
        (("LOOK", 1, None, "Cube"), "Give it an object"),
        (("CLUTCH", 1, None, None, "tummy"), "no bone"),
        (("LIMP", 1, None, None, "head"), "bone of a leg"),
    ],
)
def test_a_bad_act_says_why_and_leaves_nothing(scene, arguments, message):
    armature, before = shots.person(5), len(bpy.data.objects)
    with pytest.raises(sinew.SinewError, match=message):
        sinew.add_act(armature, *arguments)
    assert len(bpy.data.objects) == before


def test_the_button_takes_the_selection_and_the_list_shows_the_act(scene):
    armature, thing = shots.person(12), shots.empty(at=(2, -1, 1))
    scene.frame_set(3)
    activate(armature)
    thing.select_set(True)
    bpy.ops.sinew.add_act(kind="LOOK")
    (act,) = cues.in_order(scene)
    assert (act.sinew.act.target, act.sinew.act.first) == (thing, 3)
    assert any(says(panel, "Until") for panel in sidebar().values())
    sinew.bake()
    assert not any(says(panel, "Out of date") for panel in sidebar().values())
    thing.location.x = -2
    bpy.context.view_layer.update()
    assert any(says(panel, "Out of date") for panel in sidebar().values())
    activate(act)
    bpy.ops.sinew.remove_act()
    assert not cues.in_order(scene)


def test_a_take_brings_its_acts_back_and_clear_removes_them(scene):
    armature = shots.person(8)
    act = sinew.add_act(armature, "LOOK", 2, 6, target=(thing := shots.empty(at=(2, -1, 1))))
    act.sinew.act.amount = 0.5
    sinew.bake()
    sinew.keep_take(armature, "Glance")
    bpy.data.objects.remove(act)
    sinew.restore_take(armature, "Glance")
    own = cues.in_order(scene)[0].sinew.act
    assert (own.kind, own.last, own.amount, own.target) == ("LOOK", 6, 0.5, thing)
    sinew.clear(armature)
    assert not cues.in_order(scene)
