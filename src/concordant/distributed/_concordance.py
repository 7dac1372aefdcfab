"""Harrell's C by two shuffles: to ranges of time, and then to ranges of score."""

from typing import Any

from .._input import Call, on_one_axis, pick_score
from .._input.events import EventCoding
from .._input.subjects import refuse_signed_times, scale_exponent
from .._metrics.bare import result_from_sums
from .._metrics.concordance_result import ConcordanceResult, no_pairs_error
from .._metrics.pair_rule import PairOptions
from .._types import NanPolicy
from ._combine import combine
from ._counting import PairCounter, PartitionSums
from ._reader import Reader, dask_module, refuse_if_changed, refuse_options
from ._survey import Survey


def concordance(
    time: str,
    event: str | None = None,
    *,
    risk: str | None = None,
    survival: str | None = None,
    weights: str | None = None,
    tau: Any = None,
    std_error: bool = True,
    data: Any,
    censor_codes: Any = None,
    event_codes: Any = None,
    nan_policy: NanPolicy = "raise",
    **unsupported: Any,
) -> ConcordanceResult:
    """`concordant.concordance` (Harrell and colleagues, 1982) for columns of a Dask frame, on
    Dask's current scheduler.

    Without weights, the counts and the standard error are exactly the same as in memory; with
    them, they agree to rounding. The frame is read twice, and refused if it gives other rows the
    second time. Other options are refused.

    Example:
        >>> import dask.dataframe as dd
        >>> frame = dd.from_dict({"time": [1, 2, 3, 4], "score": [4, 2, 3, 1]}, npartitions=2)
        >>> cc.distributed.concordance("time", risk="score", data=frame).concordant
        5
    """
    call = Call(locals())
    refuse_options(unsupported)
    options = PairOptions.of(call)
    name, column, sign = pick_score(call)
    columns = {"time": time, name: column, "event": event, "weights": weights}
    reader = Reader({k: v for k, v in columns.items() if v is not None}, EventCoding(call))
    frame = reader.select(data)
    survey = Survey.of(frame, reader, nan_policy)
    if survey.n < 2:
        raise no_pairs_error(survey.n, 0)
    extreme_times = survey.extremes("time")
    if event is None:
        refuse_signed_times(extreme_times.min(), extreme_times.max())
    survey.refuse_signed_times()
    if options.tau is not None:
        on_one_axis(extreme_times, options.tau, "tau")

    exponent = None if weights is None else scale_exponent(survey.extremes("weights").max())
    ranges = survey.ranges("time"), survey.ranges(name)
    counter = PairCounter(reader, survey.event_statuses, name, *ranges, options.tau, exponent)
    parts = _count(frame, counter)
    fingerprints = zip(*(part.fingerprints for part in parts), strict=True)
    refuse_if_changed(survey.fingerprints(), tuple(map(sum, fingerprints)))
    totals, moments, effective_events = combine(parts, counter)
    about = {"n": survey.n, "n_dropped": survey.n_dropped, "notes": survey.notes}
    about |= {"n_events": sum(part.n_events for part in parts), "statistic": options.title()}
    if options.tau is not None:
        about["n_events_to_tau"] = sum(part.n_counted for part in parts)
    of_pairs = None if exponent is None else 2 * exponent
    return result_from_sums(
        totals, moments if std_error else None, sign, about, effective_events, of_pairs
    )


def _count(frame: Any, counter: PairCounter) -> list[PartitionSums]:
    dask = dask_module("dask")
    # Dask needs each step's columns and types beforehand, so the steps first run on no rows.
    no_rows = dask_module("pandas").DataFrame(columns=frame.columns, dtype=float)
    addressed = counter.address_to_time_ranges(no_rows)
    counted = counter.count_within_time_range(addressed.set_index("target")).iloc[:0]

    by_time = counter.times.shuffle(
        frame.map_partitions(counter.address_to_time_ranges, meta=addressed)
    )
    by_score = counter.scores.shuffle(
        by_time.map_partitions(counter.count_within_time_range, meta=counted, clear_divisions=True)
    )
    return list(
        dask.compute(*map(dask.delayed(counter.count_within_score_range), by_score.to_delayed()))
    )
