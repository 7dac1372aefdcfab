"""Whether predicted probabilities match what happened."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._inference import Fits, Inference, Request, Statistic, run
from .._input import Call
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._results import Estimate, Fit, counted, new_cells, read_only
from .._results.intervals import OBSERVED_OVER_EXPECTED, PROPORTION, UNBOUNDED
from .._sample import Sample
from .._types import Array, Column, Columns, Value
from .calibration_curve import CalibrationCurve, LinkFit
from .calibration_distance import QUANTILES, DistanceInterval
from .calibration_result import Calibration
from .horizons import horizon_basis
from .single_horizon import Risks, read_risks

_NO_PSEUDO_VALUES = 'method="guide" has no calibration with both entry and cause: leave it out'
_NO_FIT = (
    "no calibration model has a finite fit: the predictions between 0 and 1 do not vary, or they "
    "separate cases from controls"
)


@lists_options
def calibration(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    **options: Unpack[CalibrationOptions],
) -> Calibration:
    """Observed against predicted risk at a horizon, for any model's probabilities (Van Calster and
    colleagues, 2019; Austin, Harrell and van Klaveren, 2020).

    Other options are as for `time_auc`.

    Args:
        risk: Each subject's probability of the event by the horizon.
        survival: One minus that.
        method: "weighted" regresses the outcome by the horizon on the prediction, with weights for
            censoring, and assumes nothing of the hazards. "guide" is the recipe of McLernon and
            colleagues (2023), by a Cox model, or with competing events that of van Geloven and
            colleagues (2022).
        censoring_by_score: It is on unless there is `entry`, another option for censoring, or
            "guide". False gives one censoring curve.
        n_resamples: Take all standard errors from a bootstrap.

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
    (risks,) = read_risks(call, at, prepared).values()
    if _lacks_pseudo_values(risks):
        raise ValueError(_NO_PSEUDO_VALUES)
    result = calibrate(risks)
    return with_fits(result, run(risks.sample, measures_of(result, risks), inference))


def measures_of(own: Calibration, risks: Risks) -> Statistic:
    """The statistic behind a calibration, which it does not work out again."""

    def statistic(sample: Sample, _: Request) -> list[Fits]:
        result = own if sample is risks.sample else calibrate(risks.within(sample))
        return [{name: each._fit for name, each in result.estimates.items()}]

    return statistic


def with_fits(result: Calibration, fits: Fits) -> Calibration:
    estimates = {
        name: Estimate._of(result._basis, fits.get(name, each._fit))
        for name, each in result.estimates.items()
    }
    return replace(result, estimates=estimates)


def calibrate(risks: Risks, by_unit: bool = False) -> Calibration:
    """With `by_unit`, the distances keep their influences for pairing."""
    sample, horizons, model = risks.sample, risks.horizons, risks.model
    arrays = _core.observed_over_expected(sample.core, horizons.for_core, model.risk, Request(True))
    ratio = Fit(*arrays, scale=OBSERVED_OVER_EXPECTED).pick(0)
    cases, controls = ratio.field("case_weight"), ratio.field("control_weight")
    found = risks.ranked.calibration(model.score if risks.by_guide else None, by_unit)
    fit = None if found.model is None else LinkFit.of(found.model)
    fits = {"ratio": ratio} | _fits(found, fit, ratio.cells)

    undefined = [name for name, each in fits.items() if np.isnan(each.cells["estimate"])]
    reasons = dict.fromkeys(
        undefined, _NO_PSEUDO_VALUES if _lacks_pseudo_values(risks) else _NO_FIT
    )
    if "ratio" in reasons:
        reasons["ratio"] = "every prediction is 0, so no event is expected"
    basis = horizon_basis(sample).noting(*_notes(found))
    return Calibration(
        observed=cases / (cases + controls),
        expected=found.expected,
        curve=CalibrationCurve(read_only(found.grid), sample.basis, fit, found.points, ratio.cells),
        estimates={name: Estimate._of(basis, each) for name, each in fits.items()},
        reasons=reasons,
        at=horizons.at[0],
        n_cases=ratio.field("n_cases"),
        n_controls=ratio.field("n_controls"),
        n_certain=found.n_certain,
        n_certain_wrong=found.n_wrong,
        _basis=basis,
        _tenths=found.tenths,
        _histogram=(found.histogram, np.linspace(0, found.reach, len(found.histogram) + 1)),
    )


def _fits(found: "_core.Calibration", fit: LinkFit | None, sizes: Array) -> dict[str, Fit]:
    """Their intervals rest on what the cell `sizes` does."""
    cells = new_cells(found.measures["estimate"], found.measures["std_error"], like=sizes)
    measures = Fit(cells, scale=UNBOUNDED, for_errors="pass n_resamples=")
    fits = {"intercept": measures.pick(0), "slope": measures.pick(1)}
    for index, (name, quantile) in enumerate(QUANTILES.items()):
        drawn = float(found.measures["error_of_predictions"][2 + index])
        ends = DistanceInterval(quantile, fit, found.sketch, found.points, drawn).ends
        by_unit = None if found.by_unit is None else found.by_unit[index]
        fits[name] = measures.pick(2 + index)._replace(
            scale=PROPORTION._replace(own=ends), by_unit=by_unit
        )
    return fits


def _notes(found: "_core.Calibration") -> list[str]:
    notes = (
        ["the curve lacks its spline term, which has no finite fit"] if found.lacks_spline else []
    )
    if found.n_certain:
        rows = f"{counted(found.n_certain, 'row')}, of which {found.n_wrong:,} proved wrong"
        notes.append(f"predictions of 0 or 1, which take no part in the fits: {rows}")
    return notes


def _lacks_pseudo_values(risks: Risks) -> bool:
    has_entry = risks.by_guide and "entry" in risks.sample.options
    return has_entry and _core.events_compete(risks.sample.core, risks.horizons.for_core)
