"""Gönen and Heller's standard error."""

import math

import numpy as np

from .. import _core
from .._errors import warn
from .._types import Floats

_MAX_SCORE = 1e150  # Squares must not overflow.


def cpe_std_error(
    scores: Floats,
    covariates: list[Floats],
    covariance: Floats,
    *,
    exclude_ties: bool,
    pairwise: bool,
    threads: int,
) -> float:
    """The variance of the smoothed estimate over subjects, plus that from the coefficients."""
    scores = scores.copy()  # The kernel relies on their order, and the caller could rewrite them.
    n = len(scores)
    if np.abs(scores).max() > _MAX_SCORE:
        raise ValueError(f"a standard error needs linear_predictor within ±{_MAX_SCORE:g}")
    ranked = _core.number_labels(labels=scores, threads=threads)
    levels, counts = scores[ranked.examples], np.bincount(ranked.codes).astype(float)
    bandwidth = scores.std(ddof=1) * n ** (-1 / 3) / 2
    if len(counts) == 1 or not bandwidth > 0:
        return _undefined("linear_predictor is constant")

    sums = _core.cpe_smoothed_sums(
        values=levels, counts=counts, bandwidth=bandwidth, pairwise=pairwise, threads=threads
    )
    excess, squared = sums["excess"], sums["squared"]
    partners = n - counts if exclude_ties else n - 1.0
    pairs = (counts * partners).sum() / 2
    mean = (counts * excess).sum() / (2 * pairs)
    row_squares = (counts * (excess - mean * partners) ** 2).sum()
    term_squares = (counts * squared).sum() - 2 * pairs * mean**2

    slopes = sums["slope"].take(ranked.codes)
    gradient = np.array([(slopes * (x - x.mean())).sum() for x in covariates]) / pairs
    variance = (row_squares - term_squares) / pairs**2 + gradient @ covariance @ gradient
    if variance < 0:
        return _undefined("its variance estimate is negative, as can happen in small samples")
    return math.sqrt(variance)


def _undefined(reason: str) -> float:
    warn(f"CPE has no standard error: {reason}")
    return math.nan
