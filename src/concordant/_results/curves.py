"""Kaplan-Meier and incidence curves, as step functions."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from .. import _core
from .._input import choice, on_one_axis, show_time, time_points
from .._types import Array, Floats, Value
from .basis import Basis
from .intervals import CurveMethod, Interval, Numbers, as_interval, of_risk, on_log_scale
from .plain import read_only
from .result import Result
from .table import Table

_NO_ONE = 1e-12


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


@dataclass(frozen=True, repr=False, eq=False)
class Curve(Result):
    """What `KaplanMeier` and `CumulativeIncidence` share."""

    _basis: Basis
    _steps: Steps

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
        return step_function(self.time, self._steps.values, self._start, t, "t")

    def before(self, t: Value) -> Numbers:
        """The curve just before t."""
        return step_function(self.time, self._steps.values, self._start, t, "t", just_before=True)

    def std_error(self, t: Value) -> Numbers:
        """The standard error at t."""
        return self(t) * self._error_of_log(t)

    def confidence_interval(
        self, t: Value, confidence_level: float = 0.95, method: CurveMethod = "adjusted"
    ) -> Interval[Numbers]:
        """The pointwise interval. "adjusted" also covers before the first event and where few are
        left; "normal" is that of R's survfit, on the log scale."""
        choice(method, "method", ("adjusted", "normal"))
        if method == "normal":
            return on_log_scale(self(t), self._error_of_log(t), confidence_level)
        low, high = of_risk(*self._as_binomial(t), confidence_level)
        return as_interval(1 - high, 1 - low) if self._start else as_interval(low, high)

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
            raised = risk + np.minimum(step, event_free) / 2
            trials_above = raised * (1 - raised) / (variance + step**2 / 2)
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

    def table(self, confidence_level: float = 0.95) -> Table:
        """A row for each time, with its interval."""
        low, high = self.confidence_interval(self.time, confidence_level)
        return Table(
            time=self.time,
            at_risk=self.at_risk,
            events=self.events,
            censored=self.censored,
            estimate=self._steps.values,
            std_error=self.std_error(self.time),
            low=low,
            high=high,
        )

    def _error_of_log(self, t: Value) -> Numbers:
        return step_function(self.time, self._steps.variance, 0.0, t, "t") ** 0.5

    def _describe(self, title: str) -> str:
        last = f"{self._steps.values[-1]:.4f} at the last time, {show_time(self.time[-1])}"
        return f"{title}: {last}\n{self._basis.describe()}"


@dataclass(frozen=True, repr=False, eq=False)
class KaplanMeier(Curve):
    """A step function of time. Call it with one time or several.

    It is 1 before the first step and keeps its last value after the last observed time. Its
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

    def __repr__(self) -> str:
        return self._describe(
            f"Kaplan-Meier curve of {'censoring' if self.reverse else 'survival'}"
        )


@dataclass(frozen=True, repr=False, eq=False)
class CumulativeIncidence(Curve):
    """A step function of time. Call it with one time or several.

    It is 0 before the first step and keeps its last value after the last observed time. Its
    standard error is the infinitesimal jackknife's.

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
        # Its variance is kept on the plain scale, and is 0 wherever the curve is.
        return super()._error_of_log(t) / np.maximum(self(t), np.finfo(float).tiny)

    def __repr__(self) -> str:
        of_cause = "" if self.cause is None else f" of cause {self.cause}"
        return self._describe(f"Cumulative incidence{of_cause}")
