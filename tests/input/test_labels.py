"""Strata, clusters and ordered categories."""

import datetime as dt
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from witnesses.cohorts import cohort

import concordant as cc

N = 90
TIME, EVENT, RISK = cohort(N)
CODES = np.arange(N) % 3
BY_CODE = cc.concordance(TIME, EVENT, risk=RISK, strata=CODES)
TEXT = np.array(["a", "b", "c"], object)[CODES]
MONTHS = pd.Series(pd.date_range("2024-01-01", periods=3, freq="MS")[CODES])
ZONED = MONTHS.dt.tz_localize("Europe/Berlin")


def with_gap(values):
    return [None, *values[1:]]


LABELS = {
    "objects": (TEXT, "b"),
    "numpy text": (TEXT.astype(str), "b"),
    "bytes": (TEXT.astype("S"), "b"),
    "floats": (CODES / 2, 0.5),
    "sparse integers": (CODES * 10**15 - 7, 10**15 - 7),
    "numbers and their text": ([str(c) if i > 50 else int(c) for i, c in enumerate(CODES)], 1),
    "floats and their text": ([f" {c}" if i % 2 else float(c) for i, c in enumerate(CODES)], 1),
    "pandas string": (pd.Series(TEXT, dtype="string"), "b"),
    "pandas arrow": (pd.Series(TEXT, dtype=pd.ArrowDtype(pa.string())), "b"),
    "categorical": (pd.Categorical(TEXT, ["c", "unused", "b", "a"]), "b"),
    "polars": (pl.Series(list(TEXT)), "b"),
    "polars enum": (pl.Series(list(TEXT), dtype=pl.Enum(["c", "b", "a"])), "b"),
    "arrow view": (pa.array(TEXT, pa.string_view()), "b"),
    "arrow chunks": (
        pa.chunked_array([pa.array(part).dictionary_encode() for part in (TEXT[:4], TEXT[4:])]),
        "b",
    ),
    "arrow from polars": (
        pl.Series(list(TEXT), dtype=pl.Categorical).to_arrow(compat_level=pl.CompatLevel.newest()),
        "b",
    ),
    "periods": (MONTHS.dt.to_period("M"), pd.Period("2024-02")),
    "dates": (MONTHS, dt.datetime(2024, 2, 1)),
    "zoned in pandas": (ZONED, ZONED[1]),
    "zoned in polars": (pl.from_pandas(ZONED), ZONED[1]),
    "zoned in arrow": (pa.array(ZONED), ZONED[1]),
    "a frame": (pd.DataFrame({"a": CODES > 0, "b": CODES > 1}), (True, False)),
    "a polars frame": (pl.DataFrame({"a": list(TEXT), "b": CODES}), ("b", 1)),
    "a multi-index": (pd.MultiIndex.from_arrays([TEXT, CODES]), ("b", 1)),
}


@pytest.mark.parametrize("kind", LABELS)
def test_any_labels_are_like_codes(kind):
    labels, second = LABELS[kind]
    result = cc.concordance(TIME, EVENT, risk=RISK, strata=labels)
    assert (result, result.by_stratum[second]) == (BY_CODE, BY_CODE.by_stratum[1])
    assert len(result.by_stratum) == 3
    clustered = cc.concordance(TIME, EVENT, risk=RISK, cluster=labels)
    assert clustered == cc.concordance(TIME, EVENT, risk=RISK, cluster=CODES)
    if "zoned" in kind:
        assert [label.month for label in result.by_stratum] == [1, 2, 3]


@pytest.mark.parametrize(
    "labels",
    [
        with_gap(TEXT),
        [np.ma.masked, *TEXT[1:]],
        [b" ", *TEXT[1:]],
        pd.Categorical(with_gap(TEXT)),
        pl.Series(with_gap(TEXT)),
        pa.array(with_gap(TEXT), pa.string_view()),
        pa.array(with_gap(TEXT)).dictionary_encode(),
        ZONED.where(ZONED.index > 0),
        pl.from_pandas(ZONED.where(ZONED.index > 0)),
        pd.DataFrame({"a": with_gap(TEXT), "b": CODES}),
    ],
)
@pytest.mark.parametrize("with_pandas", [True, False])
def test_a_missing_label(labels, with_pandas, monkeypatch):
    if not with_pandas and isinstance(labels, list):
        monkeypatch.delitem(sys.modules, "pandas")
    result = cc.concordance(TIME, EVENT, risk=RISK, strata=labels, nan_policy="omit")
    expected = cc.concordance(TIME[1:], EVENT[1:], risk=RISK[1:], strata=CODES[1:])
    assert (result.estimate, result.n_dropped, len(result.by_stratum)) == (expected.estimate, 1, 3)


@pytest.mark.parametrize("n", [500, 40_000])
@pytest.mark.parametrize("distinct", [7, 9000])
@pytest.mark.parametrize("spacing", [1, 2, 10**9])
def test_labels_are_numbered_in_order_whichever_way_is_quickest(n, distinct, spacing):
    labels = np.random.default_rng(0).integers(distinct, size=n) * spacing - 3
    table = cc.concordance(np.arange(n), risk=labels, strata=labels).by_stratum.table()
    np.testing.assert_array_equal(
        [table["stratum"], table["n"]], np.unique(labels, return_counts=True)
    )


