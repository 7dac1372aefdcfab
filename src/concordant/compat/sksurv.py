"""In place of `sksurv.metrics`, with its conventions: a tie tolerance, G(t) and a strict tau."""

import functools
import importlib
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._censoring import CensoringModel, Observation, inverse_of_curve
from .._errors import NoComparablePairsError
from .._extras import require
from .._input import Call, Rows, read_subjects, real_number, show_time, time_point, time_points
from .._input.horizon_columns import horizon_columns
from .._input.outcomes import split_outcome
from .._input.probabilities import Probabilities
from .._metrics.auc_result import Areas
from .._metrics.concordance_result import no_pairs_error
from .._metrics.horizon_ratios import evaluate
from .._metrics.horizons import Horizons
from .._metrics.pair_rule import PairOptions, PairRule
from .._metrics.pair_totals import PairTotals
from .._metrics.study import Study
from .._models.curves import KaplanMeier, fit_kaplan_meier
from .._sample import MarkerOrder, Sample
from .._types import Array, Column, Floats
from .._validation.brier import evaluate as evaluate_brier

__all__ = [
    "brier_score",
    "concordance_index_censored",
    "concordance_index_ipcw",
    "cumulative_dynamic_auc",
    "integrated_brier_score",
]

_Counts = tuple[float, int, int, int, int]
_WRAPPERS = (
    "as_concordance_index_ipcw_scorer",
    "as_cumulative_dynamic_auc_scorer",
    "as_integrated_brier_score_scorer",
)


def __getattr__(name: str) -> Any:
    """The wrappers load scikit-learn, which the functions do without."""
    if name not in _WRAPPERS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("sklearn", "sklearn", "scikit-learn")
    return getattr(importlib.import_module("._sksurv_scorers", __package__), name)


