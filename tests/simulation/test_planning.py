import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import concordant as cc

TRIAL = cc.Scenario.matching(concordance=0.72, event_share=0.2, tmax=5, accrual=2)
SETTINGS = {
    "plain": {},
    "accrual": {"tmax": 5, "accrual": 2},
    "accrual to the end": {"tmax": 5, "accrual": 5, "covariate": "normal"},
    "dropout alone": {"tmax": None, "dropout_rate": 0.1, "baseline": cc.hazards.Weibull(0.5)},
    "groups": {"tmax": 3, "accrual": 1, "groups": 4, "baseline": cc.hazards.Gompertz(0.3)},
    "a function": {"tmax": 8, "accrual": 3, "baseline": lambda t: np.exp(-t / 4)},
    "own values": {"covariate": np.random.default_rng(0).lognormal(size=500), "standardize": False},
}


def test_the_event_share_with_accrual_by_hand():
    # A hazard of 1 and follow-up uniform on [1, 2] leave exp(-1) - exp(-2) without an event.
    scenario = cc.Scenario(beta=0, log_base_rate=0, tmax=2, accrual=1)
    assert scenario.event_share() == pytest.approx(1 - np.exp(-1) + np.exp(-2), abs=1e-10)
    assert cc.Scenario(tmax=None).event_share() == pytest.approx(1, abs=1e-10)


def test_accrual_and_dropout_follow_their_integrals():
    scenario = cc.Scenario(1, -1, tmax=5, groups=2, accrual=3, dropout_rate=0.2)
    low, high = np.exp([-2, 0])

    def integral(rate, others, subjects):
        def density(t):
            followed = np.exp(-0.2 * t) * min(1, (5 - t) / 3)
            return rate * np.exp(-(rate + others) * t) * followed**subjects

        return integrate.quad(density, 0, 5, points=[2])[0]

    share = (integral(low, 0, 1) + integral(high, 0, 1)) / 2
    tied = integral(low, low, 2) + integral(high, high, 2)
    right, wrong = integral(high, low, 2), integral(low, high, 2)
    assert scenario.event_share() == pytest.approx(share, abs=1e-9)
    expected = (right + tied / 2) / (right + wrong + tied)
    assert scenario.oracle_concordance() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(("c", "share"), [(0.72, 0.2), (0.55, 0.7), (0.8, 0.02)])
def test_a_matched_scenario_has_its_targets_in_theory_and_in_simulation(setting, c, share):
    scenario = cc.Scenario.matching(concordance=c, event_share=share, **SETTINGS[setting])
    assert scenario.oracle_concordance() == pytest.approx(c, abs=1e-6)
    assert scenario.event_share() == pytest.approx(share, abs=1e-6)
    cohort = scenario.simulate(100_000, rng=0)
    seen = cc.concordance("time", "event", risk="linear_predictor", data=cohort)
    assert abs(seen.estimate - c) < 4 * seen.std_error
    assert abs(cohort.event.mean() - share) < 4 * np.sqrt(share * (1 - share) / 1e5)


