"""What all results offer."""

import dataclasses
import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from witnesses.cohorts import late_cohort

import concordant as cc

TIME, STATUS, RISK, ENTRY = late_cohort(300)
DATA = pd.DataFrame(
    {
        "t": TIME,
        "s": STATUS,
        "e": STATUS > 0,
        "x": RISK,
        "y": RISK > 0,
        "site": ["a", "b", "c"] * 100,
    }
)
DATA["days"] = pd.to_timedelta(DATA.t, "D")
SHARED = {"strata": "site", "cluster": np.arange(300) // 6, "influence": True, "data": DATA}
COMPARISON = cc.compare("t", "e", risk=["x", "y"], **SHARED)
AREAS = cc.compare_auc("t", "e", risk=["x", "y"], at=[0.5, 1, 99], **SHARED)
CURVE = cc.time_roc("t", "s", risk="x", at=1, cause=1, **SHARED)
FIT = cc.cox("t", "e", ["x", "y"], data=DATA)
RESULTS = [
    COMPARISON,
    COMPARISON.difference("x", "y"),
    COMPARISON.estimates["x"],
    COMPARISON.estimates["x"].by_stratum,
    COMPARISON.estimates["x"].confidence_interval(),
    COMPARISON.table(),
    AREAS,
    AREAS.difference("x", "y"),
    AREAS.estimates["x"],
    AREAS.estimates["x"].by_stratum,
    cc.time_auc("days", "e", risk="x", at=pd.Timedelta(1, "D"), std_error=False, data=DATA),
    CURVE,
    CURVE.auc,
    CURVE.by_stratum,
    CURVE.by_stratum["b"],
    CURVE.at_threshold([0, 9]),
    FIT,
    FIT.cpe(),
    cc.kaplan_meier("days", "e", data=DATA),
    cc.cumulative_incidence("t", "s", cause=2, data=DATA),
]


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: type(result).__name__)
def test_results_are_exported_plain_and_picklable(result):
    assert getattr(cc, type(result).__name__) is type(result)
    plain = result.to_dict()
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    restored = pickle.loads(pickle.dumps(result))
    assert (restored.to_dict(), repr(restored)) == (plain, repr(result))
    if hasattr(result, "table"):
        assert len(result.table().to_dataframe().columns) > 1
    for each in (result, restored) if dataclasses.is_dataclass(result) else ():
        arrays = [v for k, v in vars(each).items() if isinstance(v, np.ndarray) and k[0] != "_"]
        assert not any(array.flags.writeable for array in arrays)


def test_tables_hold_what_the_single_results_do():
    by_stratum = COMPARISON.estimates["x"].by_stratum
    row = by_stratum.table().to_dataframe().set_index("stratum").loc["b"].to_dict()
    assert row == {name: pytest.approx(by_stratum["b"].to_dict()[name]) for name in row}

    by_stratum = AREAS.estimates["y"].by_stratum
    rows = by_stratum.table().to_dataframe().query("stratum == 'c'").reset_index()
    alone = by_stratum["c"].table().to_dataframe().drop(columns="reason")
    pd.testing.assert_frame_equal(rows[alone.columns], alone)

    assert AREAS.table()["model"].tolist() == ["x"] * 3 + ["y"] * 3
    np.testing.assert_array_equal(AREAS.differences()["pvalue"], AREAS.difference("y", "x").pvalue)
    assert COMPARISON.table()["low"][1] == COMPARISON.estimates["y"].confidence_interval().low


def test_results_print_what_they_rest_on():
    followed = cc.kaplan_meier(TIME, STATUS > 0, reverse=True)
    options = {"risk": "x", "cause": 1, "censoring_curve": followed, **SHARED}
    printed = repr(cc.concordance("t", "s", weighting="uno", tau=1, **options))
    last = TIME[(STATUS == 1) & (TIME <= 1)].max()
    site = DATA.site[last == TIME].item()
    at_risk = np.sum((last <= TIME) & (DATA.site == site))
    common = ["50 clusters", "3 strata", "cause 1", "a supplied curve of 300 rows"]
    cases = np.sum((STATUS == 1) & (TIME <= 1))
    for part in (
        *common,
        f"({cases} up to tau)",
        f"{last:.10g}, with {at_risk} at risk in stratum '{site}'",
    ):
        assert part in printed
    controls = np.sum((TIME > 1) | (STATUS == 2))
    for result in (
        cc.time_roc("t", "s", at=1, **options),
        cc.compare_auc("t", "s", at=1, **options | {"risk": ["x"]}),
    ):
        assert [
            p for p in (*common, f"{cases} cases, {controls} controls") if p not in repr(result)
        ] == []


