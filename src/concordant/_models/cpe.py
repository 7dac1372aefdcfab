"""Gönen and Heller's concordance probability estimate."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import _core
from .._errors import NoComparablePairsError
from .._input import Call, choice, read_numbers, thread_count
from .._input.matrices import covariance_matrix, keyed, matrix_columns, named_columns
from .._input.numbers import exceeds_floats, ordered
from .._input.options import CpeOptions, Unpack, lists_options
from .._results import Estimate, RawEstimates, SampleInfo, new_records
from .._results.intervals import PROPORTION
from .._types import Array, Column, Columns, Floats
from .cpe_interval import CoefficientNoise
from .cpe_variance import count_levels, cpe_std_error

Summation = Literal["auto", "pairwise"]
Ties = Literal["include", "exclude"]

# Past this gap a pair's term is 1 to double precision.
_CERTAIN_GAP = 64


@dataclass(frozen=True, repr=False, eq=False)
class CPEResult(Estimate):
    """A concordance probability estimate, between 0.5 and 1. It has a standard error if the
    covariates and their covariance were given. Its default interval allows for noise in the
    coefficients, which can only raise CPE, and so with many weak covariates reaches far below it.

    Attributes:
        ties: Whether pairs with equal predictors were included.
    """

    ties: Ties

    def __repr__(self) -> str:
        return f"CPE: {self._headline()}\n{self._info.describe()}; ties {self.ties}d"


def raw_cpe(
    estimate: float, std_error: float | None = None, noise: CoefficientNoise | None = None
) -> RawEstimates:
    return RawEstimates(
        new_records(estimate, np.nan if std_error is None else std_error),
        has_errors=std_error is not None,
        scale=PROPORTION._replace(least=0.5, name="CPE", special=noise),
        for_errors="pass covariates= and covariance= to cpe",
    )


@lists_options
def cpe(
    linear_predictor: Column,
    *,
    covariates: Columns = None,
    covariance: Columns = None,
    ties: Ties = "include",
    method: Summation = "auto",
    **options: Unpack[CpeOptions],
) -> CPEResult:
    """The concordance that a Cox model implies, free of censoring (Gönen and Heller, 2005).

    It is the mean over pairs of 1 / (1 + exp(-|gap|)), the gap being between the two linear
    predictors. No outcome enters, so it is only as true as the model.

    Args:
        linear_predictor: Finite log hazard ratios, not hazard ratios.
        covariates: The model's design matrix: an array, a frame, a dict or names in `data`.
        covariance: Of the model's coefficients. With both, the result has a standard error.
        ties: "include" scores a pair with equal predictors 1/2; "exclude" leaves it out.
        method: "auto" takes O(n log n) and is within 1e-12 of the exact sum; "pairwise" adds
            the n^2 / 2 terms one by one.

    Example:
        >>> round(cc.cpe(np.log([1, 3])).estimate, 3)  # A hazard ratio of 3.
        0.75
    """
    columns = {"linear_predictor": linear_predictor, "covariates": covariates}
    call = Call(CpeOptions, options, other_columns=columns)
    return estimate_cpe(call, linear_predictor, covariates, covariance, ties, method)


def estimate_cpe(
    call: Call,
    linear_predictor: Column,
    covariates: Columns,
    covariance: Columns,
    ties: Ties,
    method: Summation,
) -> CPEResult:
    choice(ties, "ties", ("include", "exclude"))
    choice(method, "method", ("auto", "pairwise"))
    if (covariates is None) != (covariance is None):
        raise TypeError("a standard error needs both covariates= and covariance=")
    name = "linear_predictor"
    named = {} if covariates is None else matrix_columns(covariates, "covariates")
    given = keyed(named, "covariates")
    rows = read_numbers({name: linear_predictor, **given}, call)
    floats = rows.finite(name)
    scores = _with_exact_gaps(ordered(rows.columns[name], name), floats)
    pairwise = method == "pairwise"
    threads = thread_count(call.options["workers"], rows.n**2 // 8 if pairwise else rows.n)
    counts, sizes = rows.counts, rows.sizes
    distinct, copies = (
        (scores, None) if counts is None else count_levels(scores, counts, threads)[:2]
    )
    if pairwise:
        sums = _core.cpe_pairwise(scores=distinct, counts=copies, threads=threads)
    else:
        sums = _core.cpe_join(runs=_core.cpe_run(scores=distinct, counts=copies, threads=threads))
    estimate = mean_over_pairs(sums.untied_sum, sums.untied_pairs, sizes[0], ties)

    std_error, noise = None, None
    if named:
        are_named = named_columns(covariates, "covariates") is not None
        std_error, noise = cpe_std_error(
            floats,
            [rows.finite(key) for key in given],
            covariance_matrix(covariance, list(named), are_named),
            copies=counts,
            exclude_ties=ties == "exclude",
            pairwise=pairwise,
            threads=threads,
        )
    return CPEResult(SampleInfo(*sizes), raw_cpe(estimate, std_error, noise), ties)


def mean_over_pairs(untied_sum: float, untied_pairs: float, n: int, ties: Ties) -> float:
    pairs = n * (n - 1) // 2 if ties == "include" else untied_pairs
    if pairs == 0:
        cause = "a pair needs two rows" if n < 2 else 'all predictors are equal and ties="exclude"'
        raise NoComparablePairsError(f"no pairs for CPE: {cause}")
    return min(max(0.5 + (untied_sum - untied_pairs / 2) / pairs, 0.5), 1.0)


def _with_exact_gaps(values: Array, floats: Floats) -> Floats:
    """Floats that give the same pair terms as the values, even if those are huge integers."""
    if not exceeds_floats(values):
        return floats
    levels, level_of_row = np.unique(values, return_inverse=True)
    gaps = np.minimum(np.diff(levels.astype(object)), _CERTAIN_GAP).astype(float)
    return np.concatenate([[0.0], np.cumsum(gaps)])[level_of_row]
