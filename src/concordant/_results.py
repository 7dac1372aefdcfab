"""What every result has in common."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar, Generic, TypeVar

import numpy as np

from ._types import Array, Floats

_Value = TypeVar("_Value", float, Floats)
_Array = TypeVar("_Array", bound=Array)


@dataclass(frozen=True)
class Interval(Generic[_Value]):
    """The ends of a confidence interval."""

    low: _Value
    high: _Value


def tail_share(confidence_level: float) -> float:
    if not 0 < confidence_level < 1:
        raise ValueError(
            f"confidence_level must lie between 0 and 1, such as 0.95; got {confidence_level!r}"
        )
    return (1 - confidence_level) / 2


def margin(std_error: _Value | None, confidence_level: float) -> _Value:
    """Half the width of a normal interval."""
    if std_error is None:
        raise ValueError(
            "an interval needs a standard error, and this result has none: pass std_error=True "
            "(for CPE, covariates= and covariance=; for a km or nne curve, n_resamples=)"
        )
    return -NormalDist().inv_cdf(tail_share(confidence_level)) * std_error


def two_sided_pvalue(estimate: float, std_error: float) -> float:
    if estimate == 0 or std_error == 0:
        return float(estimate == 0)
    return math.erfc(abs(estimate) / std_error / math.sqrt(2))


def norm(values: Floats) -> float:
    """Summed by NumPy, because a BLAS sum would depend on the number of threads."""
    return math.sqrt(np.square(values).sum())


def read_only(values: _Array) -> _Array:
    values.flags.writeable = False
    return values


def describe_size(n: int, n_dropped: int, n_events: int | None = None) -> str:
    events = "" if n_events is None else f", {n_events:,} events"
    dropped = f" ({n_dropped:,} dropped for missing values)" if n_dropped else ""
    return f"{n:,} rows{events}{dropped}"


@dataclass(frozen=True, repr=False)
class Estimate:
    """A number and its standard error, which is None if it was not computed."""

    estimate: float
    std_error: float | None

    _possible: ClassVar[tuple[float, float]] = (0.0, 1.0)

    def __float__(self) -> float:
        return self.estimate

    def __format__(self, spec: str) -> str:
        return format(self.estimate, spec) if spec else str(self)

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[float]:
        """The normal interval, cut to the values that the statistic can take."""
        half = margin(self.std_error, confidence_level)
        least, most = self._possible
        return Interval(max(self.estimate - half, least), min(self.estimate + half, most))

    def _headline(self) -> str:
        if self.std_error is None:
            return f"{self.estimate:.4f}"
        interval = self.confidence_interval()
        return (
            f"{self.estimate:.4f} (95% CI {interval.low:.4f} to {interval.high:.4f}, "
            f"standard error {self.std_error:.2g})"
        )

    def __repr__(self) -> str:
        return self._headline()
