"""Harrell's C and its relatives, for one model or several."""

from typing import Any

import numpy as np

from .. import _core
from .._comparison import Comparison, comparison
from .._input import Subjects, pick_score, read_subjects, sortable
from .._input.matrices import keyed, model_columns
from .._kaplan_meier import KaplanMeier
from .._results import describe_size
from .._types import Array, Column, NanPolicy
from .._workers import thread_count
from .follow_up import adjusted
from .options import Options, Weighting
from .plan import Plan
from .result import ConcordanceResult, PairTotals, no_pairs_error
from .scoring import score


def concordance(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    weights: Column = None,
    strata: Column = None,
    entry: Column = None,
    cluster: Column = None,
    weighting: Weighting = "harrell",
    tau: Any = None,
    censoring_curve: KaplanMeier | None = None,
    cause: Any = None,
    timefix: bool = False,
    std_error: bool = True,
    influence: bool = False,
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> ConcordanceResult:
    """The share of comparable pairs that a score puts in the right order, in O(n log n).

    A pair is comparable if one row has an event and the other is known to outlive it; a row
    censored at that very time counts as outliving it. Equal scores count half.

    Args:
        time: Numbers or durations.
        event: True or 1 for an event; None if no one is censored.
        risk: A score that is higher for an earlier event. Pass this or `survival`.
        survival: A score that is higher for a later event.
        weights: Sampling weights; zero is allowed.
        strata: Labels, or a list of column names in `data`. Pairs form within a stratum only.
        entry: When each row comes under observation; it is at risk after this and up to `time`.
        cluster: Labels of rows that are not independent, such as one subject's start-stop rows.
            It changes the standard error only.
        weighting: The weight of an event time: "harrell" 1, "uno" 1 / G(t-)^2, "peto" 1 / G(t-),
            "logrank" 1 / (number at risk). G is the censoring curve of the row's stratum.
        tau: Count only events up to and including this time.
        censoring_curve: For "uno" or "peto": use this `kaplan_meier(..., reverse=True)` as G.
        cause: The value of `event` that is of interest, other causes being competing events.
            This gives Wolbers' C, in which those with an earlier competing event are partners too.
        timefix: Merge times that differ by about 1e-8 of their mean size, as R does by default.
        std_error: Whether to compute the standard error.
        influence: Whether to return each row's influence.

    Raises:
        NoComparablePairsError: If no pair is comparable.
    """
    options = Options(weighting, tau, censoring_curve, cause, timefix, entry is not None)
    name, column, sign = pick_score(risk, survival)
    subjects = read_subjects(
        time,
        event,
        {name: column},
        weights=weights,
        strata=strata,
        entry=entry,
        cluster=cluster,
        cause=cause,
        data=data,
        censor_codes=censor_codes,
        nan_policy=nan_policy,
    )
    values = sortable(subjects.rows.columns[name], name)
    threads = thread_count(workers, subjects.rows.n)
    extras = (weights, strata, entry, cluster, cause)
    if weighting == "harrell" and not influence and all(each is None for each in extras):
        return _plain(subjects, options, values, sign, bool(std_error), threads)
    plan = Plan.of(subjects, options, threads)
    return score(plan, values, sign, threads, std_error=bool(std_error), influence=bool(influence))[
        0
    ]


def _plain(
    given: Subjects, options: Options, values: Array, sign: int, std_error: bool, threads: int
) -> ConcordanceResult:
    """One call to the core, which then need not remember where each row came from."""
    subjects = adjusted(given, options)
    time = sortable(subjects.time, "time")
    sums, moments = _core.harrell(time, subjects.event, values, std_error, threads)
    totals = PairTotals(*sums)
    n_events = int(np.count_nonzero(given.event))
    if totals.comparable == 0:
        raise no_pairs_error(given.rows.n, n_events, options)
    rows = given.rows
    wanted = moments if std_error else None
    return totals.result(sign, wanted, rows.n, n_events, rows.n_dropped, options.title)


def compare(
    time: Column,
    event: Column = None,
    *,
    risk: Any = None,
    survival: Any = None,
    weights: Column = None,
    strata: Column = None,
    entry: Column = None,
    cluster: Column = None,
    weighting: Weighting = "harrell",
    tau: Any = None,
    censoring_curve: KaplanMeier | None = None,
    cause: Any = None,
    timefix: bool = False,
    std_error: bool = True,
    influence: bool = False,
    data: Any = None,
    censor_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Comparison[ConcordanceResult]:
    """Scores several models on the same subjects, under any options of `concordance`.

    With `nan_policy="omit"`, a row that any model lacks is dropped for all of them.

    Args:
        risk: The models: a dict or frame of scores, or a list of column names in `data`.
        survival: The same, for scores that are higher for a later event.
    """
    options = Options(weighting, tau, censoring_curve, cause, timefix, entry is not None)
    name, given, sign = pick_score(risk, survival)
    models = model_columns(given, name)
    columns = keyed(models, name)
    subjects = read_subjects(
        time,
        event,
        columns,
        weights=weights,
        strata=strata,
        entry=entry,
        cluster=cluster,
        cause=cause,
        data=data,
        censor_codes=censor_codes,
        nan_policy=nan_policy,
    )
    rows = subjects.rows
    threads = thread_count(workers, rows.n)
    plan = Plan.of(subjects, options, threads)
    wanted = {"std_error": bool(std_error), "influence": bool(influence), "paired": True}
    scored = {
        model: score(plan, sortable(rows.columns[key], key), sign, threads, **wanted)
        for model, key in zip(models, columns, strict=True)
    }
    return comparison(scored, f"{options.title}, {describe_size(rows.n, rows.n_dropped)}")
