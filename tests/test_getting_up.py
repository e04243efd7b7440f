"""A floored character gets up on its own hands and feet. Measured on the baked skin."""

from dataclasses import replace

import creatures
import lookalikes
import numpy as np
import playback
import pytest
from mathutils import Vector
from rigging import carry, part
from shots import box, floor, key, knee_bends, person, play, sheet
from test_files import read_back

import sinew
from sinew.addon import demos
from sinew.addon.demos.posing import animate, turn
from sinew.addon.ragdoll.behaviours import get_up
from sinew.addon.ragdoll.maths.easing import ease
from sinew.addon.ragdoll.maths.keys import through_keys
from sinew.addon.ragdoll.maths.pose import Pose
from sinew.addon.ragdoll.planning import getting_up
from sinew.addon.ragdoll.planning.getting_up import plan_get_up
from sinew.addon.scene import cast
from sinew.addon.scene.curves import assign

BACK, FACE, SIDE = (0, 1, 0), (0, -1, 0), (1, 0, 0)  # blows, by how they leave it lying
UP = 55  # the row on which its strength returns


def floored(figure, way, seconds=0.0, bone="chest", speed=6.0):
    sinew.setup(figure, reflexes=True, falls=False)
    own = figure.sinew
    own.knock_down, own.knock_down_speed, own.down_time = True, 0.3, (UP - 3) / 30
    own.get_up_time = seconds
    sinew.add_hit(figure, bone, 4, way, speed)
    return figure


def risen(figure):
    """Bakes, and returns the skin (frames, points, 3)."""
    sinew.bake()
    return playback.skin(cast.physics_rig(figure))


def skid(skin, heights=None):
    """Metres that the stillest of the points on the ground slides, in all."""
    touches = (skin[..., 2] if heights is None else heights) < 0.02
    moves = np.linalg.norm(np.diff(skin[..., :2], axis=0), axis=-1)
    stillest = np.where(touches[1:] & touches[:-1], moves, np.inf).min(1)
    return stillest[np.isfinite(stillest)].sum()


def assert_rises(skin, heights=None):
    heights = skin[..., 2] if heights is None else heights
    assert heights[UP].mean() < 0.5 * heights[0].mean()
    assert heights[-1].mean() == pytest.approx(heights[0].mean(), rel=0.05)
    assert heights[UP:].min() > -0.02
    assert heights[UP:].min(1).max() < 0.025
    assert skid(skin[UP:], heights[UP:]) < 0.13


def away_from_first_pose(skin):
    """How far any point ends from where it began, once the whole is shifted back."""
    moves = skin[-1] - skin[0]
    return np.linalg.norm(moves - moves.mean(0), axis=1).max()


def test_it_is_on_its_feet_in_the_time_that_is_set(solver):
    floor()
    skin = risen(floored(person(130), FACE, 2.0))
    assert_rises(skin)
    heights = skin[..., 2].mean(1) / skin[0, :, 2].mean()
    assert 1.4 < (np.argmax(heights[UP:] > 0.93)) / 30 < 2.2
    assert away_from_first_pose(skin) < 0.02


@pytest.mark.slow
def test_the_demo_gets_both_up_and_turns_them_back(scene):
    assert not demos.build("get_up", scene).warnings
    for name in ("Careful", "Brisk"):
        played = play(cast.physics_rig(scene.objects[name]), skin=True)
        assert_rises(played.skin[15:])
        assert away_from_first_pose(played.skin) < 0.06  # it sways
        assert -5 < knee_bends(played)[70:].min() < knee_bends(played)[70:].max() < 150


@pytest.mark.slow
def test_the_moment_can_be_keyed_and_the_result_is_applied_and_exported(scene, tmp_path):
    floor()
    figure = floored(person(135), SIDE, 2.0)
    figure.sinew.down_time, figure.sinew.turn_back = 0, False
    key(figure, "sinew.get_up_now", {1: 0, UP + 1: 1}, "CONSTANT")
    skin = risen(figure)
    assert_rises(skin)
    assert skin[UP + 2, :, 2].mean() < skin[UP - 10, :, 2].mean() + 0.005
    assert away_from_first_pose(skin) > 0.3  # it faces the way that it came up

    bones = figure.pose.bones.keys()
    joints = playback.joints(cast.physics_rig(figure), bones)
    sinew.export(figure, tmp_path / "up.glb")
    sinew.apply(figure)
    assert playback.gap(playback.joints(figure, bones), joints) < 0.002
    assert playback.gap(playback.joints(read_back(tmp_path / "up.glb"), bones), joints) < 0.002


@pytest.mark.slow
def test_it_gets_up_on_a_prop(scene):
    floor(-0.4)
    box((-3, -3, -0.4), (3, 3, 0), is_prop=True, mass=2000)
    assert_rises(risen(floored(person(135), FACE, 2.0)))


