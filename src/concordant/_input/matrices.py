"""Arguments that hold several columns: covariates, named models, a covariance."""

from collections import Counter
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

from .._types import Array, Column, Floats
from .containers import from_tensor
from .numbers import finite_numbers
from .tables import column_names, is_from, listing, refuse_dask

_BLOCK_BYTES = 1 << 17


def named_columns(given: Any, name: str) -> dict[Any, Column] | None:
    """The columns of a table or dict, or a list of names as itself; None for anything else."""
    refuse_dask(given, name)
    is_table = (names := column_names(given)) is not None
    if names is None:
        listed = [given] if isinstance(given, str) else given
        if is_from(given, "pandas", "Index"):
            listed = list(given)
        if not (isinstance(listed, list | tuple) and all(isinstance(c, str) for c in listed)):
            return None
        names = list(listed)
    if not names:
        raise ValueError(f"{name} must have at least one column")
    if repeated := [each for each, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{name} has the column {listing(repeated)} more than once")
    return {each: given[each] if is_table else each for each in names}


def keyed(columns: Mapping[Any, Column], name: str) -> dict[str, Column]:
    """The columns under the names that errors show."""
    return {f"{name}[{label!r}]": column for label, column in columns.items()}


def model_columns(given: Any, name: str) -> dict[Any, Column]:
    columns = named_columns(given, name)
    if columns is None:
        raise TypeError(f'{name} must name the models, as in {name}={{"old": a, "new": b}}')
    return columns


def matrix_columns(given: Any, name: str) -> dict[Any, Column]:
    """Columns without names are called x0, x1 and so on."""
    if (columns := named_columns(given, name)) is not None:
        return columns
    matrix = np.array(given, object) if isinstance(given, list | tuple) else given
    shape = np.shape(matrix)
    if len(shape) == 1:
        return {getattr(given, "name", None) or "x0": given}
    if len(shape) != 2 or shape[1] == 0:
        raise ValueError(f"{name} must be rows by columns; got shape {shape}")
    return {f"x{index}": matrix[:, index] for index in range(shape[1])}


def horizon_columns(given: Any, name: str, at: Array) -> dict[str, Column]:
    """One score for all the horizons, or a column for each, under the names that errors show."""
    names = column_names(given)
    is_list = isinstance(given, list | tuple) and len(given) > 0
    has_rows = is_list and isinstance(given[0], str | Sized) and getattr(given[0], "ndim", 1) > 0
    if names is None and not has_rows and getattr(given, "ndim", 1) < 2:
        return {name: given}
    if type(given) is np.ndarray and given.shape[1:] == at.shape and names is None:
        given = _by_column(given)
    columns = matrix_columns(given, name)
    if len(columns) == 1:
        return {name: next(iter(columns.values()))}
    if len(columns) != len(at):
        raise ValueError(
            f"{name} has {len(columns):,} columns for {len(at):,} horizon(s): pass one score, or "
            "subjects by horizons"
        )
    asked = at.tolist()
    if names is not None and names != asked and set(names) == set(asked):
        raise ValueError(
            f"{name} has the columns {listing(names)}, but the horizons are {listing(asked)}: put "
            "them in the same order"
        )
    if names is None and not (is_list and isinstance(given[0], str)):
        return {f"{name}[:, {index}]": column for index, column in enumerate(columns.values())}
    return keyed(columns, name)


def _by_column(matrix: Array) -> Array:
    """Read column by column, a row-major matrix would pass through the cache once for each."""
    if matrix.flags.f_contiguous:
        return matrix
    copy = np.empty(matrix.shape, matrix.dtype, order="F")
    rows = max(_BLOCK_BYTES // matrix[0].nbytes, 64)
    for start in range(0, len(matrix), rows):
        copy[start : start + rows] = matrix[start : start + rows]
    return copy


def covariance_matrix(given: Any, labels: list[Any], are_named: bool) -> Floats:
    """If both it and the covariates carry labels, it is put in the covariates' order."""
    refuse_dask(given, "covariance")
    values = from_tensor(given) if is_from(given, "torch", "Tensor") else np.asarray(given)
    values, size = np.atleast_2d(values), len(labels)
    if values.shape != (size, size):
        raise ValueError(
            f"covariance must be {size} by {size}, a row and a column for each covariate; got "
            f"shape {values.shape}"
        )
    matrix = finite_numbers(values.ravel(), "covariance").reshape(size, size)
    own = column_names(given)
    if own is not None and (set(own) == set(labels) or _given_labels(own)):
        down = list(given.index) if is_from(given, "pandas", "DataFrame") else own
        if set(down) != set(own):
            down = _given_labels(down) or own
        are_comparable = set(own) == set(labels) or (are_named and _given_labels(labels))
        wanted = labels if are_comparable else own
        matrix = matrix[np.ix_(_places(wanted, down), _places(wanted, own))]
    scale = np.sqrt(np.abs(np.diag(matrix)))
    scale[scale == 0] = 1
    correlation = matrix / np.outer(scale, scale)
    if not np.allclose(correlation, correlation.T, atol=1e-6) or (
        np.linalg.eigvalsh(correlation)[0] < -1e-6
    ):
        raise ValueError("covariance must be symmetric and positive semi-definite")
    return matrix


def _given_labels(labels: list[Any] | None) -> list[Any] | None:
    """None for the labels that pandas and polars make up for a bare matrix."""
    numbers = list(range(len(labels or ())))
    is_made_up = labels in (numbers, [f"column_{number}" for number in numbers])
    return None if is_made_up else labels


def _places(wanted: list[Any], own: list[Any]) -> list[int]:
    if set(own) != set(wanted):
        strange = [label for label in own if label not in wanted] or own
        lacking = [label for label in wanted if label not in own]
        raise ValueError(
            f"covariance is labelled {listing(strange)} where the covariates have "
            f"{listing(lacking)}: rename them, or pass .to_numpy() to match by position"
        )
    return [own.index(label) for label in wanted]
