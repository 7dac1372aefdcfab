"""A prediction's columns: one for all horizons, one for each, or whole curves on a grid."""

import contextlib
import datetime
import numbers
from collections.abc import Iterator, Mapping, Sized
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._types import Array, Column, Columns, Floats, Frame, Label, Value
from .containers import either, one_column, to_numpy
from .libraries import library_of
from .matrices import given_labels, keyed, matrix_columns, named_columns
from .numbers import finite_numbers, refuse_rounding_to_one
from .probabilities import is_clean_matrix
from .tables import column_names, listing, look_up
from .times import on_one_axis, show_time, time_points, with_unit

_BLOCK_BYTES = 1 << 17
_MOST_NOTED = 24
_ROUNDING = 1e-5  # Generous enough for float32 sums.


class Selected(NamedTuple):
    columns: dict[str, Column]
    """Under the names that errors show."""
    notes: tuple[str, ...] = ()
    in_place: Array | None = None
    """A matrix that needs no reading. `columns` then has just its first, for its length."""


class PredictionColumns:
    """One model's prediction as the user gave it. `for_models` is the function that takes several
    models, unless this is known to be one."""

    def __init__(
        self, given: Columns, name: str, data: Frame, for_models: str | None = None
    ) -> None:
        self._given, self._name = _spread_lists(given, name, data), name
        self._data, self._for_models = data, for_models

    def at_horizons(self, at: Array, *, probabilities: bool = False) -> Selected:
        """One score for all the horizons, or a column for each."""
        if probabilities and is_clean_matrix(self._given, len(at)):
            return Selected({self._name: self._given[:, 0]}, in_place=self._given)
        found = Selected({self._name: self._given}) if self._is_one_column() else self._split(at)
        if probabilities and len(found.columns) != len(at):
            raise ValueError(
                f"{self._name} has one column for {len(at):,} horizons, but a probability holds at "
                "one horizon only: pass subjects by horizons"
            )
        return found

    def on_grid_at(self, grid: Value, at: Array, *, are_risks: bool) -> Selected:
        """From whole curves, the column that holds at each horizon."""
        name = self._name
        advice = f"pass such curves as {'survival' if are_risks else 'risk'}="
        steps, columns, notes = self._on_grid(grid)
        _refuse_wrong_way(columns, name, are_risks, advice)
        times, horizons = on_one_axis(steps, at, "at")
        if (outside := (horizons < times[0]) | (horizons > times[-1])).any():
            span = f"from {show_time(steps[0])} to {show_time(steps[-1])}"
            raise ValueError(
                f"at={show_time(at[outside][0])} lies outside grid, which runs {span}: predict at "
                "that time too, or choose another horizon"
            )
        chosen = times.searchsorted(horizons, "right") - 1
        if (between := times[chosen] != horizons).any():
            step, horizon = show_time(steps[chosen][between][0]), show_time(at[between][0])
            notes += (
                f"between the grid's times the earlier one holds, as {step} does at {horizon}",
            )
        names = [name] if len(at) == 1 else [f"{name} at horizon {k + 1}" for k in range(len(at))]
        return Selected(dict(zip(names, (columns[k] for k in chosen), strict=True)), notes)

    def survival_curves(self, grid: Value) -> "Curves":
        """Every column, checked to hold probabilities."""
        steps, columns, notes = self._on_grid(grid)
        are_plain = _is_plain_matrix(self._given)
        gaps = np.zeros(len(self._given)) if are_plain else _gaps_in_survival(columns)
        _refuse_wrong_way(
            columns, "survival", False, "pass survival probabilities, not 1 minus them"
        )
        gaps = library_of(columns[0]).labelled_like(gaps, columns[0])
        return Curves(columns, are_plain, steps, gaps, notes)

    def _is_one_column(self) -> bool:
        given = self._given
        is_list = isinstance(given, list | tuple) and len(given) > 0
        has_rows = (
            is_list and isinstance(given[0], str | Sized) and getattr(given[0], "ndim", 1) > 0
        )
        return column_names(given) is None and not has_rows and getattr(given, "ndim", 1) < 2

    def _split(self, at: Array) -> Selected:
        given, name = self._given, self._name
        if type(given) is np.ndarray and given.shape[1:] == at.shape:
            given = _by_column(given)
        named = named_columns(given, name)
        columns, labels = named or matrix_columns(given, name), list(named or ())
        if self._for_models is not None:
            self._refuse_models(labels, at)
        first = next(iter(columns.values()))
        if len(columns) == 1:
            if len(at) == 1:
                _check_labels(labels, name, at, "at")
            return Selected({name: first})
        if len(columns) != len(at):
            is_turned = not isinstance(first, str) and len(first) == len(at)
            advice = "transpose it, to be" if is_turned else "pass one score, or"
            raise ValueError(
                f"{name} has {len(columns):,} columns for {len(at):,} horizon(s): {advice} "
                "subjects by horizons"
            )
        if named is None:
            return Selected({f"{name}[:, {i}]": each for i, each in enumerate(columns.values())})
        return Selected(keyed(columns, name), _check_labels(labels, name, at, "at"))

    def _on_grid(self, grid: Value) -> tuple[Array, list[Column], tuple[str, ...]]:
        """The grid's times, a column for each, and notes on their labels."""
        given, name = self._given, self._name
        steps = np.atleast_1d(time_points(grid, "grid"))
        if steps.ndim != 1 or not (steps[1:] > steps[:-1]).all():
            raise ValueError("grid must be a list of times that increase")
        labels = list(named_columns(given, name) or ())
        if isinstance(given, Mapping):
            self._refuse_models(labels, steps)
        columns = [look_up(each, name, self._data) for each in matrix_columns(given, name).values()]
        if len(columns) != len(steps):
            raise ValueError(
                f"{name} must be subjects by times, but it has {len(columns):,} columns and grid "
                f"has {len(steps):,} times: transpose it if its rows are times"
            )
        return steps, columns, _check_labels(labels, name, steps, "grid")

    def _refuse_models(self, labels: list[Label], times: Array) -> None:
        """A dict with names for keys is how several models are given."""
        if len(labels) < 2 or _as_times(labels) is not None:
            return
        if isinstance(self._given, Mapping) or len(labels) != len(times):
            by_time = "pass one model as subjects by times" if len(times) > 1 else "select one"
            raise ValueError(
                f"{self._name} looks like the models {listing(labels)}: use "
                f"{self._for_models or 'one dict of models'}, or {by_time}"
            )