@pytest.mark.slow
def test_a_new_blow_floors_it_again(scene):
    floor()
    figure = floored(person(260), FACE, 2.0)
    sinew.add_hit(figure, "chest", UP + 40, SIDE, 6.0)
    heights = risen(figure)[..., 2].mean(1)
    assert heights[UP + 39] > 0.35 * heights[0]
    assert heights[UP + 40 : UP + 90].min() < 0.3 * heights[0]  # it may still be rolling over
    assert heights[-1] == pytest.approx(heights[0], abs=0.01)


@pytest.mark.slow
def test_it_rolls_away_from_a_wall(scene):
    floor()
    box((-1, -5, 0), (-0.6, 5, 3))
    skin = risen(floored(person(130), BACK, 2.0))
    assert_rises(skin)
    assert skin[UP + 20 :, :, 0].min() > -0.595


@pytest.mark.slow
def test_it_gets_up_on_a_slope(scene):
    slope = 0.27
    sheet([(-8, -8 * slope), (8, 8 * slope)], half_width=8)
    skin = risen(floored(person(160), FACE, 2.5, speed=4.0))
    assert_rises(skin, (skin[..., 2] - slope * skin[..., 1]) / np.hypot(1, slope))


@pytest.mark.slow
@pytest.mark.parametrize(("creature", "way"), [("hound", SIDE), ("toddler", BACK)])
def test_other_builds_get_up(scene, creature, way):
    figure = getattr(creatures, creature)()
    scene.frame_end = 180
    floor()
    assert_rises(risen(floored(figure, way, 2.5, speed=9.0)))


def at_rest(figure):
    figure.animation_data_clear()
    for bone in figure.pose.bones:
        bone.matrix_basis.identity()
    return figure


@pytest.mark.slow
def test_its_chest_does_not_float_while_it_places_its_hands(scene):
    scene.frame_end = UP + 45
    floor()
    skin = risen(floored(at_rest(lookalikes.unreal()), FACE, speed=8.0))[UP:]
    foremost_support = np.where(skin[..., 2] < 0.035, skin[..., 1], np.inf).min(1)
    assert (foremost_support < skin[..., 1].mean(1) + 0.1).all()
    assert skin[-1, :, 2].mean() > 1.5 * skin[..., 2].mean(1).min()


@pytest.mark.slow
def test_a_stout_body_finds_the_ground_on_which_it_lies(scene):
    scene.frame_end = UP + 150
    floor(-0.18)
    parts = {
        role: part(bone.parent, bone.head, bone.tail, 0.2)
        for role, bone in lookalikes.anatomy().items()
    }
    floored(at_rest(lookalikes.character("Stout", parts)), BACK, 2.0, speed=8.0)
    report = sinew.bake()
    assert "got_up" in [moment.kind for moment in report.story]
    assert "Finds no ground" not in str(report)


def test_a_curve_meets_its_keys_and_never_overshoots():
    times, values = np.array([0, 0.1, 1, 1.2, 3]), np.array([0, 5, 6, 6, -1.0])
    assert through_keys(times, values, times) == pytest.approx(values)
    curve = through_keys(times, values, np.linspace(-1, 4, 500))
    assert (curve.min(), curve.max()) == pytest.approx((-1, 6))


def plank(figure, pitch):
    """An action in which it tips upright on its feet, stiff as a board, from `pitch` degrees."""

    def strike(pose, time):
        tipped = turn(pitch * (1 - ease(time)), yaw=70)
        pose.orient("hips", tipped)
        hips = pose.bones["hips"].head_local
        pose.shift = tipped @ hips - hips + Vector((3, 0, 0.07 * (1 - ease(time))))

    own = figure.animation_data.action
    assign(figure, None)
    animate(figure, 31, strike)
    action = figure.animation_data.action
    assign(figure, own)
    return action


@pytest.mark.slow
@pytest.mark.parametrize(("way", "pitches"), [(BACK, (90, -90)), (FACE, (-90,))])
def test_it_takes_the_action_that_starts_as_it_lies(scene, way, pitches):
    floor()
    figure = floored(person(190), way)
    for pitch in pitches:
        figure.sinew.get_up_actions.add().action = plank(figure, pitch)
    skin = risen(figure)
    assert_rises(skin)
    assert away_from_first_pose(skin) < 0.02
    played = play(cast.physics_rig(figure))
    half_up = UP + np.argmax(played.head("head")[UP:, 2] > 0.9)
    has_fitting_action = len(pitches) == 2
    assert (knee_bends(played)[half_up].max() < 30) == has_fitting_action


def laid(way, height, name="Mannequin", yaw=0.0, gets_up=True):
    """It starts limp, lying over the origin at `height`. Its animation stands far off."""
    figure, sign = person(UP + 170, name=name), 1 if way == FACE else -1
    sinew.setup(figure, reflexes=True, falls=False)
    place = (-sign * 0.9 * np.sin(yaw), sign * 0.9 * np.cos(yaw), height + 0.17)
    key(figure, "rotation_euler", {1: (sign * np.pi / 2, 0, yaw), 20: (0, 0, 0)}, "CONSTANT")
    key(figure, "location", {1: place, 20: (0, 4, 0)}, "CONSTANT")
    key(figure, "sinew.strength", {1: 0, UP: 1 * gets_up}, "CONSTANT")
    return figure


