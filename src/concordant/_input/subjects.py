"""An outcome, and the columns that go with it."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from .._types import Array, Codes, Column, Flags, Floats, Label, Value
from .call import Call
from .categories import Coded, read_coded
from .events import EventCoding, plain_flags, status_labels
from .labels import label_columns, label_keys, read_clusters, read_strata
from .matrices import keyed
from .numbers import ordered, sampling_weights
from .rows import ExtraColumns, RowReader, Rows, describe_rows
from .times import entries_on_axis, show_time

_EVENT_OPTIONS = {"censor_codes", "event_codes", "cause"}


class Groups(NamedTuple):
    labels: Array
    of_row: Codes
    n_dropped: Array | None = None
    """For strata, how many rows each has lost to missing values; None if no row was dropped."""


class Subjects(NamedTuple):
    rows: Rows
    time: Array
    event: Flags
    """With a cause, events of that cause alone."""
    competing: Flags | None
    cause: Value
    weights: Floats | None
    weight_exponent: int
    """Weights are used divided by 2**this, so that their products neither overflow nor vanish."""
    entry: Array | None
    strata: Groups | None
    stratum_keys: tuple[Label, ...]
    """The names of the strata's columns, if they have any."""
    cluster: Groups | None
    censoring_strata: Groups | None
    """Crossed with the strata, if there are any."""
    notes: tuple[str, ...]
    """How event codes were read, for the printed result."""


def read_subjects(call: Call, extra: ExtraColumns, *, allow_signed_times: bool = False) -> Subjects:
    """Reads the outcome and whichever of its options the call has."""
    reader, options, names = RowReader(call), call.options, call.names
    time_name, event_name, weights_name = names["time"], names["event"], names["weights"]
    has_codes = not _EVENT_OPTIONS.isdisjoint(call.given)
    coding = EventCoding(call) if has_codes or not _are_flags(call.event) else None
    reader.add_numbers(time_name, call.time)
    statuses = None
    if coding is None:
        reader.values[event_name] = call.event
    elif call.event is not None:
        statuses = add_event(reader, call, coding)
    if options["weights"] is not None:
        reader.add_numbers(weights_name, options["weights"])
    if options["entry"] is not None:
        reader.add_numbers("entry", options["entry"])
    strata, clusters, of_censoring, keys = {}, {}, {}, None
    if options["strata"] is not None:
        keys = label_keys(options["strata"], "strata", call)
        strata = {"strata": options["strata"]} if keys is None else keyed(keys, "strata")
    if options["cluster"] is not None:
        clusters = label_columns(options["cluster"], "cluster", call)
    if options["censoring_strata"] is not None:
        of_censoring = strata | label_columns(options["censoring_strata"], "censoring_strata", call)
    for name, column in (strata | clusters | of_censoring).items():
        reader.add_labels(name, column)
    reader.add_all(extra)
    rows = reader.rows()

    time, entry = ordered(rows.columns[time_name], time_name), None
    if options["entry"] is not None:
        time, entry = with_entry(time, rows)
    competing: Flags | None = None
    notes: tuple[str, ...] = ()
    if call.event is None:
        event = np.ones(rows.n, bool)
    elif statuses is None or coding is None:
        event = rows.columns[event_name]
    else:
        event, competing, notes = _decode(statuses, rows, event_name, coding)

    if rows.n and not allow_signed_times:
        if call.event is not None:
            _refuse_times_signed_by(time, event if competing is None else event | competing)
        elif entry is None:
            refuse_signed_times(time.min(), time.max())

    weights, exponent = None, 0
    if options["weights"] is not None:
        weights, largest = sampling_weights(rows.columns[weights_name], weights_name, rows.kept)
        exponent = scale_exponent(largest)
    return Subjects(
        rows=rows,
        time=time,
        event=event,
        competing=competing,
        cause=coding and coding.cause,
        weights=weights,
        weight_exponent=exponent,
        entry=entry,
        strata=groups_of(rows, strata, options["workers"]) if strata else None,
        stratum_keys=tuple(keys or ()),
        cluster=_clusters(rows, clusters, weights, options["workers"]) if clusters else None,
        censoring_strata=groups_of(rows, of_censoring, options["workers"])
        if of_censoring
        else None,
        notes=notes,
    )


def _are_flags(event: Column) -> bool:
    is_bool = type(event) is np.ndarray and event.dtype.kind == "b"
    return is_bool and event.ndim == 1 and event.flags.c_contiguous


def add_event(reader: RowReader, call: Call, coding: EventCoding) -> Array | None:
    """Adds flags, or else codes into the distinct values, which it then returns."""
    name = call.names["event"]
    column = reader.find(name, call.event)
    if coding.wants_flags and (flags := plain_flags(column, name)) is not None:
        reader.add(name, flags, None)
        return None
    coded = read_coded(column, name, call.options["workers"], coding.blanks)
    reader.add(name, coded.codes, coded.missing)
    return coded.levels