def test_one_target_leaves_the_other_parameter_alone():
    assert cc.Scenario.matching(concordance=0.6, log_base_rate=-3).log_base_rate == -3
    assert cc.Scenario.matching(event_share=0.1, beta=0.3).beta == 0.3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"concordance": 0.8, "groups": 2, "tmax": None}, "from 0.5 to 0.75"),
        ({"concordance": 0.8, "event_share": 0.2, "groups": 2}, "from 0.5 to 0.777"),
        ({"event_share": 0.2, "tmax": None}, "neither tmax nor dropout"),
        ({"concordance": 72}, "below 1"),
        ({"event_share": 20}, "at most 1"),
        ({"concordance": 0.7, "beta": 1}, "concordance sets beta"),
        ({"concordance": 0.7, "tmax": 2, "accrual": 3}, "accrual"),
        ({"concordance": 0.7, "tmax": None, "accrual": 3}, "accrual"),
        ({}, "pass concordance="),
    ],
)
def test_a_target_out_of_reach_is_refused(given, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cc.Scenario.matching(**given)


def test_subjects_enter_evenly_and_keep_their_entry_when_censored_again():
    cohort = TRIAL.simulate(5000, rng=0)
    assert stats.kstest(cohort.entry_time, stats.uniform(0, 2).cdf).pvalue > 0.001
    for tmax, each in ((5, cohort), (3, cohort.censor(tmax=3))):
        assert each.time == pytest.approx(np.minimum(cohort.event_time, tmax - cohort.entry_time))


def test_censor_takes_an_end_for_each_row():
    frame = pd.DataFrame({"t": [3.0, 8.0, 5.0], "end": [10, 6, 5]})
    for time, event in (
        cc.censor(frame.t, tmax=[10, 6, 5]),
        cc.censor("t", tmax="end", data=frame),
    ):
        assert (time.tolist(), event.tolist()) == ([3, 6, 5], [True, False, True])
    days = frame.apply(pd.to_timedelta, unit="D")
    assert cc.censor(days.t, tmax=days.end)[1].tolist() == [True, False, True]
    for tmax, message in (([10, 6], "tmax"), ([10, 0, 5], "above 0"), ([10, np.nan, 5], "missing")):
        with pytest.raises(ValueError, match=message):
            cc.censor(frame.t, tmax=tmax)


def studies(n, count):
    cohort = TRIAL.simulate(n * count, rng=1)
    return cohort, {"strata": np.arange(n * count) % count, "data": cohort}


@pytest.mark.main_build_only
@pytest.mark.parametrize(
    ("statistic", "width"),
    [("harrell", 0.1), ("harrell", 0.3), ("uno", 0.1), ("auc", 0.2), ("slope", 1), ("ratio", 0.5)],
)
def test_studies_of_the_planned_size_have_the_width(statistic, width):
    at = None if statistic in ("harrell", "uno") else 4
    plan = cc.sample_size(TRIAL, width=width, statistic=statistic, at=at, rng=0)
    cohort, options = studies(plan.n, 1000)
    if at is None:
        found = cc.concordance("time", "event", risk="age", weighting=statistic, **options)
    elif statistic == "auc":
        found = cc.time_auc("time", "event", risk="age", at=at, **options)
    else:
        found = cc.calibration("time", "event", survival=cohort.survival_at(at), at=at, **options)
        found = found.estimates[statistic]
    table = found.by_stratum.table()
    assert np.nanmedian(table["high"] - table["low"]) == pytest.approx(width, rel=0.05)
    assert plan.events == round(0.2 * plan.n)


@pytest.mark.main_build_only
def test_studies_of_the_planned_size_have_the_power():
    noise = np.random.default_rng(2).normal(size=2_000_000)
    vast = TRIAL.simulate(len(noise), rng=3)
    rival = cc.concordance(vast.time, vast.event, risk=vast.linear_predictor + noise).estimate
    plan = cc.sample_size(TRIAL, rival=rival, power=0.8, rng=0)
    cohort, options = studies(plan.n, 2000)
    models = {"a": cohort.linear_predictor, "b": cohort.linear_predictor + noise[: len(cohort)]}
    lead = cc.compare("time", "event", risk=models, **options).difference("a", "b")
    assert np.mean(lead.by_stratum.table()["pvalue"] < 0.05) == pytest.approx(0.8, abs=0.04)
    assert f"80% power against a rival of {rival:g}" in str(plan)


def test_a_plan_hardly_depends_on_the_seed_and_says_what_it_assumed():
    plan, again, other = (cc.sample_size(TRIAL, width=0.05, rng=seed) for seed in (0, 0, 1))
    assert plan.n == again.n == pytest.approx(other.n, rel=0.02)
    assert "followed for 3 to 5, with no dropout; 20.0% have an event" in str(plan)
    assert pickle.loads(pickle.dumps(plan)).to_dict() == plan.to_dict()
    fewer, found, fourfold = plan.table([plan.n - 1, plan.n, 4 * plan.n])["width"]
    assert fewer > 0.05 >= found
    assert fourfold == pytest.approx(0.025, rel=0.01)
    wider = cc.sample_size(TRIAL, width=0.05, confidence_level=0.99, rng=0)
    assert wider.n / plan.n == pytest.approx((2.5758 / 1.96) ** 2, rel=0.02)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "either width="),
        ({"rival": 0.7}, "both rival= and power="),
        ({"width": 0.1, "rival": 0.7, "power": 0.8}, "either width="),
        ({"width": 5}, "below 1"),
        ({"width": 1e-8}, "over 1e\\+12 subjects"),
        ({"rival": 0.75, "power": 0.8}, "true model's 0.7200"),
        ({"rival": 0.7, "power": 80}, "such as 0.8"),
        ({"width": 0.1, "at": 3}, "at= goes with"),
        ({"width": 0.1, "statistic": "auc"}, "at= goes with"),
        ({"width": 0.1, "statistic": "auc", "at": 5}, "no one is followed"),
        ({"rival": 0.7, "power": 0.8, "statistic": "slope", "at": 3}, "no paired test"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(given, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cc.sample_size(TRIAL, **given)


def test_events_too_rare_to_plan_for_are_refused():
    with pytest.raises(ValueError, match="at least 1e-06"):
        cc.sample_size(replace(TRIAL, log_base_rate=-30), width=0.1)


def test_a_sweep_over_n_agrees_with_the_plan():
    table = cc.sweep(TRIAL, n=[500, 2000], replicates=40, rng=0)
    assert table["n"].tolist() == [500, 2000]
    planned = cc.sample_size(TRIAL, width=0.05, rng=0).table([500, 2000])["width"]
    assert table["width"] == pytest.approx(planned, rel=0.05)
    with pytest.raises(TypeError, match="exactly one"):
        cc.sweep(n=[10, 20], beta=[1, 2])


def test_a_matched_predictor_is_normal_unless_told():
    targets = {"concordance": 0.75, "event_share": 0.2}
    assert cc.Scenario.matching(**targets).covariate == "normal"
    assert cc.Scenario.matching(**targets, covariate="uniform").covariate == cc.Scenario().covariate
