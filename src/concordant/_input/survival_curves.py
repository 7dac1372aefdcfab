"""A matrix of predicted survival curves, checked one column at a time."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._types import Array, Column, Columns, Floats, Frame, Value
from .call import Call
from .containers import to_numpy
from .horizon_columns import HorizonColumns, check_labels, refuse_models
from .libraries import library_of
from .list_columns import spread_lists
from .matrices import matrix_columns, named_columns
from .numbers import finite_numbers, refuse_rounding_to_one
from .tables import look_up
from .times import on_one_axis, show_time, time_points

_ROUNDING = 1e-5  # Generous enough for float32 sums.


class Curves(NamedTuple):
    columns: list[Column]
    are_plain: bool
    """Whether the core can read them as they are."""
    grid: Array
    gaps: Column
    """One column with the matrix's length and row labels: NaN in a row that lacks a value."""
    notes: tuple[str, ...]


def _columns_on_grid(
    given: Columns, name: str, grid: Value, data: Frame, for_models: str
) -> tuple[Array, list[Column], tuple[str, ...]]:
    """The grid's times, a column for each, and notes on their labels."""
    steps = np.atleast_1d(time_points(grid, "grid"))
    if steps.ndim != 1 or not (steps[1:] > steps[:-1]).all():
        raise ValueError("grid must be a list of times that increase")
    labels = list(named_columns(given, name) or ())
    if isinstance(given, Mapping):
        refuse_models(given, labels, name, steps, for_models)
    columns = [look_up(c, name, data) for c in matrix_columns(given, name).values()]
    if len(columns) != len(steps):
        raise ValueError(
            f"{name} must be subjects by times, but it has {len(columns):,} columns and grid "
            f"has {len(steps):,} times: transpose it if its rows are times"
        )
    return steps, columns, check_labels(labels, name, steps, "grid")


def curves_at(
    given: Columns, name: str, at: Array, call: Call, for_models: str | None
) -> HorizonColumns:
    """From whole curves, the column that holds at each horizon."""
    steps, columns, notes = _columns_on_grid(
        given, name, call.options["grid"], call.options["data"], for_models or "one dict of models"
    )
    _refuse_wrong_way(columns, name, are_risks=call.survival is None)
    times, horizons = on_one_axis(steps, at, "at")
    if (outside := (horizons < times[0]) | (horizons > times[-1])).any():
        span = f"from {show_time(steps[0])} to {show_time(steps[-1])}"
        raise ValueError(
            f"at={show_time(at[outside][0])} lies outside grid, which runs {span}: predict at that "
            "time too, or choose another horizon"
        )
    chosen = times.searchsorted(horizons, "right") - 1
    if (between := times[chosen] != horizons).any():
        step, horizon = show_time(steps[chosen][between][0]), show_time(at[between][0])
        notes += (f"between the grid's times the earlier one holds, as {step} does at {horizon}",)
    names = [name] if len(at) == 1 else [f"{name} at horizon {k + 1}" for k in range(len(at))]
    return HorizonColumns(dict(zip(names, (columns[k] for k in chosen), strict=True)), notes)


def _refuse_wrong_way(columns: list[Column], name: str, are_risks: bool) -> None:
    def as_survival(column: Column) -> Floats:
        values, missing = to_numpy(column, name)
        floats = np.full(len(values), np.nan)
        present = slice(None) if missing is None else ~missing
        floats[present] = values[present]
        return -floats if are_risks else floats

    first, last = as_survival(columns[0]), as_survival(columns[-1])
    with np.errstate(invalid="ignore"):
        if np.nansum(last - first) > _ROUNDING * len(first):
            moves, other = ("falls", "survival") if are_risks else ("rises", "risk")
            raise ValueError(f"{name} {moves} with time: pass such curves as {other}=")
    if len(first) == len(columns) and _seems_transposed(lambda: map(as_survival, columns)):
        raise ValueError(
            f"{name} changes with time down its columns, not along its rows: transpose it"
        )


def read_curves(given: Columns, grid: Value, data: Frame) -> Curves:
    given = spread_lists(given, "survival", data)
    steps, columns, notes = _columns_on_grid(
        given, "survival", grid, data, "antolini for each in turn"
    )
    is_plain = _is_plain(given)
    if is_plain:
        first, last, gaps = columns[0], columns[-1], np.zeros(len(given))
    else:
        first, last, gaps = _ends_and_gaps(columns)
    if np.nansum(last - first, dtype=float) > _ROUNDING * len(first):
        raise ValueError("survival rises with time: pass survival probabilities, not 1 minus them")
    if len(first) == len(columns) and _seems_transposed(lambda: _checked(columns)):
        raise ValueError("survival falls down its columns, not along its rows: transpose it")
    gaps = library_of(columns[0]).labelled_like(gaps, columns[0])
    return Curves(columns, is_plain, steps, gaps, notes)


def _is_plain(given: Columns) -> bool:
    """An array of nothing but probabilities is checked whole, as its columns may be strided."""
    return (
        type(given) is np.ndarray
        and given.dtype in (np.float32, np.float64)
        and given.flags.aligned
        and (given.flags.c_contiguous or given.flags.f_contiguous)
        and _are_probabilities(given)
    )


def _are_probabilities(values: Array) -> bool:
    """False if one is NaN."""
    return bool(values.min(initial=0) >= -_ROUNDING and values.max(initial=0) <= 1 + _ROUNDING)


def _ends_and_gaps(columns: list[Column]) -> tuple[Floats, Floats, Floats]:
    checked = _checked(columns)
    first = last = next(checked)
    gaps = 0 * first
    for last in checked:
        gaps[np.isnan(last)] = np.nan
    return first, last, gaps


def _seems_transposed(columns: Callable[[], Iterator[Floats]]) -> bool:
    rises_across = any(_rises(*pair) for pair in pairwise(columns()))
    return rises_across and not any(_rises(each[:-1], each[1:]) for each in columns())


def _rises(before: Floats, after: Floats) -> bool:
    return bool((after > before + _ROUNDING).any())


def _checked(columns: list[Column]) -> Iterator[Floats]:
    """Each column as probabilities, NaN where it is missing."""
    for index, column in enumerate(columns, 1):
        values, missing = to_numpy(column, "survival")
        refuse_rounding_to_one(column, values, "survival", may_be_constant=index < len(columns))
        present = finite_numbers(values if missing is None else values[~missing], "survival")
        if not _are_probabilities(present):
            raise ValueError("survival must hold probabilities between 0 and 1")
        floats = present
        if missing is not None:
            floats = np.full(len(values), np.nan)
            floats[~missing] = present
        yield floats
