"""Pictures of concordance in detail."""

from collections.abc import Mapping

import numpy as np

from .._input.tables import column_names
from .._results import Estimate, Table
from .._statistics.groups_result import GroupConcordance
from .._statistics.periods import PeriodConcordance
from .._types import Frame, Name
from ._drawing import (
    REFERENCE,
    Axes,
    axes,
    draw_band,
    draw_line,
    expect,
    labelled,
    time_axis,
    with_legend,
)

_MOST_PERIODS = 2000
_MOST_WRITTEN = 10  # Groups whose cells have room for a number.
_MOST_ROWS = 100


def concordance_by_period(
    results: PeriodConcordance | Mapping[Name, PeriodConcordance],
    *,
    confidence_level: float | None = 0.95,
    ax: Axes = None,
) -> Axes:
    """C over time with its pointwise band, for one result or a dict of labelled ones.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> result = cc.concordance_by_period("time", "event", risk="age", data=cohort)
        >>> ax = cc.plot.concordance_by_period(result)
    """
    given = labelled(results, PeriodConcordance, "results", "cc.concordance_by_period")
    if (periods := max(len(each.estimate) for each in given.values())) > _MOST_PERIODS:
        raise ValueError(f"a picture takes at most {_MOST_PERIODS:,} periods; got {periods:,}")
    ax = axes(ax)
    for label, result in given.items():
        edges, unit = time_axis(result.edges)
        finite = edges[np.isfinite(edges)]
        if finite.size:
            # An open end is drawn as long as a period is on average.
            length = np.ptp(finite) / max(len(finite) - 1, 1) or 1
            edges = edges.clip(finite[0] - length, finite[-1] + length)
        line = draw_line(ax, edges.repeat(2)[1:-1], result.estimate.repeat(2), label)
        if result.std_error is not None and confidence_level is not None:
            low, high = result.confidence_interval(confidence_level)
            draw_band(ax, line, low.repeat(2), high.repeat(2))
        ax.set(xlabel=unit, ylabel="C of the period's events")
    ax.axhline(0.5, **REFERENCE)
    return with_legend(ax)


def concordance_by_group(result: GroupConcordance, *, ax: Axes = None) -> Axes:
    """The matrix of groups, in colours centred on the overall C.

    Example:
        >>> result = cc.concordance_by_group([1, 2, 3, 4], risk=[9, 1, 8, 2], groups=[1, 0, 1, 0])
        >>> ax = cc.plot.concordance_by_group(result)
    """
    expect(result, GroupConcordance, "result", "cc.concordance_by_group")
    cells, ax = result.estimate, axes(ax)
    overall = np.nansum(cells * result.pairs) / result.pairs.sum()
    reach = max(np.nanmax(np.abs(cells - overall)), 0.05)
    image = ax.imshow(cells, cmap="PuOr", vmin=overall - reach, vmax=overall + reach)
    ax.figure.colorbar(image, ax=ax, label="C")
    places, labels = range(len(cells)), list(map(str, result.labels))
    is_crowded = len(cells) > _MOST_WRITTEN
    ax.set_xticks(places, labels, parse_math=False, rotation=90 * is_crowded)
    ax.set_yticks(places, labels, parse_math=False)
    ax.set(xlabel="group of the partner", ylabel="group of the event")
    for (row, column), value in np.ndenumerate(cells):
        if not is_crowded and np.isfinite(value):
            colour = "white" if abs(value - overall) > 0.6 * reach else "black"
            ax.text(column, row, f"{value:.3f}", ha="center", va="center", color=colour)
    return ax


def forest(table: Frame, *, reference: float | None = None, ax: Axes = None) -> Axes:
    """Estimates with their intervals, from a table or anything that has `.table()`, such as
    `by_stratum`. The columns before "estimate" label the rows.

    Args:
        reference: Where to draw a vertical line.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> older = cohort.age > 60
        >>> result = cc.concordance("time", "event", risk="age", strata=older, data=cohort)
        >>> ax = cc.plot.forest(result.by_stratum, reference=0.5)
    """
    has_rows = callable(getattr(table, "table", None)) and not isinstance(table, Estimate)
    given = table.table() if has_rows else table
    names = column_names(given) or []
    if "estimate" not in names:
        raise TypeError(f"table must come from a result's .table(); got {type(table).__name__}")
    estimates = np.asarray(given["estimate"], float)
    if len(estimates) > _MOST_ROWS:
        raise ValueError(f"a forest plot takes at most {_MOST_ROWS} rows; got {len(estimates):,}")
    ax, rows = axes(ax), np.arange(len(estimates))
    (line,) = ax.plot(estimates, rows, "s", markersize=5)
    if {"low", "high"} <= set(names):
        ends = (np.asarray(given[name], float) for name in ("low", "high"))
        ax.hlines(rows, *ends, color=line.get_color())
    if reference is not None:
        ax.axvline(reference, **REFERENCE)
    keys = names[: names.index("estimate")]
    labels = Table({str(key): np.asarray(given[key]) for key in keys}).cells()
    ax.set_yticks(rows, [", ".join(each) for each in labels] or rows.astype(str), parse_math=False)
    ax.set_ylabel(", ".join(map(str, keys)), parse_math=False)
    ax.set(xlabel="estimate", ylim=(len(rows) - 0.5, -0.5))
    return ax
