"""Predictions with a column for each of several times, and what their labels say of those."""

import contextlib
import datetime
import numbers
from collections.abc import Mapping, Sized
from typing import NamedTuple

import numpy as np

from .._types import Array, Column, Columns, Frame, Label
from .list_columns import spread_lists
from .matrices import given_labels, keyed, matrix_columns, named_columns
from .tables import column_names, listing
from .times import show_time, time_points, with_unit

_BLOCK_BYTES = 1 << 17
_MOST_NOTED = 24


class HorizonColumns(NamedTuple):
    columns: dict[str, Column]
    """Under the names that errors show."""
    notes: tuple[str, ...] = ()
    in_place: Array | None = None
    """A matrix that needs no reading. `columns` then has just its first, for its length."""


def horizon_columns(
    given: Columns, name: str, at: Array, for_models: str | None = None
) -> HorizonColumns:
    """One score for all the horizons, or a column for each. `for_models` is the function that takes
    several models, unless these are known to be one model's."""
    if type(given) is np.ndarray and given.ndim == 1 and given.dtype.names is None:
        return HorizonColumns({name: given})
    is_list = isinstance(given, list | tuple) and len(given) > 0
    has_rows = is_list and isinstance(given[0], str | Sized) and getattr(given[0], "ndim", 1) > 0
    if column_names(given) is None and not has_rows and getattr(given, "ndim", 1) < 2:
        return HorizonColumns({name: given})
    if type(given) is np.ndarray and given.shape[1:] == at.shape:
        given = _by_column(given)
    named = named_columns(given, name)
    columns = named or matrix_columns(given, name)
    labels = list(named or ())
    if for_models is not None:
        refuse_models(given, labels, name, at, for_models)
    if len(columns) == 1:
        if len(at) == 1:
            check_labels(labels, name, at, "at")
        return HorizonColumns({name: next(iter(columns.values()))})
    if len(columns) != len(at):
        first = next(iter(columns.values()))
        is_turned = not isinstance(first, str) and len(first) == len(at)
        advice = "transpose it, to be" if is_turned else "pass one score, or"
        raise ValueError(
            f"{name} has {len(columns):,} columns for {len(at):,} horizon(s): {advice} subjects by "
            "horizons"
        )
    if named is None:
        return HorizonColumns({f"{name}[:, {i}]": each for i, each in enumerate(columns.values())})
    return HorizonColumns(keyed(columns, name), check_labels(labels, name, at, "at"))


def are_models(given: Columns, name: str, data: Frame, *, has_grid: bool) -> bool:
    """Named columns are models, unless they are a frame or a dict of one model's curves."""
    named = named_columns(given, name)
    if named is None or not has_grid:
        return named is not None
    if isinstance(given, Mapping):
        return _as_times(list(named)) is None
    first = next(iter(named.values()))
    return spread_lists(first, name, data) is not first


def refuse_models(
    given: Columns, labels: list[Label], name: str, at: Array, for_models: str
) -> None:
    """A dict with names for keys is how several models are given."""
    if len(labels) < 2 or _as_times(labels) is not None:
        return
    if isinstance(given, Mapping) or len(labels) != len(at):
        by_time = ", or pass one model as subjects by times" if len(at) > 1 else ", or select one"
        raise ValueError(
            f"{name} looks like the models {listing(labels)}: use {for_models}{by_time}"
        )


def check_labels(labels: list[Label], name: str, times: Array, times_name: str) -> tuple[str, ...]:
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
