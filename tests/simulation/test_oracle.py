import itertools

import numpy as np
import pytest
from scipy import integrate, special, stats
from witnesses.cohorts import cohort, tied_cohort
from witnesses.curves import product_limit

import concordant as cc
from concordant import hazards


@pytest.mark.parametrize(
    ("beta", "tmax", "right"),
    [
        (0, None, 0.5),
        (1, None, 0.7317125406),
        (2, None, 0.8341342908),
        (5, None, 0.9254453711),
        (0, 100, 0.5),
        (1, 100, 0.7372622824),
        (-2, 100, 0.8486666509),
        (5, 100, 0.9421524906),
        (2, 1, 0.8603498259),
        (2, 10, 0.8642523311),
        (2, 1000, 0.8351749353),
    ],
)
def test_known_values(beta, tmax, right):
    assert cc.Scenario(beta, tmax=tmax).oracle_concordance() == pytest.approx(right, abs=1e-10)


@pytest.mark.parametrize("ratio", [1.5, 4, 1e6])
def test_two_groups(ratio):
    scenario = cc.Scenario(np.log(ratio) / 2, tmax=None, groups=2)
    assert scenario.oracle_concordance() == pytest.approx(0.25 + 0.5 * ratio / (1 + ratio), 1e-10)


@pytest.mark.parametrize("beta", [0.01, 1, 4])
def test_normal_covariate_against_one_integral(beta):
    def oracle(tmax):
        return cc.Scenario(beta, tmax=tmax, covariate="normal").oracle_concordance()

    spread = 2**0.5 * beta
    mean_term = integrate.quad(lambda z: 2 * stats.norm.pdf(z) * special.expit(spread * z), 0, 12)
    assert oracle(None) == pytest.approx(mean_term[0], abs=1e-9)
    # With rare events a pair counts by the sum of its hazards, which shifts the gap by beta^2.
    assert oracle(1e-40) == pytest.approx(stats.norm.cdf(beta**2 / spread), abs=1e-9)


BASELINES = [
    hazards.Constant(2),
    hazards.Weibull(0.5),
    hazards.Weibull(3, 20),
    hazards.Gompertz(0.05),
    hazards.Gompertz(-0.05),
    hazards.Piecewise([5, 20], [3, 0, 1]),
    hazards.Custom(lambda t: 1 + np.sin(t) * np.exp(-t / 50)),
]
CENSORINGS = [(None, 0), (40, 0), (None, 0.02), (40, 0.02)]


@pytest.mark.parametrize("baseline", BASELINES)
@pytest.mark.parametrize("tmax", [40, None])
def test_dropout_against_direct_integration(baseline, tmax):
    x = np.array([-1, 0.3, 0.3, 2])
    rates = np.exp(x - 4)

    def density(t, weights):
        survival = np.exp(-rates * baseline.cumulative(t))
        return baseline.hazard(t) * np.exp(-0.1 * t) * (rates * survival) @ weights @ survival

    right, total = (
        integrate.quad(density, 0, tmax or 300, (w,), points=[5, 20], epsrel=1e-11, limit=200)[0]
        for w in ((np.sign(x[:, None] - x) + 1) / 2, np.ones((4, 4)))
    )
    options = {"covariate": x, "standardize": False, "dropout_rate": 0.05, "baseline": baseline}
    oracle = cc.Scenario(1, tmax=tmax, **options).oracle_concordance()
    assert oracle == pytest.approx(right / total, abs=1e-9)


COVARIATES = [
    {},
    {"covariate": "normal"},
    {"covariate": "normal", "age_step": 10},
    {"covariate": np.arange(50) ** 2},
    {"age_step": 20},
    {"groups": 3},
]


@pytest.mark.main_build_only
@pytest.mark.parametrize("baseline", BASELINES)
def test_sampled_concordance_meets_the_oracle(baseline):
    cases = itertools.product(COVARIATES, CENSORINGS)
    for seed, (covariate, (tmax, rate)) in enumerate(cases):
        scenario = cc.Scenario(1.2, tmax=tmax, dropout_rate=rate, baseline=baseline, **covariate)
        drawn = scenario.simulate(40_000, seed)
        sampled = cc.concordance(drawn.time, drawn.event, risk=drawn.linear_predictor)
        assert abs(sampled.estimate - scenario.oracle_concordance()) < 4 * sampled.std_error


def test_a_hazard_that_never_starts():
    with pytest.raises(cc.NoComparablePairsError):
        cc.Scenario(baseline=hazards.Piecewise([200], [0, 1])).oracle_concordance()


def expected_by_definition(score, time, event):
    rates, cumulative, right, total = np.exp(score), 0, 0, 0
    others = 1 - np.eye(len(score))
    for t in np.unique(time[event]):
        before = np.exp(-rates * cumulative)
        cumulative += np.sum(event & (time == t)) / rates[time >= t].sum()
        after = np.exp(-rates * cumulative)
        followed = product_limit(time, event, t, reverse=True, before=True)
        chance = np.outer(before - after, after) * others * followed**2
        right += np.sum(chance * (np.sign(score[:, None] - score) + 1) / 2)
        total += chance.sum()
    return right / total


@pytest.mark.parametrize("make", [cohort, tied_cohort])
@pytest.mark.parametrize("scale", [0, 0.3, 1, 8])
def test_own_cohort_matches_the_definition(make, scale):
    time, event, risk = make(120)
    expected = expected_by_definition(scale * risk, time, event)
    assert cc.oracle_concordance(scale * risk + 1000, time, event) == pytest.approx(expected, 1e-9)


def test_own_cohort_of_many_rows_matches_the_definition_on_its_table():
    rng = np.random.default_rng(0)
    levels = np.linspace(-2, 2, 9)
    level = rng.integers(0, 9, 300_000)
    time = np.ceil(4 * rng.exponential(np.exp(-levels[level]))).clip(max=12)
    rates, sizes = np.exp(levels), np.bincount(level)
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    cumulative = right = total = 0
    for t in np.unique(time):
        before = np.exp(-rates * cumulative)
        cumulative += np.sum(time == t) / rates[level[time >= t]].sum()
        after = np.exp(-rates * cumulative)
        chance = np.outer(before - after, after) * pairs
        right += np.sum(chance * (np.sign(levels[:, None] - levels) + 1) / 2)
        total += chance.sum()
    assert cc.oracle_concordance(levels[level], time) == pytest.approx(right / total, 1e-9)


def test_own_cohort_by_hand():
    # One step of 1/4 in the baseline, for hazards 3 and 1.
    high, low = np.exp([-3 / 4, -1 / 4])
    right, wrong = (1 - high) * low, (1 - low) * high
    oracle = cc.oracle_concordance([np.log(3), 0], [1, 2], [1, 0])
    assert oracle == pytest.approx(right / (right + wrong))


def test_own_cohort_approaches_the_population():
    scenario = cc.Scenario(dropout_rate=0.01)
    drawn = scenario.simulate(200_000, rng=0)
    oracle = cc.oracle_concordance("linear_predictor", "time", "event", data=drawn)
    assert oracle == pytest.approx(scenario.oracle_concordance(), abs=0.001)


def test_own_cohort_refusals():
    with pytest.raises(cc.NoComparablePairsError):
        cc.oracle_concordance([0, 1], [1, 2], [0, 0])
    with pytest.raises(ValueError, match="log hazard ratio"):
        cc.oracle_concordance([0, 1e4], [1, 2])
