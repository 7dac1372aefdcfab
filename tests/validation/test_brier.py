import numpy as np
import pandas as pd
import pytest
import sksurv.metrics
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv
from witnesses import derivatives, observation, roc
from witnesses.cohorts import cohort, late_cohort, tied_cohort, true_risk

import concordant as cc


def test_by_hand():
    # After the censoring at 2, each of the last two rows stands for 1.5.
    result = cc.brier([1, 2, 3, 5], [1, 0, 1, 1], risk=[0.9, 0.5, 0.6, 0.2], at=4)
    score, incidence = (0.01 + 1.5 * 0.16 + 1.5 * 0.04) / 4, 2.5 / 4
    assert float(result) == pytest.approx(score)
    assert float(result.null) == pytest.approx(incidence * (1 - incidence))
    assert float(result.scaled) == pytest.approx(1 - score / (incidence * (1 - incidence)))
    assert result.integrated is None


def test_without_censoring_it_is_scikit_learns():
    time, _, score = cohort(300)
    risk = true_risk(score, 1)
    result = cc.brier(time, risk=risk, at=1)
    assert float(result) == pytest.approx(brier_score_loss(time <= 1, risk))
    assert result.std_error == pytest.approx(np.std(((time <= 1) - risk) ** 2, ddof=1) / 300**0.5)


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("model", ["sample", "entry", "cox"])
def test_estimates_match_the_definition(model, stratified, steps):
    n, rng = 80, np.random.default_rng(2)
    time, status, _, entry = late_cohort(n, steps=steps)
    at, risk = np.sort(time)[[55, 20, 40]] + 1e-3 * np.arange(3), rng.random((n, 3))
    weights = rng.uniform(0.2, 2, n) * (np.arange(n) % 11 > 0)
    strata = np.arange(n) % 2 * stratified
    entry = entry if model == "entry" else None
    z = rng.normal(size=(n, 1)) if model == "cox" else None
    if model == "cox":
        chance = observation.from_cox_model(time, status > 0, weights, z, strata)
    else:
        chance = observation.from_sample(time, status > 0, weights, entry, strata)

    losses, sizes = np.zeros((2, 3, 1 + stratified, 2))
    apparent, hidden = np.zeros((2, 3))
    for h, t in enumerate(at):
        cases, controls = roc.roles(time, status, t, weights, chance, entry)
        for s in range(1 + stratified):
            v, w = cases * (strata == s), controls * (strata == s)
            null = np.full(n, v.sum() / (v + w).sum())
            losses[h, s] = [v @ (1 - p) ** 2 + w @ p**2 for p in (risk[:, h], null)]
            sizes[h, s] = (v + w).sum() if model == "entry" else weights @ (strata == s)
            incidence, total = null[0], (v + w).sum()
            spread = (v * weights).sum() * (1 - incidence) ** 2 + w @ weights * incidence**2
            variance = v @ v / (v @ weights) * spread / total / (total - v @ v / v.sum())
            apparent[h] += losses[h, s, 1]
            hidden[h] += total * variance * stratified
    score, null = (losses.sum(axis=1) / sizes.sum(axis=1)).T
    null *= 1 + hidden / apparent

    options = {"weights": weights, "entry": entry, "censoring_covariates": z, "cause": 1}
    options["censoring_by_score"] = False
    result = cc.brier(time, status, risk=risk, at=at, strata=strata, **options)
    np.testing.assert_allclose(result.estimate, score, atol=1e-11)
    np.testing.assert_allclose(result.null.estimate, null, atol=1e-11)
    np.testing.assert_allclose(result.scaled.estimate, 1 - score / null, atol=1e-10)
    order = np.argsort(at)
    area = np.diff(at[order]) @ (score[order][1:] + score[order][:-1]) / 2
    assert result.integrated.estimate == pytest.approx(area / np.ptp(at), abs=1e-11)
    by_stratum = (losses / sizes)[..., 0].T
    np.testing.assert_allclose(result.by_stratum.table()["estimate"], by_stratum.ravel())
    np.testing.assert_allclose(result.by_stratum[0].estimate, by_stratum[0])
    assert result.integrated.by_stratum[0] == result.by_stratum[0].integrated
    assert (
        result.integrated.by_stratum.table()["estimate"][0]
        == result.by_stratum[0].integrated.estimate
    )
    prepared = cc.Outcome(time, status, strata=strata, **options)
    np.testing.assert_allclose(prepared.brier(survival=1 - risk, at=at).std_error, result.std_error)