class Curves(NamedTuple):
    columns: list[Column]
    are_plain: bool
    """Whether the core can read them as they are."""
    grid: Array
    gaps: Column
    """One column with the matrix's length and row labels: NaN in a row that lacks a value."""
    notes: tuple[str, ...]


def are_models(given: Columns, name: str, data: Frame, *, has_grid: bool) -> bool:
    """Named columns are models, unless they are a frame or a dict of one model's curves."""
    named = named_columns(given, name)
    if named is None or not has_grid:
        return named is not None
    if isinstance(given, Mapping):
        return _as_times(list(named)) is None
    first = next(iter(named.values()))
    return _spread_lists(first, name, data) is not first


def _spread_lists(given: Columns, name: str, data: Frame) -> Columns:
    """A column with a list in each row, or its name, as a matrix of subjects by times. Anything
    else stays as it is. A missing list becomes a row of NaN."""
    column = look_up(given, name, data)
    if type(column) is np.ndarray and column.dtype.kind != "O":
        return column if column.ndim == 2 else given
    library = library_of(column)
    library.refuse_if_lazy(name)
    names = column_names(column)
    if isinstance(column, str | Mapping) or len(names or ()) > 1:
        return given
    values = one_column(column, name)
    if (lists := library_of(values).lists(values)) is None:
        return given

    is_present = lists.lengths >= 0
    width = lists.lengths.max()
    if (is_short := is_present & (lists.lengths < width)).any():
        short, full = is_short.argmax(), lists.lengths.argmax()
        raise ValueError(
            f"{name} has a list of {width:,} values at position {full}, but one of "
            f"{lists.lengths[short]:,} at position {short}: predict all subjects at the same times"
        )
    items, missing = to_numpy(lists.items, name)
    if missing is not None:
        items = np.where(missing, np.nan, items)
    matrix = present = items.reshape(np.count_nonzero(is_present), width)
    if not is_present.all():
        matrix = np.full((len(is_present), width), np.nan, np.result_type(present, np.float16))
        matrix[is_present] = present
    return library.labelled_like(matrix, column)


