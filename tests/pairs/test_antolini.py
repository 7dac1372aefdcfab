import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from witnesses.cohorts import cohort, tied_cohort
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
        return -curves[:, grid <= t][:, -1] if t >= grid[0] else np.zeros(50)

    assert_matches(
        cc.antolini(time, event, survival=curves, grid=grid), all_pairs(time, event, risk)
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
