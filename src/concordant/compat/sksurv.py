"""In place of `sksurv.metrics`, with its conventions: a tie tolerance, G(t) and a strict tau."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._input import (
    Subjects,
    on_one_axis,
    read_subjects,
    real_number,
    show_time,
    time_point,
    time_points,
)
from .._input.matrices import keyed, matrix_columns
from .._input.numbers import finite_numbers, negatable, ordered
from .._input.outcomes import split_outcome
from .._kaplan_meier import kaplan_meier
from .._pairs.options import Options
from .._pairs.result import no_pairs_error
from .._roc.follow_up import FollowUp
from .._roc.ipcw import Ipcw
from .._timeline import Timeline
from .._types import Array, Column, Flags, Floats
from .._workers import thread_count
from ._tolerant_pairs import TolerantPairs

__all__ = ["concordance_index_censored", "concordance_index_ipcw", "cumulative_dynamic_auc"]

_Counts = tuple[float, int, int, int, int]


def concordance_index_censored(
    event_indicator: Column, event_time: Column, estimate: Column, tied_tol: float = 1e-8
) -> _Counts:
    """Harrell's C as (cindex, concordant, discordant, tied_risk, tied_time).

    Here tied_time counts pairs of an event and a censoring at one time.
    """
    return _concordance(_read(event_time, event_indicator, {"estimate": estimate}), None, tied_tol)


def concordance_index_ipcw(
    survival_train: Any,
    survival_test: Any,
    estimate: Column,
    tau: Any = None,
    tied_tol: float = 1e-8,
) -> _Counts:
    """Uno's C for events before tau. The four counts that follow are unweighted and ignore tau."""
    subjects = _read(*split_outcome(survival_test, "survival_test"), {"estimate": estimate})
    kept = subjects.event
    if tau is not None:
        time, limit = on_one_axis(subjects.time, time_point(tau, "tau"), "tau")
        kept = kept & (time < limit)
    return _concordance(
        subjects, _inverse_censoring(survival_train, subjects.time, kept) ** 2, tied_tol
    )


def cumulative_dynamic_auc(
    survival_train: Any, survival_test: Any, estimate: Any, times: Any, tied_tol: float = 1e-8
) -> tuple[Floats, float]:
    """The AUC at each distinct time in ascending order, and its survival-weighted mean.

    `estimate` is one risk score, or a column of them for each time.
    """
    columns = keyed(matrix_columns(estimate, "estimate"), "estimate")
    subjects = _read(*split_outcome(survival_test, "survival_test"), columns)
    asked = time_points(times, "times").ravel()
    horizons = np.unique(asked)
    if not horizons.size:
        raise ValueError("times must hold at least one time")
    if len(columns) > 1 and not (len(columns) == len(asked) and np.array_equal(asked, horizons)):
        raise ValueError("estimate has several columns, so times must increase, one for each")

    threads = thread_count(None, subjects.rows.n)
    follow_up = FollowUp.of(subjects, threads)
    cases = _inverse_censoring(survival_train, follow_up.time, follow_up.is_case)
    ipcw = replace(Ipcw.of(follow_up, horizons, None), exit_weights=cases)
    parts = [ipcw] if len(columns) == 1 else [replace(ipcw, horizons=[h]) for h in ipcw.horizons]
    areas = []
    for name, part in zip(columns, parts, strict=True):
        scores = follow_up.timeline.arrange(_scores(subjects, name))
        by_score = Timeline.of_scores(scores, threads)
        ascending = by_score.arrange(scores).astype(np.result_type(scores, float))
        apart = np.diff(ascending) > _tolerance(tied_tol)
        areas.append(
            part.areas(by_score.with_runs(np.append(True, apart)), threads, False).estimates
        )
    aucs = np.concatenate(areas)
    return aucs, ipcw.mean(aucs)


def _read(time: Column, event: Column, columns: dict[str, Column]) -> Subjects:
    return read_subjects(time, event, columns, data=None, censor_codes=None, nan_policy="raise")


def _scores(subjects: Subjects, name: str) -> Array:
    """Floats keep their width, because the concordances apply the tolerance in it."""
    values = subjects.rows.columns[name]
    finite_numbers(values, name)
    return ordered(values, name) if values.dtype.kind == "f" else negatable(values, name)


def _tolerance(tied_tol: float) -> float:
    if real_number(tied_tol, "tied_tol") < 0:
        raise ValueError(f"tied_tol must not be negative; got {tied_tol!r}")
    return tied_tol


def _inverse_censoring(survival_train: Any, time: Array, kept: Flags) -> Floats:
    """1 / G(t) for the kept events and 0 for other rows."""
    curve = kaplan_meier(*split_outcome(survival_train, "survival_train"), reverse=True)
    followed = curve(time[kept])
    unknown = (followed == 0) | (time[kept] > curve.time[-1])
    if unknown.any():
        raise ValueError(
            f"survival_train has no one under observation at the event time "
            f"{show_time(time[kept][unknown].min())}: pass a smaller tau, or use concordant's own "
            "concordance or time_auc"
        )
    weights = np.zeros(len(time))
    weights[kept] = 1 / followed
    return weights


def _concordance(subjects: Subjects, weights: Floats | None, tied_tol: float) -> _Counts:
    n = subjects.rows.n
    threads = thread_count(None, n)
    timeline = Timeline.of(subjects.time, subjects.event, threads)
    pairs = TolerantPairs.of(timeline, _scores(subjects, "estimate"), _tolerance(tied_tol), threads)
    counts = pairs.count()
    weighted = counts if weights is None else pairs.count(timeline.arrange(weights))
    if not sum(weighted) > 0:
        raise no_pairs_error(n, int(subjects.event.sum()), Options())
    sets = timeline.risk_sets()
    shared_times = int((sets.events.astype(np.int64) * sets.censored.astype(np.int64)).sum())
    concordant, discordant, tied = map(int, counts)
    return (
        (weighted[0] + weighted[2] / 2) / sum(weighted),
        concordant,
        discordant,
        tied,
        shared_times,
    )
