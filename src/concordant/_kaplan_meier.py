"""Kaplan-Meier curves of survival and of censoring."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._input import on_one_axis, read_subjects, show_time, time_points
from ._results import Interval, describe_size, margin, read_only
from ._timeline import RiskSets, Timeline
from ._types import Array, Column, Floats, NanPolicy
from ._workers import thread_count


@dataclass(frozen=True, repr=False, eq=False)
class KaplanMeier:
    """A step function of time. Call it with one time or several.

    It is 1 before the first step and keeps its last value after the last observed time.

    Attributes:
        time: The distinct observed times, ascending.
        survival: The curve at each of them.
        at_risk: How many (or what weight) could make the curve fall there.
        events: How many did; for a reverse curve, the censorings.
        reverse: Whether this is the curve of censoring.
        n: Rows used.
        n_dropped: Rows left out for missing values.
    """

    time: Array
    survival: Floats
    at_risk: Floats
    events: Floats
    reverse: bool
    n: int
    n_dropped: int
    _log_std_error: Floats

    def __call__(self, t: Any) -> Any:
        return self._step(self.survival, 1.0, t)

    def before(self, t: Any) -> Any:
        """The curve just before t."""
        return self._step(self.survival, 1.0, t, just_before=True)

    def std_error(self, t: Any) -> Any:
        """Greenwood's standard error (with weights, the jackknife's); NaN once the curve is 0."""
        return self(t) * self._step(self._log_std_error, 0.0, t)

    def confidence_interval(self, t: Any, confidence_level: float = 0.95) -> Interval[Any]:
        """The pointwise interval on the log scale, as in R's survfit."""
        factor = np.exp(margin(self._step(self._log_std_error, 0.0, t), confidence_level))
        return Interval(self(t) / factor, np.minimum(self(t) * factor, 1))

    def _step(self, values: Floats, start: float, t: Any, just_before: bool = False) -> Any:
        time, points = on_one_axis(self.time, time_points(t, "t"), "a time on the curve")
        steps = time.searchsorted(points, "left" if just_before else "right")
        found = np.where(steps > 0, values[steps - 1], start)
        return found if found.ndim else float(found)

    def __repr__(self) -> str:
        return (
            f"Kaplan-Meier curve of {'censoring' if self.reverse else 'survival'}: "
            f"{self.survival[-1]:.4f} at the last time, {show_time(self.time[-1])}\n"
            f"{describe_size(self.n, self.n_dropped)}"
        )


def kaplan_meier(
    time: Column,
    event: Column = None,
    *,
    reverse: bool = False,
    weights: Column = None,
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> KaplanMeier:
    """The Kaplan-Meier estimate of the chance of being free of the event.

    Args:
        reverse: Estimate the chance of being uncensored instead. At a shared time, events leave
            the risk set first, so this differs from flipping the event flag.
        weights: Sampling weights.
    """
    subjects = read_subjects(
        time,
        event,
        {},
        weights=weights,
        data=data,
        censor_codes=censor_codes,
        nan_policy=nan_policy,
    )
    rows = subjects.rows
    if rows.n == 0 or (subjects.weights is not None and not subjects.weights.any()):
        raise ValueError("a Kaplan-Meier curve needs at least one row, with a weight above zero")
    timeline = Timeline.of(subjects.time, subjects.event, thread_count(workers, rows.n))
    sizes = None if subjects.weights is None else timeline.arrange(subjects.weights)
    sets = timeline.risk_sets(sizes)
    at_risk, falls = _exposed(sets, reverse)
    before = sets.censoring_before if reverse else sets.survival_before
    squares = sets if sizes is None else timeline.risk_sets(sizes**2)
    hazard = np.divide(falls, at_risk, out=np.zeros_like(falls), where=falls > 0)
    return KaplanMeier(
        read_only(subjects.time[timeline.order[sets.first_position]]),
        read_only(np.append(before[1:], before[-1] * (1 - hazard[-1]))),
        read_only(np.ldexp(at_risk, subjects.weight_exponent)),
        read_only(np.ldexp(falls, subjects.weight_exponent)),
        bool(reverse),
        rows.n,
        rows.n_dropped,
        _log_std_error(hazard, at_risk - falls, squares, reverse),
    )


def check_censoring_curve(curve: object) -> None:
    if not isinstance(curve, KaplanMeier):
        raise TypeError(
            "censoring_curve must come from kaplan_meier(time, event, reverse=True); got "
            f"{type(curve).__name__}"
        )
    if not curve.reverse:
        raise ValueError("censoring_curve is a survival curve: fit it with reverse=True")


def _exposed(sets: RiskSets, reverse: bool) -> tuple[Floats, Floats]:
    return (sets.survivors, sets.censored) if reverse else (sets.at_risk, sets.events)


def _log_std_error(hazard: Floats, left: Floats, squares: RiskSets, reverse: bool) -> Floats:
    """The infinitesimal jackknife, which for equal weights is Greenwood's formula.

    A row's effect on the log of the curve is its weight times: 1 / left at its own fall, minus
    the drift, the sum of hazard / left over its time at risk. `squares` sums squared weights.
    """
    _, falls = _exposed(squares, reverse)
    with np.errstate(divide="ignore", invalid="ignore"):
        jump = np.where(hazard > 0, 1 / left, 0)
        step = hazard * jump
        drift = np.cumsum(step)
        others = squares.events * (drift - step) ** 2 if reverse else squares.censored * drift**2
        gone = np.cumsum(falls * (jump - drift) ** 2 + others)
        remaining = squares.survivors - squares.censored
        return np.asarray(np.sqrt(gone + remaining * drift**2))
