"""From the core's sums for parts of the pairs to their estimates."""

from typing import Any

import numpy as np

from .. import _core
from .._inference import Support, effective_count
from .._inference.small_strata import CORRELATION_IN_C, typically_counted_twice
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


def errors_of(sums: Sums, rule: PairRule, strata: int | None = None) -> tuple[Floats, Support]:
    """`strata` are the sets within which the pairs form, if those are not the sample's own."""
    sample = rule.study.sample
    events = effective_count(sums["weight"], sums["squared_weight"])
    std_error, support = pair_spread(sums, sample, events)
    if strata is None:
        strata = len(sample.starts) if sample.enclosed is None else 1
    units = effective_count(sums["shares"], sums["squared_shares"])
    support = in_small_strata(support, rule, sums["comparable"], units, strata)
    return np.where(sums["comparable"] > 0, std_error, np.nan), support


def in_small_strata(
    support: Support, rule: PairRule, pairs: Any, effective_rows: Any, strata: int
) -> Support:
    if strata == 1:
        return support
    of_pairs = rule.typical_pair_weight * _reciprocal(pairs)
    twice = typically_counted_twice(
        of_pairs, 4 * _reciprocal(effective_rows), strata, CORRELATION_IN_C
    )
    return support._replace(counted_twice=twice)


def _reciprocal(values: Any) -> Any:
    return 1 / np.where(values > 0, values, np.inf)


def places_of(sample: Sample, score: Array, sign: int) -> Array:
    """Where each position stands in its stratum's order of risk."""
    return _core.find_places(
        sample=sample, score=score, high_is_risk=sign > 0, threads=sample.threads
    )
