"""Confidence intervals. Their rules are in cpp/inference."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Generic, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from .. import _core
from .._core import IntervalRule
from .._types import Array, Floats, Value
from .plain import Record

_Ends = TypeVar("_Ends")

Method = Literal["adjusted", "normal", "percentile"]
Numbers: TypeAlias = Value
"""A float where one number was asked for, and an array where several were."""


@dataclass(frozen=True)
class Interval(Record, Generic[_Ends]):
    """The ends of a confidence interval. It has `low` and `high`, and unpacks in that order."""

    low: _Ends
    high: _Ends

    def __iter__(self) -> Iterator[_Ends]:
        return iter((self.low, self.high))


def tail_share(confidence_level: float) -> float:
    if not 0 < confidence_level < 1:
        raise ValueError(
            f"confidence_level must lie between 0 and 1, such as 0.95; got {confidence_level!r}"
        )
    return (1 - confidence_level) / 2


def normal_limit(confidence_level: float) -> float:
    return -NormalDist().inv_cdf(tail_share(confidence_level))


class SpecialInterval(Protocol):
    """For a statistic whose standard error alone cannot give its interval."""

    def ends(self, records: Array, level: float, method: Method) -> Interval[Numbers] | None:
        """None leaves that method to the standard error."""

    def in_strata(self, strata: int | slice) -> "SpecialInterval": ...


class IntervalSpec(NamedTuple):
    """A kind of statistic: the rule for its interval, and the values it can take."""

    rule: IntervalRule
    least: float = -math.inf
    most: float = math.inf
    name: str = ""
    of_pairs: bool = False
    is_raised_by_noise: bool = False
    special: SpecialInterval | None = None
    bias: float | None = 0
    """Of a small study with rare events, as a multiple of its variance. None if it is unknown."""

    def of_differences(self, name: str) -> "IntervalSpec":
        reach = self.most - self.least
        return self._replace(
            rule=IntervalRule.DIFFERENCE, least=-reach, most=reach, name=name, special=None, bias=0
        )

    def clipped(self, ends: Interval[Numbers]) -> Interval[Numbers]:
        return as_interval(*(np.clip(end, self.least, self.most) for end in ends))

    def interval(
        self, records: Array, confidence_level: float, method: Method = "adjusted"
    ) -> Interval[Numbers]:
        if self.special is not None and (
            ends := self.special.ends(records, confidence_level, method)
        ):
            return self.clipped(ends)
        rule = self.rule if method == "adjusted" else IntervalRule.NORMAL
        tails, limit = 2 * tail_share(confidence_level), normal_limit(confidence_level)
        return Interval(*_core.intervals(records, rule, self.least, self.most, tails, limit))


RANKING = IntervalSpec(IntervalRule.RANKING, 0, 1, of_pairs=True)
AREA = RANKING._replace(name="AUC")
PROPORTION = IntervalSpec(IntervalRule.PROPORTION, 0, 1)
MEAN_LOSS = PROPORTION._replace(name="Brier score")
RATIO = IntervalSpec(IntervalRule.RATIO, least=0)
OBSERVED_OVER_EXPECTED = RATIO._replace(name="Observed / expected")
SKILL = IntervalSpec(IntervalRule.SKILL, most=1, name="Scaled Brier score", bias=None)
UNBOUNDED = IntervalSpec(IntervalRule.UNBOUNDED)
DISTANCE = IntervalSpec(IntervalRule.UNBOUNDED, 0, 1, is_raised_by_noise=True)


def student_limit(confidence_level: float, freedom: Numbers) -> Floats:
    tails = 2 * tail_share(confidence_level)
    return _core.student_limit(tails, freedom, normal_limit(confidence_level))


def two_sided_pvalue(estimate: Numbers, error: Numbers, freedom: Numbers) -> Numbers:
    """One minus the level at which estimate ± t errors just reaches 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(estimate == 0, 0 * error, np.divide(estimate, error))
    return _core.student_two_tails(ratio, freedom)


def percentile(replicates: Floats | None, confidence_level: float) -> Interval[Numbers]:
    if replicates is None:
        raise ValueError('method="percentile" needs a bootstrap: pass n_resamples= to the call')
    tail = tail_share(confidence_level)
    undefined = np.isnan(replicates).all(axis=0)
    ends = np.nanquantile(np.where(undefined, 0, replicates), [tail, 1 - tail], axis=0)
    return as_interval(*np.where(undefined, np.nan, ends))


def as_interval(low: Numbers, high: Numbers) -> Interval[Numbers]:
    return Interval(low, high) if np.ndim(low) else Interval(float(low), float(high))


def on_log_scale(
    estimate: Numbers, error_of_log: Numbers, confidence_level: float
) -> Interval[Numbers]:
    """For a curve of probabilities, as R's survfit gives it."""
    with np.errstate(over="ignore"):
        factor = np.exp(normal_limit(confidence_level) * error_of_log)
    return as_interval(estimate / factor, np.minimum(estimate * factor, 1))


def of_risk(
    risk: Numbers, trials_below: Numbers, trials_above: Numbers, confidence_level: float
) -> tuple[Numbers, Numbers]:
    """Wilson's interval, with each end resting on its own effective number of trials."""
    limit = normal_limit(confidence_level)
    low = _core.wilson_low(risk, trials_below, limit)
    return low, 1 - _core.wilson_low(1 - risk, trials_above, limit)
