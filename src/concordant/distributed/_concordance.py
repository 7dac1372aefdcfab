"""Harrell's C by two shuffles: to ranges of time, and then to ranges of score."""

from .. import _core
from .._input import Call, on_one_axis
from .._input.events import EventCoding
from .._input.options import EventCodes, Pairing
from .._input.subjects import refuse_signed_times, scale_exponent
from .._results import Basis, Fit
from .._statistics.concordance_result import ConcordanceResult
from .._statistics.pairs import PairOptions, no_pairs_error
from .._types import Array, Frame, NanPolicy, Value
from ._combine import Combined, combine
from ._counting import PairCounter, PartitionSums
from ._reader import Reader, dask_module, refuse_if_changed, refuse_options
from ._survey import Survey


class _Options(Pairing, EventCodes): ...


def concordance(
    time: str,
    event: str | None = None,
    *,
    risk: str | None = None,
    survival: str | None = None,
    weights: str | None = None,
    tau: Value = None,
    std_error: bool = True,
    data: Frame,
    censor_codes: Value = None,
    event_codes: Value = None,
    nan_policy: NanPolicy = "raise",
    **unsupported: object,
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
    refuse_options(unsupported)
    given = _Options(tau=tau, censor_codes=censor_codes, event_codes=event_codes)
    call = Call(_Options, given, time, event, risk, survival)
    options = PairOptions.of(call.options)
    name, column, high_is_risk = call.prediction()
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
    sums = combine(parts, counter)
    if not high_is_risk:
        moments = sums.moments._replace(net_by_comparable=-sums.moments.net_by_comparable)
        sums = sums._replace(totals=sums.totals._replace(net=-sums.totals.net), moments=moments)
    n_events = sum(part.n_events for part in parts)
    if not sums.totals.comparable > 0:
        has_tau, has_weights = tau is not None, weights is not None
        raise no_pairs_error(survey.n, n_events, has_tau=has_tau, has_options=has_weights)
    cell = finished(sums, n_events, sum(part.n_counted for part in parts), exponent)
    basis = Basis(survey.n, survey.n_dropped, notes=survey.notes)
    return ConcordanceResult(basis, Fit(cell, has_errors=bool(std_error)), options)


def finished(sums: Combined, n_events: int, n_counted: int, exponent: int | None) -> Array:
    events = n_events, n_counted, sums.event_weight, sums.squared_event_weight
    cell = _core.concordance_from_sums(sums.totals, sums.moments, events, 2 * (exponent or 0))
    if exponent is not None:
        return cell
    # Past four billion rows, no machine's integer holds the counts.
    comparable, net, tied_risk, tied_events, tied_both = map(int, sums.totals)
    concordant = (comparable - tied_risk + net) // 2
    counts = {
        "concordant": concordant,
        "discordant": comparable - tied_risk - concordant,
        "tied_risk": tied_risk,
        "tied_time": tied_events - tied_both,
        "tied_both": tied_both,
    }
    names = cell.dtype.names or ()
    exact = cell.astype([(name, object if name in counts else cell.dtype[name]) for name in names])
    for name, count in counts.items():
        exact[name] = count
    return exact


def _count(frame: Frame, counter: PairCounter) -> list[PartitionSums]:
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
