"""Turns any library's column into a NumPy array and a mask of missing values."""

import math
import sys
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from .._core import MAX_ROWS
from .._types import Array, Column, Flags
from .arrow import decimals_as_floats, from_scalar, in_plain_type, is_arrow
from .tables import column_names, is_from, listing, refuse_dask
from .text import tidy_text

EXACT_FLOAT_LIMIT = 2**53
BLANK = frozenset([""])


def check_row_limit(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise ValueError(f"{name} has {rows:,} rows; one call takes at most {MAX_ROWS:,}")


def one_column(column: Column, name: str) -> Column:
    """Takes off what wraps a library's own array: a frame of one column, a pandas series."""
    is_array = type(column) is np.ndarray and column.ndim == 1
    if is_array and column.dtype.names is None and len(column) <= MAX_ROWS:
        return column
    refuse_dask(column, name)
    if hasattr(column, "__len__") and getattr(column, "ndim", 1) > 0:
        check_row_limit(len(column), name)
    if not isinstance(column, Mapping) and (names := column_names(column)) is not None:
        if len(names) != 1:
            raise ValueError(f"{name} must be one column, but has {listing(names)}: select one")
        column = column[names[0]]
    if is_from(column, "polars", "Series"):
        return column.alias("")  # Its own methods would read a name such as "^a$" as a pattern.
    if is_from(column, "pandas", "Series", "Index"):
        if isinstance(column.dtype, np.dtype):
            return column.values
        column = column.array
    if is_from(column, "pandas.arrays", "ArrowExtensionArray"):
        column = sys.modules["pyarrow"].array(column)
    return in_plain_type(column, name) if is_arrow(column) else column


def to_numpy(column: Column, name: str) -> tuple[Array, Flags | None]:
    """The values, arbitrary where they are missing, and the mask of those places if any."""
    return values_and_gaps(one_column(column, name), name)


def values_and_gaps(column: Column, name: str) -> tuple[Array, Flags | None]:
    """The same, for what `one_column` has returned."""
    values, nulls = unwrap(column, name)
    if values.dtype.kind == "O" and set(map(type, values)) == {Decimal}:
        floats = np.fromiter(map(float, values), float, len(values))
        values = floats if _keep_whole_numbers_apart(floats) else values
    return values, either(nulls, _missing(values))


def either(first: Flags | None, second: Flags | None) -> Flags | None:
    """The union of two masks; None if it is empty."""
    if first is not None and second is not None:
        first = first | second
    mask = second if first is None else first
    return mask if mask is not None and mask.any() else None


def unwrap(column: Column, name: str) -> tuple[Array, Flags | None]:
    """One dimension of values, and the places that the library itself marks as null."""
    values, nulls = (column, None) if type(column) is np.ndarray else _from_library(column, name)
    if values.dtype.kind == "V" and values.dtype.name == "bfloat16":  # JAX's own addition to NumPy.
        values = values.astype(np.float32)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim == 0:
        raise TypeError(f"{name} must hold one value for each row; got {type(column).__name__}")
    if values.ndim != 1:
        raise ValueError(f"{name} must be one column, but has shape {values.shape}: select one")
    return values, None if nulls is None else nulls.ravel()


def _from_library(column: Column, name: str) -> tuple[Array, Flags | None]:
    if isinstance(column, np.ma.MaskedArray) and not column.dtype.names:
        return np.asarray(column.data), np.ma.getmaskarray(column).copy()
    if isinstance(column, list | tuple):
        return _from_sequence(column, name), None
    if is_from(column, "torch", "Tensor"):
        return from_tensor(column), None

    # Nulls come out first: with them in, integers would be rounded to floats.
    if is_from(column, "pandas.api.extensions", "ExtensionArray"):
        nulls = np.array(column.isna())
        return with_gaps(np.asarray(column[~nulls] if nulls.any() else column), nulls)
    if is_from(column, "polars", "Series"):
        gaps = column.is_null().to_numpy() if column.null_count() else None
        return with_gaps(_from_polars(column.drop_nulls()), gaps)
    if is_arrow(column):
        if not column.null_count:
            return _from_arrow(column), None
        return with_gaps(_from_arrow(column.drop_null()), np.asarray(column.is_null()))
    return np.asarray(column), None


def _from_polars(column: Any) -> Array:
    if column.dtype.is_decimal():
        floats = column.cast(sys.modules["polars"].Float64).to_numpy()
        if _keep_whole_numbers_apart(floats):
            return np.asarray(floats)
    is_too_wide = str(column.dtype).endswith("Int128")
    return np.array(column.to_list(), object) if is_too_wide else np.asarray(column.to_numpy())


def _from_arrow(column: Any) -> Array:
    if sys.modules["pyarrow"].types.is_decimal(column.type):
        floats = decimals_as_floats(column)
        if _keep_whole_numbers_apart(floats):
            return floats
    return np.asarray(column)


def _keep_whole_numbers_apart(floats: Array) -> bool:
    return not (np.abs(floats) >= EXACT_FLOAT_LIMIT).any()


def from_tensor(tensor: Any) -> Array:
    if tensor.dtype == sys.modules["torch"].bfloat16:  # NumPy has no such type.
        tensor = tensor.float()
    return np.asarray(tensor.numpy(force=True))


def with_gaps(present: Array, nulls: Flags | None) -> tuple[Array, Flags | None]:
    if nulls is None or not nulls.any():
        return present, None
    values = np.zeros((len(nulls), *present.shape[1:]), present.dtype)
    values[~nulls] = present
    return values, nulls


def _from_sequence(items: list[Any] | tuple[Any, ...], name: str) -> Array:
    if items and is_from(items[0], "pyarrow", "Scalar"):
        items = [from_scalar(each, name) for each in items]
    # NumPy would turn NaN among text into "nan", and round large integers among floats.
    as_they_are = str | bytes | type(np.ma.masked)
    if any(issubclass(kind, as_they_are) for kind in set(map(type, items))):
        return np.fromiter(items, object, len(items))
    if items and is_from(items[0], "torch", "Tensor"):
        items = [from_tensor(each) if is_from(each, "torch", "Tensor") else each for each in items]
    try:
        values = np.asarray(items)
    except ValueError:
        raise ValueError(f"{name} must be one column, but holds lists of unequal length") from None
    if values.dtype.kind == "f" and (np.abs(values) >= np.float64(EXACT_FLOAT_LIMIT)).any():
        return np.array(items, object)
    return values


def least(values: Array) -> Any:
    """As `min`, whose own set-up takes longer than looking at a thousand values."""
    return values[values.argmin()] if len(values) < 1000 else values.min()


def greatest(values: Array) -> Any:
    return values[values.argmax()] if len(values) < 1000 else values.max()


def is_text_or_objects(values: Array) -> bool:
    return values.dtype.kind in "OSTU"


def _missing(values: Array) -> Flags | None:
    kind = values.dtype.kind
    if kind == "f":
        # NaN spreads through min, which needs no array of flags for clean data.
        return np.isnan(values) if values.size and math.isnan(least(values)) else None
    if kind in "mM":
        return np.asarray(np.isnat(values))
    if not is_text_or_objects(values):
        return None
    return np.fromiter((is_missing(item, BLANK) for item in values.tolist()), bool, len(values))


def decoded(item: Any) -> Any:
    return item.decode(errors="surrogateescape") if isinstance(item, bytes) else item


def is_missing(item: Any, blanks: Collection[str]) -> bool:
    """Text is missing if it is among `blanks` once stripped and case-folded."""
    if isinstance(item, str | bytes):
        return tidy_text(decoded(item)).casefold() in blanks
    if item is None or item is np.ma.masked:
        return True
    unequal = item != item  # True for NaN and NaT; pandas' NA gives itself.
    return bool(unequal) if isinstance(unequal, bool | np.bool_) else unequal is item
