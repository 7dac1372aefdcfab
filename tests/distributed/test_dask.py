import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from witnesses.cohorts import cohort
from witnesses.pairs import counts

import concordant as cc
from concordant.distributed._combine import combine
from concordant.distributed._concordance import finished
from concordant.distributed._counting import PairCounter, PartitionSums, SlotSums
from concordant.distributed._ranges import Ranges
from concordant.distributed._sums import Moments, PairTotals

pytestmark = pytest.mark.unsanitized

N = 4000
SHAPES = {
    "continuous": lambda t, e, x: (t, e, x),
    "tied": lambda t, e, x: (np.ceil(12 * t), e, np.round(5 * x)),
    "half at one time": lambda t, e, x: (np.minimum(t, 0.3), e & (t < 0.4), np.round(x, 1)),
    "half at one score": lambda t, e, x: (t, e, np.maximum(x, 0)),
    "two values each": lambda t, e, x: (t > 0.3, e, x > 0),
    "one score": lambda t, e, x: (np.ceil(t), e, 0 * x),
    "sorted, last partitions censored": lambda t, e, x: (np.sort(t), e & (np.arange(N) < 1000), x),
    "huge integers": lambda t, e, x: (
        2**62 + (99 * t).astype(int),
        e,
        (x + 9).astype("u8") + 2**63,
    ),
}


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


def table(shape="continuous"):
    time, event, risk = SHAPES[shape](*cohort(N))
    return pd.DataFrame({"t": time, "e": event, "x": risk, "w": np.arange(N) % 4 * 0.3})


def partitioned(frame):
    edges = [0, 0, 700, 701, 1500, 1500, 2000, 2600, 3100, 3500, len(frame)]
    return dd.from_map(lambda a, b: frame[a:b], edges[:-1], edges[1:], meta=frame[:0])


def both(frame, **options):
    options = {"risk": "x"} | options
    spread = cc.distributed.concordance("t", "e", data=partitioned(frame), **options)
    return spread, cc.concordance("t", "e", data=frame, **options)


@pytest.mark.parametrize("shape", SHAPES)
def test_exactly_the_same_as_in_memory(shape):
    spread, local = both(table(shape))
    assert spread == local
    assert repr(spread) == repr(local)
    assert type(spread.concordant) is int
    spread, local = both(table(shape), weights="w")
    assert counts(spread) == pytest.approx(counts(local), rel=1e-12)
    assert spread.std_error == pytest.approx(local.std_error, rel=1e-11)


@pytest.mark.parametrize("shape", ["continuous", "half at one time"])
def test_on_two_worker_processes(cluster, shape, tmp_path):
    frame = table(shape)
    dd.from_pandas(frame, 7).to_parquet(tmp_path)
    with dask.config.set(scheduler=cluster), cluster.as_current():
        data = dd.read_parquet(tmp_path)
        spread = cc.distributed.concordance("t", "e", survival="x", tau=0.3, data=data)
        implied = cc.distributed.cpe("x", data=data)
    assert spread == cc.concordance("t", "e", survival="x", tau=0.3, data=frame)
    assert implied.estimate == pytest.approx(cc.cpe(frame.x).estimate, abs=1e-13)


@pytest.mark.parametrize("shape", ["tied", "half at one score", "two values each"])
@pytest.mark.parametrize("ties", ["include", "exclude"])
def test_cpe(shape, ties):
    frame = table(shape)
    spread = cc.distributed.cpe("x", data=partitioned(frame), ties=ties)
    assert spread.estimate == pytest.approx(cc.cpe(frame.x, ties=ties).estimate, abs=1e-13)


def test_a_common_value_is_dealt_over_partitions():
    values = np.minimum(np.random.default_rng(0).random(100_000), 0.5)
    ranges = Ranges.of(values[:5000], np.ones(5000), 20)
    assert np.bincount(ranges.locate(values)[1]).max() < 2 * len(values) / 20


def test_totals_past_2_to_the_63_stay_exact():
    # Slot 1 holds events with the upper scores, and slot 2 later censored rows with the lower.
    many = 5_000_000_001
    ranges = Ranges(np.array([1.0]))

    def part(score_range, slot):
        rows = many * (np.arange(4) == slot)
        sums = SlotSums(rows, rows, 0 * rows, 0 * rows)
        return PartitionSums(
            PairTotals(0, 0, 0, 0, 0), Moments(0, 0, 0), 0, 0, (0, 0), score_range, sums
        )

    counter = PairCounter(None, [], "risk", ranges, ranges, None, None)
    sums = combine([part(1, 1), part(0, 2)], counter)
    cell = finished(sums, many, many, None)
    assert cell["concordant"] == many**2 > 2**63
    assert (cell["estimate"], cell["std_error"]) == (1, 0)
    assert sums.moments == (2 * many**3,) * 3


