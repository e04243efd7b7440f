"""Travel, paths and the pace on stairs. Nothing here is simulated."""

from dataclasses import replace

import bpy
import creatures
import numpy as np
import pytest
from shots import person
from test_ground_probe import box
from test_terrain_plan import plane

from sinew.addon.errors import SinewError
from sinew.addon.ragdoll.fitting.stances import runs
from sinew.addon.ragdoll.geometry.ground import Ground
from sinew.addon.ragdoll.maths import rotation as rot
from sinew.addon.ragdoll.maths.pose import Pose
from sinew.addon.ragdoll.planning.cast import on_its_ground, on_its_way
from sinew.addon.ragdoll.planning.travel.gait import soles_in
from sinew.addon.ragdoll.planning.travel.journey import Travel
from sinew.addon.ragdoll.planning.travel.repeat import best_loop

COUNT = 240
FLOOR = box((0, 0, -1), (40, 40, 1))
ON = np.ones(COUNT, bool)
TREAD, RISER, EDGE = 0.3, 0.16, -2.0


@pytest.fixture(scope="module")
def shots(addon):
    builders = {
        "walk": lambda: person(33, "walk", in_place=True),
        "run": lambda: person(23, "run", in_place=True),
        "going": lambda: person(33, "walk"),
        "stand": lambda: person(30),
        "hound": creatures.hound,
    }
    read = {}
    for name, build in builders.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        scene = bpy.context.scene
        scene.render.fps, scene.frame_end = 30, 31
        armature = build()
        armature.sinew.repeat, scene.frame_end = True, COUNT
        read[name] = creatures.shot_of(armature, reflexes=True)[1]
    return read


def planned(shot, *colliders, path=None, is_on=ON, is_closed=False, keeps_timing=False):
    character = replace(shot.characters[0], keeps_timing=keeps_timing)
    shot = replace(shot, characters=(character,), colliders=colliders or (FLOOR,))
    travel = Travel(is_on, None if path is None else np.array(path, float), is_closed)
    return on_its_ground(on_its_way(shot, [travel])).characters[0]


def hips(character):
    return character.motion.position[:, [leg.hip for leg in character.bodies.anatomy.legs]].mean(1)


def speeds(character):
    return 30 * rot.length(np.diff(hips(character)[:, :2], axis=0))


