import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from witnesses.cohorts import cohort, late_cohort, tied_cohort
from witnesses.pairs import all_pairs, assert_matches

import concordant as cc

CROSSING = np.array([[0.5, 0.4], [0.9, 0.1], [0.8, 0.7], [0.5, 0.1]])


@pytest.mark.parametrize("make", [np.array, np.ndarray.tolist, pd.DataFrame, pl.DataFrame])
def test_crossing_curves_by_hand(make):
    # At 1, row 0 beats rows 1 and 2 and ties with row 3. At 2, row 1 beats row 2 and ties with 3.
    result = cc.antolini([1, 2, 3, 3], [1, 1, 0, 0], survival=make(CROSSING), grid=[1, 2])
    assert (result.concordant, result.discordant, result.tied_risk) == (3, 0, 2)


@pytest.mark.parametrize("seed", range(10))
def test_matches_the_definition(seed):
    time, event, _ = tied_cohort(50, seed)
    grid = np.array([1.5, 2, 2.2, 2.4, 5])
    curves = np.sort(np.random.default_rng(seed).integers(8, size=(50, 5)))[:, ::-1] / 8

    def risk(t):
        return -curves[:, max(np.sum(grid <= t) - 1, 0)]

    assert_matches(
        cc.antolini(time, event, survival=curves, grid=grid, influence=True),
        all_pairs(time, event, risk),
    )


def test_proportional_curves_give_harrells_c():
    time, event, risk = cohort(300)
    grid = np.unique(time[event])
    curves = np.exp(-np.outer(np.exp(risk), grid))
    assert cc.antolini(time, event, survival=curves, grid=grid) == cc.concordance(
        time, event, risk=risk
    )


def test_missing_rows_are_dropped_without_copying_the_matrix():
    time, event, risk = cohort(5000)
    grid = np.linspace(0, 2, 200)
    curves = np.exp(-np.outer(np.exp(risk), grid))
    expected = cc.antolini(time[1:], event[1:], survival=curves[1:], grid=grid)
    curves[0, 50] = np.nan
    with pytest.raises(ValueError, match="survival is missing in 1 row"):
        cc.antolini(time, event, survival=curves, grid=grid)
    tracemalloc.start()
    result = cc.antolini(time, event, survival=curves, grid=grid, nan_policy="omit")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.estimate, result.n_dropped) == (expected.estimate, 1)
    assert peak < curves.nbytes / 10


@pytest.mark.parametrize(
    ("curves", "grid", "message"),
    [
        (CROSSING.T, [1, 2], "transpose it"),
        (np.array([0.9, 0.8, 0.95, 0.7]) ** np.arange(1, 5)[:, None], [1, 2, 3, 4], "transpose it"),
        (1 - CROSSING, [1, 2], "rises with time"),
        (100 * CROSSING, [1, 2], "between 0 and 1"),
        (CROSSING, [2, 1], "increase"),
        (CROSSING[:3], [1, 2], "same length"),
        (pd.DataFrame(CROSSING)[::-1], [1, 2], "different orders"),
    ],
)
def test_refusals(curves, grid, message):
    with pytest.raises(ValueError, match=message):
        cc.antolini(pd.Series([1, 2, 3, 4]), survival=curves, grid=grid)


@pytest.mark.parametrize("weighting", ["harrell", "uno"])
def test_all_options_match_the_definition(weighting):
    n = 130
    time, status, _, entry = late_cohort(n, steps=4)
    rng, grid = np.random.default_rng(0), np.array([1, 2, 3.5, 5])
    curves = np.sort(rng.integers(8, size=(n, 4)))[:, ::-1] / 8
    options = {
        "entry": entry,
        "strata": np.arange(n) % 5 == 0,
        "cluster": np.arange(n) // 4,
        "weighting": weighting,
        "tau": 6,
    }
    if weighting == "uno":
        options["weights"] = rng.uniform(0, 2, n)
    expected = all_pairs(
        time,
        status == 1,
        lambda t: -curves[:, np.sum(grid <= t) - 1],
        competing=status == 2,
        **options,
    )
    result = cc.antolini(
        time, status, survival=curves, grid=grid, cause=1, influence=True, **options
    )
    assert_matches(result, expected)
    assert (
        cc.Outcome(time, status, cause=1, **options).antolini(survival=curves, grid=grid) == result
    )