P = -np.expm1(-np.exp(RISK))
NUMBERS = [
    COMPARISON["x"],
    COMPARISON.difference("x", "y"),
    CURVE,
    FIT.cpe(),
    cc.time_auc(TIME, STATUS > 0, risk=P, at=1),
    cc.brier(TIME, STATUS > 0, risk=P, at=1),
    cc.brier(TIME, STATUS > 0, risk=P, at=1).scaled,
]


@pytest.mark.parametrize("result", NUMBERS, ids=lambda result: type(result).__name__)
def test_what_float_takes_is_a_number(result):
    number = float(result)
    assert (f"{result:.3f}", round(result, 2), round(result)) == (
        f"{number:.3f}",
        round(number, 2),
        round(number),
    )
    assert number - 0.1 < result < number + 0.1
    assert number <= result <= number
    assert result == number
    assert result != number + 0.1
    assert hash(result) == hash(number)
    assert max([result, cc.Estimate(2, None), cc.Estimate(-2, None)]) == 2
    assert f"{result}" == repr(result)
    assert "Mean" not in repr(result)


def test_several_horizons_are_not_one_number():
    with pytest.raises(TypeError, match="several numbers"):
        round(AREAS["x"], 2)
    assert AREAS["x"] != 0.5


def test_models_are_indexed_and_every_difference_is_shown():
    models = {"a": P, "b": P**2, "c": P * DATA.y}
    for result in (
        cc.compare(TIME, STATUS > 0, risk=models),
        cc.validate(TIME, STATUS > 0, risk=models, at=1),
    ):
        assert all(pair in repr(result) for pair in ("b - a", "c - a", "c - b"))
        with pytest.raises(KeyError, match="no model 'd'"):
            result["d"]
    assert result["b"]["auc"] is result.measures["auc"]["b"]
    assert list(COMPARISON) == ["x", "y"]


def test_counts_points_and_hazard_ratios_print_readably():
    assert "e+" not in repr(cc.concordance(TIME, STATUS > 0, risk=RISK, weights=np.full(300, 1e3)))
    point = CURVE.at_threshold(0.25)
    assert repr(point).startswith(f"At the threshold 0.25: sensitivity {point.sensitivity:.3f}, ")
    low, high = np.exp(tuple(FIT.confidence_interval()))
    assert f"{low[0]:.4g} to {high[0]:.4g}" in repr(FIT)
    np.testing.assert_array_equal(FIT.table()["hazard_ratio_high"], high)


def test_a_large_validations_roc_curve_is_known_at_its_thresholds():
    time, status, score, _ = late_cohort(3000)
    arguments = {"time": time, "event": status > 0, "risk": -np.expm1(-np.exp(score)), "at": 1}
    kept, whole = (
        cc.validate(**arguments).roc["model"],
        cc.time_roc(**arguments, censoring_by_score=True),
    )
    for point in (kept.at_threshold(0.3), kept.youden):
        same = whole.at_threshold(point.threshold)
        for name in ("sensitivity", "specificity", "ppv", "npv"):
            assert getattr(point, name) == pytest.approx(getattr(same, name), 1e-12)
    for ask in (lambda: kept.at_threshold(0.30001), kept.youden.table):
        with pytest.raises(ValueError, match="use time_roc"):
            ask()


@pytest.mark.main_build_only
def test_a_comparison_holds_one_horizons_influences_at_a_time():
    time, status, score, _ = late_cohort(50_000)
    at = np.linspace(0.1, 2, 40)
    risks = -np.expm1(-np.outer(np.exp(score), at))
    for function, model in ((cc.compare_auc, score), (cc.compare_brier, risks)):
        tracemalloc.start()
        function(time, status > 0, risk={"a": model, "b": model}, at=at)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < 16 * time.nbytes
