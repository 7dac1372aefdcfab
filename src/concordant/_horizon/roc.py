"""The time-dependent ROC curve, by three estimators."""

from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from .. import _core
from .._inference import Inference, Request, run
from .._input import Call, choice, real_number, time_point
from .._input.numbers import exceeds_floats, ordered
from .._input.options import RocOptions, Unpack, lists_options
from .._results import Estimate, Fit, read_only
from .._results.intervals import PROPORTION
from .._sample import Axis, Prediction, Sample, read_predictions
from .._sample.censoring import WAYS_OF_CENSORING, is_set
from .._types import Array, Column, Columns, Value
from .auc import at_only_horizon, auc_result, auc_statistic
from .heagerty import Heagerty
from .horizons import CoreHorizons, Horizons, horizon_info, require_one
from .roc_points import PointErrors, Roles
from .roc_result import Levels, RocCurve, plain_horizon
from .weighting import read_at_horizons

RocMethod = Literal["ipcw", "km", "nne"]
Window = Literal["rank", "distance"]

_IPCW_ONLY = {"weights", "strata", "entry", "cause", *WAYS_OF_CENSORING}


class Estimator(NamedTuple):
    method: RocMethod = "ipcw"
    span: float | None = None
    window: Window = "rank"


@lists_options
def time_roc(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    method: RocMethod = "ipcw",
    span: float | None = None,
    window: Window = "rank",
    thresholds: Value = None,
    **options: Unpack[RocOptions],
) -> RocCurve:
    """Sensitivity and specificity of a marker for an event at or before a horizon (Heagerty,
    Lumley and Pepe, 2000).

    Args:
        at: The horizon. It needs at least one case and one control.
        method: "ipcw" weights for censoring as `time_auc` does, and takes all its options. "km" is
            Heagerty's estimator by Bayes' rule, which can be non-monotone and leave [0, 1]. "nne"
            is his smooth nearest-neighbour estimator. Those two take `timefix` and `cluster`, and
            have intervals only with `n_resamples`. All take O(n log n).
        span: For "nne", the half-width of a neighbourhood as a share of the rows; by default
            0.25 n^(-1/5).
        window: For "nne". "rank" picks neighbours by mid-rank and ignores the marker's scale;
            "distance" picks them as R's survivalROC does.
        thresholds: Report the curve at these alone. The area always uses every threshold.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> cc.time_roc(time, event, risk=[4, 2, 3, 1], at=2).auc.estimate
        0.75
    """
    call = Call(RocOptions, options, time, event, risk, survival)
    estimator = Estimator(method, span, window)
    _check(estimator, call)
    times, inference = np.array(time_point(at, "at"), ndmin=1), Inference.of(call.options)
    if estimator.method != "ipcw":
        sample, models = read_predictions(call, at=times, for_models="compare_auc")
        ((marker,),), horizon = models.values(), Horizons.of(sample, times)
        return _heagerty_curve(sample, marker, horizon, inference, estimator, thresholds)
    sample, horizon, markers = read_at_horizons(call, times, for_models="compare_auc")
    ((marker,),) = markers.models.values()
    (fit,) = run(sample, auc_statistic(horizon, markers), inference).values()
    auc = at_only_horizon(auc_result(fit, sample, horizon))
    (order,) = markers.at(0).values()
    return ipcw_curve(sample, marker, horizon, [order], auc, thresholds, order)


def _check(estimator: Estimator, call: Call) -> None:
    method, span, window = estimator
    choice(method, "method", ("ipcw", "km", "nne"))
    choice(window, "window", ("rank", "distance"))
    given = {keyword for keyword in _IPCW_ONLY if is_set(call.options, keyword)}
    if call.prepared is not None:
        given |= call.prepared.options & _IPCW_ONLY
    given |= {
        keyword for keyword in ("influence", "censoring_weights") if call.options.get(keyword)
    }
    if method != "ipcw" and given:
        raise ValueError(f"method={method!r} does not take {min(given)}; 'ipcw' does")
    if method != "nne" and (span is not None or window != "rank"):
        name = "window" if span is None else "span"
        raise ValueError(f"method={method!r} does not take {name}; 'nne' does")
    if span is not None and real_number(span, "span", above=0) > 1:
        raise ValueError(f"span is a share of the rows, at most 1; got {span!r}")


def ipcw_curve(
    sample: Sample,
    marker: Prediction,
    horizon: Horizons,
    grouping: list[_core.SortedMarker],
    auc: Estimate,
    thresholds: Value,
    already_sorted: _core.SortedMarker | None = None,
) -> RocCurve:
    """`grouping` has the models whose weights for censoring it shares."""
    layout, values = _Layout.of(sample, marker, horizon, Estimator(), thresholds)
    sort = partial(_core.SortedMarker, sample.core, values, marker.high_is_risk)
    order = already_sorted if already_sorted and values is marker.values else sort()
    within_strata = overall = _Ipcw(sample.detached(), horizon, order, grouping)
    if sample.info.has_several_strata:
        overall = overall._replace(marker=sort(False))
    curve = layout.curve(overall.table(), auc, auc._fit, overall)
    if sample.info.strata is None:
        return curve
    return replace(curve, _of_stratum=partial(_stratum_curve, layout, within_strata, auc))


