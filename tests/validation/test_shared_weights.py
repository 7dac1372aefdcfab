"""One set of weights for censoring serves every model and every measure of a call."""

import pickle

import numpy as np
import pytest
from witnesses import observation, roc
from witnesses.cohorts import cohort, late_cohort, true_risk

import concordant as cc


def observed(event_time, dropout):
    return np.minimum(event_time, dropout), event_time <= dropout


def two_models(n):
    """Event times, dropout that depends on x, and risks by time 1 without and with x."""
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, n))
    rate = 0.2 * np.exp(0.3 * x + 0.6 * z)
    models = {"old": -np.expm1(-0.208 * np.exp(0.6 * z)), "full": -np.expm1(-rate)}
    return rng.exponential(1 / rate), rng.exponential(1.4 * np.exp(-0.7 * x)), models


def test_by_hand():
    """Among the 20 of high risk, half leave before anything happens, so the others count twice."""
    time, event, counts = [1, 2, 5, 2, 5], [0, 1, 0, 1, 0], [10, 5, 5, 2, 18]
    options = {"risk": [0.6, 0.6, 0.6, 0.1, 0.1], "counts": counts}
    result = cc.time_auc(time, event, at=3, censoring_weights=True, **options)
    assert result.censoring_weights.tolist() == [0, 2, 2, 1, 1]
    area = (10 * 18 + (10 * 10 + 2 * 18) / 2) / (12 * 28)
    assert float(result) == pytest.approx(area)
    uno = cc.concordance(time, event, weighting="uno", tau=3, censoring_by_score=True, **options)
    assert float(uno) == pytest.approx(area)  # All the events share one time.
    assert uno.statistic == "Uno's C (censoring by score) up to 3"


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("stratified", [False, True])
def test_several_models_match_the_definition(stratified, weighted, steps):
    n, rng = 400, np.random.default_rng(2)
    time, status, score, _ = late_cohort(n, steps=steps)
    weights = rng.uniform(0.2, 2, n) * (np.arange(n) % 11 > 0) if weighted else np.ones(n)
    strata, at = np.arange(n) % 2 * stratified, np.sort(time)[280]
    risks = true_risk(np.c_[score, score + rng.normal(size=n), rng.normal(size=n)], 1).round(2)
    index = observation.censoring_index(time, status > 0, weights, risks, at, strata)
    groups = observation.score_groups(time, status > 0, weights, index, at, strata)
    chance = observation.from_sample(time, status > 0, weights, None, groups)
    cases, controls = roc.roles(time, status, at, weights, chance)

    options = {"cause": 1, "strata": strata, "risk": dict(zip("abc", risks.T, strict=True))}
    own = weights if weighted else None
    result = cc.validate(time, status, at=at, weights=own, censoring_weights=True, **options)
    np.testing.assert_allclose(result.censoring_weights * weights, cases + controls)
    harrell = cc.compare(time, status, tau=at, weights=cases + controls, **options)
    for name, risk in options["risk"].items():
        found = result[name]
        assert found["auc"].estimate == pytest.approx(roc.area(risk, cases, controls, strata))
        loss = (cases @ (1 - risk) ** 2 + controls @ risk**2) / weights.sum()
        assert found["brier"].estimate == pytest.approx(loss)
        assert result.calibration[name].observed == pytest.approx(cases.sum() / weights.sum())
        point = result.roc[name].at_threshold(0.5)
        assert point.sensitivity == pytest.approx(cases @ (risk > 0.5) / cases.sum())
        uno = found["uno"].estimate, found["uno"].std_error
        assert uno == pytest.approx((harrell[name].estimate, harrell[name].std_error))


def test_the_index_of_many_rows_on_any_threads():
    event_time, dropout, models = two_models(40_000)
    time, event = observed(np.ceil(8 * event_time), np.ceil(8 * dropout))
    models = {name: each.round(2) for name, each in models.items()}
    one, several = (
        cc.compare_auc(time, event, risk=models, at=8, censoring_weights=True, workers=workers)
        for workers in (1, 3)
    )
    np.testing.assert_array_equal(one.censoring_weights, several.censoring_weights)
    every = np.column_stack([time, event, *models.values()])
    rows, copies, counts = np.unique(every, axis=0, return_inverse=True, return_counts=True)
    risks = {"old": rows[:, 2], "full": rows[:, 3]}
    counted = cc.compare_auc(*rows.T[:2], risk=risks, at=8, counts=counts, censoring_weights=True)
    np.testing.assert_allclose(one.censoring_weights, counted.censoring_weights[copies.ravel()])


def test_models_that_rank_alike_get_the_weights_of_one():
    time, event, score = cohort(500)
    risk, options = true_risk(score.round(1), 1), {"at": 1, "censoring_weights": True}
    both = cc.compare_brier(time, event, risk={"a": risk, "b": risk**2}, **options)
    alone = cc.brier(time, event, survival=1 - risk, **options)
    np.testing.assert_allclose(both.censoring_weights, alone.censoring_weights)


def test_models_that_treat_everyone_have_one_net_benefit():
    event_time, dropout, models = two_models(500)
    found = cc.validate(*observed(event_time, dropout), risk=models, at=1, thresholds=0.001)
    assert found.measures["net_benefit_0.001"].difference("full", "old").estimate == 0
    assert found.calibration["old"].observed == found.calibration["full"].observed


