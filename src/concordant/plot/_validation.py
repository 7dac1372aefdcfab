"""Pictures of how good predicted probabilities are."""

import itertools
from collections.abc import Mapping
from string import ascii_uppercase
from typing import cast

import numpy as np

from .._calibration.calibration import Calibration
from .._calibration.net_benefit import NetBenefit
from .._calibration.validate import Validation
from .._horizon.brier import BrierOverTime
from .._input import show_time
from .._pooling import Pooled, PooledValidation
from .._results import ByStratum
from .._results.digits import fixed
from .._types import Floats, Foreign, Name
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
from ._forest import forest
from ._imputations import mean_benefits, mean_calibration, mean_roc

_FEW_POINTS = 12
_STRIP = 0.06  # A histogram's height, as a share of the range of risks.
_FEW_TREATED = 0.01


def calibration(
    results: Calibration | Mapping[Name, Calibration],
    *,
    confidence_level: float | None = 0.95,
    ax: Axes = None,
) -> Axes:
    """Observed against predicted risk: the curve with its band, and each tenth of the predictions
    with its interval. Each model's histogram lies below, and the legend has its slope and ratio.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.calibration("time", "event", survival=survival, at=20, data=cohort)
        >>> ax = cc.plot.calibration(result)
    """
    given = labelled(results, Calibration, "results", "cc.calibration")
    ax, reach = (
        axes(ax),
        max((_reach(each) for each in given.values() if each.curve.predicted.size), default=1),
    )
    for number, (label, result) in enumerate(given.items(), 1):
        slope, ratio = fixed(result.slope.estimate, 2), fixed(result.ratio.estimate, 2)
        text = ("" if label is None else f"{label}: ") + f"slope {slope}, O/E {ratio}"
        line = draw_line(ax, result.curve.predicted, result.curve.observed, text)
        if confidence_level is not None and len(result.curve.predicted) > _FEW_POINTS:
            draw_band(ax, line, *result.curve.confidence_interval(confidence_level))
        _draw_groups(ax, result, line, confidence_level)
        _draw_histogram(ax, result, line, -number * _STRIP * reach, 0.85 * _STRIP * reach)
        ax.set(xlabel=f"predicted risk by t = {show_time(result.at)}", ylabel="observed risk")
    ax.plot([0, 1], [0, 1], **REFERENCE)
    ax.set(xlim=(0, reach), ylim=(0, reach))
    ax.set_yticks([tick for tick in ax.get_yticks() if tick <= reach])
    ax.set(ylim=(-(len(given) + 0.2) * _STRIP * reach, reach), box_aspect=1)
    return with_legend(ax, "upper left", fontsize="small")


def _reach(result: Calibration) -> float:
    """Past nearly all predictions, and past every group."""
    (_, edges), groups = result._histogram, result.grouped()
    return float(min(1.05 * np.nanmax([edges[-1], *groups["high"]]), 1))


def _draw_groups(ax: Axes, result: Calibration, line: Foreign, level: float | None) -> None:
    groups, colour = result.grouped(level or 0.95), line.get_color()
    ax.scatter(groups["predicted"], groups["estimate"], 16, marker=line.own_marker, color=colour)
    if level is not None:
        ax.vlines(groups["predicted"], groups["low"], groups["high"], color=colour, linewidth=0.7)
    line.set(marker=line.own_marker, markevery=[], markersize=4)  # For the legend alone.


def _draw_histogram(
    ax: Axes, result: Calibration, line: Foreign, base: float, height: float
) -> None:
    shares, edges = result._histogram
    tops, colour = base + shares * (height / (shares.max() or 1)), line.get_color()
    ax.stairs(tops, edges, baseline=base, fill=True, color=colour, alpha=0.5, linewidth=0)
    extra = {"transform": ax.get_yaxis_transform(), "clip_on": False, "marker": line.own_marker}
    ax.scatter(-0.02, base + height / 2, 16, color=colour, **extra)


