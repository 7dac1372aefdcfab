"""A whole validation in one call."""

from collections.abc import Mapping

import numpy as np

from .._inference import Fits, Inference, Paired, Request, Statistic, needs_influence, run_paired
from .._input import Call, show_time
from .._input.horizon_columns import are_models
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._input.probabilities import read_thresholds
from .._results import Basis, Comparison, Estimate, read_only
from .._sample import Prediction, Sample
from .._sample.censoring import WAYS_OF_CENSORING
from .._types import Array, Column, Columns, Label, Value
from .auc import Auc, compare_aucs, compared_at_only_horizon
from .brier import Brier, brier_result
from .calibration import calibrate, with_fits
from .calibration_distance import DISTANCES
from .calibration_result import Calibration
from .concordance import compare_concordances
from .horizons import horizon_basis
from .net_benefit import benefits, decision_curve, default_thresholds, nearly_highest
from .pairs import PairOptions
from .roc import Estimator, roc_curve
from .roc_result import RocCurve
from .single_horizon import Risks, read_risks
from .validation_result import Validation, benefit_name, benefit_title, titles_of

_ROC_POINTS = 1000
_ROC_POINTS_OF_STRATA = 100_000  # Between them, besides the decision curve's.
_UNO_APART = "Uno's C alone takes one censoring curve for all"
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

    Options are as for `calibration`, whose weights for censoring serve all the measures at the
    horizon. With `nan_policy="omit"`, a row that any model lacks is dropped for all of them.

    Args:
        risk: Each subject's probability of the event by the horizon; for several models, a dict or
            frame of them, or a list of column names in `data`.
        survival: One minus that.
        thresholds: The risks at which the table gives the net benefit; by default none.
        n_resamples: Take the standard errors of ICI, E50, E90 and net benefit from a bootstrap.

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
    thresholds = np.empty(0) if asked is None else read_thresholds(asked)
    name, given, _ = call.prediction()
    has_models = are_models(given, name, has_grid=call.options["grid"] is not None)
    models = read_risks(call, at, prepared, None if has_models else "validate")
    first = next(iter(models.values()))
    sample, horizon = first.sample, first.horizons.at[0]
    by_unit = needs_influence(sample, len(models), inference)
    request = inference.request._replace(by_unit=by_unit)
    calibrations = {label: calibrate(each, request) for label, each in models.items()}
    sizes = next(iter(calibrations.values())).ratio._fit
    basis = horizon_basis(sample, first.horizons, sizes)
    where = f"at {show_time(horizon)}, {basis.describe_size()}"

    measures = _concordances(models) | _areas(models) | _accuracy(models, basis, where)
    for measure in ("ratio", "intercept", "slope"):
        estimates = {label: each.estimates[measure] for label, each in calibrations.items()}
        measures[measure] = Comparison(basis, estimates, None, f"{measure} {where}")
    statistics = {
        label: _distances_and_benefits(calibrations[label], each, thresholds)
        for label, each in models.items()
    }
    paired = run_paired(sample, statistics, inference)
    for measure in (*DISTANCES, *map(benefit_name, thresholds)):
        measures[measure] = _comparison(paired, measure, basis, f"{measure} {where}")

    grid = np.union1d(_curve_thresholds(models), thresholds)
    curves = {label: decision_curve(each, grid, _BY_FORMULA) for label, each in models.items()}
    return Validation(
        measures=measures,
        calibration={
            label: with_fits(each, paired.models[label]) for label, each in calibrations.items()
        },
        net_benefit=curves,
        roc={label: _roc(each, measures["auc"][label], grid) for label, each in models.items()},
        thresholds=read_only(thresholds),
        at=horizon,
        _titles=titles_of(measures),
        _basis=basis.noting(_UNO_APART) if sample.censoring.has_groups else basis,
    )


def _concordances(models: Mapping[Label, Risks]) -> dict[str, Comparison[Estimate]]:
    first = next(iter(models.values()))
    scores, tau = (
        {label: [each.model] for label, each in models.items()},
        first.horizons.at.reshape(()),
    )
    sample = _for_pairs(first.sample)
    if (strata := first.sizes.strata) is not None:
        sample = sample.leaving_out(~strata["is_followed"][:, 0])
    return {
        "harrell": compare_concordances(sample, scores, PairOptions("harrell", tau), _BY_FORMULA),
        "uno": compare_concordances(sample, scores, PairOptions("uno", tau), _BY_FORMULA),
    }


