import numpy as np
import pytest
from scipy import special
from witnesses import calibration as witness
from witnesses import derivatives, observation, roc
from witnesses.cohorts import cohort, late_cohort, true_risk

import concordant as cc

MEASURES = ("ratio", "slope", "ici", "e50", "e90")


def measures(result):
    return [result.estimates[name].estimate for name in MEASURES]


def test_by_hand():
    result = cc.calibration([1, 2, 3, 5], [1, 0, 1, 1], risk=[0.5] * 4, at=4)
    assert (result.observed, result.expected) == (0.625, 0.5)
    assert (float(result.ratio), result.ici, result.curve(0.5)) == (1.25, 0.125, 0.625)
    assert np.isnan(result.slope.estimate)
    assert list(result.reasons) == ["slope"]


def test_two_risk_groups_by_hand():
    """The censoring at 1 doubles the weights in its own group, whose risk is then 2 in 4."""
    time, event = [1, 1, 2, 5, 2, 5, 5, 5], [0, 0, 1, 0, 1, 0, 0, 0]
    result = cc.calibration(time, event, risk=[0.6] * 4 + [0.1] * 4, at=3, counts=[5] * 8)
    assert (result.observed, result.n_cases, result.n_controls) == (3 / 8, 10, 20)
    rise, run = (witness.link(a) - witness.link(b) for a, b in ((0.5, 0.25), (0.6, 0.1)))
    assert result.slope.estimate == pytest.approx(rise / run)
    assert result.ici == pytest.approx((0.1 + 0.15) / 2)
    np.testing.assert_allclose(result.grouped()["estimate"], [0.25, 0.5])


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("way", ["score", "weights", "one curve", "labels", "covariates", "entry"])
def test_it_matches_the_definition(way, steps):
    n, rng = 200, np.random.default_rng(3)
    time, status, score, entry = late_cohort(n, steps=steps)
    at, risk = np.sort(time)[120], 0.7 * true_risk(score / score.std(), 0.7)
    weights = rng.integers(1, 4, n) if way == "weights" else np.ones(n, int)
    z, labels, exits = rng.normal(size=(n, 1)), np.arange(n) % 3, status > 0
    options, chance = {
        "score": ({}, None),
        "weights": ({"weights": weights}, None),
        "one curve": ({"censoring_by_score": False}, observation.from_curve(time, exits)),
        "labels": (
            {"censoring_strata": labels},
            observation.from_sample(time, exits, weights, None, labels),
        ),
        "covariates": (
            {"censoring_covariates": z},
            observation.from_cox_model(time, exits, weights, z),
        ),
        "entry": ({"entry": entry}, observation.from_sample(time, exits, weights, entry)),
    }[way]
    if chance is None:
        cases, controls = witness.roles(time, status, risk, at, weights)
    else:
        cases, controls = roc.roles(time, status, at, weights, chance, options.get("entry"))
    result = cc.calibration(time, status, risk=risk, at=at, cause=1, **options)

    link = witness.link(risk)
    _, (slope, _), (error, _) = witness.binomial(cases, controls, link)
    _, (intercept,), _ = witness.binomial(cases, controls, offset=link)
    assert result.observed == pytest.approx(cases.sum() / (cases + controls).sum())
    found = result.intercept.estimate, result.slope.estimate
    assert found == pytest.approx((intercept, slope), 1e-6)
    if way == "entry":  # Its errors and its quantiles are weighted otherwise.
        return
    assert result.slope.std_error == pytest.approx(error, 1e-6)
    bend = witness.spline(link, np.quantile(link.repeat(weights), [0.1, 0.5, 0.9]))
    curve, *_ = witness.binomial(cases, controls, link, bend)
    np.testing.assert_allclose(result.curve(risk), curve, atol=1e-7)
    distance = abs(curve - risk).repeat(weights)
    expected = [distance.mean(), *np.quantile(distance, [0.5, 0.9])]
    np.testing.assert_allclose(measures(result)[2:], expected, atol=1e-7)


@pytest.mark.main_build_only
@pytest.mark.parametrize(
    "twist", ["log-normal", "whole years", "crossing", "dropout by score", "unlike centres"]
)
def test_true_risks_are_not_condemned(twist):
    n, rng = 200_000, np.random.default_rng(0)
    x, end = rng.normal(size=n), rng.uniform(0, 3, n)
    time, risk = rng.exponential(np.exp(-x)), true_risk(x, 1)
    if twist == "log-normal":
        time, risk = np.exp(rng.normal(size=n) - x), special.ndtr(x)
    elif twist == "whole years":
        time, end = np.ceil(2 * time) / 2, np.ceil(2 * end) / 2
    elif twist == "crossing":
        time **= np.exp(-0.7 * x)
    elif twist == "dropout by score":
        end = rng.exponential(2 * np.exp(-0.6 * x))
    else:
        end = np.where(x + rng.normal(0, 0.5, n) > 0, end / 2.5, end + 0.8)
    seen = cc.validate(np.minimum(time, end), time <= end, risk=risk, at=1, thresholds=0.5)["model"]
    whole = cc.validate(time, risk=risk, at=1, thresholds=0.5)["model"]
    for name, truth in {"ratio": 1, "intercept": 0, "slope": 1}.items():
        assert seen[name].estimate == pytest.approx(truth, abs=0.02)
    for name in ("auc", "brier", "ici", "net_benefit_0.5"):
        assert seen[name].estimate == pytest.approx(whole[name].estimate, abs=0.005)