@pytest.mark.parametrize("steps", [None, 4])
def test_standard_errors_with_entry_are_derivatives(steps):
    n, rng = 60, np.random.default_rng(0)
    time, status, _, entry = late_cohort(n, steps=steps)
    weights, at = rng.uniform(1, 2, n), np.sort(time)[[25, 40]]
    models = {"a": rng.random((n, 2)), "b": rng.random((n, 2))}
    options = {"at": at, "entry": entry, "strata": np.arange(n) % 2, "cause": 1}

    def parts(field, **more):
        both = cc.compare_brier(time, status, risk=models, **options, **more)
        one, whole = both.estimates["a"], both.integrated.estimates["a"]
        # The overall null score has a factor that its error takes as known. A stratum's has none.
        own, own_whole = one.by_stratum[0], whole.by_stratum[0]
        results = one, own.null, own.scaled, whole, own_whole.null, own_whole.scaled
        results += both.difference("a", "b"), both.integrated.difference("a", "b")
        return np.hstack([getattr(each, field) for each in results])

    effects = derivatives.influence(lambda w: parts("estimate", weights=w), weights)
    effects *= np.sqrt(n / (n - 1))
    effects[:, [2, 3, 4, 5, 7, 8]] *= np.sqrt((n - 1) / n * 30 / 29)  # A stratum's own n / (n - 1).
    expected = np.linalg.norm(effects.reshape(-1, 5, effects.shape[1]).sum(axis=1), axis=0)
    found = parts("std_error", weights=weights, cluster=np.arange(n) // 5)
    np.testing.assert_allclose(found, expected, atol=1e-8)
    result = cc.brier(time, status, risk=models["a"], weights=weights, influence=True, **options)
    np.testing.assert_allclose(result.influence, effects[:, :2], atol=1e-9)
    np.testing.assert_allclose(result.integrated.influence, effects[:, 6], atol=1e-9)


def test_the_bootstrap_agrees_with_the_formula():
    time, event, score = cohort(400)
    options = {"risk": true_risk(score, [0.3, 1]), "at": [0.3, 1]}
    formula = cc.brier(time, event, **options)
    resampled = cc.brier(time, event, n_resamples=600, rng=0, **options)
    for pick in (lambda r: r, lambda r: r.scaled, lambda r: r.integrated.scaled):
        np.testing.assert_allclose(pick(resampled).std_error, pick(formula).std_error, rtol=0.1)
    options["risk"] = {"a": options["risk"], "b": options["risk"] / 2}
    gaps = [
        cc.compare_brier(time, event, **options, **more).integrated.difference("a", "b").std_error
        for more in ({}, {"n_resamples": 600, "rng": 0})
    ]
    assert gaps[0] == pytest.approx(gaps[1], rel=0.1)


def test_horizons_outside_follow_up():
    time, event = [1, 2, 3, 4], [1, 1, 0, 0]
    result = cc.brier(time, event, risk=np.full((4, 3), 0.1), at=[0, 4, 5])
    np.testing.assert_allclose(result.estimate, [0.01, 0.41, np.nan])
    np.testing.assert_allclose(result.scaled.estimate, [np.nan, 1 - 0.41 / 0.25, np.nan])
    assert [bool(reason) for reason in result.reasons] == [False, False, True]
    assert "needs both a case and a control" in result.scaled.reasons[0]
    assert np.isnan(result.integrated.estimate)
    assert result.confidence_interval().high[0] == 1  # With no case, nothing bounds it.
    with pytest.raises(cc.NoComparablePairsError, match="no one is under observation at at=5"):
        cc.brier(time, event, risk=[0.1] * 4, at=5)
    assert float(cc.brier(time, risk=[0.9] * 4, at=5)) == pytest.approx(0.01)
    lost = cc.brier(time, [1, 0, 1, 1], risk=np.full((4, 2), 0.5), at=[1, 3], strata=[0, 0, 1, 1])
    assert lost.by_stratum[0].reasons == (None, "no one is followed to the horizon")
    assert lost.estimate.tolist() == [0.25, 0.25]
    assert "within 1 to 2 of 2 strata" in repr(lost)
    assert lost.by_stratum[1].estimate.tolist() == [0.25, 0.25]


@pytest.mark.parametrize("function", [cc.brier, cc.calibration, cc.net_benefit, cc.validate])
@pytest.mark.parametrize(
    ("risk", "message"),
    [
        ([10, 20, 30, 40], "divide percentages by 100"),
        ([0.1, -0.2, 0.3, 0.4], r"holds -0\.2 at position 1"),
        ([0.1, np.inf, 0.3, 0.4], "finite"),
        (np.full((4, 2), 0.5), "2 columns for 1 horizon"),
    ],
)
def test_what_is_no_probability_is_refused(function, risk, message):
    with pytest.raises(ValueError, match=message):
        function([1, 2, 3, 4], risk=risk, at=2)


def test_probabilities_as_users_hold_them():
    time, risk = [1, 2, 3, 4], np.array([1, 0.5, 0.25, 0.5])
    expected = float(cc.brier(time, risk=risk, at=2))
    rounded_up = np.nextafter(risk.astype("f4"), 2, dtype="f4")
    for held in (pd.Categorical(risk, ordered=True), rounded_up, risk[:, None]):
        assert float(cc.brier(time, risk=held, at=2)) == pytest.approx(expected, 1e-6)
    matrix = np.random.default_rng(0).random((4, 7))
    at, gaps = np.linspace(1, 3, 7), {"nan_policy": "omit", "weights": [1, np.nan, 1, 2]}
    for more in ({}, gaps):
        first, *others = (
            cc.brier(time, risk=held, at=at, **more).to_dict()
            for held in (pd.DataFrame(matrix), matrix, matrix[::-1].copy()[::-1], matrix.T.copy().T)
        )
        assert others == [first] * 3
    for value, message in ((np.nan, "missing"), (-0.1, "from 0 to 1"), (1.1, "from 0 to 1")):
        matrix[2, 5] = value
        with pytest.raises(ValueError, match=rf"risk\[:, 5\] .*{message}"):
            cc.brier(time, risk=matrix, at=at)
    with pytest.raises(ValueError, match="one column for 2 horizons"):
        cc.brier(time, risk=risk, at=[2, 3])


@pytest.mark.parametrize("make", [cohort, tied_cohort])
def test_the_drop_ins_match_scikit_survival(make):
    train = Surv.from_arrays(*make(900, 1)[1::-1])
    time, event, _ = make(300)
    kept = time < np.quantile(train["time"], 0.95)
    test, times = Surv.from_arrays(event[kept], time[kept]), np.quantile(time, [0.4, 0.6, 0.8])
    survival = np.random.default_rng(0).random((len(test), 3))
    for name, arguments in [
        ("brier_score", (survival, times)),
        ("brier_score", (survival[:, 0], times[0])),
        ("integrated_brier_score", (survival, times)),
    ]:
        ours, theirs = (
            getattr(module, name)(train, test, *arguments)
            for module in (cc.compat.sksurv, sksurv.metrics)
        )
        np.testing.assert_allclose(ours, theirs, rtol=1e-12)
    with pytest.raises(ValueError, match="at least two"):
        cc.compat.sksurv.integrated_brier_score(train, test, survival[:, 0], times[0])
    with pytest.raises(ValueError, match="survival_train has no one"):
        cc.compat.sksurv.brier_score(train[train["time"] < times[1]], test, survival, times)


def test_scorers_negate_the_score():
    time, event, score = cohort(300)
    x, y, at = score[:, None], Surv.from_arrays(event, time), [0.3, 1.0]
    model = make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis()).fit(x, y)
    survival = np.array([curve(at) for curve in model.predict_survival_function(x)])
    expected = cc.brier(time, event, survival=survival, at=at, censoring_by_score=False)
    assert cc.scorer("brier", at=1.0)(model, x, y) == pytest.approx(-expected.estimate[1], 1e-14)
    assert cc.scorer("integrated_brier", at=at)(model, x, y) == -expected.integrated.estimate
    assert (cross_val_score(model, x, y, scoring=cc.scorer("brier", at=1), cv=3) > -0.25).all()

    classifier = LogisticRegression().fit(x, time <= 1)
    direct = cc.brier(
        time, event, risk=classifier.predict_proba(x)[:, 1], at=1, censoring_by_score=False
    )
    assert cc.scorer("brier", at=1)(classifier, x, y) == pytest.approx(-float(direct))
    with pytest.raises(TypeError, match="predict_survival_function"):
        cc.scorer("integrated_brier", at=at)(classifier, x, y)


