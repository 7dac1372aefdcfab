"""Arrow, several of whose types NumPy has no like of."""

import graphlib
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._types import Array, Column, Flags, Frame, Label, Value
from .base import (
    Library,
    LibraryCodes,
    Lists,
    OrderedCategories,
    keep_whole_numbers_apart,
    with_gaps,
)

_INTERVAL = np.dtype([("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")])
_EXACTLY_ROUNDED = 2.0**50
_PLAIN_TYPES = {pa.float64(), pa.float32(), pa.int64(), pa.int32(), pa.bool_()}
_COLUMNS = (pa.Array, pa.ChunkedArray)


class Arrow(Library):
    def column_names(self, table: Frame) -> list[Label] | None:
        return list(table.schema.names) if isinstance(table, (pa.Table, pa.RecordBatch)) else None

    def array_in(self, table: Frame, name: str) -> Array | None:
        if (self.column_names(table) or []).count(name) != 1:
            return None
        column = table.column(name)
        is_plain = column.type in _PLAIN_TYPES and not column.null_count
        return np.asarray(column) if is_plain else None

    def take_rows(self, table: Frame, rows: Array) -> Frame:
        return table.take(rows)

    def unwrapped(self, column: Column, name: str) -> Column:
        return _in_plain_type(column, name) if isinstance(column, _COLUMNS) else column

    def values(self, column: Column) -> tuple[Array, Flags | None]:
        if not isinstance(column, _COLUMNS):
            return super().values(column)
        if not column.null_count:
            return _to_numpy(column), None
        return with_gaps(_to_numpy(column.drop_null()), np.asarray(column.is_null()))

    def codes(self, column: Column) -> LibraryCodes | None:
        if not isinstance(column, _COLUMNS):
            return None
        kind = column.type
        is_text, has_zone = str(kind).endswith(("string", "binary")), getattr(kind, "tz", None)
        if not (is_text or has_zone or pa.types.is_dictionary(kind) or pa.types.is_decimal(kind)):
            return None
        encoded = _one_dictionary(column.dictionary_encode())
        keys, nulls = self.values(encoded.indices)
        return LibraryCodes(
            keys,
            nulls,
            lambda rows: np.fromiter(encoded.dictionary.take(keys[rows]).to_pylist(), object),
        )

    def ordered_categories(self, column: Column, name: str) -> OrderedCategories | None:
        if not (isinstance(column, _COLUMNS) and getattr(column.type, "ordered", False)):
            return None
        labels, encoded = _declared_order(column, name), _one_dictionary(column)
        place_of = {label: place for place, label in enumerate(labels)}
        places = np.array([place_of[label] for label in encoded.dictionary.to_pylist()] or [0])
        codes, nulls = self.values(encoded.indices)
        return OrderedCategories(places[codes], nulls, labels)

    def lists(self, column: Column) -> Lists | None:
        is_list = isinstance(column, _COLUMNS) and "list" in str(column.type).partition("<")[0]
        if not is_list or column.null_count == len(column):
            return None
        return Lists(
            np.asarray(pc.list_value_length(column).fill_null(-1)), pc.list_flatten(column)
        )

    def plain(self, value: Value, name: str) -> Value:
        if not isinstance(value, pa.Scalar):
            return value
        return _in_plain_type(pa.repeat(value, 1), name)[0].as_py()

    def shape(self, value: Value) -> tuple[int, ...]:
        return (len(value),) if isinstance(value, _COLUMNS) else super().shape(value)


def _to_numpy(column: Column) -> Array:
    if pa.types.is_decimal(column.type):
        floats = _decimals_as_floats(column)
        if keep_whole_numbers_apart(floats):
            return floats
    return np.asarray(column)


def _in_plain_type(column: Column, name: str) -> Column:
    """Most of Arrow's kernels take no string_view, binary_view or interval."""
    plain = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
    kind = column.type
    if kind == pa.month_day_nano_interval():
        return _as_durations(column, name)
    if pa.types.is_dictionary(kind) and str(kind.value_type) in plain:
        values = plain[str(kind.value_type)]
        return column.cast(pa.dictionary(kind.index_type, values, kind.ordered))
    return column.cast(plain[str(kind)]) if str(kind) in plain else column


def _as_durations(column: Column, name: str) -> Column:
    """DuckDB gives a difference of timestamps as an interval, in whole microseconds."""
    whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if not len(whole):
        return pa.array([], pa.duration("us"))
    parts = np.frombuffer(whole.buffers()[1], _INTERVAL, len(whole), whole.offset * 16)
    nulls = np.asarray(whole.is_null())
    if parts["months"][~nulls].any():
        raise TypeError(
            f"{name} holds intervals with months, which have no fixed length: pass a number of "
            "months, or the difference of the two timestamps"
        )
    microseconds, finer = np.divmod(parts["nanoseconds"], 1000)
    rest = parts["nanoseconds"].astype("m8[ns]") if finer.any() else microseconds.astype("m8[us]")
    return pa.array(parts["days"].astype("m8[D]") + rest, mask=nulls)


def _decimals_as_floats(column: Column) -> Array:
    """The nearest floats. Arrow's own cast can miss by one place, and then a typed 0.3 would differ
    from the column's."""
    scale = column.type.scale
    floats = np.asarray(column.cast(pa.float64()))
    if np.abs(floats).max(initial=0) * 10.0**scale < _EXACTLY_ROUNDED and scale <= 22:
        return np.round(floats, scale)
    return np.asarray(column.cast(pa.string()).cast(pa.float64()))


def _one_dictionary(column: Column) -> Column:
    is_chunked = isinstance(column, pa.ChunkedArray)
    return column.unify_dictionaries().combine_chunks() if is_chunked else column


def _declared_order(column: Column, name: str) -> list[Label]:
    """Of an ordered dictionary's labels. Each chunk may declare its own part of them."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    sorter: graphlib.TopologicalSorter[Label] = graphlib.TopologicalSorter()
    for labels in {tuple(chunk.dictionary.to_pylist()) for chunk in chunks}:
        for label in labels:
            sorter.add(label)
        for lower, higher in pairwise(labels):
            sorter.add(higher, lower)
    unclear = ValueError(
        f"{name} is ordered, but its chunks' dictionaries do not give one order for all its "
        "labels: encode the whole column with one dictionary"
    )
    try:
        sorter.prepare()
    except graphlib.CycleError:
        raise unclear from None
    order: list[Label] = []
    while lowest := sorter.get_ready():
        if len(lowest) > 1:
            raise unclear
        order += lowest
        sorter.done(*lowest)
    return order


LIBRARY = Arrow()
