"""A whole validation in one call."""

from collections.abc import Mapping

import numpy as np

from .._concordance.concordance import compare_concordances
from .._concordance.pairs import PairOptions
from .._horizon.auc import compare_aucs, compared_at_only_horizon
from .._horizon.brier import brier_scores
from .._horizon.horizons import horizon_info
from .._horizon.roc import ipcw_curve
from .._horizon.roc_result import RocCurve
from .._inference import (
    Fits,
    Inference,
    Request,
    Statistic,
    covariance_of,
    run,
)
from .._input import Call, show_time
from .._input.horizon_columns import are_models
from .._input.options import CalibrationOptions, Unpack, lists_options
from .._input.probabilities import read_thresholds
from .._results import Comparison, Estimate, SampleInfo, read_only
from .._sample import Prediction, Sample
from .._sample.censoring import WAYS_OF_CENSORING, CensoringModel
from .._types import Array, Column, Columns, Label, Value
from .calibration import calibrate, with_fits
from .calibration_distance import DISTANCES
from .calibration_result import Calibration
from .net_benefit import benefits, decision_curve, default_thresholds, nearly_highest
from .single_horizon import Risks, Weighted, read_risks
from .validation_result import Validation, benefit_name, benefit_title, titles_of

_ROC_POINTS = 1000
_ROC_POINTS_OF_STRATA = 100_000  # Between them, besides the decision curve's.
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

    Options are as for `calibration`. One set of weights for censoring serves every model, in every
    measure but Harrell's C. With `nan_policy="omit"`, a row that any model lacks is dropped for all
    of them.

    Args:
        risk: Each subject's probability of the event by the horizon; for several models, a dict or
            frame of them, or a list of column names in `data`.
        survival: One minus that.
        thresholds: The risks at which the table gives the net benefit; by default none.
        n_resamples: Take the standard errors of ICI, E50, E90 and net benefit from a bootstrap.
            Differences of the first three have an interval only then.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> survival = cc.cox("time", "event", "age", data=cohort).survival(cohort, at=20)
        >>> result = cc.validate("time", "event", survival=survival, at=20, data=cohort)
        >>> result.table()["measure"][:3].tolist()
        ['harrell', 'uno', 'auc']
    """
    call = Call(CalibrationOptions, options, time, event, risk, survival)
    inference = Inference.of(call.options)
    thresholds = np.empty(0) if thresholds is None else read_thresholds(thresholds)
    name, given, _ = call.prediction()
    has_grid = call.options["grid"] is not None
    has_models = are_models(given, name, call.options["data"], has_grid=has_grid)
    weighted = read_risks(call, at, None if has_models else "validate")
    sample, models, horizon = weighted.sample, weighted.models, weighted.horizon.at[0]
    calibrations = {label: calibrate(each, inference.request) for label, each in models.items()}
    sizes = next(iter(calibrations.values())).ratio._fit
    info = horizon_info(sample, weighted.horizon, sizes)
    where = f"at {show_time(horizon)}, {info.describe_size()}"

    measures = _concordances(weighted) | _areas(weighted) | _accuracy(weighted, info, where)
    for measure in ("ratio", "intercept", "slope"):
        estimates = {label: each.estimates[measure] for label, each in calibrations.items()}
        measures[measure] = Comparison(info, estimates, None, f"{measure} {where}")
    statistic = _distances_and_benefits(weighted, calibrations, thresholds)
    fits = run(sample, statistic, inference.pairing(sample, len(models)))
    for measure in (*DISTANCES, *map(benefit_name, thresholds)):
        estimates = {label: Estimate._of(info, fits[label, measure]) for label in models}
        measures[measure] = _comparison(estimates, info, f"{measure} {where}")

    grid = np.union1d(_curve_thresholds(models), thresholds)
    curves = {label: decision_curve(weighted, label, grid, _BY_FORMULA) for label in models}
    return Validation(
        measures=measures,
        calibration={
            label: with_fits(each, {name: fits[label, name] for name in DISTANCES})
            for label, each in calibrations.items()
        },
        net_benefit=curves,
        roc={label: _roc(weighted, label, measures["auc"][label], grid) for label in models},
        thresholds=read_only(thresholds),
        at=horizon,
        _titles=titles_of(measures),
        _info=info,
    )


def _concordances(weighted: Weighted) -> dict[str, Comparison[Estimate]]:
    sample, models, tau = weighted.sample, weighted.markers.models, weighted.horizon.at.reshape(())
    if (strata := weighted.sizes.strata) is not None:
        sample = sample.leaving_out(~strata["is_followed"][:, 0])
    harrell, uno = PairOptions("harrell", tau), PairOptions("uno", tau)
    return {
        "harrell": compare_concordances(_unweighted(sample), models, harrell, _BY_FORMULA),
        "uno": compare_concordances(sample, models, uno, _BY_FORMULA, weighted.horizon),
    }


def _unweighted(sample: Sample) -> Sample:
    """For Harrell's C, which has no weights for censoring."""
    notes = tuple(note for note in sample.info.notes if note not in sample.censoring.notes)
    return sample._replace(
        info=sample.info._replace(notes=notes),
        options=sample.options.difference(WAYS_OF_CENSORING),
        censoring=CensoringModel(),
    )


