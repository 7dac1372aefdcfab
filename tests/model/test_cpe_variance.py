import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

import concordant as cc

COVARIANCE = np.array([[2e-3, 5e-4], [5e-4, 1e-3]])


def by_definition(scores, x, covariance, ties):
    n, gap = len(scores), scores[:, None] - scores
    h = scores.std(ddof=1) / 2 / n ** (1 / 3)
    used = ~np.eye(n, dtype=bool) if ties == "include" else gap != 0
    pairs = used.sum() / 2
    u = norm.cdf(gap / h) * expit(gap) + norm.cdf(-gap / h) * expit(-gap)
    slope = (2 * norm.cdf(gap / h) - 1) * expit(gap) * expit(-gap)
    slope += (2 * expit(gap) - 1) * norm.pdf(gap / h) / h
    e = (u - u[used].mean()) * used
    g = np.einsum("ij,ijk->k", slope * used, x[:, None] - x) / 2 / pairs
    return np.sqrt((np.sum(e.sum(axis=1) ** 2) - np.sum(e**2)) / pairs**2 + g @ covariance @ g)


SHAPES = {
    "normal": lambda z: z,
    "narrow": lambda z: z / 1e4,
    "wide": lambda z: 300 * z,
    "heavy tails": lambda z: z**5,
    "far outliers": lambda z: np.append(z[2:], [1e9, -1e5]),
    "far from zero": lambda z: z + 1e9,
    "mostly tied": lambda z: z * (z > 1.5),
    "six levels": np.round,
}


@pytest.mark.parametrize("ties", ["include", "exclude"])
@pytest.mark.parametrize("shape", SHAPES)
def test_matches_the_definition(shape, ties):
    x = np.random.default_rng(0).normal(size=(700, 2))
    scores = SHAPES[shape](x[:, 0])
    expected = by_definition(scores, x, COVARIANCE, ties)
    for method in ("auto", "pairwise"):
        result = cc.cpe(scores, covariates=x, covariance=COVARIANCE, ties=ties, method=method)
        assert result.std_error == pytest.approx(expected, rel=1e-9)


def test_each_part_of_the_variance_with_dense_boxes_for_any_workers():
    x = np.random.default_rng(1).normal(size=(100_000, 1))  # Enough rows for three threads.
    results = [cc.cpe(x, covariates=x, covariance=1, workers=workers) for workers in (1, 3)]
    assert results[0] == results[1]
    x = x[:5000]
    for covariance in (0, 1):
        fast, slow = (
            cc.cpe(x, covariates=x, covariance=covariance, method=m, workers=3)
            for m in ("auto", "pairwise")
        )
        assert fast.std_error == pytest.approx(slow.std_error, rel=1e-10)


def test_two_rows_by_hand():
    # One pair has no spread, so all that remains is u'(d) (x1 - x2) times the coefficient's error.
    gap, h = 1.0, 0.5**0.5 / 2 / 2 ** (1 / 3)
    slope = (2 * norm.cdf(gap / h) - 1) * expit(1) * expit(-1) + np.tanh(0.5) * norm.pdf(
        gap / h
    ) / h
    result = cc.cpe([0, 1], covariates=[0, 2], covariance=9)
    assert result.std_error == pytest.approx(slope * 2 * 3)
    assert tuple(result.confidence_interval(method="normal")) == (0.5, 1)


@pytest.mark.parametrize(("scores", "reason"), [([1, 1, 1], "constant"), ([0, 1, 2], "negative")])
def test_an_undefined_standard_error_warns(scores, reason):
    with pytest.warns(RuntimeWarning, match=reason):
        assert np.isnan(cc.cpe(scores, covariates=scores, covariance=0).std_error)


@pytest.mark.parametrize(
    ("covariance", "message"),
    [
        (None, "needs both"),
        (np.eye(3), "2 by 2"),
        ([[1, 2], [2, 1]], "positive"),
        ([[1, 0], [0.5, 1]], "symmetric"),
    ],
)
def test_refusals(covariance, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cc.cpe([1, 2, 3], covariates=np.ones((3, 2)), covariance=covariance)
