"""The default interval of CPE, by the directional delta method (Fang and Santos, 2019).

CPE has a kink wherever two subjects truly tie, so noise in the coefficients can only raise it
there. The interval comes from the errors that draws of that noise would cause in some pairs.
"""

import functools
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .. import _core
from .._results import Interval, Method
from .._results.intervals import as_interval, tail_share
from .._types import Array, Floats

_PAIRS = 1500
_DRAWS = 600
# A pair counts as tied up to the first of these standard errors of its gap, and less so up to the
# second.
_TIED_WITHIN = 2, 3
_ROUNDING = 1e-9


class CoefficientNoise(NamedTuple):
    """What the interval needs of a fitted model, without its rows."""

    gaps: Floats
    """Between the linear predictors of some pairs."""
    differences: Floats
    """Between the same pairs' covariates: pairs by covariates."""
    gradient: Floats
    """Of CPE, by the coefficients."""
    covariance: Floats
    subject_variance: float
    """The variance of CPE if the coefficients were known."""

    def ends(self, records: Array, level: float, method: Method) -> Interval[float] | None:
        if method != "adjusted":
            return None
        of_pairs, of_cpe = self._loadings()
        draws = _normal_draws(len(of_cpe) + 1)
        errors = of_cpe @ draws[1:] + self.subject_variance**0.5 * draws[0]

        # A pair that truly ties gains from any noise, in place of following its slope.
        distances = np.abs(self.gaps) / np.maximum(np.linalg.norm(of_pairs, axis=1), 1e-100)
        tied = np.interp(distances, _TIED_WITHIN, (1, 0))
        gaps, moves = self.gaps[tied > 0, None], of_pairs[tied > 0] @ draws[1:]
        slopes = np.sign(gaps) * (1 - np.tanh(gaps / 2) ** 2) / 4
        gains = tied[tied > 0] @ (np.tanh(np.abs(moves) / 2) / 2 - slopes * moves)
        with_ties = errors + gains / max(len(self.gaps), 1)

        estimate, tail = float(records["estimate"]), tail_share(level)
        low = estimate - max(np.quantile(with_ties, 1 - tail, method="hazen"), 0)
        high = estimate - min(np.quantile(errors, tail, method="hazen"), 0)
        return as_interval(max(low, 0.5), min(high, 1))

    def _loadings(self) -> tuple[Floats, Floats]:
        """How independent standard normals move the pairs' gaps, and CPE. They are the principal
        components of those moves, which are the same however the model is written."""
        spreads = np.sqrt(np.diag(self.covariance))
        units = np.where(spreads > 0, spreads, 1)
        variances, axes = np.linalg.eigh(self.covariance / np.outer(units, units))
        root = units[:, None] * axes * np.sqrt(np.maximum(variances, 0))
        moves = np.vstack([self.differences, self.gradient]) @ root
        directions, sizes, _ = np.linalg.svd(moves, full_matrices=False)
        loadings = directions * sizes * np.copysign(1, np.sin(np.arange(len(moves))) @ directions)
        return loadings[:-1], loadings[-1]

    def in_strata(self, strata: int | slice) -> "CoefficientNoise":
        raise NotImplementedError("CPE has no strata")


def typical_pairs(
    scores: Floats, covariates: Floats, copies: Floats | None, threads: int
) -> tuple[Array, Array]:
    """The two rows of each pair, which follow from the data in any order of the rows. The scores
    and the covariates (by rows) are centred."""
    # Among equal scores, rows go by a mixture of their covariates.
    keys, size = scores.copy(), np.abs(scores).max()
    for number, column in enumerate(covariates, 2):
        keys += column * (_ROUNDING * size * np.log(number) / (np.abs(column).max() or 1))
    codes, examples = _core.number_labels(labels=keys, threads=threads)
    rows_up_to = np.bincount(codes, copies).cumsum()
    places = (np.arange(2 * _PAIRS) + 0.5) / (2 * _PAIRS) * rows_up_to[-1]
    rows = examples[rows_up_to.searchsorted(places)][_shuffles(2 * _PAIRS, 1)[0]]
    return rows[:_PAIRS], rows[_PAIRS:]


@functools.lru_cache(maxsize=8)
def _shuffles(size: int, count: int) -> Array:
    """NumPy's legacy generator gives the same numbers in every version."""
    return np.random.RandomState(0).rand(count, size).argsort(axis=1)


def _normal_draws(count: int) -> Floats:
    """Variables by draws. Each variable takes evenly spaced quantiles, in an order of its own."""
    quantiles = np.array([NormalDist().inv_cdf((k + 0.5) / _DRAWS) for k in range(_DRAWS)])
    return np.asarray(quantiles[_shuffles(_DRAWS, count)])
