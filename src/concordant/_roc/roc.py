"""The time-dependent ROC curve, by three estimators."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from .._input import (
    choice,
    pick_score,
    read_subjects,
    real_number,
    time_point,
    time_points,
    whole_number,
)
from .._input.numbers import exceeds_floats, negatable
from .._kaplan_meier import KaplanMeier
from .._progress import tracked
from .._results import Estimate, read_only
from .._timeline import Timeline
from .._types import Array, Column, Floats, NanPolicy
from .._workers import thread_count
from .auc import only_estimate
from .curves import Curve, Sample, Tabulated, Window, area
from .follow_up import FollowUp
from .ipcw import Ipcw
from .result import BootstrapEstimate, RocCurve, cuts_at

_METHODS_OF_OPTION = {
    "weights": ("ipcw",),
    "censoring_curve": ("ipcw",),
    "cause": ("ipcw",),
    "span": ("nne",),
    "window": ("nne",),
    "n_resamples": ("km", "nne"),
}


def time_roc(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    at: Any,
    method: Literal["ipcw", "km", "nne"] = "ipcw",
    span: float | None = None,
    window: Window = "rank",
    thresholds: Any = None,
    weights: Column = None,
    censoring_curve: KaplanMeier | None = None,
    cause: Any = None,
    n_resamples: int | None = None,
    rng: Any = None,
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> RocCurve:
    """Sensitivity and specificity of a marker for an event at or before a horizon.

    Args:
        at: The horizon. It needs at least one case and one control.
        method: "ipcw" weights for censoring as `time_auc` does, in O(n log n), and alone takes
            `weights`, `censoring_curve` and `cause`. "km" is Heagerty's estimator by Bayes' rule,
            which can be non-monotone and leave [0, 1]. "nne" is his smooth nearest-neighbour
            estimator. Those two cost rows times thresholds.
        span: For "nne", the half-width of a neighbourhood as a share of the rows; by default
            0.25 n^(-1/5).
        window: For "nne". "rank" picks neighbours by percentile and ignores the marker's scale;
            "distance" picks them as R's survivalROC does.
        thresholds: Report the curve at these alone. That makes "km" faster, and its area is then
            over these points; the other methods' areas always use every threshold.
        n_resamples: For "km" and "nne": bootstrap the area's standard error and interval.
            Resamples without a case or a control are skipped.
        rng: A seed or a NumPy generator for the bootstrap.
        progress: Show a bar once the run has taken two seconds.
    """
    choice(method, "method", ("ipcw", "km", "nne"))
    choice(window, "window", ("rank", "distance"))
    _refuse_unused(
        method,
        weights=weights,
        censoring_curve=censoring_curve,
        cause=cause,
        span=span,
        window=None if window == "rank" else window,
        n_resamples=n_resamples,
    )
    if rng is not None and n_resamples is None:
        raise ValueError("rng seeds the bootstrap: pass n_resamples= as well")
    if span is not None and real_number(span, "span", above=0) > 1:
        raise ValueError(f"span is a share of the rows, at most 1; got {span!r}")
    resamples = 0 if n_resamples is None else whole_number(n_resamples, "n_resamples", least=2)
    name, column, sign = pick_score(risk, survival)
    horizon = time_point(at, "at")
    grid = None if thresholds is None else _grid(thresholds, sign)
    subjects = read_subjects(
        time,
        event,
        {name: column},
        weights=weights,
        cause=cause,
        data=data,
        censor_codes=censor_codes,
        nan_policy=nan_policy,
    )
    rows = subjects.rows
    threads = thread_count(workers, rows.n)
    follow_up = FollowUp.of(subjects, threads)
    ended = int(follow_up.rows_ended(horizon[None])[0])
    marker = follow_up.timeline.arrange(sign * _marker(rows.columns[name], name, window))
    by_marker = Timeline.of_scores(marker, threads)
    levels, rank = by_marker.levels_and_ranks(marker)

    def cuts(among: Array) -> Array:
        return np.arange(len(among) + 1) if grid is None else cuts_at(among, grid, sign)

    def estimate(sample: Sample) -> tuple[Curve, tuple[Floats, Floats], float]:
        """The curve, its points at the thresholds to report, and its area."""
        if method == "nne":
            smooth = sample.smoothed(span or 0.25 * rows.n**-0.2, window)
            value = min(area(smooth.sensitivity, smooth.specificity), 1.0)
            return smooth, smooth.at(cuts(sample.levels)), value
        points = sample.at(cuts(sample.levels))
        # With a grid, other thresholds are worked out from the sample when they are asked for.
        curve: Curve = Tabulated(*points) if grid is None else replace(sample, progress=False)
        return curve, points, area(*points)

    curve: Curve
    if method == "ipcw":
        ipcw = Ipcw.of(follow_up, horizon[None], censoring_curve)
        curve = Tabulated.of(*ipcw.weights_by_value(by_marker))
        sensitivity, specificity = curve.at(cuts(levels))
        auc = only_estimate(ipcw.areas(by_marker, threads, std_error=True))
    else:
        sample = Sample(levels, rank, follow_up.is_case, ended, workers, progress)
        curve, (sensitivity, specificity), value = estimate(sample)
        auc = _bootstrap(value, sample, lambda each: estimate(each)[2], resamples, rng)

    return RocCurve(
        read_only(sign * np.append(-np.inf, levels) if grid is None else grid),
        read_only(sensitivity),
        read_only(specificity),
        auc,
        horizon[()] if horizon.dtype.kind == "m" else horizon.item(),
        method,
        rows.n,
        rows.n_dropped,
        levels,
        sign,
        curve,
    )


def _refuse_unused(method: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None and method not in _METHODS_OF_OPTION[name]:
            methods = " or ".join(map(repr, _METHODS_OF_OPTION[name]))
            raise ValueError(f"method={method!r} does not take {name}; {methods} does")


def _grid(thresholds: Any, sign: int) -> Array:
    grid = np.unique(time_points(thresholds, "thresholds"))[::sign]
    if not grid.size:
        raise ValueError("thresholds must hold at least one value")
    return grid


def _marker(values: Array, name: str, window: Window) -> Array:
    values = negatable(values, name)
    if window == "distance" and (exceeds_floats(values) or not np.isfinite(values).all()):
        raise ValueError(f'window="distance" needs {name} to be finite, and integers below 2**53')
    return values


def _bootstrap(
    value: float, sample: Sample, statistic: Callable[[Sample], float], resamples: int, rng: Any
) -> Estimate:
    if not resamples:
        return Estimate(value, None)
    generator = np.random.default_rng(rng)
    drawn = (
        sample.resampled(generator) for _ in tracked(range(resamples), "bootstrap", sample.progress)
    )
    replicates = np.array([statistic(each) for each in drawn if each is not None])
    if len(replicates) < 2:
        raise ValueError("fewer than two resamples had a case and a control: raise n_resamples")
    return BootstrapEstimate(value, float(replicates.std(ddof=1)), read_only(replicates))