def net_benefit(
    results: NetBenefit | Mapping[Name, NetBenefit],
    *,
    confidence_level: float | None = 0.95,
    ax: Axes = None,
) -> Axes:
    """Decision curves with their bands, beside treating all and none. A long run of thresholds is
    shown as far as some model treats 1% of the subjects.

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
        line = draw_line(ax, x, result.estimate[order], "model" if label is None else label)
        if len(x) <= _FEW_POINTS:
            line.set_marker(line.own_marker)
        if confidence_level is not None:
            low, high = result.confidence_interval(confidence_level)
            draw_band(ax, line, low[order], high[order])
        if isinstance(results, ByStratum):  # Each has its own incidence.
            ax.plot(x, result.treat_all[order], color=line.get_color(), linewidth=0.7)
    treat_all = (
        np.full(len(x), np.nan) if isinstance(results, ByStratum) else result.treat_all[order]
    )
    return _frame_decisions(ax, x, treat_all, list(given.values()))


def _frame_decisions(ax: Axes, x: Floats, treat_all: Floats, results: list[NetBenefit]) -> Axes:
    draw_line(ax, x, treat_all, "treat all", **REFERENCE | {"linewidth": 1.5})
    draw_line(ax, x, np.zeros(len(x)), "treat none", **REFERENCE | {"color": "black"})
    # Treating all plunges at high thresholds, which would flatten the rest.
    top = np.nanmax([0, *(each for r in results for each in (*r.estimate, *r.treat_all))])
    top = top if top > 0 else 0.1
    ax.set(ylim=(-0.15 * top, 1.1 * top), xlabel="threshold risk", ylabel="net benefit")
    if len(x) > _FEW_POINTS:
        ax.set_xlim(0, max(map(_last_that_matters, results)))
    return with_legend(ax, "upper right", fontsize="small")


def _last_that_matters(result: NetBenefit) -> float:
    idle = result.thresholds[result.treated < _FEW_TREATED]
    return float(idle.min(initial=result.thresholds.max()) or result.thresholds.max())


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
    given = labelled(results, BrierOverTime, "results", "cc.brier", pooled=True)
    ax = axes(ax)
    for label, result in given.items():
        draw_over_time(ax, result, "model" if label is None else label, confidence_level)
    if isinstance(result, BrierOverTime):
        draw_over_time(ax, result.null, "null model", None, marker="", **REFERENCE)
    # With one case, an interval is the whole range.
    highest = max(np.nanmax(line.get_ydata(), initial=0) for line in ax.get_lines())
    ax.set(ylabel="Brier score", ylim=(0, min(ax.get_ylim()[1], 2 * highest or 1)))
    return with_legend(ax)


def validation(result: Validation | PooledValidation, *, figure: Foreign = None) -> Foreign:
    """ROC, calibration and decision curves side by side, in a new figure or the one given. After
    imputation they are the mean curves, over each imputation's thin one. Across studies it draws
    each model's forest plots of the AUC, observed / expected and the slope.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.validate("time", "event", survival=survival, at=20, data=cohort)
        >>> figure = cc.plot.validation(result)
    """
    if isinstance(result, PooledValidation) and not result._imputations:
        return _forests(result, figure)
    parts: list[Foreign] = result._imputations if isinstance(result, PooledValidation) else [result]
    if not isinstance(result, PooledValidation):
        expect(result, Validation, "result", "cc.validate")
    if figure is None:
        width = 13 if isinstance(parts[0], Validation) else 4.6
        figure = pyplot().figure(figsize=(width, 4.4), layout="constrained")
    if isinstance(parts[0], Calibration):
        mean_calibration({"model": parts}, max(map(_reach, parts)), figure.subplots())
        return figure

    left, middle, right = panels = figure.subplots(1, 3)
    if isinstance(result, Validation):
        roc(result.roc, ax=left)
        calibration(result.calibration, ax=middle)
        net_benefit(result.net_benefit, ax=right)
    else:
        _draw_imputations(parts, left, middle, right)
    right.set_box_aspect(1)
    right.set_xlim(0, max([right.get_xlim()[1], *(1.05 * result.thresholds).clip(max=1)]))
    titles = {"A": "Discrimination", "B": "Calibration", "C": "Decision curve"}
    for panel, (letter, title) in zip(panels, titles.items(), strict=True):
        panel.set_title(title)
        panel.set_title(letter, loc="left", fontweight="bold")
    return figure


def _draw_imputations(parts: list[Validation], left: Axes, middle: Axes, right: Axes) -> None:
    models, first = parts[0]._models, parts[0]
    mean_roc({model: [each.roc[model] for each in parts] for model in models}, left)
    calibrations = {model: [each.calibration[model] for each in parts] for model in models}
    mean_calibration(calibrations, max(map(_reach, first.calibration.values())), middle)
    benefits = {model: [each.net_benefit[model] for each in parts] for model in models}
    _frame_decisions(right, *mean_benefits(benefits, right), list(first.net_benefit.values()))


def _forests(result: PooledValidation, figure: Foreign) -> Foreign:
    references = {"auc": None, "ratio": 1, "slope": 1}
    measures, models = [name for name in references if name in result.measures], result._models
    if figure is None:
        studies = len(cast(Pooled, result[models[0]]["ratio"])._parts)
        size = 6.5 * len(measures), len(models) * (2 + 0.22 * min(studies, 100))
        figure = pyplot().figure(figsize=size, layout="constrained")
    panels = figure.subplots(len(models), len(measures), squeeze=False)
    for letter, (row, column) in zip(itertools.cycle(ascii_uppercase), np.ndindex(panels.shape)):
        model, name = models[row], measures[column]
        panel = forest(result[model][name], reference=references[name], ax=panels[row, column])
        panel.set_title(str(model) if len(models) > 1 else "", parse_math=False)
        panel.set_title(letter, loc="left", fontweight="bold")
    return figure