@pytest.mark.parametrize(
    ("strata", "message"),
    [
        (["g", "gendre"], "no column 'gendre'; did you mean 'gender'"),
        (["g", "gender", "t"], "could be a label for each row or columns of data"),
        (["1", "1.0", "2"], "both '1' and '1.0'"),
        ([7, "7", "007"], "give the column a single type"),
    ],
)
def test_labels_that_could_mean_two_things(strata, message):
    data = {"t": [1, 2, 3], "g": [1, 1, 1], "gender": [2, 2, 2]}
    with pytest.raises(ValueError, match=message):
        cc.concordance("t", risk="t", strata=strata, data=data)


def test_labels_that_happen_to_be_column_names():
    data = {"t": [1, 2, 3, 4], "a": [1] * 4, "b": [1] * 4}
    result = cc.concordance("t", risk="t", strata=["a", "b", "a", "b"], data=data)
    assert list(result.by_stratum) == ["a", "b"]


@pytest.mark.parametrize(
    "statistic",
    [
        cc.concordance,
        lambda *outcome, **options: cc.time_auc(*outcome, at=[0.5], **options),
        lambda *outcome, **options: cc.time_roc(*outcome, at=0.5, **options),
    ],
)
def test_a_stratum_reports_its_dropped_rows_and_stays(statistic):
    risk = np.where((CODES == 1) | (np.arange(N) == 0), np.nan, RISK)
    parts = statistic(TIME, EVENT, risk=risk, strata=TEXT, nan_policy="omit").by_stratum
    assert [(part.n, part.n_dropped) for part in parts.values()] == [(29, 1), (0, 30), (30, 0)]
    assert np.isnan(float(parts["b"]))
    assert parts.table()["n_dropped"].tolist() == [1, 30, 0]
    assert "nan" in repr(parts["b"])


@pytest.mark.parametrize(
    "options", [{"weights": CODES == 1}, {"risk": np.where(CODES == 1, RISK, np.nan)}]
)
def test_one_cluster_that_counts_is_refused(options):
    options = {"risk": RISK, "cluster": CODES, "nan_policy": "omit"} | options
    with pytest.raises(ValueError, match="single label among the rows that count"):
        cc.concordance(TIME, EVENT, **options)
    with pytest.raises(ValueError, match="single label"):
        cc.time_auc(TIME, EVENT, at=1, **options)


GRADES = ["low", "medium", "high"]
GRADE_OF_ROW = np.digitize(RISK, [-0.5, 0.5])
GRADE_TEXT = [GRADES[code] for code in GRADE_OF_ROW]


@pytest.mark.parametrize(
    "grades",
    [
        pd.Categorical(GRADE_TEXT, GRADES, ordered=True),
        pd.Series(pd.Categorical.from_codes(GRADE_OF_ROW, [30, 10, 20], ordered=True)),
        pl.Series(GRADE_TEXT, dtype=pl.Enum(GRADES)),
        pa.DictionaryArray.from_arrays(GRADE_OF_ROW, GRADES, ordered=True),
    ],
)
def test_ordered_categories_are_scores(grades):
    for score in (
        lambda x: cc.concordance(TIME, EVENT, survival=x),
        lambda x: cc.compare(TIME, EVENT, risk={"a": x}).estimates["a"],
        lambda x: cc.Outcome(TIME, EVENT).concordance(risk=x),
        lambda x: float(cc.time_auc(TIME, EVENT, risk=x, at=1)),
        lambda x: cc.time_roc(TIME, EVENT, risk=x, at=1, method="nne").auc,
        lambda x: cc.compat.sksurv.concordance_index_censored(EVENT, TIME, x),
    ):
        assert score(grades) == score(GRADE_OF_ROW)


def test_thresholds_of_an_ordered_category_are_its_labels():
    grades = pd.Categorical(GRADE_TEXT, GRADES, ordered=True)
    curve, coded = (cc.time_roc(TIME, EVENT, risk=x, at=1) for x in (grades, GRADE_OF_ROW))
    assert curve.thresholds.tolist() == [None, *GRADES]
    assert curve.at_threshold("medium").sensitivity == coded.at_threshold(1).sensitivity
    assert curve.youden.threshold == GRADES[int(coded.youden.threshold)]
    some = cc.time_roc(TIME, EVENT, risk=grades, at=1, thresholds=["medium", "low"])
    assert some.thresholds.tolist() == ["low", "medium"]
    with pytest.raises(ValueError, match="one of 'low', 'medium', 'high'"):
        curve.at_threshold(1)
    with pytest.raises(TypeError, match="must hold numbers"):
        cc.concordance(TIME, EVENT, risk=pd.Categorical(GRADE_TEXT))


@pytest.mark.parametrize("other", ["p1 ", " p1", "p1\u00a0", "p\u200b1", "p1\n"])
@pytest.mark.parametrize("kind", [object, "category"])
def test_one_untidy_cluster_among_tidy_ones_still_joins_its_like(other, kind):
    labels = pd.Series(["p0", "p1", "a|b", other, "é", "p0"], dtype=kind)
    assert cc.concordance(range(6), risk=[3, 1, 2, 5, 4, 0], cluster=labels).n_clusters == 4
