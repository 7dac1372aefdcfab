"""Errors and intervals where pairs lie inside one unit, or one side of a statistic is thin."""

import numpy as np
import pytest
from scipy import stats
from witnesses.cohorts import cohort

import concordant as cc
from concordant import _core

PAIR, FIRST = np.repeat(np.arange(100), 2), np.tile([True, False], 100)
MATCHED = {"time": 2 - FIRST, "event": FIRST, "risk": 1.0 * ((PAIR < 70) == FIRST)}
BINOMIAL = (0.7 * 0.3 / 100) ** 0.5

WITHIN_SETS = {
    "C": lambda sets, **o: cc.concordance(strata=sets, **o),
    "AUC": lambda sets, **o: cc.time_roc(strata=sets, at=1, **o).auc,
    "period": lambda sets, **o: cc.concordance_by_period(strata=sets, edges=[0, 9], **o),
    "within": lambda sets, **o: cc.concordance_by_group(groups=sets, **o).within,
    "between": lambda sets, **o: (
        cc.concordance_by_group(strata=sets, groups=np.arange(len(sets)) % 2, **o).between
    ),
}


@pytest.mark.parametrize("name", WITHIN_SETS)
def test_matched_pairs_are_binomial(name):
    statistic = WITHIN_SETS[name]
    clustered = statistic(PAIR, cluster=PAIR, influence=True, **MATCHED)
    assert clustered.std_error == pytest.approx(BINOMIAL, rel=0.003)
    by_pair = np.bincount(PAIR, clustered.influence.ravel())
    assert np.linalg.norm(by_pair) == pytest.approx(BINOMIAL, rel=0.003)
    plain = statistic(PAIR, **MATCHED)
    assert plain.std_error == pytest.approx(BINOMIAL * 2**0.5, rel=0.003)  # As in R.
    low, high = plain.confidence_interval()
    assert high - low == pytest.approx(2 * 1.96 * BINOMIAL, rel=0.03)


def test_matched_pairs_in_a_screen_and_in_a_paired_test():
    outcome, models = (MATCHED["time"], FIRST), {"a": MATCHED["risk"], "b": np.zeros(200)}
    for cluster in (None, PAIR):
        table = cc.screen(*outcome, risk=models, strata=PAIR, cluster=cluster)
        gap = cc.compare(
            *outcome, risk={**models, "b": 1 - models["a"]}, strata=PAIR, cluster=cluster
        )
        low, high = gap.difference("a", "b").confidence_interval()
        widths = [table["high"][0] - table["low"][0], (high - low) / 2]
        assert widths == pytest.approx([2 * 1.96 * BINOMIAL] * 2, rel=0.03)


@pytest.mark.parametrize("name", WITHIN_SETS)
def test_a_centre_drawn_twice_weighs_twice(name):
    time, event, risk = cohort(240)
    centre = np.arange(240) // 40
    options = {"time": time, "event": event, "risk": risk, "cluster": centre}
    result = WITHIN_SETS[name](centre, n_resamples=3, rng=0, **options)
    draws = np.random.default_rng(np.random.default_rng(0).integers(2**63))
    for replicate in result.replicates.ravel():
        rows = (40 * draws.integers(6, size=6)[:, None] + np.arange(40)).ravel()
        copies = WITHIN_SETS[name](centre, time=time[rows], event=event[rows], risk=risk[rows])
        assert replicate == pytest.approx(np.ravel(copies.estimate)[0], abs=1e-12)


@pytest.mark.parametrize("weighting", ["uno", "peto", "logrank"])
def test_so_it_does_under_each_weighting(weighting):
    time, event, risk = cohort(240)
    centre = np.arange(240) // 40
    options = {"strata": centre, "weighting": weighting}
    result = cc.concordance(time, event, risk=risk, cluster=centre, n_resamples=2, rng=0, **options)
    draws = np.random.default_rng(np.random.default_rng(0).integers(2**63))
    rows = (40 * draws.integers(6, size=6)[:, None] + np.arange(40)).ravel()
    copies = cc.concordance(time[rows], event[rows], risk=risk[rows], **options)
    assert result.replicates[0] == pytest.approx(copies.estimate, abs=1e-12)


def test_only_a_stratum_that_lies_in_one_cluster_is_halved():
    time, event, risk = cohort(120)
    strata, cluster = np.arange(120) // 40, np.minimum(np.arange(120) // 40, 1) * np.arange(120)
    options = {"risk": risk, "strata": strata, "influence": True}
    by_row = cc.concordance(time, event, **options).influence * np.where(strata == 0, 0.5, 1)
    found = cc.concordance(time, event, cluster=cluster, **options)
    assert found.std_error == pytest.approx(np.linalg.norm(np.bincount(cluster, by_row)))


def share_covering(intervals, truth):
    low, high = np.array([tuple(map(np.ravel, each)) for each in intervals])[..., 0].T
    return np.mean((low <= truth) & (truth <= high))


def test_a_cell_with_few_partners():
    def cell(seed):
        time, event, risk = cohort(300, seed)
        low, high = cc.concordance_by_group(
            time, event, risk=risk, groups=np.arange(300) < 5
        ).confidence_interval()
        return low[0, 1], high[0, 1]

    truth = float(cc.concordance(*cohort(10**5)[:2], risk=cohort(10**5)[2]))
    assert share_covering(map(cell, range(400)), truth) > 0.93