def test_input_rules_hold_across_partitions():
    frame = table("tied")
    frame["t"] = pd.to_timedelta(frame.t, "D")
    frame["e"] = pd.Series(
        np.where(frame.e | (frame.index < 1500), "Dead", "alive "), dtype="string"
    )
    frame.loc[[700, 3000], "x"] = np.nan
    with pytest.raises(ValueError, match=r"risk is missing in 2 rows \(first at position 700\)"):
        both(frame, censor_codes=["alive"])
    spread, local = both(frame, censor_codes=["alive"], nan_policy="omit", tau=pd.Timedelta(9, "D"))
    assert spread == local
    with pytest.raises(ValueError, match="none of censor_codes"):
        both(frame, censor_codes=["censored"], nan_policy="omit")
    with pytest.raises(TypeError, match="tau must be a duration"):
        both(frame, censor_codes=["alive"], nan_policy="omit", tau=9)


@pytest.mark.parametrize(
    ("change", "options", "error", "message"),
    [
        ({}, {"strata": "w", "weighting": "uno"}, TypeError, "does not support strata, weighting"),
        ({}, {"risk": "y"}, ValueError, "risk: data has no column 'y'"),
        ({"w": -1}, {"weights": "w"}, ValueError, "must not be negative"),
        ({"e": 2}, {}, ValueError, "censor_codes="),
        ({"x": "high"}, {}, TypeError, "must hold numbers"),
        ({"e": False}, {}, cc.NoComparablePairsError, "censored"),
        ({"x": np.nan}, {"nan_policy": "omit"}, cc.NoComparablePairsError, "are none"),
    ],
)
def test_refusals(change, options, error, message):
    data = partitioned(table().assign(**change))
    with pytest.raises(error, match=message):
        cc.distributed.concordance("t", "e", **{"risk": "x"} | options, data=data)


def test_one_partition_without_events_column():
    frame = table()
    spread = cc.distributed.concordance(
        "t", risk="x", data=dd.from_pandas(frame, 1), std_error=False
    )
    assert spread == cc.concordance("t", risk="x", data=frame, std_error=False)
    with pytest.raises(TypeError, match="must be a Dask DataFrame"):
        cc.distributed.cpe("x", data=frame)


def test_statuses_categories_and_float32_as_in_memory():
    frame = table("tied")
    frame["t"] = (frame.t / 10).astype("f4")
    frame["x"] = pd.Categorical(frame.x, np.unique(frame.x)[::-1], ordered=True)
    frame["e"] = np.where(frame.e, np.where(frame.index < 3000, "death", "relapse"), "alive")
    with pytest.raises(ValueError, match="event_codes"):
        both(frame, censor_codes="alive")
    spread, local = both(frame, event_codes=["death", "relapse"], tau=0.3)
    assert (spread, repr(spread)) == (local, repr(local))
    spread, local = both(table().assign(e=lambda f: np.where(f.e, "TRUE", "FALSE")))
    assert spread == local
    with pytest.raises(ValueError, match="XGBoost"):
        cc.distributed.concordance("x", risk="t", data=partitioned(table()))


@pytest.mark.parametrize("column", ["t", "e", "x", "w"])
def test_a_frame_that_changes_between_reads_is_refused(column):
    frame, rng = table(), np.random.default_rng(0)

    def changing(rows):
        return rows.assign(**{column: rng.permutation(rows[column].to_numpy())})

    data = partitioned(frame).map_partitions(changing, meta=frame[:0])
    with pytest.raises(ValueError, match="second read"):
        cc.distributed.concordance("t", "e", risk="x", weights="w", data=data)


def test_rows_in_another_order_are_no_change_but_other_rows_are():
    frame = table()
    shuffled = partitioned(frame).map_partitions(lambda rows: rows.sample(frac=1), meta=frame[:0])
    assert cc.distributed.concordance("t", "e", risk="x", data=shuffled) == both(frame)[1]
    thinned = partitioned(frame).map_partitions(lambda rows: rows.sample(frac=0.9), meta=frame[:0])
    with pytest.raises(ValueError, match="second read"):
        cc.distributed.cpe("x", data=thinned)
