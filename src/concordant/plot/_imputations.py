"""The curves of a validation after multiple imputation: each imputation's, and their mean."""

from collections.abc import Mapping, Sequence

import numpy as np

from .._calibration.calibration import Calibration
from .._calibration.net_benefit import NetBenefit
from .._horizon.roc_result import RocCurve
from .._input import show_time
from .._types import Floats, Label
from ._drawing import REFERENCE, Axes, draw_line, with_legend

_POINTS = 201


def mean_roc(models: Mapping[Label, Sequence[RocCurve]], ax: Axes) -> None:
    x = np.linspace(0, 1, _POINTS)
    for model, curves in models.items():
        points = (
            (np.r_[0, 1 - each.specificity[::-1], 1], np.r_[0, each.sensitivity[::-1], 1])
            for each in curves
        )
        _draw_with_mean(ax, model, np.r_[0, x], [np.r_[0, np.interp(x, *each)] for each in points])
    ax.plot([0, 1], [0, 1], **REFERENCE)
    ax.set(xlabel="1 - specificity", ylabel="sensitivity", aspect="equal")
    with_legend(ax, "lower right", fontsize="small")


def mean_calibration(models: Mapping[Label, Sequence[Calibration]], reach: float, ax: Axes) -> None:
    for model, results in models.items():
        x = results[0].curve.predicted
        _draw_with_mean(ax, model, x, [each.curve(x) for each in results])
    ax.plot([0, 1], [0, 1], **REFERENCE)
    ax.set(xlabel=f"predicted risk by t = {show_time(results[0].at)}", ylabel="observed risk")
    ax.set(xlim=(0, reach), ylim=(0, reach), box_aspect=1)
    with_legend(ax, "upper left", fontsize="small")


def mean_benefits(models: Mapping[Label, Sequence[NetBenefit]], ax: Axes) -> tuple[Floats, Floats]:
    """Returns the thresholds, and the mean net benefit of treating all at each."""
    for model, results in models.items():
        x = results[0].thresholds
        lines = [np.interp(x, each.thresholds, each.estimate) for each in results]
        _draw_with_mean(ax, model, x, lines)
    return x, np.mean([np.interp(x, each.thresholds, each.treat_all) for each in results], axis=0)


def _draw_with_mean(ax: Axes, model: Label, x: Floats, lines: list[Floats]) -> None:
    mean = draw_line(ax, x, np.ma.masked_invalid(lines).mean(axis=0).filled(np.nan), model)
    thin = {"color": mean.get_color(), "alpha": 0.25, "linewidth": 0.5, "zorder": 1}
    ax.plot(x, np.transpose(lines), **thin)
