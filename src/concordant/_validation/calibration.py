"""Whether predicted probabilities match what happened."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._inference import (
    Bootstrap,
    Estimate,
    InfluenceRequest,
    effective_count,
    with_replicates,
)
from .._inference.intervals import PROPORTION, RATIO
from .._input import Call
from .._input.probabilities import Probabilities
from .._metrics.auc import horizon_notes
from .._metrics.horizon_ratios import Ratios
from .._metrics.horizons import Horizons, weight_of_one
from .._metrics.study import Study
from .._results import counted
from .._sample import Sample
from .._types import Array, Column, Floats, NanPolicy
from .calibration_fit import NO_PSEUDO_VALUES, events_compete, fit_calibration, quantiles
from .calibration_result import ERRORS, Calibration
from .single_horizon import group_risks, read_prediction

_BINS = 50


def calibration(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    at: Any,
    weights: Column = None,
    entry: Column = None,
    cluster: Column = None,
    cause: Any = None,
    timefix: bool = False,
    n_resamples: int | None = None,
    rng: Any = None,
    progress: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Calibration:
    """Observed against predicted risk at a horizon, for any model's probabilities (McLernon and
    colleagues, 2023; with competing events, van Geloven and colleagues, 2022).

    Options are as for `concordance`. `entry` does not go with competing events.

    Args:
        risk: Each subject's probability of the event by the horizon.
        survival: One minus that.
        n_resamples: Take all standard errors from a bootstrap. ICI, E50 and E90 have no other.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.calibration("time", "event", survival=survival, at=20, data=cohort)
        >>> print(f"{result.observed:.2f} observed, {result.expected:.2f} expected")
        0.39 observed, 0.39 expected
    """
    return estimate_calibration(Call(locals()))


def estimate_calibration(call: Call, prepared: Study | None = None) -> Calibration:
    study, at, model = read_prediction(call, prepared)
    bootstrap = Bootstrap.of(call)
    if study.sample.has_entry and events_compete(Horizons.of(study, at)):
        raise ValueError(f"{NO_PSEUDO_VALUES}: use validate, which gives the other measures")
    result = calibrate(study, at, model)
    if bootstrap is None:
        return result

    def estimates(sample: Sample) -> list[float]:
        return list(map(float, calibrate(study.resampled(sample), at, model).estimates.values()))

    replicates = bootstrap.replicates(study.sample, estimates)
    return with_bootstrap(result, dict(zip(result.estimates, replicates.T, strict=True)))


def with_bootstrap(result: Calibration, replicates: dict[str, Floats]) -> Calibration:
    resampled = {
        name: with_replicates(result.estimates[name], own) for name, own in replicates.items()
    }
    return replace(result, estimates=result.estimates | resampled)


def calibrate(study: Study, at: Array, model: Probabilities) -> Calibration:
    horizons, sample, risk = Horizons.of(study, at), study.sample, model.risk
    ratio, sizes = _observed_over_expected(horizons, risk)
    horizons.require_one(horizons.reasons(sizes))
    weights = _population_weights(horizons)
    counts = np.s_[:] if weights is None else weights > 0
    population = risk[counts], None if weights is None else weights[counts]

    slope, curve, notes, reasons = fit_calibration(horizons, risk, population, ratio._support)
    distance = np.abs(curve(population[0]) - population[0])
    errors = (
        np.average(distance, weights=population[1]),
        *quantiles(distance, population[1], (0.5, 0.9)),
    )
    estimates = {"ratio": ratio, "slope": slope}
    for name, value in zip(ERRORS, errors, strict=True):
        estimates[name] = Estimate(
            float(value) if np.isfinite(errors[0]) else np.nan,
            None,
            _support=ratio._support,
            _scale=PROPORTION,
            _without_error="pass n_resamples=",
        )
    reasons = {"ratio": "every prediction is 0, so no event is expected"} | reasons
    n_cases = int(sizes["cases"].item())
    return Calibration(
        observed=float(group_risks(horizons, risk, [-np.inf], np.inf)["incidence"].item()),
        expected=float(np.average(population[0], weights=population[1])),
        curve=curve,
        estimates=estimates,
        reasons={name: reasons[name] for name in estimates if np.isnan(estimates[name].estimate)},
        at=at[0],
        n=sample.n,
        n_cases=n_cases,
        n_dropped=sample.rows.n_dropped,
        notes=horizon_notes(study) + notes,
        _size=study.describe(counted(n_cases, "case")),
        _histogram=np.histogram(population[0], _BINS, (0, risk.max() or 1), weights=population[1]),
    )


def _observed_over_expected(horizons: Horizons, risk: Floats) -> tuple[Estimate, Array]:
    found = _core.observed_over_expected(
        horizons=horizons, risk=risk, request=InfluenceRequest(), threads=horizons.sample.threads
    )
    ratios, sizes = replace(Ratios.joined(horizons, [found]), most=np.inf), found.sizes
    cases = effective_count(sizes["case_weight"][0], sizes["squared_case_weight"][0])
    error, support = ratios.spread(cases)
    heaviest = weight_of_one(sizes[0].__getitem__, "control") / np.maximum(
        sizes["case_weight"][0], 1e-300
    )
    support = support._replace(heaviest=heaviest)
    ratio = Estimate(ratios.estimates.item(), error.item(), _support=support.pick(0), _scale=RATIO)
    return ratio, sizes


def _population_weights(horizons: Horizons) -> Floats | None:
    """By row. Those who entered late had to last until then, so they are not a fair sample."""
    sample = horizons.sample
    if sample.has_entry:
        return _core.horizon_weights(horizons=horizons, threads=sample.threads)
    if sample.weights is None:
        return None
    weights = np.empty(sample.n)
    weights[sample.order] = sample.weights
    return weights
