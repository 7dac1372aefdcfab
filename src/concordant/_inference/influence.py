"""Reads the core's sums of influence."""

from typing import Any, NamedTuple

import numpy as np

from .._sample import Sample
from .._types import Array
from .intervals import Support


class InfluenceRequest(NamedTuple):
    """What to return besides variances."""

    by_unit: bool = False
    """By cluster, or by row in the sample's own order: for covariances between models."""
    by_row: bool = False


def effective_count(total: Any, total_of_squares: Any) -> Any:
    """How many equal weights would be as informative as these (Kish's formula)."""
    return total * total / (total_of_squares + (total_of_squares <= 0))


def spread_of(sums: Array, sample: Sample, events: Any = None) -> tuple[Any, Support]:
    """Standard errors, and what they rest on: `events`, or else the units behind the denominator.

    Influences sum to zero, so a single unit shows no spread, and its standard error is NaN.
    """
    units = effective_count(sums["shares"], sums["squared_shares"])
    std_error = np.where(units > 0, np.sqrt(sums["variance"]), np.nan)
    support = Support(units if events is None else events)
    if sample.n_clusters is None:
        return std_error, support
    return np.where(units > 1 + 1e-9, std_error, np.nan), support._replace(clusters=units)