@pytest.mark.parametrize("grid", [[0, 0.5, 1], [0.5], [2, 3], [0, 1, np.inf]])
def test_columns_in_which_everyone_ties_are_passed_over(grid):
    time, event, risk = cohort(200)
    curves = np.exp(-np.outer(np.exp(risk), grid))
    assert cc.antolini(time, event, survival=curves, grid=grid) == cc.concordance(
        time, event, risk=risk
    )


def test_a_column_in_which_one_stratum_ties():
    time, event, risk = cohort(200)
    strata, grid = np.arange(200) % 2, np.array([0.1, 0.5, 1])
    curves = np.exp(-np.exp(risk)[:, None] * np.maximum(grid - 0.5 * strata[:, None], 0))
    result = cc.antolini(time, event, survival=curves, grid=grid, strata=strata)
    assert result == cc.concordance(time, event, risk=risk, strata=strata)


def test_the_nearest_column_stands_in():
    # At time 2 all tie. The column at 2.5 is nearer than the one at 1, and ranks the other way.
    curves = [[0.9, 0.5, 0.1], [0.8, 0.5, 0.4]]
    assert cc.antolini([2, 3], survival=curves, grid=[1, 2, 2.5]).estimate == 1
    assert cc.antolini([2, 3], survival=curves, grid=[1, 2, 9]).estimate == 0
    assert cc.antolini([2, 3], survival=[[1, 0.5]] * 2, grid=[1, 2]).estimate == 0.5


@pytest.mark.parametrize(
    ("make", "plain", "adjusted"),
    [(cohort, 0.25, 0.3718112244897959), (tied_cohort, 0.33727034120734906, 0.4573110893032385)],
)
def test_the_relation_to_the_two_rules_of_pycox(make, plain, adjusted):
    """The values are from concordance_td in pycox 0.3.0."""
    time, event, _ = make(50)
    curves = np.sort(np.random.default_rng(0).integers(8, size=(50, 3)))[:, ::-1] / 8
    ours = cc.antolini(time, event, survival=curves, grid=[0, 0.5, 2])
    assert ours.concordant / (ours.concordant + ours.discordant + ours.tied_risk) == plain
    assert (ours.estimate == adjusted) == (make is cohort)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("option", [None, "weights", "entry", "strata"])
def test_rows_that_outlive_a_step_count_as_in_harrells_c(order, dtype, option):
    rng, n = np.random.default_rng(0), 40_000
    time, event = rng.integers(1, 40, n), rng.random(n) < 0.3
    survival = (np.round(3000 * rng.random(n)) / 3000).astype(dtype)
    options = {
        None: {},
        "weights": {"weights": rng.random(n) * (rng.random(n) < 0.9)},
        "entry": {"entry": time - rng.integers(1, 20, n)},
        "strata": {"strata": rng.integers(3, size=n)},
    }[option]
    curves = np.asarray(survival[:, None] * 0.5 ** np.arange(8), dtype, order)
    found = cc.antolini(
        time, event, survival=curves, grid=5 * np.arange(8), influence=True, **options
    )
    expected = cc.concordance(time, event, survival=survival, influence=True, **options)
    for name in ("concordant", "discordant", "tied_risk", "tied_time", "tied_both", "std_error"):
        assert getattr(found, name) == pytest.approx(getattr(expected, name), rel=1e-11)
    np.testing.assert_allclose(found.influence, expected.influence, atol=1e-15)
