"""Who is a case and who a control, in every statistic at a horizon."""

import numpy as np
import pandas as pd
import pytest
from sksurv import metrics
from sksurv.util import Surv
from witnesses.cohorts import cohort, tied_cohort, true_risk

import concordant as cc

AT_A_HORIZON = [cc.time_auc, cc.time_roc, cc.brier, cc.calibration, cc.net_benefit, cc.validate]


@pytest.mark.parametrize("last", [12, 13])
@pytest.mark.parametrize("more", ["", "weights", "entry", "strata", "curve", "covariates"])
def test_those_censored_at_the_horizon_are_controls(last, more):
    time, event = [6, 12, 12, 12, last], [1, 0, 0, 0, 0]
    options = {"risk": [0.5, 0.1, 0.2, 0.3, 0.6], "at": 12} | {
        "": {},
        "weights": {"weights": [2] * 5},
        "entry": {"entry": [0, 1, 2, 3, 4]},
        "strata": {"strata": ["a"] * 5},
        "curve": {"censoring_curve": cc.kaplan_meier(time, event, reverse=True)},
        "covariates": {"censoring_covariates": [0, 1, 3, 4, 2]},
    }[more]
    auc = cc.time_auc(time, event, **options)
    assert (float(auc), auc.n_controls[0]) == (0.75, 4)
    assert float(cc.brier(time, event, **options)) == pytest.approx(0.15)
    assert cc.time_roc(time, event, **options).at_threshold(0.4).specificity == 0.75


def test_a_row_that_enters_at_the_horizon_is_not_a_control():
    options = {"event": [1, 0, 0], "entry": [0, 0, 12], "risk": [2, 1, 3], "at": 12}
    assert float(cc.time_auc([6, 12, 20], **options)) == 1


def test_a_loan_book_with_two_terms():
    """Short loans are the safer ones, and all of them end exactly at the horizon."""
    rng = np.random.default_rng(0)
    score = rng.normal(size=20_000)
    month, term = np.ceil(rng.exponential(100 * np.exp(-score))), np.where(score < 0.3, 12, 36)
    risk = -np.expm1(-0.12 * np.exp(score))
    seen = cc.validate(np.minimum(month, term), month <= term, risk=risk, at=12).measures
    complete = cc.validate(month, risk=risk, at=12).measures
    for name in ("auc", "brier", "scaled_brier", "ratio"):
        assert float(seen[name].estimates["model"]) == pytest.approx(
            float(complete[name].estimates["model"]), abs=1e-12
        )


def test_the_drop_ins_leave_them_out_as_the_originals_do():
    time, event, score = tied_cohort(300)
    y, at = Surv.from_arrays(event, time), [2, 4]
    y["event"][time == time.max()] = True
    survival = 1 - true_risk(score / 4, [0.5, 1])
    for name, estimate, part in (
        ("cumulative_dynamic_auc", score, 0),
        ("brier_score", survival, 1),
    ):
        ours, theirs = (
            getattr(m, name)(y, y, estimate, at)[part] for m in (cc.compat.sksurv, metrics)
        )
        np.testing.assert_allclose(ours, theirs, atol=1e-13)


@pytest.fixture
def yearly():
    rng = np.random.default_rng(0)
    ends, level = rng.exponential(8, 200), rng.uniform(0.5, 0.9, 200)
    rows = [
        (i, year, min(end, year + 1)) for i, end in enumerate(ends) for year in range(int(end) + 1)
    ]
    table = pd.DataFrame(rows, columns=["id", "start", "stop"]).sample(frac=1, random_state=0)
    fixed = level[table.id]
    return table.assign(
        event=table.stop == ends[table.id], fixed=fixed, drifting=fixed * 0.9**table.start
    )


@pytest.mark.parametrize("function", AT_A_HORIZON)
def test_a_score_may_not_change_within_a_subject(yearly, function):
    options = {"entry": "start", "cluster": "id", "at": 8}
    function("stop", "event", risk="fixed", data=yearly, **options)
    rounded = yearly.fixed * (1 + 2e-16 * (yearly.start % 2))
    function("stop", "event", risk=rounded, data=yearly, **options)
    with_gaps = yearly.assign(start=yearly.start + (yearly.stop - yearly.start) / 2)
    with_a_slip = pd.concat([yearly, yearly[:1]])
    for data in (yearly, with_gaps, with_a_slip):
        with pytest.raises(ValueError, match=r"changes between one subject's.*landmark"):
            function("stop", "event", risk="drifting", data=data, **options)


def test_every_model_and_column_is_checked(yearly):
    outcome = cc.Outcome("stop", "event", entry="start", cluster="id", data=yearly)
    matrix = yearly[["fixed", "drifting"]].to_numpy()
    for call in (
        lambda: outcome.compare_auc(risk=["fixed", "drifting"], at=8, data=yearly),
        lambda: outcome.compare_brier(risk=["fixed", "drifting"], at=8, data=yearly),
        lambda: outcome.time_auc(risk=matrix, at=[4, 8]),
        lambda: outcome.brier(risk=matrix, at=[4, 8]),
    ):
        with pytest.raises(ValueError, match="landmark"):
            call()
    outcome.concordance(risk=yearly.drifting)


def test_landmarks_and_centres_are_not_refused(yearly):
    landmarks = yearly[yearly.start.isin([0, 2])].copy()
    landmarks["end"] = landmarks.id.map(yearly.groupby("id").stop.max()) - landmarks.start
    options = {"risk": "drifting", "at": 3, "strata": "start", "cluster": "id", "data": landmarks}
    assert cc.time_auc("end", **options).confidence_interval().low < 0.5
    time, event, risk = cohort(200)
    cc.time_auc(time, event, risk=risk, at=1, entry=time / 3 - 0.05, cluster=np.arange(200) // 4)


@pytest.mark.parametrize("function", AT_A_HORIZON)
def test_negative_times_are_counted_aloud(function):
    time, event, score = cohort(100)
    options = {"event": event, "risk": true_risk(score, 1), "at": 1}
    assert "negative" not in repr(function(time, **options))
    time[:3] = -1
    assert "negative times: 3 rows" in repr(function(time, **options))
    assert "negative times: 3 rows" in repr(
        function(time, entry=np.minimum(time - 2, -0.5), **options)
    )


def test_a_cox_model_predicts_nothing_past_all_follow_up():
    time, event, risk = cohort(100)
    fit = cc.cox(time, event, risk)
    assert fit.survival(risk, at=time.max()).shape == (100,)
    for at in (365, [1, 365], np.inf):
        with pytest.raises(ValueError, match=r"at=.* is past all follow-up"):
            fit.survival(risk, at=at)
    with pytest.raises(ValueError, match="past all follow-up"):
        cc.cox(time, event, risk, weights=time < 1).survival(risk, at=1)
