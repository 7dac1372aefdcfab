"""pandas."""

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..._types import Array, Column, Flags, Frame, Label, Value
from .base import Library, LibraryCodes, OrderedCategories, with_gaps


class Pandas(Library):
    def column_names(self, table: Frame) -> list[Label] | None:
        return list(table.columns.tolist()) if isinstance(table, pd.DataFrame) else None

    def is_sliced_by_position(self, table: Frame) -> bool:
        return isinstance(table, pd.DataFrame)

    def block(self, table: Frame, columns: slice) -> Array | None:
        part = table.iloc[:, columns]
        kind, *others = set(part.dtypes)
        return np.asarray(part.to_numpy()) if isinstance(kind, np.dtype) and not others else None

    def column_at(self, table: Frame, position: int) -> Column:
        return table.iloc[:, position]

    def array_in(self, table: Frame, name: str) -> Array | None:
        if not isinstance(table, pd.DataFrame) or name not in table.columns:
            return None
        values = table[name].values
        return values if type(values) is np.ndarray else None

    def take_rows(self, table: Frame, rows: Array) -> Frame:
        return table.take(rows)

    def is_query(self, data: Frame) -> bool:
        return False

    def row_labels(self, column: Column) -> Value:
        return column.index if isinstance(column, (pd.Series, pd.DataFrame)) else None

    def labelled_like(self, values: Array, column: Column) -> Column:
        if (index := self.row_labels(column)) is None:
            return values
        return pd.Series(values, index) if values.ndim == 1 else pd.DataFrame(values, index)

    def levels(self, labels: Column) -> list[Column] | None:
        if not isinstance(labels, pd.MultiIndex):
            return None
        return [labels.get_level_values(level) for level in range(labels.nlevels)]

    def unwrapped(self, column: Column, name: str) -> Column:
        if isinstance(column, (pd.Series, pd.Index)):
            if isinstance(column.dtype, np.dtype):
                return column.values
            column = column.array
        if isinstance(column, pd.arrays.ArrowExtensionArray):
            return column.__arrow_array__()
        return column

    def values(self, column: Column) -> tuple[Array, Flags | None]:
        if not isinstance(column, ExtensionArray):
            return super().values(column)
        nulls = np.array(column.isna())
        return with_gaps(np.asarray(column[~nulls] if nulls.any() else column), nulls)

    def codes(self, column: Column) -> LibraryCodes | None:
        if not isinstance(column, ExtensionArray) or column.dtype.kind in "biuf":
            return None
        if isinstance(column, (pd.arrays.PeriodArray, pd.arrays.DatetimeArray)):
            return LibraryCodes(column.asi8, column.isna(), lambda rows: _objects(column[rows]))
        if isinstance(column, pd.Categorical):
            keys, labels = column.codes, column.categories
        else:
            keys, labels = column.factorize()
        return LibraryCodes(keys, keys < 0, lambda rows: _objects(labels.take(keys[rows])))

    def ordered_categories(self, column: Column, name: str) -> OrderedCategories | None:
        if not (isinstance(column, pd.Categorical) and column.ordered):
            return None
        return OrderedCategories(column.codes, column.codes < 0, column.categories.tolist())

    def as_names(self, names: Value) -> Value:
        return list(names) if isinstance(names, pd.Index) else names


def _objects(values: Column) -> Array:
    return np.asarray(values.astype(object))


LIBRARY = Pandas()
