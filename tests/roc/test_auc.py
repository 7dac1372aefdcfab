import itertools

import numpy as np
import pytest
from scipy import stats
from sksurv.metrics import cumulative_dynamic_auc
from sksurv.util import Surv
from witnesses import roc
from witnesses.cohorts import cohort, tied_cohort

import concordant as cc


@pytest.mark.parametrize(
    ("make", "weighted", "competing", "trained"),
    list(itertools.product([cohort, tied_cohort], *[[False, True]] * 3)),
)
def test_matches_the_definition(make, weighted, competing, trained):
    rng = np.random.default_rng(0)
    time, event, risk = make(60)
    status = event * (1 + competing * (rng.random(60) < 0.3))
    weights = rng.uniform(0, 2, 60) * (rng.random(60) > 0.1) if weighted else np.ones(60)
    training = make(50, 1)[:2] if trained else None
    options = {
        "weights": weights if weighted else None,
        "cause": 1 if competing else None,
        "censoring_curve": cc.kaplan_meier(*training, reverse=True) if trained else None,
        "censoring_by_score": False,
    }
    at = np.sort(time)[[45, 20]]
    result = cc.time_auc(time, status, risk=risk, at=at, **options)
    for t, estimate, error in zip(at, result.estimate, result.std_error, strict=True):
        tp, fp = roc.weighted_curve(risk, *roc.ipcw_weights(time, status, t, weights, training))
        effects = [
            roc.ipcw_influence(time, status, x, t, weights, training) for x in (risk, risk % 1.5)
        ]
        assert estimate == pytest.approx(roc.trapezoids(tp, fp), abs=1e-13)
        assert error == pytest.approx(np.linalg.norm(effects[0]), rel=1e-11)

        curve = cc.time_roc(time, status, risk=risk, at=t, **options)
        points = curve.at_threshold(roc.thresholds(risk))
        np.testing.assert_allclose(
            [points.sensitivity, 1 - points.specificity], [tp, fp], atol=1e-13
        )
        both = cc.compare_auc(time, status, risk={"a": risk, "b": risk % 1.5}, at=t, **options)
        assert both.estimates["a"] == curve.auc == cc.Estimate(estimate, error)
        assert both.difference("a", "b").std_error == pytest.approx(
            np.linalg.norm(effects[0] - effects[1])
        )

    late, early = (roc.ipcw_weights(time, status, t, weights)[0].sum() for t in at)
    assert result.mean == pytest.approx(result.estimate @ [late - early, early] / late)


def test_against_scikit_survival():
    time, event, risk = cohort(1000)
    outcome, at = Surv.from_arrays(event & (time < 3), time), [0.2, 0.5, 1.5]
    theirs, mean = cumulative_dynamic_auc(outcome, outcome, risk, at)
    ours = cc.time_auc(
        "time",
        "event",
        survival=-risk,
        at=[1.5, 0.2, 0.5, 0.2],
        censoring_by_score=False,
        data=outcome,
    )
    np.testing.assert_allclose(ours.estimate, theirs[[2, 0, 1, 0]], atol=1e-13)
    assert ours.mean == pytest.approx(mean, abs=1e-13)


def test_standard_error_past_65536_rows_for_any_workers():
    # Without censoring it is DeLong's, up to the divisors. With it, 25 copies shrink it 5-fold.
    time, event, risk = cohort(100_000)
    case = time <= 0.5
    ranks = stats.rankdata(risk)
    shares = [(ranks[rows] - stats.rankdata(risk[rows])) / np.sum(~rows) for rows in (case, ~case)]
    delong = np.sqrt(sum(each.var() / len(each) for each in shares) * 100_000 / 99_999)
    assert cc.time_auc(time, risk=risk, at=0.5).std_error == pytest.approx([delong], rel=1e-10)

    def error(copies, workers):
        t, e, x = (np.tile(each[:4000], copies) for each in (time, event, risk))
        return (
            cc.time_auc(
                t, e, risk=x, at=[0.5, 1, 2], censoring_by_score=False, workers=workers
            ).std_error
            * (1 - 1 / len(t)) ** 0.5
        )

    np.testing.assert_allclose(5 * error(25, 3), error(1, 1), rtol=1e-10)
    np.testing.assert_array_equal(error(25, 3), error(25, 1))


def test_causes_may_carry_any_codes():
    time, event, risk = cohort(200)
    status = event * (1 + np.arange(200) % 3)
    expected = cc.time_auc(time, np.array([0, 2, 1, 2])[status], risk=risk, at=1, cause=1)
    for codes in (np.array([0, 1, 2, 7]), np.array(["alive", "graft", "death", "other"])):
        result = cc.time_auc(
            time,
            codes[status],
            risk=risk,
            at=1,
            cause=codes[2],
            censor_codes=codes[0],
            event_codes=codes[1:],
        )
        assert (float(result), result.std_error) == (float(expected), expected.std_error)


def test_late_events_never_make_a_call_fail():
    curve = cc.kaplan_meier([1, 3], [1, 0], reverse=True)
    given = {"time": [1, 2, 4, 9, 9], "event": [1, 0, 1, 1, 0], "risk": [5, 1, 2, 3, 9]}
    assert float(cc.time_auc(**given, at=3, censoring_curve=curve)) == pytest.approx(2 / 3)
    with pytest.raises(ValueError, match=r"censoring_curve is 0 after 3, before at=3\.5"):
        cc.time_auc(**given, at=3.5, censoring_curve=curve)


def test_competing_events_alone_are_controls_only_if_no_one_is_hidden():
    assert float(cc.time_auc([1, 2, 3], [1, 0, 2], risk=[3, 2, 1], at=5, cause=1)) == 1
    with pytest.raises(cc.NoComparablePairsError, match="at most 3"):
        cc.time_auc([1, 2, 3], [1, 2, 0], risk=[3, 2, 1], at=3.5, cause=1)


def test_durations():
    time, event, risk = tied_cohort(100)
    result = cc.time_auc(time.astype("m8[D]"), event, risk=risk, at=[np.timedelta64(60, "h")])
    assert float(result) == float(cc.time_auc(time, event, risk=risk, at=2.5))
    assert "2.5 days" in repr(result)
    with pytest.raises(TypeError, match="at must be a duration"):
        cc.time_auc(time.astype("m8[D]"), event, risk=risk, at=2)
