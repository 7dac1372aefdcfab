"""From the core's sums for parts of the pairs to their estimates."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._inference import Support, effective_count
from .._metrics.pair_rule import PairRule
from .._metrics.pair_scoring import pair_spread
from .._types import Floats

Sums = Any  # A record array, or a dict of arrays.


def estimates_of(sums: Sums) -> Floats:
    pairs = np.where(sums["comparable"] > 0, sums["comparable"], np.nan)
    return np.asarray(np.clip((1 + sums["net"] / pairs) / 2, 0, 1))


def pairs_of(sums: Sums, rule: PairRule) -> Floats:
    """The comparable ones, in the user's weights."""
    with np.errstate(over="ignore"):
        return np.asarray(np.ldexp(sums["comparable"], rule.exponent or 0))


def errors_of(
    sums: Sums, events: Mapping[str, Any] | Sums, rule: PairRule
) -> tuple[Floats, Support]:
    """`events` has the sums of their weights, and of those squared."""
    count = effective_count(events["weight"], events["squared_weight"])
    std_error, support = pair_spread(sums, rule.study.sample, count)
    return np.where(sums["comparable"] > 0, std_error, np.nan), support
