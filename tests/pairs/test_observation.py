"""Uno's and Wolbers' C with delayed entry, and with a model for censoring."""

import numpy as np
import pytest
from witnesses import observation
from witnesses.cohorts import cohort, late_cohort
from witnesses.pairs import all_pairs, assert_matches, counts

import concordant as cc


def test_entry_by_hand():
    # Two are at risk at 1, where one dies: S = 1/2. Two enter, so at 3 three stand for half of the
    # four: K is 2/4 at time 1 and 3/2 at time 3. The first event wins one pair; the second loses 2.
    result = cc.concordance(
        [1, 3, 4, 5], [1, 1, 0, 0], risk=[9, 0, 1, 2], entry=[0, 0, 2, 2], weighting="uno"
    )
    assert (result.concordant, result.discordant) == pytest.approx((4, 2 * 4 / 9))


@pytest.mark.parametrize("steps", [None, 5])
@pytest.mark.parametrize("weighting", ["harrell", "uno"])
def test_entry_and_causes_match_the_definition_in_large_strata(weighting, steps):
    time, status, risk, entry = late_cohort(150, steps=steps)
    options = {
        "entry": entry,
        "strata": np.arange(150) % 2,
        "weighting": weighting,
        "tau": np.sort(time)[120],
    }
    result = cc.concordance(time, status, risk=risk, cause=1, influence=True, **options)
    assert_matches(result, all_pairs(time, status == 1, risk, competing=status == 2, **options))


@pytest.mark.parametrize("steps", [None, 5])
def test_a_subjects_split_rows_keep_its_standard_error(steps):
    n = 3000
    time, status, risk, entry = late_cohort(n, steps=steps)
    status[np.argsort(time)[-20:]] = 0  # Or the last at risk could die before another enters.
    rng = np.random.default_rng(1)
    cut = entry + (time - entry) * rng.random(n)
    cut = cut if steps is None else np.floor(cut)
    rows = np.flatnonzero((cut > entry) & (rng.random(n) < 0.2 + 0.7 * (np.arange(n) % 2)))
    later = entry.copy()
    later[rows] = cut[rows]
    whole = {
        "time": time,
        "status": status,
        "entry": entry,
        "risk": risk,
        "id": np.arange(n),
        "w": rng.uniform(1, 2, n),
    }
    split = {name: np.append(values, values[rows]) for name, values in whole.items()}
    split |= {
        "time": np.append(time, cut[rows]),
        "status": np.append(status, 0 * rows),
        "entry": np.append(later, entry[rows]),
    }
    at = np.median(time)

    def results(data):
        options = {"entry": "entry", "weights": "w", "cause": 1, "data": data}
        scored = {"risk": "risk", "strata": data["id"] % 2, "cluster": "id", **options}
        uno = cc.concordance("time", "status", weighting="uno", tau=at, **scored)
        auc = cc.time_roc("time", "status", at=at, **scored).auc
        rows = len(data["id"])
        return [
            uno.estimate,
            uno.std_error,
            auc.estimate,
            auc.std_error * np.sqrt(1 - 1 / rows),
            cc.concordance("time", "status", **scored).estimate,
            cc.cumulative_incidence("time", "status", **options)(at),
            cc.cox("time", data["status"] > 0, "risk", entry="entry", data=data).coef[0],
        ]

    assert results(split) == pytest.approx(results(whole), rel=1e-10)


def test_an_emptied_risk_set_is_refused_wherever_survival_is_used():
    time, event, risk = cohort(50)
    early = {
        "time": np.r_[1, 2, time + 5],
        "event": np.r_[True, True, event],
        "entry": np.r_[0, 0, 0 * time + 5],
    }
    scored = early | {"risk": np.r_[1, 0, risk]}
    for call in (
        lambda: cc.kaplan_meier(**early),
        lambda: cc.cumulative_incidence(**early),
        lambda: cc.concordance(**scored, weighting="uno"),
        lambda: cc.concordance(**scored, weighting="peto", weights=np.r_[0.1, 0.7, 0 * time + 0.3]),
        lambda: cc.time_auc(**scored, at=6),
    ):
        with pytest.raises(ValueError, match="has an event at 2, which sends survival to 0"):
            call()
    assert cc.concordance(**scored, weighting="uno", tau=2).estimate == 1
    assert cc.concordance(**scored).n == 52


