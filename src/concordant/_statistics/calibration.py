"""Whether predicted probabilities match what happened."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._inference import Fits, Inference, Request, Statistic, run
from .._input import Call
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._results import Estimate, Fit, new_cells, without_formula
from .._results.intervals import OBSERVED_OVER_EXPECTED, PROPORTION
from .._sample import Prediction, Sample
from .._types import Column, Value
from .calibration_fit import NO_PSEUDO_VALUES, Population, fit_calibration, quantiles
from .calibration_result import ERRORS, Calibration
from .horizons import Horizons, horizon_basis, require_one
from .single_horizon import group_risks, read_at_horizon

_BINS = 50


@lists_options
def calibration(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    at: Value,
    **options: Unpack[CalibrationOptions],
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
    return estimate_calibration(Call(CalibrationOptions, options, time, event, risk, survival), at)


def estimate_calibration(call: Call, at: Value, prepared: Sample | None = None) -> Calibration:
    inference = Inference.of(call.options)
    sample, horizons, models = read_at_horizon(call, at, prepared)
    (model,) = models.values()
    if "entry" in sample.options and _core.events_compete(sample.core, horizons.for_core):
        raise ValueError(f"{NO_PSEUDO_VALUES}: use validate, which gives the other measures")
    result = calibrate(sample, horizons, model)
    return with_fits(result, run(sample, measures_of(result, sample, horizons, model), inference))


def measures_of(own: Calibration, of: Sample, horizons: Horizons, model: Prediction) -> Statistic:
    """The statistic behind a calibration, which it does not work out again."""

    def statistic(sample: Sample, _: Request) -> list[Fits]:
        result = own if sample is of else calibrate(sample, horizons, model)
        return [{name: each._fit for name, each in result.estimates.items()}]

    return statistic


def with_fits(result: Calibration, fits: Fits) -> Calibration:
    estimates = {
        name: Estimate._of(result._basis, fits.get(name, each._fit))
        for name, each in result.estimates.items()
    }
    return replace(result, estimates=estimates)


def calibrate(sample: Sample, horizons: Horizons, model: Prediction) -> Calibration:
    risk = model.risk
    found = _core.observed_over_expected(sample.core, horizons.for_core, risk, Request(errors=True))
    ratio = Fit(*found, scale=OBSERVED_OVER_EXPECTED)
    explain = horizons.diagnose(sample, ratio).without_pairs
    require_one(ratio, explain(ratio, sample.basis))
    ratio = ratio.pick(0)

    population = Population(risk, _core.population_weights(sample.core, horizons.for_core))
    population = population.without_weightless()
    slope, curve, notes, reasons = fit_calibration(sample, horizons, risk, population, ratio.cells)
    distance = np.abs(curve(population.risk) - population.risk)
    mean = np.average(distance, weights=population.weights)
    errors = mean, *quantiles(distance, population.weights, (0.5, 0.9))
    fits = {"ratio": ratio, "slope": slope}
    for name, value in zip(ERRORS, errors, strict=True):
        cells = new_cells(value if np.isfinite(mean) else np.nan, like=ratio.cells)
        fits[name] = without_formula(cells, PROPORTION)

    basis = horizon_basis(sample).noting(*notes)
    reasons = {"ratio": "every prediction is 0, so no event is expected"} | reasons
    return Calibration(
        observed=group_risks(sample, horizons, risk, -np.inf, np.inf)["incidence"].item(),
        expected=float(np.average(population.risk, weights=population.weights)),
        curve=curve,
        estimates={name: Estimate._of(basis, fit) for name, fit in fits.items()},
        reasons={name: reasons[name] for name in fits if np.isnan(fits[name].cells["estimate"])},
        at=horizons.at[0],
        n_cases=ratio.field("n_cases"),
        _basis=basis,
        _histogram=np.histogram(
            population.risk, _BINS, (0, risk.max() or 1), weights=population.weights
        ),
    )
