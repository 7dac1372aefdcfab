"""The default interval of CPE.

CPE - 1/2 is the size of a fitted effect, and noise in the coefficients can only raise it. So the
interval is found for the effect's size, through the noncentrality of the Wald statistic.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._results import Interval
from .._results.intervals import normal_limit, tail_share
from .._types import Floats

_BINS = 64
# If the covariates leave more of its variance unexplained, part of the predictor was not fitted.
_MOST_UNEXPLAINED = 0.01


class FittedEffect(NamedTuple):
    wald: float
    coefficients: int
    levels: Floats
    """With `counts`, a sketch of the predictor's distribution."""
    counts: Floats
    subject_variance: float
    """That of CPE if the coefficients were known."""

    def interval(self, estimate: float, events: float, confidence_level: float) -> Interval[float]:
        tail, limit = tail_share(confidence_level), normal_limit(confidence_level)
        # Coefficients also come out too large where there are few events for each.
        low = self._scale(self.wald, 1 - tail) / (1 + (self.coefficients - 1) / (4 * events))
        # A fit that is weaker than noise alone would give is luck, and rules out no more than that.
        high = self._scale(max(self.wald, self.coefficients), tail)
        excess, fitted = estimate - 0.5, self._excess(1)
        low, middle, high = (
            excess * self._excess(scale) / fitted
            for scale in (low, self._scale(self.wald, 0.5), high)
        )
        relative_error = limit * math.sqrt(self.subject_variance) / excess
        low = middle - math.hypot(middle - low, low * relative_error)
        high = middle + math.hypot(high - middle, middle * relative_error)
        return Interval(max(0.5 + low, 0.5), min(0.5 + max(high, excess), 1.0))

    def _scale(self, wald: float, chance_below: float) -> float:
        noncentrality = _core.noncentrality(
            statistic=wald, freedom=self.coefficients, chance_below=chance_below
        )
        return math.sqrt(noncentrality / self.wald)

    def _excess(self, scale: float) -> float:
        """In proportion to CPE - 1/2, were the predictor scaled so."""
        gaps = np.abs(self.levels[:, None] - self.levels)
        return float(self.counts @ np.tanh(scale * gaps / 2) @ self.counts)


def wald_statistic(scores: Floats, centred: Floats, covariance: Floats) -> tuple[float, int] | None:
    """With its degrees of freedom. `centred` is covariates by rows, and the coefficients are those
    that give the scores, which are centred too. None if none do, or if they have no spread."""
    products = centred @ centred.T
    spreads = np.sqrt(np.diag(products))
    spreads[spreads == 0] = 1
    # In directions that are uncorrelated, with unit length over the rows, no scale matters.
    sizes, directions = np.linalg.eigh(products / np.outer(spreads, spreads))
    is_real = sizes > 1e-12 * sizes[-1]
    sizes, directions = np.sqrt(sizes[is_real]), directions[:, is_real]
    effect = directions.T @ (centred @ scores / spreads) / sizes
    if effect @ effect < (1 - _MOST_UNEXPLAINED) * (scores @ scores):
        return None
    to_effect = sizes[:, None] * directions.T * spreads
    variances, axes = np.linalg.eigh(to_effect @ covariance @ to_effect.T)
    if variances[0] <= 1e-12 * variances[-1]:
        return None
    return float(np.sum((effect @ axes) ** 2 / variances)), len(variances)


def sketch(levels: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Means and counts within bins that are narrow both in rows and in value. Levels ascend."""
    if len(levels) <= 2 * _BINS:
        return levels, counts
    shares = np.arange(_BINS) / _BINS
    by_rows = np.cumsum(counts).searchsorted(shares * counts.sum(), "right")
    by_value = levels.searchsorted(levels[0] + shares * (levels[-1] - levels[0]))
    starts = np.union1d(by_rows, by_value)
    totals = np.add.reduceat(counts, starts)
    return np.add.reduceat(levels * counts, starts) / totals, totals
