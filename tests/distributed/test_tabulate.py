import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from witnesses.frames import loans, partitioned

import concordant as cc
from concordant.distributed import _tabulate

pytestmark = pytest.mark.main_build_only

SCORES = {
    "plain": lambda: loans(300_000),
    "small": lambda: loans(4000),
    "rare events, strong model": lambda: loans(300_000, slope=3, rate=2e-6),
    "a heap of one score": lambda: loans(300_000).assign(p=lambda f: f.p.clip(lower=0.3)),
    "float32, overconfident": lambda: loans(300_000).assign(p=lambda f: (f.p**3).astype("f4")),
}


@pytest.mark.parametrize("scores", SCORES)
def test_c_and_the_brier_score_are_the_frames(scores):
    frame = SCORES[scores]()
    table = cc.distributed.tabulate("t", "e", risk="p", data=partitioned(frame))
    assert list(table) == ["t", "e", "p", "count"]
    assert table["count"].sum() == len(frame)
    assert np.average(table["p"], weights=table["count"]) == pytest.approx(frame.p.mean())
    for statistic, options in ((cc.brier, {"at": 12}), (cc.concordance, {})):
        own = statistic("t", "e", risk="p", counts="count", data=table, **options)
        whole = statistic("t", "e", risk="p", data=frame, **options)
        assert own.estimate == pytest.approx(whole.estimate, abs=1e-5)
        assert own.std_error == pytest.approx(whole.std_error, rel=1e-3)
    assert abs(own.estimate - whole.estimate) <= table.max_error < 1e-3


def test_strata_entry_and_causes():
    frame, options = loans(200_000), {"strata": ["centre", "term"], "entry": "start", "cause": 1}
    table = cc.distributed.tabulate("t", "status", survival="p", data=partitioned(frame), **options)
    own = cc.concordance("t", "status", survival="p", counts="count", data=table, **options)
    whole = cc.concordance("t", "status", survival="p", data=frame, **options)
    assert own.estimate == pytest.approx(whole.estimate, abs=min(1e-5, table.max_error))
    keys = ["centre", "term", "t", "start", "status"]
    found = table.to_dataframe().groupby(keys)["count"].sum()
    assert found.to_dict() == frame.groupby(keys).size().to_dict()


def with_own_ranges(strata):
    frame = loans(400_000)
    product = np.random.default_rng(1).integers(strata, size=len(frame))
    return frame.assign(product=product, score=frame.p + 10 * product)


@pytest.mark.parametrize("strata", [5, 40, 150])
def test_strata_with_their_own_ranges_of_scores(strata):
    frame, options = with_own_ranges(strata), {"risk": "score", "strata": "product"}
    table = cc.distributed.tabulate("t", "e", data=partitioned(frame), **options)
    own = cc.concordance("t", "e", counts="count", data=table, **options)
    assert own.estimate == pytest.approx(
        cc.concordance("t", "e", data=frame, **options).estimate, abs=1e-5
    )


def test_too_many_such_strata_are_refused():
    data = partitioned(with_own_ranges(1000))
    with pytest.raises(ValueError, match="own narrow range in so many strata"):
        cc.distributed.tabulate("t", "e", risk="score", strata="product", data=data)


def test_few_scores_are_kept_as_they_are():
    frame = loans(4000).assign(p=lambda f: f.p.round(2), t=lambda f: pd.to_timedelta(f.t, "D"))
    frame["e"] = np.where(frame.e, "default", "open")
    frame.loc[:2, "p"] = [np.nan, np.inf, -np.inf]
    options = {"risk": "p", "censor_codes": "open", "nan_policy": "omit"}
    table = cc.distributed.tabulate("t", "e", data=partitioned(frame), **options)
    found = table.to_dataframe().set_index(["t", "e", "p"])["count"]
    assert found.to_dict() == frame.groupby(["t", "e", "p"]).size().to_dict()
    assert (table.max_error, table.n_dropped) == (0, 1)
    assert "for 3,999; binning moves C by at most 0\n" in repr(pickle.loads(pickle.dumps(table)))


def test_the_bound_is_reached_where_the_order_within_bins_is_all_that_matters(monkeypatch):
    monkeypatch.setattr(_tabulate, "lower_edges", lambda *_: np.array([0, 2]))
    frame = pd.DataFrame({"t": [1, 2, 3, 4], "x": [3, 2, 1, 0]})
    table = cc.distributed.tabulate("t", risk="x", data=dd.from_pandas(frame, 2))
    assert table.max_error == pytest.approx(1 / 6)
    assert cc.concordance("t", risk="x", counts="count", data=table).estimate == pytest.approx(
        5 / 6
    )


def test_refusals(monkeypatch):
    frame = loans(60_000).assign(exact=np.random.default_rng(0).random(60_000), count=1)
    data = partitioned(frame)
    with pytest.raises(ValueError, match=r"time has over 50,000 distinct values.*round it"):
        cc.distributed.tabulate("exact", risk="p", data=data)
    with pytest.raises(ValueError, match='called "count"'):
        cc.distributed.tabulate("t", risk="count", data=data)
    with pytest.raises(TypeError, match="does not support weights"):
        cc.distributed.tabulate("t", risk="p", weights="w", data=data)
    changing = data.map_partitions(lambda rows: rows.sample(frac=0.9), meta=frame[:0])
    with pytest.raises(ValueError, match="second read"):
        cc.distributed.tabulate("t", risk="p", data=changing)
    monkeypatch.setattr(_tabulate, "_MOST_ROWS", 1000)
    with pytest.raises(ValueError, match="over 1,000 rows: round time"):
        cc.distributed.tabulate("t", risk="p", data=data)


def test_a_table_brings_its_own_counts():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"t": rng.integers(1, 9, 5000), "p": rng.integers(1, 9, 5000) / 10})
    frame["e"] = rng.random(5000) < frame.p / 4
    table = cc.distributed.tabulate("t", "e", risk="p", data=dd.from_pandas(frame, npartitions=2))
    for call in (
        lambda data: cc.concordance("t", "e", risk="p", data=data),
        lambda data: cc.brier("t", "e", risk="p", at=4, data=data),
        lambda data: cc.Outcome("t", "e", data=data).time_auc(risk="p", at=4, data=data),
        lambda data: cc.kaplan_meier("t", "e", data=data)(4),
        lambda data: cc.cox("t", "e", "p", data=data).coef[0],
        lambda data: cc.cpe("p", data=data),
    ):
        assert float(call(table)) == pytest.approx(float(call(frame)))
    with pytest.raises(ValueError, match="brings its own counts"):
        cc.concordance("t", "e", risk="p", weights="count", data=table)
    with pytest.raises(ValueError, match="table of counts"):
        cc.Outcome(table["t"], table["e"]).concordance(risk="p", data=table)
