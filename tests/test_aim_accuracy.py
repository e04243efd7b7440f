"""The default tuning's accuracy, and what each part of the controller is there for."""

from dataclasses import replace

import numpy as np
import pytest
from aim_trials import HELD_OUT, NOISE, STEADY, trial

from sinew.addon.aim.airframe import AGILE, HEAVY, RATE
from sinew.addon.aim.assist import Options
from sinew.addon.aim.pid import CLASSIC, Tuning

PD = replace(CLASSIC, rc=0.0, bias=False)
UNFILTERED = replace(CLASSIC, rc=0.0)
SLOW = pytest.mark.slow
PATHS = ["turn", "weave", HELD_OUT[0], *(pytest.param(seed, marks=SLOW) for seed in HELD_OUT[1:])]


@pytest.mark.parametrize("start", [5, -5])
@pytest.mark.parametrize(
    "distance", [pytest.param(200, marks=SLOW), 400, pytest.param(600, marks=SLOW)]
)
@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("airframe", "settles"), [(AGILE, 0.9), (HEAVY, 2.1)])
def test_default_tuning(airframe, settles, path, distance, start):
    run = trial(path, airframe, distance=distance, start=start)
    assert run.lead[0] == pytest.approx(start, abs=0.2)
    assert not run.log.cheating.any()
    assert run.error[STEADY].max() <= 0.03
    assert (run.error[STEADY] < 0.01).mean() >= 0.95
    assert run.settling_time <= settles
    assert run.log.ray_hit[STEADY].mean() >= 0.99
    assert len(run.hits) == 120
    if distance <= 400:
        assert run.hits.mean() >= 0.98


@pytest.mark.parametrize("start", [pytest.param(5, marks=SLOW), -5])
@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("factor", [0.7, 1.3])
def test_misjudged_lag(factor, path, start):
    tuning = Tuning.derived(replace(AGILE, lag=AGILE.lag * factor))
    assert trial(path, AGILE, tuning, 200, start).error[STEADY].max() <= 0.1


@pytest.mark.parametrize("start", [pytest.param(5, marks=SLOW), -5])
class TestLessons:
    @pytest.mark.parametrize("airframe", [AGILE, HEAVY])
    def test_bias_holds_the_turn(self, airframe, start):
        assert trial("turn", airframe, CLASSIC, start=start).error[STEADY].max() < 0.02
        unbiased = replace(CLASSIC, bias=False)
        assert trial("turn", airframe, unbiased, start=start).error[STEADY].min() > 0.5

    def test_heavy_fighter_never_catches_up_on_pd(self, start):
        assert trial("turn", HEAVY, PD, start=start).error[STEADY].min() > 1

    def test_filter_trades_jitter_for_overshoot(self, start):
        raw, calm = (trial("turn", HEAVY, tuning, start=start) for tuning in (UNFILTERED, CLASSIC))
        assert raw.jitter > 10 * calm.jitter
        assert calm.overshoot > raw.overshoot + 0.05

    def test_set_point_filter_adds_no_overshoot(self, start):
        tunings = (UNFILTERED, replace(CLASSIC, filtered="SET_POINT"))
        raw, calm = (trial("turn", HEAVY, tuning, start=start) for tuning in tunings)
        assert raw.jitter > 5 * calm.jitter
        assert calm.overshoot < raw.overshoot + 0.01
        assert calm.error[STEADY].max() < 0.02

    def test_i_term_cures_the_turn_but_not_the_weave(self, start):
        def remaining(path):
            runs = (trial(path, AGILE, tuning, start=start) for tuning in (PD, replace(PD, i=0.5)))
            without, with_i = (run.error[STEADY].mean() for run in runs)
            return with_i / without

        assert remaining("turn") < 0.02
        assert remaining("weave") > 0.7

    def test_stick_derived_error_jitters(self, start):
        options = Options(PD, noise=NOISE, mistake="STICK_ERROR")
        angle = trial("turn", AGILE, PD, start=start)
        assert trial("turn", options=options, start=start).jitter > 3 * angle.jitter

    def test_measuring_first_leads_by_one_step(self, start):
        options = Options(CLASSIC, noise=NOISE, mistake="MEASURE_FIRST")
        run = trial("turn", options=options, start=start)
        one_step = np.linalg.norm(run.log.rates[STEADY, :2], axis=1).mean() / RATE
        assert run.lead[STEADY].mean() == pytest.approx(one_step, rel=0.05)


@pytest.mark.slow
def test_only_the_limiter_stops_stall_shake():
    def shake(tuning, limiter):
        run = trial("break", replace(AGILE, limiter=limiter), tuning, 200)
        assert run.log.stalled.any() != limiter
        return run.shake

    for tuning in (CLASSIC, replace(CLASSIC, rc=0.3), replace(CLASSIC, p=0.225, d=0.05)):
        assert shake(tuning, limiter=False) > 5
    assert shake(CLASSIC, limiter=True) < 0.5
    assert shake(None, limiter=True) < 0.5
