"""A whole validation in one call."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._inference import Bootstrap, Comparison, Estimate, compare_estimates
from .._input import Call, pick_score, show_time
from .._input.matrices import keyed, named_columns
from .._input.probabilities import Probabilities, probability_columns, read_thresholds
from .._metrics.auc import compare_aucs, horizon_notes
from .._metrics.concordance import compare_concordances
from .._metrics.horizons import Horizons
from .._metrics.pair_rule import PairOptions, PairRule
from .._metrics.roc import estimate_roc
from .._metrics.roc_result import RocCurve
from .._metrics.study import Study, read_study_at_horizon
from .._results import counted, read_only
from .._sample import Sample
from .._types import Array, Column, Floats, NanPolicy
from .brier import compare_plain_and_scaled
from .calibration import calibrate, with_bootstrap
from .calibration_result import ERRORS
from .net_benefit import NetBenefit, benefits, decision_curve, default_thresholds
from .single_horizon import read_horizon, refuse_other_options
from .validation_result import Validation

_ROC_POINTS = 1000


def validate(
    time: Column,
    event: Column = None,
    *,
    risk: Any = None,
    survival: Any = None,
    at: Any,
    thresholds: Any = None,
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
    return estimate_validation(Call(locals()))


def estimate_validation(call: Call, prepared: Study | None = None) -> Validation:
    name, given, sign = pick_score(call)
    at, bootstrap = read_horizon(call), Bootstrap.of(call)
    named = named_columns(given, name)
    keys = {name: given} if named is None else keyed(named, name)
    columns = {
        k: v
        for key, each in keys.items()
        for k, v in probability_columns(each, key, at, None).columns.items()
    }
    study, rows = read_study_at_horizon(call, columns, prepared)
    refuse_other_options(study)
    labels = named or ["model"]
    models = {
        label: Probabilities.of(rows, key, sign) for label, key in zip(labels, columns, strict=True)
    }

    calibrations = {label: calibrate(study, at, model) for label, model in models.items()}
    first, where = next(iter(calibrations.values())), f"at {show_time(at[0])}, {study.describe()}"
    asked = call["thresholds"]
    thresholds = read_thresholds(
        min(float(f"{first.observed:.2g}"), 0.99) if asked is None else asked
    )
    grid = np.union1d(default_thresholds(list(models.values())), thresholds)
    curves = {label: decision_curve(study, at, model, grid) for label, model in models.items()}

    scores = {label: rows.restore(model.score, 0) for label, model in models.items()}
    measures = _discrimination(study, at, scores)
    measures["brier"], measures["scaled_brier"] = compare_plain_and_scaled(study, at, models, where)
    by_model = {
        label: calibrations[label].estimates | _at_thresholds(curves[label], thresholds)
        for label in models
    }
    replicates = {} if bootstrap is None else _replicates(study, at, models, thresholds, bootstrap)
    for measure in next(iter(by_model.values())):
        estimates = {label: each[measure] for label, each in by_model.items()}
        measures[measure] = compare_estimates(
            estimates, [], f"{measure} {where}", replicates.get(measure)
        )
    for index, label in enumerate(models if replicates else ()):
        own = {measure: replicates[measure][:, index] for measure in ERRORS}
        calibrations[label] = with_bootstrap(calibrations[label], own)

    notes = dict.fromkeys(horizon_notes(study))
    for label, each in calibrations.items():
        missing = [curves[label].reasons[index] for index in grid.searchsorted(thresholds)]
        remarks = [*each.notes, *each.reasons.values(), *filter(None, missing)]
        notes |= {f"{label}: {remark}": None for remark in remarks if remark not in notes}
    size = study.describe(counted(first.n_cases, "case"), f"observed risk {first.observed:.3g}")
    return Validation(
        measures=measures,
        calibration=calibrations,
        net_benefit=curves,
        roc={label: _roc(study, at, model) for label, model in models.items()},
        thresholds=read_only(thresholds),
        at=at[0],
        notes=tuple(notes),
        _heading=f"Validation at {show_time(at[0])}, with 95% intervals; {size}",
    )


def _discrimination(
    study: Study, at: Array, scores: dict[Any, Floats]
) -> dict[str, Comparison[Any]]:
    horizon = at.reshape(())
    call = Call({"risk": scores, "at": horizon, "std_error": True})
    return {
        "harrell": compare_concordances(call, PairRule.of(study, PairOptions("harrell", horizon))),
        "uno": compare_concordances(call, PairRule.of(study, PairOptions("uno", horizon))),
        "auc": compare_aucs(call, study),
    }


def _roc(study: Study, at: Array, model: Probabilities) -> RocCurve:
    risk = model.risk
    thresholds = np.unique(np.sort(risk)[:: len(risk) // _ROC_POINTS + 1])
    arguments = {"at": at.reshape(()), "method": "ipcw", "window": "rank", "thresholds": thresholds}
    return estimate_roc(Call({"risk": study.sample.rows.restore(risk, 0)} | arguments), study)


def _benefit_names(thresholds: Array) -> list[str]:
    return [f"net_benefit_{threshold:.6g}" for threshold in thresholds]


def _at_thresholds(curve: NetBenefit, thresholds: Array) -> dict[str, Estimate]:
    values = curve.estimate[curve.thresholds.searchsorted(thresholds)]
    blank = Estimate(
        np.nan,
        None,
        _support=curve._support,
        _scale=curve._scale,
        _without_error=curve._without_error,
    )
    names = _benefit_names(thresholds)
    return {name: replace(blank, estimate=float(v)) for name, v in zip(names, values, strict=True)}


def _replicates(
    study: Study,
    at: Array,
    models: dict[Any, Probabilities],
    thresholds: Array,
    bootstrap: Bootstrap,
) -> dict[str, Floats]:
    """For each measure that has no formula, resamples by models."""

    def estimates(sample: Sample) -> list[list[float]]:
        resampled, found = study.resampled(sample), []
        for model in models.values():
            errors = calibrate(resampled, at, model).estimates
            worth, _ = benefits(Horizons.of(resampled, at), model, thresholds)
            found.append([*(errors[name].estimate for name in ERRORS), *worth])
        return found

    replicates = np.moveaxis(bootstrap.replicates(study.sample, estimates), 2, 0)
    return dict(zip([*ERRORS, *_benefit_names(thresholds)], replicates, strict=True))