def _areas(weighted: Weighted) -> dict[str, Comparison[Estimate]]:
    over_time = compare_aucs(weighted.sample, weighted.horizon, weighted.markers, _BY_FORMULA)
    return {"auc": compared_at_only_horizon(over_time)}


def _accuracy(weighted: Weighted, info: SampleInfo, where: str) -> dict[str, Comparison[Estimate]]:
    scores = brier_scores(weighted.sample, weighted.horizon, weighted.markers, _BY_FORMULA, True)
    plain = {label: each._at_only_horizon() for label, each in scores.items()}
    scaled = {label: each.scaled for label, each in plain.items()}
    return {
        "brier": _comparison(dict(plain), info, f"Brier score {where}"),
        "scaled_brier": _comparison(scaled, info, f"Scaled Brier score {where}"),
    }


def _distances_and_benefits(
    weighted: Weighted, own: Mapping[Label, Calibration], thresholds: Array
) -> Statistic:
    def statistic(sample: Sample, request: Request) -> Fits:
        fits: Fits = {}
        models = weighted.within(sample).models
        for label, risks in models.items():
            calibration = own[label] if sample is weighted.sample else calibrate(risks, request)
            fits |= {(label, name): calibration.estimates[name]._fit for name in DISTANCES}
        if not len(thresholds):
            return fits
        for label, worth in zip(
            models, benefits(list(models.values()), thresholds, request), strict=True
        ):
            for index, each in enumerate(thresholds):
                fits[label, benefit_name(each)] = worth.pick(index).named(benefit_title(each))
        return fits

    return statistic


def _comparison(
    estimates: dict[Label, Estimate], info: SampleInfo, heading: str
) -> Comparison[Estimate]:
    return Comparison(info, estimates, covariance_of(estimates.values()), heading)


def _curve_thresholds(models: Mapping[Label, Risks]) -> Array:
    """The default ones, and finer ones where few of those would treat anyone."""
    highest = max(map(nearly_highest, models.values()))
    usual = default_thresholds(highest)
    return usual if highest > usual[-1] / 3 else np.union1d(usual, default_thresholds(highest, 2))


def _roc(weighted: Weighted, model: Label, area: Estimate, grid: Array) -> RocCurve:
    """For a large sample it keeps no rows, and so is known at some thresholds alone."""
    sample, risks = weighted.sample, weighted.models[model]
    if sample.info.n < _ROC_POINTS:
        risk = risks.model.risk
        marker = Prediction(risk, True, risks.model.name, risk)
        horizon, grouping = weighted.horizon._replace(groups=()), weighted.markers.at(0).values()
        return ipcw_curve(sample, marker, horizon, list(grouping), area, risk)
    count, strata = max(_ROC_POINTS - len(grid), 2), None
    thresholds = grid.astype(float)
    if sample.info.strata is not None:
        own = min(count, max(_ROC_POINTS_OF_STRATA // len(sample.info.strata.labels), 2))
        strata = risks.ranked.roc_points(np.linspace(0, 1, own), thresholds, True)
    points = risks.ranked.roc_points(np.linspace(0, 1, count), thresholds, False)
    return RocCurve._at_thresholds(points, strata, area)
