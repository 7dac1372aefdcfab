"""The IPCW area under the ROC curve: over time, and between markers."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._censoring import CensoringModel
from .._inference import Bootstrap, Comparison, InfluenceRequest, compare_estimates, with_replicates
from .._input import Call, Rows, pick_score, show_time, sortable
from .._input.horizon_columns import horizon_columns
from .._input.matrices import keyed, model_columns
from .._input.times import horizons as read_horizons
from .._models.curves import KaplanMeier
from .._results import counted
from .._sample import MarkerOrder, Sample
from .._types import Array, Column, Floats, NanPolicy
from .auc_result import Areas, AucOverTime
from .horizon_ratios import Ratios, evaluate, evaluate_paired
from .horizons import Horizons
from .study import Study, read_study_at_horizon


class Markers:
    """A model's marker, or one for each horizon. A single one is sorted once, for all resamples."""

    def __init__(self, rows: Rows, names: list[str], sign: int) -> None:
        self._rows, self._names, self._sign = rows, names, sign
        self._sorted: dict[int, MarkerOrder] = {}
        self.vary = len(names) > 1

    def order(self, sample: Sample, horizon: int) -> MarkerOrder:
        index = horizon if self.vary else 0
        if index not in self._sorted:
            name = self._names[index]
            order = sample.by_marker(sortable(self._rows.columns[name], name), self._sign)
            self._sorted = {index: order}
        return self._sorted[index]

    def __call__(
        self, horizons: Horizons, first: int, request: InfluenceRequest | None
    ) -> "_core.AtHorizons":
        order, threads = self.order(horizons.sample, first), horizons.sample.threads
        return _core.auc(horizons=horizons, order=order, request=request, threads=threads)


