"""Input that could be read in two ways is read rightly, or refused with advice that helps."""

import datetime
from decimal import Decimal

import duckdb
import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from witnesses.cohorts import cohort, true_risk

import concordant as cc

pytestmark = pytest.mark.main_build_only

TIME, EVENT, SCORE = cohort(200)
AT = [0.5, 1.0, 2.0]
CURVES, RISK = 1 - true_risk(SCORE, AT), true_risk(SCORE, 1)
OF_CURVES = {
    "time_auc": lambda curves, at: cc.time_auc(TIME, EVENT, survival=curves, at=at),
    "brier": lambda curves, at: cc.brier(TIME, EVENT, survival=curves, at=at),
    "compare_auc": lambda curves, at: cc.compare_auc(TIME, EVENT, survival={"a": curves}, at=at),
    "compare_brier": lambda curves, at: cc.compare_brier(
        TIME, EVENT, survival={"a": curves}, at=at
    ),
    "antolini": lambda curves, at: cc.antolini(TIME, EVENT, survival=curves, grid=at),
}
OF_ONE_COLUMN = [cc.time_auc, cc.time_roc, cc.brier, cc.calibration, cc.net_benefit]


@pytest.mark.parametrize(
    ("function", "options", "advice"),
    [
        (cc.time_auc, {"at": [1, 2]}, "use compare_auc"),
        (cc.time_auc, {"at": 1}, "use compare_auc"),
        (cc.time_roc, {"at": 1}, "use compare_auc"),
        (cc.brier, {"at": [1, 2]}, "use compare_brier"),
        (cc.calibration, {"at": 1}, "use validate"),
        (cc.net_benefit, {"at": 1}, "use validate"),
        (cc.antolini, {"grid": [1, 2]}, "for each in turn"),
        (cc.concordance, {}, "use compare"),
    ],
)
def test_models_are_not_horizons(function, options, advice):
    with pytest.raises(ValueError, match=advice):
        function(TIME, EVENT, survival={"old": CURVES[:, 0], "new": CURVES[:, 1]}, **options)


@pytest.mark.parametrize("name", OF_CURVES)
def test_labels_that_are_times_must_be_the_ones_asked_for(name):
    score = OF_CURVES[name]
    expected = repr(score(CURVES, AT))
    for labels in (AT, np.float32(AT), list(map(str, AT)), None, ["0", "1", "2"]):
        assert repr(score(pd.DataFrame(CURVES, columns=labels), AT)) == expected
    assert repr(score(dict(zip(AT, CURVES.T, strict=True)), AT)) == expected
    for labels in ([1, 2, 3], AT[::-1], ["1", "2", "3"], pd.to_timedelta(AT, "D")):
        with pytest.raises(ValueError, match=r"has the columns .*, but (at|grid) is 0.5, 1.0, 2.0"):
            score(pd.DataFrame(CURVES, columns=labels), AT)
    named = score(pl.DataFrame(CURVES, schema=["short", "mid", "long"]), AT)
    assert "'short' at 0.5, 'mid' at 1, 'long' at 2" in repr(named)


@pytest.mark.parametrize("function", OF_ONE_COLUMN)
def test_so_must_a_single_label(function):
    function(TIME, EVENT, risk=pd.DataFrame({1.0: RISK}), at=1)
    with pytest.raises(ValueError, match=r"has the columns 5\.0, but at is 1"):
        function(TIME, EVENT, risk=pd.DataFrame({5.0: RISK}), at=1)


def test_event_codes_alone_turn_no_typo_into_censoring():
    def score(status, codes):
        return cc.concordance([1, 2, 3, 4], status, risk=[4, 1, 3, 2], event_codes=codes)

    assert score(["dead", "Dead ", "dead", "alive"], "dead") == score([1, 1, 1, 0], 1)
    assert score([1, 1, 8, 9], 1).notes == ("censored: 8, 9",)
    with pytest.raises(ValueError, match=r"'alive', 'dead\.'.*censor_codes"):
        score(["dead", "dead.", "dead", "alive"], "dead")
    with pytest.raises(ValueError, match="names 'died'"):
        score(["dead", "dead", "dead", "alive"], "died")


