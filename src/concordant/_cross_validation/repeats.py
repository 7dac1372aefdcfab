"""The mean of a cross-validation's repeats, with Nadeau and Bengio's (2003) variance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._results import Comparison, Estimate, Interval, Method, Numbers, RawEstimates, SampleInfo
from .._results.intervals import as_interval
from .._results.raw import SIZES, Covariance, with_values
from .._types import Array, Floats


def variance_factor(folds: int, repeats: int) -> float:
    """The models of different folds share most of their rows, so repeats help only so much."""
    return 1 / repeats + folds / (folds - 1)


def _mean(values: Sequence[Array]) -> Floats:
    """Over the repeats that have a value."""
    stacked = np.array(values, float)
    is_known = ~np.isnan(stacked)
    count = is_known.sum(axis=0)
    return np.asarray(stacked.sum(axis=0, where=is_known) / np.where(count > 0, count, np.nan))


class _Widened(NamedTuple):
    """For a measure whose interval does not follow from its standard error."""

    repeats: Sequence[RawEstimates]
    factor: float

    def ends(self, records: Array, level: float, method: Method) -> Interval[Numbers] | None:
        if method != "adjusted":
            return None
        low, high = _mean([np.array(tuple(each.interval(level))) for each in self.repeats])
        centre = np.clip(records["estimate"], low, high)
        return as_interval(*(centre + self.factor**0.5 * (end - centre) for end in (low, high)))

    def in_strata(self, strata: int | slice) -> "_Widened":
        raise NotImplementedError("a cross-validation has no results by stratum")


def mean_estimates(repeats: Sequence[RawEstimates], factor: float) -> RawEstimates:
    first, records = repeats[0], [each.overall for each in repeats]
    estimate = _mean([each["estimate"] for each in records])
    variance = factor * _mean([each["std_error"] ** 2 for each in records])
    mean = with_values(first.overall, estimate, np.sqrt(variance))
    for name in SIZES:
        mean[name] = _mean([each[name] for each in records])
    replicates = None
    if first.replicates is not None:
        gaps = np.concatenate([each.replicates - each.overall["estimate"] for each in repeats])
        replicates = estimate + factor**0.5 * gaps
    scale = first.scale._replace(special=first.scale.special and _Widened(repeats, factor))
    return first._replace(
        overall=mean, strata=None, scale=scale, replicates=replicates, covariance=None
    )


def mean_comparison(
    repeats: Sequence[Comparison[Estimate]], factor: float, info: SampleInfo, title: str
) -> Comparison[Estimate]:
    estimates = {}
    for model, first in repeats[0].estimates.items():
        raw = mean_estimates([each[model]._raw for each in repeats], factor)
        estimates[model] = Estimate._of(info, raw.named(first._name), first._at)
    covariance = None
    if known := [each._covariance for each in repeats if each._covariance is not None]:
        covariance = Covariance(
            factor * _mean([each.matrix for each in known]),
            factor * _mean([each.of_difference for each in known]),
        )
    return Comparison(info, estimates, covariance, f"{title}, {info.describe()}")
