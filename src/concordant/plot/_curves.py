"""Kaplan-Meier and incidence curves."""

from collections.abc import Mapping

import numpy as np

from .._results.curves import CumulativeIncidence, Curve, KaplanMeier
from .._types import Array, Floats, Label, Name, Value
from ._drawing import Axes, axes, draw_band, draw_line, labelled, time_axis, visible, with_legend

_MOST_MARKS = 400
_BELOW_AXIS, _LINE_HEIGHT = 38, 13  # In points.


def kaplan_meier(
    curves: KaplanMeier | Mapping[Name, KaplanMeier],
    *,
    confidence_level: float | None = 0.95,
    at_risk: bool = True,
    censoring_marks: bool = True,
    ax: Axes = None,
) -> Axes:
    """One curve, or a dict of labelled ones, with pointwise bands unless the level is None.

    A curve with strata is drawn by stratum. The numbers at risk stand below the axis, at its ticks.

    Example:
        >>> ax = cc.plot.kaplan_meier(cc.kaplan_meier([1, 2, 3, 4], [1, 1, 0, 1]))
    """
    given = labelled(_by_stratum(curves), KaplanMeier, "curves", "cc.kaplan_meier")
    ax = _draw(axes(ax), given, confidence_level, at_risk, censoring_marks)
    is_reverse = next(iter(given.values())).reverse
    ax.set(ylabel="still followed" if is_reverse else "survival", ylim=(0, 1.02))
    return with_legend(ax)


def cumulative_incidence(
    curves: CumulativeIncidence | Mapping[Name, CumulativeIncidence],
    *,
    confidence_level: float | None = 0.95,
    at_risk: bool = True,
    censoring_marks: bool = True,
    ax: Axes = None,
) -> Axes:
    """One curve, or a dict of labelled ones, drawn as by `plot.kaplan_meier`.

    Example:
        >>> curve = cc.cumulative_incidence([1, 2, 3, 4], [1, 2, 0, 1], cause=1)
        >>> ax = cc.plot.cumulative_incidence(curve)
    """
    given = labelled(_by_stratum(curves), CumulativeIncidence, "curves", "cc.cumulative_incidence")
    ax = _draw(axes(ax), given, confidence_level, at_risk, censoring_marks)
    ax.set(ylabel="cumulative incidence", ylim=(0, None))
    return with_legend(ax)


def _by_stratum(curves: object) -> object:
    return curves.by_stratum or curves if isinstance(curves, Curve) else curves


def _draw(
    ax: Axes, curves: Mapping[Label, Curve], level: float | None, at_risk: bool, marks: bool
) -> Axes:
    colours = []
    for label, curve in curves.items():
        x, unit = time_axis(curve.time)
        finite = np.isfinite(x)
        steps, values = curve.time[finite], curve(curve.time[finite])
        columns = [np.append(min(x[0], 0), x[finite]), np.append(curve._steps.start, values)]
        if level is not None:
            ends = curve.confidence_interval(steps, level)
            columns += [np.append(curve._steps.start, end) for end in ends]
        shown = visible(*columns[:2])
        times, estimates, *band = (column[shown] for column in columns)
        line = draw_line(ax, times, estimates, label, drawstyle="steps-post")
        colours.append(line.get_color())
        if band:
            draw_band(ax, line, *band, step="post")
        if marks and not getattr(curve, "reverse", False):
            is_censored = curve.censored[finite] > 0
            _mark(ax, x[finite][is_censored], values[is_censored], line.get_color())
        ax.set_xlabel(unit)
    if at_risk:
        _write_numbers_at_risk(ax, curves, colours)
    return ax


def _mark(ax: Axes, x: Floats, y: Floats, colour: object) -> None:
    if len(x) > _MOST_MARKS:
        some = np.unique(x.searchsorted(np.linspace(x[0], x[-1], _MOST_MARKS)))
        x, y = x[some], y[some]
    ax.scatter(x, y, marker="|", s=25, linewidths=0.7, color=colour)


def _write_numbers_at_risk(ax: Axes, curves: Mapping[Label, Curve], colours: list[Value]) -> None:
    left, right = ax.get_xlim()
    ticks = np.array([tick for tick in ax.get_xticks() if left <= tick <= right])
    # A second call on the same axes continues the table.
    first = getattr(ax, "lines_at_risk", 0)
    ax.lines_at_risk = first + len(curves)

    def write(
        text: str, x: float, line: int, place: object, shift: float = 0, **style: object
    ) -> None:
        offset = shift, -_BELOW_AXIS - _LINE_HEIGHT * line
        style |= {"textcoords": "offset points", "va": "top", "fontsize": "small"}
        ax.annotate(text, (x, 0), offset, (place, "axes fraction"), parse_math=False, **style)

    if first == 0:
        write("at risk", 0, 0, "axes fraction", ha="left")
    for line, (label, curve) in enumerate(curves.items(), first + 1):
        colour = colours[line - first - 1]
        if label is not None:
            write(str(label), 0, line, "axes fraction", -12, ha="right", color=colour)
        for tick, count in zip(
            ticks, curve.number_at_risk(_as_times(ticks, curve.time)), strict=True
        ):
            write(f"{count:,.0f}", tick, line, "data", ha="center", color=colour)


def _as_times(ticks: Floats, like: Array) -> Array:
    """The inverse of `time_axis`. Whole ticks of a coarse unit hold those at risk in between."""
    if like.dtype.kind != "m":
        return ticks
    (length,), _ = time_axis(np.ones(1, like.dtype))
    return np.asarray(np.ceil(np.round(ticks / length, 6)), np.int64).astype(like.dtype)
