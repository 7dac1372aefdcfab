"""Harrell's C by two shuffles: to ranges of time, and then to ranges of score."""

from typing import Any

from .._input import on_one_axis, pick_score, time_point
from .._input.events import EventCoding
from .._input.subjects import check_event_options, scale_exponent
from .._pairs.options import Options
from .._pairs.result import ConcordanceResult, no_pairs_error
from .._types import NanPolicy
from ._cells import combine
from ._stages import Stages
from ._survey import Reader, Survey, dask_module, refuse_options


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
    nan_policy: NanPolicy = "raise",
    **unsupported: Any,
) -> ConcordanceResult:
    """`concordant.concordance` for columns of a Dask frame, on Dask's current scheduler.

    Without weights, the counts and the standard error are exactly the same as in memory; with
    them, they agree to rounding. The frame is read twice. Other options are refused.
    """
    refuse_options(unsupported)
    options = Options(tau=tau)
    check_event_options(event, censor_codes, None)
    name, column, sign = pick_score(risk, survival)
    optional = {"event": event, "weights": weights}
    names = {"time": time, name: column} | {k: v for k, v in optional.items() if v is not None}
    reader = Reader(names, EventCoding(censor_codes))
    frame = reader.select(data)
    survey = Survey.of(frame, reader, nan_policy)
    if survey.n < 2:
        raise no_pairs_error(survey.n, 0, options)

    limit = None if tau is None else time_point(tau, "tau")
    if limit is not None:
        on_one_axis(survey.extremes("time"), limit, "tau")
    exponent = None if weights is None else scale_exponent(survey.extremes("weights").max())
    scale = None if exponent is None else 2.0**-exponent
    stages = Stages(
        reader, survey.labels, name, survey.ranges("time"), survey.ranges(name), limit, scale
    )

    dask = dask_module("dask")
    empty = stages.route(dask_module("pandas").DataFrame(columns=frame.columns, dtype=float))
    by_time = stages.times.shuffle(frame.map_partitions(stages.route, meta=empty))
    counted = stages.within_time_range(empty.set_index("target")).iloc[:0]
    by_score = stages.scores.shuffle(
        by_time.map_partitions(stages.within_time_range, meta=counted, clear_divisions=True)
    )
    shares = dask.compute(*map(dask.delayed(stages.within_band), by_score.to_delayed()))

    totals, moments = combine(list(shares), stages)
    n_events = sum(share.n_events for share in shares)
    if not totals.comparable > 0:
        raise no_pairs_error(survey.n, n_events, options)
    return totals.result(
        sign,
        moments if std_error else None,
        survey.n,
        n_events,
        survey.n_dropped,
        options.title,
        None if exponent is None else 2 * exponent,
    )