def time_auc(
    time: Column,
    event: Column = None,
    *,
    risk: Any = None,
    survival: Any = None,
    at: Any,
    weights: Column = None,
    strata: Column = None,
    entry: Column = None,
    cluster: Column = None,
    censoring_curve: KaplanMeier | None = None,
    censoring_covariates: Any = None,
    cause: Any = None,
    timefix: bool = False,
    std_error: bool = True,
    influence: bool = False,
    n_resamples: int | None = None,
    rng: Any = None,
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> AucOverTime:
    """The chance that a subject with the event by a horizon outranks one without it (Uno and
    colleagues, 2007; Blanche, Dartigues and Jacqmin-Gadda, 2013).

    Cases have the event at or before the horizon, and a row censored exactly there is a control.
    Censoring and delayed entry are made up for by inverse probability weights. A score may not
    change between one subject's start-stop rows. Other options are as for `concordance`.

    Args:
        risk: One score, or a matrix or frame with a column for each horizon, in their order.
        at: One horizon or several. One without a case or a control is NaN, with its reason; if
            all are, that is an error.
        strata: Cases meet the controls of their own stratum, and censoring is estimated there.
        censoring_curve: Use this `kaplan_meier(..., reverse=True)`, and treat it as known.
        cause: The value of `event` that makes a case. Other causes compete, and are controls.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> cc.time_auc(time, event, risk=[4, 2, 3, 1], at=[1, 2]).estimate.tolist()
        [1.0, 0.75]
    """
    return estimate_auc(Call(locals()))


def estimate_auc(call: Call, prepared: Study | None = None) -> AucOverTime:
    name, given, sign = pick_score(call)
    at, bootstrap = read_horizons(call["at"], "at"), Bootstrap.of(call)
    columns, notes = horizon_columns(given, name, at, "compare_auc")
    study, rows = read_study_at_horizon(call, columns, prepared)
    study = study.noting(notes)
    markers = Markers(rows, list(columns), sign)
    result = score_markers(study, Horizons.of(study, at), markers, call).over_time()
    if bootstrap is None:
        return result
    return with_replicates(result, replicate_areas(study, at, [markers], bootstrap)[:, 0])


def influence_request(call: Call) -> InfluenceRequest | None:
    wants_error = call["std_error"] or not call.takes("std_error") or call["n_resamples"]
    return (
        InfluenceRequest(by_row=bool(call["influence"]))
        if wants_error or call["influence"]
        else None
    )


def score_markers(study: Study, horizons: Horizons, markers: Markers, call: Call) -> Areas:
    ratios = evaluate(horizons, markers, influence_request(call), one_by_one=markers.vary)
    return _areas(study, ratios, call)


def _areas(study: Study, ratios: Ratios, call: Call) -> Areas:
    horizons, sizes = ratios.horizons, ratios.sizes
    horizons.require_one(horizons.reasons(sizes))
    if call.takes("std_error") and not (call["std_error"] or call["n_resamples"]):
        ratios = replace(ratios, pooled_spread=None, stratum_spread=None)
    if study.censoring.curve is not None and len(horizons.at) > 1:
        # The mean over horizons follows these subjects' own incidence, not another cohort's.
        sizes = Horizons.of(Study(study.sample, CensoringModel()), horizons.at).sizes()
    return Areas(ratios, sizes["case_weight"], horizon_notes(study))


def horizon_notes(study: Study) -> tuple[str, ...]:
    cause, notes = study.sample.cause, study.notes
    if negative := study.sample.count_negative_times():
        notes += (f"negative times: {counted(negative, 'row')}",)
    return notes if cause is None else (f"cases: cause {cause}", *notes)


def replicate_areas(study: Study, at: Array, models: list[Markers], bootstrap: Bootstrap) -> Floats:
    """Resamples by models by horizons."""

    def estimates(sample: Sample) -> list[Floats]:
        horizons = Horizons.of(study.resampled(sample), at)
        horizons = replace(horizons, sample=sample.with_pairs_drawn_once(sample.enclosed))
        return [evaluate(horizons, each, None, one_by_one=each.vary).estimates for each in models]

    return bootstrap.replicates(study.sample, estimates)


def compare_auc(
    time: Column,
    event: Column = None,
    *,
    risk: Any = None,
    survival: Any = None,
    at: Any,
    weights: Column = None,
    strata: Column = None,
    entry: Column = None,
    cluster: Column = None,
    censoring_curve: KaplanMeier | None = None,
    censoring_covariates: Any = None,
    cause: Any = None,
    timefix: bool = False,
    std_error: bool = True,
    influence: bool = False,
    n_resamples: int | None = None,
    rng: Any = None,
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Comparison[Any]:
    """The paired test of markers' AUCs (Blanche, Dartigues and Jacqmin-Gadda, 2013), under any
    options of `time_auc`.

    For a single `at`, each model's result is an `Estimate`; for a list, an `AucOverTime`.

    Args:
        risk: The markers: a dict or frame of them, or a list of column names in `data`. In a
            dict, each may have a column for each horizon.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> markers = {"old": [4, 2, 3, 1], "new": [4, 3, 2, 1]}
        >>> float(cc.compare_auc(time, event, risk=markers, at=2).difference("new", "old"))
        0.25
    """
    return compare_aucs(Call(locals()))


def compare_aucs(call: Call, prepared: Study | None = None) -> Comparison[Any]:
    name, given, sign = pick_score(call)
    at, bootstrap = read_horizons(call["at"], "at"), Bootstrap.of(call)
    named = model_columns(given, name)
    found = [horizon_columns(each, key, at) for key, each in keyed(named, name).items()]
    columns = [each.columns for each in found]
    study, rows = read_study_at_horizon(
        call, {k: v for each in columns for k, v in each.items()}, prepared
    )
    study = study.noting(sum((each.notes for each in found), ()))
    models = {
        label: Markers(rows, list(each), sign) for label, each in zip(named, columns, strict=True)
    }
    ratios, covariances = evaluate_paired(Horizons.of(study, at), models, influence_request(call))
    areas = {label: _areas(study, each, call) for label, each in ratios.items()}
    first = next(iter(areas.values()))
    if first.ratios.pooled_spread is None:
        covariances = []
    replicates = None
    if bootstrap is not None:
        replicates = replicate_areas(study, at, list(models.values()), bootstrap)

    results: dict[Any, Any]
    if np.ndim(call["at"]) == 0:
        results = {label: each.single() for label, each in areas.items()}
        heading = f"AUC at {show_time(at[0])}, {study.describe(*describe_roles(first))}"
        replicates = None if replicates is None else replicates[..., 0]
    else:
        results = {label: each.over_time() for label, each in areas.items()}
        heading = f"AUC, {study.describe()}"
    return compare_estimates(results, covariances, "\n".join([heading, *first.notes]), replicates)


def describe_roles(areas: Areas) -> list[str]:
    """At the only horizon."""
    return [counted(int(areas.total(f"{role}s").item()), role) for role in ("case", "control")]
