"""Each stratum's result is that of a call on its rows alone."""

import datetime
import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from witnesses.cohorts import cohort, true_risk
from witnesses.statistics import STATISTICS, assert_same, columns, compute, numbers, takes

import concordant as cc

STRATIFIED = [name for name in STATISTICS if takes(name, "strata")]
OPTION_SETS = [
    (),
    ("weights", "cluster"),
    ("entry", "weights"),
    ("entry", "cluster", "cause"),
    ("weighting", "tau", "cause"),
    ("censoring_strata",),
    ("censoring_by_score", "weights"),
    ("censoring_by_score", "weighting", "tau"),
]


def is_defined(name, options):
    needs_tau = takes(name, "tau") and any(each.startswith("censoring_") for each in options)
    return all(takes(name, each) for each in options) and ("tau" in options or not needs_tau)


def rows(data, chosen):
    return {name: each[chosen] for name, each in data.items()}


def with_strata(tied, n=900):
    data = columns(n, tied)
    # Were one row to enter just as another of its cluster leaves, they would be one subject's.
    data["entry"] = np.maximum(data["entry"] - 1 / 16, 0)
    return data | {"strata": np.arange(n) // 3 % 3}


def assert_alone(found, alone):
    assert_same(numbers(found), numbers(alone), 1e-7)
    assert found.n == alone.n


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [(n, o) for n in STRATIFIED for o in OPTION_SETS if is_defined(n, o)],
    ids=lambda each: each if isinstance(each, str) else "-".join(each),
)
def test_each_is_a_call_on_its_rows(name, options, tied):
    data = with_strata(tied)
    result = pickle.loads(pickle.dumps(compute(name, data, (*options, "strata"))))
    table = result.by_stratum.table()
    for label, found in result.by_stratum.items():
        alone = compute(name, rows(data, data["strata"] == label), options)
        assert_alone(found, alone)
        assert found.by_stratum is None
        expected = (alone.auc if name == "time_roc" else alone).table()
        for column in ("estimate", "std_error", "low", "high"):
            own = table[column][table["stratum"] == label]
            np.testing.assert_allclose(own, expected[column], 1e-7, 1e-7)
        if hasattr(alone, "differences"):
            gaps = result.by_stratum.differences()
            for column in ("estimate", "low", "high", "pvalue"):
                own = gaps[column][gaps["stratum"] == label]
                np.testing.assert_allclose(own, alone.differences()[column], 1e-7, 1e-7)


@pytest.mark.parametrize("options", [(), ("cause",), ("entry", "weights")])
@pytest.mark.parametrize("name", ["calibration", "net_benefit"])
def test_by_the_guides_recipe(name, options):
    data = with_strata(False)
    result = compute(name, data, (*options, "strata"), method="guide")
    for label, found in result.by_stratum.items():
        assert_alone(
            found, compute(name, rows(data, data["strata"] == label), options, method="guide")
        )


def test_the_curves_of_a_validation():
    data = with_strata(False, 4500)
    result = compute("validate", data, ("strata",))
    alone = compute("validate", rows(data, data["strata"] == 1))
    for part in ("calibration", "net_benefit", "roc"):
        assert_alone(getattr(result.by_stratum[1], part)["q"], getattr(alone, part)["q"])
        assert_alone(getattr(result, part)["q"].by_stratum[1], getattr(alone, part)["q"])
    assert_alone(result.calibration["q"].curve.by_stratum[1], alone.calibration["q"].curve)
    assert repr(result.by_stratum[1]).splitlines()[-13:] == repr(alone).splitlines()[-13:]


def test_the_points_of_a_roc_curve():
    data = with_strata(True)
    points = compute("time_roc", data, ("strata",)).at_threshold([0.3, 0.6]).by_stratum
    alone = compute("time_roc", rows(data, data["strata"] == 2)).at_threshold([0.3, 0.6])
    assert_alone(points[2], alone)
    table = points.table()
    for column in ("estimate", "low", "high"):
        np.testing.assert_allclose(table[column][table["stratum"] == 2], alone.table()[column])


