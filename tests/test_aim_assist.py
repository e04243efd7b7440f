"""Handover, hold fire, trim, cheats, target choice and awkward geometry."""

from dataclasses import replace

import numpy as np
import pytest
from aim_trials import NOISE, trial
from hypothesis import given, settings
from hypothesis import strategies as st

from sinew.addon.aim.airframe import AGILE, HEAVY, RATE, STEP, Craft, share
from sinew.addon.aim.assist import Options
from sinew.addon.aim.guns import Gun, shoot
from sinew.addon.aim.pid import CLASSIC, Pid, Tuning
from sinew.addon.aim.predictor import predict
from sinew.addon.aim.sortie import Sortie, stack
from sinew.addon.aim.track import Hitbox, Track
from sinew.addon.aim.vectors import bearing, pointing, turned

AHEAD = np.array([0.0, 1.0, 0.0])
DEFAULT = Options(Tuning.derived(AGILE))
GUN = Gun()


def cruiser(at, velocity=(0, 130, 0), target=1, seconds=30):
    times = np.arange(seconds * RATE)[:, None] * STEP
    track = Track(at + times * velocity, velocity + 0 * times, np.zeros((len(times), 3)))
    return Hitbox(track, 1.0, target)


def chase(*hitboxes, options=DEFAULT, gun=GUN, airframe=AGILE):
    return Sortie(Craft(airframe, np.zeros(3), np.eye(3), AHEAD, 130.0), options, gun, hitboxes)


def hold(sortie, seconds, trigger=True, stick=(0, 0), target=0):
    stick = np.array(stick, float)
    return stack([sortie.step(trigger, stick, target) for _ in range(round(seconds * RATE))])


spans = st.tuples(
    st.booleans(), st.sampled_from([1, 1, 2, 3, 10, 45]), st.floats(-0.2, 0.2), st.integers(0, 2)
)


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(spans, min_size=1, max_size=10), st.sampled_from([0.0, 10.0]))
def test_one_rotation_a_step_and_no_early_shot(spans, aside):
    sortie = chase(cruiser((aside, 300, 0)), cruiser((-15, 300, 5), target=2), gun=Gun(rate=60))
    sortie.craft.rates = np.array([0.5, 0.2, 1.0])  # so that a missing rotation shows too
    last, settled, lifted, locked = sortie.step(False), 0, False, None
    for trigger, steps, pull, target in spans:
        for _ in range(steps):
            shots = len(sortie.bullets)
            now = sortie.step(trigger, np.array([pull, 0.0]), target)
            rates = last.rates + (now.stick * AGILE.limits - last.rates) * share(AGILE.lag)
            if not now.stalled:
                assert now.rates == pytest.approx(rates, abs=1e-9)
            assert now.attitude == pytest.approx(
                turned(last.attitude, *now.rates * STEP), abs=1e-12
            )
            assert now.engaged == trigger

            if not trigger or sortie.sight.hitbox is not locked:
                settled, lifted = 0, False
            locked = sortie.sight.hitbox if trigger else None
            settled = settled + 1 if trigger and np.hypot(*now.error) <= DEFAULT.hold_angle else 0
            lifted = lifted or settled * STEP >= DEFAULT.hold_time
            fired = len(sortie.bullets) > shots
            assert fired == (trigger and not now.holding)
            assert lifted or not fired
            last = now


def test_a_press_that_is_already_on_target_still_holds():
    sortie = chase(cruiser((0, 300, 0)))
    assert not hold(sortie, 2).holding[-1]
    hold(sortie, STEP, trigger=False)
    shots = len(sortie.bullets)
    assert hold(sortie, STEP).holding.all()
    assert len(sortie.bullets) == shots
    assert not hold(sortie, 0.2).holding[-1]


def test_trim_is_the_stick_s_change_since_the_press():
    sortie = chase(cruiser((0, 300, 0)))
    hold(sortie, 0.1, trigger=False, stick=(0.5, 0))
    assert not hold(sortie, 1, stick=(0.5, 0)).trim.any()
    log = hold(sortie, 3, stick=(0.4, 0))
    assert log.trim[-1] == pytest.approx([-0.1, 0])
    to_predictor = bearing(log.attitude[-1], log.predictor[-1] - log.position[-1])
    assert to_predictor == pytest.approx([0.1 * DEFAULT.trim_angle, 0], abs=0.005)
    hold(sortie, STEP, trigger=False, stick=(0.4, 0))
    assert not hold(sortie, STEP, stick=(0.4, 0)).trim.any()


@pytest.mark.parametrize("cheat", ["snap_nose", "bend_gun"])
def test_a_cheat_acts_only_under_its_thresholds_and_then_hits(cheat):
    honest = Options(CLASSIC, noise=NOISE, cheat_angle=0.3, cheat_rate=0.4)
    run = trial("weave", HEAVY, options=replace(honest, **{cheat: True}))
    log, plain = run.log, trial("weave", HEAVY, options=honest)
    small = np.linalg.norm(log.error, axis=1)[1:] < 0.3
    steady = np.linalg.norm(np.diff(log.error, axis=0), axis=1) * RATE < 0.4
    assert (small & ~steady).any() and log.cheating.mean() > 0.3
    assert (log.cheating[1:] == small & steady).all()
    assert log.ray_hit[log.cheating].all()
    assert not plain.log.ray_hit[log.cheating].all()
    unbiased = replace(honest, tuning=replace(CLASSIC, bias=False), **{cheat: True})
    assert not trial("turn", HEAVY, options=unbiased).log.cheating.any()  # steady, but too far off
    if cheat == "snap_nose":
        assert run.error[log.cheating].max() < 1e-6
    else:
        assert (log.attitude == plain.log.attitude).all()