def _for_pairs(sample: Sample) -> Sample:
    """Harrell's C has no weights for censoring, and Uno's has none that go by groups."""
    unused = sample.censoring.notes if sample.censoring.has_groups else ()
    notes = tuple(note for note in sample.basis.notes if note not in unused)
    options = sample.options.difference(WAYS_OF_CENSORING)
    return sample._replace(basis=sample.basis._replace(notes=notes), options=options)


def _areas(models: Mapping[Label, Risks]) -> dict[str, Comparison[Estimate]]:
    first = next(iter(models.values()))
    statistics = {
        label: Auc(each.sample, each.horizons, [each.model], already_sorted=each.markers[0])
        for label, each in models.items()
    }
    over_time = compare_aucs(first.sample, statistics, first.horizons, _BY_FORMULA)
    return {"auc": compared_at_only_horizon(over_time)}


def _accuracy(
    models: Mapping[Label, Risks], basis: Basis, where: str
) -> dict[str, Comparison[Estimate]]:
    first = next(iter(models.values()))
    statistics = {
        label: Brier(each.horizons, [each.model], pairs_scaled=True)
        for label, each in models.items()
    }
    fits, covariances = run_paired(first.sample, statistics, _BY_FORMULA)
    plain = {
        label: brier_result(each, first.sample, first.horizons)._at_only_horizon()
        for label, each in fits.items()
    }
    scaled = {label: each.scaled for label, each in plain.items()}
    of_plain, of_scaled = covariances["score"].pick(0), covariances["scaled"].pick(0)
    return {
        "brier": Comparison(basis, dict(plain), of_plain, f"Brier score {where}"),
        "scaled_brier": Comparison(basis, scaled, of_scaled, f"Scaled Brier score {where}"),
    }


def _distances_and_benefits(own: Calibration, risks: Risks, thresholds: Array) -> Statistic:
    def statistic(sample: Sample, request: Request) -> list[Fits]:
        within = risks.within(sample)
        estimates = (own if within is risks else calibrate(within, request)).estimates
        fits: Fits = {name: estimates[name]._fit for name in DISTANCES}
        if not len(thresholds):
            return [fits]
        worth = benefits(within, thresholds, request)
        for index, each in enumerate(thresholds):
            fits[benefit_name(each)] = worth.pick(index).named(benefit_title(each))
        return [fits]

    return statistic


def _comparison(paired: Paired, measure: str, basis: Basis, heading: str) -> Comparison[Estimate]:
    estimates = {label: Estimate._of(basis, fits[measure]) for label, fits in paired.models.items()}
    return Comparison(basis, estimates, paired.covariances.get(measure), heading)


def _curve_thresholds(models: Mapping[Label, Risks]) -> Array:
    """The default ones, and finer ones where few of those would treat anyone."""
    highest = max(map(nearly_highest, models.values()))
    usual = default_thresholds(highest)
    return usual if highest > usual[-1] / 3 else np.union1d(usual, default_thresholds(highest, 2))


def _roc(risks: Risks, area: Estimate, grid: Array) -> RocCurve:
    """For a large sample it keeps no rows, and so is known at some thresholds alone."""
    sample, horizons = risks.sample, risks.horizons._replace(groups=None)
    if sample.basis.n < _ROC_POINTS:
        risk = risks.model.risk
        marker = Prediction(risk, True, risks.model.name, risk)
        return roc_curve(sample, marker, horizons, _BY_FORMULA, Estimator(), risk)
    count, strata = max(_ROC_POINTS - len(grid), 2), None
    thresholds = grid.astype(float)
    if sample.basis.strata is not None:
        own = min(count, max(_ROC_POINTS_OF_STRATA // len(sample.basis.strata.labels), 2))
        strata = risks.ranked.roc_points(np.linspace(0, 1, own), thresholds, True)
    points = risks.ranked.roc_points(np.linspace(0, 1, count), thresholds, False)
    return RocCurve._at_thresholds(points, strata, area)
