import numpy as np
import pytest
from witnesses import calibration as witness
from witnesses import derivatives
from witnesses.cohorts import late_cohort, true_risk

import concordant as cc


def test_by_hand():
    # Above 0.4: half the rows, of which one in two is a case. Above 0.25, one in three of 3/4.
    arguments = {"at": 3, "thresholds": [0.4, 0.25, 0.95, 0]}
    result = cc.net_benefit([1, 4, 5, 6], risk=[0.9, 0.5, 0.4, 0.1], **arguments)
    np.testing.assert_allclose(result.estimate, [1 / 4 - 2 / 3 / 4, 1 / 4 - 1 / 3 / 2, 0, 1 / 4])
    np.testing.assert_allclose(result.treat_all, [-1 / 4, 0, -14, 1 / 4], atol=1e-12)
    assert result.treated.tolist() == [0.5, 0.75, 0, 1]
    assert result.reasons == (None,) * 4


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_it_matches_the_definition(steps, weighted):
    rng = np.random.default_rng(0)
    time, status, _, _ = late_cohort(150, steps=steps)
    risk, at, thresholds = rng.random(150).round(1), np.sort(time)[70], np.arange(8) / 10
    weights = rng.uniform(0, 2, 150) * (np.arange(150) % 9 > 0) if weighted else np.ones(150)
    options = {"thresholds": thresholds, "weights": weights if weighted else None, "cause": 1}
    result = cc.net_benefit(time, status, risk=risk, at=at, **options)
    cases, controls = witness.roles(time, status, risk, at, weights)
    total, odds = (cases + controls).sum(), thresholds / (1 - thresholds)
    worth = (cases - np.outer(odds, controls)) * (risk > thresholds[:, None])
    np.testing.assert_allclose(result.estimate, worth.sum(axis=1) / total, atol=1e-12)
    terms = (worth - np.outer(result.estimate, cases + controls)) / total
    np.testing.assert_allclose(result.std_error, np.linalg.norm(terms, axis=1), 0.01)


def test_the_interval_allows_for_cases_not_seen():
    """Of the three treated none is a case, which does not rule out that half are."""
    time, risk = np.r_[[1] * 20, [5] * 980], np.r_[[0.02] * 997, [0.4] * 3]
    result = cc.net_benefit(time, risk=risk, at=2, thresholds=0.1)
    assert result.estimate[0] < 0
    assert result.confidence_interval().high[0] > (1.5 - 1.5 / 9) / 1000


def test_a_threshold_of_one_costs_only_itself():
    arguments = {"risk": [0.9, 0.5, 0.4, 0.1], "at": 3}
    result = cc.net_benefit([1, 4, 5, 6], thresholds=np.linspace(0, 1, 5), **arguments)
    others = cc.net_benefit([1, 4, 5, 6], thresholds=result.thresholds[:4], **arguments)
    np.testing.assert_array_equal(result.estimate, [*others.estimate, np.nan])
    assert "infinite odds" in result.reasons[4]


def test_a_typed_threshold_meets_an_equal_prediction():
    time, risk = np.arange(1, 10), np.arange(9, 0, -1) / 10
    survival = np.arange(1, 10) / 10
    for given in ({"risk": risk}, {"survival": survival}):
        for dtype in ("f8", "f4"):
            held = {name: values.astype(dtype) for name, values in given.items()}
            result = cc.net_benefit(time, at=4, thresholds=risk, **held)
            np.testing.assert_allclose(result.treated, np.arange(9) / 9)


def test_thresholds():
    assert cc.net_benefit([1, 2], risk=[0.5, 0.2], at=1).thresholds[[0, -1]].tolist() == [
        0.01,
        0.99,
    ]
    assert cc.net_benefit([1, 2], risk=[0.05, 0], at=1).thresholds[[0, -1]].tolist() == [
        0.001,
        0.099,
    ]
    for thresholds in (20, [0.1, 1.1], [-0.1], [], [np.nan]):
        with pytest.raises(ValueError, match="thresholds must"):
            cc.net_benefit([1, 2], risk=[0.5, 0.2], at=1, thresholds=thresholds)


@pytest.mark.parametrize("steps", [None, 6])
def test_errors_with_entry_are_derivatives_at_many_thresholds(steps):
    time, status, score, entry = late_cohort(50, steps=steps)
    given = {"risk": true_risk(score, 0.5), "at": 0.5, "entry": entry, "cause": 1}
    given["thresholds"] = np.random.default_rng(0).permutation(19) / 25 + 0.02

    def benefit(weights):
        return cc.net_benefit(time, status, weights=weights, **given)

    weights = 1 + np.random.default_rng(1).random(50)
    effects = derivatives.influence(lambda w: benefit(w).estimate, weights)
    expected = np.sqrt(np.square(effects).sum(axis=0))
    np.testing.assert_allclose(benefit(weights).std_error, expected, atol=1e-6)
