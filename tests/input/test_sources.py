import duckdb
import polars as pl
import pyarrow as pa
import pytest
from witnesses.cohorts import cohort, true_risk

import concordant as cc

pytestmark = pytest.mark.main_build_only


@pytest.fixture
def table():
    time, event, risk = cohort(200)
    columns = {"t": time, "e": event, 'a "b".*': risk, "^p$": true_risk(risk, 1)}
    return pa.table(columns | {"site": ["x", "y"] * 100, "unused": ["?"] * 200})


class Stream:
    def __init__(self, table):
        self.table, self.reads = table, 0

    def __arrow_c_stream__(self, requested_schema=None):
        self.reads += 1
        return self.table.__arrow_c_stream__(requested_schema)


def shuffled(table):
    return duckdb.from_arrow(table).order("random()")


@pytest.mark.parametrize("source", [Stream, shuffled, lambda table: pl.from_arrow(table).lazy()])
def test_rows_stay_aligned(table, source):
    score = 'a "b".*'
    for call in (
        lambda data: cc.concordance("t", "e", risk=score, strata=["site"], data=data),
        lambda data: cc.compare("t", "e", risk={"a": score, "b": "t"}, data=data),
        lambda data: cc.validate("t", "e", risk=["^p$"], at=1, data=data),
        lambda data: cc.screen("t", "e", risk=[score, "^p$"], data=data),
        lambda data: cc.cox("t", "e", [score], data=data),
        lambda data: cc.cpe(score, data=data),
    ):
        assert repr(call(source(table))) == repr(call(table))
    with pytest.raises(ValueError, match="did you mean 'unused'"):
        cc.concordance("t", risk="unusd", data=source(table))


@pytest.mark.parametrize("source", [Stream, shuffled, lambda table: pl.from_arrow(table).lazy()])
def test_nothing_is_lined_up_with_a_query(table, source):
    score, site = table["^p$"].to_numpy(), table["site"].to_pylist()
    for call in (
        lambda data: cc.concordance("t", "e", risk=score, data=data),
        lambda data: cc.concordance("t", "e", risk=list(score), data=data),
        lambda data: cc.concordance("t", "e", risk="^p$", strata=site, data=data),
        lambda data: cc.concordance("t", "e", risk="^p$", weights=score, data=data),
        lambda data: cc.compare("t", "e", risk={"a": "^p$", "b": score}, data=data),
        lambda data: cc.screen("t", "e", risk=score[:, None], data=data),
        lambda data: cc.antolini("t", "e", survival=score[:, None], grid=[1], data=data),
        lambda data: cc.brier("t", "e", risk=score, at=1, data=data),
        lambda data: cc.cox("t", "e", score, data=data),
        lambda data: cc.Outcome("t", data=data),
        lambda data: cc.Outcome("t", data=table).concordance(risk="^p$", data=data),
    ):
        with pytest.raises(TypeError, match="collect it into one table first"):
            call(source(table))


def test_only_the_named_columns_are_computed_and_only_once(table):
    for query in (
        pl.from_arrow(table).lazy().with_columns(pl.col("unused").cast(pl.Int64)),
        duckdb.from_arrow(table).project("t, e, cast(unused as integer) as failing"),
        stream := Stream(table),
    ):
        assert cc.concordance("t", "e", survival="t", data=query).estimate == 1
    assert stream.reads == 1