def test_the_press_picks_the_part_nearest_the_nose_and_keeps_it():
    near, far = cruiser((3, 300, 0)), cruiser((-9, 300, 0))
    sortie = chase(far, near)
    hold(sortie, 0.5)
    assert sortie.sight.hitbox is near
    hold(sortie, 2, stick=(0, -1))  # trimmed onto the other
    assert sortie.sight.hitbox is near
    hold(sortie, STEP, trigger=False)
    hold(sortie, STEP)
    assert sortie.sight.hitbox is far


def test_the_i_term_resets_on_engaging_and_on_changing_target():
    options = Options(replace(CLASSIC, i=0.5, bias=False))
    sortie = chase(
        cruiser((0, 300, 0), (20, 130, 0)), cruiser((9, 300, 0), target=2), options=options
    )
    assert hold(sortie, 1).terms[-1, 1].any()
    changed = hold(sortie, 1, target=2).terms[:, 1]
    assert not changed[0].any() and changed[-1].any()
    hold(sortie, STEP, trigger=False)
    assert not hold(sortie, STEP).terms[0, 1].any()


@pytest.mark.parametrize(("error", "gathered"), [(30.0, 0.0), (0.2, CLASSIC.i_limit)])
def test_the_i_term_does_not_wind_up(error, gathered):
    still, full = np.zeros(2), np.ones(2)
    pid = Pid(replace(CLASSIC, i=2.0), full * error, still)
    for _ in range(600):
        terms = pid.terms(still, still, -full, full)
    assert terms[1] == pytest.approx(gathered)


@pytest.mark.parametrize("airframe", [AGILE, HEAVY])
@pytest.mark.parametrize("side", [1, -1])
def test_the_stick_makes_a_level_banked_turn(airframe, side):
    log = hold(chase(airframe=airframe), 8, trigger=False, stick=(0, side * 0.5))
    assert (abs(log.rates) <= airframe.limits).all()
    right, nose, _ = log.attitude[-1].T
    assert side * nose[0] > 0.4 and abs(nose[2]) < 0.05
    rate = np.radians(airframe.limits[1] / 2)
    assert np.arcsin(-side * right[2]) == pytest.approx(np.arctan(130 * rate / 9.81), abs=0.1)


@pytest.mark.parametrize("airframe", [AGILE, HEAVY])
@pytest.mark.parametrize("at", [(0, -900, 0), (0, 0, 900), (0, 0, -900), (900, 0, 0)])
def test_a_target_in_any_direction_is_hunted_down(at, airframe):
    options = Options(Tuning.derived(airframe))
    sortie = chase(
        cruiser(at, np.divide(at, 15)), options=options, airframe=airframe, gun=Gun(life=6)
    )
    log = hold(sortie, 16)
    assert not log.stalled.any()
    assert log.ray_hit[-RATE:].all()
    assert any(bullet.hitbox == 0 for bullet in sortie.bullets)


coordinates = st.tuples(*[st.sampled_from([0.0, 0.0, 1e-7, -3.0, 130.0, -130.0, 2000.0])] * 3)


@settings(max_examples=40)
@given(coordinates, coordinates, st.sampled_from([0.0, 1.0, 800.0]))
def test_no_geometry_gives_nan(at, velocity, muzzle_speed):
    log = hold(chase(cruiser(at, velocity, seconds=1), gun=Gun(muzzle_speed)), 0.5)
    assert all(np.isfinite(values).all() for values in log)


def test_no_shot_at_what_bullets_cannot_reach():
    sortie = chase(cruiser((0, 300, 0), (0, 1200, 0)))
    log = hold(sortie, 2)
    assert np.hypot(*log.error[-1]) < 0.01
    assert log.holding.all() and not sortie.bullets


def vectors(size):
    return st.tuples(*[st.floats(-size, size)] * 3).map(np.array)


@given(vectors(300), vectors(150), vectors(30))
def test_a_bullet_aimed_at_the_predictor_meets_the_target(offset, velocity, acceleration):
    offset = offset + 320 * AHEAD
    times = np.arange(3 * RATE)[:, None] * STEP
    path = offset + velocity * times + acceleration * times**2 / 2
    aim = predict(offset, velocity, acceleration - GUN.gravity, 800, 2)
    box = Hitbox(Track(path, path, path), radius=0.01)
    assert shoot(GUN, 0, np.zeros(3), 800 * aim / np.linalg.norm(aim), [box]).hitbox == 0


@given(vectors(100))
def test_bearing_undoes_pointing(angles):
    attitude = turned(np.eye(3), *angles)
    assert bearing(attitude, pointing(attitude, angles[:2])) == pytest.approx(angles[:2], abs=1e-6)


@pytest.mark.parametrize("fps", [12, 23.976, 30, 120])
def test_a_track_recovers_motion_at_any_frame_rate(fps):
    def circle(times, phase=0.0):
        return np.stack([np.cos(times / 5 + phase), np.sin(times / 5 + phase), 0 * times], axis=1)

    track = Track.through(600 * circle(np.arange(100) / fps), fps)
    times = np.arange(len(track.position)) * STEP
    assert track.position == pytest.approx(600 * circle(times), abs=0.001)
    assert track.velocity == pytest.approx(120 * circle(times, np.pi / 2), abs=0.01)
    assert track.acceleration == pytest.approx(-24 * circle(times), abs=0.05)
