"""The times at which a curve passes given shares, with Brookmeyer and Crowley's interval."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._input import with_unit
from .._types import Array, Floats
from .estimate import Estimate, EstimateView
from .intervals import UNBOUNDED, Interval, Method, Numbers, as_interval, normal_limit
from .plain import read_only
from .raw import RawEstimates, new_records
from .sample_info import SampleInfo
from .steps import Steps

_ROUNDING = 1e-9


def _passing(steps: Steps, values: Floats, shares: Floats) -> Floats:
    """Curves by shares: when these values first show so many events, or NaN. Where they rest at
    just that share, it is the middle of the stretch."""
    time, risk = with_unit(steps.time)[0], np.abs(values - steps.start)
    found = np.empty((steps.count, *shares.shape))
    for index, share in np.ndenumerate(shares):
        has_reached = risk > share - _ROUNDING
        reached, passed = map(steps.first_where, (has_reached, risk > share + _ROUNDING))
        middle = (time[reached] + time[passed]) / 2
        found[(slice(None), *index)] = np.where(has_reached[reached], middle, np.nan)
    return found


class _Band(NamedTuple):
    shares: Floats
    steps: Steps
    strata: Steps | None = None

    def ends(self, records: Array, level: float, method: Method) -> Interval[Numbers]:
        steps = self.steps
        low, high = steps.at_steps().interval(level, method)
        sooner, later = (low, high) if steps.start else (high, low)
        first, last = (_passing(steps, each, self.shares).T for each in (sooner, later))
        finals = steps.bounds[1:] - 1
        first = np.where(np.isnan(first), with_unit(steps.time[finals])[0], first)
        last = np.where(np.isnan(last), math.inf, last)
        ends = np.where(np.isnan(steps.values[finals]), np.nan, [first, last])
        return as_interval(*(each.T.reshape(records.shape) for each in ends))

    def in_strata(self, strata: int | slice) -> "_Band":
        assert self.strata is not None
        steps = self.strata if isinstance(strata, slice) else self.strata.only(strata)
        return _Band(self.shares, steps)

    def records(self) -> Array:
        """The standard error is what the 95% interval's width implies, if that is finite."""
        estimates = _passing(self.steps, self.steps.values, self.shares)
        low, high = self.ends(estimates, 0.95, "adjusted")
        error = np.where(np.isfinite(high), high - low, np.nan) / (2 * normal_limit(0.95))
        return new_records(estimates, error)


def _not_reached(shares: Floats) -> str:
    if shares.ndim:
        return "the curve does not reach that share"
    return "the curve does not reach " + (
        "a half" if shares == 0.5 else f"{100 * shares:g}% events"
    )


class Quantile(Estimate):
    def _lack(self) -> str:
        assert isinstance(self._raw.scale.special, _Band)
        return _not_reached(self._raw.scale.special.shares)

    def _headline(self) -> str:
        if not math.isnan(self.estimate):
            return super()._headline()
        return f"nan (95% CI from {self.confidence_interval().low:.4g})"


@dataclass(frozen=True, repr=False, eq=False)
class Quantiles(EstimateView[Floats]):
    """The times by which several shares have had the event, as arrays.

    Attributes:
        q: The shares, in the order asked.
    """

    q: Floats

    def _keys(self) -> dict[str, Array]:
        return {"q": self.q}

    def _lack(self) -> str:
        return _not_reached(self.q)

    def __repr__(self) -> str:
        return f"{self._name}; {self._info.describe()}\n{self.table()!r}"


def quantiles_of(
    info: SampleInfo, steps: Steps, strata: Steps | None, shares: Floats
) -> Quantile | Quantiles:
    name = "Quantiles of time"
    if not shares.ndim:
        name = "Median time" if shares == 0.5 else f"Time to {100 * shares:g}% events"
    _, unit = with_unit(steps.time[:1])
    band = _Band(shares, steps, strata)
    scale = UNBOUNDED._replace(least=0, name=name + (f" ({unit})" if unit else ""), special=band)
    records = band.records().reshape(shares.shape)
    if np.isnan(records["estimate"]).any():
        info = info.noting(_not_reached(shares))
    by_stratum = None if strata is None else band.in_strata(slice(None)).records()
    raw = RawEstimates(records, by_stratum, scale=scale)
    return Quantiles(info, raw, read_only(shares)) if shares.ndim else Quantile._of(info, raw)
