"""Kaplan-Meier and incidence curves, as step functions."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, TypeVar, overload

import numpy as np

from .._input import on_one_axis, show_time, time_points
from .._input.probabilities import read_shares
from .._types import Array, Floats, Value
from .digits import show_number
from .estimate import Estimate
from .intervals import Interval, Method, Numbers, as_interval
from .plain import read_only
from .quantiles import Quantiles, quantiles_of
from .result import Result
from .sample_info import SampleInfo
from .steps import Steps, step_function
from .table import Table, table_of

_Self = TypeVar("_Self", bound="Curve")


class CurvesOfStrata(NamedTuple):
    steps: Steps
    lacks: Array
    """For each, why it has no curve, if so. It then has one step, which is NaN."""


@dataclass(frozen=True, repr=False, eq=False)
class Curve(Result):
    """What `KaplanMeier` and `CumulativeIncidence` share."""

    _info: SampleInfo
    _steps: Steps
    _strata: CurvesOfStrata | None = field(default=None, kw_only=True)

    _derived: ClassVar[tuple[str, ...]] = ("time", "at_risk", "events", "censored")

    @property
    def time(self) -> Array:
        """The distinct observed times, ascending."""
        return read_only(self._steps.time)

    @property
    def at_risk(self) -> Floats:
        """How many (or what weight) could make the curve step at each."""
        return read_only(self._steps.at_risk)

    @property
    def events(self) -> Floats:
        """How many did; for a reverse curve, the censorings."""
        return read_only(self._steps.events)

    @property
    def censored(self) -> Floats:
        """How many were censored there."""
        return read_only(self._steps.censored)

    def __call__(self, t: Value) -> Numbers:
        return self._value(t, just_before=False)

    def before(self, t: Value) -> Numbers:
        """The curve just before t."""
        return self._value(t, just_before=True)

    def std_error(self, t: Value) -> Numbers:
        """The standard error at t."""
        return _of_only_curve(self._steps.at(t).std_error())

    def confidence_interval(
        self, t: Value, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Numbers]:
        """The pointwise interval. "adjusted" also covers before the first event and where few are
        left; "normal" is that of R's survfit, on the log scale."""
        low, high = self._steps.at(t).interval(confidence_level, method)
        return as_interval(low[0], high[0])

    def number_at_risk(self, t: Value) -> Numbers:
        """How many (or what weight) are under observation at t."""
        return _of_only_curve(self._steps.at(t).at_risk)

    @overload
    def quantile(self, q: float) -> Estimate: ...
    @overload
    def quantile(self, q: list[float] | tuple[float, ...] | Array) -> Quantiles: ...
    def quantile(self, q: Value) -> Estimate | Quantiles:
        """The first time by which the share `q` have had the event, as in R; NaN if the curve
        never gets there. Its interval has the times at which the band holds that share, and may
        reach to infinity. A list of shares gives `Quantiles`."""
        shares = read_shares(q, "q")
        self._info.require_room_for(shares.size, "shares")
        return quantiles_of(self._info, self._steps, self._strata and self._strata.steps, shares)

    def median(self) -> Estimate:
        """`quantile(0.5)`."""
        return self.quantile(0.5)

    def table(
        self, confidence_level: float = 0.95, method: Method = "adjusted", *, at: Value = None
    ) -> Table:
        """A row for each time, with its interval. With `at`, a row for each of those times, with
        the events and censorings since the one before; NaN past the end of follow-up."""
        return _table_of(self._steps, confidence_level, method, at)

    def _value(self, t: Value, just_before: bool) -> Numbers:
        steps = self._steps
        values = step_function(steps.time, steps.values, steps.start, t, "t", just_before)
        (last,) = steps.last_known
        if last == len(steps.time):
            return values
        (end,), points = on_one_axis(steps.time[last : last + 1], time_points(t, "t"), "t")
        found = np.where(points > end, np.nan, values)
        return found if found.ndim else float(found)

    def _in_stratum(self: _Self, stratum: int) -> _Self:
        assert self._strata is not None
        info = self._info.in_stratum(stratum).noting(*filter(None, [self._strata.lacks[stratum]]))
        return replace(self, _info=info, _steps=self._strata.steps.only(stratum), _strata=None)

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        return self._table_by_stratum_at(confidence_level, method, None)

    def _table_by_stratum_at(self, confidence_level: float, method: Method, at: Value) -> Table:
        assert self._strata is not None
        self._info.require_room_for(np.size(at), "times")
        steps, lacks = self._strata
        table = _table_of(steps, confidence_level, method, at)
        strata = steps.curve_of_step()
        if at is not None:
            strata = np.repeat(np.arange(steps.count), len(table["time"]) // steps.count)
        if (unknown := np.isnan(table["estimate"])).any():
            texts = np.append(np.where(lacks == "", "no one is followed so long", lacks), "")
            table["reason"] = texts[np.where(unknown, strata, -1)]
        return Table({"stratum": strata} | table)

    def _describe(self, title: str) -> str:
        last = f"{show_number(self._steps.values[-1])} at the last time, {show_time(self.time[-1])}"
        return f"{title}: {last}\n{self._info.describe()}"


def _of_only_curve(values: Floats) -> Numbers:
    return values[0] if values.ndim > 1 else float(values[0])


def _table_of(steps: Steps, confidence_level: float, method: Method, at: Value) -> Table:
    if at is None:
        time, points, events, censored = steps.time, steps.at_steps(), steps.events, steps.censored
    else:
        time = np.unique(time_points(at, "at"))
        events, censored = (
            steps.totals_up_to(each, time) for each in (steps.events, steps.censored)
        )
        points = steps.at(time, "at")
    low, high = points.interval(confidence_level, method)
    sizes = {"time": time, "at_risk": points.at_risk, "events": events, "censored": censored}
    estimates = {
        "estimate": points.value,
        "std_error": points.std_error(),
        "low": low,
        "high": high,
    }
    return table_of(sizes | estimates)


@dataclass(frozen=True, repr=False, eq=False)
class KaplanMeier(Curve):
    """A step function of time. Call it with one time or several.

    It is 1 before the first step, and NaN after the last observed time unless it has reached 0. Its
    standard error is Greenwood's (with weights, the jackknife's), and NaN once the curve is 0.

    Attributes:
        reverse: Whether this is the curve of censoring.
    """

    reverse: bool

    _derived = ("survival",)

    @property
    def survival(self) -> Floats:
        """The curve at each of `time`."""
        return read_only(self._steps.values)

    def __repr__(self) -> str:
        return self._describe(
            f"Kaplan-Meier curve of {'censoring' if self.reverse else 'survival'}"
        )


@dataclass(frozen=True, repr=False, eq=False)
class CumulativeIncidence(Curve):
    """A step function of time. Call it with one time or several.

    It is 0 before the first step, and NaN after the last observed time unless everyone has had an
    event by then. Its standard error is the infinitesimal jackknife's.

    Attributes:
        cause: The cause, or None.
    """

    cause: Value

    _derived = ("incidence",)

    @property
    def incidence(self) -> Floats:
        """The curve at each of `time`."""
        return read_only(self._steps.values)

    def __repr__(self) -> str:
        of_cause = "" if self.cause is None else f" of cause {self.cause}"
        return self._describe(f"Cumulative incidence{of_cause}")
