"""Turns any library's column into a NumPy array and a mask of missing values."""

import math
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

import numpy as np

from .._core import MAX_ROWS
from .._types import Array, Column, Flags, Value
from .libraries import Library, library_of
from .libraries.base import keep_whole_numbers_apart
from .tables import listing
from .text import tidy_text

BLANK = frozenset([""])


def check_row_limit(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise ValueError(f"{name} has {rows:,} rows; one call takes at most {MAX_ROWS:,}")


def one_column(column: Column, name: str) -> Column:
    """Takes off what wraps a library's own array: a frame of one column, a pandas series."""
    is_array = type(column) is np.ndarray and column.ndim == 1
    if is_array and column.dtype.names is None and len(column) <= MAX_ROWS:
        return column
    library = library_of(column)
    library.refuse_if_lazy(name)
    if (names := library.column_names(column)) is not None and not isinstance(column, Mapping):
        if len(names) != 1:
            raise ValueError(f"{name} must be one column, but has {listing(names)}: select one")
        column = column[names[0]]
        library = library_of(column)
    column = library.unwrapped(column, name)
    if hasattr(column, "__len__") and getattr(column, "ndim", 1) > 0:
        check_row_limit(len(column), name)
    if type(column) is not np.ndarray and (inner := library_of(column)) is not library:
        return inner.unwrapped(column, name)
    return column


def to_numpy(column: Column, name: str) -> tuple[Array, Flags | None]:
    """The values, arbitrary where they are missing, and the mask of those places if any."""
    return values_and_gaps(one_column(column, name), name)


def one_or_several(given: Value, name: str) -> tuple[Array, Flags | None]:
    """As `to_numpy`, for an argument that may also be a single value."""
    return to_numpy(given if library_of(given).shape(given) else [given], name)


def values_and_gaps(column: Column, name: str) -> tuple[Array, Flags | None]:
    """As `to_numpy`, for what `one_column` has returned."""
    values, nulls = unwrap(column, name)
    if values.dtype.kind == "O" and set(map(type, values)) == {Decimal}:
        floats = np.fromiter(map(float, values), float, len(values))
        values = floats if keep_whole_numbers_apart(floats) else values
    return values, either(nulls, _missing(values))


def either(first: Flags | None, second: Flags | None) -> Flags | None:
    """The union of two masks; None if it is empty."""
    if first is not None and second is not None:
        first = first | second
    mask = second if first is None else first
    return mask if mask is not None and mask.any() else None


def unwrap(column: Column, name: str) -> tuple[Array, Flags | None]:
    """One dimension of values, and the places that the library itself marks as null."""
    if isinstance(column, list | tuple):
        values, nulls = _from_sequence(column, name), None
    else:
        values, nulls = library_of(column).values(column)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim == 0:
        raise TypeError(f"{name} must hold one value for each row; got {type(column).__name__}")
    if values.ndim != 1:
        raise ValueError(f"{name} must be one column, but has shape {values.shape}: select one")
    return values, None if nulls is None else nulls.ravel()


def _from_sequence(items: Sequence[Value], name: str) -> Array:
    if items and type(library := library_of(items[0])) is not Library:
        items = [library.plain(each, name) for each in items]
    # NumPy would turn NaN among text into "nan", and round large integers among floats.
    as_they_are = str | bytes | type(np.ma.masked)
    if any(issubclass(kind, as_they_are) for kind in set(map(type, items))):
        return np.fromiter(items, object, len(items))
    try:
        values = np.asarray(items)
    except ValueError:
        raise ValueError(f"{name} must be one column, but holds lists of unequal length") from None
    if values.dtype.kind == "f" and not keep_whole_numbers_apart(values):
        return np.array(items, object)
    return values


def is_text_or_objects(values: Array) -> bool:
    return values.dtype.kind in "OSTU"


def _missing(values: Array) -> Flags | None:
    kind = values.dtype.kind
    if kind == "f":
        # NaN spreads through min, which needs no array of flags for clean data.
        return np.isnan(values) if values.size and math.isnan(np.minimum.reduce(values)) else None
    if kind in "mM":
        return np.asarray(np.isnat(values))
    if not is_text_or_objects(values):
        return None
    return np.fromiter((is_missing(item, BLANK) for item in values.tolist()), bool, len(values))


def decoded(item: Value) -> Value:
    return item.decode(errors="surrogateescape") if isinstance(item, bytes) else item


def is_missing(item: Value, blanks: Collection[str]) -> bool:
    """Text is missing if it is among `blanks` once stripped and case-folded."""
    if isinstance(item, str | bytes):
        return tidy_text(decoded(item)).casefold() in blanks
    if item is None or item is np.ma.masked:
        return True
    unequal = item != item  # True for NaN and NaT; pandas' NA gives itself.
    return bool(unequal) if isinstance(unequal, bool | np.bool_) else unequal is item
