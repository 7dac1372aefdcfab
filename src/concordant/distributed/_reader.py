"""Reads one partition of a Dask frame by the usual input rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._extras import require
from .._input import Call, listing
from .._input.events import EventCoding, status_labels
from .._input.numbers import exceeds_floats, ordered, sampling_weights
from .._input.options import Reading
from .._input.rows import RowReader
from .._input.subjects import add_event
from .._input.tables import no_column_error, refuse_repeated
from .._types import Array, Column, Flags, Foreign, Frame, Value

_MAX_STATUSES = 1000
FINGERPRINTS = 2**32


def dask_module(name: str) -> Foreign:
    return require(name, "dask", "dask[dataframe,distributed]")


def refuse_options(options: Mapping[str, object]) -> None:
    if names := [name for name, value in options.items() if value is not None]:
        raise TypeError(f"concordant.distributed does not support {', '.join(names)}")


class Partition(NamedTuple):
    """Its complete rows."""

    numbers: dict[str, Array]
    """Every column but the event."""
    statuses: list[Value]
    """The distinct values of the event column."""
    status_of_row: Array
    categories: Mapping[str, list[Value]]
    missing: dict[str, Flags]
    """For each column with gaps, where they are among all the partition's rows."""


@dataclass(frozen=True)
class Reader:
    """`columns` maps each argument to the name of its column."""

    columns: dict[str, Column]
    coding: EventCoding

    def select(self, data: Frame) -> Frame:
        if not isinstance(data, dask_module("dask.dataframe").DataFrame):
            raise TypeError(f"data must be a Dask DataFrame; got {type(data).__name__}")
        for argument, name in self.columns.items():
            if not isinstance(name, str | int):
                raise TypeError(f"{argument} must name a column of data; got {type(name).__name__}")
            if name not in data.columns:
                raise no_column_error(argument, name, list(data.columns))
            refuse_repeated(argument, name, list(data.columns))
        return data[list(dict.fromkeys(self.columns.values()))]

    def read(self, partition: Frame) -> Partition:
        options = Reading(data=partition, nan_policy="omit", workers=1)
        call = Call(Reading, options, event=self.columns.get("event"))
        reader, levels = RowReader(call), None
        for name, column in self.columns.items():
            if name == "event":
                levels = add_event(reader, call, self.coding)
            elif name in ("risk", "survival"):
                reader.add_score(name, column)
            else:
                reader.add_numbers(name, column)
        rows = reader.rows()

        numbers = {}
        for name in rows.columns.keys() - {"event"}:
            values = ordered(rows.columns[name], name)
            if name == "weights":
                values = sampling_weights(values, name, rows.kept)[0]
            elif values.dtype.kind == "O" or (
                name == "linear_predictor" and exceeds_floats(values)
            ):
                raise ValueError(
                    f"{name} holds integers too large to keep exact here: subtract an offset"
                )
            elif name == "linear_predictor":
                values = rows.finite(name)
            numbers[name] = values

        statuses = [False, True] if levels is None else status_labels(levels, "event")
        if len(statuses) > _MAX_STATUSES:
            raise ValueError(f"event must hold a few codes, but holds {listing(statuses)}")
        status_of_row = rows.columns.get("event", np.ones(rows.n, bool)).astype(np.intp)
        return Partition(numbers, statuses, status_of_row, rows.categories, reader.missing)


def row_fingerprints(columns: list[Array]) -> Array:
    """A hash of each row. Sums of these tell whether two reads gave the same rows, in any order."""
    hash_array = dask_module("pandas.util").hash_array
    hashes = np.zeros(len(columns[0]), np.uint64)
    for values in columns:
        as_numbers = values.astype("m8[ns]").view(np.int64) if values.dtype.kind == "m" else values
        hashes = hash_array(hashes ^ (as_numbers + 0.0).astype(np.float64).view(np.uint64))
    return hashes % np.uint64(FINGERPRINTS)


def refuse_if_changed(first_read: tuple[int, ...], second_read: tuple[int, ...]) -> None:
    if [each % FINGERPRINTS for each in first_read] != [
        each % FINGERPRINTS for each in second_read
    ]:
        raise ValueError(
            "data gave other rows on its second read than on its first: persist() it, or write "
            "it to Parquet and read that"
        )
