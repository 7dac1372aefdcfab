"""Columns as codes into their distinct values, found by their own library where it has a way."""

import sys
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._types import Array, Codes, Column, Flags
from .arrow import declared_order, is_arrow, one_dictionary
from .containers import (
    BLANK,
    decoded,
    either,
    is_missing,
    is_text_or_objects,
    one_column,
    unwrap,
    values_and_gaps,
    with_gaps,
)
from .numbers import sortable
from .tables import is_from
from .threads import thread_count


class Coded(NamedTuple):
    levels: Array
    """The values that occur. Numbers and dates ascend; objects come in any order."""
    codes: Codes
    """For each row, its place in `levels`; 0 if it is missing."""
    missing: Flags | None


def read_coded(
    column: Column, name: str, workers: int | None, blanks: Collection[str] = BLANK
) -> Coded:
    column = one_column(column, name)
    if _core.is_clean(column):
        return _numbered(column, None, name, workers)
    if (found := _library_codes(column, name)) is None:
        values, nulls = unwrap(column, name)
        if not is_text_or_objects(values):
            return _numbered(values, either(nulls, values_and_gaps(values, name)[1]), name, workers)
        found = _object_codes(values, nulls, name)

    keys, nulls, labels_at = found
    present = None if nulls is None else np.flatnonzero(~nulls)
    codes, examples = _number(keys if present is None else keys[present], name, workers)
    if present is not None:
        examples = present[examples]
    labels = list(map(decoded, labels_at(examples.astype(np.int64))))
    coded = Coded(np.fromiter(labels, object, len(labels)), *with_gaps(codes, nulls))
    return _without_missing_levels(coded, blanks)


def _number(keys: Array, name: str, workers: int | None) -> tuple[Codes, Array]:
    """Each row's code, and for each code a row that has it."""
    threads = thread_count(workers, len(keys))
    return _core.number_labels(sortable(keys, name), threads)


def _numbered(values: Array, missing: Flags | None, name: str, workers: int | None) -> Coded:
    present = values if missing is None else values[~missing]
    keys = present.astype(np.int64) if present.dtype.kind == "M" else present
    codes, examples = _number(keys, name, workers)
    return Coded(present[examples], *with_gaps(codes, missing))


def _without_missing_levels(coded: Coded, blanks: Collection[str]) -> Coded:
    absent = np.array([is_missing(level, blanks) for level in coded.levels], bool)
    if not absent.any():
        return coded
    new_codes = np.where(absent, 0, np.cumsum(~absent) - 1).astype(np.uint32)
    missing = either(coded.missing, absent[coded.codes])
    return Coded(coded.levels[~absent], new_codes[coded.codes], missing)


# An integer for each row that is equal where the labels are; the rows that are null; and a function
# from row numbers to their labels.
_LibraryCodes = tuple[Array, Flags | None, Any]


def _library_codes(column: Column, name: str) -> _LibraryCodes | None:
    """None for columns that NumPy holds without loss."""
    if is_from(column, "polars", "Series"):
        return _polars_codes(column)
    if is_arrow(column):
        return _arrow_codes(column)
    is_extension = is_from(column, "pandas.api.extensions", "ExtensionArray")
    if is_extension and column.dtype.kind not in "biuf":
        return _pandas_codes(column, name)
    return None


def _pandas_codes(column: Any, name: str) -> _LibraryCodes:
    if is_from(column, "pandas", "Categorical"):
        keys = column.codes
    elif is_from(column, "pandas.arrays", "PeriodArray", "DatetimeArray"):
        return column.asi8, either(column.isna(), None), lambda rows: list(column[rows])
    else:
        keys = column.factorize()[0]
    return keys, either(keys < 0, None), lambda rows: column[rows].tolist()


def _polars_codes(column: Any) -> _LibraryCodes | None:
    polars = sys.modules["polars"]
    has_zone = getattr(column.dtype, "time_zone", None) is not None
    if column.dtype == polars.String:
        keys = column.cast(polars.Categorical)
    elif column.dtype.is_decimal():
        keys = column.rank("dense")
    elif column.dtype in (polars.Categorical, polars.Enum) or has_zone:
        keys = column
    else:
        return None
    nulls = column.is_null().to_numpy() if column.null_count() else None
    physical = keys.to_physical().fill_null(0).to_numpy()
    return physical, nulls, lambda rows: column.gather(rows).to_list()


def _arrow_codes(column: Any) -> _LibraryCodes | None:
    types, kind = sys.modules["pyarrow"].types, column.type
    is_text = str(kind).endswith(("string", "binary"))
    if not (
        is_text or types.is_dictionary(kind) or types.is_decimal(kind) or getattr(kind, "tz", None)
    ):
        return None
    encoded = one_dictionary(column.dictionary_encode())
    nulls = np.asarray(encoded.indices.is_null()) if encoded.indices.null_count else None
    keys = np.asarray(encoded.indices.fill_null(0))
    return keys, nulls, lambda rows: encoded.dictionary.take(keys[rows]).to_pylist()


def _object_codes(values: Array, nulls: Flags | None, name: str) -> _LibraryCodes:
    try:
        if values.dtype.kind == "O" and "pandas" in sys.modules:
            keys = sys.modules["pandas"].factorize(values)[0]
            return keys, either(nulls, keys < 0), lambda rows: values[rows].tolist()
        items = values.tolist()
        code_of = {item: code for code, item in enumerate(dict.fromkeys(items))}
    except TypeError as error:
        # NumPy's masked constant cannot be hashed.
        masked = np.array([item is np.ma.masked for item in values], bool)
        if not masked.any():
            raise TypeError(f"{name} must hold one label for each row: {error}") from None
        return _object_codes(np.where(masked, np.array(None), values), nulls, name)
    keys = np.fromiter(map(code_of.__getitem__, items), np.int64, len(items))
    return keys, either(nulls, None), lambda rows: values[rows].tolist()


def read_score(column: Column, name: str) -> tuple[Array, Flags | None, list[Any] | None]:
    """A score's values and gaps. Ordered categories become their places in the declared order,
    and are returned too, unless they are numbers that already ascend."""
    if type(column) is np.ndarray:
        return *values_and_gaps(column, name), None
    if is_from(column, "pandas", "Categorical") and column.ordered:
        categories, places = column.categories.tolist(), column.codes
        nulls = places < 0
    elif is_from(column, "polars", "Series") and column.dtype == sys.modules["polars"].Enum:
        categories, places = column.dtype.categories.to_list(), column.to_physical()
        places, nulls = unwrap(places, name)
    elif is_arrow(column) and getattr(column.type, "ordered", False):
        categories, encoded = declared_order(column, name), one_dictionary(column)
        place_of = {label: place for place, label in enumerate(categories)}
        codes, nulls = unwrap(encoded.indices, name)
        places = np.array([place_of[label] for label in encoded.dictionary.to_pylist()] or [0])[
            codes
        ]
    else:
        return *values_and_gaps(column, name), None

    are_numbers = all(isinstance(each, int | float) for each in categories)
    if are_numbers and categories == sorted(categories):
        return *values_and_gaps(column, name), None
    return places, either(nulls, None), categories
