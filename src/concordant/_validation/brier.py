"""The Brier score: over time, and between models."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .. import _core
from .._inference import (
    Bootstrap,
    Comparison,
    InfluenceRequest,
    compare_estimates,
    covariance_of,
    with_replicates,
)
from .._input import Call, Rows, pick_score, show_time, with_unit
from .._input.matrices import keyed, model_columns
from .._input.probabilities import Probabilities, ProbabilityMatrix
from .._input.times import horizons as read_horizons
from .._metrics.auc import horizon_notes, influence_request
from .._metrics.horizon_ratios import Ratios, take_by_unit
from .._metrics.horizons import Horizons, lost_before
from .._metrics.study import Study, read_study, refuse_changing_score
from .._models.curves import KaplanMeier
from .._sample import Sample
from .._types import Array, Column, Floats, NanPolicy
from .brier_result import BrierComparison, BrierOverTime, BrierScore, Losses

Model = list[Probabilities]
_Result = TypeVar("_Result", BrierScore, BrierOverTime)


def brier(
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
) -> BrierOverTime:
    """The mean squared error of predicted probabilities (Graf and colleagues, 1999; Gerds and
    Schumacher, 2006), under any options of `time_auc`.

    Args:
        risk: Each subject's probability of the event by the horizon; for several horizons, a
            matrix or frame with a column for each.
        survival: One minus that.
        at: One horizon or several. One past the end of follow-up is NaN, with its reason; if all
            are, that is an error.
        strata: Censoring and the null model are estimated within each. The score is the mean over
            all their rows.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> float(cc.brier(time, event, risk=[1, 0.5, 0.5, 0], at=2))
        0.125
    """
    return estimate_brier(Call(locals()))


def estimate_brier(call: Call, prepared: Study | None = None) -> BrierOverTime:
    name, given, sign = pick_score(call)
    at, bootstrap = read_horizons(call["at"], "at"), Bootstrap.of(call)
    matrix = ProbabilityMatrix(given, name, at, "compare_brier")
    study, rows = read_study(call, matrix.columns, prepared)
    study = study.noting(matrix.notes)
    model = _read_model(study, matrix, rows, sign)
    result = _score(study, at, model, call, paired=False).losses.over_time()
    if bootstrap is None:
        return result
    return _with_replicates(result, _replicates(study, at, [model], bootstrap)[:, 0])


def _read_model(study: Study, matrix: ProbabilityMatrix, rows: Rows, sign: int) -> Model:
    model = matrix.model(rows, sign)
    for each in model:
        refuse_changing_score(study.sample, each.values, matrix.name)
    return model


def compare_brier(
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
) -> BrierComparison:
    """The paired test of models' Brier scores (Gerds and Kattan, 2021), under any options of
    `brier`.

    For a single `at`, each model's result is a `BrierScore`; for a list, a `BrierOverTime`.

    Args:
        risk: The models: a dict or frame of probabilities, or a list of column names in `data`.
            For several horizons, a dict of matrices.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> models = {"old": [0.5, 0.5, 0.5, 0.5], "new": [1, 0.5, 0.5, 0]}
        >>> float(cc.compare_brier(time, event, risk=models, at=2).difference("new", "old"))
        -0.125
    """
    return compare_briers(Call(locals()))


def compare_briers(call: Call, prepared: Study | None = None) -> BrierComparison:
    name, given, sign = pick_score(call)
    at, bootstrap = read_horizons(call["at"], "at"), Bootstrap.of(call)
    named = model_columns(given, name)
    matrices = [ProbabilityMatrix(each, key, at) for key, each in keyed(named, name).items()]
    columns = {key: column for each in matrices for key, column in each.columns.items()}
    study, rows = read_study(call, columns, prepared)
    study = study.noting(sum((each.notes for each in matrices), ()))
    models = [_read_model(study, each, rows, sign) for each in matrices]
    scored = [_score(study, at, model, call, paired=True) for model in models]
    covariances = _covariances([each.by_unit for each in scored], study)
    replicates = None if bootstrap is None else _replicates(study, at, models, bootstrap)

    def compared(results: list[Any], lines: Any, heading: str) -> Comparison[Any]:
        some = None if replicates is None else replicates[:, :, 0, lines]
        if replicates is not None:
            results = [
                _with_replicates(each, replicates[:, model], lines)
                for model, each in enumerate(results)
            ]
        own = [covariances[line] for line in np.atleast_1d(lines)] if covariances else []
        return compare_estimates(dict(zip(named, results, strict=True)), own, heading, some)

    details = "\n".join([study.describe(), *horizon_notes(study)])
    if np.ndim(call["at"]) == 0:
        heading = f"Brier score at {show_time(at[0])}, {details}"
        pointwise = compared([each.losses.single() for each in scored], 0, heading)
    else:
        results = [each.losses.over_time() for each in scored]
        pointwise = compared(results, np.arange(len(at)), f"Brier score, {details}")
    integrated = None
    if scored[0].losses.has_integral:
        integrated = compared([each.losses.single(-1) for each in scored], -1, "Integrated")
    return BrierComparison(**vars(pointwise), integrated=integrated)


def compare_plain_and_scaled(
    study: Study, at: Array, models: Mapping[Any, Probabilities], heading: str
) -> tuple[Comparison[Any], Comparison[Any]]:
    """At one horizon."""
    request = InfluenceRequest(by_unit=True)
    scored = [evaluate(Horizons.of(study, at), [m], request, request) for m in models.values()]
    plain = dict(zip(models, (each.losses.single() for each in scored), strict=True))
    scaled = {name: result.scaled for name, result in plain.items()}
    of_plain = _covariances([each.by_unit for each in scored], study)[:1]
    of_scaled = _covariances([each.relative_by_unit for each in scored], study)[:1]
    return (
        compare_estimates(plain, of_plain, f"Brier score {heading}"),
        compare_estimates(scaled, of_scaled, f"Scaled Brier score {heading}"),
    )


class Scored(NamedTuple):
    losses: Losses
    by_unit: Floats | None
    relative_by_unit: Floats | None


def _score(study: Study, at: Array, model: Model, call: Call, *, paired: bool) -> Scored:
    request, horizons = influence_request(call), Horizons.of(study, at)
    wants_error = bool(call["std_error"] or call["n_resamples"])
    if request is not None:
        request = request._replace(by_unit=paired and wants_error)
    scored = evaluate(horizons, model, request, InfluenceRequest() if wants_error else None)
    score = scored.losses.score
    horizons.require_one(horizons.unfollowed(score.sizes[:-1]))
    if not wants_error:
        score = replace(score, pooled_spread=None, stratum_spread=None)
    return scored._replace(losses=replace(scored.losses, score=score, notes=horizon_notes(study)))


def evaluate(
    horizons: Horizons,
    model: Model,
    request: InfluenceRequest | None = None,
    of_relative: InfluenceRequest | None = None,
) -> Scored:
    shares = _trapezoid_shares(horizons.at)
    found = _core.brier(
        horizons=horizons,
        predictions=[each.values for each in model],
        of_survival=model[0].sign < 0,
        shares=shares,
        request=request,
        of_null=None if of_relative is None else InfluenceRequest(),
        of_relative=of_relative,
        threads=horizons.sample.threads,
    )
    # The integral rests on the events of its last horizon, and is unknown if any horizon is.
    lines = np.append(np.arange(len(shares)), horizons.at.argmax())
    sizes, with_integral = found.score.sizes[lines], horizons.only(lines)
    is_lost = lost_before(sizes)
    is_lost[-1] = is_lost.any(axis=0)

    def ratios(part: "_core.AtHorizons") -> Ratios:
        part.totals["numerator"][is_lost] = np.nan
        return replace(Ratios.joined(with_integral, [part]), sizes=sizes, most=np.inf)

    def by_unit(part: "_core.AtHorizons", asked: InfluenceRequest | None) -> Floats | None:
        return take_by_unit(part) if asked is not None and asked.by_unit else None

    losses = Losses(ratios(found.score), ratios(found.null), ratios(found.relative), any(shares))
    return Scored(losses, by_unit(found.score, request), by_unit(found.relative, of_relative))


def _trapezoid_shares(at: Array) -> Floats:
    """All 0 if the horizons span no finite time."""
    order, shares = np.argsort(at, kind="stable"), np.zeros(len(at))
    times = with_unit(at[order])[0]
    if np.isfinite(times).all() and times[-1] > times[0]:
        halves = np.diff(times) / (times[-1] - times[0]) / 2
        shares[order] = np.append(halves, 0) + np.append(0, halves)
    return shares


def _covariances(by_unit: list[Any], study: Study) -> "list[_core.Covariance]":
    if by_unit[0] is None:
        return []
    return [covariance_of(line, study.sample.threads) for line in zip(*by_unit, strict=True)]


def _replicates(study: Study, at: Array, models: list[Model], bootstrap: Bootstrap) -> Floats:
    """Resamples by models by the score, the null and the scaled score, by lines."""

    def estimates(sample: Sample) -> list[list[Floats]]:
        horizons = Horizons.of(study.resampled(sample), at)
        return [evaluate(horizons, model).losses.estimates() for model in models]

    return bootstrap.replicates(study.sample, estimates)


def _with_replicates(result: _Result, replicates: Floats, lines: Any = np.s_[:-1]) -> _Result:
    parts: dict[str, Any] = {
        "null": with_replicates(result.null, replicates[:, 1, lines]),
        "scaled": with_replicates(result.scaled, replicates[:, 2, lines]),
    }
    if isinstance(result, BrierOverTime) and result.integrated is not None:
        parts["integrated"] = _with_replicates(result.integrated, replicates, -1)
    return replace(with_replicates(result, replicates[:, 0, lines]), **parts)
