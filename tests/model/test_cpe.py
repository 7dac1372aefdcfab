import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import concordant as cc

METHODS = ("auto", "pairwise")


def logistic(gap):
    return 1 / (1 + np.exp(-np.abs(gap)))


def by_definition(scores, ties):
    gaps = [a - b for i, a in enumerate(scores) for b in scores[:i]]
    terms = [logistic(gap) for gap in gaps if gap != 0 or ties == "include"]
    return math.fsum(terms) / len(terms)


@pytest.mark.parametrize("method", METHODS)
def test_by_hand(method):
    # Hazards 1, 1 and 3: one tie, and two pairs that the larger hazard wins 3 times in 4.
    scores = np.log([1, 1, 3])
    assert cc.cpe(scores, method=method).estimate == pytest.approx(2 / 3, abs=1e-14)
    assert cc.cpe(scores, ties="exclude", method=method).estimate == pytest.approx(0.75, abs=1e-14)
    assert cc.cpe([2, 2], method=method).estimate == 0.5
    assert cc.cpe([-1.7e308, 1.7e308], method=method).estimate == 1


@given(
    st.lists(
        st.one_of(st.integers(-2, 2), st.floats(-9, 9), st.floats(-1e300, 1e300)), max_size=50
    ),
    st.sampled_from(["include", "exclude"]),
    st.sampled_from(METHODS),
)
def test_matches_the_definition(scores, ties, method):
    scores = [float(score) for score in (*scores, 0, 1)]
    result = cc.cpe(scores, ties=ties, method=method)
    assert result.estimate == pytest.approx(by_definition(scores, ties), abs=1e-13)


@pytest.mark.parametrize("spread", [1e-9, 0.001, 1, 30, 1e4])
def test_many_buckets_match_the_pairwise_sum(spread):
    scores = np.random.default_rng(0).standard_t(2, 9000) * spread
    scores[:3000] = scores[0]
    exact = cc.cpe(scores, ties="exclude", method="pairwise").estimate
    assert cc.cpe(scores, ties="exclude").estimate == pytest.approx(exact, abs=1e-13)


@pytest.mark.main_build_only
@pytest.mark.parametrize("step", [2.0**-60, 2.0**-22, 2.0**-10])
def test_ten_million_evenly_spaced_scores(step):
    # Equal gaps round the same way every time, which is the worst case for a recurrence.
    n = 10_000_000
    lags = np.arange(1.0, n)
    exact = np.sum((n - lags) * logistic(lags * step)) / (n * (n - 1) / 2)
    assert cc.cpe(np.arange(n) * step).estimate == pytest.approx(exact, abs=1e-13)


@pytest.mark.parametrize("ties", ["include", "exclude"])
def test_ten_million_scores_nearly_all_tied_with_outliers(ties):
    levels = np.array([-1e12, -0.3, 0.0, 0.7, 1e9])
    sizes = np.array([1, 2, 9_999_993, 3, 1], np.int64)
    pairs = np.triu(np.outer(sizes, sizes), 1) + np.diag(sizes * (sizes - 1) // 2) * (
        ties == "include"
    )
    exact = np.sum(pairs * logistic(levels[:, None] - levels)) / pairs.sum()
    assert cc.cpe(np.repeat(levels, sizes), ties=ties).estimate == pytest.approx(exact, abs=1e-13)


@pytest.mark.parametrize(("method", "n"), [("auto", 300_000), ("pairwise", 2000)])
def test_same_bits_for_any_workers_and_processor(method, n, portable):
    scores = np.random.default_rng(0).normal(size=n)
    results = [cc.cpe(scores, method=method, workers=workers) for workers in (1, 2, 5)]
    portable()
    assert results == [cc.cpe(scores, method=method)] * 3


def test_huge_integers_keep_their_gaps():
    scores = np.array([0, 2**60, 2**60 + 1])
    assert cc.cpe(scores).estimate == pytest.approx((2 + logistic(1)) / 3, abs=1e-14)


@pytest.mark.parametrize(
    ("scores", "options", "error", "message"),
    [
        ([], {}, cc.NoComparablePairsError, "two rows"),
        ([1], {}, cc.NoComparablePairsError, "two rows"),
        ([1, 1], {"ties": "exclude"}, cc.NoComparablePairsError, "all predictors are equal"),
        ([1, np.inf], {}, ValueError, "must be finite"),
        ([1, 10**400], {}, ValueError, "must be finite"),
        ([1, np.nan], {}, ValueError, "missing in 1 row"),
        ([1, 2], {"ties": True}, ValueError, "ties must be one of"),
        ([1, 2], {"method": "fast"}, ValueError, "method must be one of"),
    ],
)
def test_refusals(scores, options, error, message):
    with pytest.raises(error, match=message):
        cc.cpe(scores, **options)


def test_named_column_with_gaps():
    result = cc.cpe("lp", data={"lp": [0, None, math.log(3)]}, nan_policy="omit")
    assert float(result) == pytest.approx(0.75)
    assert "2 rows (1 dropped" in repr(result)
