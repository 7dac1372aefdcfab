"""Arrow's types that NumPy has no like of."""

import graphlib
import sys
from itertools import pairwise
from typing import Any

import numpy as np

from .._types import Array
from .tables import is_from

_INTERVAL = np.dtype([("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")])
_EXACTLY_ROUNDED = 2.0**50


def is_arrow(column: object) -> bool:
    return is_from(column, "pyarrow", "Array", "ChunkedArray")


def in_plain_type(column: Any, name: str) -> Any:
    """Most of Arrow's kernels take no string_view, binary_view or interval."""
    arrow = sys.modules["pyarrow"]
    plain = {"string_view": arrow.large_string(), "binary_view": arrow.large_binary()}
    kind = column.type
    if kind == arrow.month_day_nano_interval():
        return _as_durations(column, name)
    if arrow.types.is_dictionary(kind) and str(kind.value_type) in plain:
        values = plain[str(kind.value_type)]
        return column.cast(arrow.dictionary(kind.index_type, values, kind.ordered))
    return column.cast(plain[str(kind)]) if str(kind) in plain else column


def _as_durations(column: Any, name: str) -> Any:
    """DuckDB gives a difference of timestamps as an interval, in whole microseconds."""
    arrow = sys.modules["pyarrow"]
    whole = column.combine_chunks() if is_from(column, "pyarrow", "ChunkedArray") else column
    if not len(whole):
        return arrow.array([], arrow.duration("us"))
    parts = np.frombuffer(whole.buffers()[1], _INTERVAL, len(whole), whole.offset * 16)
    nulls = np.asarray(whole.is_null())
    if parts["months"][~nulls].any():
        raise TypeError(
            f"{name} holds intervals with months, which have no fixed length: pass a number of "
            "months, or the difference of the two timestamps"
        )
    microseconds, finer = np.divmod(parts["nanoseconds"], 1000)
    rest = parts["nanoseconds"].astype("m8[ns]") if finer.any() else microseconds.astype("m8[us]")
    return arrow.array(parts["days"].astype("m8[D]") + rest, mask=nulls)


def from_scalar(value: Any, name: str) -> Any:
    """Anything else as it is."""
    if not is_from(value, "pyarrow", "Scalar"):
        return value
    return in_plain_type(sys.modules["pyarrow"].repeat(value, 1), name)[0].as_py()


def decimals_as_floats(column: Any) -> Array:
    """The nearest floats. Arrow's own cast can miss by one place, and then a typed 0.3 would differ
    from the column's."""
    arrow, scale = sys.modules["pyarrow"], column.type.scale
    floats = np.asarray(column.cast(arrow.float64()))
    if np.abs(floats).max(initial=0) * 10.0**scale < _EXACTLY_ROUNDED and scale <= 22:
        return np.round(floats, scale)
    return np.asarray(column.cast(arrow.string()).cast(arrow.float64()))


def one_dictionary(column: Any) -> Any:
    is_chunked = is_from(column, "pyarrow", "ChunkedArray")
    return column.unify_dictionaries().combine_chunks() if is_chunked else column


def declared_order(column: Any, name: str) -> list[Any]:
    """Of an ordered dictionary's labels. Each chunk may declare its own part of them."""
    chunks = column.chunks if is_from(column, "pyarrow", "ChunkedArray") else [column]
    sorter: graphlib.TopologicalSorter[Any] = graphlib.TopologicalSorter()
    for labels in {tuple(chunk.dictionary.to_pylist()) for chunk in chunks}:
        for label in labels:
            sorter.add(label)
        for lower, higher in pairwise(labels):
            sorter.add(higher, lower)
    unclear = ValueError(
        f"{name} is ordered, but its chunks' dictionaries do not give one order for all its "
        "labels: encode the whole column with one dictionary"
    )
    try:
        sorter.prepare()
    except graphlib.CycleError:
        raise unclear from None
    order: list[Any] = []
    while lowest := sorter.get_ready():
        if len(lowest) > 1:
            raise unclear
        order += lowest
        sorter.done(*lowest)
    return order
