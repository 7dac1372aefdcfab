"""Everything about a concordance that the outcome alone decides.

Each option becomes a weight on the rows of one or two sweeps, so the core has a single sweep.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import Rows, Subjects
from .._input.containers import check_row_limit
from .._input.labels import Groups
from .._timeline import Timeline
from .._types import Array, Flags, Floats
from . import time_weights
from .follow_up import adjusted
from .options import Options
from .result import no_pairs_error


class Sweep(NamedTuple):
    timeline: Timeline
    weights: tuple[Floats, Floats] | None
    """Each position's weight as an event and as a partner; None if all are 1."""
    backwards: bool = False
    """Whether time, and with it the order of the strata, runs backwards."""


@dataclass(frozen=True)
class Plan:
    sweeps: list[Sweep]
    options: Options
    rows: Rows
    n_events: int
    strata: Groups | None
    stratum_sizes: tuple[Array, Array] | None
    """The rows and the events in each."""
    cluster: Groups | None
    count_exponent: int | None
    """The true counts are 2**this times the sweeps'; None if they are whole numbers."""
    barren: Flags | None
    """Strata known to have no comparable pair, where cancelling weights could suggest one."""

    @classmethod
    def of(cls, given: Subjects, options: Options, threads: int) -> "Plan":
        if given.rows.n == 0:
            raise no_pairs_error(0, 0, options)
        subjects = adjusted(given, options)
        timeline, weights = _arranged(subjects, threads)
        sweeps = _sweeps(timeline, weights, subjects, options)
        exponent = None
        if subjects.weights is not None or options.weighting != "harrell":
            exponent = subjects.weight_exponent * (1 if options.weighting == "logrank" else 2)
        return cls(
            sweeps,
            options,
            replace(given.rows, columns={}),
            int(np.count_nonzero(given.event)),
            given.strata,
            None if given.strata is None else _stratum_sizes(given.strata, given.event),
            given.cluster,
            exponent,
            None if given.entry is None else _barren_strata(sweeps[0]),
        )


def _arranged(subjects: Subjects, threads: int) -> tuple[Timeline, Floats | None]:
    """The timeline, and the rows' weights by position.

    A row with an entry stands in it twice: at its time, and with the opposite weight at its
    entry, which cancels it for all events up to then.
    """
    n = subjects.rows.n
    weights = subjects.weights
    if subjects.entry is None:
        timeline = Timeline.of(subjects.time, subjects.event, threads)
    else:
        check_row_limit(2 * n, "time, with entry counting as further rows,")
        times = np.concatenate([subjects.time, subjects.entry])
        timeline = Timeline.of(times, np.append(subjects.event, np.zeros(n, bool)), threads)
        weights = np.repeat([1.0, -1.0], n) if weights is None else np.append(weights, -weights)
    if subjects.strata is not None:
        labels, of_row = subjects.strata
        timeline = timeline.by_stratum(np.resize(of_row, len(timeline.order)), len(labels))
    weights = None if weights is None else timeline.arrange(weights)
    if subjects.entry is not None:
        timeline = timeline._replace(order=timeline.order % np.uint32(n))
    return timeline, weights


def _sweeps(
    timeline: Timeline, weights: Floats | None, subjects: Subjects, options: Options
) -> list[Sweep]:
    if weights is None:
        if options.weighting == "harrell" and subjects.competing is None:
            return [Sweep(timeline, None)]
        weights = np.ones(len(timeline.order))

    as_event = weights * timeline.is_event
    inverse_censoring: Floats | float = 1.0
    if options.weighting == "logrank":
        as_event *= time_weights.inverse_risk_set(timeline, weights)
    elif options.weighting == "peto" and subjects.entry is not None:
        as_event *= time_weights.peto_with_entry(timeline, weights)
    elif options.weighting != "harrell":
        inverse_censoring = time_weights.inverse_censoring(
            timeline, subjects, weights, options.censoring_curve
        )
        as_event *= inverse_censoring
    squared = as_event * inverse_censoring if options.weighting == "uno" else as_event
    sweeps = [Sweep(timeline, (squared, weights))]

    if subjects.competing is not None:
        # Earlier competing events are partners too, each weighted by its own 1 / G.
        as_partner = weights * timeline.arrange(subjects.competing) * inverse_censoring
        bounds = timeline.bounds[-1] - timeline.bounds[::-1]
        marks = np.full_like(timeline.marks, _core.NEW_VALUE)
        backwards = Timeline(timeline.order[::-1].copy(), marks, bounds)
        sweeps.append(Sweep(backwards, (as_event[::-1].copy(), as_partner[::-1].copy()), True))
    return sweeps


def _stratum_sizes(strata: Groups, event: Flags) -> tuple[Array, Array]:
    labels, of_row = strata
    return np.bincount(of_row), np.bincount(of_row[event], minlength=len(labels))


def _barren_strata(sweep: Sweep) -> Flags:
    assert sweep.weights is not None
    as_event, as_partner = sweep.weights
    timeline = sweep.timeline
    partnered = timeline.is_outlived(as_partner)
    return np.asarray(~np.logical_or.reduceat(partnered & (as_event > 0), timeline.bounds[:-1]))
