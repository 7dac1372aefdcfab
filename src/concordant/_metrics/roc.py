"""The time-dependent ROC curve, by three estimators."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from .. import _core
from .._inference import (
    Bootstrap,
    Estimate,
    InfluenceRequest,
    Support,
    effective_count,
    with_replicates,
)
from .._input import Call, choice, pick_score, real_number, time_point
from .._input.horizon_columns import horizon_columns
from .._input.numbers import exceeds_floats, ordered
from .._models.curves import KaplanMeier
from .._results import read_only
from .._sample import Axis, MarkerOrder
from .._types import Array, Column, Floats, NanPolicy
from .auc import Markers, horizon_notes, replicate_areas, score_markers
from .auc_result import Areas
from .heagerty import Heagerty
from .horizon_ratios import Ratios
from .horizons import Horizons
from .roc_result import Measure, PointErrors, Proportions, RocCurve, Scale
from .study import Study, read_study_at_horizon

_IPCW_ONLY = (
    *("weights", "strata", "entry", "cause", "influence"),
    *("censoring_curve", "censoring_covariates"),
)


def time_roc(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    at: Any,
    method: Literal["ipcw", "km", "nne"] = "ipcw",
    span: float | None = None,
    window: Literal["rank", "distance"] = "rank",
    thresholds: Any = None,
    weights: Column = None,
    strata: Column = None,
    entry: Column = None,
    cluster: Column = None,
    censoring_curve: KaplanMeier | None = None,
    censoring_covariates: Any = None,
    cause: Any = None,
    timefix: bool = False,
    influence: bool = False,
    n_resamples: int | None = None,
    rng: Any = None,
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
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
    return estimate_roc(Call(locals()))


def estimate_roc(call: Call, prepared: Study | None = None) -> RocCurve:
    _check_method(call, prepared)
    name, column, sign = pick_score(call)
    at, bootstrap = np.array([time_point(call["at"], "at")[()]]), Bootstrap.of(call)
    columns, _ = horizon_columns(column, name, at, "compare_auc")
    study, rows = read_study_at_horizon(call, columns, prepared)
    sample, horizons = study.sample, Horizons.of(study, at)
    axis, (marker,) = Axis.shared_by(_marker(rows.columns[name], name, call["window"]))
    markers = Markers(replace(rows, columns={name: marker}), [name], sign)
    order = markers.order(sample, 0)
    curves = _Curves(
        horizons, order, axis, sign, rows.categories.get(name), call["thresholds"], call["method"]
    )

    if call["method"] != "ipcw":
        sizes = horizons.sizes()
        horizons.require_one(horizons.reasons(sizes))
        estimator = "bayes" if call["method"] == "km" else call["window"]
        span = call["span"] or 0.25 * sample.n**-0.2
        cases, controls = sizes["cases"].item(), sizes["controls"].item()
        heagerty = Heagerty(horizons, order, estimator, span, bootstrap, cases, controls)
        table = heagerty.curve(sample)
        counts = sample.n, rows.n_dropped, cases, controls
        curve = curves.build(table, heagerty.area(table), heagerty, *counts)
        return replace(curve, n_clusters=sample.n_clusters, notes=horizon_notes(study))

    areas = score_markers(study, horizons, markers, call)
    overall = curves
    if len(sample.starts) > 1:
        overall = replace(curves, order=sample.by_marker(marker, sign, within_strata=False))
    curve = overall.weighted(areas)
    auc = curve.auc
    if bootstrap is not None:
        auc = with_replicates(auc, replicate_areas(study, at, [markers], bootstrap)[:, 0, 0])
    by_stratum = areas.by_stratum(curves.weighted)
    return replace(
        curve, auc=auc, by_stratum=by_stratum, n_clusters=sample.n_clusters, notes=areas.notes
    )


def _check_method(call: Call, prepared: Study | None) -> None:
    method = call["method"]
    choice(method, "method", ("ipcw", "km", "nne"))
    choice(call["window"], "window", ("rank", "distance"))
    given = {name for name in _IPCW_ONLY if call[name] is not None and call[name] is not False}
    if prepared is not None:
        given |= prepared.options_given
    if method != "ipcw" and given:
        raise ValueError(f"method={method!r} does not take {min(given)}; 'ipcw' does")
    for name, default in (("span", None), ("window", "rank")):
        if method != "nne" and call[name] != default:
            raise ValueError(f"method={method!r} does not take {name}; 'nne' does")
    if call["span"] is not None and real_number(call["span"], "span", above=0) > 1:
        raise ValueError(f"span is a share of the rows, at most 1; got {call['span']!r}")


def _marker(values: Array, name: str, window: str) -> Array:
    values = ordered(values, name)
    if values.dtype.kind == "m":
        raise TypeError(f"{name} must be plain numbers, not durations: divide by a unit of time")
    if window == "rank":
        return values
    if exceeds_floats(values) or not np.isfinite(values).all():
        raise ValueError(f'window="distance" needs {name} to be finite, and integers below 2**53')
    return values if values.dtype.kind == "f" else values.astype(float)


@dataclass(frozen=True)
class _Curves:
    """Dresses the core's tables as curves in the marker's own terms."""

    horizons: Horizons
    order: MarkerOrder
    axis: Axis
    sign: int
    categories: list[Any] | None
    grid: Any
    method: str

    def weighted(self, areas: Areas) -> RocCurve:
        """The IPCW curve of all the rows, or of the one stratum that the areas are of."""
        table = _core.roc_curve(
            horizons=self.horizons,
            order=self.order,
            stratum=areas.stratum,
            threads=self.horizons.sample.threads,
        )
        cases, controls = (
            effective_count(
                areas.total(f"{role}_weight"), areas.total(f"squared_{role}_weight")
            ).item()
            for role in ("case", "control")
        )
        errors = _WeightedErrors(self.horizons, self.order, areas.stratum, cases, controls)
        roles = areas.total("cases").item(), areas.total("controls").item()
        return self.build(table, areas.single(), errors, *areas.rows(), *roles)

    def build(
        self,
        table: "_core.RocTable",
        auc: Estimate,
        errors: PointErrors,
        n: int,
        n_dropped: int,
        cases: float,
        controls: float,
    ) -> RocCurve:
        scale = Scale(self.axis.restore(table.thresholds[1:]), self.sign, self.categories)
        if self.grid is None:
            thresholds, shown = self._every_threshold(table.thresholds, scale), np.s_[:]
        else:
            thresholds, shown = _grid(self.grid, scale)
        at = self.horizons.at[0]
        return RocCurve(
            thresholds=read_only(thresholds),
            sensitivity=read_only(table.sensitivity[shown]),
            specificity=read_only(table.specificity[shown]),
            auc=auc,
            at=at.item() if isinstance(at, np.number) and at.dtype.kind != "m" else at,
            method=self.method,
            n=n,
            n_cases=int(cases),
            n_controls=int(controls),
            n_dropped=n_dropped,
            n_clusters=None,
            by_stratum=None,
            notes=(),
            _scale=scale,
            _at_every_cut=(table.sensitivity, table.specificity),
            _share_of_cases=table.share_of_cases,
            _errors=errors,
        )

    def _every_threshold(self, numbers: Array, scale: Scale) -> Array:
        """`numbers` are the levels behind one free place, for the threshold that all pass."""
        if self.categories is not None:
            labels = [None, *(self.categories[level] for level in scale.levels)]
            return np.fromiter(labels, object)
        if numbers.dtype.kind == "f":
            numbers[0] = -self.sign * np.inf
            return numbers
        exact = scale.levels.astype(object if exceeds_floats(scale.levels) else float)
        return np.append(-self.sign * np.inf, exact)


def _grid(given: Any, scale: Scale) -> tuple[Array, Any]:
    thresholds, cuts = (each.ravel() for each in scale.cuts(given, "thresholds"))
    if not thresholds.size:
        raise ValueError("thresholds must hold at least one value")
    by_value = scale.categories is None
    _, firsts = np.unique(thresholds if by_value else scale.sign * cuts, return_index=True)
    return thresholds[firsts[:: scale.sign]], cuts[firsts[:: scale.sign]]


@dataclass(frozen=True)
class _WeightedErrors:
    horizons: Horizons
    order: MarkerOrder
    stratum: int | None
    cases: float
    controls: float
    """Both are effective counts."""

    def __call__(self, measure: Measure, cuts: Array, estimates: Floats) -> Proportions:
        std_error, supports = np.empty(len(cuts)), np.empty((len(cuts), len(Support._fields)))
        for index, cut in enumerate(cuts.tolist()):
            found = _core.accuracy(
                horizons=self.horizons,
                order=self.order,
                stratum=self.stratum,
                cut=cut,
                measure=measure,
                request=InfluenceRequest(),
                threads=self.horizons.sample.threads,
            )
            ratios = Ratios.joined(self.horizons, [found])
            error, support = (
                ratios if self.stratum is None else ratios.in_stratum(self.stratum)
            ).spread()
            std_error[index] = error[0]
            supports[index] = support.pick(0)
        return Proportions(estimates, std_error, _support=Support(*supports.T))
