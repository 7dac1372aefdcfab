"""Harrell's C without a sample: the core carries the score through its one sort of the times."""

from typing import Any

import numpy as np

from .. import _core
from .._input import Call, Subjects, on_one_axis, sortable, thread_count
from .._sample import with_close_times_merged
from .._types import Array, Column
from .concordance_result import ConcordanceResult, no_pairs_error
from .pair_rule import PairOptions
from .pair_totals import Moments, PairTotals


def concordance_if_clean(
    time: Column,
    event: Column,
    risk: Column,
    survival: Column,
    std_error: bool,
    workers: int | None,
) -> ConcordanceResult | None:
    """For NumPy arrays of numbers without gaps and flags of 0 or 1. It neither converts nor
    refuses anything: in any doubt it gives None, and the caller reads the input as usual."""
    if type(time) is not np.ndarray or (risk is None) == (survival is None):
        return None
    found = _core.harrell_if_clean(
        time=time,
        event=event,
        score=risk if survival is None else survival,
        with_moments=bool(std_error),
        threads=thread_count(workers, time.size),
    )
    if found is None:
        return None
    sign = 1 if survival is None else -1
    return _result(found, std_error, sign, {"n": len(time), "n_events": found.events})


def bare_concordance(subjects: Subjects, score: Array, sign: int, call: Call) -> ConcordanceResult:
    rows, options = subjects.rows, PairOptions.of(call)
    threads = thread_count(call["workers"], rows.n)
    if call["timefix"]:
        subjects = with_close_times_merged(subjects, threads)
    counted = subjects.event
    if options.tau is not None and rows.n:
        # A later event becomes a censoring, which still serves as a partner for earlier ones.
        counted = counted & np.less_equal(*on_one_axis(subjects.time, options.tau, "tau"))
    found = _core.harrell(
        time=sortable(subjects.time, "time"),
        event=counted,
        score=score,
        with_moments=bool(call["std_error"]),
        threads=threads,
    )
    about = {
        "n": rows.n,
        "n_events": found.events,
        "n_dropped": rows.n_dropped,
        "notes": subjects.notes,
    }
    if options.tau is not None:
        about["n_events"] = int(np.count_nonzero(subjects.event))
        about |= {"n_events_to_tau": found.events, "statistic": options.title()}
    return _result(found, call["std_error"], sign, about)


def _result(
    found: "_core.HarrellSums", std_error: bool, sign: int, about: dict[str, Any]
) -> ConcordanceResult:
    totals = PairTotals(
        found.comparable, found.net, found.tied_risk, found.tied_events, found.tied_both
    )
    if not std_error:
        return result_from_sums(totals, None, sign, about)
    return result_from_sums(totals, Moments.of(found.moments), sign, about, found.events)


def result_from_sums(
    totals: PairTotals,
    moments: Moments | None,
    sign: int,
    about: dict[str, Any],
    effective_events: float = 0,
    exponent: int | None = None,
) -> ConcordanceResult:
    """For independent rows in one stratum. `about` has the result's fields that describe them."""
    if not totals.comparable > 0:
        has_tau, has_weights = "n_events_to_tau" in about, exponent is not None
        raise no_pairs_error(
            about["n"], about["n_events"], has_tau=has_tau, has_options=has_weights
        )
    # A frozen dataclass sets its fields one by one, which would be a third of a small call.
    result = object.__new__(ConcordanceResult)
    fields = vars(result)
    fields.update(totals.counts(exponent, sign), std_error=None, **about)
    if moments is not None:
        fields["std_error"], fields["_support"] = totals.spread(moments, effective_events)
    return result