@pytest.mark.main_build_only
def test_few_controls_at_a_late_horizon():
    """Dropout is uniform up to 4, so that about two of 200 are left at 3.9."""
    score = stats.norm.ppf((np.arange(10**5) + 0.5) / 10**5)
    risks, found = -np.expm1(-3.9 * 0.3 * np.exp(score)), []
    for seed in range(1000):
        rng = np.random.default_rng(seed)
        rate, dropout = 0.3 * np.exp(rng.normal(size=200)), rng.uniform(0, 4, 200)
        outcome = np.minimum(end := rng.exponential(1 / rate), dropout), end <= dropout
        if outcome[0].max() > 3.9:
            point = cc.time_roc(*outcome, risk=rate, at=3.9).at_threshold(0.3)
            brier = cc.brier(*outcome, risk=-np.expm1(-3.9 * rate), at=3.9)
            ends = map(point.confidence_interval, ("specificity", "ppv", "npv"))
            found.append((brier.confidence_interval(), *ends))
    spared = 1 - risks
    truths = (
        np.mean(risks * spared),
        spared[score < 0].sum() / spared.sum(),
        risks[score > 0].mean(),
        spared[score < 0].mean(),
    )
    for intervals, truth in zip(zip(*found, strict=True), truths, strict=True):
        assert share_covering(intervals, truth) > 0.9


@pytest.mark.parametrize("weights", [None, np.full(10, 7.0)])
def test_a_curve_is_not_certain_before_its_first_event(weights):
    # Half an event among the six at risk has the variance of 5.5 trials.
    outcome, wilson = (np.arange(1, 11), np.arange(10) == 9), 1.959964**2 / (5.5 + 1.959964**2)
    incidence = cc.cumulative_incidence(*outcome, weights=weights)
    assert tuple(incidence.confidence_interval(5)) == pytest.approx((0, wilson))
    survival = cc.kaplan_meier(*outcome, weights=weights)
    assert tuple(survival.confidence_interval(5)) == pytest.approx((1 - wilson, 1))
    assert survival.table()["low"][4] == pytest.approx(1 - wilson)
    assert tuple(survival.confidence_interval(5, method="normal")) == (1, 1)


def test_a_curve_without_censoring_has_about_wilsons_interval():
    curve = cc.kaplan_meier(np.arange(1, 101))
    for t in (30, 70, 100):
        wilson = stats.binomtest(100 - t, 100).proportion_ci(method="wilson")
        low, high = curve.confidence_interval(t)
        assert low <= wilson.low < wilson.high <= high + 1e-12
        assert high - low < 1.01 * (wilson.high - wilson.low)


def test_a_risk_group_without_events_has_a_band():
    risk = np.repeat([0.01, 0.5], 20)
    curve = cc.calibration(np.r_[[2] * 30, [1] * 10], np.arange(40) >= 30, risk=risk, at=1.5).curve
    low, high = curve.confidence_interval()
    assert (low[0], high[0]) == pytest.approx((0, 1.959964**2 / (20 + 1.959964**2)))


@pytest.mark.main_build_only
@pytest.mark.parametrize(("covariates", "slope", "truth"), [(10, 0, 0.5), (20, 0.3, 0.5822)])
def test_noise_in_the_coefficients_is_allowed_for_in_cpe(covariates, slope, truth):
    def interval(seed):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(200, covariates))
        time = rng.exponential(np.exp(-slope * x[:, 0]))
        result = cc.cox(np.minimum(time, 1), time < 1, x).cpe()
        low, high = result.confidence_interval()
        assert low <= result.estimate <= high
        return low, high

    assert share_covering(map(interval, range(200)), truth) > 0.92


def test_the_interval_of_cpe_does_not_depend_on_how_the_model_is_written():
    time, event, risk = cohort(300)
    x = np.c_[risk, np.random.default_rng(1).normal(size=(300, 3))]
    fit, mixing = cc.cox(time, event, x), np.triu(np.ones((4, 4))) * [1, 1e4, 1e-3, 1]
    ends = tuple(fit.cpe().confidence_interval())
    assert tuple(cc.cox(time, event, x @ mixing).cpe().confidence_interval()) == pytest.approx(ends)
    given = cc.cpe(x @ fit.coef + 5, covariates=x, covariance=fit.covariance)
    assert tuple(given.confidence_interval()) == pytest.approx(ends, abs=1e-3)
    with_offset = cc.cpe(risk, covariates=x[:, 1], covariance=[[0.01]])
    assert with_offset.confidence_interval().low > 0.65


@pytest.mark.parametrize("freedom", [1, 3, 20, 500])
@pytest.mark.parametrize("statistic", [0.5, 8, 60, 700, 1e7])
def test_noncentrality(statistic, freedom):
    for chance in (0.025, 0.975):
        found = _core.noncentrality(statistic=statistic, freedom=freedom, chance_below=chance)
        if stats.chi2.cdf(statistic, freedom) < chance:
            assert found == 0
        else:
            assert stats.ncx2.cdf(statistic, freedom, found) == pytest.approx(chance, abs=2e-4)
