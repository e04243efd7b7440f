"""Reflexes on the baked skin. `test_each_behaviour.py` has what they ask of a solver."""

import creatures
import numpy as np
import pytest
import rigging
import shots
from shots import baked, floor, key, person, play

import sinew
from sinew.addon.demos import motion


def living(frames, action="stand", **settings):
    armature = person(frames, action)
    floor()
    for name, value in {"reflexes": True, **settings}.items():
        setattr(armature.sinew, name, value)
    return armature


def skid(skin, since=0):
    """Metres that the stillest point on the floor slides, summed over the frames."""
    is_down = skin[since:, :, 2] < 0.008
    moves = np.linalg.norm(np.diff(skin[since:, :, :2], axis=0), axis=-1)
    stillest = np.where(is_down[1:] & is_down[:-1], moves, np.inf).min(1)
    return stillest[np.isfinite(stillest)].sum()


def told(report):
    return [note.text.split()[0] for note in report.notes]


@pytest.mark.parametrize("fps", [24, pytest.param(60, marks=pytest.mark.slow)])
def test_the_default_hit_makes_it_step_without_a_skid(solver, scene, fps):
    scene.render.fps = fps
    armature = living(round(1.3 * fps))
    sinew.add_hit(armature, "chest", 3, (0, 1, 0))
    result = baked(armature, skin=True)
    assert 0.4 < result.head("foot.L")[-1, 1] - result.head("foot.L")[0, 1] < 0.9
    assert result.head("head")[-1, 2] > 1.45
    assert skid(result.skin) < 0.03 and result.skin[..., 2].min() > -0.01


def test_reflexes_are_on_from_the_keyed_frame(scene):
    armature = person(70)
    floor()
    assert not armature.sinew.reflexes
    key(armature, "sinew.reflexes", {1: 0, 35: 1}, "CONSTANT")
    for frame in (3, 40):
        sinew.add_hit(armature, "chest", frame, (0, 1, 0))
    moved = baked(armature).apart(play(armature), "foot.L", "foot.R")
    assert moved[:39].max() < 0.01 and moved[-1] > 0.2


@pytest.mark.slow
def test_a_slow_collider_walks_it_along(solver):
    armature = living(60)
    key(
        shots.box((-1, -0.5, 0.9), (1, -0.2, 1.5)),
        "location",
        {1: (0, -0.35, 1.2), 60: (0, 0.65, 1.2)},
    )
    result = baked(armature, skin=True)
    assert result.head("foot.L")[-1, 1] > 0.6
    assert skid(result.skin) < 0.08


@pytest.mark.slow
def test_a_thrown_prop_pushes_it_by_its_momentum(scene):
    armature, given = living(45), []
    ball = shots.box((-0.12, -1.12, 1.28), (0.12, -0.88, 1.52), is_prop=True)
    key(ball, "location", {1: (0, -1, 1.4), 7: (0, 0.6, 1.4)})
    for ball.sinew.mass in (1, 10):
        given.append(baked(armature).apart(play(armature), "hips").max())
    assert 0.005 < given[0] < 0.06 and given[1] > 0.25


@pytest.mark.slow
@pytest.mark.parametrize("creature", ["toddler", "faun", "hound"])
def test_any_walker_stops_at_a_wall(scene, creature):
    scene.frame_end = 100
    armature = getattr(creatures, creature)()
    sinew.setup(armature, reflexes=True, falls=False)
    floor()
    face = play(armature, skin=True).skin[15, :, 1].min()
    shots.wall(face)
    assert "Stops" in told(sinew.bake())
    skin = play(armature.sinew.physics_rig, skin=True).skin
    assert skin[..., 1].min() > face - 0.01
    assert np.abs(skin[-10:] - skin[-1]).max() < 0.003 and abs(skin[-1, :, 2].min()) < 0.01


@pytest.mark.slow
def test_a_walker_stops_when_its_spear_meets_a_wall_and_waits_there(scene):
    armature = living(120, "walk", awareness=False)
    rigging.carry(armature, "chest", "Spear", rigging.part(None, (0, 0, 1.2), (0, -1.5, 1.2), 0.02))
    shots.wall(-2.2)
    assert told(sinew.bake()).count("Stops") == 1
    assert play(armature.sinew.physics_rig).head("hips")[:, 1].min() > -0.9


def test_it_waits_in_its_idle_action_and_sets_off_without_a_skid(solver):
    armature = living(100)
    motion.stand(armature, 60, sway=4)
    armature.sinew.idle_action, armature.animation_data.action = (
        armature.animation_data.action,
        None,
    )
    motion.walk(armature, 100)
    key(shots.wall(-0.8), "location", {60: (0, -1.05, 1.5), 61: (0, -1.05, 9)}, "CONSTANT")
    assert told(sinew.bake())[0] == "Stops"
    result = play(armature.sinew.physics_rig, skin=True)
    assert np.ptp(result.head("hips")[42:60, 0]) > 0.005  # it sways, as its idle does
    assert result.head("hips")[-1, 1] < -1.3
    assert skid(result.skin, since=55) < skid(play(armature, skin=True).skin, since=55) + 0.04


@pytest.mark.parametrize(("action", "falls"), [("walk", False), ("run", True)])
def test_a_wall_floors_only_a_runner(scene, action, falls):
    armature = living(55, action, knock_down=True, awareness=False)
    shots.wall(-1)
    assert (baked(armature).head("hips")[-1, 2] < 0.5) == falls


def test_a_reflex_that_does_not_suit_a_body_is_named(scene):
    shots.rod(5).sinew.reflexes = True
    notes = " ".join(note.text for note in sinew.bake().notes)
    assert all(name in notes for name in ("Balance", "Halt", "Rod")) and "Flinch" not in notes


def test_a_preset_carries_them(scene, tmp_path):
    sinew.save_preset(living(5, clumsiness=0.75, halt=False), tmp_path / "set.json")
    other = person(5, name="Other")
    sinew.load_preset(other, tmp_path / "set.json")
    assert (other.sinew.reflexes, other.sinew.clumsiness, other.sinew.halt) == (True, 0.75, False)


@pytest.mark.slow
@pytest.mark.parametrize(("knock_down", "speed"), [(True, 8), (True, 10), (False, 9)])
def test_shoved_into_a_crate_it_falls_over_it_or_stops_and_ends_on_its_feet(
    scene, knock_down, speed
):
    frames = 270 if knock_down else 80
    armature = living(frames, "stand", knock_down=knock_down, knock_down_speed=2.5, down_time=1.5)
    shots.box((-1, -1, 0), (1, -0.6, 0.4), "Crate")
    sinew.add_hit(armature, "chest", 5, (0, -1, 0), speed)
    story = sinew.bake().story
    assert any("Crate" in moment.text for moment in story)
    assert [moment.kind for moment in story].count("knocked_down") == knock_down
    result = play(armature.sinew.physics_rig, skin=True)
    assert abs(result.skin[-1, :, 2].min()) < 0.01 and result.head("head")[-1, 2] > 1.45
    assert result.head("hips")[:, 2].max() < result.head("hips")[0, 2] + 0.05
