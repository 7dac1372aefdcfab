import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from witnesses.cohorts import cohort
from witnesses.option_sets import OPTION_SETS, estimate_and_error, with_options
from witnesses.pairs import all_pairs

import concordant as cc


def test_by_hand():
    matrix = [[4, 7, np.nan, np.nan], [3, 7, 1, np.nan], [1, 7, 2, np.nan], [2, 7, 3, np.nan]]
    table = cc.screen([1, 2, 3, 4], risk=matrix, nan_policy="omit")
    assert list(table) == ["name", "estimate", "std_error", "low", "high", "pvalue", "n"]
    np.testing.assert_allclose(table["estimate"], [5 / 6, 0.5, 0, np.nan])
    assert (table["n"].tolist(), table["pvalue"][1]) == ([4, 4, 3, 0], 1)
    with pytest.raises(ValueError, match=r"risk\[:, 2\] is missing in 1 row \(first at position 0"):
        cc.screen([1, 2, 3, 4], risk=matrix)


@pytest.mark.parametrize("steps", [None, 4])
@pytest.mark.parametrize("names", OPTION_SETS)
def test_each_column_is_scored_on_its_own_rows(names, steps):
    ours, theirs = with_options(names, steps)
    risk = ours.pop("risk")
    matrix = np.c_[risk, -risk, risk % 1.5]
    matrix[[1, 8], 1] = matrix[20, 2] = np.nan
    table = cc.screen(risk=matrix, nan_policy="omit", **ours)
    found = table["estimate"][0], table["std_error"][0]
    np.testing.assert_allclose(found, estimate_and_error(all_pairs(**theirs)), atol=1e-8)
    for index, column in enumerate(matrix.T):
        alone = cc.concordance(risk=column, nan_policy="omit", **ours)
        expected = [alone.estimate, alone.std_error, *alone.confidence_interval(), alone.n]
        found = [table[name][index] for name in ("estimate", "std_error", "low", "high", "n")]
        np.testing.assert_allclose(found, expected, atol=1e-8)


def test_scores_as_users_hold_them():
    time, event, _ = cohort(200)
    time[5] = np.nan
    matrix = np.random.default_rng(0).integers(0, 3, (200, 40))
    frame = pd.DataFrame(matrix).rename(columns=str)
    grades = pd.Categorical.from_codes(matrix[:, 0], ["low", "mid", "high"], ordered=True)
    expected = cc.screen(time, event, risk=1.0 * matrix, nan_policy="omit")
    for held in (
        *(matrix.astype(kind) for kind in ("f4", "f2", "i1", "i2", ">f8", object)),
        np.asfortranarray(matrix),
        matrix[::-1].copy()[::-1],
        matrix + 2**60,
        np.ma.array(matrix),
        frame,
        frame.astype("Int64").assign(**{"0": grades}),
        pl.from_pandas(frame),
        pl.from_pandas(1.0 * frame),
        list(frame),
    ):
        table = cc.screen(time, event, risk=held, data=frame, nan_policy="omit")
        np.testing.assert_array_equal(table["std_error"], expected["std_error"])
        np.testing.assert_array_equal(table["pvalue"], expected["pvalue"])
    turned = cc.screen(time, event, survival=frame, nan_policy="omit", std_error=False)
    np.testing.assert_allclose(turned["estimate"], 1 - expected["estimate"])
    with pytest.raises(ValueError, match="different orders"):
        cc.screen(pd.Series(time), event, risk=frame[::-1], nan_policy="omit")
    with pytest.raises(ValueError, match="same length"):
        cc.screen(time, event, risk=matrix.T, nan_policy="omit")
    with pytest.raises(TypeError, match=r"risk\['id'\] must hold numbers"):
        cc.screen(time, event, risk=frame.assign(id="x"), nan_policy="omit")


@pytest.mark.parametrize("order", "CF")
def test_the_matrix_is_not_copied_and_workers_change_nothing(order):
    time, event, _ = cohort(2000)
    matrix = np.random.default_rng(0).normal(size=(2000, 200)).copy(order)
    tracemalloc.start()
    one = cc.screen(time, event, risk=matrix, workers=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < matrix.nbytes / 8
    assert cc.screen(time, event, risk=matrix, workers=3).to_dict() == one.to_dict()
