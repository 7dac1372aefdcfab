"""Predictions that are stored as one column, with a list of numbers in each row."""

from collections.abc import Mapping

import numpy as np

from .._types import Columns, Frame
from .containers import one_column, to_numpy
from .libraries import library_of
from .tables import column_names, look_up


def spread_lists(given: Columns, name: str, data: Frame) -> Columns:
    """Such a column, or its name, as a matrix of subjects by times. Anything else stays as it is.
    A missing list becomes a row of NaN."""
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