def footfalls(character):
    """For each leg, (footfalls, 3): the middle and the height of its sole, where it stays put."""
    found = []
    for sole in soles_in(character, character.bodies.anatomy, character.motion):
        stays = runs(rot.length(np.diff(sole, axis=0)).min(1) < 1e-3)
        soles = [sole[rows[len(rows) // 2]] for rows in stays if len(rows) > 2]
        found.append(np.array([(*own.mean(0)[:2], own[:, 2].min()) for own in soles]))
    return found


def slide(character, *colliders):
    """The most that a foot on the ground moves in a frame, but for landing and lifting."""
    worst, ground = 0.0, Ground(colliders or (FLOOR,))
    for sole in soles_in(character, character.bodies.anatomy, character.motion):
        touches = sole[..., 2] - ground.under(sole + 0.3 * rot.UP).height < 0.004
        moves = np.where(touches[1:] & touches[:-1], rot.length(np.diff(sole, axis=0)), np.inf)
        stances = runs(np.isfinite(moves.min(1)))
        assert stances
        worst = max(worst, *(moves.min(1)[rows[1:-1]].max(initial=0) for rows in stances))
    return worst


def jolt(character):
    return rot.length(np.diff(character.motion.position, 2, axis=0)).max()


def flight(count, riser=RISER, tread=TREAD):
    """Toward -Y, and then a landing. A flight that goes down has the floor before it."""
    depth = 0 if riser > 0 else 1
    steps = [
        box((0, EDGE - step * tread - 10, (step + 1) * riser - 1), (2, 10, 1))
        if riser > 0
        else box((0, EDGE - step * tread + 10, step * riser - 1), (2, 10, 1))
        for step in range(count)
    ]
    return [*steps, box((0, 0, depth * count * riser - 1), (40, 40, 1))]


@pytest.mark.parametrize(("name", "speed"), [("walk", 1.2), ("run", 3.0)])
def test_a_cycle_on_the_spot_goes_at_the_speed_of_its_feet(shots, name, speed):
    character = planned(shots[name])
    way = hips(character)[-1] - hips(character)[0]
    assert -way[1] * 30 / (COUNT - 1) == pytest.approx(speed, rel=0.01)
    assert abs(way[0]) < 0.05
    assert slide(character) < 1e-3


def test_a_clip_that_travels_already_is_left_as_it_is(shots):
    assert planned(shots["going"]).motion is shots["going"].characters[0].motion


@pytest.mark.parametrize("name", ["walk", "run", "going", "hound"])
def test_it_sets_off_from_the_first_point_and_stops_at_the_last(shots, name):
    character = planned(shots[name], path=[(5, 1, 0), (6, 1, 0), (6.5, 2, 0)])
    assert hips(character)[[0, -1], :2] == pytest.approx(np.array([(5, 1), (6.5, 2)]), abs=0.02)
    assert speeds(character)[0] < 0.05
    assert np.ptp(character.motion.position[-15:], axis=0).max() < 1e-4
    facing = character.bodies.anatomy.facing(character.motion)
    assert facing[[0, -1]] == pytest.approx(np.array([(1, 0, 0), (0.45, 0.89, 0)]), abs=0.1)
    assert slide(character) < 2e-3
    assert jolt(character) < 2 * jolt(shots[name].characters[0])
    for left, right in zip(*[iter(footfalls(character))] * 2, strict=True):
        assert abs((left[-1] - right[-1]) @ facing[-1]) < 0.02
        assert left[-1, 2] == pytest.approx(0, abs=1e-3)


def test_it_leans_into_a_bend_as_its_speed_needs(shots):
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    ring = 4 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    character = planned(shots["run"], path=ring, is_closed=True)
    assert rot.length(hips(character)[:, :2]) == pytest.approx(4, abs=0.06)
    assert speeds(character).min() > 2.8
    neck = character.motion.position[:, character.bodies.anatomy.head]
    inward = rot.dot(rot.unit(neck - hips(character)), -rot.unit(hips(character) * rot.LEVEL))
    assert np.tan(np.arcsin(inward.mean())) == pytest.approx(3**2 / 4 / 9.81, rel=0.15)
    assert slide(character) < 2e-3


def test_it_slows_down_to_turn_back(shots):
    character = planned(shots["run"], path=[(0, 0, 0), (5, 0, 0), (0, 0.01, 0)])
    facing = character.bodies.anatomy.facing(character.motion)
    assert np.arccos(rot.dot(facing[1:], facing[:-1]).clip(-1, 1)).max() * 30 < 5
    assert hips(character)[-1, :2] == pytest.approx((0, 0), abs=0.03)


def test_keyed_off_it_stops_and_keyed_on_it_sets_off(shots):
    frames = np.arange(COUNT)
    character = planned(shots["walk"], is_on=(frames < 30) | (frames >= 130))
    assert speeds(character)[[0, -1]] == pytest.approx(1.2, abs=0.1)
    assert np.ptp(character.motion.position[105:120], axis=0).max() < 1e-4
    assert np.ptp((frames - character.lag)[110:130]) == 0
    assert slide(character) < 2e-3


@pytest.mark.parametrize("drawn_at", [-5.0, 9.0])
def test_a_path_lies_on_the_ground_under_it_or_over_it(shots, drawn_at):
    slope = plane(x=0.2)
    character = planned(shots["walk"], slope, path=[(10, 0, drawn_at), (14, 1, drawn_at)])
    for falls in footfalls(character):
        assert falls[:, 2] == pytest.approx(0.2 * falls[:, 0], abs=0.04)
    assert slide(character, slope) < 2e-3


def test_a_path_needs_a_clip_that_walks(shots):
    with pytest.raises(SinewError, match='"Mannequin" has a Path, but its clip takes no steps'):
        planned(shots["stand"], path=[(0, 0, 0), (1, 0, 0)])


@pytest.mark.parametrize("riser", [RISER, -RISER])
def test_a_walker_takes_one_tread_with_each_step(shots, riser):
    stairs = flight(6, riser)
    character = planned(shots["going"], *stairs)
    falls = np.concatenate(footfalls(character))
    treads = np.sort(falls[:, 2] / riser)
    assert treads[(treads > 0.5) & (treads < 5.5)] == pytest.approx([1, 2, 3, 4, 5], abs=0.05)
    on_it = (hips(character)[1:, 1] < EDGE - TREAD) & (hips(character)[1:, 1] > EDGE - 4 * TREAD)
    assert 0.35 < speeds(character)[on_it].mean() < 0.6
    assert slide(character, *stairs) < 2e-3


def test_after_the_stairs_the_clip_goes_on_at_the_same_place_but_later(shots):
    flat = shots["going"].characters[0].motion
    character = planned(shots["going"], *flight(2))
    row = COUNT - 1 - character.lag[-1]
    assert character.lag[-1] > 20
    then = flat[int(row)].mix(flat[int(row) + 1], np.array(row % 1))
    assert character.motion.position[-1] == pytest.approx(
        then.position + 2 * RISER * rot.UP, abs=0.015
    )


def test_well_before_a_slope_it_is_as_animated(shots):
    flat = shots["going"].characters[0].motion
    ramp = replace(plane(y=-0.25), pose=Pose(np.array([[0, -4.5, 0]]), rot.IDENTITY[None]))
    character = planned(shots["going"], FLOOR, ramp)
    assert character.lag[-1] > 10
    assert np.abs(character.motion.position - flat.position)[:45].max() < 1e-3


def test_with_keep_timing_it_is_not_late(shots):
    flat = shots["going"].characters[0]
    character = planned(shots["going"], *flight(4), keeps_timing=True)
    assert hips(character)[-1, :2] == pytest.approx(hips(flat)[-1, :2], abs=1e-3)


def test_it_goes_uphill_more_slowly(shots):
    uphill, across = (planned(shots["going"], slope) for slope in (plane(y=-0.27), plane(x=0.27)))
    assert speeds(uphill).mean() == pytest.approx(0.85, abs=0.08)
    assert speeds(across).mean() == pytest.approx(1.2, abs=0.02)


def test_a_capture_is_repeated_in_whole_strides():
    angles = 2 * np.pi * np.arange(76) / 30
    places = np.stack([np.sin(angles), 0 * angles, np.cos(2 * angles)], 1)[:, None]
    first, last = best_loop(places, 30)
    assert last - first in (30, 60)
    assert best_loop(places[:61], 30) == (0, 60)


@pytest.mark.slow
@pytest.mark.parametrize("riser", [0.18, -0.18])
def test_a_household_staircase_does_not_jerk_its_feet(shots, riser):
    stairs = flight(8, riser, tread=0.27)
    character = planned(shots["going"], *stairs)
    assert jolt(character) < 2 * jolt(shots["going"].characters[0])
    for sole in soles_in(character, character.bodies.anatomy, character.motion):
        assert (sole[..., 2] - Ground(stairs).under(sole + 0.3 * rot.UP).height).min() > -0.005
