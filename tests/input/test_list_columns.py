"""Curves that are stored as one column of lists."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from witnesses.cohorts import cohort, true_risk

import concordant as cc
from concordant.compat.sksurv import brier_score

TIME, EVENT, SCORE = cohort(80)
GRID = [0.2, 0.5, 1.0]
CURVES = 1 - true_risk(SCORE, GRID)
FRAME = pl.DataFrame({"t": TIME, "e": EVENT, "s": CURVES})
LISTS = FRAME.with_columns(pl.col("s").arr.to_list())
FORMS = {
    "polars arrays": lambda: FRAME,
    "polars lists": lambda: LISTS,
    "query": LISTS.lazy,
    "arrow of fixed size": FRAME.to_arrow,
    "arrow in chunks": lambda: pa.concat_tables([LISTS.to_arrow()[:30], LISTS.to_arrow()[30:]]),
    "pandas arrays": FRAME.to_pandas,
    "pandas lists": lambda: pd.DataFrame(LISTS.to_dict(as_series=False)),
    "pandas on arrow": lambda: LISTS.to_pandas(use_pyarrow_extension_array=True),
    "dict of lists": lambda: LISTS.to_dict(as_series=False),
    "dict with a matrix": lambda: {"t": TIME, "e": EVENT, "s": CURVES},
}
CALLS = [
    (cc.antolini, {"grid": GRID}),
    (cc.brier, {"at": GRID}),
    (cc.time_auc, {"at": [0.5, 0.7], "grid": GRID}),
    (cc.calibration, {"at": 0.5, "grid": GRID}),
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("function", "options"), CALLS)
def test_it_gives_what_the_matrix_does(function, options, form):
    expected = function(TIME, EVENT, survival=CURVES, **options).to_dict()
    assert function("t", "e", survival="s", data=FORMS[form](), **options).to_dict() == expected
    if form != "query":
        assert function(TIME, EVENT, survival=FORMS[form]()["s"], **options).to_dict() == expected


@pytest.mark.parametrize("function", [cc.validate, cc.compare_auc, cc.compare_brier])
def test_several_models(function):
    data, options = LISTS.with_columns(r=pl.Series(CURVES**2)), {"grid": GRID, "at": 0.5}
    expected = function(TIME, EVENT, survival={"s": CURVES, "r": CURVES**2}, **options)
    found = function("t", "e", survival=["s", "r"], data=data, **options)
    assert found.to_dict() == expected.to_dict()


def test_a_drop_in():
    y = pd.DataFrame({"event": EVENT, "time": TIME})
    np.testing.assert_array_equal(
        brier_score(y, y, LISTS["s"], GRID), brier_score(y, y, CURVES, GRID)
    )


KINDS = [list, pl.Series, pa.array, pd.Series]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("gap", [None, [0.9, None, 0.5]])
def test_missing_lists_and_values(gap, kind):
    lists = kind([gap, *CURVES[1:].tolist()])
    with pytest.raises(ValueError, match="missing in 1 row"):
        cc.brier(TIME, EVENT, survival=lists, at=GRID)
    found = cc.antolini(TIME, EVENT, survival=lists, grid=GRID, nan_policy="omit")
    assert float(found) == float(cc.antolini(TIME[1:], EVENT[1:], survival=CURVES[1:], grid=GRID))


@pytest.mark.parametrize("kind", KINDS)
def test_ragged_lists_are_refused(kind):
    lists = kind([[0.9, 0.8], [0.7], [0.6, 0.5]])
    with pytest.raises(ValueError, match="2 values at position 0, but one of 1 at position 1"):
        cc.antolini([1, 2, 3], survival=lists, grid=[1, 2])


def test_row_labels_are_still_checked():
    data = FRAME.to_pandas()
    with pytest.raises(ValueError, match=r"labels|index"):
        cc.brier(data.t, data.e, survival=data.s[::-1], at=GRID)
