"""A matrix or frame of many scores, read a few columns at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._types import Array, Column
from .call import Call
from .containers import from_tensor
from .matrices import named_columns
from .numbers import exceeds_floats, sortable, warn_of_overflow
from .row_labels import check_row_labels
from .rows import RowReader, Rows, check_lengths
from .tables import column_names, is_from, refuse_dask

_READ_IN_PLACE = tuple(map(np.dtype, ("f8", "f4", "i8", "i4", "i1", "u1")))
_CELLS_AT_ONCE = 1 << 19


class WideScores:
    """Its blocks are arrays of rows by columns that the core reads, with NaN for gaps."""

    def __init__(self, given: Any, name: str, call: Call) -> None:
        refuse_dask(given, name)
        self._name, self._call = name, call
        self._given: Any = given
        self._columns: dict[Any, Column] | None = None
        self.names: list[Any]
        if is_from(given, "pandas", "DataFrame") or is_from(given, "polars", "DataFrame"):
            self.names = column_names(given) or []
        elif (named := named_columns(given, name)) is not None:
            self._columns, self.names = named, list(named)
        else:
            if not is_from(given, "torch", "Tensor"):
                self._given = np.asanyarray(given, object if isinstance(given, list) else None)
            elif given.element_size() > 2:  # Half precision is checked column by column.
                self._given = from_tensor(given)
            if self._given.ndim != 2:
                raise ValueError(f"{name} must be rows by columns; got shape {self._given.shape}")
            self.names = list(range(self._given.shape[1]))
        if not self.names:
            raise ValueError(f"{name} must have at least one column")

    def key(self, column: int) -> str:
        """The name that errors show."""
        is_matrix = column_names(self._given) is None and self._columns is None
        return f"{self._name}[{':, ' * is_matrix}{self.names[column]!r}]"

    def blocks(self, rows: Rows) -> Iterator[Array]:
        size = rows.n + rows.n_dropped
        if self._columns is None:
            check_lengths({"the outcome": size, self._name: len(self._given)})
        if is_from(self._given, "pandas", "DataFrame"):
            check_row_labels({**rows.indexes, self._name: self._given.index})
        if _is_read_in_place(self._given):
            self._warn_of_overflow(self._given, 0)
            yield self._given
            return
        width = _CELLS_AT_ONCE // max(size, 1) + 1
        for first in range(0, len(self.names), width):
            columns = range(first, min(first + width, len(self.names)))
            block = self._as_it_is(slice(columns.start, columns.stop))
            if _is_read_in_place(block):
                self._warn_of_overflow(block, first)
            else:
                block = np.array([self._converted(column, rows) for column in columns]).T
            yield block

    def _warn_of_overflow(self, block: Array, first: int) -> None:
        if block.dtype == np.float32:
            highest = np.fmax.reduce(block, axis=0)  # It skips gaps, and copies nothing.
            for column in np.flatnonzero(highest == np.inf).tolist():
                warn_of_overflow(block[:, column], self.key(first + column))

    def _as_it_is(self, columns: slice) -> Any:
        """None unless the columns are plain numbers of one type."""
        if is_from(self._given, "pandas", "DataFrame"):
            part = self._given.iloc[:, columns]
            kind, *others = set(part.dtypes)
            return part.to_numpy() if isinstance(kind, np.dtype) and not others else None
        if is_from(self._given, "polars", "DataFrame"):
            part = self._given[:, columns]
            kind, *others = set(part.dtypes)
            return part.to_numpy() if kind.is_float() and not others else None
        return None

    def _converted(self, column: int, rows: Rows) -> Array:
        if self._columns is not None:
            given = self._columns[self.names[column]]
        else:
            given = getattr(self._given, "iloc", self._given)[:, column]
        reader, key = RowReader(self._call), self.key(column)
        reader.add_score(key, given, may_be_constant=True)
        check_row_labels({**rows.indexes, **reader.indexes})
        check_lengths({"the outcome": rows.n + rows.n_dropped, key: len(reader.values[key])})
        present = ~reader.missing[key] if reader.missing else np.s_[:]
        values = sortable(reader.values[key][present], key)
        scores = np.full(len(reader.values[key]), np.nan)
        scores[present] = (
            np.unique(values, return_inverse=True)[1] if exceeds_floats(values) else values
        )
        return scores


def _is_read_in_place(block: Any) -> bool:
    is_plain = type(block) in (np.ndarray, np.memmap) and block.dtype in _READ_IN_PLACE
    return is_plain and not (block.itemsize == 8 and exceeds_floats(block))
