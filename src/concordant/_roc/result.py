"""What the ROC functions return."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from .._input import on_one_axis, show_time, time_points
from .._input.numbers import negatable
from .._results import Estimate, Interval, describe_size, margin, tail_share
from .._table import Table
from .._types import Array, Floats
from .curves import Curve

_Value = TypeVar("_Value", float, Floats)


@dataclass(frozen=True, repr=False)
class BootstrapEstimate(Estimate):
    """An estimate whose interval is the percentile interval of its bootstrap `replicates`."""

    replicates: Floats = field(compare=False)

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[float]:
        tail = tail_share(confidence_level)
        return Interval(*np.quantile(self.replicates, [tail, 1 - tail]).tolist())


@dataclass(frozen=True)
class OperatingPoint(Generic[_Value]):
    """How a marker performs at a threshold, or at each of several."""

    threshold: _Value
    sensitivity: _Value
    specificity: _Value


def cuts_at(levels: Array, thresholds: Array, sign: int) -> Array:
    """How many of the ascending levels of sign * marker each threshold calls negative."""
    known, asked = on_one_axis(levels, negatable(thresholds, "thresholds"), "thresholds")
    return known.searchsorted(sign * asked, "right")


@dataclass(frozen=True, repr=False, eq=False)
class RocCurve:
    """The ROC curve for an event by one horizon.

    A subject is positive if the marker is above the threshold (with `survival=`, below it).

    Attributes:
        thresholds: Minus infinity and each distinct marker, or else the grid given; in order of
            fewer and fewer positives.
        sensitivity: At each threshold.
        specificity: At each threshold.
        auc: The area, with `.estimate`, `.std_error` and `.confidence_interval()`.
        at: The horizon.
        method: "ipcw", "km" or "nne".
        n: Rows used.
        n_dropped: Rows left out for missing values.
    """

    thresholds: Array
    sensitivity: Floats
    specificity: Floats
    auc: Estimate
    at: Any
    method: str
    n: int
    n_dropped: int
    _levels: Array
    _sign: int
    _curve: Curve

    def at_threshold(self, z: Any) -> OperatingPoint[Any]:
        """Sensitivity and specificity at any threshold, or at an array of them."""
        asked = time_points(z, "threshold")
        found = self._curve.at(cuts_at(self._levels, asked.ravel(), self._sign))
        if asked.ndim == 0:
            return OperatingPoint(asked.item(), *(each.item() for each in found))
        return OperatingPoint(asked, *(each.reshape(asked.shape) for each in found))

    @property
    def youden(self) -> OperatingPoint[float]:
        """The first of `thresholds` with the largest sensitivity + specificity."""
        total = self.sensitivity + self.specificity
        best = int(np.argmax(total >= total.max() - 1e-12))
        return OperatingPoint(*(column.item(best) for column in self.table().values()))

    def table(self) -> Table:
        """A row for each threshold."""
        return Table(
            threshold=self.thresholds, sensitivity=self.sensitivity, specificity=self.specificity
        )

    def __float__(self) -> float:
        return self.auc.estimate

    def __repr__(self) -> str:
        best = self.youden
        return (
            f"AUC at {show_time(self.at)} ({self.method}): {self.auc}\n"
            f"{describe_size(self.n, self.n_dropped)}; Youden's best: marker "
            f"{'>' if self._sign > 0 else '<'} {best.threshold:.6g}, sensitivity "
            f"{best.sensitivity:.3f}, specificity {best.specificity:.3f}"
        )


@dataclass(frozen=True, repr=False, eq=False)
class AucOverTime:
    """The AUC at several horizons.

    Attributes:
        at: The horizons, in the order asked.
        estimate: The AUC at each.
        std_error: At each; None if not requested.
        mean: The mean over the distinct horizons, each weighted by the estimated share of
            subjects who became cases since the one before.
        n: Rows used.
        n_dropped: Rows left out for missing values.
    """

    at: Array
    estimate: Floats
    std_error: Floats | None
    mean: float
    n: int
    n_dropped: int

    def confidence_interval(self, confidence_level: float = 0.95) -> Interval[Floats]:
        """Pointwise normal intervals, cut to [0, 1]."""
        half = margin(self.std_error, confidence_level)
        return Interval(np.maximum(self.estimate - half, 0), np.minimum(self.estimate + half, 1))

    def table(self) -> Table:
        """A row for each horizon, with the 95% interval if there are standard errors."""
        table = Table(at=self.at, auc=self.estimate)
        if self.std_error is not None:
            interval = self.confidence_interval()
            table.update(std_error=self.std_error, low=interval.low, high=interval.high)
        return table

    def __float__(self) -> float:
        if len(self.at) != 1:
            raise TypeError("this result holds several horizons: use .estimate or .mean")
        return float(self.estimate[0])

    def __repr__(self) -> str:
        return f"Mean AUC {self.mean:.4f}; {describe_size(self.n, self.n_dropped)}\n{self.table()}"
