"""A whole validation in one call."""

import numpy as np

from .._inference import Fits, Inference, Paired, Request, Statistic, run_paired
from .._input import Call, show_time
from .._input.matrices import named_columns
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._input.probabilities import read_thresholds
from .._results import Comparison, Estimate, read_only
from .._sample import Prediction, Sample
from .._types import Array, Column, Columns, Label, Value
from .auc import compare_aucs, compared_at_only_horizon
from .brier import Brier, brier_result
from .calibration import calibrate, measures_of, with_fits
from .calibration_result import ERRORS, Calibration
from .concordance import compare_concordances
from .horizons import Horizons, horizon_basis
from .net_benefit import benefits, decision_curve, default_thresholds
from .pairs import PairOptions
from .roc import Estimator, roc_curve
from .roc_result import RocCurve
from .single_horizon import read_at_horizon
from .validation_result import Validation, benefit_name

_ROC_POINTS = 1000
_BY_FORMULA = Inference()


@lists_options
def validate(
    time: Column,
    event: Column = None,
    *,
    risk: Columns = None,
    survival: Columns = None,
    at: Value,
    thresholds: Value = None,
    **options: Unpack[CalibrationOptions],
) -> Validation:
    """Harrell's and Uno's C up to a horizon, and the AUC, Brier score, calibration and net benefit
    there, with paired differences (McLernon and colleagues, 2023).

    Options are as for `concordance`. With `nan_policy="omit"`, a row that any model lacks is
    dropped for all of them.

    Args:
        risk: Each subject's probability of the event by the horizon; for several models, a dict or
            frame of them, or a list of column names in `data`.
        survival: One minus that.
        thresholds: The risks at which the table gives the net benefit. By default the observed
            risk, to two digits, where treating all is no better than treating none.
        n_resamples: Adds intervals for ICI, E50, E90 and net benefit, which have no formula.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.validate("time", "event", survival=survival, at=20, data=cohort)
        >>> result.table()["measure"][:3].tolist()
        ['harrell', 'uno', 'auc']
    """
    call = Call(CalibrationOptions, options, time, event, risk, survival)
    return estimate_validation(call, at, thresholds)


def estimate_validation(
    call: Call, at: Value, asked: Value, prepared: Sample | None = None
) -> Validation:
    inference = Inference.of(call.options)
    name, given, _ = call.prediction()
    for_models = "validate" if named_columns(given, name) is None else None
    sample, horizons, models = read_at_horizon(call, at, prepared, for_models)
    basis = horizon_basis(sample)
    where = f"at {show_time(horizons.at[0])}, {basis.describe_size()}"

    calibrations = {label: calibrate(sample, horizons, model) for label, model in models.items()}
    observed = next(iter(calibrations.values())).observed
    thresholds = read_thresholds(min(float(f"{observed:.2g}"), 0.99) if asked is None else asked)
    grid = np.union1d(default_thresholds(models.values()), thresholds)
    curves = {
        label: decision_curve(sample, horizons, model, grid, _BY_FORMULA)
        for label, model in models.items()
    }

    measures = _discrimination(sample, horizons, models) | _accuracy(
        sample, horizons, models, where
    )
    for measure in ("ratio", "slope"):
        estimates = {label: each.estimates[measure] for label, each in calibrations.items()}
        measures[measure] = Comparison(basis, estimates, None, f"{measure} {where}")
    statistics = {
        label: _without_formula(calibrations[label], sample, horizons, model, thresholds)
        for label, model in models.items()
    }
    resampled = run_paired(sample, statistics, inference)
    for measure in (*ERRORS, *map(benefit_name, thresholds)):
        measures[measure] = _comparison(resampled, measure, sample, f"{measure} {where}")

    notes = dict.fromkeys(basis.notes)
    for label, each in calibrations.items():
        reasons = curves[label].reasons
        missing = [reasons[index] for index in grid.searchsorted(thresholds)]
        remarks = [*each.notes, *each.reasons.values(), *filter(None, missing)]
        notes |= {f"{label}: {remark}": None for remark in remarks if remark not in notes}
    return Validation(
        measures=measures,
        calibration={
            label: with_fits(each, resampled.models[label]) for label, each in calibrations.items()
        },
        net_benefit=curves,
        roc={label: _roc(sample, horizons, model, grid) for label, model in models.items()},
        thresholds=read_only(thresholds),
        at=horizons.at[0],
        _basis=basis._replace(notes=tuple(notes)),
    )


def _discrimination(
    sample: Sample, horizons: Horizons, models: dict[Label, Prediction]
) -> dict[str, Comparison[Estimate]]:
    scores, tau = {label: [model] for label, model in models.items()}, horizons.at.reshape(())
    return {
        "harrell": compare_concordances(sample, scores, PairOptions("harrell", tau), _BY_FORMULA),
        "uno": compare_concordances(sample, scores, PairOptions("uno", tau), _BY_FORMULA),
        "auc": compared_at_only_horizon(compare_aucs(sample, scores, horizons, _BY_FORMULA)),
    }


def _accuracy(
    sample: Sample, horizons: Horizons, models: dict[Label, Prediction], where: str
) -> dict[str, Comparison[Estimate]]:
    statistics = {
        label: Brier(horizons, [each], pairs_scaled=True) for label, each in models.items()
    }
    fits, covariances = run_paired(sample, statistics, _BY_FORMULA)
    plain = {
        label: brier_result(each, sample, horizons)._at_only_horizon()
        for label, each in fits.items()
    }
    scaled = {label: each.scaled for label, each in plain.items()}
    basis = horizon_basis(sample)
    of_plain, of_scaled = covariances["score"].pick(0), covariances["scaled"].pick(0)
    return {
        "brier": Comparison(basis, dict(plain), of_plain, f"Brier score {where}"),
        "scaled_brier": Comparison(basis, scaled, of_scaled, f"Scaled Brier score {where}"),
    }


def _without_formula(
    own: Calibration, of: Sample, horizons: Horizons, model: Prediction, thresholds: Array
) -> Statistic:
    """The measures whose standard errors only a bootstrap gives."""
    calibration = measures_of(own, of, horizons, model)

    def statistic(sample: Sample, request: Request) -> list[Fits]:
        (fits,) = calibration(sample, request)
        worth, _ = benefits(sample, horizons, model, thresholds)
        found: Fits = {name: fits[name] for name in ERRORS}
        return [found | {benefit_name(each): worth.pick(i) for i, each in enumerate(thresholds)}]

    return statistic


def _comparison(paired: Paired, measure: str, sample: Sample, heading: str) -> Comparison[Estimate]:
    basis = horizon_basis(sample)
    estimates = {label: Estimate._of(basis, fits[measure]) for label, fits in paired.models.items()}
    return Comparison(basis, estimates, paired.covariances.get(measure), heading)


def _roc(sample: Sample, horizons: Horizons, model: Prediction, grid: Array) -> RocCurve:
    """For a large sample it keeps no rows, and so is known at some thresholds alone."""
    risk = model.risk
    marker = Prediction(risk, True, model.name, risk)
    if len(risk) < _ROC_POINTS:
        return roc_curve(sample, marker, horizons, _BY_FORMULA, Estimator(), risk)
    step = len(risk) // max(_ROC_POINTS - len(grid), 1) + 1
    thresholds = np.append(np.sort(risk)[::step], grid)
    return roc_curve(sample, marker, horizons, _BY_FORMULA, Estimator(), thresholds)._without_rows()
