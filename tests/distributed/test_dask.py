import itertools
import threading

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from witnesses.cohorts import cohort
from witnesses.frames import loans, partitioned
from witnesses.pairs import counts

import concordant as cc
from concordant import _core
from concordant._results import RawEstimates
from concordant.distributed import _concordance, _summary, _survey, _tasks
from concordant.distributed._bands import Bands
from concordant.distributed._cells import Cells
from concordant.distributed._ranges import Ranges

pytestmark = pytest.mark.main_build_only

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


@pytest.fixture(params=["one shuffle", "two"])
def _either_route(request, monkeypatch):
    if request.param == "two":
        monkeypatch.setattr(_concordance, "MOST_CELLS", 0)


def table(shape="continuous"):
    time, event, risk = SHAPES[shape](*cohort(N))
    return pd.DataFrame({"t": time, "e": event, "x": risk, "w": np.arange(N) % 4 * 0.3})


def both(frame, **options):
    options = {"risk": "x"} | options
    spread = cc.distributed.concordance("t", "e", data=partitioned(frame), **options)
    return spread, cc.concordance("t", "e", data=frame, **options)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.usefixtures("_either_route")
def test_exactly_the_same_as_in_memory(shape):
    spread, local = both(table(shape))
    assert spread == local
    assert repr(spread) == repr(local)
    assert type(spread.concordant) is int
    spread, local = both(table(shape), weights="w")
    assert counts(spread) == pytest.approx(counts(local), rel=1e-12)
    assert spread.std_error == pytest.approx(local.std_error, rel=1e-11)


@pytest.mark.parametrize("shape", ["continuous", "half at one time"])
@pytest.mark.usefixtures("_either_route")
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
    assert np.bincount(ranges.locate(values)).max() < 2 * len(values) / 20


def test_totals_past_2_to_the_63_stay_exact():
    # The upper band holds only events, and the lower only rows that outlive them.
    many = 5_000_000_001
    cells = Cells(np.array([1.0]))
    bands, counted = Bands(Ranges(np.array([0.5])), cells, ("harrell", None)), []
    for cell in (2, 1):
        sums, groups = bands._count({"exit": np.array([cell], "u4"), "score": np.zeros(1)})
        groups["rows"] = many
        counted.append((sums, groups))
    table = sum(map(bands._table, counted))
    lower, upper = map(bands._weights, counted)
    sums = _core.add_sums(
        [
            bands._across(counted[0], table, 0 * lower, lower),
            bands._across(counted[1], table, lower, upper),
        ]
    )
    found = _core.concordance_from_sums(cells.life_table(table), bands.pairs, sums, True)
    cell = _concordance.with_whole_counts(RawEstimates(found[0]), sums, True).overall
    assert cell["concordant"] == many**2 > 2**63
    assert (cell["estimate"], cell["std_error"]) == (1, 0)
    assert [int(high) + int(low) for high, low in sums[0, 5:]] == [2 * many**3] * 3


OPTIONS = {
    "strata": {"strata": "centre"},
    "two keys": {"strata": ["centre", "term"]},
    "entry": {"entry": "start"},
    "cause": {"cause": 1},
    "uno": {"weighting": "uno"},
    "tau": {"tau": 9},
    "weights": {"weights": "w"},
}


def check_as_in_memory(frame, options):
    event = "status" if "cause" in options else "e"
    spread = cc.distributed.concordance("t", event, data=partitioned(frame), **options)
    local = cc.concordance("t", event, data=frame, **options)
    assert repr(spread).splitlines()[0] == repr(local).splitlines()[0]
    assert (spread.notes, spread.n_events, spread.n_dropped) == (
        local.notes,
        local.n_events,
        local.n_dropped,
    )
    if "weights" not in options and "weighting" not in options:
        assert counts(spread) == counts(local)
        # Only with both of these is the variance in memory not from whole numbers.
        assert spread == local or {"entry", "cause"} <= set(options)
    assert counts(spread) == pytest.approx(counts(local), rel=1e-11)
    assert spread.std_error == pytest.approx(local.std_error, rel=1e-10)
    assert [*spread.confidence_interval()] == pytest.approx(
        [*local.confidence_interval()], rel=1e-10
    )
    if "strata" in options:
        tables = (each.by_stratum.table().to_dataframe() for each in (spread, local))
        pd.testing.assert_frame_equal(*tables, rtol=1e-9)


@pytest.mark.parametrize("names", [*itertools.combinations(OPTIONS, 2), tuple(OPTIONS)], ids=str)
def test_options_as_in_memory(names):
    options = {key: value for name in names for key, value in OPTIONS[name].items()}
    check_as_in_memory(loans(N), {"risk": "p"} | options)
    check_as_in_memory(
        loans(N).assign(p=lambda f: f.p.clip(lower=0.3).round(1)), {"survival": "p"} | options
    )