def test_differences_beside_a_bootstrap_are_by_formula():
    data = with_strata(False)
    for name in ("compare", "validate"):
        resampled = compute(name, data, ("strata",), n_resamples=5, rng=0).by_stratum
        expected = compute(name, data, ("strata",)).by_stratum
        assert resampled.differences().to_dict() == expected.differences().to_dict()


def with_young_vintage(tied):
    """Stratum 2 is followed to 0.6 at most."""
    data = with_strata(tied)
    is_cut = (data["strata"] == 2) & (data["time"] > 0.6)
    data["time"], data["entry"] = np.where(is_cut, 0.6, data["time"]), data["entry"] * ~is_cut
    return data | {"event": data["event"] & ~is_cut, "status": data["status"] * ~is_cut}


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("options", [(), ("weights", "cause"), ("entry",)])
@pytest.mark.parametrize(
    "name", ["compare_auc", "compare_brier", "calibration", "net_benefit", "validate"]
)
def test_a_young_vintage_costs_nothing_else(name, options, tied):
    data, options = with_young_vintage(tied), (*options, "strata")
    result = compute(name, data, options, at=1)
    found, expected = (
        numbers(result),
        numbers(compute(name, rows(data, data["strata"] < 2), options, at=1)),
    )
    overall = [key for key in expected if not key.startswith("stratum")]
    assert_same(*({key: each[key] for key in overall} for each in (found, expected)), 1e-7)
    assert result.n_strata == 2
    assert "within 2 of 3 strata" in repr(result)
    table = result.by_stratum.table()
    is_young = table["stratum"] == 2
    assert (np.isnan(table["estimate"]) == is_young).all()
    assert set(table["reason"][is_young]) == {"no one is followed to the horizon"}
    assert "no one is followed to the horizon" in repr(result.by_stratum[2])
    json.dumps(result.by_stratum[2].to_dict(), allow_nan=False)


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("count", [3, 7])
def test_an_integrated_score_rests_on_the_strata_followed_throughout(count, tied):
    def integrated(data):
        at = np.linspace(0.25, 1.5, count)
        models = {"a": true_risk(data["x"], at), "b": true_risk(data["z"], at)}
        options = {"at": at, "strata": "strata", "data": data}
        alone = cc.brier("time", "event", risk=models["a"], **options).integrated
        return alone, cc.compare_brier("time", "event", risk=models, **options).integrated

    data = with_young_vintage(tied)
    (alone, paired), (old_alone, old_paired) = map(
        integrated, (data, rows(data, data["strata"] < 2))
    )
    assert alone.n_strata == 2
    assert_same(alone.table(), old_alone.table(), 1e-9)
    gap, old_gap = paired.difference("a", "b"), old_paired.difference("a", "b")
    assert_same(gap.table(), old_gap.table(), 1e-9)
    assert_same(gap.by_stratum[1].table(), old_gap.by_stratum[1].table(), 1e-9)


@pytest.mark.parametrize("name", STRATIFIED)
def test_strata_without_a_definition_have_reasons(name):
    data = with_strata(False)
    data["strata"][:9] = [3, 4, 4, 5, 5, 6, 6, 6, 6]
    # One row; no event; no row left; and a risk set that empties before the others enter.
    data["time"][:9] = [2, 2, 2, np.nan, np.nan, 0.2, 0.8, 0.9, 2]
    data["event"][:9], data["entry"][:9] = [0, 0, 0, 1, 1, 1, 1, 1, 0], [0] * 6 + [0.5] * 3
    options = ("strata", "entry", *["weighting"] * takes(name, "weighting"))
    result = compute(name, data, options, nan_policy="omit")
    table = result.by_stratum.table()
    is_undefined = np.isnan(table["estimate"])
    assert set(table["stratum"][is_undefined]) >= {5, 6}
    assert ((table["reason"] != "") == is_undefined).all()
    assert np.isfinite(table["estimate"][table["stratum"] < 3]).all()
    assert set(table["reason"][table["stratum"] == 5]) == {"no row is left"}
    for each in result.by_stratum.values():
        assert repr(each)
        json.dumps(each.to_dict(), allow_nan=False)
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_segment_without_cases_bounds_observed_over_expected():
    time, event, score = cohort(400)
    quiet = np.arange(400) < 100
    time[quiet], risk = 5, np.where(quiet, 0.1, true_risk(score, 1))
    own = cc.calibration(time, event, risk=risk, at=1, strata=quiet).by_stratum[True]
    assert (own.ratio.estimate, own.expected) == pytest.approx((0, 0.1))
    assert tuple(own.ratio.confidence_interval()) == pytest.approx((0, 3.841459 / 103.841459 / 0.1))


