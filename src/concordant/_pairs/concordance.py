"""Harrell's C."""

from typing import Any

import numpy as np

from .. import _core
from .._input import pick_score, read_subjects, sortable
from .._results import read_only
from .._types import Column, NanPolicy
from .._workers import thread_count
from .result import ConcordanceResult, PairTotals, exact_std_error, no_pairs_error


def concordance(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    std_error: bool = True,
    influence: bool = False,
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> ConcordanceResult:
    """The share of comparable pairs that a score puts in the right order."""
    name, column, sign = pick_score(risk, survival)
    subjects = read_subjects(
        time, event, {name: column}, data=data, censor_codes=censor_codes, nan_policy=nan_policy
    )
    rows = subjects.rows
    times, score = sortable(subjects.time, "time"), sortable(rows.columns[name], name)
    threads = thread_count(workers, rows.n)
    sums, moments = _core.harrell(times, subjects.event, score, std_error, threads)
    totals = PairTotals(*sums)
    n_events = int(np.count_nonzero(subjects.event))
    if totals.comparable == 0:
        raise no_pairs_error(rows.n, n_events)
    by_row = None
    if influence:
        order, marks = _core.sort_rows(times, subjects.event, threads)
        bounds = np.array([0, rows.n], np.uint32)
        _, pairs, net = _core.count_pairs(score, order, marks, bounds, None, True, threads)
        effect = sign * (net - totals.somers_d() * pairs) / (2 * totals.comparable)
        by_row = read_only(rows.restore(np.bincount(order, effect), 0))
    return ConcordanceResult(
        **totals._replace(net=sign * totals.net).fields(),
        std_error=exact_std_error(totals, moments) if std_error else None,
        n=rows.n,
        n_events=n_events,
        n_dropped=rows.n_dropped,
        influence=by_row,
    )