def test_the_interval_of_a_distance_can_hold_zero():
    def holds_zero(seed, power):
        time, event, score = cohort(1000, seed)
        result = cc.calibration(time, event, risk=true_risk(score, 0.6) ** power, at=0.6)
        return [result.estimates[name].confidence_interval().low == 0 for name in MEASURES[2:]]

    assert np.mean([holds_zero(seed, 1) for seed in range(100)], axis=0).min() >= 0.92
    assert not np.any([holds_zero(seed, 2) for seed in range(20)])


def test_a_distance_varies_with_the_predictions_drawn():
    """Events are rare, so the curve is all but known, and the predictions are far too high."""
    results = []
    for rng in map(np.random.default_rng, range(200)):
        risk = rng.beta(1, 3, 3000)
        results.append(cc.calibration(rng.exponential(30 / risk), risk=risk, at=1).estimates)
    for name in MEASURES[2:]:
        estimates = np.array([each[name].estimate for each in results])
        errors = [each[name].std_error for each in results]
        assert np.mean(errors) == pytest.approx(estimates.std(), 0.2)
        low, high = np.transpose([tuple(each[name].confidence_interval()) for each in results])
        assert np.mean((low <= estimates.mean()) & (estimates.mean() <= high)) >= 0.92


def test_the_ratios_error_counts_the_predictions_too():
    time, event, score = cohort(300)
    options = {"risk": true_risk(score, 0.6), "at": 0.6, "censoring_by_score": False}
    effects = derivatives.influence(
        lambda w: float(cc.calibration(time, event, weights=w, **options).ratio), np.ones(300)
    )
    found = cc.calibration(time, event, **options).ratio.std_error
    assert found == pytest.approx(np.linalg.norm(effects), 0.005)


@pytest.mark.parametrize("late", [False, True])
def test_a_true_model_is_calibrated(late):
    rng = np.random.default_rng(0)
    score = rng.normal(size=200_000)
    time, risk = rng.exponential(np.exp(-score)), true_risk(score, 1)
    entry = late * rng.uniform(0, 1, len(time)) * (rng.random(len(time)) < 0.8)
    end, seen = entry + rng.exponential(2, len(time)), time > entry
    data = {"t": np.minimum(time, end), "e": time <= end, "p": risk, "a": entry}
    options = {"risk": "p", "entry": "a", "at": 1, "data": {k: v[seen] for k, v in data.items()}}
    result = cc.calibration("t", "e", **options)
    np.testing.assert_allclose(measures(result), [1, 1, 0, 0, 0], atol=0.012)
    assert result.expected == pytest.approx(risk.mean(), abs=0.004)
    worth = cc.net_benefit("t", "e", thresholds=[0.3, 0.6], **options).estimate
    truth = [np.mean((risk > c) * (risk - (1 - risk) * c / (1 - c))) for c in (0.3, 0.6)]
    np.testing.assert_allclose(worth, truth, atol=0.005)


@pytest.mark.parametrize("cause", [None, 1])
@pytest.mark.parametrize("method", ["weighted", "guide"])
def test_certain_predictions(cause, method):
    time, status, score, _ = late_cohort(200)
    status = status if cause else status > 0
    risk, options = true_risk(score, 0.5), {"at": 0.5, "cause": cause, "method": method}
    risk[np.flatnonzero(time > 0.5)[:5]] = 0
    risk[np.flatnonzero((time <= 0.5) & (status == 1))[:3]] = 1
    result = cc.calibration(time, status, risk=risk, **options)
    assert np.isfinite(measures(result)).all()
    assert result.curve([0, 1]).tolist() == pytest.approx([0, 1])
    assert "8 rows" in repr(result)
    risk[np.flatnonzero((time <= 0.5) & (status == 1))[3]] = 0
    result = cc.calibration(time, status, risk=risk, **options)
    assert np.isfinite(measures(result)).all()
    assert (result.n_certain, result.n_certain_wrong) == (9, 1)
    cases, controls = witness.roles(time, 1 * status, risk, 0.5, np.ones(200))
    share = cases[risk == 0].sum() / (cases + controls)[risk == 0].sum()
    assert result.curve(0) == pytest.approx(1 / 6 if method == "guide" else share)


@pytest.mark.parametrize("cause", [None, 1])
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.3, 0.4, 0.3], [0.03, 0.94, 0.03]])
@pytest.mark.parametrize("method", ["weighted", "guide"])
def test_risk_groups(shares, cause, method):
    time, status, score, _ = late_cohort(3000)
    status = status if cause else 1 * (status > 0)
    group = np.quantile(score, np.cumsum(shares)[:-1]).searchsorted(score)
    result = cc.calibration(
        time, status, risk=0.2 + 0.2 * group, at=0.5, cause=cause, method=method
    )
    groups = [group == g for g in range(len(shares))]
    own = [cc.cumulative_incidence(time[g], status[g], cause=1)(0.5) for g in groups]
    assert np.isfinite(measures(result)).all()
    np.testing.assert_allclose(result.curve.observed, own, atol=0.04)


def test_a_group_without_events_has_a_curve_but_no_slope():
    result = cc.calibration([1, 2, 5, 6, 7, 8], risk=[0.6] * 3 + [0.1] * 3, at=3)
    np.testing.assert_allclose(result.curve.observed, [0, 2 / 3])
    assert result.ici == pytest.approx((0.1 + 2 / 3 - 0.6) / 2)
    assert list(result.reasons) == ["slope"]


def test_the_bootstrap_agrees_with_the_formulas():
    time, event, score = cohort(600)
    options = {"risk": true_risk(score, 0.6) ** 2, "at": 0.6}
    formula = cc.calibration(time, event, **options).table()
    resampled = cc.calibration(time, event, n_resamples=300, rng=0, **options).table()
    np.testing.assert_allclose(resampled["std_error"], formula["std_error"], rtol=0.25)
    assert (resampled["std_error"] != formula["std_error"]).all()
