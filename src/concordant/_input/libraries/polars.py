"""polars."""

from collections.abc import Callable

import numpy as np
import polars as pl

from ..._types import Array, Column, Flags, Frame, Label
from .base import (
    Library,
    LibraryCodes,
    Lists,
    OrderedCategories,
    keep_whole_numbers_apart,
    with_gaps,
)

_PLAIN_TYPES = (pl.Float64, pl.Float32, pl.Int64, pl.Int32, pl.Boolean)


class Polars(Library):
    def column_names(self, table: Frame) -> list[Label] | None:
        return list(table.columns) if isinstance(table, pl.DataFrame) else None

    def is_sliced_by_position(self, table: Frame) -> bool:
        return isinstance(table, pl.DataFrame)

    def block(self, table: Frame, columns: slice) -> Array | None:
        part = table[:, columns]
        kind, *others = set(part.dtypes)
        return np.asarray(part.to_numpy()) if kind.is_float() and not others else None

    def array_in(self, table: Frame, name: str) -> Array | None:
        if not isinstance(table, pl.DataFrame) or name not in table.columns:
            return None
        column = table.get_column(name)
        is_plain = isinstance(column.dtype, _PLAIN_TYPES) and not column.null_count()
        return np.asarray(column.to_numpy()) if is_plain else None

    def is_query(self, data: Frame) -> bool:
        return isinstance(data, pl.LazyFrame)

    def read_query(self, data: Frame, wanted: Callable[[list[str]], dict[str, int]]) -> Frame:
        positions = wanted(data.collect_schema().names()).values()
        return data.select(map(pl.nth, positions)).collect()

    def unwrapped(self, column: Column, name: str) -> Column:
        if not isinstance(column, pl.Series):
            return column
        if isinstance(column.dtype, _PLAIN_TYPES) and not column.null_count():
            return column.to_numpy()
        return column.alias("")  # Polars' methods would read a name such as "^a$" as a pattern.

    def values(self, column: Column) -> tuple[Array, Flags | None]:
        if not isinstance(column, pl.Series):
            return super().values(column)
        nulls = _nulls(column)
        return with_gaps(_to_numpy(column if nulls is None else column.drop_nulls()), nulls)

    def codes(self, column: Column) -> LibraryCodes | None:
        if not isinstance(column, pl.Series):
            return None
        has_zone = getattr(column.dtype, "time_zone", None) is not None
        if column.dtype == pl.String:
            keys = column.cast(pl.Categorical)
        elif column.dtype.is_decimal():
            keys = column.rank("dense")
        elif column.dtype in (pl.Categorical, pl.Enum) or has_zone:
            keys = column
        else:
            return None
        physical = keys.to_physical().fill_null(0).to_numpy()
        return LibraryCodes(
            physical,
            _nulls(column),
            lambda rows: np.fromiter(column.gather(rows).to_list(), object),
        )

    def ordered_categories(self, column: Column, name: str) -> OrderedCategories | None:
        if not (isinstance(column, pl.Series) and column.dtype == pl.Enum):
            return None
        places, nulls = self.values(column.to_physical())
        return OrderedCategories(places, nulls, column.dtype.categories.to_list())

    def lists(self, column: Column) -> Lists | None:
        is_list = isinstance(column, pl.Series) and isinstance(column.dtype, pl.List | pl.Array)
        if not is_list or column.null_count() == len(column):
            return None
        lists = column.cast(pl.List(column.dtype.inner))
        lengths = lists.list.len().cast(pl.Int64).fill_null(-1)
        return Lists(lengths.to_numpy(), lists.filter(lengths > 0).explode())


def _nulls(column: Column) -> Flags | None:
    return np.asarray(column.is_null().to_numpy()) if column.null_count() else None


def _to_numpy(column: Column) -> Array:
    if column.dtype.is_decimal():
        floats = np.asarray(column.cast(pl.Float64).to_numpy())
        if keep_whole_numbers_apart(floats):
            return floats
    is_too_wide = str(column.dtype).endswith("Int128")
    return np.array(column.to_list(), object) if is_too_wide else np.asarray(column.to_numpy())


LIBRARY = Polars()