def test_signed_times_beside_their_own_sign():
    import dask.dataframe as dd

    label = np.where(EVENT, TIME, -TIME)
    frame = dd.from_dict({"t": label, "e": EVENT, "r": RISK}, npartitions=3)
    for call in (
        lambda: cc.concordance(label, EVENT, risk=RISK),
        lambda: cc.concordance(label, label < 0, risk=RISK, censor_codes=[1]),
        lambda: cc.concordance(np.round(9 * label).astype("m8[D]"), EVENT, risk=RISK),
        lambda: cc.brier(label, 1 * EVENT, risk=RISK, at=1),
        lambda: cc.kaplan_meier(label, EVENT),
        lambda: cc.cox(label, EVENT, RISK),
        lambda: cc.distributed.concordance("t", "e", risk="r", data=frame),
    ):
        with pytest.raises(ValueError, match=r"pass abs\(time\)"):
            call()
    assert cc.concordance(np.log(TIME), EVENT, risk=RISK) == cc.concordance(TIME, EVENT, risk=RISK)


def in_torch(values):
    torch = pytest.importorskip("torch")
    return torch.tensor(values).bfloat16()


@pytest.mark.parametrize(
    ("held", "name"),
    [
        (lambda values: values.astype("f2"), "float16"),
        (lambda values: values.astype(ml_dtypes.bfloat16), "bfloat16"),
        (in_torch, "bfloat16"),
    ],
)
def test_half_precision_that_has_rounded_to_one(held, name):
    for power, is_rounded in ((1, False), (1e-3, True), (1e-7, True)):
        curves = held(CURVES**power)
        calls = [
            lambda curves: OF_CURVES["antolini"](curves, AT),
            lambda curves: OF_CURVES["brier"](curves, AT),
            lambda curves: cc.concordance(TIME, EVENT, survival=curves[:, 1]),
            lambda curves: cc.validate(TIME, EVENT, survival=curves[:, 1], at=1),
        ]
        if power > 1e-7:  # A constant column is no fault in a screen.
            calls.append(lambda curves: cc.screen(TIME, EVENT, survival=curves))
        for call in calls:
            if is_rounded:
                with pytest.raises(ValueError, match=f"is in {name}, and has rounded to exactly 1"):
                    call(curves)
            else:
                call(curves)
    flags = 1.0 * (SCORE > 0)
    assert cc.concordance(TIME, EVENT, risk=held(flags)) == cc.concordance(TIME, EVENT, risk=flags)
    OF_CURVES["antolini"](held(np.c_[np.ones(200), CURVES]), [0, *AT])


@pytest.mark.parametrize(
    ("one", "other"),
    [("Z\u00fcrich", "Zu\u0308rich"), ("New York", "New\u00a0York"), ("a b", "\ufeffa\tb\u200b")],
)
def test_labels_that_print_alike_are_one(one, other):
    labels, outcome = [one, other, one, other, "x", "x"], {"time": range(6), "risk": range(6)}
    for held in (labels, pl.Series(labels), pd.Categorical(labels)):
        result = cc.concordance(strata=held, cluster=held, **outcome)
        assert (len(result.by_stratum), result.n_clusters, result.by_stratum[other].n) == (2, 2, 4)
    groups = cc.concordance_by_group(groups=labels, **outcome)
    assert (groups.labels, groups.difference(other, "x").std_error is not None) == (
        (one, "x"),
        True,
    )
    assert cc.concordance(event=labels, event_codes=other, **outcome).n_events == 4


def test_labels_that_only_look_alike_are_refused():
    with pytest.raises(ValueError, match="spell them alike"):
        cc.concordance([1, 2, 3, 4], risk=[1, 2, 3, 4], strata=["A", "\uff21", "A", "A"])


