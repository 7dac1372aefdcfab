"""Pictures of simulations."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from .._concordance.concordance import concordance
from .._input import choice
from .._simulation.cohort import Cohort
from .._simulation.planned import SampleSize
from .._types import Floats, Frame, Name
from ._drawing import Axes, axes, draw_line, expect, labelled, with_legend

_MAX_POINTS = 5000
_DOTS = {"linestyle": "", "marker": ".", "markersize": 3}


def sweep(table: Frame, *, ax: Axes = None) -> Axes:
    """The oracle's C (lines) and simulated C (points, with one standard deviation) of a sweep.
    Over `n`, the width of C's interval.

    Example:
        >>> ax = cc.plot.sweep(cc.sweep(beta=[1, 2], n=100, replicates=2, rng=0))
    """
    if not hasattr(table, "keys") or "c_mean" not in list(table.keys()):
        raise TypeError(f"table must come from cc.sweep; got {type(table).__name__}")
    ax = axes(ax)
    name = next(iter(table.keys()))
    values = np.asarray(table[name])
    if name == "n":
        order = np.argsort(values)
        draw_line(ax, values[order], np.asarray(table["width"])[order], None, marker="o")
        ax.set(xlabel="subjects", ylabel="median width of the 95% interval of C", ylim=(0, None))
        return ax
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
        line = draw_line(ax, x, oracle, label)
        ax.errorbar(x, mean, sd, fmt="o", markersize=3, linewidth=1, color=line.get_color())
    ax.set(xlabel=name, ylabel="Harrell's C of the true hazard")
    return with_legend(ax)


def sample_size(plans: SampleSize | Mapping[Name, SampleSize], *, ax: Axes = None) -> Axes:
    """Width or power against the number of subjects, with a point at the size found: for one
    plan, or a dict of labelled ones.

    Example:
        >>> ax = cc.plot.sample_size(cc.sample_size(cc.Scenario(), rival=0.83, power=0.8, rng=0))
    """
    given = labelled(plans, SampleSize, "plans", "cc.sample_size")
    if len({plan.width is None for plan in given.values()}) > 1:
        raise ValueError("plans has both widths and powers: draw them on two axes")
    ax = axes(ax)
    for label, plan in given.items():
        n, _, reached = plan.table().values()
        line = draw_line(ax, n, reached, label)
        ax.scatter(plan.n, plan.width or plan.power, color=line.get_color(), marker=line.own_marker)
    goal = (
        "power" if plan.power else f"median width of the {100 * plan.confidence_level:g}% interval"
    )
    ax.set(xlabel="subjects", ylabel=goal, xlim=(0, None), ylim=(0, 1.02 if plan.power else None))
    return with_legend(ax)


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

    Example:
        >>> ax = cc.plot.cohort(cc.Scenario().simulate(500, rng=0), view="ranking")
    """
    choice(view, "view", ("ranking", "times", "survival"))
    expect(subjects, Cohort, "subjects", "Scenario.simulate")
    ax = axes(ax)
    if view == "survival":
        survival, label = _true_survival(subjects, at)
        ax.plot(subjects.age[:_MAX_POINTS], survival, **_DOTS)
        ax.set(xlabel="age", ylabel=label)
        return ax

    times = _finite_event_times(subjects)
    if view == "times":
        positive = times[times > 0]
        ax.hist(positive, np.geomspace(positive.min() / 1.01, positive.max() * 1.01, 41))
        ax.set(xscale="log", xlabel="event time, uncensored", ylabel="subjects")
        if subjects.tmax is not None:
            ax.axvline(subjects.tmax, color="0.3", linestyle=":", label="end of follow-up")
        return with_legend(ax)

    survival, label = _true_survival(subjects, at)
    happens = np.isfinite(subjects.event_time)
    seen, shown = subjects.event[:_MAX_POINTS], subjects.event_time[:_MAX_POINTS]
    draw_line(ax, survival[seen], shown[seen], "event observed", **_DOTS)
    draw_line(ax, survival[~seen], shown[~seen], "censored first", **_DOTS)
    censored, uncensored = (
        concordance(time, event, risk=subjects.linear_predictor, std_error=False)
        for time, event in ((subjects.time, subjects.event), (subjects.event_time, happens))
    )
    title = f"C = {censored:.3f} censored, {uncensored:.3f} uncensored"
    ax.set(yscale="log", xlabel=label, ylabel="event time", title=title)
    return with_legend(ax)


def _finite_event_times(subjects: Cohort) -> Floats:
    times = subjects.event_time[np.isfinite(subjects.event_time)]
    if not times.size:
        raise ValueError("no subject of this cohort ever has the event")
    return times


def _true_survival(subjects: Cohort, at: float | None) -> tuple[Floats, str]:
    """Of the subjects shown, and its label."""
    if at is None:
        is_endless = subjects.tmax in (None, np.inf)
        at = float(np.median(_finite_event_times(subjects))) if is_endless else subjects.tmax
    return subjects.survival_at(at)[:_MAX_POINTS], f"true survival to t = {at:.4g}"
