"""The time-dependent ROC curve, by three estimators."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from .. import _core
from .._inference import Inference, Request
from .._input import Call, choice, real_number, time_point
from .._input.numbers import exceeds_floats, ordered
from .._input.options import RocOptions, Unpack, lists_options
from .._results import Estimate, RawEstimates, read_only
from .._results.intervals import PROPORTION
from .._sample import Axis, Models, Prediction, Sample, read_predictions
from .._sample.censoring import WAYS_OF_CENSORING, is_set
from .._sample.predictions import THE_MODEL
from .._types import Array, Column, Columns, Label, Value
from .auc import at_only_horizon, auc_result, auc_statistic
from .diagnosis import require_one
from .heagerty import Heagerty
from .horizons import AtHorizons, Horizons, read_at_horizons
from .roc_points import PointErrors, Roles
from .roc_result import Levels, RocCurve, plain_horizon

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
        horizon = Horizons.of(sample, times)
        kept = KeptRows.of(sample, horizon, models, window)
        return _heagerty_curve(kept, inference, estimator, thresholds)
    given = read_at_horizons(call, times, for_models="compare_auc")
    kept = KeptRows.of(given.sample, given.horizons, given.models)
    (raw,) = kept.weighted.run(auc_statistic, inference).values()
    return ipcw_curve(kept, THE_MODEL, at_only_horizon(auc_result(raw, kept.weighted)), thresholds)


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


@dataclass
class KeptRows:
    """What a curve keeps for its points' errors and its strata. None of it is the caller's."""

    sample: Sample
    horizon: Horizons
    models: Models
    """All the models that share the weights for censoring."""
    axes: dict[Label, Axis]

    @classmethod
    def of(
        cls, sample: Sample, horizon: Horizons, models: Models, window: Window = "rank"
    ) -> "KeptRows":
        copies, axes = {}, {}
        for label, (marker,) in models.items():
            axes[label], (values,) = Axis.shared_by(_plain_numbers(marker, window).copy())
            copies[label] = [marker._replace(values=values, given=values)]
        return cls(sample.detached(), horizon, copies, axes)

    @cached_property
    def weighted(self) -> AtHorizons:
        return AtHorizons(self.sample, self.horizon, self.models)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A copy or a pickle leaves the core's weights behind, until it needs them."""
        return KeptRows, (self.sample, self.horizon, self.models, self.axes)


def ipcw_curve(kept: KeptRows, model: Label, auc: Estimate, thresholds: Value) -> RocCurve:
    layout = _Layout.of(kept, model, "ipcw", thresholds)
    now = _Ipcw(kept, list(kept.models).index(model))
    later = now._replace(kept=copy.copy(kept))
    curve = layout.curve(now.table(), auc, auc._raw, later)
    if kept.sample.info.strata is None:
        return curve
    return replace(curve, _of_stratum=partial(_stratum_curve, layout, later, auc))


def _heagerty_curve(
    kept: KeptRows, inference: Inference, estimator: Estimator, thresholds: Value
) -> RocCurve:
    weighted, sizes = kept.weighted, kept.weighted.sizes()
    require_one(sizes, weighted.diagnose(sizes).without_pairs(sizes, kept.sample.info))
    kind = "bayes" if estimator.method == "km" else estimator.window
    span = estimator.span or 0.25 * kept.sample.info.n**-0.2
    cases, controls = sizes.overall["n_cases"].item(), sizes.overall["n_controls"].item()
    sizes.overall["effective_cases"], sizes.overall["effective_controls"] = cases, controls
    heagerty = Heagerty(kind, span, inference, cases, controls)
    table = heagerty.curve(weighted)
    auc = Estimate._of(weighted.info(sizes), heagerty.area(weighted, table))
    layout = _Layout.of(kept, THE_MODEL, estimator.method, thresholds)
    return layout.curve(table, auc, sizes.pick(0), partial(_heagerty_points, heagerty, kept))


def _heagerty_points(heagerty: Heagerty, kept: KeptRows, cuts: Array) -> list[RawEstimates]:
    return heagerty.points(kept.weighted, cuts)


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

    kept: KeptRows
    model: int
    stratum: int | None = None

    def table(self) -> "_core.RocTable":
        return _core.roc_curve(self.kept.weighted.core, self.model, self.stratum)

    def __call__(self, cuts: Array) -> list[RawEstimates]:
        request, stratum = Request(errors=True, by_stratum=True), self.stratum
        found = _core.accuracy(self.kept.weighted.core, self.model, stratum, cuts.tolist(), request)
        by_name = [RawEstimates(*each, scale=PROPORTION) for each in found]
        return by_name if stratum is None else [raw.in_strata(stratum) for raw in by_name]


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
    def of(cls, kept: KeptRows, model: Label, method: RocMethod, grid: Value) -> "_Layout":
        (marker,) = kept.models[model]
        levels = Levels(np.empty(0), marker.high_is_risk, marker.categories)
        return cls(kept.horizon.at[0], method, kept.axes[model], levels, grid, kept.sample.rows.n)

    def curve(
        self, table: "_core.RocTable", auc: Estimate, sizes: RawEstimates, errors: PointErrors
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


def _stratum_curve(layout: _Layout, overall: _Ipcw, auc: Estimate, stratum: int) -> RocCurve:
    within, area = overall._replace(stratum=stratum), auc._in_stratum(stratum)
    return layout.curve(within.table(), area, area._raw, within)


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
