"""Strata, clusters, entry and censoring models for the AUC and the ROC curve."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from witnesses import derivatives, observation, roc
from witnesses.cohorts import cohort, late_cohort, tied_cohort

import concordant as cc


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("model", ["sample", "entry", "cox"])
def test_estimates_match_the_definition(model, stratified, steps):
    n = 90
    time, status, risk, entry = late_cohort(n, steps=steps)
    rng, at = np.random.default_rng(2), np.sort(time)[55]
    weights = rng.uniform(0.2, 2, n) * (np.arange(n) % 11 > 0)
    strata = np.arange(n) % 2 if stratified else None
    entry, z = (
        entry if model == "entry" else None,
        rng.normal(size=(n, 1)) if model == "cox" else None,
    )
    if model == "cox":
        chance = observation.from_cox_model(time, status > 0, weights, z, strata)
    else:
        chance = observation.from_sample(time, status > 0, weights, entry, strata)
    cases, controls = roc.roles(time, status, at, weights, chance, entry)

    options = {
        "weights": weights,
        "strata": strata,
        "entry": entry,
        "censoring_covariates": z,
        "censoring_by_score": False,
        "cause": 1,
    }
    curve = cc.time_roc(time, status, risk=risk, at=at, **options)
    assert curve.auc.estimate == pytest.approx(roc.area(risk, cases, controls, strata), abs=1e-12)
    assert (curve.n_cases, curve.n_controls) == (
        np.count_nonzero(cases),
        np.count_nonzero(controls),
    )
    for label, part in [(None, curve), *(curve.by_stratum or {}).items()]:
        own = 1 if label is None else strata == label
        points = part.at_threshold(roc.thresholds(risk))
        expected = roc.weighted_curve(risk, own * cases, own * controls)
        np.testing.assert_allclose(
            [points.sensitivity, 1 - points.specificity], expected, atol=1e-12
        )
    point, positive = curve.at_threshold(0), risk > 0
    assert point.ppv == pytest.approx(cases @ positive / ((cases + controls) @ positive))
    assert point.npv == pytest.approx(controls @ ~positive / ((cases + controls) @ ~positive))

    prepared = cc.Outcome(time, status, **options)
    assert prepared.time_roc(risk=risk, at=at).auc == curve.auc
    assert prepared.compare_auc(risk={"a": risk}, at=at).estimates["a"] == curve.auc
    assert prepared.time_auc(survival=-risk, at=at).std_error == [curve.auc.std_error]


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("cut", [False, True])
def test_influence_with_entry_is_the_derivative(cut, steps):
    n = 70
    time, status, risk, entry = late_cohort(n, steps=steps)
    weights, strata, cluster = (
        np.random.default_rng(0).uniform(1, 2, n),
        np.arange(n) % 2,
        np.arange(n) // 5,
    )
    at = np.sort(time)[45]
    if cut:
        time, status, entry = np.minimum(time, at), status * (time <= at), entry * (entry < at)
    options = {"at": at, "entry": entry, "strata": strata, "cause": 1}

    def statistics(w):
        curves = [
            cc.time_roc(time, status, risk=x, weights=w, **options) for x in (risk, risk % 1.5)
        ]
        point, part = curves[0].at_threshold(0), curves[0].by_stratum[1]
        measures = [getattr(point, name) for name in ("sensitivity", "specificity", "ppv", "npv")]
        return np.array(
            [*map(float, curves), *measures, float(part), part.at_threshold(0).sensitivity]
        )

    effects = derivatives.influence(statistics, weights) * np.sqrt(n / (n - 1))
    effects[:, -2:] *= np.sqrt((n - 1) / n * 35 / 34)  # A stratum's own n / (n - 1).
    curve = cc.time_roc(time, status, risk=risk, weights=weights, influence=True, **options)
    np.testing.assert_allclose(curve.influence, effects[:, 0], atol=1e-9)

    by_cluster = effects.reshape(-1, 5, effects.shape[1]).sum(axis=1)
    options |= {"weights": weights, "cluster": cluster}
    both = cc.compare_auc(time, status, risk={"a": risk, "b": risk % 1.5}, **options)
    np.testing.assert_allclose(both.covariance, by_cluster[:, :2].T @ by_cluster[:, :2], atol=1e-9)
    curve = cc.time_roc(time, status, risk=risk, **options)
    part = curve.by_stratum[1]
    found = [
        *curve.at_threshold(0).table()["std_error"],
        part.auc.std_error,
        part.at_threshold(0).std_error("sensitivity"),
    ]
    np.testing.assert_allclose(found, np.linalg.norm(by_cluster[:, 2:], axis=0), atol=1e-8)


def test_influence_without_entry_is_close_to_the_derivative():
    # riskRegression's formula divides by Y where the derivative has Y - 1.
    time, event, risk = cohort(400)
    options = {
        "risk": risk,
        "at": 0.6,
        "strata": np.arange(400) % 3 == 0,
        "censoring_by_score": False,
    }
    effects = derivatives.influence(
        lambda w: float(cc.time_auc(time, event, weights=w, **options)), np.ones(400)
    )
    found = cc.time_auc(time, event, influence=True, **options).influence[:, 0]
    assert np.linalg.norm(found - effects) < 0.005 * np.linalg.norm(effects)


def test_options_that_say_nothing_change_nothing():
    time, event, risk = tied_cohort(200)
    plain = cc.time_roc(time, event, risk=risk, at=3).auc
    for options in ({"entry": 0 * time}, {"cluster": np.arange(200)}, {"strata": 0 * time}):
        auc = cc.time_roc(time, event, risk=risk, at=3, **options).auc
        assert (auc.estimate, auc.std_error) == pytest.approx(
            (plain.estimate, plain.std_error), rel=1e-13
        )
    noisy = time + 1e-12 * (np.arange(200) % 3)
    assert cc.time_roc(noisy, event, risk=risk, at=3, timefix=True).auc == plain


def test_each_stratum_is_as_if_scored_alone():
    time, event, risk = cohort(300)
    strata = np.where(
        time > 0.4, np.arange(300) % 2, np.arange(300) % 3
    )  # No one in 2 outlives 0.4.
    result = cc.time_auc(time, event, risk=risk, at=[0.2, 1], strata=strata)
    for label in (0, 1, 2):
        rows = strata == label
        alone = cc.time_auc(time[rows], event[rows], risk=risk[rows], at=[0.2, 1])
        for name in ("estimate", "std_error", "low", "high"):
            np.testing.assert_allclose(result.by_stratum[label].table()[name], alone.table()[name])
    assert np.isnan(result.by_stratum[2].estimate[1])
    rows = strata < 2
    assert result.estimate[1] == float(
        cc.time_auc(time[rows], event[rows], risk=risk[rows], at=1, strata=strata[rows])
    )


@pytest.mark.parametrize("method", ["ipcw", "km"])
def test_follow_up_cut_at_the_horizon(method):
    time, event, risk = tied_cohort(300)
    complete = cc.time_roc(np.minimum(time, 4), time <= 4, risk=risk, at=4, method=method)
    assert float(complete) == pytest.approx(roc_auc_score(time <= 4, risk))
    # With earlier censoring too, it is as if those censored at the cut had been followed on.
    event = event & (time <= 4)
    cut = cc.time_roc(np.minimum(time, 4), event, risk=risk, at=4, method=method).auc
    followed = cc.time_roc(
        np.where((time >= 4) & ~event, 5, time), event, risk=risk, at=4, method=method
    ).auc
    assert (cut.estimate, cut.std_error) == pytest.approx((followed.estimate, followed.std_error))


def test_smoothing_keeps_a_rare_group_at_either_end():
    rare = np.arange(600) < 36
    time = np.random.default_rng(0).exponential(np.where(rare, 0.3, 10))
    for marker in (rare, ~rare):
        curve = cc.time_roc(time, risk=marker, at=0.5, method="nne")
        assert float(curve) == pytest.approx(roc_auc_score(time <= 0.5, marker))


@pytest.mark.parametrize("make", [np.array, np.asfortranarray, pd.DataFrame, np.ndarray.tolist])
def test_a_score_for_each_horizon(make):
    time, event, risk = cohort(200)
    at, scores = [1, 0.3, 0.6], np.column_stack([risk, -risk, risk % 1])
    alone = [
        cc.compare_auc(time, event, risk={"a": x, "b": risk}, at=t)
        for x, t in zip(scores.T, at, strict=True)
    ]
    result = cc.time_auc(time, event, risk=make(scores), at=at)
    assert result.estimate.tolist() == [
        float(cc.time_auc(time, event, risk=x, at=t)) for x, t in zip(scores.T, at, strict=True)
    ]
    together = cc.compare_auc(time, event, risk={"a": make(scores), "b": risk}, at=at)
    np.testing.assert_array_equal(together.covariance, [each.covariance for each in alone])
    np.testing.assert_array_equal(
        together.difference("a", "b").pvalue, [each.difference("a", "b").pvalue for each in alone]
    )
    with pytest.raises(ValueError, match="3 columns for 2 horizon"):
        cc.time_auc(time, event, risk=make(scores), at=at[:2])


def test_columns_labelled_by_horizon_must_be_in_their_order():
    time, event, risk = cohort(50)
    with pytest.raises(ValueError, match="same order"):
        cc.time_auc(time, event, risk=pd.DataFrame({0.5: risk, 1.0: -risk}), at=[1, 0.5])


def test_an_undefined_horizon_among_defined_ones():
    time, event, risk = cohort(200)
    event[time.argmax()] = False
    result = cc.time_auc(time, event, risk=risk, at=[0, 0.5, 1, 99])
    defined = cc.time_auc(time, event, risk=risk, at=[0.5, 1])
    np.testing.assert_array_equal(result.estimate, [np.nan, *defined.estimate, np.nan])
    assert np.isnan(result.confidence_interval().low).tolist() == [True, False, False, True]
    assert result.mean == defined.mean
    assert [
        "no case" in result.reasons[0],
        result.reasons[1],
        "no control" in result.reasons[3],
    ] == [True, None, True]
    assert result.reasons[0] in repr(result)
    with pytest.raises(cc.NoComparablePairsError, match="at=0 has no case"):
        cc.time_auc(time, event, risk=risk, at=[0, 99])


def test_a_point_without_censoring_is_a_two_by_two_table():
    time, _, risk = cohort(400)
    case, positive = time <= 0.5, risk > 0.3
    point = cc.time_roc(time, risk=risk, at=0.5).at_threshold(0.3)
    smoothed = cc.time_roc(
        time, risk=risk, at=0.5, method="km", n_resamples=300, rng=0
    ).at_threshold(0.3)
    tables = {
        "sensitivity": positive[case],
        "specificity": ~positive[~case],
        "ppv": case[positive],
        "npv": ~case[~positive],
    }
    for measure, hits in tables.items():
        error = np.sqrt(hits.var() / len(hits) * 400 / 399)
        assert getattr(point, measure) == pytest.approx(hits.mean()) == getattr(smoothed, measure)
        assert point.std_error(measure) == pytest.approx(error)
        assert smoothed.std_error(measure) == pytest.approx(error, rel=0.15)
        low, high = point.confidence_interval(measure)
        assert high - low == pytest.approx(2 * 1.96 * error, rel=0.03)
    nobody = cc.time_roc(time, risk=risk, at=0.5).at_threshold(99)
    assert np.isnan(nobody.ppv)
    assert (
        0
        == nobody.confidence_interval("sensitivity").low
        < nobody.confidence_interval("sensitivity").high
    )


@pytest.mark.parametrize("method", ["km", "nne"])
def test_heagertys_curves_on_many_rows(method):
    time, event, risk = cohort(40_000)
    curve = cc.time_roc(
        time, event, risk=risk, at=1, method=method, span=0.1 if method == "nne" else None
    )
    ascending = np.argsort(risk)

    def survival(rows):
        return cc.kaplan_meier(time[rows], event[rows])(1)

    for cut in (5, 9000, 20_000, 39_900):
        if method == "km":
            found = (1 - curve.specificity[cut]) * survival(ascending) / (1 - cut / 40_000)
            expected = survival(ascending[cut:])
        else:
            found = np.diff(curve.specificity)[cut] / np.diff(curve.specificity)[0]
            expected = survival(ascending[max(cut - 3999, 0) : cut + 4000]) / survival(
                ascending[:4000]
            )
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-11)


@pytest.mark.main_build_only
def test_intervals_cover_when_low_risk_subjects_leave_much_sooner():
    rng = np.random.default_rng(0)
    risk = rng.normal(size=500_000)
    time, end = rng.exponential(np.exp(-risk)), rng.exponential(1.3 * np.exp(risk))
    truth, covered = float(cc.time_auc(time, risk=risk, at=1)), []
    for t, c, x in zip(*(each.reshape(-1, 500)[:300] for each in (time, end, risk)), strict=True):
        curve = cc.time_roc(np.minimum(t, c), t <= c, risk=x, at=1, censoring_covariates=x)
        low, high = curve.auc.confidence_interval()
        covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.93