def _check_labels(labels: list[Label], name: str, times: Array, times_name: str) -> tuple[str, ...]:
    """Labels that are times must be the ones asked for. For others, it returns a note."""
    asked = times.tolist()
    is_reordered = labels != asked and set(labels) == set(asked)
    if not labels or (given_labels(labels) is None and not is_reordered):
        return ()
    labelled = _as_times(labels)
    if labelled is None:
        shown = [
            f"{label!r} at {show_time(time)}" for label, time in zip(labels, times, strict=True)
        ]
        if len(shown) > _MOST_NOTED:
            shown[3:-1] = ["..."]
        return (f"columns of {name}: {', '.join(shown)}",)
    is_alike = (labelled.dtype.kind == "m") == (times.dtype.kind == "m")
    if not (is_alike and np.allclose(with_unit(labelled)[0], with_unit(times)[0], 1e-6, 0)):
        advice = "put them in the same order" if is_reordered else "make them agree"
        raise ValueError(
            f"{name} has the columns {listing(labels)}, but {times_name} is {listing(asked)}: "
            f"{advice}, or pass .to_numpy() to match by position"
        )
    return ()


def _as_times(labels: list[Label]) -> Array | None:
    """None unless all are numbers or durations. Files keep numeric labels as text."""
    with contextlib.suppress(ValueError):
        values = [float(label) if isinstance(label, str) else label for label in labels]
        if all(isinstance(each, numbers.Real | datetime.timedelta) for each in values):
            return time_points(values, "labels")
    return None


def _by_column(matrix: Array) -> Array:
    """Read column by column, a row-major matrix would pass through the cache once for each."""
    if matrix.flags.f_contiguous:
        return matrix
    copy = np.empty(matrix.shape, matrix.dtype, order="F")
    rows = max(_BLOCK_BYTES // matrix[0].nbytes, 64)
    for start in range(0, len(matrix), rows):
        copy[start : start + rows] = matrix[start : start + rows]
    return copy


def _with_nan(column: Column, name: str) -> Floats:
    values, missing = to_numpy(column, name)
    present = values if missing is None else values[~missing]
    if present.dtype.kind != "f":
        present = finite_numbers(present, name)
    if missing is None:
        return present
    floats = np.full(len(values), np.nan)
    floats[~missing] = present
    return floats


def _refuse_wrong_way(columns: list[Column], name: str, are_risks: bool, if_reversed: str) -> None:
    def falling(some: list[Column]) -> Iterator[Floats]:
        return (-_with_nan(each, name) if are_risks else _with_nan(each, name) for each in some)

    def rises(before: Floats, after: Floats) -> bool:
        return bool((after > before + _ROUNDING).any())

    first, last = falling([columns[0], columns[-1]])
    with np.errstate(invalid="ignore"):
        if np.nansum(last - first, dtype=float) > _ROUNDING * len(first):
            raise ValueError(f"{name} {'falls' if are_risks else 'rises'} with time: {if_reversed}")
    if len(first) != len(columns) or not any(rises(*pair) for pair in pairwise(falling(columns))):
        return
    if not any(rises(each[:-1], each[1:]) for each in falling(columns)):
        raise ValueError(
            f"{name} changes with time down its columns, not along its rows: transpose it"
        )


def _is_plain_matrix(given: Columns) -> bool:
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


def _gaps_in_survival(columns: list[Column]) -> Floats:
    """NaN in each row that lacks a value, and otherwise 0."""
    lacking = None
    for number, column in enumerate(columns, 1):
        values, missing = to_numpy(column, "survival")
        refuse_rounding_to_one(column, values, "survival", may_be_constant=number < len(columns))
        present = finite_numbers(values if missing is None else values[~missing], "survival")
        if not _are_probabilities(present):
            raise ValueError("survival must hold probabilities between 0 and 1")
        lacking = either(lacking, missing)
    return np.zeros(len(values)) if lacking is None else np.where(lacking, np.nan, 0)
