"""Fitting a motion to the ground. Nothing here is simulated."""

from dataclasses import replace

import bpy
import creatures
import numpy as np
import pytest
from shots import person
from test_ground_probe import box, collider

from sinew.addon.ragdoll.fitting.stances import outline, stances
from sinew.addon.ragdoll.geometry.ground import Ground
from sinew.addon.ragdoll.maths import rotation as rot
from sinew.addon.ragdoll.maths.pose import Pose
from sinew.addon.ragdoll.model.course import Clip, Course
from sinew.addon.ragdoll.planning.cast import on_its_ground
from sinew.addon.ragdoll.planning.courses import Fitter, level_course
from sinew.addon.ragdoll.planning.smoothing import arch, covering

FRAMES = np.arange(70)
FLOOR = box((0, 0, -1), (30, 30, 1))
STEP = box((0, -6, 0.1), (3, 4.8, 0.1))


@pytest.fixture(scope="module")
def shots(addon):
    builders = {
        "walk": lambda: person(70, "walk"),
        "stand": lambda: person(70),
        "on the spot": lambda: person(70, "walk", in_place=True),
        "hound": creatures.hound,
        "toddler": creatures.toddler,
    }
    read = {}
    for name, build in builders.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps, bpy.context.scene.frame_end = 30, 70
        read[name] = creatures.shot_of(build(), reflexes=True)[1]
    return read


def plane(x=0.0, y=0.0):
    """Through the origin, with these slopes."""
    corners = 20.0 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    return collider(np.column_stack([corners, corners @ (x, y)]), np.array([[0, 1, 2, 3]]))


def fitted(shot, *colliders, motion=None):
    character = shot.characters[0]
    character = replace(character, motion=motion or character.motion, keeps_timing=True)
    return on_its_ground(replace(shot, characters=(character,), colliders=colliders)).characters[0]


def gaps(character, motion, *colliders):
    """(frames, legs): from each foot's lowest point down to the ground."""
    feet = [outline(character, motion, leg.extremity) for leg in character.bodies.anatomy.legs]
    ground = [Ground(colliders).under(foot + 0.1 * rot.UP, FRAMES[:, None]) for foot in feet]
    lows = [(foot[..., 2] - spots.height).min(1) for foot, spots in zip(feet, ground, strict=True)]
    return np.stack(lows, 1)


def misfit(shot, motion, *colliders):
    """(frames, legs): how far each standing foot is from the height that it had on the floor."""
    flat = shot.characters[0]
    stands = stances(flat, flat.bodies.anatomy.legs, flat.motion, 30)
    assert stands.any(0).all()
    return np.abs(gaps(flat, motion, *colliders) - gaps(flat, flat.motion, FLOOR)) * stands


@pytest.mark.parametrize(
    ("name", "slopes"),
    [
        ("walk", (0.1, -0.25)),
        ("stand", (0.3, 0)),
        ("on the spot", (0, 0.25)),
        ("hound", (0.2, 0.2)),
        ("toddler", (0, -0.25)),
    ],
)
def test_standing_feet_lie_on_a_slope(shots, name, slopes):
    character = fitted(shots[name], ground := plane(*slopes))
    assert misfit(shots[name], character.motion, ground).max() < 0.004
    assert gaps(character, character.motion, ground).min() > -0.015
    assert not character.level.falls.any()


def test_four_legs_pitch_the_body_with_the_slope(shots):
    character = fitted(shots["hound"], plane(y=-0.25))
    ahead = rot.rotate(character.bodies.anatomy.turn(character.motion), np.array([1.0, 0, 0]))
    assert ahead[:, 2] / -ahead[:, 1] == pytest.approx(0.25, abs=0.05)


def test_the_level_stretch_before_a_step_is_as_animated(shots):
    flat, far = shots["walk"].characters[0].motion, box((0, -7, 0.1), (3, 5.1, 0.1))
    motion = fitted(shots["walk"], FLOOR, far).motion
    assert np.abs(motion.position - flat.position)[:8].max() < 1e-3
    assert motion.position[-1, 0, 2] > flat.position[-1, 0, 2] + 0.1


@pytest.mark.parametrize(
    "colliders",
    [
        [FLOOR],
        [box((0, 19, -0.1), (20, 20, 0.1))],
        [box((0, 0, -1.1), (30, 30, 1))],
        [box((0, 0, -4), (30, 30, 1))],
        [FLOOR, box((0, -1.5, 1), (3, 0.2, 1))],
        [FLOOR, box((0, -1.5, 0.4), (3, 0.2, 0.4))],
        [FLOOR, box((0, -1.5, 0.2), (3, 0.03, 0.03))],
        [FLOOR, box((0, -1.5, 1.5), (3, 3, 0.1))],
    ],
    ids=["floor", "end of a wide floor", "hovering", "flying", "wall", "hurdle", "bar", "ceiling"],
)
def test_what_is_no_terrain_changes_nothing(shots, colliders):
    assert fitted(shots["walk"], *colliders).level is None


def test_toes_over_an_edge_are_left_there(shots):
    assert fitted(shots["stand"], box((0, 0.88, -1), (1, 1, 1))).level is None