def test_ordered_chunks_with_their_own_dictionaries():
    def score(*dictionaries):
        chunks = [pa.DictionaryArray.from_arrays([1, 0], d, ordered=True) for d in dictionaries]
        return cc.concordance([1, 2, 3, 4], risk=pa.chunked_array(chunks)).estimate

    assert score(["mid", "high"], ["low", "mid"]) == 5.5 / 6
    for unclear in (["high", "mid"], ["low", "high"]):
        with pytest.raises(ValueError, match="one dictionary"):
            score(["mid", "high"], unclear)


def test_intervals_from_duckdb():
    rows = (
        "(values ('2020-01-02 12:00', 3), ('2020-01-05', 2), (null, 0), ('2020-03-01', 1)) v(b, x)"
    )
    query = duckdb.sql(f"select b::timestamp - timestamp '2020-01-01' as t, x from {rows}")
    curve = cc.kaplan_meier("t", data=query, nan_policy="omit")
    assert (curve.time / np.timedelta64(1, "D")).tolist() == [1.5, 4, 60]
    column = query.to_arrow_table()["t"]
    assert cc.kaplan_meier(column[3:])(column[1]) == 1
    with pytest.raises(TypeError, match="intervals with months"):
        cc.kaplan_meier("t", data=duckdb.sql("select interval 3 month as t"))


def test_arrow_scalars():
    expected = repr(cc.time_auc(TIME, EVENT, risk=SCORE, at=[1, 2]))
    for at in (list(pa.array([1, 2])), pa.array([1, 2])):
        assert repr(cc.time_auc(list(pa.array(TIME)), EVENT, risk=SCORE, at=at)) == expected
    options = {"risk": RISK, "at": pa.scalar(1.0), "thresholds": pa.scalar(0.5)}
    assert cc.net_benefit(TIME, EVENT, **options).thresholds.tolist() == [0.5]
    days, tau = np.arange(4).astype("m8[D]"), pa.scalar(datetime.timedelta(1))
    assert cc.concordance(days, risk=range(4), tau=tau).n_events_to_tau == 2


def test_a_repeated_column_name():
    table = pa.table([[1, 2], [2, 1], [1, 2]], names=["t", "r", "r"])
    frame = pd.DataFrame([[1, 2, 1], [2, 1, 2]], columns=["t", "r", "r"])
    for data in (table, frame, duckdb.sql("select 1 as t, 2 as r, 3 as r")):
        with pytest.raises(ValueError, match="risk: data has 2 columns called 'r'"):
            cc.concordance("t", risk="r", data=data)
        cc.kaplan_meier("t", data=data)


@pytest.mark.parametrize("kind", [pa.decimal128(9, 3), pa.decimal128(38, 18)])
@pytest.mark.parametrize(
    "held", [lambda a: a, pl.from_arrow, pd.arrays.ArrowExtensionArray, pa.Array.to_pylist]
)
def test_decimals_become_the_floats_that_one_would_type(kind, held):
    column = held(pa.array([None, *(Decimal(i) / 1000 for i in range(1, 3000))], kind))
    assert cc.kaplan_meier(column, nan_policy="omit").time.tolist() == [
        i / 1000 for i in range(1, 3000)
    ]
    large = held(pa.array([Decimal(2**60 + i) for i in (0, 1, 0, 1)], pa.decimal128(38, 0)))
    result = cc.concordance([1, 2, 3, 4], risk=large, cluster=large)
    assert (result.tied_risk, result.n_clusters) == (2, 2)


def test_advice_that_helps():
    with pytest.raises(ValueError, match=r"holds 1\.02 at position 0: clip"):
        cc.brier(TIME, EVENT, risk=np.r_[1.02, RISK[1:]], at=1)
    with pytest.raises(ValueError, match="divide percentages by 100"):
        cc.brier(TIME, EVENT, risk=3 * RISK, at=1)
    for score in OF_CURVES.values():
        for turned in (CURVES.T, pd.DataFrame(CURVES.T, index=AT)):
            with pytest.raises(ValueError, match="transpose"):
                score(turned, AT)
    with pytest.raises(ValueError, match="use compare"):
        cc.concordance("t", risk=["a", "b"], data={"t": [1, 2], "a": [1, 2], "b": [2, 1]})
