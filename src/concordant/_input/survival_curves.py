"""A matrix of predicted survival curves, checked one column at a time."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from .._types import Array, Column, Columns, Floats, Frame, Value
from .containers import to_numpy
from .horizon_columns import check_labels, refuse_models
from .libraries import library_of
from .matrices import matrix_columns, named_columns
from .numbers import finite_numbers, refuse_rounding_to_one
from .tables import look_up
from .times import time_points

_ROUNDING = 1e-5  # Generous enough for float32 sums.


class Curves(NamedTuple):
    columns: list[Column]
    grid: Array
    gaps: Column
    """One column with the matrix's length and row labels: NaN in a row that lacks a value."""
    notes: tuple[str, ...]


def read_curves(given: Columns, grid: Value, data: Frame) -> Curves:
    steps = np.atleast_1d(time_points(grid, "grid"))
    if steps.ndim != 1 or not (steps[1:] > steps[:-1]).all():
        raise ValueError("grid must be a list of times that increase")
    labels = list(named_columns(given, "survival") or ())
    if isinstance(given, Mapping):
        refuse_models(given, labels, "survival", steps, "antolini for each in turn")
    columns = [look_up(c, "survival", data) for c in matrix_columns(given, "survival").values()]
    if len(columns) != len(steps):
        raise ValueError(
            f"survival must be subjects by times, but it has {len(columns):,} columns and grid "
            f"has {len(steps):,} times: transpose it if its rows are times"
        )

    checked = _checked(columns)
    first = last = next(checked)
    gaps = 0 * first
    rises_across, rises_down = False, _rises(first[:-1], first[1:])
    for values in checked:
        rises_across = rises_across or _rises(last, values)
        rises_down = rises_down or _rises(values[:-1], values[1:])
        gaps += 0 * values
        last = values
    if np.nansum(last - first) > _ROUNDING * len(first):
        raise ValueError("survival rises with time: pass survival probabilities, not 1 minus them")
    if len(first) == len(columns) and rises_across and not rises_down:
        raise ValueError("survival falls down its columns, not along its rows: transpose it")
    notes = check_labels(labels, "survival", steps, "grid")
    return Curves(columns, steps, library_of(columns[0]).labelled_like(gaps, columns[0]), notes)


def _rises(before: Floats, after: Floats) -> bool:
    return bool((after > before + _ROUNDING).any())


def _checked(columns: list[Column]) -> Iterator[Floats]:
    """Each column as probabilities, NaN where it is missing."""
    for index, column in enumerate(columns, 1):
        values, missing = to_numpy(column, "survival")
        refuse_rounding_to_one(column, values, "survival", may_be_constant=index < len(columns))
        present = slice(None) if missing is None else ~missing
        floats = np.full(len(values), np.nan)
        floats[present] = finite_numbers(values[present], "survival")
        if (np.abs(floats - 0.5) > 0.5 + _ROUNDING).any():
            raise ValueError("survival must hold probabilities between 0 and 1")
        yield floats