@pytest.mark.main_build_only
@pytest.mark.parametrize(("rate", "size"), [(0.04, 20), (0.04, 10), (0.5, 20)])
def test_random_strata_do_not_lower_the_scaled_score(rate, size):
    rng, n = np.random.default_rng(0), 100_000
    score, at = 0.7 * rng.normal(size=n) + np.log(rate), [0.5, 1]
    event_time, dropout = rng.exponential(np.exp(-score)), rng.uniform(0, 4, n)
    outcome = np.minimum(event_time, dropout), event_time <= dropout
    plain, stratified = (
        cc.brier(*outcome, risk=true_risk(score, at), at=at, strata=strata)
        for strata in (None, np.arange(n) // size)
    )
    assert stratified.scaled.estimate == pytest.approx(plain.scaled.estimate, abs=0.005)
    assert float(stratified.integrated.scaled) == pytest.approx(
        plain.integrated.scaled.estimate, abs=0.005
    )


def test_the_null_score_of_strata_by_hand():
    """With one case among four, 1/4 * 3/4 is raised by 4/3. Each stratum's own stays as it is."""
    options = {"risk": np.full(8, 0.2), "at": 2, "strata": np.arange(8) // 4}
    result = cc.brier([1, 3, 3, 3] * 2, **options)
    assert (float(result.null), float(result.by_stratum[0].null)) == pytest.approx((1 / 4, 3 / 16))
    assert float(result.scaled) == pytest.approx(1 - 4 * float(result))


@pytest.mark.parametrize("event", [[1, 1, 1, 1], [1, 1, 1, 0]])
def test_an_infinite_horizon_has_no_integral(event):
    risk = np.full((4, 2), 0.5)
    assert np.isnan(cc.brier([1, 2, 3, 4], event, risk=risk, at=[2, np.inf]).integrated.estimate)
    both = cc.compare_brier([1, 2, 3, 4], event, risk={"a": risk, "b": risk / 2}, at=[2, np.inf])
    assert np.isnan(both.integrated.difference("a", "b").estimate)
