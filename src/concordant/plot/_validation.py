"""Pictures of how good predicted probabilities are."""

from collections.abc import Mapping

import numpy as np

from .._input import show_time
from .._statistics.brier_result import BrierOverTime
from .._statistics.calibration_result import Calibration
from .._statistics.net_benefit import NetBenefit
from .._statistics.validation_result import Validation
from .._types import Foreign, Name
from ._discrimination import roc
from ._drawing import (
    REFERENCE,
    Axes,
    axes,
    draw_band,
    draw_line,
    draw_over_time,
    expect,
    labelled,
    pyplot,
    with_legend,
)

_FEW_POINTS = 12
_HISTOGRAM_HEIGHT = 0.12  # Of the axes.


def calibration(
    results: Calibration | Mapping[Name, Calibration],
    *,
    confidence_level: float | None = 0.95,
    ax: Axes = None,
) -> Axes:
    """Observed against predicted risk with its band, above a histogram of the predictions.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.calibration("time", "event", survival=survival, at=20, data=cohort)
        >>> ax = cc.plot.calibration(result)
    """
    given = labelled(results, Calibration, "results", "cc.calibration")
    ax, reach = axes(ax), 0.0
    for label, result in given.items():
        x, y = result.curve.predicted, result.curve.observed
        is_few = len(x) <= _FEW_POINTS
        line = draw_line(ax, x, y, label, marker="o" if is_few else "")
        if confidence_level is not None:
            low, high = result.curve.confidence_interval(confidence_level)
            if is_few:
                ax.vlines(x, low, high, color=line.get_color(), linewidth=1)
            else:
                draw_band(ax, line, low, high)
        counts, edges = result._histogram
        heights = np.append(counts, 0) * (_HISTOGRAM_HEIGHT / counts.max())
        style = {"step": "post", "color": line.get_color(), "alpha": 0.3, "linewidth": 0}
        ax.fill_between(edges, heights, transform=ax.get_xaxis_transform(), **style)
        reach = max(reach, np.nanmax([*x, *y]))
        ax.set(xlabel=f"predicted risk by t = {show_time(result.at)}", ylabel="observed risk")
    ax.plot([0, 1], [0, 1], **REFERENCE)
    limits = 0, min(1.1 * reach, 1)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    return with_legend(ax, "upper left")


def net_benefit(
    results: NetBenefit | Mapping[Name, NetBenefit],
    *,
    confidence_level: float | None = 0.95,
    ax: Axes = None,
) -> Axes:
    """Decision curves beside treating all and none, with bands after a bootstrap.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.net_benefit("time", "event", survival=survival, at=20, data=cohort)
        >>> ax = cc.plot.net_benefit(result)
    """
    given = labelled(results, NetBenefit, "results", "cc.net_benefit")
    ax = axes(ax)
    for label, result in given.items():
        order = np.argsort(result.thresholds)
        x = result.thresholds[order]
        marker = "o" if len(x) <= _FEW_POINTS else ""
        line = draw_line(
            ax, x, result.estimate[order], "model" if label is None else label, marker=marker
        )
        if result.std_error is not None and confidence_level is not None:
            low, high = result.confidence_interval(confidence_level)
            draw_band(ax, line, low[order], high[order])
    draw_line(ax, x, result.treat_all[order], "treat all", **REFERENCE)
    draw_line(ax, x, result.treat_none, "treat none", color="0.2", linewidth=1)
    # Treating all plunges at high thresholds, which would flatten the rest.
    top = np.nanmax([each for r in given.values() for each in (*r.estimate, *r.treat_all)])
    top = top if top > 0 else 0.1
    ax.set(ylim=(-0.15 * top, 1.1 * top), xlabel="threshold risk", ylabel="net benefit")
    return with_legend(ax, "upper right")


def brier(
    results: BrierOverTime | Mapping[Name, BrierOverTime],
    *,
    confidence_level: float | None = 0.95,
    ax: Axes = None,
) -> Axes:
    """The Brier score over time beside the null model's: one result, a dict, or a comparison.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> ax = cc.plot.brier(cc.brier("time", "event", survival=survival, at=20, data=cohort))
    """
    given = labelled(results, BrierOverTime, "results", "cc.brier")
    ax = axes(ax)
    for label, result in given.items():
        draw_over_time(ax, result, "model" if label is None else label, confidence_level)
    draw_over_time(ax, result.null, "null model", None, marker="", **REFERENCE)
    ax.set(ylabel="Brier score", ylim=(0, None))
    return with_legend(ax)


def validation(result: Validation, *, figure: Foreign = None) -> Foreign:
    """ROC, calibration and decision curves side by side, in a new figure or the one given.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.validate("time", "event", survival=survival, at=20, data=cohort)
        >>> figure = cc.plot.validation(result)
    """
    expect(result, Validation, "result", "cc.validate")
    if figure is None:
        figure = pyplot().figure(figsize=(13, 4.4), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    roc(result.roc, ax=left).set_title("Discrimination")
    calibration(result.calibration, ax=middle).set_title("Calibration")
    net_benefit(result.net_benefit, ax=right).set(title="Decision curve", box_aspect=1)
    return figure
