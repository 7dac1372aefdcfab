"""From the core's sums for parts of the pairs to their estimates."""

from typing import Any

import numpy as np

from .. import _core
from .._inference import Support, effective_count
from .._metrics.pair_rule import PairRule
from .._metrics.pair_scoring import pair_spread
from .._sample import Sample
from .._types import Array, Floats

Sums = Any  # A record array, or a dict of arrays.


def estimates_of(sums: Sums) -> Floats:
    pairs = np.where(sums["comparable"] > 0, sums["comparable"], np.nan)
    return np.asarray(np.clip((1 + sums["net"] / pairs) / 2, 0, 1))


def in_users_weights(pairs: Floats, rule: PairRule) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(np.ldexp(pairs, rule.exponent)) if rule.exponent else pairs


def errors_of(sums: Sums, sample: Sample) -> tuple[Floats, Support]:
    events = effective_count(sums["weight"], sums["squared_weight"])
    std_error, support = pair_spread(sums, sample, events)
    return np.where(sums["comparable"] > 0, std_error, np.nan), support


def places_of(sample: Sample, score: Array, sign: int) -> Array:
    """Where each position stands in its stratum's order of risk."""
    return _core.find_places(
        sample=sample, score=score, high_is_risk=sign > 0, threads=sample.threads
    )