def concordance_index_censored(
    event_indicator: Column, event_time: Column, estimate: Column, tied_tol: float = 1e-8
) -> _Counts:
    """Harrell's C (1982) as (cindex, concordant, discordant, tied_risk, tied_time).

    Here tied_time counts pairs of an event and a censoring at one time.

    Example:
        >>> concordance_index_censored([True, True, False, True], [1, 2, 3, 4], [4, 2, 3, 1])
        (0.8, 4, 1, 0, 0)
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
    """Uno's C (2011) for events before tau. The four counts that follow are unweighted and ignore
    tau.

    Example:
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> concordance_index_ipcw(y, y, [4, 2, 3, 1], tau=3)
        (0.8, 4, 1, 0, 0)
    """
    study, rows = _read(_outcome(survival_test, "survival_test"), {"estimate": estimate})
    last = study.sample.n
    if tau is not None:
        last = study.sample.positions_after(time_point(tau, "tau")[None], "tau", before=True).item()
    inverse = _inverse_censoring(
        _training_curve(survival_train), study.sample, last, "pass a smaller tau"
    )
    return _concordance(study, rows, inverse**2, tied_tol)


def cumulative_dynamic_auc(
    survival_train: Any, survival_test: Any, estimate: Any, times: Any, tied_tol: float = 1e-8
) -> tuple[Floats, float]:
    """The AUC (Uno and colleagues, 2007) at each distinct time in ascending order, and its
    survival-weighted mean.

    `estimate` is one risk score, or a column of them for each time.

    Example:
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> cumulative_dynamic_auc(y, y, [4, 2, 3, 1], times=[1, 2])[0].tolist()
        [1.0, 0.75]
    """
    study, rows, at = _read_by_time(survival_test, estimate, times)
    columns = [name for name in rows.columns if name.startswith("estimate")]
    own = _without_those_censored_there(Horizons.of(study, at, "times"))
    sizes = own.sizes()
    if reason := next(filter(None, own.reasons(sizes)), None):
        raise NoComparablePairsError(reason)
    inverse = _inverse_censoring(
        _training_curve(survival_train), study.sample, own.passed.max(), "pass earlier times"
    )
    alike = np.ones(len(at))  # Controls all have one weight, which cancels.
    horizons = replace(own, observation=Observation(inverse), inverse=alike)

    def run(some: Horizons, first: int, _: object) -> "_core.AtHorizons":
        order = _with_chained_ties(study.sample, rows.finite(columns[first]), tied_tol)
        return _core.auc(horizons=some, order=order, request=None, threads=study.sample.threads)

    ratios = evaluate(horizons, run, None, one_by_one=len(columns) > 1)
    result = Areas(ratios, sizes["case_weight"]).over_time()
    return result.estimate.copy(), result.mean


def brier_score(
    survival_train: Any, survival_test: Any, estimate: Any, times: Any
) -> tuple[Array, Floats]:
    """The distinct times in ascending order, and the Brier score (Graf and colleagues, 1999) at
    each.

    `estimate` has a column of predicted survival probabilities for each time.

    Example:
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> brier_score(y, y, [0, 0.5, 0.5, 1], times=2)[1].tolist()
        [0.125]
    """
    at, scores = _brier_scores(survival_train, survival_test, estimate, times)
    return at, scores[:-1]


def integrated_brier_score(
    survival_train: Any, survival_test: Any, estimate: Any, times: Any
) -> float:
    """The trapezoid mean of `brier_score` over two or more times (Graf and colleagues, 1999).

    Example:
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> float(integrated_brier_score(y, y, np.full((4, 2), 0.5), times=[1, 2]))
        0.25
    """
    at, scores = _brier_scores(survival_train, survival_test, estimate, times)
    if len(at) < 2:
        raise ValueError("times must hold at least two distinct times to integrate over")
    return float(scores[-1])


def _brier_scores(
    survival_train: Any, survival_test: Any, estimate: Any, times: Any
) -> tuple[Array, Floats]:
    """The times, and the score at each followed by its integral."""
    study, rows, at = _read_by_time(survival_test, estimate, times)
    model = [Probabilities.of(rows, key, -1) for key in rows.columns if key.startswith("estimate")]
    if len(model) != len(at):
        raise ValueError(f"estimate has one column for {len(at):,} times: pass one for each")
    curve = _training_curve(survival_train)
    horizons = Horizons.of(Study(study.sample, CensoringModel(curve)), at, "times")
    if any(horizons.obstacles):
        last = show_time(curve.time[-1])
        raise ValueError(
            f"survival_train has no one under observation after {last}: pass earlier times"
        )
    inverse = _inverse_censoring(curve, study.sample, horizons.passed.max(), "pass earlier times")
    horizons = _without_those_censored_there(horizons)
    after = inverse_of_curve(curve, at, "times", just_before=False)
    uses_after = (horizons.reached == horizons.passed)[:, 0] & (after > 0)
    assert horizons.inverse is not None
    of_controls = np.where(uses_after, after, horizons.inverse)
    horizons = replace(horizons, observation=Observation(inverse), inverse=of_controls)
    scores = evaluate_brier(horizons, model).losses.score
    if reason := next(filter(None, horizons.unfollowed(scores.sizes[:-1])), None):
        raise NoComparablePairsError(reason)
    return at, scores.estimates


def _without_those_censored_there(horizons: Horizons) -> Horizons:
    """scikit-survival's controls outlive the horizon. Where no one does it refuses, and we take
    those censored there."""
    is_outlived = horizons.passed < horizons.sample.n
    return replace(horizons, reached=np.where(is_outlived, horizons.passed, horizons.reached))


def _read_by_time(survival_test: Any, estimate: Any, times: Any) -> tuple[Study, Rows, Array]:
    asked = time_points(times, "times").ravel()
    at = np.unique(asked)
    if not at.size:
        raise ValueError("times must hold at least one time")
    columns, _ = horizon_columns(estimate, "estimate", asked)
    if len(columns) > 1 and not np.array_equal(asked, at):
        raise ValueError("estimate has several columns, so times must increase, one for each")
    return *_read(_outcome(survival_test, "survival_test"), columns), at


def _training_curve(survival_train: Any) -> KaplanMeier:
    return fit_kaplan_meier(_outcome(survival_train, "survival_train", reverse=True))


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


def _inverse_censoring(curve: KaplanMeier, sample: Sample, last: int, advice: str) -> Floats:
    """1 / G(t) at the positions before `last`, and 0 from there on."""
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
        n_events = int(rule.event_sizes["events"].item())
        raise _no_pairs(str(no_pairs_error(sample.n, n_events, has_tau=sum(counts) > 0)))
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


def _no_pairs(message: str) -> NoComparablePairsError:
    """Also scikit-survival's own exception, if that is there for a caller to catch."""
    theirs = sys.modules.get("sksurv.exceptions")
    kind = _as_both(theirs.NoComparablePairException) if theirs else NoComparablePairsError
    return kind(message)


@functools.cache
def _as_both(theirs: type) -> type[NoComparablePairsError]:
    members = {"__module__": "concordant", "__reduce__": lambda error: (_no_pairs, error.args)}
    return type("NoComparablePairsError", (NoComparablePairsError, theirs), members)
