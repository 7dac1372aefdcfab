"""Times, entries and events, also where other libraries pack those into one argument."""

from typing import NamedTuple

import numpy as np

from .._types import Array, Codes, Column, Flags, Frame, Value
from .call import Call
from .categories import read_coded
from .containers import to_numpy
from .events import EventCoding, plain_flags, status_labels
from .libraries import library_of
from .numbers import ordered
from .rows import RowReader, Rows, describe_rows, read_numbers
from .tables import column_names, listing, look_up
from .times import entries_on_axis, show_time

_EVENT_OPTIONS = {"censor_codes", "event_codes", "cause"}


class Events(NamedTuple):
    flags: Flags
    """With a cause, for events of that cause alone."""
    competing: Flags | None = None
    notes: tuple[str, ...] = ()
    """How the codes were read, for the printed result."""


class EventColumn:
    """A call's events, whose codes get their meaning once it is known which rows are kept."""

    def __init__(self, call: Call) -> None:
        self._call, self._name = call, call.names["event"]
        is_plain = _EVENT_OPTIONS.isdisjoint(call.given) and _are_flags(call.event)
        self._coding = None if is_plain else EventCoding(call)
        self._statuses: Array | None = None
        self.cause = self._coding and self._coding.cause

    def add_to(self, reader: RowReader) -> None:
        if self._coding is None:
            reader.values[self._name] = self._call.event
        elif self._call.event is not None:
            self._statuses = add_event(reader, self._call, self._coding)

    def events(self, rows: Rows) -> Events:
        if self._call.event is None:
            return Events(np.ones(rows.n, bool))
        codes, statuses = rows.columns[self._name], self._statuses
        if statuses is None or self._coding is None:
            return Events(codes)
        occurs = np.ones(len(statuses), bool)
        if rows.kept is not None:
            occurs = np.bincount(codes, minlength=len(statuses)) > 0
        meanings = self._coding.meanings(status_labels(statuses[occurs], self._name))
        is_event, is_competing = np.zeros((2, len(statuses)), bool)
        is_event[occurs], is_competing[occurs] = meanings.is_event, meanings.is_competing
        competing = _by_row(is_competing, codes) if is_competing.any() else None
        return Events(_by_row(is_event, codes), competing, meanings.notes)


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


def refuse_times_signed_by(time: Array, events: Events) -> None:
    has_event = events.flags if events.competing is None else events.flags | events.competing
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


def split_outcome(y: Frame, name: str, other_way: str = "") -> tuple[Column, Column]:
    """(time, event) from two named columns: "time" and "event", or a bool one and another."""
    library_of(y).refuse_if_lazy(name)
    names = column_names(y)
    if names is None:
        raise TypeError(
            f"{name} must be a structured array or a frame with a time and an event column; got "
            f"{type(y).__name__}"
        )
    if {"time", "event"} <= set(names):
        return look_up("time", name, y), look_up("event", name, y)
    if len(names) == 2:
        is_flag = [to_numpy(look_up(each, name, y), name)[0].dtype.kind == "b" for each in names]
        if sum(is_flag) == 1:
            return y[names[is_flag.index(False)]], y[names[is_flag.index(True)]]
    raise ValueError(
        f"{name} has the columns {listing(names)}, and which are time and event is unclear: give "
        f'two of which one is bool, or call them "time" and "event"{other_way}'
    )


def split_signed(labels: Column, name: str) -> tuple[Array, Flags]:
    """XGBoost's coding: a positive time is an event, a negative one is censored."""
    rows = read_numbers({name: labels})
    rows.finite(name)
    values = ordered(rows.columns[name], name)
    if values.size and values.min() >= 0 and values.max() <= 2 and np.isin(values, (0, 1, 2)).all():
        raise ValueError(
            f"{name} holds only {listing(np.unique(values).astype(int).tolist())}, as event codes "
            "do, but must hold times that are negative where censored. If the model trains on "
            "event codes, score it against an Outcome, as docs/model-selection.md shows"
        )
    return np.abs(values), values > 0
