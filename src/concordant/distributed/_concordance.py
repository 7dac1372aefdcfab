"""Harrell's C and its relatives. Rows go to bands of scores, in one shuffle or in two."""

import numpy as np

from .. import _core
from .._concordance.concordance import ConcordanceResult
from .._concordance.pairs import PairOptions, no_pairs_error
from .._input import Call, Rows, on_one_axis, sortable
from .._input.numbers import scale_exponent
from .._input.options import EventCodes, Pairing
from .._results import RawEstimates
from .._sample import Axis, Sample
from .._types import Array, Floats, Frame, NanPolicy, Value, Weighting
from ._bands import Bands
from ._cells import MOST_CELLS, Cells, add_tables
from ._reader import Reader, refuse_options
from ._summary import MOST_TIMES
from ._survey import Survey
from ._tasks import compute, exchange, on_partitions, pack, summed
from ._time_ranges import TimeRanges

_COUNTS = ("concordant", "discordant", "tied_risk", "tied_time", "tied_both")


class Options(Pairing, EventCodes, total=False):
    cause: Value


def concordance(
    time: str,
    event: str | None = None,
    *,
    risk: str | None = None,
    survival: str | None = None,
    weights: str | None = None,
    strata: str | list[str] | None = None,
    entry: str | None = None,
    cause: Value = None,
    weighting: Weighting = "harrell",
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

    Without weights of any kind, the counts are exactly the same as in memory. All else
    agrees to rounding. `strata`, `entry`, `cause` and `weighting` need few
    distinct times, such as whole days. The frame is read more than once, and refused if it changes.

    Example:
        >>> import dask.dataframe as dd
        >>> frame = dd.from_dict({"time": [1, 2, 3, 4], "score": [4, 2, 3, 1]}, npartitions=2)
        >>> cc.distributed.concordance("time", risk="score", data=frame).concordant
        5
    """
    refuse_options(unsupported, ": for a table of counts, see tabulate")
    given = Options(
        weighting=weighting,
        tau=tau,
        cause=cause,
        censor_codes=censor_codes,
        event_codes=event_codes,
    )
    call = Call(Options, given, time, event, risk, survival)
    pairs, (name, score, high_is_risk) = PairOptions.of(call.options), call.prediction()
    if cause is not None:
        pairs.check_with("cause")
    reader = Reader.of(
        call, strata, time=time, **{name: score}, event=event, weights=weights, entry=entry
    )
    frame = reader.select(data)
    survey = Survey.of(frame, reader, nan_policy)
    n, n_events = survey.info.n, survey.count(survey.rereader.events)
    if n < 2 or not n_events:
        raise no_pairs_error(n, n_events)
    if pairs.tau is not None:
        on_one_axis(survey.extremes("time"), pairs.tau, "tau")

    cells = _cells_for_few_times(survey, weighting)
    try:
        if cells is None:
            bands, rows = _by_time_and_then_score(frame, survey, name, pairs)
        else:
            bands, rows = _by_score(frame, survey, name, pairs, cells)
        sums, pooled = bands.sum_over_pairs(rows)
        table = bands.cells.life_table(pooled)
        overall, by_stratum = _core.concordance_from_sums(table, bands.pairs, sums, high_is_risk)
    except _core.Undefined as fault:
        assert cells is not None
        raise _sample(survey, cells).explain(fault) from None
    raw = RawEstimates(
        overall, None if survey.info.strata is None else by_stratum, has_errors=bool(std_error)
    )
    raw.overall["n_events"] = n_events
    if not raw.overall["estimate"] >= 0:
        has_options = any(each is not None for each in (weights, strata, entry))
        raise no_pairs_error(n, n_events, has_tau=tau is not None, has_options=has_options)
    if weights is None and weighting == "harrell":
        raw = with_whole_counts(raw, sums, high_is_risk)
    sample = _sample(survey, bands.cells)
    return ConcordanceResult(
        pairs.info(sample, table).resting_on(raw), raw, pairs, sample.cause, None
    )


def _weight_exponent(survey: Survey) -> int | None:
    is_weighted = "weights" in survey.rereader.types
    return scale_exponent(survey.extremes("weights").max()) if is_weighted else None


def _cells_for_few_times(survey: Survey, weighting: Weighting) -> Cells | None:
    """Between two event times it does not matter when a row is censored, or when it enters, except
    that Uno's weights notice whether an entry takes a censored row's place."""
    rereader, has_entry = survey.rereader, "entry" in survey.rereader.types
    cuts, what = survey.times(rereader.events + rereader.competing), "event times"
    if has_entry and weighting == "uno":
        cuts, what = survey.union([survey.times(survey.statuses), survey.entries()]), "times"
    has_strata, has_competing = survey.info.strata is not None, bool(rereader.competing)
    if cuts is not None and len(cuts) * survey.stratum_count <= MOST_CELLS:
        return Cells(cuts, survey.stratum_count, has_entry, has_competing, _weight_exponent(survey))
    if has_strata or has_entry or has_competing or weighting != "harrell":
        most = min(MOST_TIMES, MOST_CELLS // survey.stratum_count)
        among = f" in {survey.stratum_count:,} strata" if has_strata else ""
        raise ValueError(
            f"on Dask, strata, entry, cause and weighting take at most {most:,} distinct {what}"
            f"{among}: round time up, to whole days or months, say"
        )
    return None


def _by_score(
    frame: Frame, survey: Survey, name: str, pairs: PairOptions, cells: Cells
) -> tuple[Bands, Frame]:
    rereader, scores = survey.rereader, survey.ranges(name)

    def tabulated(partition: Frame, number: int) -> Floats:
        return cells.table_of_rows(cells.of_rows(rereader.read(partition, number), rereader))

    def packed(partition: Frame, number: int) -> Frame:
        rows = rereader.read(partition, number)
        score = sortable(rows.numbers[name], name)
        columns = {"score": score} | cells.of_rows(rows, rereader)
        return pack(scores.locate(score), len(scores), columns)

    bands = Bands(scores, cells, pairs.for_core(_sample(survey, cells)))
    if pairs.weighting != "harrell":
        (table,) = compute(summed(on_partitions(frame, tabulated), add_tables))
        _core.latest_event(cells.life_table(table), bands.pairs)  # Refuses undefined weights.
        bands = bands._replace(table=table)
    return bands, exchange(frame, packed, len(scores))


def _by_time_and_then_score(
    frame: Frame, survey: Survey, name: str, pairs: PairOptions
) -> tuple[Bands, Frame]:
    times = survey.ranges("time")
    bands = TimeRanges.bands_for(times, survey.ranges(name), _weight_exponent(survey))
    return bands, TimeRanges(times, bands, survey.rereader, name, pairs.tau).send_to_bands(frame)


def _sample(survey: Survey, cells: Cells) -> Sample:
    """A sample with none of the rows, for putting results and errors into words."""
    (axis, (cuts,)), cause = Axis.shared_by(cells.cuts), survey.rereader.reader.coding.cause
    return Sample(
        _core.Sample(cuts[:0], np.empty(0, bool)), axis, survey.info, Rows(0), cause=cause
    )


def with_whole_counts(raw: RawEstimates, sums: Floats, high_is_risk: bool) -> RawEstimates:
    """As Python's integers: past four billion rows, no machine's integer holds them."""
    by_stratum = np.vectorize(int, [object])(_core.whole_counts(sums, high_is_risk)).sum(axis=-1)

    def exact(records: Array, counts: Array) -> Array:
        names = records.dtype.names or ()
        wide = records.astype(
            [(name, object if name in _COUNTS else records.dtype[name]) for name in names]
        )
        for name, count in zip(_COUNTS, counts.T, strict=True):
            wide[name] = count
        return wide

    strata = None if raw.strata is None else exact(raw.strata, by_stratum)
    return raw._replace(overall=exact(raw.overall, by_stratum.sum(axis=0)), strata=strata)
