"""Gönen and Heller's standard error."""

import math

import numpy as np

from .. import _core
from .._errors import warn
from .._types import Floats
from .cpe_interval import FittedEffect, sketch, wald_statistic

_MAX_SCORE = 1e150  # Squares must not overflow.


def cpe_std_error(
    scores: Floats,
    covariates: list[Floats],
    covariance: Floats,
    *,
    exclude_ties: bool,
    pairwise: bool,
    threads: int,
) -> tuple[float, FittedEffect | None]:
    """From the variance of the smoothed estimate over subjects, and from the coefficients."""
    scores = scores.copy()  # The kernel relies on their order, and the caller could rewrite them.
    n = len(scores)
    if np.abs(scores).max() > _MAX_SCORE:
        raise ValueError(f"a standard error needs linear_predictor within ±{_MAX_SCORE:g}")
    codes, examples = _core.number_labels(labels=scores, threads=threads)
    levels, counts = scores[examples], np.bincount(codes).astype(float)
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

    slopes = sums["slope"].take(codes)
    centred = np.array(covariates)
    centred -= centred.mean(axis=1, keepdims=True)
    gradient = np.array([(slopes * x).sum() for x in centred]) / pairs
    of_subjects = (row_squares - term_squares) / pairs**2
    variance = of_subjects + gradient @ covariance @ gradient
    if variance < 0:
        return _undefined("its variance estimate is negative, as can happen in small samples")
    if (wald := wald_statistic(scores, centred, covariance)) is None:
        return math.sqrt(variance), None
    return math.sqrt(variance), FittedEffect(*wald, *sketch(levels, counts), max(of_subjects, 0))


def _undefined(reason: str) -> tuple[float, None]:
    warn(f"CPE has no standard error: {reason}")
    return math.nan, None
