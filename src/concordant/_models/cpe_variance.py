"""Gönen and Heller's standard error."""

import math

import numpy as np

from .. import _core
from .._errors import warn
from .._types import Codes, Floats
from .cpe_interval import CoefficientNoise, typical_pairs

_MAX_SCORE = 1e150  # Squares must not overflow.


def count_levels(
    scores: Floats, copies: Floats | None, threads: int
) -> tuple[Floats, Floats, Codes]:
    """The distinct scores, ascending; how many rows have each; and each row's place among them."""
    scores = scores.copy()  # Kernels rely on their order, and the caller could rewrite them.
    codes, examples = _core.number_labels(labels=scores, threads=threads)
    return scores[examples], np.bincount(codes, copies).astype(float), codes


def cpe_std_error(
    scores: Floats,
    covariates: list[Floats],
    covariance: Floats,
    *,
    copies: Floats | None,
    exclude_ties: bool,
    pairwise: bool,
    threads: int,
) -> tuple[float, CoefficientNoise | None]:
    """From the variance of the smoothed estimate over subjects, and from the coefficients."""
    levels, counts, codes = count_levels(scores, copies, threads)
    if np.abs(levels).max() > _MAX_SCORE:
        raise ValueError(f"a standard error needs linear_predictor within ±{_MAX_SCORE:g}")
    n, deviations = counts.sum(), levels - np.average(levels, weights=counts)
    bandwidth = math.sqrt((counts * deviations**2).sum() / (n - 1)) * n ** (-1 / 3) / 2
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

    slopes = sums["slope"].take(codes) * (1 if copies is None else copies)
    centred = np.array(covariates)
    centred -= np.average(centred, axis=1, weights=copies, keepdims=True)
    gradient = np.array([(slopes * x).sum() for x in centred]) / pairs
    of_subjects = (row_squares - term_squares) / pairs**2
    variance = of_subjects + gradient @ covariance @ gradient
    if variance < 0:
        return _undefined("its variance estimate is negative, as can happen in small samples")

    one, other = typical_pairs(deviations.take(codes), centred, copies, threads)
    gaps, differences = (
        levels[codes[one]] - levels[codes[other]],
        centred[:, one] - centred[:, other],
    )
    counted = gaps != 0 if exclude_ties else np.s_[:]
    noise = CoefficientNoise(
        gaps[counted], differences.T[counted], gradient, covariance, max(of_subjects, 0)
    )
    return math.sqrt(variance), noise


def _undefined(reason: str) -> tuple[float, None]:
    warn(f"CPE has no standard error: {reason}")
    return math.nan, None
