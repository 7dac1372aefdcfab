"""Kaplan-Meier curves of survival and of censoring, and the cumulative incidence of one cause."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._inference import Interval
from .._inference.intervals import CurveMethod, as_interval, of_risk, on_log_scale
from .._input import Call, choice, on_one_axis, read_subjects, show_time, time_points
from .._results import Result, describe_size, read_only
from .._sample import Sample
from .._table import Table
from .._types import Array, Column, Floats, NanPolicy

_NO_ONE = 1e-12


def step_function(
    time: Array, values: Floats, start: float, at: Any, name: str, just_before: bool = False
) -> Any:
    """`values` hold from each of the ascending times until the next, and `start` before them."""
    time, points = on_one_axis(time, time_points(at, name), name)
    steps = time.searchsorted(points, "left" if just_before else "right")
    found = np.where(steps > 0, values[steps - 1], start)
    return found if found.ndim else float(found)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Curve(Result):
    """What `KaplanMeier` and `CumulativeIncidence` share."""

    time: Array
    at_risk: Floats
    events: Floats
    censored: Floats
    n: int
    n_dropped: int
    notes: tuple[str, ...]
    _values: Floats
    _start: float
    _variance: Floats
    _event_free: Floats
    """Of the events that this curve counts and those that compete with them."""
    _event_weight: float
    """What one more event would weigh."""
    _entered: tuple[Array, Floats] | None
    """The times of entry, and the weight that has entered up to each."""

    def __call__(self, t: Any) -> Any:
        return step_function(self.time, self._values, self._start, t, "t")

    def before(self, t: Any) -> Any:
        """The curve just before t."""
        return step_function(self.time, self._values, self._start, t, "t", just_before=True)

    def std_error(self, t: Any) -> Any:
        """The standard error at t."""
        return self(t) * self._error_of_log(t)

    def confidence_interval(
        self, t: Any, confidence_level: float = 0.95, method: CurveMethod = "adjusted"
    ) -> Interval[Any]:
        """The pointwise interval. "adjusted" also covers before the first event and where few are
        left; "normal" is that of R's survfit, on the log scale."""
        choice(method, "method", ("adjusted", "normal"))
        if method == "normal":
            return on_log_scale(self(t), self._error_of_log(t), confidence_level)
        low, high = of_risk(*self._as_binomial(t), confidence_level)
        return as_interval(1 - high, 1 - low) if self._start else as_interval(low, high)

    def _as_binomial(self, t: Any) -> tuple[Any, Any, Any]:
        """The risk by t, and the trials that would tell as well that it is not lower, and not
        higher. For the latter, half an event is added now, as if it had just been missed."""
        risk = np.abs(np.asarray(self(t)) - self._start)
        variance = np.nan_to_num(np.square(self.std_error(t)))
        event_free = step_function(self.time, self._event_free, 1.0, t, "t")
        at_risk = np.maximum(self.number_at_risk(t) / self._event_weight, _NO_ONE)
        step = step_function(self.time, self._event_free, 1.0, t, "t", just_before=True) / at_risk
        with np.errstate(divide="ignore", invalid="ignore"):
            raised = risk + np.minimum(step, event_free) / 2
            trials_above = raised * (1 - raised) / (variance + step**2 / 2)
            trials = risk * (1 - risk) / variance
            # Where all have had an event there is no spread, and the last step tells the trials.
            trials = np.where((variance > 0) & (risk < 1 - _NO_ONE), trials, self._last_trials())
        return risk, trials, np.where(event_free > 0, trials_above, trials)

    def _last_trials(self) -> float:
        last = min(int(np.count_nonzero(self._event_free)), len(self.time) - 1)
        event_free_before = self._event_free[last - 1] if last else 1
        return float(self.at_risk[last] / self._event_weight / event_free_before)

    def number_at_risk(self, t: Any) -> Any:
        """How many (or what weight) are under observation at t."""
        time, points = on_one_axis(self.time, time_points(t, "t"), "t")
        following = time.searchsorted(points)
        count = np.append(self.at_risk, 0)[following]
        if self._entered is not None:
            then = self.time[np.minimum(following, len(time) - 1)]
            by_then, by_now = (step_function(*self._entered, 0, u, "t", True) for u in (then, t))
            count = np.maximum(count - (by_then - by_now), 0)
        return count if count.ndim else float(count)

    def table(self) -> Table:
        """A row for each time, with the 95% interval."""
        low, high = self.confidence_interval(self.time)
        return Table(
            time=self.time,
            at_risk=self.at_risk,
            events=self.events,
            censored=self.censored,
            estimate=self._values,
            std_error=self.std_error(self.time),
            low=low,
            high=high,
        )

    def _error_of_log(self, t: Any) -> Any:
        return step_function(self.time, self._variance, 0.0, t, "t") ** 0.5

    def _describe(self, title: str) -> str:
        last = f"{self._values[-1]:.4f} at the last time, {show_time(self.time[-1])}"
        return "\n".join([f"{title}: {last}", describe_size(self.n, self.n_dropped), *self.notes])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KaplanMeier(Curve):
    """A step function of time. Call it with one time or several.

    It is 1 before the first step and keeps its last value after the last observed time. Its
    standard error is Greenwood's (with weights, the jackknife's), and NaN once the curve is 0.

    Attributes:
        time: The distinct observed times, ascending.
        survival: The curve at each of them.
        at_risk: How many (or what weight) could make the curve fall there.
        events: How many did; for a reverse curve, the censorings.
        censored: How many were censored there.
        reverse: Whether this is the curve of censoring.
        n: Rows used.
        n_dropped: Rows left out for missing values.
        notes: How event codes were read.
    """

    reverse: bool
    _derived = ("survival",)

    @property
    def survival(self) -> Floats:
        """The curve at each of `time`."""
        return self._values

    def __repr__(self) -> str:
        return self._describe(
            f"Kaplan-Meier curve of {'censoring' if self.reverse else 'survival'}"
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CumulativeIncidence(Curve):
    """A step function of time. Call it with one time or several.

    It is 0 before the first step and keeps its last value after the last observed time. Its
    standard error is the infinitesimal jackknife's.

    Attributes:
        time: The distinct observed times, ascending.
        incidence: The curve at each of them.
        at_risk: How many (or what weight) were at risk there.
        events: How many had an event of the cause.
        censored: How many were censored there.
        cause: The cause, or None.
        n: Rows used.
        n_dropped: Rows left out for missing values.
        notes: How event codes were read.
    """

    cause: Any
    _derived = ("incidence",)

    @property
    def incidence(self) -> Floats:
        """The curve at each of `time`."""
        return self._values

    def _error_of_log(self, t: Any) -> Any:
        # Its variance is kept on the plain scale, and is 0 wherever the curve is.
        return super()._error_of_log(t) / np.maximum(self(t), np.finfo(float).tiny)

    def __repr__(self) -> str:
        of_cause = "" if self.cause is None else f" of cause {self.cause}"
        return self._describe(f"Cumulative incidence{of_cause}")


def kaplan_meier(
    time: Column,
    event: Column = None,
    *,
    reverse: bool = False,
    weights: Column = None,
    entry: Column = None,
    timefix: bool = False,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> KaplanMeier:
    """The chance of being free of the event (Kaplan and Meier, 1958).

    Args:
        reverse: Estimate the chance of being uncensored instead. At a shared time, events leave
            the risk set first, so this differs from flipping the event flag.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> cc.kaplan_meier(time, event)([1, 3]).round(3).tolist()
        [0.75, 0.5]
    """
    return fit_kaplan_meier(Call(locals()))


def fit_kaplan_meier(call: Call) -> KaplanMeier:
    reverse = bool(call["reverse"])
    if reverse and call["entry"] is not None:
        raise ValueError(
            "reverse=True is not defined with entry: pass entry to the statistic itself, which "
            "then allows for both entry and censoring"
        )
    sample = Sample.of(read_subjects(call), call)
    fields = curve_fields(sample, "censoring" if reverse else "survival")
    return KaplanMeier(**fields, reverse=reverse, _start=1.0)


def cumulative_incidence(
    time: Column,
    event: Column = None,
    *,
    cause: Any = None,
    weights: Column = None,
    entry: Column = None,
    timefix: bool = False,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> CumulativeIncidence:
    """The chance of having had an event of one cause, where others compete (Aalen and Johansen,
    1978). Without competing events it is one minus the Kaplan-Meier curve.

    Example:
        >>> curve = cc.cumulative_incidence([1, 2, 3, 4], [1, 2, 0, 1], cause=1)
        >>> curve([1, 4]).round(3).tolist()
        [0.25, 0.75]
    """
    call = Call(locals())
    sample = Sample.of(read_subjects(call), call)
    return CumulativeIncidence(**curve_fields(sample, "incidence"), cause=sample.cause, _start=0.0)


def curve_fields(sample: Sample, of: str) -> dict[str, Any]:
    if sample.n == 0 or (sample.weights is not None and not sample.weights.any()):
        raise ValueError("a curve needs at least one row, with a weight above zero")
    curve = _core.curve(sample=sample, of=of, weight_scale=2.0**sample.weight_exponent)
    if curve.emptied < len(sample.order):
        raise ValueError(emptied_risk_set(sample, curve.emptied, 0))
    return {
        "time": read_only(sample.axis.restore(curve.time)),
        "at_risk": read_only(curve.at_risk),
        "events": read_only(curve.events),
        "censored": read_only(curve.censored),
        "_entered": _entered(sample) if sample.has_entry else None,
        "n": sample.n,
        "n_dropped": sample.rows.n_dropped,
        "notes": sample.notes,
        "_values": read_only(curve.estimate),
        "_variance": curve.variance,
        "_event_free": curve.event_free,
        "_event_weight": _event_weight(sample, of),
    }


def _event_weight(sample: Sample, of: str) -> float:
    """The mean, as weight meets it. In a case-cohort sample events weigh far less than others."""
    if sample.weights is None:
        return 1.0
    sizes = _core.event_sizes(sample=sample, last=sample.ends, time_weights=None, threads=1)[0]
    total, squared = sizes["weight"], sizes["squared_weight"]
    if of == "censoring" or not total > 0:
        total, squared = sample.weights.sum(), np.square(sample.weights).sum()
    return float(np.ldexp(squared / total, sample.weight_exponent))


def _entered(sample: Sample) -> tuple[Array, Floats]:
    enters = sample.marks & _core.ENTRY > 0
    weights = np.ones(sample.n) if sample.weights is None else sample.weights[enters]
    return sample.time[enters], np.ldexp(np.cumsum(weights), sample.weight_exponent)


def emptied_risk_set(sample: Sample, position: int, stratum: int) -> str:
    when = show_time(sample.time[position])
    return (
        f"everyone at risk{sample.in_stratum(stratum)} has an event at {when}, which sends "
        "survival to 0 before other rows enter: end follow-up before then, or start after it by "
        "dropping the rows that have ended and raising the others' entries"
    )
