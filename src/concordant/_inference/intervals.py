"""Every confidence interval and p-value. docs/methods.md gives the reasons for each rule.

A rule takes estimates, their standard errors and their support, as numbers or arrays.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from .. import _core
from .._results import Result
from .._types import Floats

_Value = TypeVar("_Value", float, Floats)

Method = Literal["adjusted", "normal", "percentile"]
CurveMethod = Literal["adjusted", "normal"]

# A ranking statistic's variance is pooled with the usual one, which counts as this many events.
_PRIOR_EVENTS = 8
# With fewer events than this, independent rows get Student's t for their p-value too.
_FEW_EVENTS = 8
_UNSEEN_LOSS = 0.25
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Interval(Result, Generic[_Value]):
    """The ends of a confidence interval. It unpacks as `low, high`."""

    low: _Value
    high: _Value

    def __iter__(self) -> Iterator[_Value]:
        return iter((self.low, self.high))


class Support(NamedTuple):
    """What a standard error rests on. The counts are effective ones, and need not be whole."""

    events: Any = math.inf
    clusters: Any = math.inf
    unaccounted: Any = 0.0
    """Under a model of censoring, the share of rows that the observed ones do not stand for."""
    rows: Any = math.inf
    heaviest: Any = 0.0
    """The share of all rows that one case or one control stands for, whichever is more."""
    counted_twice: Any = 0.0
    """The share of the variance that is too much, as small_strata.py explains."""

    @property
    def units(self) -> Any:
        return np.minimum(self.events, self.clusters)

    def pick(self, index: Any) -> "Support":
        return Support(*(each[index] if np.ndim(each) else each for each in self))

    @property
    def inflation(self) -> Any:
        """K / (K - 1) for K clusters, whose variance is taken about their own mean."""
        return 1 / np.maximum(1 - 1 / np.maximum(self.clusters, 1), _ROUNDING)


Rule = Callable[[Any, Any, Support, float], tuple[Any, Any]]


def tail_share(confidence_level: float) -> float:
    if not 0 < confidence_level < 1:
        raise ValueError(
            f"confidence_level must lie between 0 and 1, such as 0.95; got {confidence_level!r}"
        )
    return (1 - confidence_level) / 2


def normal_limit(confidence_level: float) -> float:
    return -NormalDist().inv_cdf(tail_share(confidence_level))


def student_limit(confidence_level: float, freedom: Any) -> Any:
    """Infinite without any freedom. Few values are distinct, once rounded, among many strata."""
    rounded = np.where(freedom < 100, np.round(freedom, 1), np.round(freedom))
    distinct, place = np.unique(rounded, return_inverse=True)
    usable = distinct >= 0.5
    limits = np.full(len(distinct), np.inf)
    limits[usable] = _core.student_limit(
        tails=2 * tail_share(confidence_level),
        freedom=distinct[usable],
        normal=normal_limit(confidence_level),
    )
    return limits[place].reshape(np.shape(freedom))


def normal(estimate: Any, std_error: Any, _: Support, confidence_level: float) -> tuple[Any, Any]:
    half = normal_limit(confidence_level) * std_error
    return estimate - half, estimate + half


def of_ranking(
    estimate: Any, std_error: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    """For C and AUC."""
    share = np.clip(estimate, 0, 1)
    variance, freedom = _variance_of_ranking(share, std_error, support)
    return _on_logit_scale(share, variance, freedom, support, confidence_level)


def _variance_of_ranking(share: Any, std_error: Any, support: Support) -> tuple[Any, Any]:
    """With its degrees of freedom. Few events seldom include one that the model ranks badly, and
    then their own variance is too small; pooling it with the usual one makes up for that."""
    events = np.maximum(support.events, 1)
    usual = 2 / 3 * (share * (1 - share)) ** 1.5 / events
    own = np.square(std_error) * (1 - support.counted_twice)
    pooled = (own + _PRIOR_EVENTS * usual / events) / (1 + (_PRIOR_EVENTS - 1) / events)
    # The usual variance is that of independent rows, so it must not pull that of clusters down.
    variance = np.where(np.isfinite(support.clusters), np.maximum(pooled, own), pooled)
    return variance, np.where(events < 1.5, 0, events - 1 + _PRIOR_EVENTS)


def pvalue_of_ranking(estimate: Any, std_error: Any, support: Support) -> Any:
    """Against one half: the level at which the interval of `of_ranking` just reaches it."""
    variance, freedom = _variance_of_ranking(estimate, std_error, support)
    freedom, spread = np.minimum(freedom, support.clusters - 1), estimate * (1 - estimate)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.log(estimate / (1 - estimate)) * spread / np.sqrt(variance * support.inflation)
    shows_no_spread = spread < _ROUNDING
    ratio = np.where(shows_no_spread, np.sqrt(np.maximum(support.units, 0)), ratio)
    is_free = freedom >= 0.5
    pvalue = _core.student_two_tails(
        t=np.where(is_free, ratio, 0), freedom=np.where(is_free & ~shows_no_spread, freedom, np.inf)
    )
    return np.where(np.isnan(estimate + std_error), np.nan, pvalue)


def of_proportion(
    estimate: Any, std_error: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    share = np.clip(estimate, 0, 1)
    variance = np.square(std_error)
    return _on_logit_scale(share, variance, support.events - 1, support, confidence_level)


def of_mean_loss(
    estimate: Any, std_error: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    """For the Brier score. However few events were seen, a few more might have been; and a few
    controls that stand for many seldom include one with a large loss."""
    share, by_rows = np.clip(estimate, 0, 1), support._replace(events=support.rows)
    freedom = support.events - 1 + _PRIOR_EVENTS
    variance = np.square(std_error) + np.square(_UNSEEN_LOSS * support.heaviest)
    low, high = _on_logit_scale(share, variance, freedom, by_rows, confidence_level)
    unseen = _unseen_share(Support(support.rows), confidence_level)
    return low, np.maximum(high, share + (1 - share) * unseen)


def of_unbounded(
    estimate: Any, std_error: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    limit = student_limit(confidence_level, support.units - 1)
    half = limit * std_error * np.sqrt(support.inflation)
    return _unless_unknown(estimate - half, estimate + half, limit, estimate + std_error)


def of_ratio(
    estimate: Any, std_error: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    """On the log scale."""
    relative = np.where(std_error == 0, 0, np.divide(std_error, estimate))
    low, high = of_unbounded(0, relative, support, confidence_level)
    return estimate * np.exp(low), np.where(np.isinf(high), high, estimate * np.exp(high))


def of_observed_over_expected(
    estimate: Any, std_error: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    """Where few are left, part of what one of them stands for may have been missed as events. Here
    `heaviest` is that as a share of the cases."""
    return of_ratio(
        estimate, np.hypot(std_error, estimate * support.heaviest / 4), support, confidence_level
    )


def of_skill(
    estimate: Any, std_error: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    """For one minus a ratio."""
    low, high = of_ratio(1 - estimate, std_error, support, confidence_level)
    return 1 - high, 1 - low


def _on_logit_scale(
    share: Any, variance: Any, freedom: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    limit = student_limit(confidence_level, np.minimum(freedom, support.clusters - 1))
    spread = share * (1 - share)
    # A sample that happens to lack the rare rows of great weight shows too little spread. Those
    # rows are the most extreme, so they would have moved the estimate towards its nearer end.
    variance = variance + np.square(support.unaccounted * np.minimum(share, 1 - share))
    odds_ratio = np.exp(limit * np.sqrt(variance * support.inflation) / spread)
    low = share / (share + (1 - share) * odds_ratio)
    high = share / (share + (1 - share) / odds_ratio)

    shows_no_spread = (spread < _ROUNDING) | (variance == 0)
    unseen = _unseen_share(support, confidence_level)
    low = np.where(shows_no_spread, share * (1 - unseen), low)
    high = np.where(shows_no_spread, share + (1 - share) * unseen, high)
    return _unless_unknown(low, high, limit, share + variance)


def of_difference(
    estimate: Any, std_error: Any, support: Support, confidence_level: float
) -> tuple[Any, Any]:
    limit = student_limit(confidence_level, support.units - 1)
    error = _error_of_difference(estimate, std_error, support)
    half = np.where(error == 0, _unseen_share(support, confidence_level), limit * error)
    return _unless_unknown(estimate - half, estimate + half, limit, estimate + std_error)


def _error_of_difference(estimate: Any, std_error: Any, support: Support) -> Any:
    """If all events favour one model alike they show no spread, yet prove no more than a sign test
    of as many events would."""
    least = np.abs(estimate) / np.sqrt(np.maximum(support.units - 1, _ROUNDING))
    error = std_error * np.sqrt(support.inflation * (1 - support.counted_twice))
    return np.maximum(error, np.where(np.isinf(support.clusters) | (error == 0), least, 0))


def pvalue_of_difference(estimate: Any, std_error: Any, support: Support) -> Any:
    """Two-sided. For independent rows with more than a few events it is R's normal test."""
    freedom = support.units - 1
    is_normal = np.isinf(support.clusters) & (np.round(support.events) >= _FEW_EVENTS)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.divide(estimate, _error_of_difference(estimate, std_error, support))
    ratio = np.where((estimate == 0) | (freedom < 0.5), 0, ratio)
    pvalue = _core.student_two_tails(
        t=ratio, freedom=np.where(is_normal | (freedom < 0.5), np.inf, freedom)
    )
    return np.where(np.isnan(estimate + std_error), np.nan, pvalue)


