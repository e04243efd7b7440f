"""Slow motion and speed ramps, against the closed form of a fall."""

import numpy as np
import pytest
import shots

import sinew

RAMP = {1: 1.0, 5: 1.0, 13: 0.2, 20: 0.2, 24: 1.5}


def seconds(frames, scales):
    """Physical time on each frame: the integral of a scale that is keyed linearly."""
    fine = np.linspace(1, frames, 100 * (frames - 1) + 1)
    rates = np.interp((fine[1:] + fine[:-1]) / 2, list(scales), list(scales.values()))
    return np.append(0, np.cumsum(rates))[::100] / 100 / 30


@pytest.mark.parametrize("scales", [{1: 0.25}, {1: 0.02}, {1: 3.0}, RAMP], ids=str)
def test_a_fall_keeps_to_physical_time(scene, solver, scales):
    scene.frame_end = 28
    prop = shots.box((0, 0, 0), (1, 1, 1), is_prop=True)
    shots.key(scene, "sinew.time_scale", scales)
    heights = shots.baked(prop).heads[:, 0, 2]
    time = seconds(28, scales)
    fall, half_step = 9.81 / 2 * time**2, 9.81 * time / 480  # by which a solver may be ahead
    assert (np.abs(0.5 - heights - fall) < 1e-4 + half_step + 0.005 * fall).all()


def test_an_untouched_runner_plays_as_keyed_through_a_ramp_and_a_cut(scene, solver):
    runner = shots.person(26, "run")
    shots.key(runner, "delta_location", {16: (0, 0, 0), 17: (9, 0, 0)})
    shots.box((3, -9, 0), (5, 9, 3), "Wall between the two places")
    shots.key(scene, "sinew.time_scale", RAMP)
    animated = shots.play(runner)
    assert shots.baked(runner).apart(animated).max() < 0.001


def test_a_hit_and_its_recovery_slow_with_it(scene):
    def flinch(slowness):
        scene.frame_end, scene.sinew.time_scale = 1 + 14 * slowness, 1 / slowness
        arrow.sinew.hit.frame = 1 + 2 * slowness
        return shots.baked(figure).head("hand.L")[::slowness]

    figure = shots.person(45)
    arrow = sinew.add_hit(figure, "forearm.L", 3)
    quick, slow = flinch(1), flinch(3)
    assert np.ptp(quick[:, 1]) > 0.15
    assert np.abs(slow - quick).max() < 0.03


def test_a_blast_and_a_contact_keep_their_frames_in_a_ramp(scene):
    scene.frame_end, scene.use_gravity = 28, False
    prop = shots.box((-0.1, -1.1, 0.9), (0.1, -0.9, 1.1), is_prop=True)
    shots.wall(-1.6)
    blast = sinew.add_blast((0, 0, 1), 10, speed=8, radius=2).sinew.blast
    blast.lift = blast.spin = 0
    shots.key(scene, "sinew.time_scale", RAMP)
    report, time = sinew.bake(), seconds(28, RAMP)
    way = -1 - shots.play(prop.sinew.physics_rig).heads[:, 0, 1]
    assert np.abs(way[:10]).max() < 1e-5 < way[10]
    assert np.diff(way[13:19]) == pytest.approx(4 * 0.2 / 30, rel=0.01)
    arrival = 1 + np.searchsorted(time, time[9] + 0.5 / 4)
    assert report.first_contact.frame == pytest.approx(arrival, abs=1)


def test_a_hold_lets_go_on_its_frame_in_a_ramp(scene):
    figure = shots.person(20)
    hand = shots.play(figure).head("hand.L")[0] + (0.1, 0, -0.05)
    prop = shots.box(hand - 0.04, hand + 0.04, is_prop=True, mass=0.2)
    sinew.add_hold(figure, "hand.L", prop, 1, 14)
    shots.key(scene, "sinew.time_scale", {1: 1.0, 4: 1.0, 8: 0.5})
    heights = shots.baked(prop).heads[:, 0, 2]
    assert np.ptp(heights[10:14]) < 0.002
    assert heights[13] - heights[19] == pytest.approx(9.81 / 2 * (3 / 30) ** 2, rel=0.15)
