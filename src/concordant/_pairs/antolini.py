"""Antolini's concordance, for survival curves that may cross."""

from typing import Any

import numpy as np

from .. import _core
from .._input import on_one_axis, read_subjects, sortable
from .._input.survival_curves import read_curves
from .._timeline import Timeline
from .._types import Column, NanPolicy
from .._workers import thread_count
from .options import Options
from .result import ConcordanceResult, PairTotals, no_pairs_error


def antolini(
    time: Column,
    event: Column = None,
    *,
    survival: Any,
    grid: Any,
    std_error: bool = True,
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> ConcordanceResult:
    """Harrell's C, with each pair ranked by predicted survival at the earlier one's event time.

    Equal predictions count half. The matrix is read one column at a time and never copied.

    Args:
        survival: Predicted survival probabilities, subjects by times: an array or a frame.
        grid: The ascending times of its columns. Curves are step functions: a column holds from
            its time until the next, and every curve is 1 before the first.
    """
    curves = read_curves(survival, grid, data)
    subjects = read_subjects(
        time,
        event,
        {"survival": curves.stand_in},
        data=data,
        censor_codes=censor_codes,
        nan_policy=nan_policy,
    )
    rows = subjects.rows
    threads = thread_count(workers, rows.n)
    timeline = Timeline.of(subjects.time, subjects.event, threads)
    times, steps = on_one_axis(timeline.arrange(subjects.time), curves.grid, "grid")
    starts = [0, *times.searchsorted(steps).tolist(), rows.n]

    sums = np.zeros(len(PairTotals._fields), np.int64)
    comparable, net = np.zeros((2, rows.n), np.int32)
    is_event = timeline.is_event
    for column, start, stop in zip([None, *curves.columns], starts, starts[1:], strict=False):
        if not is_event[start:stop].any():
            continue
        values = np.ones(rows.n) if column is None else rows.read_later(column, "survival", None)
        # Everyone still at risk is a partner, but only this step's events count as events.
        marks = np.full(rows.n - start, _core.NEW_VALUE, np.uint8)
        marks[: stop - start] = timeline.marks[start:stop]
        at_risk = Timeline.unstratified(timeline.order[start:], marks)
        step = at_risk.count_pairs(
            sortable(values, "survival"), None, threads, by_row=bool(std_error)
        )
        sums += step.totals[0]
        if std_error:
            comparable[start:] += step.comparable
            net[start:] += step.net

    totals, n_events = PairTotals(*sums.tolist()), int(np.count_nonzero(is_event))
    if totals.comparable == 0:
        raise no_pairs_error(rows.n, n_events, Options())
    moments = _core.row_moments(comparable, net, threads) if std_error else None
    return totals.result(-1, moments, rows.n, n_events, rows.n_dropped, "Antolini's C")
