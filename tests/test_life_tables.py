"""Where times are few the core works from a life table. That must change nothing but rounding."""

import itertools

import numpy as np
import pytest
from witnesses import statistics
from witnesses.cohorts import cohort
from witnesses.pairs import all_pairs, assert_totals_match, by_bits, counts
from witnesses.statistics import OPTIONS, assert_same, columns, numbers, takes

import concordant as cc

SWITCHES = [each for each in OPTIONS if each != "cluster" and not each.startswith("censoring")]


@pytest.fixture
def tables(force_route):
    """Call it to use life tables at any size for the rest of the test."""
    return lambda: force_route("LIFE_TABLE")


def compute(name, *arguments, **more):
    """A Brier score takes a life table only with one censoring curve."""
    more |= {"censoring_by_score": False} if name == "brier" else {}
    return statistics.compute(name, *arguments, **more)


def subsets(name):
    taken = [each for each in SWITCHES if takes(name, each)]
    return [c for size in range(len(taken) + 1) for c in itertools.combinations(taken, size)]


@pytest.mark.parametrize("tied", [False, True], ids=["continuous", "tied"])
@pytest.mark.parametrize("name", ["concordance", "brier", "kaplan_meier", "cumulative_incidence"])
def test_every_combination_of_options(name, tied, tables):
    data = columns(200, tied)
    data["weights"] = data["weights"] * np.random.default_rng(0).uniform(0.1, 3, 200)
    expected = {options: numbers(compute(name, data, options)) for options in subsets(name)}
    tables()
    for options, by_rows in expected.items():
        assert_same(numbers(compute(name, data, options)), by_rows, 1e-10)


@pytest.mark.parametrize("name", ["concordance", "brier"])
def test_resamples(name, tables):
    data, more = columns(200, tied=True), {"n_resamples": 20, "rng": 1}
    expected = numbers(compute(name, data, ("weights",), **more))
    tables()
    assert_same(numbers(compute(name, data, ("weights",), **more)), expected, 1e-10)


@pytest.mark.parametrize("weighting", ["harrell", "uno", "peto", "logrank"])
def test_against_all_pairs(weighting, tables):
    tables()
    for seed in range(8):
        rng, n = np.random.default_rng(seed), 40
        time, event, risk = rng.integers(1, 7, n), rng.random(n) < 0.5, rng.integers(9, size=n)
        time[:2], event[:2] = 9, False
        given = {"weights": rng.uniform(0, 3, n), "strata": np.arange(n) % 2, "tau": 5}
        given["entry"] = np.where(time == 9, 0, time - rng.integers(1, 4, n))
        for size in range(len(given) + 1):
            options = dict(list(given.items())[size:], weighting=weighting)
            result = cc.concordance(time, event, risk=risk, **options)
            assert_totals_match(result, all_pairs(time, event, risk, **options))


@pytest.mark.parametrize("n", [255, 256, 2047, 2048, 24_576, 24_577, 70_000])
@pytest.mark.parametrize("steps", [1, 7, 8, 63, 64, 600, 5000])
def test_both_sides_of_each_size(n, steps):
    time, event, risk = cohort(n)
    time, risk = np.ceil(steps * time / (1 + time)) / 365.25, risk.astype("f4")
    expected = by_bits(time, event, risk)
    assert_totals_match(cc.concordance(time, event, risk=risk), expected)
    assert counts(cc.concordance(time, event, risk=risk, std_error=False)) == expected.counts
    assert_totals_match(cc.Outcome(time, event).concordance(risk=risk), expected)


@pytest.mark.parametrize("events", [0.01, 0.24, 0.26])
def test_continuous_times_with_few_events(events):
    time, event, risk = cohort(30_000)
    event = np.random.default_rng(1).random(len(time)) < events
    assert_totals_match(cc.concordance(time, event, risk=risk), by_bits(time, event, risk))


@pytest.mark.parametrize("name", ["concordance", "brier"])
@pytest.mark.parametrize("options", [(), ("weights",), ("weights", "entry", "strata")])
def test_many_rows_against_the_sorted_rows(name, options):
    data = columns(70_000) | {each: columns(70_000, tied=True)[each] for each in ("time", "entry")}
    # Influence is by row, so asking for it leaves the table.
    expected = numbers(compute(name, data, options, influence=True))
    assert_same(numbers(compute(name, data, options)), expected, 1e-9)


def test_what_cannot_vary_has_no_standard_error():
    time = np.random.default_rng(0).integers(1, 30, 5000)
    event, weights = np.ones(5000, bool), np.random.default_rng(1).uniform(0.1, 3, 5000)
    for options in (
        {"censoring_by_score": False},
        {"censoring_by_score": False, "weights": weights},
    ):
        perfect = cc.brier(time, event, risk=(time <= 10) * 1.0, at=10, **options)
        assert (perfect.estimate, perfect.std_error) == (0, 0)
        assert cc.brier(time, event, risk=0 * time + 0.5, at=10, **options).std_error < 1e-15
        for risk, auc in ((-time, 1), (time, 0), (0 * time, 0.5)):
            found = cc.time_auc(time, event, risk=risk, at=10, **options)
            assert (found.estimate, found.std_error) == pytest.approx((auc, 0), abs=1e-14)
            assert cc.concordance(time, event, risk=risk, **options).std_error < 1e-14


def test_entries_that_cancel_leave_no_pair():
    rng = np.random.default_rng(0)
    time = rng.integers(1, 30, 5000)
    with pytest.raises(cc.NoComparablePairsError):
        cc.concordance(
            time, time > 0, risk=rng.normal(size=5000), entry=time - 1, weights=rng.random(5000)
        )


@pytest.mark.parametrize("scale", [1, 1 / 365.25, 2**55])
def test_a_curve_at_many_times_is_the_curve_at_each(scale):
    rng = np.random.default_rng(0)
    time = rng.integers(-40, 60, 300) * scale
    curve = cc.kaplan_meier(time, rng.random(300) < 0.5)
    points = np.arange(-50, 70).reshape(2, 60) * scale
    for at in (curve, curve.before):
        np.testing.assert_array_equal(at(points), [[at(each) for each in part] for part in points])


@pytest.mark.parametrize("levels", [1, 3, 40])
@pytest.mark.parametrize("n", [3000, 60_000])
def test_graded_scores(levels, n):
    time, event, risk = cohort(n)
    time, risk = np.ceil(20 * time / (1 + time)), np.round(levels * risk)
    assert_totals_match(cc.concordance(time, event, risk=risk), by_bits(time, event, risk))
    options = {"strata": np.arange(n) % 3, "tau": 9}
    found = cc.concordance(time, event, risk=risk, **options)
    by_rows = cc.concordance(time, event, risk=risk, influence=True, **options)
    assert counts(found) == counts(by_rows)
    assert_same(numbers(found), numbers(by_rows), 1e-12)
