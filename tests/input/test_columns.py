import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import concordant as cc

TIME, EVENT, RISK = [5, 3, 3, 9, 1, 7], [1, 1, 0, 0, 1, 1], [2, 4, 4, 3, 9, 1]
COLUMNS = {"time": TIME, "event": EVENT, "risk": RISK}
CLEAN = cc.concordance(np.array(TIME, float), np.array(EVENT, bool), risk=np.array(RISK, float))


def unaligned(values):
    return np.frombuffer(b"\0" + np.array(values, float).tobytes(), offset=1)


CONTAINERS = {
    "list": list,
    "tuple": tuple,
    **{d: lambda v, d=d: np.array(v, d) for d in ["i1", "u1", "i2", "i4", "u4", "i8", "u8", "O"]},
    **{d: lambda v, d=d: np.array(v, d) for d in ["f2", "f4", "longdouble", ">f8", ">i4", "q"]},
    "strided": lambda v: np.repeat(np.array(v, float), 2)[::2],
    "backwards": lambda v: np.array(v[::-1], float)[::-1],
    "unaligned and read-only": unaligned,
    "column vector": lambda v: np.array(v)[:, None],
    "nested list": lambda v: [[x] for x in v],
    "masked, none missing": np.ma.array,
    "decimal": lambda v: [Decimal(x) for x in v],
    "pandas": pd.Series,
    "pandas index": pd.Index,
    "pandas frame": pd.DataFrame,
    "pandas array": pd.array,
    **{
        f"pandas {d}": lambda v, d=d: pd.Series(v, dtype=d)
        for d in ["Int64", "Float32", "category", "int64[pyarrow]", "Sparse[int]"]
    },
    "categories in another order": lambda v: pd.Categorical(v, sorted(set(v), reverse=True)),
    "polars": pl.Series,
    "polars frame": lambda v: pl.DataFrame({"a": v}),
    "polars decimal": lambda v: pl.Series(v).cast(pl.Decimal(9, 2)),
    "polars Int128": lambda v: pl.Series(v, dtype=pl.Int128),
    "arrow": pa.array,
    "arrow chunks": lambda v: pa.chunked_array([v[:2], v[2:]]),
    "arrow dictionary": lambda v: pa.array(v).dictionary_encode(),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_any_container_gives_the_clean_result(kind):
    make = CONTAINERS[kind]
    assert cc.concordance(make(TIME), make(EVENT), risk=make(RISK)) == CLEAN
    assert cc.cpe(make(RISK)) == cc.cpe(np.array(RISK, float))


def test_inputs_are_not_modified():
    time, event, risk = np.array(TIME, float), np.array(EVENT, bool), np.array(RISK, float)
    cc.concordance(time, event, survival=risk, influence=True)
    cc.cpe(risk)
    assert (time.tolist(), event.tolist(), risk.tolist()) == (TIME, EVENT, RISK)


def structured(columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns))


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pa.table, structured])
def test_columns_by_name(table):
    data = table(COLUMNS)
    assert cc.concordance("time", "event", risk="risk", data=data) == CLEAN
    assert cc.concordance("time", "event", risk=RISK, data=data) == CLEAN
    with pytest.raises(ValueError, match="risk: data has no column 'score'; it has 'time'"):
        cc.concordance("time", "event", risk="score", data=data)


WITH_GAPS = {
    "nan": lambda v: np.array(v, float),
    "None": list,
    "NA": lambda v: [pd.NA if x is None else x for x in v],
    "decimal nan": lambda v: [Decimal("nan" if x is None else x) for x in v],
    "masked": lambda v: np.ma.array([x or 0 for x in v], mask=[x is None for x in v]),
    "list of masked": lambda v: [np.ma.masked if x is None else x for x in v],
    "nullable": lambda v: pd.Series(v, dtype="Int64"),
    "categorical": lambda v: pd.Series(v, dtype="category"),
    "polars": pl.Series,
    "polars nan": lambda v: pl.Series(np.array(v, float)),
    "arrow": pa.array,
}


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("kind", WITH_GAPS)
def test_missing_values(kind, name):
    columns = {key: [v[0], 1, *v[1:], 1] for key, v in COLUMNS.items()}
    columns[name] = WITH_GAPS[kind]([COLUMNS[name][0], None, *COLUMNS[name][1:], None])
    with pytest.raises(ValueError, match=rf"{name} is missing in 2 rows \(first at position 1\)"):
        cc.concordance(**columns)
    result = cc.concordance(**columns, nan_policy="omit", influence=True)
    assert (result.estimate, result.std_error) == (CLEAN.estimate, CLEAN.std_error)
    assert (result.n, result.n_dropped, len(result.influence)) == (6, 2, 8)
    assert result.influence[[1, 7]].tolist() == [0, 0]