def assert_stands_on_the_floor(skin):
    assert skin[-1, :, 2].min() == pytest.approx(0, abs=0.01) and skin[-1, :, 2].max() > 1.7
    assert np.abs(np.diff(skin[UP:].mean(1), 2, axis=0)).max() * 30**2 < 15


@pytest.mark.slow
@pytest.mark.parametrize(("way", "height"), [(BACK, 0.5), (FACE, 0.75)])
def test_it_climbs_down_from_furniture(scene, way, height):
    floor()
    half = np.array([0.5, 1.0, height / 2])
    box((-0.5, -1, 0), (0.5, 1, height))
    skin = risen(laid(way, height))
    assert_stands_on_the_floor(skin)
    beyond = np.abs(skin[UP:] - [0, 0, height / 2]) - half
    gaps = np.linalg.norm(beyond.clip(0), axis=-1) + beyond.max(-1).clip(None, 0)
    nearest = np.minimum(gaps, skin[UP:, :, 2]).min(1)
    assert -0.02 < nearest.min() < nearest.max() < 0.03  # it is never in the air, nor in the box


@pytest.mark.slow
def test_it_slides_off_another_body(scene):
    floor()
    under = laid(FACE, 0, "Under", yaw=1.3, gets_up=False)
    skin = risen(laid(BACK, 0.25))
    assert_stands_on_the_floor(skin)
    assert skin[UP:, :, 2].min(1).max() < 0.03
    left = playback.skin(cast.physics_rig(under))
    assert np.abs(left[-1].mean(0) - left[UP].mean(0)).max() < 0.15


@pytest.mark.slow
def test_the_seed_chooses_among_the_ways(scene, monkeypatch):
    floor()
    floored(person(UP + 5), FACE)
    asked = []
    monkeypatch.setattr(get_up, "plan_get_up", lambda *given: asked.append(given))
    sinew.bake()
    character, *rest = asked[0]
    plans = [plan_get_up(replace(character, seed=seed), *rest) for seed in (0, 0, 1, 2, 3, 4)]
    assert np.array_equal(plans[0].clip.motion.position, plans[1].clip.motion.position)
    assert len({plan.route for plan in plans}) > 1
    assert len({(plan.route, len(plan.clip)) for plan in plans}) > 3


@pytest.mark.slow
def test_it_steps_into_a_run_on_the_spot_without_leaving_the_ground(scene, monkeypatch):
    floor()
    floored(person(UP + 200, "run", in_place=True), BACK)
    plans = []

    def planned(*given):
        plans.append(plan_get_up(*given))
        return plans[-1]

    monkeypatch.setattr(get_up, "plan_get_up", planned)
    sinew.bake()
    clip = plans[0].clip
    before_the_run = clip.motion[clip.rows == clip.rows[0]]
    assert clip.character.heights(before_the_run).min((1, 2)).max() < 0.025


@pytest.mark.slow
def test_a_plan_that_does_not_fit_is_not_played(scene, monkeypatch):
    def floating(*given):
        for motion in grounded(*given):
            yield Pose(motion.position + np.array([0, 0, 0.2]), motion.rotation)

    floor()
    figure, grounded = floored(person(UP + 12), FACE), getting_up.grounded
    monkeypatch.setattr(getting_up, "grounded", floating)
    assert risen(figure)[-1, :, 2].max() < 0.4


@pytest.mark.slow
def test_a_spear_does_not_hobble_it(scene):
    scene.frame_end = UP + 150
    floor()
    figure = at_rest(lookalikes.humanoid())
    carry(figure, "hand.R", "Spear", part(None, (-0.78, 0.7, 1.42), (-0.78, -1.1, 1.42), 0.018))
    skin = risen(floored(figure, BACK, 3.0, speed=8.0))
    assert_rises(skin)


@pytest.mark.slow
def test_a_level_back_stays_level(scene):
    scene.frame_end = UP + 90
    floor()
    figure = floored(creatures.raptor(), SIDE, speed=8.0)
    assert_rises(risen(figure))
    played = play(cast.physics_rig(figure))
    back = (played.head("neck") - played.head("hips"))[UP + 20 :]
    assert np.abs(back[:, 2] / np.linalg.norm(back, axis=1)).max() < 0.45


@pytest.mark.slow
def test_on_a_moving_deck_it_stays_where_it_stood_up(scene):
    frames = UP + 110
    key(floor(), "location", {1: (0, 0, -0.25), frames + 1: (0.1 * frames, 0, -0.25)})
    skin = risen(floored(person(frames), FACE, 2.0)) - np.outer(range(frames), (0.1, 0, 0))[:, None]
    assert skin[-1, :, 2].max() > 1.7
    assert skid(skin[UP + 40 :]) < 0.04
