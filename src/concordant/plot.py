"""Pictures, drawn with matplotlib (extra `plot`). Each function takes `ax=` and returns it."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from ._extras import require
from ._input import choice, show_time, with_unit
from ._metrics.auc_result import AucOverTime
from ._metrics.concordance import concordance
from ._metrics.roc_result import RocCurve
from ._models.curves import KaplanMeier
from ._simulation.cohort import Cohort
from ._types import Array, Floats

__all__ = ["auc", "cohort", "kaplan_meier", "roc", "sweep"]

Axes: TypeAlias = Any

_LABELLED = "concordant"
_MAX_POINTS = 5000
_CHANCE = {"color": "0.6", "linestyle": "--", "linewidth": 1}


def sweep(table: Any, *, ax: Axes = None) -> Axes:
    """The oracle's C (lines) and simulated C (points, with one standard deviation) of a sweep."""
    ax = _axes(ax)
    name = next(iter(table.keys()))
    values = np.asarray(table[name])
    if values.dtype.kind in "iuf" and np.isfinite(values).all():
        order = np.argsort(values)
        x = values[order]
    else:
        x = order = np.arange(len(values))
        ax.set_xticks(x, [str(each) for each in values], parse_math=False)
    for suffix, label in (("", "censored"), ("_uncensored", "uncensored")):
        oracle, mean, sd = (
            np.asarray(table[c + suffix])[order] for c in ("oracle", "c_mean", "c_sd")
        )
        line = _line(ax, x, oracle, label)
        ax.errorbar(x, mean, sd, fmt="o", markersize=3, linewidth=1, color=line.get_color())
    ax.set(xlabel=name, ylabel="Harrell's C of the true hazard")
    return _with_legend(ax)


def cohort(
    subjects: Cohort,
    *,
    view: Literal["ranking", "times", "survival"] = "ranking",
    at: float | None = None,
    ax: Axes = None,
) -> Axes:
    """One view of a simulated cohort. Scatter plots show its first 5,000 subjects.

    Args:
        view: "ranking" is event time against true survival, with both values of C; "times" is the
            distribution of event times; "survival" is true survival against age.
        at: The time for true survival; by default tmax, or else the median event time.
    """
    choice(view, "view", ("ranking", "times", "survival"))
    ax = _axes(ax)
    happens = np.isfinite(subjects.event_time)
    times = subjects.event_time[happens]
    if not times.size:
        raise ValueError("no subject of this cohort ever has the event")
    if view == "times":
        positive = times[times > 0]
        ax.hist(positive, np.geomspace(positive.min() / 1.01, positive.max() * 1.01, 41))
        ax.set(xscale="log", xlabel="event time, uncensored", ylabel="subjects")
        if subjects.tmax is not None:
            ax.axvline(subjects.tmax, color="0.3", linestyle=":", label="end of follow-up")
        return _with_legend(ax)

    if at is None:
        at = float(np.median(times)) if subjects.tmax in (None, np.inf) else subjects.tmax
    survival, label = subjects.survival_at(at)[:_MAX_POINTS], f"true survival to t = {at:.4g}"
    dots = {"linestyle": "", "marker": ".", "markersize": 3}
    if view == "survival":
        ax.plot(subjects.age[:_MAX_POINTS], survival, **dots)
        ax.set(xlabel="age", ylabel=label)
        return ax

    seen, shown = subjects.event[:_MAX_POINTS], subjects.event_time[:_MAX_POINTS]
    _line(ax, survival[seen], shown[seen], "event observed", **dots)
    _line(ax, survival[~seen], shown[~seen], "censored first", **dots)
    censored, uncensored = (
        concordance(time, event, risk=subjects.linear_predictor, std_error=False)
        for time, event in ((subjects.time, subjects.event), (subjects.event_time, happens))
    )
    title = f"C = {censored:.3f} censored, {uncensored:.3f} uncensored"
    ax.set(yscale="log", xlabel=label, ylabel="event time", title=title)
    return _with_legend(ax)


