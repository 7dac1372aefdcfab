"""Gönen and Heller's concordance probability estimate."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from . import _core
from ._errors import NoComparablePairsError
from ._input import choice, finite_numbers, read_rows
from ._input.numbers import exceeds_floats, ordered
from ._results import Estimate, describe_size
from ._types import Array, Column, Floats, NanPolicy
from ._workers import thread_count

Ties = Literal["include", "exclude"]

# Past this gap a pair's term is 1 to double precision.
_CERTAIN_GAP = 64


@dataclass(frozen=True, repr=False, kw_only=True)
class CPEResult(Estimate):
    """A concordance probability estimate.

    Attributes:
        estimate: Between 0.5 and 1.
        std_error: None unless the covariates and their covariance were given.
        ties: Whether pairs with equal predictors were included.
        n: Rows used.
        n_dropped: Rows left out for missing values.
    """

    ties: Ties
    n: int
    n_dropped: int = 0

    _possible: ClassVar[tuple[float, float]] = (0.5, 1.0)

    def __repr__(self) -> str:
        return f"CPE {self._headline()}\n{describe_size(self.n, self.n_dropped)}; ties {self.ties}d"


def cpe(
    linear_predictor: Column,
    *,
    ties: Ties = "include",
    method: Literal["auto", "pairwise"] = "auto",
    data: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> CPEResult:
    """The concordance that a Cox model implies, free of censoring (Gönen and Heller, 2005).

    It is the mean over pairs of 1 / (1 + exp(-|gap|)), the gap being between the two linear
    predictors. No outcome enters, so it is only as true as the model.

    Args:
        linear_predictor: Finite log hazard ratios, not hazard ratios.
        ties: "include" scores a pair with equal predictors 1/2; "exclude" leaves it out.
        method: "auto" takes O(n log n) and is within 1e-12 of the exact sum; "pairwise" adds
            the n^2 / 2 terms one by one.
    """
    choice(ties, "ties", ("include", "exclude"))
    choice(method, "method", ("auto", "pairwise"))
    rows = read_rows({"linear_predictor": linear_predictor}, data, nan_policy)
    scores = _with_exact_gaps(ordered(rows.columns["linear_predictor"], "linear_predictor"))
    if method == "pairwise":
        sums = _core.cpe_pairwise(scores, thread_count(workers, rows.n**2 // 8))
    else:
        sums = _core.cpe_join(_core.cpe_run(scores, thread_count(workers, rows.n)))
    estimate = mean_over_pairs(*sums, rows.n, ties)
    return CPEResult(estimate, None, ties=ties, n=rows.n, n_dropped=rows.n_dropped)


def mean_over_pairs(untied_sum: float, untied_pairs: float, n: int, ties: Ties) -> float:
    pairs = n * (n - 1) // 2 if ties == "include" else untied_pairs
    if pairs == 0:
        cause = "a pair needs two rows" if n < 2 else 'all predictors are equal and ties="exclude"'
        raise NoComparablePairsError(f"no pairs for CPE: {cause}")
    return min(max(0.5 + (untied_sum - untied_pairs / 2) / pairs, 0.5), 1.0)


def _with_exact_gaps(values: Array) -> Floats:
    """Floats that give the same pair terms as the values, even if those are huge integers."""
    floats = finite_numbers(values, "linear_predictor")
    if not exceeds_floats(values):
        return floats
    levels, level_of_row = np.unique(values, return_inverse=True)
    gaps = np.minimum(np.diff(levels.astype(object)), _CERTAIN_GAP).astype(float)
    return np.concatenate([[0.0], np.cumsum(gaps)])[level_of_row]
