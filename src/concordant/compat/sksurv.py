"""In place of `sksurv.metrics`, with its conventions: a tie tolerance, G(t) and a strict tau."""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._censoring import CensoringModel, Observation, inverse_of_curve
from .._errors import NoComparablePairsError
from .._input import Call, Rows, read_subjects, real_number, show_time, time_point, time_points
from .._input.matrices import keyed, matrix_columns
from .._input.outcomes import split_outcome
from .._metrics.auc_result import Areas
from .._metrics.concordance_result import no_pairs_error
from .._metrics.horizon_ratios import evaluate
from .._metrics.horizons import Horizons
from .._metrics.pair_rule import PairOptions, PairRule
from .._metrics.pair_totals import PairTotals
from .._metrics.study import Study
from .._models.curves import fit_kaplan_meier
from .._sample import MarkerOrder, Sample
from .._types import Array, Column, Floats

__all__ = ["concordance_index_censored", "concordance_index_ipcw", "cumulative_dynamic_auc"]

_Counts = tuple[float, int, int, int, int]


def concordance_index_censored(
    event_indicator: Column, event_time: Column, estimate: Column, tied_tol: float = 1e-8
) -> _Counts:
    """Harrell's C as (cindex, concordant, discordant, tied_risk, tied_time).

    Here tied_time counts pairs of an event and a censoring at one time.
    """
    names = {"time": "event_time", "event": "event_indicator"}
    call = Call({"time": event_time, "event": event_indicator}, names)
    return _concordance(*_read(call, {"estimate": estimate}), None, tied_tol)


def concordance_index_ipcw(
    survival_train: Any,
    survival_test: Any,
    estimate: Column,
    tau: Any = None,
    tied_tol: float = 1e-8,
) -> _Counts:
    """Uno's C for events before tau. The four counts that follow are unweighted and ignore tau."""
    study, rows = _read(_outcome(survival_test, "survival_test"), {"estimate": estimate})
    last = study.sample.n
    if tau is not None:
        last = study.sample.positions_after(time_point(tau, "tau")[None], "tau", before=True).item()
    inverse = _inverse_censoring(survival_train, study.sample, last, "pass a smaller tau")
    return _concordance(study, rows, inverse**2, tied_tol)


def cumulative_dynamic_auc(
    survival_train: Any, survival_test: Any, estimate: Any, times: Any, tied_tol: float = 1e-8
) -> tuple[Floats, float]:
    """The AUC at each distinct time in ascending order, and its survival-weighted mean.

    `estimate` is one risk score, or a column of them for each time.
    """
    columns = keyed(matrix_columns(estimate, "estimate"), "estimate")
    if len(columns) == 1:
        columns = {"estimate": next(iter(columns.values()))}
    study, rows = _read(_outcome(survival_test, "survival_test"), columns)
    asked = time_points(times, "times").ravel()
    at = np.unique(asked)
    if not at.size:
        raise ValueError("times must hold at least one time")
    if len(columns) > 1 and not (len(columns) == len(asked) and np.array_equal(asked, at)):
        raise ValueError("estimate has several columns, so times must increase, one for each")

    own = Horizons.of(study, at, "times")
    sizes = own.sizes()
    if reason := next(filter(None, own.reasons(sizes)), None):
        raise NoComparablePairsError(reason)
    inverse = _inverse_censoring(
        survival_train, study.sample, own.passed.max(), "pass earlier times"
    )
    alike = np.ones(len(at))  # Controls all have one weight, which cancels.
    horizons = replace(
        own, observation=Observation(inverse), inverse_before=alike, inverse_after=alike
    )

    def run(some: Horizons, first: int, _: object) -> "_core.AtHorizons":
        order = _with_chained_ties(study.sample, rows.finite(list(columns)[first]), tied_tol)
        return _core.auc(horizons=some, order=order, request=None, threads=study.sample.threads)

    ratios = evaluate(horizons, run, None, one_by_one=len(columns) > 1)
    result = Areas(ratios, sizes["case_weight"]).over_time()
    return result.estimate.copy(), result.mean


def _outcome(y: Any, name: str, **more: Any) -> Call:
    time, event = split_outcome(y, name)
    names = {"time": f"the time in {name}", "event": f"the event in {name}"}
    return Call({"time": time, "event": event, **more}, names)


def _read(call: Call, scores: dict[str, Column]) -> tuple[Study, Rows]:
    subjects = read_subjects(call, scores, times_of_both_signs=True)
    return Study(Sample.of(subjects, call), CensoringModel()), subjects.rows


def _tolerance(tied_tol: float) -> float:
    if real_number(tied_tol, "tied_tol") < 0:
        raise ValueError(f"tied_tol must not be negative; got {tied_tol!r}")
    return tied_tol


def _with_chained_ties(sample: Sample, scores: Floats, tied_tol: float) -> MarkerOrder:
    order = sample.by_marker(np.ascontiguousarray(scores), 1)
    order.marks[1:] *= np.diff(order.values) > _tolerance(tied_tol)
    return order


def _inverse_censoring(survival_train: Any, sample: Sample, last: int, advice: str) -> Floats:
    """1 / G(t) at the positions before `last`, and 0 from there on."""
    curve = fit_kaplan_meier(_outcome(survival_train, "survival_train", reverse=True))
    inverse = np.zeros(sample.n)
    name = "the time in survival_test"
    inverse[:last] = inverse_of_curve(curve, sample.time[:last], name, just_before=False)
    unknown = (inverse[:last] == 0) & (sample.marks[:last] & _core.EVENT > 0)
    if unknown.any():
        raise ValueError(
            f"survival_train has no one under observation at the event time "
            f"{show_time(sample.time[unknown.argmax()])}: {advice}"
        )
    return inverse


def _concordance(study: Study, rows: Rows, weights: Floats | None, tied_tol: float) -> _Counts:
    sample, tolerance = study.sample, _tolerance(tied_tol)
    scores = np.ascontiguousarray(rows.finite("estimate"))
    near = _core.near_ties(
        sample=sample,
        by_score=sample.by_marker(scores, 1),
        tolerance=tolerance,
        single=rows.columns["estimate"].dtype == np.float32,
        time_weights=weights,
        threads=sample.threads,
    )
    rule = PairRule.of(study, PairOptions())
    counts = weighted = _with_near_ties(rule, scores, near.concordant, near.discordant)
    if weights is not None:
        rule = replace(rule, time_weights=weights)
        weighted = _with_near_ties(rule, scores, near.weighted_concordant, near.weighted_discordant)
    if not sum(weighted) > 0:
        raise no_pairs_error(
            sample.n, int(rule.event_sizes["events"].item()), has_tau=sum(counts) > 0
        )
    index = (weighted[0] + weighted[2] / 2) / sum(weighted)
    return index, *counts, _core.shared_times(sample=sample, threads=sample.threads)


def _with_near_ties(
    rule: PairRule, scores: Array, concordant: float, discordant: float
) -> tuple[Any, Any, Any]:
    """Concordant, discordant and tied, once these many have turned into ties."""
    exact = PairTotals(*rule.add_pairs(scores, None).item()).counts(rule.exponent)
    return (
        exact["concordant"] - concordant,
        exact["discordant"] - discordant,
        exact["tied_risk"] + concordant + discordant,
    )