def kaplan_meier(
    curves: KaplanMeier | Mapping[Any, KaplanMeier],
    *,
    confidence_level: float | None = 0.95,
    ax: Axes = None,
) -> Axes:
    """One curve, or a dict of labelled ones, with pointwise bands unless the level is None."""
    ax = _axes(ax)
    for label, curve in (curves if isinstance(curves, Mapping) else {None: curves}).items():
        x, unit = _time_axis(curve.time)
        finite = np.isfinite(x)
        x, steps = np.append(min(x[0], 0), x[finite]), curve.time[finite]
        line = _line(ax, x, np.append(1, curve(steps)), label, drawstyle="steps-post")
        if confidence_level is not None:
            band = curve.confidence_interval(steps, confidence_level)
            _band(ax, line, np.append(1, band.low), np.append(1, band.high), step="post")
        ax.set(
            xlabel=unit, ylabel="still followed" if curve.reverse else "survival", ylim=(0, 1.02)
        )
    return _with_legend(ax)


def roc(curves: RocCurve | Iterable[RocCurve] | Mapping[Any, RocCurve], *, ax: Axes = None) -> Axes:
    """One ROC curve, a list of them labelled by horizon, or a dict of labelled ones."""
    ax = _axes(ax)
    if isinstance(curves, Mapping):
        labelled = list(curves.items())
    else:
        listed = [curves] if isinstance(curves, RocCurve) else curves
        labelled = [(f"t = {show_time(curve.at)}", curve) for curve in listed]
    for label, curve in labelled:
        x, y = np.r_[1, 1 - curve.specificity, 0], np.r_[1, curve.sensitivity, 0]
        _line(ax, x, y, f"{label}: AUC {curve.auc.estimate:.3f}")
    ax.plot([0, 1], [0, 1], **_CHANCE)
    ax.set(xlabel="1 - specificity", ylabel="sensitivity", aspect="equal")
    return _with_legend(ax, "lower right")


def auc(
    results: AucOverTime | Mapping[Any, AucOverTime],
    *,
    confidence_level: float = 0.95,
    ax: Axes = None,
) -> Axes:
    """AUC over time with its pointwise band, for one result or a dict of labelled ones."""
    ax = _axes(ax)
    for label, result in (results if isinstance(results, Mapping) else {None: results}).items():
        order = np.argsort(result.at)
        x, unit = _time_axis(result.at[order])
        line = _line(ax, x, result.estimate[order], label, marker=".")
        if result.std_error is not None:
            band = result.confidence_interval(confidence_level)
            _band(ax, line, band.low[order], band.high[order])
        ax.set(xlabel=unit, ylabel="AUC")
    ax.axhline(0.5, **_CHANCE)
    return _with_legend(ax)


def _axes(ax: Axes) -> Axes:
    if ax is not None:
        return ax
    return require("matplotlib.pyplot", "plot", "matplotlib").subplots(layout="constrained")[1]


def _time_axis(time: Array) -> tuple[Floats, str]:
    x, unit = with_unit(time)
    return x, f"time ({unit})" if unit else "time"


def _line(ax: Axes, x: Array, y: Array, label: object, **style: Any) -> Any:
    if label is not None:
        style |= {"label": str(label), "gid": _LABELLED}
    return ax.plot(x, y, **style)[0]


def _band(ax: Axes, line: Any, low: Floats, high: Floats, **style: Any) -> None:
    ax.fill_between(
        line.get_xdata(), low, high, color=line.get_color(), alpha=0.2, linewidth=0, **style
    )


def _with_legend(ax: Axes, place: str = "best") -> Axes:
    """Shows labels as typed: matplotlib would hide "_x" and read "$5 to $9" as a formula."""
    ours = [line for line in ax.get_lines() if line.get_gid() == _LABELLED]
    handles = ours + [each for each in ax.get_legend_handles_labels()[0] if each not in ours]
    if handles:
        legend = ax.legend(handles, ["label"] * len(handles), loc=place)
        for text, handle in zip(legend.get_texts(), handles, strict=True):
            text.set(text=handle.get_label(), parse_math=handle not in ours)
    return ax
