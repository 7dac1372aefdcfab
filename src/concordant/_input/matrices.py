"""Arguments that hold several columns: covariates, named models, a covariance."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from .._types import Column, Columns, Floats, Label
from .libraries import library_of
from .numbers import finite_numbers
from .tables import column_names, listing


def named_columns(given: Columns, name: str) -> dict[Label, Column] | None:
    """The columns of a table or dict, or a list of names as itself; None for anything else."""
    library = library_of(given)
    library.refuse_if_lazy(name)
    is_table = (names := column_names(given)) is not None
    if names is None:
        listed = [given] if isinstance(given, str) else library.as_names(given)
        if not (isinstance(listed, list | tuple) and all(isinstance(c, str) for c in listed)):
            return None
        names = list(listed)
    if not names:
        raise ValueError(f"{name} must have at least one column")
    if repeated := [each for each, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{name} has the column {listing(repeated)} more than once")
    return {each: given[each] if is_table else each for each in names}


def keyed(columns: Mapping[Label, Column], name: str) -> dict[str, Column]:
    """The columns under the names that errors show."""
    return {f"{name}[{label!r}]": column for label, column in columns.items()}


def model_columns(given: Columns, name: str) -> dict[Label, Column]:
    columns = named_columns(given, name)
    if columns is None:
        raise TypeError(f'{name} must name the models, as in {name}={{"old": a, "new": b}}')
    return columns


def matrix_columns(given: Columns, name: str) -> dict[Label, Column]:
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


def covariance_matrix(given: Columns, labels: list[Label], are_named: bool) -> Floats:
    """If both it and the covariates carry labels, it is put in the covariates' order."""
    library = library_of(given)
    library.refuse_if_lazy("covariance")
    values, size = np.atleast_2d(np.asarray(library.plain(given, "covariance"))), len(labels)
    if values.shape != (size, size):
        raise ValueError(
            f"covariance must be {size} by {size}, a row and a column for each covariate; got "
            f"shape {values.shape}"
        )
    matrix = finite_numbers(values.ravel(), "covariance").reshape(size, size)
    across = column_names(given)
    if across is not None and (set(across) == set(labels) or given_labels(across)):
        down = across if (index := library.row_labels(given)) is None else list(index)
        if set(down) != set(across):
            down = given_labels(down) or across
        are_comparable = set(across) == set(labels) or (are_named and given_labels(labels))
        wanted = labels if are_comparable else across
        matrix = matrix[np.ix_(_places(wanted, down), _places(wanted, across))]
    scale = np.sqrt(np.abs(np.diag(matrix)))
    scale[scale == 0] = 1
    correlation = matrix / np.outer(scale, scale)
    if not np.allclose(correlation, correlation.T, atol=1e-6) or (
        np.linalg.eigvalsh(correlation)[0] < -1e-6
    ):
        raise ValueError("covariance must be symmetric and positive semi-definite")
    return matrix


def given_labels(labels: list[Label] | None) -> list[Label] | None:
    """None for the labels that pandas and polars make up for a bare matrix, as text too."""
    numbers = list(range(len(labels or ())))
    as_text = ([f"{prefix}{number}" for number in numbers] for prefix in ("", "column_"))
    is_made_up = labels in (numbers, *as_text)
    return None if is_made_up else labels


def _places(wanted: list[Label], given: list[Label]) -> list[int]:
    if set(given) != set(wanted):
        strange = [label for label in given if label not in wanted] or given
        lacking = [label for label in wanted if label not in given]
        raise ValueError(
            f"covariance is labelled {listing(strange)} where the covariates have "
            f"{listing(lacking)}: rename them, or pass .to_numpy() to match by position"
        )
    return [given.index(label) for label in wanted]