def _heagerty_curve(
    sample: Sample,
    marker: Prediction,
    horizon: Horizons,
    inference: Inference,
    estimator: Estimator,
    thresholds: Value,
) -> RocCurve:
    layout, values = _Layout.of(sample, marker, horizon, estimator, thresholds)
    order, sample = _core.SortedMarker(sample.core, values, marker.high_is_risk), sample.detached()
    sizes = horizon.sizes(sample)
    require_one(sizes, horizon.diagnose(sample, sizes).without_pairs(sizes, sample.info))
    kind = "bayes" if estimator.method == "km" else estimator.window
    span = estimator.span or 0.25 * sample.info.n**-0.2
    cases, controls = sizes.cells["n_cases"].item(), sizes.cells["n_controls"].item()
    sizes.cells["effective_cases"], sizes.cells["effective_controls"] = cases, controls
    heagerty = Heagerty(sample, horizon, order, kind, span, inference, cases, controls)
    table = heagerty.curve(sample)
    auc = Estimate._of(horizon_info(sample, horizon, sizes), heagerty.area(table))
    return layout.curve(table, auc, sizes.pick(0), heagerty)


def _plain_numbers(marker: Prediction, window: Window) -> Array:
    name, values = marker.name, ordered(marker.given, marker.name)
    if values.dtype.kind == "m":
        raise TypeError(f"{name} must be plain numbers, not durations: divide by a unit of time")
    if window == "rank":
        return values
    if exceeds_floats(values) or not np.isfinite(values).all():
        raise ValueError(f'window="distance" needs {name} to be finite, and integers below 2**53')
    return values if values.dtype.kind == "f" else values.astype(float)


class _Ipcw(NamedTuple):
    """The curve of all the rows, or of one stratum."""

    sample: Sample
    horizons: Horizons
    marker: _core.SortedMarker
    grouping: list[_core.SortedMarker]
    stratum: int | None = None

    @property
    def _for_core(self) -> CoreHorizons:
        return self.horizons.grouped(self.sample, self.grouping).for_core

    def table(self) -> "_core.RocTable":
        return _core.roc_curve(self.sample.core, self._for_core, self.marker, self.stratum)

    def __call__(self, cuts: Array) -> list[Fit]:
        core, horizons, stratum = self.sample.core, self._for_core, self.stratum
        request = Request(errors=True, by_stratum=True)
        found = _core.accuracy(core, horizons, self.marker, stratum, cuts.tolist(), request)
        fits = [Fit(*each, scale=PROPORTION) for each in found]
        return fits if stratum is None else [fit.in_strata(stratum) for fit in fits]


class _Layout(NamedTuple):
    """Puts the core's tables in the marker's own terms."""

    at: Value
    method: RocMethod
    axis: Axis
    levels: Levels
    """Still without their values."""
    grid: Value
    rows: int

    @classmethod
    def of(
        cls,
        sample: Sample,
        marker: Prediction,
        horizon: Horizons,
        estimator: Estimator,
        grid: Value,
    ) -> tuple["_Layout", Array]:
        """With the marker as the core takes it."""
        axis, (values,) = Axis.shared_by(_plain_numbers(marker, estimator.window))
        levels = Levels(np.empty(0), marker.high_is_risk, marker.categories)
        return cls(horizon.at[0], estimator.method, axis, levels, grid, sample.rows.n), values

    def curve(
        self, table: "_core.RocTable", auc: Estimate, sizes: Fit, errors: PointErrors
    ) -> RocCurve:
        levels = self.levels._replace(values=self.axis.restore(table.thresholds[1:]))
        shown: slice | Array = slice(None)
        if self.grid is None:
            thresholds = _every_threshold(table.thresholds, levels)
        else:
            thresholds, shown = _grid(self.grid, levels)
        cases, controls = sizes.field("effective_cases"), sizes.field("effective_controls")
        return RocCurve(
            thresholds=read_only(thresholds),
            sensitivity=read_only(table.sensitivity[shown]),
            specificity=read_only(table.specificity[shown]),
            auc=auc,
            at=plain_horizon(self.at),
            method=self.method,
            n_cases=sizes.field("n_cases"),
            n_controls=sizes.field("n_controls"),
            _info=auc._info,
            _levels=levels,
            _at_every_cut=(table.sensitivity, table.specificity),
            _roles=Roles(cases, controls, table.share_of_cases),
            _errors=errors,
            _rows=self.rows,
        )


def _stratum_curve(layout: _Layout, within_strata: _Ipcw, auc: Estimate, stratum: int) -> RocCurve:
    own, area = within_strata._replace(stratum=stratum), auc._in_stratum(stratum)
    return layout.curve(own.table(), area, area._fit, own)


def _every_threshold(numbers: Array, levels: Levels) -> Array:
    """`numbers` are the levels behind one free place, for the threshold that all pass."""
    if levels.categories is not None:
        return np.fromiter([None, *(levels.categories[level] for level in levels.values)], object)
    if numbers.dtype.kind == "f":
        numbers[0] = levels.below_all
        return numbers
    exact = levels.values.astype(object if exceeds_floats(levels.values) else float)
    return np.append(levels.below_all, exact)


def _grid(given: Value, levels: Levels) -> tuple[Array, Array]:
    thresholds, cuts = (each.ravel() for each in levels.cuts(given, "thresholds"))
    if not thresholds.size:
        raise ValueError("thresholds must hold at least one value")
    sign = 1 if levels.high_is_risk else -1
    _, firsts = np.unique(
        thresholds if levels.categories is None else sign * cuts, return_index=True
    )
    return thresholds[firsts[::sign]], cuts[firsts[::sign]]