def test_a_supplied_curve_is_not_used_past_its_end():
    time, event, risk = cohort(200)
    curve = cc.kaplan_meier([0.2, 0.5, 1], [0, 0, 1], reverse=True)
    given = {"time": time, "event": event, "risk": risk, "censoring_curve": curve}
    for weighting in ("uno", "peto"):
        with pytest.raises(ValueError, match=r"ends at 1, .* pass a tau"):
            cc.concordance(**given, weighting=weighting)
        assert 0.5 < cc.concordance(**given, weighting=weighting, tau=1).estimate < 1
    with pytest.raises(ValueError, match=r"ends at 1, before at=1\.1"):
        cc.time_roc(**given, at=1.1)


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("slope", [0.3, 4])
def test_a_censoring_model_matches_all_pairs(slope, steps):
    rng, n = np.random.default_rng(0), 160
    z = rng.normal(size=(n, 2))
    event_time, dropout = (
        rng.exponential(np.exp(-z[:, 1])),
        rng.exponential(np.exp(slope * z[:, 0])),
    )
    time, risk = np.minimum(event_time, dropout), np.round(z.sum(axis=1), 1)
    time = time if steps is None else np.ceil(steps * time)
    status = (event_time <= dropout) * (1 + (rng.random(n) < 0.2))
    weights = rng.uniform(0, 2, n) * (rng.random(n) > 0.1)
    options = {"weights": weights, "strata": np.arange(n) % 4 == 0, "weighting": "uno"}
    chance = observation.from_cox_model(time, status > 0, weights, z, options["strata"])
    expected = all_pairs(time, status == 1, risk, competing=status == 2, chance=chance, **options)
    result = cc.concordance(
        time, status, risk=risk, cause=1, censoring_covariates=z, influence=True, **options
    )
    assert counts(result) == pytest.approx(expected.counts, rel=1e-8)
    assert result.estimate == pytest.approx(expected.estimate, abs=1e-9)
    np.testing.assert_allclose(result.influence, expected.influence, atol=1e-9)


def test_a_censoring_model_whose_hazards_span_many_powers_of_ten():
    rng, n = np.random.default_rng(1), 120
    z = 12 * rng.normal(size=(n, 1))
    dropout = rng.exponential(np.exp(-z[:, 0]))
    event_time = np.exp(-z[:, 0] + 2 * rng.normal(size=n))
    time, event, risk = np.minimum(event_time, dropout), event_time <= dropout, rng.normal(size=n)
    chance = observation.from_cox_model(time, event, np.ones(n), z)
    result = cc.concordance(time, event, risk=risk, weighting="uno", censoring_covariates=z)
    assert result.estimate == pytest.approx(
        all_pairs(time, event, risk, weighting="uno", chance=chance).estimate, abs=1e-9
    )


@pytest.mark.main_build_only
def test_estimates_find_the_truth_under_late_entry_and_dependent_censoring():
    rng, n = np.random.default_rng(0), 120_000
    risk = rng.normal(size=n)
    event_time, competing = rng.exponential(np.exp(-risk)), rng.exponential(4, n)
    time, status = np.minimum(event_time, competing), 1 + (competing < event_time)

    def estimates(time, status, rows=slice(None), censoring_by_score=False, **options):
        options = {name: values[rows] for name, values in options.items()}
        options["censoring_by_score"] = censoring_by_score
        outcome = cc.Outcome(
            time[rows], status[rows], cause=1, event_codes=[1, 2], weighting="uno", tau=1, **options
        )
        curve = outcome.time_roc(risk=risk[rows], at=1)
        point = curve.at_threshold(0)
        return [
            float(outcome.concordance(risk=risk[rows])),
            float(curve),
            point.sensitivity,
            point.ppv,
        ]

    truth = estimates(time, status)
    entry = rng.uniform(0, 1, n) * (rng.random(n) < 0.8)
    end = entry + rng.exponential(2, n)
    seen = np.minimum(time, end), status * (time <= end)
    assert estimates(*seen, time > entry, entry=entry) == pytest.approx(truth, abs=0.005)

    end = rng.exponential(np.exp(risk / 2))
    seen = np.minimum(time, end), status * (time <= end)
    assert estimates(*seen, censoring_covariates=risk) == pytest.approx(truth, abs=0.005)
    assert estimates(*seen, censoring_by_score=True) == pytest.approx(truth, abs=0.005)
    assert abs(estimates(*seen)[1] - truth[1]) > 0.02


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weighting": "harrell"}, "uses no censoring_covariates"),
        ({"weighting": "peto"}, "uses no censoring_covariates"),
        ({"entry": np.zeros(40)}, "censoring_covariates is not defined with entry"),
        ({"censoring_covariates": np.ones(40)}, "censoring covariate 'x0' is constant"),
        (
            {"censoring_covariates": {"age": [np.nan] * 40}},
            r"censoring_covariates\['age'\] is missing",
        ),
    ],
)
def test_refusals_of_a_censoring_model(options, message):
    time, event, risk = cohort(40)
    with pytest.raises(ValueError, match=message):
        cc.concordance(
            time, event, risk=risk, **{"weighting": "uno", "censoring_covariates": risk} | options
        )


def test_a_censoring_model_without_censoring_changes_nothing():
    time, _, risk = cohort(40)
    result = cc.concordance(time, risk=risk, weighting="uno", censoring_covariates=risk)
    assert result.estimate == cc.concordance(time, risk=risk).estimate
