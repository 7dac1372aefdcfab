"""Reaches the paths that depend on size, on the shape of the values and on the processor."""

import numpy as np
import pytest
from witnesses.cohorts import cohort, tied_cohort
from witnesses.pairs import assert_matches, by_bits, counts

import concordant as cc
from concordant import _core

N = 100_000


def late_new_values(t, e, x):
    return np.ceil(t), e, np.where(np.arange(N) < N // 2, np.round(x), x)


def integer_extremes(t, e, x):
    limits = np.iinfo(np.int64)
    risk = np.select([x < -1, x > 1], [limits.min, limits.max], (x * 1e18).astype(np.int64))
    return np.where(t > 1, np.uint64(2**64 - 1), (t * 1e6).astype(np.uint64)), e, risk


SHAPES = {
    "continuous": lambda t, e, x: (t, e, x),
    "few values in both": lambda t, e, x: (np.ceil(6 * t), e, np.round(20 * x)),
    "hundreds of values in both": lambda t, e, x: (np.ceil(200 * t), e, np.round(200 * x)),
    "few values only at first": late_new_values,
    "monthly times": lambda t, e, x: (np.ceil(12 * t), e, x),
    "binary score": lambda t, e, x: (t, e, x > 0),
    "one time": lambda t, e, x: (0 * t, e, x),
    "censored at one time": lambda t, e, x: (np.minimum(t, 0.1), e & (t < 0.11), x),
    "sorted and reversed": lambda t, e, x: (np.sort(t), e, np.sort(x)[::-1]),
    "float32": lambda t, e, x: (t.astype("f4"), e, x.astype("f4")),
    "crowded": lambda t, e, x: (1.7e9 + np.round(1e5 * t), e, 1 - np.exp(-20 - 3 * x)),
    "outliers": lambda t, e, x: (np.where(t > 6, np.inf, t), e, np.where(x > 4, 1e300, x)),
    "every exponent": lambda t, e, x: (t - 0.5, e, np.sign(x) * np.exp(-200 * np.abs(x))),
    "integer extremes": integer_extremes,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(shape, portable):
    time, event, risk = SHAPES[shape](*cohort(N))
    expected = by_bits(time, event, risk)
    result = cc.concordance(time, event, risk=risk, workers=1)
    assert counts(result) == expected.counts
    with_influence = cc.concordance(time, event, risk=risk, influence=True, workers=2)
    assert_matches(with_influence, expected)
    assert with_influence == result
    assert counts(cc.concordance(time, event, risk=risk, std_error=False)) == expected.counts
    assert cc.concordance(time, event, risk=risk, workers=3) == result
    portable()
    assert not _core.uses_avx2()
    assert cc.concordance(time, event, risk=risk) == result


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_that_fit_in_cache(shape):
    time, event, risk = (each[::30] for each in SHAPES[shape](*cohort(N)))
    assert_matches(
        cc.concordance(time, event, risk=risk, influence=True), by_bits(time, event, risk)
    )


@pytest.mark.parametrize("n", [25, 48, 49, 512, 513, 4096, 4097, 8192, 8193, 32_769, 262_145])
def test_every_depth_of_tree(n, two_buckets):
    time, event, risk = cohort(n)
    result = cc.concordance(time, event, risk=np.exp(risk), influence=True)
    assert_matches(result, by_bits(time, event, risk))


def test_many_buckets_agree_with_the_life_table():
    # Asking for influence leaves the table, so the two calls share no counting code.
    time, event, risk = tied_cohort(4_500_000, steps=50)
    by_table = cc.concordance(time, event, risk=risk)
    assert cc.concordance(time, event, risk=risk, influence=True, workers=7) == by_table
