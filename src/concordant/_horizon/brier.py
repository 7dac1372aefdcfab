"""The Brier score: over time, and between models."""

import numpy as np

from .. import _core
from .._inference import Fits, Inference, Request, Statistic, covariance_of, fits_of_models, run
from .._input import Call, show_time, with_unit
from .._input.options import HorizonOptions, Unpack, lists_options
from .._input.times import horizons as read_horizons
from .._results import Comparison, Fit
from .._results.intervals import MEAN_LOSS, SKILL
from .._sample import Sample
from .._types import Array, Column, Columns, Floats, Label, Value
from .brier_result import BrierComparison, BrierOverTime, BrierScore
from .horizons import Horizons, horizon_info, require_one
from .weighting import Markers, read_at_horizons

_SCALES = {"score": MEAN_LOSS, "null": MEAN_LOSS._replace(name="Null Brier score"), "scaled": SKILL}


def brier_statistic(horizons: Horizons, markers: Markers, pairs_scaled: bool = False) -> Statistic:
    """Its fits are named (model, measure). Each has a cell for each horizon, and then one for their
    integral if any."""
    shares = _trapezoid_shares(horizons.at)
    columns = [[each.values for each in model] for model in markers.models.values()]
    given = columns, not markers.high_is_risk, shares, bool(shares.any())

    def statistic(sample: Sample, request: Request) -> Fits:
        grouped = horizons if horizons.groups else markers.grouping(sample, horizons)
        found = _core.brier(sample.core, grouped.for_core, *given, request, pairs_scaled)
        return {
            (model, measure): fit
            for (measure, scale), each in zip(_SCALES.items(), found, strict=True)
            for model, fit in zip(markers.models, fits_of_models(each, request, scale), strict=True)
        }

    return statistic


def brier_scores(
    sample: Sample,
    horizons: Horizons,
    markers: Markers,
    inference: Inference,
    pairs_scaled: bool = False,
) -> dict[Label, BrierOverTime]:
    statistic = brier_statistic(horizons, markers, pairs_scaled)
    fits = run(sample, statistic, inference.pairing(sample, len(markers.models)))
    return {
        model: _result([fits[model, measure] for measure in _SCALES], sample, horizons)
        for model in markers.models
    }


def _trapezoid_shares(at: Array) -> Floats:
    """All 0 if the horizons span no time, and NaN if an endless one."""
    if len(at) == 1:
        return np.zeros(1)
    order, shares = np.argsort(at, kind="stable"), np.zeros(len(at))
    times = with_unit(at[order])[0]
    if times[-1] > times[0]:
        if not np.isfinite(times).all():
            return np.full(len(at), np.nan)
        halves = np.diff(times) / (times[-1] - times[0]) / 2
        shares[order] = np.append(halves, 0) + np.append(0, halves)
    return shares


@lists_options
def brier(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[HorizonOptions],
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
            the rows of those that are followed to the horizon, and the null score allows for each
            stratum's incidence being fitted to its own events.

    Example:
        >>> time, event = [1, 2, 3, 4], [1, 1, 0, 1]
        >>> float(cc.brier(time, event, risk=[1, 0.5, 0.5, 0], at=2))
        0.125
    """
    call = Call(HorizonOptions, options, time, event, risk, survival)
    times, inference = read_horizons(at, "at"), Inference.of(call.options)
    sample, horizons, markers = read_at_horizons(
        call, times, probabilities=True, for_models="compare_brier"
    )
    (result,) = brier_scores(sample, horizons, markers, inference).values()
    return result


def _result(measures: list[Fit], sample: Sample, horizons: Horizons) -> BrierOverTime:
    count, integrals = len(horizons.at), []
    score, null, scaled = measures
    if len(score.cells) > count:
        score, null, scaled = (each.pick(slice(count)) for each in measures)
        integrals = [each.pick(count).named(f"{each.scale.name}, integrated") for each in measures]
    explain = horizons.diagnose(sample, score).unfollowed
    require_one(score, explain(score, sample.info))
    return BrierOverTime(
        horizon_info(sample, horizons, score),
        score,
        horizons.at,
        explain,
        null,
        scaled,
        *integrals,
    )


@lists_options
def compare_brier(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[HorizonOptions],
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
    call = Call(HorizonOptions, options, time, event, risk, survival)
    times, inference = read_horizons(at, "at"), Inference.of(call.options)
    sample, horizons, markers = read_at_horizons(call, times, probabilities=True)
    results = brier_scores(sample, horizons, markers, inference)
    info = next(iter(results.values()))._info

    if not np.ndim(at):
        heading = f"Brier score at {show_time(times[0])}, {info.describe()}"
        singles: dict[Label, BrierScore | BrierOverTime]
        singles = {label: each._at_only_horizon() for label, each in results.items()}
        return BrierComparison(info, singles, covariance_of(singles.values()), heading, None)
    integrated = None
    integrals = {label: mean for label, each in results.items() if (mean := each.integrated)}
    if integrals:
        integrated = Comparison(
            next(iter(integrals.values()))._info,
            integrals,
            covariance_of(integrals.values()),
            "Integrated",
        )
    heading = f"Brier score, {info.describe()}"
    return BrierComparison(
        info, dict(results), covariance_of(results.values()), heading, integrated
    )
