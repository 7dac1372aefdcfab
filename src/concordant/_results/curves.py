"""Kaplan-Meier and incidence curves, as step functions."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from .. import _core
from .._input import choice, on_one_axis, show_time, time_points
from .._types import Array, Flags, Floats, Value
from .digits import show_number
from .estimate import Estimate
from .intervals import Interval, Method, Numbers, as_interval, of_risk, on_log_scale
from .median import Halfway, median_of
from .plain import read_only
from .result import Result
from .sample_info import SampleInfo
from .strata import one_by_one
from .table import Table

_Self = TypeVar("_Self", bound="Curve")

_NO_ONE = 1e-12
_MISSED_EVENTS = 0.5


def step_function(
    time: Array, values: Floats, start: float, at: Value, name: str, just_before: bool = False
) -> Numbers:
    """`values` hold from each of the ascending times until the next, and `start` before them."""
    time, points = on_one_axis(time, time_points(at, name), name)
    if points.ndim and points.size >= len(time) // 2:  # The core's table of the times then pays.
        passed = _core.count_before(time, points.ravel(), not just_before)
        if passed is not None:
            return np.append(start, values).take(passed).reshape(points.shape)
    steps = time.searchsorted(points, "left" if just_before else "right")
    found = np.where(steps > 0, values[steps - 1], start)
    return found if found.ndim else float(found)


class Steps(NamedTuple):
    time: Array
    at_risk: Floats
    events: Floats
    censored: Floats
    values: Floats
    variance: Floats
    event_free: Floats
    """Of the events that this curve counts and those that compete with them."""
    event_weight: float
    """What one more event would weigh."""
    entered: tuple[Array, Floats] | None
    """The times of entry, and the weight that has entered up to each."""


class StepsOfStrata(NamedTuple):
    every: Steps
    """One stratum after another."""
    parts: Array
    """As in cpp/models/curves.hpp."""

    def of(self, stratum: int) -> Steps:
        first, count, first_entry, entries, event_weight, _ = self.parts[stratum].tolist()
        columns = self.every._asdict()
        entered, of_entries = columns.pop("entered"), slice(first_entry, first_entry + entries)
        del columns["event_weight"]
        return Steps(
            **{name: each[first : first + count] for name, each in columns.items()},
            event_weight=event_weight,
            entered=entered and (entered[0][of_entries], entered[1][of_entries]),
        )

    def lack(self, stratum: int) -> str:
        """Why it has no curve, if so."""
        if self.parts["is_emptied"][stratum]:
            return "events empty the risk set before other rows enter"
        return "" if self.parts["event_weight"][stratum] else "no row is left"


@dataclass(frozen=True, repr=False, eq=False)
class Curve(Result):
    """What `KaplanMeier` and `CumulativeIncidence` share."""

    _info: SampleInfo
    _steps: Steps
    _strata: StepsOfStrata | None = field(default=None, kw_only=True)

    _start: ClassVar[float]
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
        return self._if_followed(self._carried(t), t)

    def before(self, t: Value) -> Numbers:
        """The curve just before t."""
        return self._if_followed(self._carried(t, just_before=True), t)

    def std_error(self, t: Value) -> Numbers:
        """The standard error at t."""
        return self(t) * self._error_of_log(t)

    def confidence_interval(
        self, t: Value, confidence_level: float = 0.95, method: Method = "adjusted"
    ) -> Interval[Numbers]:
        """The pointwise interval. "adjusted" also covers before the first event and where few are
        left; "normal" is that of R's survfit, on the log scale."""
        choice(method, "method", ("adjusted", "normal"))
        if method == "normal":
            return on_log_scale(self(t), self._error_of_log(t), confidence_level)
        low, high = of_risk(*self._as_binomial(t), confidence_level)
        return as_interval(1 - high, 1 - low) if self._start else as_interval(low, high)

    def _carried(self, t: Value, just_before: bool = False) -> Numbers:
        return step_function(self.time, self._steps.values, self._start, t, "t", just_before)

    @cached_property
    def _end(self) -> Array:
        """The last time at which a row with any weight leaves."""
        (left,) = np.nonzero(self._has_rows())
        return self.time[left[-1:]] if len(left) else self.time[:1]

    def _has_rows(self) -> Flags:
        return self.at_risk > 0

    def _if_followed(self, values: Numbers, t: Value) -> Numbers:
        """NaN past the end of follow-up, unless nothing was left to happen."""
        if self._steps.event_free[-1] == 0:
            return values
        (end,), points = on_one_axis(self._end, time_points(t, "t"), "t")
        found = np.where(points > end, np.nan, values)
        return found if found.ndim else float(found)

    def _as_binomial(self, t: Value) -> tuple[Numbers, Numbers, Numbers]:
        """The risk by t, and the trials that would tell as well that it is not lower, and not
        higher. For the latter, half an event is added now, as if it had just been missed."""
        risk = np.abs(np.asarray(self(t)) - self._start)
        variance = np.nan_to_num(np.square(self.std_error(t)))
        event_free = step_function(self.time, self._steps.event_free, 1.0, t, "t")
        at_risk = np.maximum(self.number_at_risk(t) / self._steps.event_weight, _NO_ONE)
        step = (
            step_function(self.time, self._steps.event_free, 1.0, t, "t", just_before=True)
            / at_risk
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            raised = risk + _MISSED_EVENTS * np.minimum(step, event_free)
            trials_above = raised * (1 - raised) / (variance + _MISSED_EVENTS * step**2)
            trials = risk * (1 - risk) / variance
            # Where all have had an event there is no spread, and the last step tells the trials.
            trials = np.where((variance > 0) & (risk < 1 - _NO_ONE), trials, self._last_trials())
        return risk, trials, np.where(event_free > 0, trials_above, trials)

    def _last_trials(self) -> float:
        last = min(int(np.count_nonzero(self._steps.event_free)), len(self.time) - 1)
        event_free_before = self._steps.event_free[last - 1] if last else 1
        return float(self.at_risk[last] / self._steps.event_weight / event_free_before)

    def number_at_risk(self, t: Value) -> Numbers:
        """How many (or what weight) are under observation at t."""
        time, points = on_one_axis(self.time, time_points(t, "t"), "t")
        following = time.searchsorted(points)
        count = np.append(self.at_risk, 0)[following]
        if self._steps.entered is not None:
            then = self.time[np.minimum(following, len(time) - 1)]
            by_then, by_now = (
                step_function(*self._steps.entered, 0, u, "t", True) for u in (then, t)
            )
            count = np.maximum(count - (by_then - by_now), 0)
        return count if count.ndim else float(count)

    def median(self) -> Estimate:
        """The first time at which the curve passes a half, as in R; NaN if it never does. Its
        interval has the times at which the band holds a half, and may reach to infinity."""
        of_strata = None
        if self.by_stratum is not None:
            of_strata = [self._in_stratum(each)._halfway() for each in range(len(self.by_stratum))]
        return median_of(self._info, self._halfway(), of_strata)

    def table(
        self, confidence_level: float = 0.95, method: Method = "adjusted", *, at: Value = None
    ) -> Table:
        """A row for each time, with its interval. With `at`, a row for each of those times, with
        the events and censorings since the one before; NaN past the end of follow-up."""
        if at is None:
            time, at_risk, events, censored = self.time, self.at_risk, self.events, self.censored
        else:
            time = np.unique(time_points(at, "at"))
            at_risk = self.number_at_risk(time)
            events, censored = (
                np.diff(step_function(self.time, each.cumsum(), 0, time, "at"), prepend=0)
                for each in (self.events, self.censored)
            )
        low, high = self.confidence_interval(time, confidence_level, method)
        sizes = Table(time=time, at_risk=at_risk, events=events, censored=censored)
        return Table(sizes, estimate=self(time), std_error=self.std_error(time), low=low, high=high)

    def _halfway(self) -> Halfway:
        return Halfway(self.time, self._steps.values, not self._start, self.confidence_interval)

    def _in_stratum(self: _Self, stratum: int) -> _Self:
        assert self._strata is not None
        info = self._info.in_stratum(stratum)
        if not (lack := self._strata.lack(stratum)):
            return replace(self, _info=info, _steps=self._strata.of(stratum), _strata=None)
        none, unknown = np.zeros(1), np.full(1, np.nan)
        steps = Steps(self.time[:1], none, none, none, unknown, unknown, unknown, 1, None)
        return replace(self, _info=info.noting(lack), _steps=steps, _strata=None)

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table:
        return self._table_by_stratum_at(confidence_level, method, None)

    def _table_by_stratum_at(self, confidence_level: float, method: Method, at: Value) -> Table:
        def table(stratum: int) -> Table:
            curve = self._in_stratum(stratum)
            found = curve.table(confidence_level, method, at=at)
            texts = np.array(["", *(curve.notes or ["no one is followed so long"])], object)
            return Table(found, reason=texts[1 * np.isnan(found["estimate"])])

        assert self._strata is not None
        self._info.require_room_for(np.size(at), "times")
        return one_by_one(len(self._strata.parts), table)

    def _error_of_log(self, t: Value) -> Numbers:
        return step_function(self.time, self._steps.variance, 0.0, t, "t") ** 0.5

    def _describe(self, title: str) -> str:
        last = f"{show_number(self._steps.values[-1])} at the last time, {show_time(self.time[-1])}"
        return f"{title}: {last}\n{self._info.describe()}"


@dataclass(frozen=True, repr=False, eq=False)
class KaplanMeier(Curve):
    """A step function of time. Call it with one time or several.

    It is 1 before the first step, and NaN after the last observed time unless it has reached 0. Its
    standard error is Greenwood's (with weights, the jackknife's), and NaN once the curve is 0.

    Attributes:
        reverse: Whether this is the curve of censoring.
    """

    reverse: bool

    _start = 1.0
    _derived = ("survival",)

    @property
    def survival(self) -> Floats:
        """The curve at each of `time`."""
        return read_only(self._steps.values)

    def _has_rows(self) -> Flags:
        if not self.reverse:
            return super()._has_rows()
        # Rows with an event are not at risk of censoring then, but were left from the time before.
        were_left = np.append(True, (self.at_risk > self.events)[:-1])
        return np.asarray((self.at_risk > 0) | were_left)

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

    _start = 0.0
    _derived = ("incidence",)

    @property
    def incidence(self) -> Floats:
        """The curve at each of `time`."""
        return read_only(self._steps.values)

    def _error_of_log(self, t: Value) -> Numbers:
        # An incidence's variance is kept on the plain scale, and is 0 wherever the curve is.
        return super()._error_of_log(t) / np.maximum(self(t), np.finfo(float).tiny)

    def __repr__(self) -> str:
        of_cause = "" if self.cause is None else f" of cause {self.cause}"
        return self._describe(f"Cumulative incidence{of_cause}")