def _decode(
    statuses: Array, rows: Rows, name: str, coding: EventCoding
) -> tuple[Flags, Flags | None, tuple[str, ...]]:
    codes = rows.columns[name]
    occurs = np.ones(len(statuses), bool)
    if rows.kept is not None:
        occurs = np.bincount(codes, minlength=len(statuses)) > 0
    meanings = coding.meanings(status_labels(statuses[occurs], name))
    is_event, is_competing = np.zeros((2, len(statuses)), bool)
    is_event[occurs], is_competing[occurs] = meanings.is_event, meanings.is_competing
    competing = _by_row(is_competing, codes) if is_competing.any() else None
    return _by_row(is_event, codes), competing, meanings.notes


def _by_row(by_level: Flags, codes: Codes) -> Flags:
    """One comparison is several times as quick as a look-up."""
    if np.count_nonzero(by_level) == 1:
        return np.asarray(codes == np.uint32(by_level.argmax()))
    return by_level.take(codes)


def refuse_signed_times(least: Value, most: Value) -> None:
    if least < 0 * least and most > 0 * most:
        raise ValueError(
            f"time runs from {show_time(least)} to {show_time(most)} and there is no event. If a "
            "negative time means censored, as in XGBoost's labels, pass abs(time) with "
            "event=time > 0; if no one is censored, pass an event that is True throughout"
        )


def _refuse_times_signed_by(time: Array, has_event: Flags) -> None:
    first_censored = has_event.argmin()
    if (
        has_event[first_censored]
        or time[first_censored] > np.zeros((), time.dtype)
        or not has_event.any()
    ):
        return
    # NumPy reads a mask twice, and overruns its result if another thread changes it in between.
    has_event = has_event.copy()
    censored, others = time[~has_event], time[has_event]
    refuse_own_sign((censored.min(), censored.max()), (others.min(), others.max()))


def refuse_own_sign(censored: Value, events: Value) -> None:
    """Each is the least and the greatest time of such rows."""
    zero = np.zeros_like(censored[0])
    if censored[0] < zero and censored[1] <= zero <= events[0] and events[1] > zero:
        raise ValueError(
            "time is negative just where it is censored, as in XGBoost's labels, so the censored "
            "would seem to leave before any event: pass abs(time)"
        )


def with_entry(time: Array, rows: Rows) -> tuple[Array, Array]:
    time, entry = entries_on_axis(time, ordered(rows.columns["entry"], "entry"))
    if rows.n and (late := entry >= time).any():
        raise ValueError(
            f"entry must come before time, but does not in {describe_rows(late, rows.kept)}: "
            "correct or drop those rows"
        )
    return time, entry


def groups_of(rows: Rows, names: Collection[str], workers: int | None) -> Groups:
    """Of the rows that agree in all these columns of labels."""
    coded = read_strata(_coded(rows, names), workers)
    if rows.kept is None:
        return Groups(coded.levels, coded.codes)
    sizes = np.ones(len(coded.codes)) if rows.copies is None else rows.copies.copy()
    if coded.missing is not None:
        sizes[coded.missing] = 0
    count = len(coded.levels)
    every, n_dropped = (
        np.bincount(coded.codes, each, count)[:count] for each in (sizes, sizes * ~rows.kept)
    )
    occurs = every > 0
    codes = (np.cumsum(occurs) - 1).astype(np.uint32)[coded.codes[rows.kept]]
    return Groups(coded.levels[occurs], codes, n_dropped[occurs].astype(np.int64))


def _coded(rows: Rows, names: Collection[str]) -> dict[str, Coded]:
    return {name: rows.labels[name] for name in names}


def _clusters(
    rows: Rows, names: Collection[str], weights: Floats | None, workers: int | None
) -> Groups:
    coded = read_clusters(_coded(rows, names), workers)
    of_row = rows.keep(coded.codes)
    weighing = of_row if weights is None or weights.all() else of_row[weights > 0]
    if len(weighing) > 1 and weighing.min() == weighing.max():
        among = "" if len(weighing) == len(coded.codes) else " among the rows that count"
        raise ValueError(
            f"cluster has a single label{among}, and a standard error needs at least two"
        )
    if rows.kept is None:
        return Groups(coded.levels, of_row)
    has_rows = np.bincount(of_row, minlength=len(coded.levels)) > 0
    return Groups(coded.levels[has_rows], (np.cumsum(has_rows) - 1).astype(np.uint32)[of_row])


def scale_exponent(largest_weight: float) -> int:
    return min(max(math.frexp(largest_weight)[1], -1000), 1000)
