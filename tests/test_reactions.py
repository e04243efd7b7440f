import bpy
import numpy as np
import pytest
from shots import baked, floor, jerks, key, person, play, wall

import sinew


def test_a_hit_gives_its_momentum(solver, scene):
    scene.use_gravity = False
    armature = person(20)
    armature.sinew.strength, armature.sinew.mass = 0, 70
    sinew.set_bones(armature, "hips", mass=14)
    sinew.add_hit(armature, "hips", 2, (1, 0, 0), speed=2)
    scene.frame_end = 90
    hips = baked(armature).head("hips")
    assert (hips[-1, 0] - hips[-31, 0]) == pytest.approx(14 * 2 / 70, rel=0.08)


def test_a_weakened_limb_flies_further(solver):
    armature = person(30)
    source, flown = play(armature), []
    hit = sinew.add_hit(armature, "forearm.L", 3, (1, 0, 0)).sinew.hit
    for hit.weaken in (0, 0.9):
        flown.append(baked(armature).apart(source, "hand.L").max())
    assert flown[1] > 1.5 * flown[0] > 0.015


@pytest.mark.parametrize(("speed", "falls"), [(2, False), (10, True)])
def test_only_a_hard_hit_knocks_down(solver, speed, falls):
    armature = person(60)
    floor()
    armature.sinew.knock_down = True
    sinew.add_hit(armature, "chest", 5, speed=speed)
    report = sinew.bake()
    assert (play(armature.sinew.physics_rig).head("head")[-1, 2] < 0.5) == falls
    assert [note.frame for note in report.notes] == [5] * falls


@pytest.mark.parametrize(("action", "falls"), [("walk", False), ("run", True)])
def test_only_running_into_a_wall_knocks_down(solver, action, falls):
    armature = person(75, action)
    floor()
    wall(-1.5)
    armature.sinew.knock_down, armature.sinew.knock_down_speed = True, 1.5
    assert (baked(armature).head("hips")[-1, 2] < 0.5) == falls


@pytest.mark.parametrize("in_place", [False, True])
def test_it_gets_up_smoothly(solver, in_place):
    armature = person(150, "walk")
    floor()
    source = play(armature)
    key(armature, "sinew.strength", {4: 1, 5: 0, 75: 0, 76: 1})
    armature.sinew.rejoin_in_place = in_place
    result = baked(armature, skin=True)
    behind = (result.head("hips") - source.head("hips")) * (1, 1, 0)
    shift = behind[-1] * in_place
    assert shift == pytest.approx(behind[75] * in_place, abs=0.1)
    assert result.head("hips")[70, 2] < 0.4
    assert np.abs(result.heads - source.heads - shift)[-20:].max() < 0.01
    assert jerks(result)[73:78].max() < 0.02
    assert jerks(result)[73:].max() < 2.5 * jerks(source).max()
    assert result.skin[20:, :, 2].min() > -0.02


@pytest.mark.parametrize("fall", [6, 18, 22])
def test_a_toe_that_trails_after_getting_up_steps_free(scene, fall):
    armature = person(150, "walk")
    floor()
    key(armature, "sinew.strength", {fall: 1, fall + 1: 0, 75: 0, 76: 1})
    assert baked(armature).apart(play(armature))[-20:].max() < 0.01


def test_a_knock_down_lasts_the_set_time(solver):
    armature = person(130)
    floor()
    source = play(armature)
    armature.sinew.knock_down, armature.sinew.down_time = True, 2
    sinew.add_hit(armature, "chest", 5, speed=10)
    result = baked(armature)
    assert result.head("head")[60, 2] < 0.5
    assert result.apart(source)[-10:].max() < 0.01


def test_feet_slide_only_when_not_planted(solver):
    armature = person(40)
    floor()
    source, slid = play(armature), []
    sinew.add_hit(armature, "hips", 5, (1, 0, 0), speed=6)
    for armature.sinew.plant_feet in (True, False):
        slid.append(baked(armature).apart(source, "foot.L", "foot.R").max())
    assert slid[0] < 0.01 < 0.03 < slid[1]


def test_a_hit_on_a_missing_bone_or_frame_is_named(scene):
    armature = person(20)
    hit = sinew.add_hit(armature, "head", 5).sinew.hit
    hit.frame = 500
    assert "500" in sinew.bake().warnings[0].text
    hit.frame, hit.bone = 5, "skull"
    with pytest.raises(sinew.SinewError, match=r'"Hit".*"skull"'):
        sinew.bake()


@pytest.mark.parametrize("rejoin_time", [0, pytest.param(0.2, marks=pytest.mark.slow)])
def test_its_own_getting_up_is_no_impact(scene, rejoin_time):
    armature = person(70)
    floor()
    own = armature.sinew
    own.knock_down, own.down_time, own.rejoin_time = True, 0.3, rejoin_time
    sinew.add_hit(armature, "chest", 3, speed=8)
    assert len(sinew.bake().notes) == 1
    result = play(own.physics_rig)
    assert np.linalg.norm(np.diff(result.heads, axis=0), axis=-1).max() * 30 < 10
    assert result.apart(play(armature))[-1] < 0.01


@pytest.mark.parametrize("reflexes", [False, True])
def test_a_force_field_knocks_down(scene, reflexes):
    armature = person(50)
    floor()
    armature.sinew.knock_down, armature.sinew.reflexes = True, reflexes
    bpy.ops.object.effector_add(type="FORCE", location=(0, -1, -2))
    key(bpy.context.object, "field.strength", {1: 0, 5: 400, 8: 0}, "CONSTANT")
    assert baked(armature).head("hips")[-1, 2] < 0.5