def test_the_overall_calibration_allows_for_each_centres_censoring():
    rng, n = np.random.default_rng(0), 100_000
    centre, score = np.arange(n) % 2, rng.normal(size=n)
    time = rng.exponential(np.exp(-score - centre))
    end, risk = rng.uniform(0, 5 - 3.8 * centre), true_risk(score + 0.5, 1)
    seen = cc.calibration(np.minimum(time, end), time <= end, risk=risk, at=1, strata=centre)
    whole = cc.calibration(time, risk=risk, at=1)
    np.testing.assert_allclose(seen.table()["estimate"], whole.table()["estimate"], atol=0.012)


def test_a_typed_column_for_each_key():
    time, event, score = cohort(240)
    index = np.arange(240)
    keys = {
        "month": pd.to_datetime("2024-01-01") + pd.to_timedelta(31 * (index % 2), "D"),
        "term": np.array([120, 24, 6])[index % 3],
        "branch": np.array(["10", "9", "abroad", "100", "9"])[index % 5],
        "n": index % 4 > 1,
    }
    data = pd.DataFrame({"t": time, "e": event, "r": score} | keys)
    table = cc.concordance("t", "e", risk="r", strata=list(keys), data=data).by_stratum.table()
    assert list(table)[:5] == ["month", "term", "branch", "stratum_n", "estimate"]
    assert list(dict.fromkeys(table["term"])) == [6, 24, 120]
    assert list(dict.fromkeys(table["branch"])) == ["9", "10", "100", "abroad"]
    file = io.BytesIO()
    table.to_dataframe().to_parquet(file)
    sizes = data.rename(columns={"n": "stratum_n"}).groupby(list(table)[:4]).size().rename("rows")
    joined = pd.read_parquet(file).join(sizes, on=list(table)[:4])
    assert (joined.rows == joined.n).all()
    polars = pytest.importorskip("polars")
    assert polars.Object not in polars.DataFrame(dict(table)).dtypes


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([10, "other", 9], ["9", "10", "other"]),
        (
            [datetime.date(2024, month, 1) for month in (3, 1, 2)],
            np.arange("2024-01", "2024-04", dtype="M8"),
        ),
    ],
)
def test_labels_of_other_kinds(labels, expected):
    time, event, score = cohort(90)
    table = cc.concordance(time, event, risk=score, strata=labels * 30).by_stratum.table()
    assert (table["stratum"] == expected).all()


def test_tables_past_the_limit():
    time, event, score = cohort(40_000)
    arguments = {"time": time, "event": event, "risk": score, "strata": np.arange(40_000) // 2}
    with pytest.raises(ValueError, match="at most 5,000,000 cells; got 20,000 by 1,000"):
        cc.time_auc(at=np.linspace(0.1, 1, 1000), **arguments)
    periods = cc.concordance_by_period(edges=1000, **arguments)
    assert periods.to_dict()["by_stratum"] is None
    with pytest.raises(ValueError, match="at most 5,000,000 cells"):
        periods.by_stratum.table()


def test_results_without_strata_have_none():
    time, event, score = cohort(50)
    assert cc.cox(time, event, score).by_stratum is None
    assert cc.kaplan_meier(time, event).n_strata is None
    curve = cc.kaplan_meier(time, event, reverse=True, strata=score > 0)
    with pytest.raises(ValueError, match="censoring_curve has strata"):
        cc.time_auc(time, event, risk=score, at=1, censoring_curve=curve)
