"""Whether predicted probabilities match what happened."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._horizon.horizons import horizon_info
from .._inference import Fits, Inference, Request, run
from .._input import Call
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._results import Estimate, Fit
from .._results.fit import with_values
from .._results.intervals import DISTANCE, OBSERVED_OVER_EXPECTED, UNBOUNDED
from .._sample import Sample
from .._types import Array, Column, Columns, Value
from .calibration_curve import CalibrationCurve
from .calibration_distance import DISTANCES, DistanceInterval, Distances
from .calibration_result import Calibration, describe_record
from .single_horizon import Risks, read_risks

_NO_PSEUDO_VALUES = 'method="guide" has no calibration with both entry and cause: leave it out'
_NO_FIT = (
    "no calibration model has a finite fit: the predictions between 0 and 1 do not vary, or they "
    "separate cases from controls"
)

_INTERCEPT = UNBOUNDED._replace(name="Calibration intercept", bias=-0.5)
_SLOPE = UNBOUNDED._replace(name="Calibration slope", bias=None)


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
            colleagues (2022), with one censoring curve.
        strata: Censoring is estimated within each, and the overall result takes together the rows
            of those that are followed to the horizon.
        n_resamples: Take all standard errors from a bootstrap.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.calibration("time", "event", survival=survival, at=20, data=cohort)
        >>> print(f"{result.observed:.2f} observed, {result.expected:.2f} expected")
        0.39 observed, 0.39 expected
    """
    call = Call(CalibrationOptions, options, time, event, risk, survival)
    inference = Inference.of(call.options)
    weighted = read_risks(call, at)
    risks = weighted.first
    if _lacks_pseudo_values(risks):
        raise ValueError(_NO_PSEUDO_VALUES)
    own = calibrate(risks, inference.request)

    def statistic(sample: Sample, request: Request) -> Fits:
        is_own = sample is risks.sample
        result = own if is_own else calibrate(weighted.within(sample).first, request)
        return {name: each._fit for name, each in result.estimates.items()}

    return with_fits(own, run(risks.sample, statistic, inference))


def with_fits(result: Calibration, fits: Fits) -> Calibration:
    estimates = {
        name: Estimate._of(result._info, fits.get(name, each._fit))
        for name, each in result.estimates.items()
    }
    return replace(result, estimates=estimates)


def calibrate(risks: Risks, request: Request) -> Calibration:
    sample, horizons, model = risks.sample, risks.horizons, risks.model
    of_ratio = Request(True, request.by_stratum)
    arrays = _core.observed_over_expected(sample.core, horizons.for_core, model.risk, of_ratio)
    ratio = Fit(*arrays, scale=OBSERVED_OVER_EXPECTED).pick(0)
    record, strata = risks.ranked.calibration(
        model.score if risks.by_guide else None, request.by_stratum
    )
    measures = Fit(
        _cells(record, ratio.cells),
        None if strata is None or ratio.strata is None else _cells(strata, ratio.strata),
        scale=UNBOUNDED,
        for_errors="pass n_resamples=",
    )
    fits = {
        "ratio": ratio,
        "intercept": measures.pick(0)._replace(scale=_INTERCEPT),
        "slope": measures.pick(1)._replace(scale=_SLOPE),
    }
    distances = Distances(record, strata, sample.core.threads)
    for place, (name, title) in enumerate(DISTANCES.items()):
        scale = DISTANCE._replace(name=title, own=DistanceInterval(distances, place))
        fits[name] = measures.pick(2 + place)._replace(scale=scale)
    info = horizon_info(sample, horizons, ratio).noting(*describe_record(record))
    return Calibration(
        curve=CalibrationCurve(info, record, strata, ratio),
        estimates={name: Estimate._of(info, each) for name, each in fits.items()},
        at=horizons.at[0],
        _info=info,
        _no_fit=_NO_PSEUDO_VALUES if _lacks_pseudo_values(risks) else _NO_FIT,
    )


def _cells(records: Array, sizes: Array) -> Array:
    """Their intervals rest on what those of `sizes` do."""
    measures = records["measures"]
    cells = np.broadcast_to(sizes[..., None], measures.shape)
    return with_values(cells, measures["estimate"], measures["std_error"])


def _lacks_pseudo_values(risks: Risks) -> bool:
    has_entry = risks.by_guide and "entry" in risks.sample.options
    return has_entry and _core.events_compete(risks.sample.core, risks.horizons.for_core)
