"""A matrix or frame of many scores, read a few columns at a time."""

from collections.abc import Iterator

import numpy as np

from .._types import Array, Column, Columns, Label
from .call import Call
from .libraries import library_of
from .matrices import named_columns
from .numbers import exceeds_floats, refuse_overflow, sortable
from .row_labels import check_row_labels
from .rows import RowReader, Rows, check_lengths
from .tables import column_names

_READ_IN_PLACE = tuple(map(np.dtype, ("f8", "f4", "i8", "i4", "i1", "u1")))
_CELLS_AT_ONCE = 1 << 19


class WideScores:
    """Many scores, in blocks of rows by columns that the core reads, with NaN for gaps."""

    def __init__(self, given: Columns, name: str, call: Call) -> None:
        self._name, self._call, self._given = name, call, given
        self._library = library_of(given)
        self._library.refuse_if_lazy(name)
        self._columns: dict[Label, Column] | None = None
        if not self._library.is_sliced_by_position(given):
            self._columns = named_columns(given, name)
            if self._columns is None:
                plain = self._library.plain(given, name)
                self._given = np.asanyarray(plain, object if isinstance(given, list) else None)
                self._library = library_of(self._given)
                if self._given.ndim != 2:
                    raise ValueError(
                        f"{name} must be rows by columns; got shape {self._given.shape}"
                    )
        labels = column_names(given) if self._columns is None else list(self._columns)
        self.names: list[Label] = list(range(self._given.shape[1])) if labels is None else labels
        self._is_matrix = labels is None
        if not self.names:
            raise ValueError(f"{name} must have at least one column")

    def key(self, column: int) -> str:
        """The name that errors show."""
        label = self.names[column]
        return f"{self._name}[:, {label}]" if self._is_matrix else f"{self._name}[{label!r}]"

    def blocks(self, rows: Rows) -> Iterator[Array]:
        size = rows.n_given
        if self._columns is None:
            check_lengths({"the outcome": size, self._name: len(self._given)})
        if (index := self._library.row_labels(self._given)) is not None:
            check_row_labels({**rows.indexes, self._name: index})
        if _is_read_in_place(self._given):
            self._refuse_overflow(self._given, 0)
            yield self._given
            return
        width = _CELLS_AT_ONCE // max(size, 1) + 1
        for first in range(0, len(self.names), width):
            columns = range(first, min(first + width, len(self.names)))
            block = self._library.block(self._given, slice(columns.start, columns.stop))
            if block is not None and _is_read_in_place(block):
                self._refuse_overflow(block, first)
            else:
                block = np.array([self._converted(column, rows) for column in columns]).T
            yield block

    def _refuse_overflow(self, block: Array, first: int) -> None:
        if block.dtype == np.float32:
            highest = np.fmax.reduce(block, axis=0)  # fmax skips gaps, and copies nothing.
            for column in np.flatnonzero(highest == np.inf).tolist():
                refuse_overflow(block[:, column], self.key(first + column))

    def _converted(self, column: int, rows: Rows) -> Array:
        if self._columns is not None:
            given = self._columns[self.names[column]]
        else:
            given = self._library.column_at(self._given, column)
        reader, key = RowReader(self._call), self.key(column)
        reader.add_score(key, given, may_be_constant=True)
        check_row_labels({**rows.indexes, **reader.indexes})
        check_lengths({"the outcome": rows.n_given, key: len(reader.values[key])})
        present = ~reader.missing[key] if reader.missing else np.s_[:]
        values = sortable(reader.values[key][present], key)
        scores = np.full(len(reader.values[key]), np.nan)
        scores[present] = (
            np.unique(values, return_inverse=True)[1] if exceeds_floats(values) else values
        )
        return scores


def _is_read_in_place(block: Columns) -> bool:
    is_plain = type(block) in (np.ndarray, np.memmap) and block.dtype in _READ_IN_PLACE
    return is_plain and not (block.itemsize == 8 and exceeds_floats(block))
