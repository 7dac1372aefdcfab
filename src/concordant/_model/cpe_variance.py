"""Gönen and Heller's standard error."""

import math
import warnings

import numpy as np

from .. import _core
from .._timeline import Timeline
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
    timeline = Timeline.of_scores(scores, threads)
    starts = np.flatnonzero(timeline.is_new_value)
    bandwidth = scores.std(ddof=1) * n ** (-1 / 3) / 2
    if len(starts) == 1 or bandwidth == 0:
        return _undefined("linear_predictor is constant")

    levels, counts = scores[timeline.order[starts]], np.diff(starts, append=n).astype(float)
    sums = _core.cpe_smoothed_sums(levels, counts, bandwidth, pairwise, threads)
    excess, squared, slope = sums.reshape(-1, 3).T
    partners = n - counts if exclude_ties else n - 1.0
    pairs = (counts * partners).sum() / 2
    mean = (counts * excess).sum() / (2 * pairs)
    row_squares = (counts * (excess - mean * partners) ** 2).sum()
    term_squares = (counts * squared).sum() - 2 * pairs * mean**2

    slopes = np.empty(n)
    slopes[timeline.order] = timeline.per_position(slope)
    gradient = np.array([(slopes * (x - x.mean())).sum() for x in covariates]) / pairs
    variance = (row_squares - term_squares) / pairs**2 + gradient @ covariance @ gradient
    if variance < 0:
        return _undefined("its variance estimate is negative, as can happen in small samples")
    return math.sqrt(variance)


def _undefined(reason: str) -> float:
    warnings.warn(f"CPE has no standard error: {reason}", RuntimeWarning, stacklevel=4)
    return math.nan
