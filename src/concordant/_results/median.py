"""The median time of a curve, with Brookmeyer and Crowley's interval."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._input import with_unit
from .._types import Array, Floats, Value
from .estimate import Estimate
from .intervals import UNBOUNDED, Interval, Method, Numbers, as_interval, normal_limit
from .raw import RawEstimates, new_records
from .sample_info import SampleInfo

_ROUNDING = 1e-9
_NOT_REACHED = "the curve does not reach a half"


class Halfway(NamedTuple):
    time: Array
    values: Floats
    rises: bool
    band: Callable[[Value, float, Method], Interval[Numbers]]

    def passing(self, values: Floats) -> float:
        """Where the values rest at just a half, it is the middle of that stretch."""
        time, beyond = with_unit(self.time)[0], (values - 0.5) * (1 if self.rises else -1)
        reached, passed = time[beyond > -_ROUNDING], time[beyond > _ROUNDING]
        if not len(reached):
            return math.nan
        return float(reached[0] + (passed[0] if len(passed) else time[-1])) / 2

    def ends(self, level: float, method: Method) -> tuple[float, float]:
        if np.isnan(self.values).all():
            return math.nan, math.nan
        low, high = self.band(self.time, level, method)
        first, last = map(self.passing, (high, low) if self.rises else (low, high))
        end = float(with_unit(self.time)[0][-1])
        return end if math.isnan(first) else first, math.inf if math.isnan(last) else last


class _MedianInterval(NamedTuple):
    curves: list[Halfway]
    strata: list[Halfway] | None = None

    def ends(self, records: Array, level: float, method: Method) -> Interval[Numbers]:
        found = np.array([each.ends(level, method) for each in self.curves])
        return as_interval(*found.T.reshape(2, *records.shape))

    def in_strata(self, strata: int | slice) -> "_MedianInterval":
        assert self.strata is not None
        return _MedianInterval(
            self.strata[strata] if isinstance(strata, slice) else [self.strata[strata]]
        )


class Median(Estimate):
    def _lack(self) -> str:
        return _NOT_REACHED

    def _headline(self) -> str:
        if not math.isnan(self.estimate):
            return super()._headline()
        return f"nan (95% CI from {self.confidence_interval().low:.4g})"


def median_of(info: SampleInfo, curve: Halfway, strata: list[Halfway] | None) -> Estimate:
    _, unit = with_unit(curve.time)
    name = "Median time" + (f" ({unit})" if unit else "")
    scale = UNBOUNDED._replace(least=0, name=name, special=_MedianInterval([curve], strata))
    records = _cells([curve]).reshape(())
    if np.isnan(records["estimate"]):
        info = info.noting(_NOT_REACHED)
    return Median._of(
        info, RawEstimates(records, None if strata is None else _cells(strata), scale=scale)
    )


def _cells(curves: list[Halfway]) -> Array:
    """The standard error is what the 95% interval's width implies, if that is finite."""
    low, high = np.transpose([each.ends(0.95, "adjusted") for each in curves])
    error = np.where(np.isfinite(high), high - low, np.nan) / (2 * normal_limit(0.95))
    return new_records([each.passing(each.values) for each in curves], error)