def test_a_copy_of_a_model_is_no_better():
    time, event, score = cohort(400)
    tied = true_risk(score, 1).round(1).clip(0.05, 0.95)
    models = {"model": tied, "copy": tied + 1e-9 * np.random.default_rng(0).normal(size=400)}
    gap = cc.validate(time, event, risk=models, at=1).measures["brier"].difference("copy", "model")
    assert abs(gap.estimate) < 1e-8


@pytest.mark.main_build_only
def test_the_better_model_is_found_better():
    event_time, dropout, models = two_models(200_000)
    truth, found = (
        cc.validate(*outcome, risk=models, at=1, thresholds=0.2).measures
        for outcome in ((event_time,), observed(event_time, dropout))
    )
    for name, tolerance in {
        "brier": 8e-4,
        "auc": 4e-3,
        "uno": 4e-3,
        "net_benefit_0.2": 2e-3,
    }.items():
        gap, true_gap = (each[name].difference("full", "old").estimate for each in (found, truth))
        assert gap == pytest.approx(true_gap, abs=tolerance)


@pytest.mark.main_build_only
def test_low_risk_subjects_leave_sooner():
    rng = np.random.default_rng(0)
    x = rng.normal(size=50_000)
    event_time, risk = rng.exponential(np.exp(-x) / 0.15), true_risk(x, 0.45)
    seen = observed(event_time, rng.exponential(5 * np.exp(x)))
    for function, tolerance in ((cc.time_auc, 0.008), (cc.time_roc, 0.008), (cc.brier, 0.004)):
        truth = float(function(event_time, risk=risk, at=3))
        assert float(function(*seen, risk=risk, at=3)) == pytest.approx(truth, abs=tolerance)
        assert abs(float(function(*seen, risk=risk, at=3, censoring_by_score=False)) - truth) > 0.02
    uno = cc.concordance(*seen, risk=x, weighting="uno", tau=3, censoring_by_score=True)
    assert float(uno) == pytest.approx(float(cc.concordance(event_time, risk=x, tau=3)), abs=0.007)


@pytest.mark.main_build_only
def test_a_model_of_censoring_with_yearly_visits():
    rng, n = np.random.default_rng(0), 100_000
    x, noise = rng.normal(size=(2, n))
    event_time, options = np.ceil(8 * rng.exponential(np.exp(-x))), {"risk": true_risk(x, 5 / 8)}
    seen = observed(event_time, rng.geometric(0.15, n))
    found = cc.validate(*seen, at=5, censoring_covariates=noise, **options)["model"]
    truth = float(cc.brier(event_time, at=5, **options))
    assert float(found["brier"]) == pytest.approx(truth, abs=0.0015)
    assert float(found["ratio"]) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    "function", [cc.time_auc, cc.time_roc, cc.brier, cc.calibration, cc.net_benefit, cc.validate]
)
def test_the_result_says_what_was_assumed_and_gives_its_weights(function):
    time, event, score = cohort(200)
    time[7], options = np.nan, {"risk": true_risk(score, 1), "at": 1, "nan_policy": "omit"}
    result = function(time, event, **options)
    assert "censoring_by_score=False gives R's single curve" in repr(result)
    assert result.censoring_weights is None

    result = function(time, event, censoring_by_score=False, censoring_weights=True, **options)
    assert "independent of the event and of the predictions" in repr(result)
    kept = np.isfinite(time)
    expected = np.sum(roc.ipcw_weights(time[kept], 1 * event[kept], 1, np.ones(199)), axis=0)
    found = pickle.loads(pickle.dumps(result)).censoring_weights
    np.testing.assert_allclose(found, np.insert(expected, 7, 0))


def test_weights_at_several_horizons_and_with_entry():
    time, status, score, entry = late_cohort(120)
    at, ones = [0.5, 0.2], np.ones(120)
    found = cc.time_auc(time, status > 0, risk=score, at=at, entry=entry, censoring_weights=True)
    chance = observation.from_sample(time, status > 0, ones, entry)
    expected = [np.sum(roc.roles(time, status, each, ones, chance, entry), axis=0) for each in at]
    np.testing.assert_allclose(found.censoring_weights, np.transpose(expected))


def test_the_mean_auc_gives_no_horizon_a_negative_weight():
    for seed in range(40):
        time, event, score = cohort(150, seed)
        found = cc.time_auc(time, event, risk=np.c_[score, -score], at=[0.5, 0.501])
        assert found.estimate.min() <= found.mean <= found.estimate.max() + 1e-15


def test_unos_c_by_censoring_strata_is_that_of_validate():
    time, event, score = cohort(300)
    options = {"risk": true_risk(score, 1), "censoring_strata": np.arange(300) % 3}
    result = cc.validate(time, event, at=1, **options)
    assert result["model"]["uno"] == cc.concordance(time, event, weighting="uno", tau=1, **options)
    assert "Uno's C (censoring by strata)" in repr(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tau": 3}, 'uses no censoring_by_score: use "uno"'),
        ({"weighting": "uno"}, "pass that as tau="),
        ({"weighting": "uno", "tau": 9}, "no one is under observation at tau=9"),
    ],
)
def test_unos_c_by_score_needs_a_horizon(options, message):
    with pytest.raises(ValueError, match=message):
        cc.concordance([1, 2, 4], [1, 1, 0], risk=[3, 2, 1], censoring_by_score=True, **options)
