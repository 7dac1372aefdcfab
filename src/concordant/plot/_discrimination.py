"""Pictures of how well a score ranks: ROC curves, and AUC and C in detail."""

from collections.abc import Iterable, Mapping

import numpy as np

from .._concordance.groups import GroupConcordance
from .._concordance.periods import PeriodConcordance
from .._horizon.auc import AucOverTime
from .._horizon.roc_result import RocCurve
from .._input import show_time
from .._results.digits import decimals, describe_interval
from .._types import Name
from ._drawing import (
    REFERENCE,
    Axes,
    axes,
    draw_band,
    draw_line,
    draw_over_time,
    expect,
    labelled,
    time_axis,
    visible,
    with_legend,
)

_MOST_PERIODS = 2000
_MOST_WRITTEN = 10  # Groups whose cells have room for a number.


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


def roc(
    curves: RocCurve | Iterable[RocCurve] | Mapping[Name, RocCurve], *, ax: Axes = None
) -> Axes:
    """One ROC curve, a list of them, or a dict of them by model. The legend gives each one's
    horizon, its method if they differ, and its AUC with the 95% interval.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> ax = cc.plot.roc(cc.time_roc("time", "event", risk="age", at=20, data=cohort))
    """
    is_list = isinstance(curves, Iterable) and not isinstance(curves, Mapping)
    named = dict(enumerate(curves)) if is_list else curves  # type: ignore[arg-type]
    given = labelled(named, RocCurve, "curves", "cc.time_roc")
    ax = axes(ax)
    methods_differ = len({curve.method for curve in given.values()}) > 1
    for model, curve in given.items():
        x, y = np.r_[1, 1 - curve.specificity, 0], np.r_[1, curve.sensitivity, 0]
        method = f", {curve.method}" if methods_differ else ""
        low, high = (
            (np.nan,) * 2 if curve.auc.std_error is None else curve.auc.confidence_interval()
        )
        area = describe_interval(float(curve), low, high, decimals(float(curve), low, high, 3))
        label = f"t = {show_time(curve.at)}{method}: AUC {area}"
        shown = visible(x, y)
        draw_line(
            ax, x[shown], y[shown], label if is_list or model is None else f"{model}, {label}"
        )
    ax.plot([0, 1], [0, 1], **REFERENCE)
    ax.set(xlabel="1 - specificity", ylabel="sensitivity", aspect="equal")
    return with_legend(ax, "lower right", fontsize="small")


def auc(
    results: AucOverTime | Mapping[Name, AucOverTime],
    *,
    confidence_level: float | None = 0.95,
    ax: Axes = None,
) -> Axes:
    """AUC over time with its pointwise band: one result, a dict of them, or a comparison.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> ax = cc.plot.auc(cc.time_auc("time", "event", risk="age", at=[10, 20, 40], data=cohort))
    """
    given = labelled(results, AucOverTime, "results", "cc.time_auc", pooled=True)
    ax = axes(ax)
    for label, result in given.items():
        draw_over_time(ax, result, label, confidence_level)
    ax.axhline(0.5, **REFERENCE)
    ax.set_ylabel("AUC")
    return with_legend(ax)