def normal_pvalue(estimate: Any, std_error: Any) -> Any:
    return pvalue_of_difference(estimate, std_error, Support())


def _unseen_share(support: Support, confidence_level: float) -> Any:
    """Wilson's bound on the share of events that are unlike all those seen."""
    squared = normal_limit(confidence_level) ** 2
    return squared / (support.units + squared)


def _unless_unknown(low: Any, high: Any, limit: Any, inputs: Any) -> tuple[Any, Any]:
    """Unbounded where there is no freedom, and NaN where the inputs are."""
    ends = np.where(np.isinf(limit), -np.inf, low), np.where(np.isinf(limit), np.inf, high)
    low, high = (np.where(np.isnan(inputs), np.nan, end) for end in ends)
    return low, high


class Scale(NamedTuple):
    """A kind of statistic: the rule for its interval, and the values it can take."""

    rule: Rule
    least: float = -math.inf
    most: float = math.inf

    def of_differences(self) -> "Scale":
        return Scale(of_difference, self.least - self.most, self.most - self.least)

    def interval(
        self, estimate: Any, std_error: Any, support: Support, confidence_level: float
    ) -> Interval[Any]:
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            ends = self.rule(estimate, std_error, support, confidence_level)
        return as_interval(*np.clip(ends, self.least, self.most))


