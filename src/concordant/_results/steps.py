"""The steps of one curve or of many, and what they say at given times."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from .. import _core
from .._input import choice, on_one_axis, time_points
from .._types import Array, Floats, Value
from .intervals import Interval, Method, Numbers, as_interval, of_risk, on_log_scale

CurveKind = Literal["survival", "censoring", "incidence"]

COLUMNS = ("time", "at_risk", "events", "censored", "values", "variance", "event_free")
_NO_ONE = 1e-12
_MISSED_EVENTS = 0.5


def _count_passed(time: Array, points: Array, just_before: bool) -> Array:
    if points.ndim and points.size >= max(len(time) // 2, 256):  # The core's table then pays.
        passed = _core.count_before(time, points.ravel(), not just_before)
        if passed is not None:
            return passed.reshape(points.shape)
    return np.asarray(time.searchsorted(points, "left" if just_before else "right"))


def step_function(
    time: Array, values: Floats, start: float, at: Value, name: str, just_before: bool = False
) -> Numbers:
    """`values` hold from each of the ascending times until the next, and `start` before them."""
    passed = _count_passed(*on_one_axis(time, time_points(at, name), name), just_before)
    if passed.size >= len(values):
        found = np.append(start, values).take(passed)
    else:
        found = np.where(passed > 0, values[passed.astype(np.intp) - 1], start)
    return found if found.ndim else float(found)


class Points(NamedTuple):
    """Curves at some times."""

    is_incidence: bool
    value: Floats
    """NaN past the end of follow-up."""
    variance: Floats
    at_risk: Floats
    event_free: Floats
    event_free_before: Floats
    event_weight: Floats
    last_trials: Floats

    def error_of_log(self) -> Floats:
        # An incidence's variance is kept on the plain scale, and is 0 wherever the curve is.
        scale = np.maximum(self.value, np.finfo(float).tiny) if self.is_incidence else 1
        return np.sqrt(self.variance) / scale

    def std_error(self) -> Floats:
        return self.value * self.error_of_log()

    def interval(self, confidence_level: float, method: Method) -> Interval[Numbers]:
        choice(method, "method", ("adjusted", "normal"))
        if method == "normal":
            return on_log_scale(self.value, self.error_of_log(), confidence_level)
        low, high = of_risk(*self._as_binomial(), confidence_level)
        return as_interval(low, high) if self.is_incidence else as_interval(1 - high, 1 - low)

    def _as_binomial(self) -> tuple[Floats, Floats, Floats]:
        """The risk, and the trials that would tell as well that it is not lower, and not higher.
        For the latter, half an event is added now, as if it had just been missed."""
        risk = np.asarray(self.value if self.is_incidence else 1 - self.value)
        variance = np.nan_to_num(np.square(self.std_error()))
        step = self.event_free_before / np.maximum(self.at_risk / self.event_weight, _NO_ONE)
        with np.errstate(divide="ignore", invalid="ignore"):
            raised = risk + _MISSED_EVENTS * np.minimum(step, self.event_free)
            trials_above = raised * (1 - raised) / (variance + _MISSED_EVENTS * step**2)
            trials = risk * (1 - risk) / variance
        # Where all have had an event there is no spread, and the last step tells the trials.
        trials = np.where((variance > 0) & (risk < 1 - _NO_ONE), trials, self.last_trials)
        return risk, trials, np.where(self.event_free > 0, trials_above, trials)


class Entries(NamedTuple):
    time: Array
    entered: Floats
    """The weight that has entered its curve up to each time."""
    first: Array
    """This and the next are by curve."""
    end: Array

    def before(self, curve: int, t: Value) -> Numbers:
        some = slice(self.first[curve], self.end[curve])
        if some.start == some.stop:
            return 0
        return step_function(self.time[some], self.entered[some], 0, t, "t", just_before=True)


@dataclass(frozen=True, eq=False)
class Steps:
    """One curve after another, each with at least one step."""

    kind: CurveKind
    bounds: Array
    """Curve c has the steps from bounds[c] to before bounds[c + 1]."""
    time: Array
    at_risk: Floats
    events: Floats
    censored: Floats
    values: Floats
    variance: Floats
    event_free: Floats
    """Of the events that the curve counts and those that compete with them."""
    event_weight: Floats
    """By curve, what one more event would weigh."""
    entries: Entries | None

    @property
    def start(self) -> float:
        return 0.0 if self.kind == "incidence" else 1.0

    @property
    def count(self) -> int:
        return len(self.bounds) - 1

    def curve_of_step(self) -> Array:
        return np.repeat(np.arange(self.count), np.diff(self.bounds))

    def only(self, curve: int) -> "Steps":
        (first, end), one = self.bounds[curve : curve + 2], slice(curve, curve + 1)
        entries = self.entries
        return replace(
            self,
            bounds=np.array([0, end - first]),
            event_weight=self.event_weight[one],
            entries=entries and entries._replace(first=entries.first[one], end=entries.end[one]),
            **{name: getattr(self, name)[first:end] for name in COLUMNS},
        )

    def first_where(self, holds: Array) -> Array:
        """Each curve's first step for which this holds, or else its last."""
        (found,) = np.nonzero(holds)
        following = np.append(found, len(holds))[found.searchsorted(self.bounds[:-1])]
        return np.asarray(np.minimum(following, self.bounds[1:] - 1))

    @cached_property
    def last_known(self) -> Array:
        """Each curve's last step at which a row with any weight leaves. If nothing is left to
        happen it is known for good, and this lies past all steps."""
        has_rows = self.at_risk > 0
        if self.kind == "censoring":
            # Rows with an event are not at risk of censoring then, but were left the time before.
            has_rows[1:] |= (self.at_risk > self.events)[:-1]
        has_rows[self.bounds[:-1]] = True
        (with_rows,) = np.nonzero(has_rows)
        last = with_rows[with_rows.searchsorted(self.bounds[1:]) - 1]
        return np.where(self.event_free[self.bounds[1:] - 1] == 0, len(self.time), last)

    @cached_property
    def _last_trials(self) -> Floats:
        last = self.first_where(self.event_free == 0)
        event_free_before = np.where(last > self.bounds[:-1], self.event_free[last - 1], 1)
        return self.at_risk[last] / self.event_weight / event_free_before

    def at_steps(self) -> Points:
        steps = np.arange(len(self.time))
        return self._points(self.curve_of_step(), steps, steps + 1, self.at_risk)

    def at(self, t: Value, name: str = "t") -> Points:
        """The curves are along the first axis."""
        reached, passed = self._find(t, name, True), self._find(t, name, False)
        curves = np.arange(self.count).reshape(-1, *[1] * (reached.ndim - 1))
        following = np.minimum(reached, self.bounds[curves + 1] - 1)
        at_risk = np.where(following == reached, self.at_risk[following], 0)
        for curve in range(self.count) if self.entries else ():
            assert self.entries is not None
            by_then = self.entries.before(curve, self.time[following[curve]])
            late = by_then - self.entries.before(curve, t)
            at_risk[curve] = np.maximum(at_risk[curve] - late, 0)
        return self._points(curves, reached, passed, at_risk)

    def totals_up_to(self, counts: Floats, at: Array) -> Floats:
        """Curves by these ascending times: the sum of the steps' counts since the time before."""
        time, points = on_one_axis(self.time, at, "at")
        cells = self.curve_of_step() * (len(at) + 1) + points.searchsorted(time)
        sums = np.bincount(cells, counts, self.count * (len(at) + 1))
        return sums.reshape(self.count, -1)[:, :-1].astype(float)

    def _find(self, t: Value, name: str, just_before: bool) -> Array:
        """Each curve's first step after each time, or with `just_before` at or after it."""
        time, points = on_one_axis(self.time, time_points(t, name), name)
        found = np.empty((self.count, *points.shape), np.intp)
        for curve, (first, end) in enumerate(pairwise(self.bounds)):
            found[curve] = first + _count_passed(time[first:end], points, just_before)
        return found

    def _points(self, curves: Array, reached: Array, passed: Array, at_risk: Floats) -> Points:
        def carried(values: Floats, following: Array, start: float) -> Floats:
            return np.where(following > self.bounds[curves], values[following - 1], start)

        value = carried(self.values, passed, self.start)
        return Points(
            self.kind == "incidence",
            np.where(reached > self.last_known[curves], np.nan, value),
            carried(self.variance, passed, 0),
            at_risk,
            carried(self.event_free, passed, 1),
            carried(self.event_free, reached, 1),
            self.event_weight[curves],
            self._last_trials[curves],
        )
