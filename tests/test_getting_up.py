"""A floored character gets up on its own hands and feet. Measured on the baked skin."""

import creatures
import numpy as np
import playback
import pytest
from mathutils import Vector
from shots import box, floor, key, knee_bends, person, play, sheet

import sinew
from sinew.addon.demos.posing import animate, turn
from sinew.addon.ragdoll.maths.banded import Banded
from sinew.addon.ragdoll.maths.easing import ease
from sinew.addon.ragdoll.maths.keys import through_keys
from sinew.addon.scene import cast
from sinew.addon.scene.curves import assign

BACK, FACE, SIDE = (0, 1, 0), (0, -1, 0), (1, 0, 0)  # blows, by how they leave it lying
UP = 55  # the row on which its strength returns


def floored(figure, way, seconds=0.0, bone="chest", speed=6.0):
    sinew.setup(figure, reflexes=True)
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


def assert_rises(skin, heights=None, most_skid=0.13):
    heights = skin[..., 2] if heights is None else heights
    assert heights[UP].mean() < 0.5 * heights[0].mean()
    assert heights[-1].mean() == pytest.approx(heights[0].mean(), rel=0.05)
    assert heights[UP:].min() > -0.02
    assert heights[UP:].min(1).max() < 0.025
    assert skid(skin[UP:], heights[UP:]) < most_skid


def away_from_first_pose(skin):
    """How far any point ends from where it began, once the whole is shifted back."""
    moves = skin[-1] - skin[0]
    return np.linalg.norm(moves - moves.mean(0), axis=1).max()


def test_it_is_on_its_feet_in_the_time_that_is_set(solver):
    floor()
    skin = risen(floored(person(150), FACE, 2.0))
    assert_rises(skin)
    heights = skin[..., 2].mean(1) / skin[0, :, 2].mean()
    assert 1.4 < (np.argmax(heights[UP:] > 0.93)) / 30 < 2.2
    assert away_from_first_pose(skin) < 0.02


@pytest.mark.slow
@pytest.mark.parametrize("turn_back", [True, False])
def test_from_its_back_it_steps_round_if_asked_to(scene, turn_back):
    floor()
    figure = floored(person(200), BACK, 2.5)
    figure.sinew.turn_back = turn_back
    skin = risen(figure)
    assert_rises(skin)
    assert (away_from_first_pose(skin) < 0.02) == turn_back
    bends = knee_bends(play(cast.physics_rig(figure)))[UP:]
    assert bends.min() > -5
    assert bends.max() < 150


@pytest.mark.slow
def test_the_moment_can_be_keyed(scene):
    floor()
    figure = floored(person(140), FACE, 2.0)
    figure.sinew.down_time = 0
    key(figure, "sinew.get_up_now", {1: 0, UP + 1: 1}, "CONSTANT")
    skin = risen(figure)
    assert_rises(skin)
    assert skin[UP - 5 : UP + 1, :, 2].max() < 0.5


@pytest.mark.slow
def test_a_new_blow_floors_it_again(scene):
    floor()
    figure = floored(person(260), FACE, 2.0)
    sinew.add_hit(figure, "chest", UP + 40, SIDE, 6.0)
    heights = risen(figure)[..., 2].mean(1)
    assert heights[UP + 39] > 0.5 * heights[0]
    assert heights[UP + 85] < 0.35 * heights[0]
    assert heights[-1] == pytest.approx(heights[0], abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("side", [1, -1])
def test_it_keeps_clear_of_a_wall(scene, side):
    floor()
    box((min(0.6 * side, side), -5, 0), (max(0.6 * side, side), 5, 3))
    skin = risen(floored(person(200), BACK, 2.5))
    assert_rises(skin)
    assert (side * skin[UP + 20 :, :, 0]).max() < 0.595


@pytest.mark.slow
@pytest.mark.parametrize("slope", [0.27, -0.27])
def test_it_gets_up_on_a_slope(scene, slope):
    sheet([(-8, -8 * slope), (8, 8 * slope)], half_width=8)
    skin = risen(floored(person(190), FACE, 2.5, speed=4.0))
    assert_rises(skin, (skin[..., 2] - slope * skin[..., 1]) / np.hypot(1, slope), most_skid=0.2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("creature", "way"), [("hound", SIDE), ("toddler", BACK), ("toddler", FACE), ("faun", FACE)]
)
def test_other_builds_get_up(scene, creature, way):
    figure = getattr(creatures, creature)()
    scene.frame_end = 180
    floor()
    assert_rises(risen(floored(figure, way, 2.5, speed=9.0)))


def test_banded_least_squares_agree_with_dense_ones():
    random, rows, columns = np.random.default_rng(1), 6, 3
    track, errors = random.normal(size=(rows, columns)), random.normal(size=(rows - 1, 2))
    first, second = random.normal(size=(2, rows - 1, 2, columns))
    system = Banded(rows, columns)
    system.add_across(first, second, errors)
    for order in range(3):
        system.add_differences(order, np.full(columns, order + 1.0), track)

    def every_error(step):
        across = errors + (first @ step[:-1, :, None] + second @ step[1:, :, None])[..., 0]
        bends = ((order + 1) ** 0.5 * np.diff(track + step, order, axis=0) for order in range(3))
        return np.concatenate([across, *bends], axis=None)

    start = every_error(0 * track)
    slopes = [every_error(step) - start for step in np.eye(track.size).reshape(-1, *track.shape)]
    assert system.solve().ravel() == pytest.approx(
        np.linalg.lstsq(np.transpose(slopes), -start, None)[0]
    )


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
@pytest.mark.parametrize(("way", "pitches"), [(BACK, (90, -90)), (FACE, (-90, 90)), (BACK, (90,))])
def test_it_takes_the_action_that_starts_as_it_lies(scene, way, pitches):
    floor()
    figure = floored(person(230), way)
    for pitch in pitches:
        figure.sinew.get_up_actions.add().action = plank(figure, pitch)
    skin = risen(figure)
    assert_rises(skin, most_skid=0.3)
    assert away_from_first_pose(skin) < 0.02
    played = play(cast.physics_rig(figure))
    half_up = UP + np.argmax(played.head("head")[UP:, 2] > 0.9)
    has_fitting_action = len(pitches) == 2
    assert (knee_bends(played)[half_up].max() < 30) == has_fitting_action
