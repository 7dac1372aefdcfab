"""Turns any library's column into a NumPy array and a mask of missing values.

Libraries are looked up among those already imported: a column cannot come from any other.
"""

import sys
from collections.abc import Collection, Mapping, Sized
from typing import Any

import numpy as np

from .._core import MAX_ROWS
from .._types import Array, Column, Flags

EXACT_FLOAT_LIMIT = 2**53


def is_from(value: object, library: str, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def column_names(table: Any) -> list[Any] | None:
    """None if this is not a table with named columns."""
    if is_from(table, "pandas", "DataFrame") or is_from(table, "polars", "DataFrame"):
        return list(table.columns)
    if is_from(table, "pyarrow", "Table", "RecordBatch"):
        return list(table.schema.names)
    if isinstance(table, np.ndarray):
        return list(table.dtype.names) if table.dtype.names else None
    is_mapping = hasattr(table, "keys") and not is_from(table, "pandas", "Series")
    return list(table.keys()) if is_mapping else None


def look_up(column: Column, name: str, data: Any) -> Column:
    """The column of `data` that `column` names, or else `column` itself."""
    if data is None:
        if isinstance(column, str):
            raise TypeError(f"{name}={column!r} looks like a column name: pass the table as data=")
        return column
    names = column_names(data)
    if names is None:
        raise TypeError(
            "data must be a pandas or polars frame, an Arrow table, a structured array or a "
            f"dict; got {type(data).__name__}"
        )
    if not isinstance(column, str | int):
        return column
    if column not in names:
        raise ValueError(f"{name}: data has no column {column!r}; it has {listing(names, 20)}")
    return data[column]


def listing(values: Collection[Any], limit: int = 8) -> str:
    shown = ", ".join(repr(value) for value, _ in zip(values, range(limit), strict=False))
    return shown + (f", ... ({len(values):,} in all)" if len(values) > limit else "")


def check_row_limit(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise ValueError(f"{name} has {rows:,} rows; one call takes at most {MAX_ROWS:,}")


def to_numpy(column: Column, name: str, blanks: Collection[str]) -> tuple[Array, Flags | None]:
    """The values, arbitrary where they are missing, and the mask of those places if any.

    Text counts as missing if it is among `blanks` once stripped and case-folded.
    """
    if isinstance(column, Sized) and getattr(column, "ndim", 1) > 0:
        check_row_limit(len(column), name)
    values, nulls = (column, None) if type(column) is np.ndarray else _unwrap(column, name)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim == 0:
        raise TypeError(f"{name} must hold one value for each row; got {type(column).__name__}")
    if values.ndim != 1:
        raise ValueError(f"{name} must be one column, but has shape {values.shape}: select one")
    if values.dtype.kind in "ST":
        values = values.astype(str if values.dtype.kind == "S" else object)
    missing = _missing(values, blanks)
    if nulls is not None:
        missing = nulls.ravel() if missing is None else missing | nulls.ravel()
    return values, missing if missing is not None and missing.any() else None


def _unwrap(column: Column, name: str) -> tuple[Array, Flags | None]:
    if isinstance(column, np.ma.MaskedArray) and not column.dtype.names:
        return np.asarray(column.data), np.ma.getmaskarray(column)
    if isinstance(column, list | tuple):
        return _from_sequence(column, name), None
    if is_from(column, "torch", "Tensor"):
        narrow = column.is_floating_point() and column.element_size() < 4  # NumPy has no bfloat16.
        return (column.float() if narrow else column).numpy(force=True), None
    if not isinstance(column, Mapping) and (names := column_names(column)) is not None:
        if len(names) != 1:
            raise ValueError(f"{name} must be one column, but has {listing(names)}: select one")
        return _unwrap(column[names[0]], name)

    # Nulls come out first: with them in, integers would be rounded to floats.
    if is_from(column, "pandas", "Series", "Index") and not isinstance(column.dtype, np.dtype):
        column = column.array
    if is_from(column, "pandas.api.extensions", "ExtensionArray"):
        nulls = np.asarray(column.isna())
        return _spread(np.asarray(column[~nulls] if nulls.any() else column), nulls)
    if is_from(column, "polars", "Series"):
        present = column.drop_nulls()
        too_wide = str(column.dtype).endswith("Int128")
        values = np.array(present.to_list(), object) if too_wide else present.to_numpy()
        return _spread(values, column.is_null().to_numpy() if column.null_count() else None)
    if is_from(column, "pyarrow", "Array", "ChunkedArray"):
        if not column.null_count:
            return np.asarray(column), None
        return _spread(np.asarray(column.drop_null()), np.asarray(column.is_null()))
    return np.asarray(column), None


def _spread(present: Array, nulls: Flags | None) -> tuple[Array, Flags | None]:
    if nulls is None or not nulls.any():
        return present, None
    values = np.zeros((len(nulls), *present.shape[1:]), present.dtype)
    values[~nulls] = present
    return values, nulls


def _from_sequence(items: list[Any] | tuple[Any, ...], name: str) -> Array:
    # NumPy would turn NaN among text into "nan", and round large integers among floats.
    if any(issubclass(kind, str | type(np.ma.masked)) for kind in set(map(type, items))):
        return np.fromiter(items, object, len(items))
    try:
        values = np.asarray(items)
    except ValueError:
        raise ValueError(f"{name} must be one column, but holds lists of unequal length") from None
    if values.dtype.kind == "f" and (np.abs(values) >= np.float64(EXACT_FLOAT_LIMIT)).any():
        return np.array(items, object)
    return values


def _missing(values: Array, blanks: Collection[str]) -> Flags | None:
    kind = values.dtype.kind
    if kind == "f":
        # NaN spreads through min, which needs no array of flags for clean data.
        return np.isnan(values) if values.size and np.isnan(values.min()) else None
    if kind in "mM":
        return np.asarray(np.isnat(values))
    if kind not in "OU":
        return None
    items = values.tolist()
    if set(map(type, items)) == {str}:
        absent = {text for text in set(items) if _is_missing(text, blanks)}
        return np.fromiter(map(absent.__contains__, items), bool, len(items)) if absent else None
    return np.fromiter((_is_missing(item, blanks) for item in items), bool, len(items))


def _is_missing(item: Any, blanks: Collection[str]) -> bool:
    if isinstance(item, str):
        return item.strip().casefold() in blanks
    if item is None or item is np.ma.masked:
        return True
    unequal = item != item  # True for NaN and NaT; pandas' NA gives itself.
    return bool(unequal) if isinstance(unequal, bool | np.bool_) else unequal is item
