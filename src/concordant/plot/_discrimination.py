"""Pictures of how well a score ranks."""

from collections.abc import Iterable, Mapping

import numpy as np

from .._horizon.auc import AucOverTime
from .._horizon.roc_result import RocCurve
from .._input import show_time
from .._results.digits import decimals, describe_interval
from .._types import Name
from ._drawing import (
    REFERENCE,
    Axes,
    axes,
    draw_line,
    draw_over_time,
    labelled,
    visible,
    with_legend,
)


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
