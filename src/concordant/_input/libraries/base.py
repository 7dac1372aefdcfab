"""What is asked of a library, with the answers for NumPy and for whatever it can convert."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._extras import require
from ..._types import Array, Column, Flags, Frame, Label, Value

EXACT_FLOAT_LIMIT = 2**53


class LibraryCodes(NamedTuple):
    keys: Array
    """An integer for each row, equal where the labels are."""
    nulls: Flags | None
    labels_at: Callable[[Array], Array]
    """From row numbers, as Python's objects."""


class OrderedCategories(NamedTuple):
    places: Array
    """Each row's, among the labels."""
    nulls: Flags | None
    labels: list[Label]


class Lists(NamedTuple):
    lengths: Array
    """Each row's, or -1 where it is missing."""
    items: Column
    """Of one list after another."""


class Library:
    def refuse_if_lazy(self, name: str) -> None:
        """Raises if two reads of its columns need not line up."""

    # Tables

    def column_names(self, table: Frame) -> list[Label] | None:
        """None if this is not a table with named columns."""
        if isinstance(table, np.ndarray):
            return list(table.dtype.names) if table.dtype.names else None
        return list(table.keys()) if hasattr(table, "keys") else None

    def is_sliced_by_position(self, table: Frame) -> bool:
        """Whether `block` and `column_at` serve for it."""
        return False

    def block(self, table: Frame, columns: slice) -> Array | None:
        """These columns as one matrix, if they are plain numbers of one type."""
        return None

    def column_at(self, table: Frame, position: int) -> Column:
        return table[:, position]

    def array_in(self, table: Frame, name: str) -> Array | None:
        """A column as NumPy holds it, if that needs no look at its values or its row labels."""
        return None

    def take_rows(self, table: Frame, rows: Array) -> Frame:
        """A copy of these rows of one of its frames or columns."""
        if isinstance(table, list | tuple):
            return [table[row] for row in rows.tolist()]
        return table[rows]

    def is_query(self, data: Frame) -> bool:
        """Whether it is a table that is not in memory yet."""
        return hasattr(type(data), "__arrow_c_stream__") and self.column_names(data) is None

    def read_query(self, data: Frame, wanted: Callable[[list[str]], dict[str, int]]) -> Frame:
        """`wanted` picks among its columns' names, and gives each with its position."""
        arrow = require("pyarrow", "arrow", "pyarrow")
        reader = arrow.RecordBatchReader.from_stream(data)
        names = list(wanted(reader.schema.names))
        schema = arrow.schema(map(reader.schema.field, names))
        return arrow.Table.from_batches((batch.select(names) for batch in reader), schema)

    # Columns

    def row_labels(self, column: Column) -> Value:
        """A pandas index, or None."""
        return None

    def labelled_like(self, values: Array, column: Column) -> Column:
        """The values, or a matrix of them, with that column's row labels if it has any."""
        return values

    def levels(self, labels: Column) -> list[Column] | None:
        """The several columns that one column of labels stands for, if it does."""
        return None

    def unwrapped(self, column: Column, name: str) -> Column:
        """The array within a series. It may be another library's."""
        return column

    def values(self, column: Column) -> tuple[Array, Flags | None]:
        """With the places that the library itself marks as null, where they are arbitrary."""
        if isinstance(column, np.ma.MaskedArray) and not column.dtype.names:
            return np.asarray(column.data), np.ma.getmaskarray(column).copy()
        values = np.asarray(column)
        is_bfloat16 = values.dtype.kind == "V" and values.dtype.name == "bfloat16"  # JAX adds it.
        return values.astype(np.float32) if is_bfloat16 else values, None

    def codes(self, column: Column) -> LibraryCodes | None:
        """None for a column that NumPy holds without loss."""
        return None

    def ordered_categories(self, column: Column, name: str) -> OrderedCategories | None:
        return None

    def lists(self, column: Column) -> Lists | None:
        """None unless the column holds a list or an array in each row."""
        is_objects = isinstance(column, np.ndarray) and column.ndim == 1 and column.dtype == object
        if not (is_objects or isinstance(column, list | tuple)):
            return None
        first: Value = next((each for each in column if not _is_null(each)), None)
        if isinstance(first, str | bytes) or np.ndim(first) != 1:
            return None
        lengths = [-1 if _is_null(each) else np.size(each) for each in column]
        rows = [np.ravel(each) for each in column if not _is_null(each)]
        return Lists(np.array(lengths), np.concatenate(rows))

    # Arguments that are one value, or a few

    def plain(self, value: Value, name: str) -> Value:
        """As Python or NumPy holds it, if NumPy could not convert it by itself."""
        return value

    def shape(self, value: Value) -> tuple[int, ...]:
        return tuple(np.shape(value))

    def as_names(self, names: Value) -> Value:
        """As a list, if this is the library's own type for the names of columns."""
        return names


def _is_null(item: Value) -> bool:
    return item is None or type(item).__name__ == "NAType" or (type(item) is float and item != item)


def with_gaps(present: Array, nulls: Flags | None) -> tuple[Array, Flags | None]:
    """Nulls are taken out for a conversion: with them in, integers would be rounded to floats."""
    if nulls is None or not nulls.any():
        return present, None
    values = np.zeros((len(nulls), *present.shape[1:]), present.dtype)
    values[~nulls] = present
    return values, nulls


def keep_whole_numbers_apart(floats: Array) -> bool:
    return not (np.abs(floats) >= np.float64(EXACT_FLOAT_LIMIT)).any()
