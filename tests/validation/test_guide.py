"""The recipe of McLernon and colleagues (2023) and van Geloven and colleagues (2022)."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from witnesses import calibration as witness
from witnesses import derivatives
from witnesses.cohorts import cohort, late_cohort, tied_cohort, true_risk
from witnesses.curves import aalen_johansen

import concordant as cc

MEASURES = ("ratio", "slope", "ici", "e50", "e90")
calibration = partial(cc.calibration, method="guide")


def measures(result):
    return [result.estimates[name].estimate for name in MEASURES]


def errors(distance):
    return [distance.mean(), *np.quantile(distance, [0.5, 0.9])]


@pytest.mark.parametrize("make", [cohort, tied_cohort])
def test_one_kind_of_event_matches_lifelines(make):
    time, event, score = make(300)
    at, risk = np.median(time), true_risk(score / score.std(), 0.5) ** 1.2
    z = witness.link(risk)
    frame = pd.DataFrame({"t": np.minimum(time, at), "e": event & (time <= at), "z": z})
    exact = {"fit_options": {"precision": 1e-12, "r_precision": 0}}
    line = CoxPHFitter().fit(frame, "t", "e", **exact)
    frame["bend"] = witness.spline(z, np.quantile(z, [0.1, 0.5, 0.9]))
    bent = CoxPHFitter().fit(frame, "t", "e", **exact)

    result = calibration(time, event, risk=risk, at=at)
    assert result.slope.estimate == pytest.approx(line.params_["z"], 1e-6)
    assert result.slope.std_error == pytest.approx(line.standard_errors_["z"], 1e-6)
    columns = frame[["z", "bend"]]
    curve = 1 - cc.cox("t", "e", columns, data=frame).survival(columns, at=at)
    np.testing.assert_allclose(result.curve(risk), curve, atol=1e-9)
    np.testing.assert_allclose(measures(result)[2:], errors(abs(curve - risk)), atol=1e-9)
    if make is cohort:  # With ties, lifelines' baseline is Breslow's.
        theirs = 1 - bent.predict_survival_function(frame, times=[at]).to_numpy()[0]
        np.testing.assert_allclose(result.curve(risk), theirs, atol=1e-6)


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("share", [0.6, 1])
def test_competing_risks_match_leaving_each_row_out(steps, share):
    time, status, score, _ = late_cohort(70, steps=steps)
    status[time == time.max()] = 1
    at, risk = np.quantile(time, share), 0.7 * true_risk(score / score.std(), 0.7)
    values, z = witness.pseudo_values(time, status, at), witness.link(risk)
    _, (slope, _), (error, _) = witness.least_squares(values, z)
    curve, *_ = witness.least_squares(values, z, witness.spline(z, np.quantile(z, [0.1, 0.5, 0.9])))
    result = calibration(time, status, risk=risk, at=at, cause=1)
    ratio = aalen_johansen(time, status, at) / risk.mean()
    np.testing.assert_allclose(measures(result), [ratio, slope, *errors(abs(curve - risk))], 1e-6)
    assert result.slope.std_error == pytest.approx(error, 1e-6)


def test_whole_weights_are_repeated_rows():
    time, status, score, _ = late_cohort(150)
    risk, counts = true_risk(score, 0.5), np.arange(150) % 4
    columns = [np.repeat(each, counts) for each in (time, status, risk)]
    repeated = calibration(*columns[:2], risk=columns[2], at=0.8, cause=1)
    weighted = calibration(time, status, risk=risk, at=0.8, cause=1, weights=counts / 7)
    np.testing.assert_allclose(measures(weighted), measures(repeated), 1e-7)


@pytest.mark.parametrize("steps", [None, 4])
def test_standard_errors_with_entry_and_clusters_are_derivatives(steps):
    n, rng = 90, np.random.default_rng(0)
    time, status, _, entry = late_cohort(n, steps=steps)
    # With three values the spline is saturated, so that its knots do not move the curve.
    risk, weights = rng.choice([0.2, 0.4, 0.7], n), rng.uniform(1, 2, n)
    options = {"risk": risk, "at": np.sort(time)[60], "entry": entry}

    def statistics(w):
        result = calibration(time, status > 0, weights=w, **options)
        return np.r_[measures(result)[:2], witness.link(result.curve.observed)]

    effects = derivatives.influence(statistics, weights).reshape(-1, 3, 5).sum(axis=1)
    ratio, slope, *band = np.linalg.norm(effects, axis=0)
    result = calibration(time, status > 0, weights=weights, cluster=np.arange(n) // 3, **options)
    assert result.ratio.std_error == pytest.approx(ratio * np.sqrt(n / (n - 1)), 1e-6)
    # Under Efron's rule tied events share their mean weight, which R's sandwich holds fixed.
    tolerance = 1e-6 if steps is None else 0.03
    assert result.slope.std_error == pytest.approx(slope, tolerance)
    low, high = result.slope.confidence_interval()
    limit = (high - low) / result.slope.std_error
    low, high = map(witness.link, result.curve.confidence_interval())
    np.testing.assert_allclose((high - low) / limit, band, tolerance)


def test_options_without_a_definition():
    time, status, score, entry = late_cohort(100)
    options = {"risk": true_risk(score, 0.5), "at": 0.5}
    with pytest.raises(ValueError, match="both entry and cause"):
        calibration(time, status, entry=entry, cause=1, **options)
    result = cc.validate(time, status, entry=entry, cause=1, method="guide", **options)
    assert list(result.calibration["model"].reasons) == ["intercept", *MEASURES[1:]]
    with pytest.raises(ValueError, match="one censoring curve, and does not take censoring_strata"):
        calibration(time, status > 0, censoring_strata=status, **options)


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_net_benefit_matches_the_definition(steps, weighted):
    rng = np.random.default_rng(0)
    time, status, _, _ = late_cohort(150, steps=steps)
    risk, at, thresholds = rng.random(150).round(1), np.sort(time)[70], np.arange(8) / 10
    weights = rng.uniform(0, 2, 150) * (np.arange(150) % 9 > 0) if weighted else None
    result = cc.net_benefit(
        time,
        status,
        risk=risk,
        at=at,
        thresholds=thresholds,
        weights=weights,
        cause=1,
        method="guide",
    )
    weights = weights if weighted else np.ones(150)
    expected = [witness.net_benefit(time, status, risk, at, c, weights) for c in thresholds]
    np.testing.assert_allclose(result.estimate, expected, atol=1e-12)


def test_a_group_that_is_lost_before_the_horizon():
    result = cc.net_benefit(
        [1, 2, 5], [0, 1, 0], risk=[0.9, 0.5, 0.2], at=5, method="guide", thresholds=[0.1, 0.6]
    )
    assert np.isnan(result.estimate).tolist() == [False, True]
    assert "not under observation at 5" in result.reasons[1]