@pytest.mark.parametrize(
    ("name", "ground"),
    [("walk", [FLOOR, STEP]), ("walk", [plane(y=0.2)]), ("stand", [plane(y=0.3)])],
)
def test_a_clip_that_was_made_for_its_ground_is_left_alone(shots, name, ground):
    made = fitted(shots[name], *ground)
    assert made.level
    assert fitted(shots[name], *ground, motion=made.motion).level is None


def test_planks_are_ground(shots):
    planks = [box((0, -1 - 0.1 * index, 0.1), (1, 0.048, 0.02)) for index in range(25)]
    assert (
        misfit(shots["walk"], fitted(shots["walk"], FLOOR, *planks).motion, FLOOR, *planks).max()
        < 0.004
    )


def test_without_a_floor_it_steps_onto_a_box_and_down_again(shots):
    character = fitted(shots["walk"], low := box((0, -1.2, 0.1), (3, 0.4, 0.1)))
    assert misfit(shots["walk"], character.motion, FLOOR, low).max() < 0.004
    assert not character.level.falls.any()


def test_it_strides_over_a_crack_and_falls_into_a_pit(shots):
    near = box((0, 1, -1), (3, 2.2, 1))
    crack = fitted(
        shots["walk"], near, box((0, -6, -1), (3, 4.65, 1)), box((0, 0, -4), (30, 30, 1))
    )
    assert not (crack.level and crack.level.falls.any())
    assert fitted(shots["walk"], near).level is None
    bottom = box((0, 0, -4), (30, 30, 1))
    assert fitted(shots["walk"], near, bottom).level.falls.any()
    pit = fitted(shots["walk"], near, bottom, box((0, -8, -1), (3, 4, 1)))
    assert -1.7 < pit.motion.position[pit.level.falls.argmax(), 0, 1] < -1.0


def test_a_turntable_turns_it_and_a_parented_clip_is_left_alone(shots):
    turns = Pose(np.tile([1.0, 0, 0], (70, 1)), rot.from_vector(0.02 * FRAMES[:, None] * rot.UP))
    table, flat = replace(FLOOR, pose=turns), shots["stand"].characters[0].motion
    carried = (turns @ turns[0].inverse())[:, None] @ flat
    assert np.abs(fitted(shots["stand"], table).motion.position - carried.position).max() < 0.01
    assert fitted(shots["stand"], table, motion=carried).level is None
    hovering = Pose(carried.position + 0.08 * rot.UP, carried.rotation)
    assert fitted(shots["stand"], table, motion=hovering).level is None


def test_feet_go_with_ground_that_deforms(shots):
    heaves = 0.2 * np.sin(FRAMES / 12)[:, None, None] * rot.UP
    swell = replace(plane(), vertices=plane().vertices + heaves)
    assert misfit(shots["walk"], fitted(shots["walk"], swell).motion, swell).max() < 0.004


def test_each_side_of_a_cut_is_fitted_by_itself(shots):
    motion, ground = shots["stand"].characters[0].motion.copy(), plane(x=0.2)
    motion.position[35:] += (10, 0, 2)
    character = fitted(shots["stand"], ground, motion=motion)
    assert misfit(shots["stand"], character.motion, ground).max() < 0.004


def test_a_moved_course_is_fitted_again_without_a_jump(shots):
    character = fitted(shots["walk"], FLOOR, STEP)
    moved = Course(Clip.animation(character, 30), 10).moved(
        Pose(np.array([0, -0.4, 0]), rot.IDENTITY)
    )
    new = Fitter(character.bodies.anatomy, Ground([FLOOR, STEP]), 70).fitted(moved, 0, 0.0, moved)
    assert np.abs(new.pose.position - moved.pose.position).max() < 1e-9
    assert misfit(shots["walk"], new.placed(new.clip.motion), FLOOR, STEP)[20:].max() < 0.004
    assert level_course(new).clip is level_course(moved).clip


def test_a_course_that_is_taken_up_on_a_moving_deck_starts_where_it_was_put(shots):
    flat = shots["stand"].characters[0]
    deck = replace(FLOOR, pose=Pose(FRAMES[:, None] * [0.1, 0, 0], Pose.identity(70).rotation))
    course = Course(Clip.animation(flat, 30), 10)
    new = Fitter(flat.bodies.anatomy, Ground([deck]), 70).fitted(course, 0, 0.0, None)
    assert np.abs(new.pose.position - course.pose.position).max() < 1e-3
    assert new.clip.motion.position[-1, 0, 0] == pytest.approx(5.9, abs=0.01)


def test_smooth_tracks_keep_above_their_bounds():
    need = 1.0 * (np.arange(40) == 20)
    cover = covering(need, 4)
    assert (cover >= need).all()
    assert np.abs(np.diff(cover, 2)).max() < 0.3
    rows = np.arange(13)
    over = arch((rows < 2) | (rows > 10), np.array([6.5]), np.array([1.0]), 10)
    assert np.interp(6.5, rows, over) == pytest.approx(1, abs=0.02)
    assert not over[[0, 1, 11, 12]].any()
