"""The p-values of `screen`."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from witnesses.cohorts import cohort, late_cohort

import concordant as cc
from concordant import _core


def by_definition(a, score, strata):
    """`a` has each pair's weight, signed by who fails first."""
    total = variance = third = 0
    for own in (strata == each for each in np.unique(strata)):
        n, x, y = own.sum(), a[own][:, own], np.sign(score[own, None] - score[own])
        (a1, a2, a3), (b1, b2, b3) = (
            (np.sum(m.sum(1) ** 2), np.sum(m**2), np.sum(m.sum(1) ** 3)) for m in (x, y)
        )
        part = 2 * a2 * b2 / (n * (n - 1)) + 4 * (a1 - a2) * (b1 - b2) / (n * (n - 1) * (n - 2))
        third += n * a3 * b3 / ((n - 1) * (n - 2) * (a1 * b1 / (n - 1)) ** 1.5) * part**1.5
        total, variance = total + np.sum(x * y), variance + part
    z, root = abs(total) / variance**0.5, 2 * variance**1.5 / max(abs(third), 1e-9)
    law = stats.gamma(root**2, -root, 1 / root) if root < 1e6 else stats.norm
    return law.cdf(-z) + law.sf(z)


@pytest.mark.parametrize("n", [40, 300])
@pytest.mark.parametrize("options", ["", "strata", "tau", "cause", "logrank", "gaps"])
def test_matches_the_definition(options, n):
    time, status, risk, _ = late_cohort(n, steps=4)
    status = status if options == "cause" else 1 * (status > 0)
    strata = np.arange(n) % 2 * (options == "strata")
    noise = np.random.default_rng(1).normal(size=n)
    # SciPy's gamma loses its lower tail past 4.5 standard deviations if it is nearly normal.
    matrix = np.c_[np.round(risk / 16 + noise), risk > 3, noise]
    kept = np.arange(n) % 7 >= (options == "gaps")
    given = {"tau": {"tau": 3}, "cause": {"cause": 1}, "logrank": {"weighting": "logrank"}}
    table = cc.screen(
        time,
        status,
        risk=np.where(kept[:, None], matrix, np.nan),
        strata=strata,
        nan_policy="omit",
        **given.get(options, {}),
    )
    is_partner = (time[:, None] < time) | ((time[:, None] == time) & (status != 1)) | (status == 2)
    weight = (status == 1) * (time <= (3 if options == "tau" else np.inf))
    weight = weight / ((time[:, None] <= time).sum(1) if options == "logrank" else 1)
    first = (weight[:, None] * is_partner)[kept][:, kept]
    expected = [by_definition(first - first.T, each[kept], strata[kept]) for each in matrix.T]
    np.testing.assert_allclose(table["pvalue"], expected, rtol=1e-4)


def test_the_variance_is_that_of_all_permutations():
    time, event = np.array([1, 2, 2, 3, 4, 5]), np.array([1, 1, 0, 1, 0, 1])
    scores = np.array(list(permutations([1, 1, 2, 2, 3, 3]))).T  # These have no skew.
    table = cc.screen(time, event, risk=scores)
    z = (table["estimate"] - 0.5) / table["estimate"].std()
    np.testing.assert_allclose(table["pvalue"], 2 * stats.norm.sf(abs(z)))


def test_columns_too_long_for_one_round():
    time, event, _ = cohort(20_000)
    rng = np.random.default_rng(1)
    matrix = np.c_[rng.random(20_000) < 0.01, rng.normal(size=20_000).round(2)]
    whole = cc.screen(time, event, risk=matrix)["pvalue"]
    padded = np.r_[time, 1], np.r_[event, 1]  # A gap makes it sort the column again.
    again = cc.screen(*padded, risk=np.r_[matrix, [[np.nan] * 2]], nan_policy="omit")["pvalue"]
    np.testing.assert_allclose(again, whole, rtol=1e-9)


def test_a_rare_marker_without_events_is_no_discovery():
    """None of 20 carriers among 200 has one of the 20 events, as by chance in 11% of cases."""
    rows = np.arange(200)
    assert cc.screen(np.minimum(rows, 20), rows < 20, risk={"m": rows >= 180})["pvalue"][0] > 0.05


@pytest.mark.main_build_only
@pytest.mark.parametrize("option", [None, "weights", "entry", "cluster"])
def test_noise_does_not_pass_bonferroni(option):
    rng, rows = np.random.default_rng(0), np.arange(500)
    time = np.minimum(rows, 60) + 1
    columns = {
        "weights": 1 + rows % 3,
        "entry": (time - 1) * (rows % 2) // 2,
        "cluster": rows % 250,
    }
    options = {} if option is None else {option: columns[option]}
    for matrix in (1.0 * (rng.random((500, 4000)) < 0.08), rng.normal(size=(500, 4000))):
        table = cc.screen(time, rows < 60, risk=matrix, **options)
        assert (table["pvalue"] < 0.05 / 4000).sum() <= 1
        assert 0.01 < np.mean(table["pvalue"] < 0.05) < 0.065
        if option is not None:
            excludes_a_half = (table["low"] > 0.5) | (table["high"] < 0.5)
            assert np.mean(excludes_a_half != (table["pvalue"] < 0.05)) < 1e-3


@pytest.mark.parametrize("skewness", [0, 1e-3, -0.05, 0.07, 0.5, -2, 9])
def test_the_tails_of_the_shifted_gamma(skewness):
    z, law = np.array([0, 0.5, -2, 4]), stats.pearson3(skewness)
    found = _core.skewed_two_tails(z=z, skewness=skewness)
    np.testing.assert_allclose(found, law.cdf(-abs(z)) + law.sf(abs(z)), rtol=1e-5)