RANKING = Scale(of_ranking, 0, 1)
PROPORTION = Scale(of_proportion, 0, 1)
MEAN_LOSS = Scale(of_mean_loss, 0, 1)
RATIO = Scale(of_observed_over_expected, least=0)
SKILL = Scale(of_skill, most=1)
UNBOUNDED = Scale(of_unbounded)


def percentile(replicates: Floats | None, confidence_level: float) -> tuple[Any, Any]:
    if replicates is None:
        raise ValueError('method="percentile" needs a bootstrap: pass n_resamples= to the call')
    tail = tail_share(confidence_level)
    undefined = np.isnan(replicates).all(axis=0)
    ends = np.nanquantile(np.where(undefined, 0, replicates), [tail, 1 - tail], axis=0)
    low, high = np.where(undefined, np.nan, ends)
    return low, high


def as_interval(low: Any, high: Any) -> Interval[Any]:
    return Interval(low, high) if np.ndim(low) else Interval(float(low), float(high))


def on_log_scale(estimate: Any, error_of_log: Any, confidence_level: float) -> Interval[Any]:
    """For a curve of probabilities, as R's survfit gives it."""
    with np.errstate(over="ignore"):
        factor = np.exp(normal_limit(confidence_level) * error_of_log)
    return as_interval(estimate / factor, np.minimum(estimate * factor, 1))


def of_risk(
    risk: Any, trials_below: Any, trials_above: Any, confidence_level: float
) -> tuple[Any, Any]:
    """Wilson's interval, with each end resting on its own effective number of trials."""
    limit = normal_limit(confidence_level)
    return _wilson_low(risk, trials_below, limit), 1 - _wilson_low(1 - risk, trials_above, limit)


def _wilson_low(share: Any, trials: Any, limit: float) -> Any:
    # After one or two events Wilson's bound is too high, and this brings it down to Poisson's.
    seen = share * trials
    seen = np.maximum(seen - (1 - share) / (2 * np.maximum(seen, 1)), 0)
    unseen_share = 1 - seen / np.maximum(trials, _ROUNDING)
    low = seen + limit**2 / 2 - limit * np.sqrt(seen * unseen_share + limit**2 / 4)
    return np.where(seen > 0, low / (trials + limit**2), 0 * share)
