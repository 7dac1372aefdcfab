"""Censoring that is estimated within groups: labelled ones, or those of the score."""

import numpy as np
import pytest
from witnesses import observation, roc
from witnesses.cohorts import late_cohort, true_risk

import concordant as cc


def test_by_hand():
    """In centre a the censoring at 1 doubles the others' weights: 2 for the case and the control.
    Of the 3 * 3 pairs by weight, only the case of b against the control of a, 1 * 2, is wrong."""
    time, event, centre = [1, 1, 2, 5, 2, 5], [0, 0, 1, 0, 1, 0], list("aaaabb")
    options = {"risk": [0.5, 0.5, 0.9, 0.4, 0.3, 0.1], "at": 3, "censoring_strata": centre}
    assert float(cc.time_auc(time, event, **options)) == pytest.approx(7 / 9)
    losses = 2 * 0.1**2 + 2 * 0.4**2 + 0.7**2 + 0.1**2
    assert float(cc.brier(time, event, **options)) == pytest.approx(losses / 6)


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("by", ["label", "score"])
def test_estimates_match_the_definition(by, stratified, weighted, steps):
    n, rng = 150, np.random.default_rng(2)
    time, status, score, _ = late_cohort(n, steps=steps)
    weights = rng.uniform(0.2, 2, n) * (np.arange(n) % 11 > 0) if weighted else np.ones(n)
    strata = np.arange(n) % 2 * stratified
    horizons = np.sort(time)[[60, 100] if by == "label" else [60, 100, 140]]
    risks = true_risk(score, horizons).round(2)
    options = {"cause": 1, "weights": weights if weighted else None, "strata": strata}
    options |= (
        {"censoring_strata": np.arange(n) % 3} if by == "label" else {"censoring_by_score": True}
    )
    areas = cc.time_auc(time, status, risk=risks, at=horizons, **options)
    losses = cc.brier(time, status, survival=1 - risks, at=horizons, **options)

    for index, (at, risk) in enumerate(zip(horizons, risks.T, strict=True)):
        groups = 3 * strata + np.arange(n) % 3
        if by == "score":
            groups = observation.score_groups(time, status > 0, weights, risk, at, strata)
        chance = observation.from_sample(time, status > 0, weights, None, groups)
        cases, controls = roc.roles(time, status, at, weights, chance)
        assert areas.estimate[index] == pytest.approx(roc.area(risk, cases, controls, strata))
        loss = (cases @ (1 - risk) ** 2 + controls @ risk**2) / weights.sum()
        assert losses.estimate[index] == pytest.approx(loss)
        point = cc.time_roc(time, status, risk=risk, at=at, **options).at_threshold(0.5)
        assert point.sensitivity == pytest.approx(cases @ (risk > 0.5) / cases.sum())


def test_the_brier_score_has_the_influence_that_it_has_within_strata():
    """It is a mean over rows, so for it the two kinds of strata differ in the null model alone."""
    time, status, score, _ = late_cohort(200, steps=4)
    at, labels = [0.5, 1], np.arange(200) % 3
    options = {"risk": true_risk(score, at), "at": at, "cause": 1, "influence": True}
    found = cc.brier(time, status, censoring_strata=labels, **options)
    expected = cc.brier(time, status, strata=labels, **options)
    np.testing.assert_allclose(found.influence, expected.influence, atol=1e-14)
    assert found.integrated.std_error == pytest.approx(expected.integrated.std_error)


@pytest.mark.parametrize("function", [cc.time_auc, cc.brier])
@pytest.mark.parametrize("by", ["censoring_strata", "censoring_by_score"])
def test_errors_are_those_of_the_bootstrap(function, by):
    time, status, score, _ = late_cohort(1500)
    options = {"risk": true_risk(score, 1), "at": 1, by: score > 0 if "strata" in by else True}
    resampled = function(time, status > 0, n_resamples=600, rng=0, **options)
    assert function(time, status > 0, **options).std_error == pytest.approx(
        resampled.std_error, 0.08
    )


def test_groups_of_the_score_are_merged_until_they_are_followed():
    """Only the lowest risks are followed to the horizon, so all three groups become one."""
    risk, step = np.arange(60) / 60, np.arange(60) % 4
    time, event = np.where(risk < 0.3, 9, 1 + step), (risk > 0.3) & (step < 2)
    one_curve = cc.brier(time, event, risk=risk, at=5, censoring_by_score=False)
    assert cc.brier(time, event, risk=risk, at=5).estimate == pytest.approx(one_curve.estimate)


def test_a_censoring_stratum_that_is_lost_is_named():
    time, event = [1, 2, 3, 1, 4, 9], [1, 0, 0, 1, 1, 0]
    options = {"risk": np.linspace(0.9, 0.1, 6), "censoring_strata": list("aaabbb")}
    result = cc.time_auc(time, event, at=[2, 5], **options)
    assert np.isnan(result.estimate).tolist() == [False, True]
    assert "stratum 'a' is followed only until 3" in result.reasons[1]
    for function in (cc.time_roc, cc.brier):
        with pytest.raises(ValueError, match="stratum 'a' is followed only until 3"):
            function(time, event, at=5, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"censoring_strata": [0, 0, 1, 1], "entry": [0, 0, 1, 1]}, "not defined with entry"),
        ({"censoring_by_score": True, "entry": [0, 0, 1, 1]}, "not defined with entry"),
        ({"censoring_by_score": True, "censoring_strata": [0, 0, 1, 1]}, "leave one of them out"),
        ({"censoring_by_score": [0, 0, 1, 1]}, "must be True or False"),
        ({"censoring_by_score": True, "method": "km"}, "does not take censoring_by_score"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cc.time_roc([1, 2, 3, 4], risk=[4, 3, 2, 1], at=2, **options)
