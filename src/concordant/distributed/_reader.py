"""Reads one partition of a Dask frame by the usual input rules."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import Call, listing, sortable
from .._input.events import EventCoding, status_labels
from .._input.groups import Groups, groups_of
from .._input.labels import python_labels
from .._input.matrices import keyed
from .._input.numbers import exceeds_floats, ordered, sampling_weights
from .._input.options import Reading
from .._input.outcomes import add_event, with_entry
from .._input.rows import RowReader, Rows
from .._input.tables import no_column_error, refuse_repeated
from .._types import Array, Column, Flags, Frame, Value
from ._tasks import dask_module, optimised

_MAX_STATUSES = 1000


def refuse_options(options: Mapping[str, object], advice: str = "") -> None:
    if names := [name for name, value in options.items() if value is not None]:
        raise TypeError(f"concordant.distributed does not support {', '.join(names)}{advice}")


class Partition(NamedTuple):
    """A partition's complete rows."""

    numbers: dict[str, Array]
    """Every column but the event and the strata."""
    statuses: list[Value]
    """The distinct values of the event column."""
    status_of_row: Array
    """Places among those, or flags if they are False and True."""
    strata: Groups | None
    categories: Mapping[str, list[Value]]
    missing: dict[str, Flags]
    """For each column with gaps, where they are among all the partition's rows."""

    def by_row(self, by_status: Array) -> Array:
        if self.status_of_row.dtype == bool and by_status.tolist() == [0, 1]:
            return self.status_of_row
        return np.asarray(by_status[self.status_of_row.view(f"u{self.status_of_row.itemsize}")])

    def fingerprint(self) -> tuple[int, int]:
        """A hash of the rows, whatever their order."""
        names = np.array(list(map(repr, self.statuses)), str)
        labels = [sorted(names), self.strata and python_labels(self.strata.labels)]
        columns = [sortable(self.numbers[name], name) for name in sorted(self.numbers)]
        flags = self.status_of_row if self.status_of_row.dtype == bool else None
        if flags is None:
            columns.append(names.argsort().argsort().astype(np.int32)[self.status_of_row])
        if self.strata is not None:
            columns.append(self.strata.of_row.view(np.int32))
        return _core.fingerprint(columns, flags), zlib.crc32(ascii(labels).encode())


@dataclass(frozen=True)
class Reader:
    columns: dict[str, Column]
    """The name in the frame, by the name that errors show."""
    coding: EventCoding
    strata: tuple[str, ...] = ()
    """The columns that hold labels."""

    @classmethod
    def of(cls, call: Call, strata: Value = None, **columns: Column) -> "Reader":
        is_list = isinstance(strata, list | tuple)
        labels = keyed({each: each for each in strata}, "strata") if is_list else {"strata": strata}
        labels = {name: each for name, each in labels.items() if each is not None}
        given = {name: each for name, each in columns.items() if each is not None}
        return cls(given | labels, EventCoding(call), tuple(labels))

    def select(self, data: Frame) -> Frame:
        if not isinstance(data, dask_module("dask.dataframe").DataFrame):
            raise TypeError(f"data must be a Dask DataFrame; got {type(data).__name__}")
        for argument, name in self.columns.items():
            if not isinstance(name, str | int):
                raise TypeError(f"{argument} must name a column of data; got {type(name).__name__}")
            if name not in data.columns:
                raise no_column_error(argument, name, list(data.columns))
            refuse_repeated(argument, name, list(data.columns))
        # In the frame's own order, as another would take a copy.
        return optimised(data[[name for name in data.columns if name in self.columns.values()]])

    def read(self, partition: Frame) -> Partition:
        options = Reading(data=partition, nan_policy="omit", workers=1)
        call = Call(Reading, options, event=self.columns.get("event"))
        reader, levels = RowReader(call), None
        for name, column in self.columns.items():
            if name == "event":
                levels = add_event(reader, call, self.coding)
            elif name in self.strata:
                reader.add_labels(name, column)
            elif name in ("risk", "survival"):
                reader.add_score(name, column)
            else:
                reader.add_numbers(name, column)
        rows = reader.rows()

        names = [name for name in rows.columns if name not in ("event", *self.strata)]
        numbers = {name: _numbers(rows, name) for name in names}
        if "entry" in numbers:
            numbers["time"], numbers["entry"] = with_entry(numbers["time"], rows)
        statuses = [False, True] if levels is None else status_labels(levels, "event")
        if len(statuses) > _MAX_STATUSES:
            raise ValueError(f"event must hold a few codes, but holds {listing(statuses)}")
        of_row = rows.columns["event"] if "event" in rows.columns else np.ones(rows.n, bool)
        strata = groups_of(rows, self.strata, 1) if self.strata else None
        return Partition(numbers, statuses, of_row, strata, rows.categories, reader.missing)


def _numbers(rows: Rows, name: str) -> Array:
    values, is_predictor = ordered(rows.columns[name], name), name == "linear_predictor"
    if name == "weights":
        return sampling_weights(values, name, rows.kept)[0]
    if values.dtype.kind == "O" or (is_predictor and exceeds_floats(values)):
        raise ValueError(f"{name} holds integers too large to keep exact here: subtract an offset")
    return rows.finite(name) if is_predictor else values
