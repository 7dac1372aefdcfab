"""Values from R, which regenerate.R writes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from witnesses.pairs import counts

import concordant as cc

HERE = Path(__file__).parent
DATA = pd.DataFrame(np.genfromtxt(HERE / "cohort.csv", delimiter=",", names=True))
R = {path.stem: json.loads(path.read_text()) for path in HERE.glob("*.json")}
LETTERS = {
    "w": {"weights": "weight"},
    "s": {"strata": "site"},
    "e": {"entry": "entry"},
    "c": {"cluster": "family"},
    "t": {"tau": 10},
}
WEIGHTINGS = ("harrell", "uno", "peto", "logrank")


@pytest.mark.parametrize("case", [case for case in R["survival"] if case.startswith(WEIGHTINGS)])
def test_concordancefit(case):
    weighting, _, letters = case.partition(" ")
    options = {name: value for letter in letters for name, value in LETTERS[letter].items()}
    result = cc.concordance(
        "month", "event", risk="band", weighting=weighting, data=DATA, **options
    )
    found = [result.estimate, result.std_error, *counts(result).values()]
    assert found == pytest.approx(R["survival"][case], rel=1e-11)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_coxph(ties):
    fit = cc.cox("month", "event", ["x", "z"], ties=ties, data=DATA)
    found = [*fit.coef, *fit.covariance.ravel(), fit.log_likelihood]
    assert found == pytest.approx(R["survival"][ties], rel=1e-10)


def test_weighted_survfit():
    curve = cc.kaplan_meier("month", "event", weights="weight", data=DATA)
    assert [curve(9), curve.std_error(9)] == pytest.approx(R["survival"]["kaplan_meier"], rel=1e-11)


def test_clinfun():
    result = cc.cox("month", "event", ["x", "z"], data=DATA).cpe()
    assert [result.estimate, result.std_error] == pytest.approx(R["clinfun"]["cpe"], rel=1e-9)


@pytest.mark.parametrize(
    ("case", "time", "tau"),
    [("censored", "time", 1), ("uncensored", "time", 1), ("monthly_uncensored", "month", 10)],
)
def test_pec(case, time, tau):
    rows, codes, weighting = (
        (DATA, [0], "uno") if case == "censored" else (DATA[DATA.status > 0], [], "harrell")
    )
    result = cc.concordance(
        time,
        "status",
        risk="band",
        cause=1,
        tau=tau,
        weighting=weighting,
        censor_codes=codes,
        data=rows,
    )
    assert [result.estimate] == pytest.approx(R["pec"][case], abs=1e-12)


def test_pec_differs_only_in_taking_g_after_tied_censorings():
    time, status, risk = (DATA[name].to_numpy() for name in ("month", "status", "band"))
    curve = cc.kaplan_meier(time, status > 0, reverse=True)

    def wolbers(partner_curve):
        right = total = 0
        for i in np.flatnonzero((status == 1) & (time <= 10)):
            outlives = (time > time[i]) | ((time == time[i]) & (status == 0))
            competed = (time <= time[i]) & (status == 2)
            weight = (
                outlives / partner_curve(time[i]) + competed / curve.before(time)
            ) / curve.before(time[i])
            right += weight @ (np.sign(risk[i] - risk) + 1) / 2
            total += weight.sum()
        return right / total

    ours = cc.concordance(time, status, risk=risk, cause=1, tau=10, weighting="uno")
    assert ours.estimate == pytest.approx(wolbers(curve.before), abs=1e-12)
    assert R["pec"]["monthly"] == pytest.approx([wolbers(curve)], abs=1e-12)


@pytest.mark.parametrize(
    ("method", "options"), [("km", {}), ("nne", {"span": 0.1, "window": "distance"})]
)
def test_survivalroc(method, options):
    curve = cc.time_roc("month", "event", risk="x", at=8, method=method, data=DATA, **options)
    assert [curve.auc.estimate] == pytest.approx(R["survivalROC"][method], abs=1e-12)


def test_riskregression():
    """It leaves out those censored exactly at its horizon, 8, as we do just after it."""
    auc = cc.time_roc(
        "month", "status", risk="band", at=8.5, cause=1, censoring_by_score=False, data=DATA
    ).auc
    assert [auc.estimate, auc.std_error] == pytest.approx(R["riskRegression"]["auc"], abs=1e-12)


PREDICTED = {"risk": -np.expm1(-0.6 * np.exp(0.7 * DATA.x)), "at": 8.5, "data": DATA}


@pytest.mark.parametrize(("case", "cause"), [("brier", None), ("brier_competing", 1)])
def test_brier_score(case, cause):
    result = cc.brier(
        "month", "status" if cause else "event", cause=cause, censoring_by_score=False, **PREDICTED
    )
    found = np.r_[result.estimate, result.null.estimate, result.std_error, result.null.std_error]
    assert found == pytest.approx(R["riskRegression"][case], rel=1e-10)


def test_cumulative_incidence():
    curve = cc.cumulative_incidence("month", "status", cause=1, data=DATA)
    found = np.r_[curve([4, 9]), curve.std_error([4, 9])]
    assert found == pytest.approx(R["survival"]["incidence"], rel=1e-10)


def test_calibration():
    result = cc.calibration("month", "event", censoring_by_score=False, **PREDICTED)
    found = [result.intercept.estimate, result.slope.estimate]
    assert found == pytest.approx(R["survival"]["weighted_calibration"], rel=1e-6)


def test_the_guides_calibration():
    result = cc.calibration("month", "event", method="guide", **PREDICTED)
    found = [result.ratio.estimate, result.slope.estimate, result.slope.std_error]
    assert found == pytest.approx(R["survival"]["calibration"], rel=1e-9)


def test_net_benefit():
    result = cc.net_benefit("month", "event", thresholds=[0.3, 0.6], method="guide", **PREDICTED)
    assert result.estimate == pytest.approx(R["survival"]["net_benefit"], rel=1e-10)


def test_medians():
    strata = cc.kaplan_meier("month", "event", strata="site", data=DATA).median().by_stratum
    found = [
        (each.estimate, *each.confidence_interval(method="normal")) for each in strata.values()
    ]
    expected = np.nan_to_num(R["survival"]["median"], nan=np.inf)
    assert np.ravel(found, "F").tolist() == expected.tolist()


def by_site(noise):
    score = DATA.x + noise * (DATA.site - 1) * DATA.weight
    return cc.concordance("time", "event", risk=score, strata="site", data=DATA).by_stratum


def as_published(results):
    return [cc.Estimate(each.estimate, each.std_error, scale="logit") for each in results.values()]


@pytest.mark.parametrize(("name", "noise"), [("alike", 0), ("unlike", 3)])
def test_random_effects(name, noise):
    pooled = cc.pool(as_published(by_site(noise)))
    ends = *pooled.confidence_interval(), *pooled.prediction_interval()
    found = [pooled.estimate, *ends, pooled.between_variance, pooled.i_squared]
    assert found == pytest.approx(R["metafor"][name], 1e-8)
    own = cc.pool(by_site(noise))
    assert own.estimate == pytest.approx(pooled.estimate, abs=pooled.std_error / 10)


def test_rubins_rules():
    pooled = cc.pool(as_published(by_site(3)), across="imputations")
    found = [pooled.estimate, *pooled.confidence_interval(), pooled.between_variance]
    assert found == pytest.approx(R["mice"]["unlike"], 1e-8)
