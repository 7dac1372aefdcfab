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


def measures(result):
    return [result.estimates[name].estimate for name in MEASURES]


def errors(distance):
    return [distance.mean(), *np.quantile(distance, [0.5, 0.9])]


def test_by_hand():
    result = cc.calibration([1, 2, 3, 5], [1, 0, 1, 1], risk=[0.5] * 4, at=4)
    assert (result.observed, result.expected) == (0.625, 0.5)
    assert (float(result.ratio), result.ici, result.curve(0.5)) == (1.25, 0.125, 0.625)
    assert np.isnan(result.slope.estimate)
    assert list(result.reasons) == ["slope"]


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

    result = cc.calibration(time, event, risk=risk, at=at)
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
    result = cc.calibration(time, status, risk=risk, at=at, cause=1)
    ratio = aalen_johansen(time, status, at) / risk.mean()
    np.testing.assert_allclose(measures(result), [ratio, slope, *errors(abs(curve - risk))], 1e-6)
    assert result.slope.std_error == pytest.approx(error, 1e-6)


def test_whole_weights_are_repeated_rows():
    time, status, score, _ = late_cohort(150)
    risk, counts = true_risk(score, 0.5), np.arange(150) % 4
    columns = [np.repeat(each, counts) for each in (time, status, risk)]
    repeated = cc.calibration(*columns[:2], risk=columns[2], at=0.8, cause=1)
    weighted = cc.calibration(time, status, risk=risk, at=0.8, cause=1, weights=counts / 7)
    np.testing.assert_allclose(measures(weighted), measures(repeated), 1e-7)


@pytest.mark.parametrize("steps", [None, 4])
def test_standard_errors_with_entry_and_clusters_are_derivatives(steps):
    n, rng = 90, np.random.default_rng(0)
    time, status, _, entry = late_cohort(n, steps=steps)
    # With three values the spline is saturated, so that its knots do not move the curve.
    risk, weights = rng.choice([0.2, 0.4, 0.7], n), rng.uniform(1, 2, n)
    options = {"risk": risk, "at": np.sort(time)[60], "entry": entry}

    def statistics(w):
        result = cc.calibration(time, status > 0, weights=w, **options)
        return np.r_[measures(result)[:2], witness.link(result.curve.observed)]

    effects = derivatives.influence(statistics, weights).reshape(-1, 3, 5).sum(axis=1)
    ratio, slope, *band = np.linalg.norm(effects, axis=0)
    result = cc.calibration(time, status > 0, weights=weights, cluster=np.arange(n) // 3, **options)
    assert result.ratio.std_error == pytest.approx(ratio * np.sqrt(n / (n - 1)), 1e-6)
    # Under Efron's rule tied events share their mean weight, which R's sandwich holds fixed.
    tolerance = 1e-6 if steps is None else 0.03
    assert result.slope.std_error == pytest.approx(slope, tolerance)
    low, high = result.slope.confidence_interval()
    limit = (high - low) / result.slope.std_error
    low, high = map(witness.link, result.curve.confidence_interval())
    np.testing.assert_allclose((high - low) / limit, band, tolerance)


def test_the_ratios_error_counts_the_predictions_too():
    time, event, score = cohort(300)
    options = {"risk": true_risk(score, 0.6), "at": 0.6}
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
def test_certain_predictions(cause):
    time, status, score, _ = late_cohort(200)
    status = status if cause else status > 0
    risk, options = true_risk(score, 0.5), {"at": 0.5, "cause": cause}
    risk[np.flatnonzero(time > 0.5)[:5]] = 0
    risk[np.flatnonzero((time <= 0.5) & (status == 1))[:3]] = 1
    result = cc.calibration(time, status, risk=risk, **options)
    assert np.isfinite(measures(result)).all()
    assert result.curve([0, 1]).tolist() == pytest.approx([0, 1])
    assert "8 rows" in repr(result)
    risk[np.flatnonzero((time <= 0.5) & (status == 1))[3]] = 0
    result = cc.calibration(time, status, risk=risk, **options)
    assert np.isnan(measures(result)).tolist() == [False, True, False, False, False]
    assert "proved wrong" in result.reasons["slope"]
    assert result.curve(0) == pytest.approx(1 / 6)


@pytest.mark.parametrize("cause", [None, 1])
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.3, 0.4, 0.3], [0.03, 0.94, 0.03]])
def test_risk_groups(shares, cause):
    time, status, score, _ = late_cohort(3000)
    status = status if cause else 1 * (status > 0)
    group = np.quantile(score, np.cumsum(shares)[:-1]).searchsorted(score)
    result = cc.calibration(time, status, risk=0.2 + 0.2 * group, at=0.5, cause=cause)
    groups = [group == g for g in range(len(shares))]
    own = [cc.cumulative_incidence(time[g], status[g], cause=1)(0.5) for g in groups]
    assert np.isfinite(measures(result)).all()
    np.testing.assert_allclose(result.curve.observed, own, atol=0.04)


def test_a_group_without_events_has_a_curve_but_no_slope():
    result = cc.calibration([1, 2, 5, 6, 7, 8], risk=[0.6] * 3 + [0.1] * 3, at=3)
    np.testing.assert_allclose(result.curve.observed, [0, 2 / 3])
    assert result.ici == pytest.approx((0.1 + 2 / 3 - 0.6) / 2)
    assert list(result.reasons) == ["slope"]


def test_options_without_a_definition():
    time, status, score, entry = late_cohort(100)
    options = {"risk": true_risk(score, 0.5), "at": 0.5}
    with pytest.raises(ValueError, match="both entry and cause"):
        cc.calibration(time, status, entry=entry, cause=1, **options)
    result = cc.validate(time, status, entry=entry, cause=1, **options).calibration["model"]
    assert list(result.reasons) == list(MEASURES[1:])
    with pytest.raises(ValueError, match="not defined with strata"):
        cc.Outcome(time, strata=status).calibration(**options)


def test_the_bootstrap_gives_every_measure_an_error():
    time, event, score = cohort(300)
    options = {"risk": true_risk(score, 0.6), "at": 0.6}
    formula = cc.calibration(time, event, **options)
    resampled = cc.calibration(time, event, n_resamples=300, rng=0, **options)
    errors, known = resampled.table()["std_error"], formula.table()["std_error"]
    np.testing.assert_allclose(errors[:2], known[:2], rtol=0.15)
    assert np.isnan(known[2:]).all()
    assert (errors[2:] > 0).all()