@pytest.mark.parametrize("weighting", ["harrell", "uno", "peto", "logrank"])
@pytest.mark.parametrize("entry", [None, "start"])
def test_only_the_event_times_need_be_few(weighting, entry, monkeypatch):
    frame = loans(N)
    frame["t"] += np.random.default_rng(0).random(N) * (frame.status == 0)
    frame["e"] = frame.status > 0
    options = {"risk": "p", "weighting": weighting, "entry": entry, "strata": "centre"}
    check_as_in_memory(frame, options)
    for module in (_summary, _survey):
        monkeypatch.setattr(module, "MOST_TIMES", 100)
    if weighting == "uno" and entry:
        with pytest.raises(ValueError, match="distinct times in 4 strata: round time up"):
            check_as_in_memory(frame, options)
    else:
        check_as_in_memory(frame, options)
    with pytest.raises(ValueError, match="distinct event times"):
        check_as_in_memory(frame.assign(e=True), options | {"entry": None})


@pytest.mark.parametrize("labels", ["text", "category", "months", "gaps", "numbers as text"])
def test_strata_that_differ_between_partitions(labels):
    frame = loans(N).sort_values("centre", ignore_index=True)
    number = frame.centre.factorize()[0]
    frame["centre"] = {
        "text": frame.centre,
        "category": pd.Categorical(frame.centre, ["unused", *frame.centre.unique()[::-1]]),
        "months": np.datetime64("2020-01-01", "s") + number * np.timedelta64(31, "D"),
        "gaps": np.where(frame.index % 9 == 0, np.nan, number),
        "numbers as text": (number + 8).astype(str),
    }[labels]
    frame.loc[number == 1, "e"] = False
    frame.loc[(number == 2) | (frame.index % 50 == 0), "p"] = np.nan
    options = {
        "risk": "p",
        "strata": "centre",
        "nan_policy": "omit",
        "weights": "w",
        "entry": "start",
    }
    check_as_in_memory(frame, options)


def test_weights_that_have_no_definition_are_refused_as_in_memory():
    frame = pd.DataFrame({"t": [1, 3, 4], "start": [0, 2, 2], "p": [3, 2, 1]})
    with pytest.raises(ValueError, match="everyone at risk has an event at 1"):
        cc.distributed.concordance(
            "t", risk="p", entry="start", weighting="uno", data=dd.from_pandas(frame, 2)
        )


@pytest.mark.usefixtures("_either_route")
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
        ({}, {"cluster": "w", "counts": "w"}, TypeError, "does not support cluster, counts"),
        ({}, {"risk": "y"}, ValueError, "risk: data has no column 'y'"),
        ({"w": -1}, {"weights": "w"}, ValueError, "must not be negative"),
        ({}, {"entry": "t"}, ValueError, r"in partition \d, entry must come before time"),
        (
            {"x": lambda f: f.x.astype("f4").mask(f.index.isin([5, 2000]), np.inf)},
            {},
            ValueError,
            "infinite in several rows",
        ),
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


@pytest.mark.usefixtures("_either_route")
def test_one_partition_without_events_column():
    frame = table()
    spread = cc.distributed.concordance(
        "t", risk="x", data=dd.from_pandas(frame, 1), std_error=False
    )
    assert spread == cc.concordance("t", risk="x", data=frame, std_error=False)
    with pytest.raises(TypeError, match="must be a Dask DataFrame"):
        cc.distributed.cpe("x", data=frame)


@pytest.mark.usefixtures("_either_route")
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
@pytest.mark.usefixtures("_either_route")
def test_a_frame_that_changes_between_reads_is_refused(column):
    frame, rng = table(), np.random.default_rng(0)

    def changing(rows):
        return rows.assign(**{column: rng.permutation(rows[column].to_numpy())})

    data = partitioned(frame).map_partitions(changing, meta=frame[:0])
    with pytest.raises(ValueError, match="second read"):
        cc.distributed.concordance("t", "e", risk="x", weights="w", data=data)


def test_rows_in_another_order_are_no_change_but_other_rows_are():
    frame = table()
    frame["status"] = np.where(frame.e, "dead", "alive")
    mixed = partitioned(frame).map_partitions(lambda rows: rows.sample(frac=1), meta=frame[:0])
    assert (
        cc.distributed.concordance(
            "t", "status", risk="x", censor_codes="alive", strata="w", data=mixed
        )
        == both(frame, strata="w")[1]
    )
    shuffled = partitioned(frame).map_partitions(lambda rows: rows.sample(frac=1), meta=frame[:0])
    assert cc.distributed.concordance("t", "e", risk="x", data=shuffled) == both(frame)[1]
    thinned = partitioned(frame).map_partitions(lambda rows: rows.sample(frac=0.9), meta=frame[:0])
    with pytest.raises(ValueError, match="second read"):
        cc.distributed.cpe("x", data=thinned)


def test_threads_leave_dasks_settings_as_they_were():
    """One call would begin inside another, and end after it."""
    first_is_in, second_is_in, first_is_out = (threading.Event() for _ in range(3))

    class Frame:
        def __init__(self, entered, awaited):
            self.entered, self.awaited = entered, awaited

        def optimize(self, fuse):
            self.entered.set()
            self.awaited.wait(0.2)

    def second():
        first_is_in.wait()
        _tasks.optimised(Frame(second_is_in, first_is_out))

    with dask.config.set({"optimization.tune.active": True}):
        thread = threading.Thread(target=second)
        thread.start()
        _tasks.optimised(Frame(first_is_in, second_is_in))
        first_is_out.set()
        thread.join()
        assert dask.config.get("optimization.tune.active") is True