@pytest.mark.parametrize(
    "make", [list, pd.Series, pl.Series, pa.array, lambda v: np.array(v, "m8[s]")]
)
def test_durations(make):
    days = [dt.timedelta(days=day) for day in TIME]
    assert cc.concordance(make(days), EVENT, risk=RISK) == CLEAN
    gappy = cc.concordance(make([*days, None]), [*EVENT, 1], risk=[*RISK, 1], nan_policy="omit")
    assert gappy.estimate == CLEAN.estimate


def test_nanoseconds_in_a_list_of_durations():
    assert cc.concordance([pd.Timedelta(t) for t in TIME], EVENT, risk=RISK) == CLEAN


@pytest.mark.parametrize("make", [list, pd.to_datetime, pl.Series, pa.array])
def test_dates_are_refused(make):
    with pytest.raises(TypeError, match="end date minus the start date"):
        cc.concordance(make([dt.date(2020, 1, day) for day in TIME]), EVENT, risk=RISK)


@pytest.mark.parametrize(
    ("base", "make"),
    [
        (2**62, lambda v: pd.Series(v, dtype="Int64")),
        (2**62, pl.Series),
        (2**62, pa.array),
        (2**62, lambda v: [np.nan if x is None else x for x in v]),
        (2**63, lambda v: pd.array(v, "UInt64")),
        (2**80, list),
        (2**62, lambda v: [None if x is None else Decimal(x) for x in v]),
    ],
)
def test_huge_integers_are_ordered_exactly(base, make):
    time, risk = (make([base + x for x in values] + [None]) for values in (TIME, RISK))
    result = cc.concordance(time, [*EVENT, 1], risk=risk, nan_policy="omit")
    assert (result.estimate, result.tied_risk) == (CLEAN.estimate, CLEAN.tied_risk)


def test_no_tie_tolerance_but_zeros_tie():
    result = cc.concordance([-1, 0, np.inf], [1, 1, 0], risk=[1e-300, -0.0, 0.0])
    assert (result.concordant, result.tied_risk) == (2, 1)


def test_series_in_different_orders_are_ambiguous():
    frame = pd.DataFrame(COLUMNS)
    with pytest.raises(ValueError, match="time and risk have the same index labels"):
        cc.concordance("time", "event", risk=frame.risk.sort_values(), data=frame)
    assert cc.concordance(frame.time, frame.event, risk=pd.Series(RISK, range(10, 16))) == CLEAN


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"risk": RISK[1:]}, ValueError, "time has 6, event has 6, risk has 5"),
        ({"risk": np.ones((6, 2))}, ValueError, r"risk must be one column.*\(6, 2\)"),
        ({"risk": pd.DataFrame(COLUMNS)}, ValueError, "risk must be one column"),
        ({"risk": [[1], [1, 2]]}, ValueError, "risk must be one column"),
        ({"risk": list("123456")}, TypeError, "risk must hold numbers, but holds text"),
        ({"risk": np.array(list("123456"))}, TypeError, "risk must hold numbers, but holds text"),
        ({"risk": np.ones(6) * 1j}, TypeError, "holds complex"),
        ({"risk": 3.0}, TypeError, "one value for each row"),
        ({"risk": set(range(6))}, TypeError, "one value for each row"),
        ({"risk": "age"}, TypeError, "data="),
        ({"risk": None}, TypeError, "exactly one of"),
        ({"survival": RISK}, TypeError, "exactly one of"),
        ({"data": [1, 2]}, TypeError, "data must be"),
        ({"nan_policy": "propagate"}, ValueError, "nan_policy must be one of"),
        ({"workers": 0}, ValueError, "workers must be"),
        ({"workers": "2"}, TypeError, "workers must be"),
        ({"time": np.broadcast_to(1.0, 2**31)}, ValueError, "at most 2,147,483,647"),
        ({"time": range(2**40)}, ValueError, "at most 2,147,483,647"),
    ],
)
def test_refusals(change, error, message):
    with pytest.raises(error, match=message):
        cc.concordance(**COLUMNS | change)
