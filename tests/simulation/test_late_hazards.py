"""A user's hazard need hold only while subjects are followed."""

import math

import numpy as np
import pytest

import concordant as cc


def mixture_survival(t):
    return 0.4 * np.exp(-0.9 * t**1.6) + 0.6 * np.exp(-0.2 * t**1.3)


def mixture(t):
    """It is 0 / 0 from t = 560 on."""
    density = 0.576 * t**0.6 * np.exp(-0.9 * t**1.6) + 0.156 * t**0.3 * np.exp(-0.2 * t**1.3)
    return density / mixture_survival(t)


@pytest.mark.parametrize(
    ("hazard", "cumulative"),
    [
        (mixture, -math.log(mixture_survival(10.0))),
        (lambda t: 1 - t / 11, 10 - 50 / 11),
        (lambda t: math.sqrt(10.5 - t), 2 / 3 * (10.5**1.5 - 0.5**1.5)),
        (lambda t: [1, 2, 3][int(t // 4)], 18),
    ],
)
def test_only_the_uncensored_times_are_unknown(hazard, cumulative):
    scenario = cc.Scenario(tmax=10, baseline=hazard)
    cohort = scenario.simulate(5000, rng=0)
    alike = cc.Scenario(tmax=10, baseline=cc.hazards.Constant(cumulative / 10))
    np.testing.assert_array_equal(cohort.event, alike.simulate(5000, rng=0).event)
    assert scenario.oracle_concordance() == pytest.approx(alike.oracle_concordance(), abs=1e-8)
    assert cc.concordance("time", "event", risk="hazard", data=cohort.censor(5)).estimate > 0.8
    np.testing.assert_array_equal(cohort.to_dataframe().event_time.notna(), cohort.event)
    with pytest.raises(ValueError, match="event_time is unknown"):
        cohort["event_time"]


def test_a_sweep_leaves_out_what_is_unknown():
    scenario = cc.Scenario(tmax=10, baseline=lambda t: 1 - t / 11)
    table = cc.sweep(scenario, beta=[1], n=200, replicates=2, rng=0)
    assert np.isfinite([table["oracle"], table["c_mean"]]).all()
    assert np.isnan([table["oracle_uncensored"], table["c_mean_uncensored"]]).all()


def test_reading_the_uncensored_times_changes_no_later_cohort():
    scenario = cc.Scenario(tmax=10.3, baseline=lambda t: 1 + np.sqrt(t))
    first = scenario.simulate(500, rng=0)
    np.testing.assert_array_equal(np.minimum(first.event_time, 10.3), first.time)
    np.testing.assert_array_equal(scenario.simulate(500, rng=0).time, first.time)
