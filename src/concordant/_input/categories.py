"""Columns as codes into their distinct values, found by their own library where it has a way."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from .. import _core
from .._types import Array, Codes, Column, Flags, Label
from .containers import (
    BLANK,
    decoded,
    either,
    is_missing,
    is_text_or_objects,
    unwrap,
    values_and_gaps,
)
from .libraries import LibraryCodes, library_of, number_objects
from .libraries.base import with_gaps
from .numbers import sortable
from .text import are_tidy_texts
from .threads import thread_count


class Coded(NamedTuple):
    levels: Array
    """The values that occur. Numbers and dates ascend; objects come in any order."""
    codes: Codes
    """For each row, its place in `levels`; 0 if it is missing."""
    missing: Flags | None
    is_tidy: bool = False
    """Whether its levels are known to be distinct texts in their one form."""


def read_coded(
    column: Column, name: str, workers: int | None, blanks: Collection[str] = BLANK
) -> Coded:
    """`column` is as `one_column` gives it."""
    if _core.is_clean(column):
        return _numbered(column, None, name, workers)
    if (found := library_of(column).codes(column)) is None:
        values, nulls = unwrap(column, name)
        if not is_text_or_objects(values):
            return _numbered(values, either(nulls, values_and_gaps(values, name)[1]), name, workers)
        found = _object_codes(values, nulls, name)

    keys, nulls, labels_at = found
    nulls = either(nulls, None)
    present = None if nulls is None else np.flatnonzero(~nulls)
    codes, examples = _number(keys if present is None else keys[present], name, workers)
    if present is not None:
        examples = present[examples]
    labels = labels_at(examples.astype(np.int64))
    if blanks == BLANK and are_tidy_texts(labels):
        return Coded(labels, *with_gaps(codes, nulls), True)
    coded = Coded(np.fromiter(map(decoded, labels), object, len(labels)), *with_gaps(codes, nulls))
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


def _object_codes(values: Array, nulls: Flags | None, name: str) -> LibraryCodes:
    try:
        keys = number_objects(values)
    except TypeError as error:
        # NumPy's masked constant cannot be hashed.
        masked = np.array([item is np.ma.masked for item in values], bool)
        if not masked.any():
            raise TypeError(f"{name} must hold one label for each row: {error}") from None
        return _object_codes(np.where(masked, np.array(None), values), nulls, name)
    return LibraryCodes(
        keys, either(nulls, keys < 0), lambda rows: values[rows].astype(object, copy=False)
    )


def read_score(column: Column, name: str) -> tuple[Array, Flags | None, list[Label] | None]:
    """A score's values and gaps. Ordered categories become their places in the declared order,
    and are returned too, unless they are numbers that already ascend."""
    if (categories := library_of(column).ordered_categories(column, name)) is not None:
        places, nulls, labels = categories
        numbers = [each for each in labels if isinstance(each, int | float)]
        if labels != sorted(numbers):
            return places, either(nulls, None), labels
    return *values_and_gaps(column, name), None
