"""Tables with named columns, from any library.

Libraries are looked up among those already imported: a value cannot come from any other.
"""

import difflib
import functools
import sys
from collections.abc import Collection
from typing import Any

import numpy as np

from .._types import Column


def is_from(value: object, library: str, *classes: str) -> bool:
    module = sys.modules.get(library)
    kind: Any = type(value)
    return module is not None and _is_subclass(kind, module, classes)


@functools.lru_cache(maxsize=1024)
def _is_subclass(kind: type, module: object, classes: tuple[str, ...]) -> bool:
    """Remembered, as every column of every call asks a dozen times."""
    return issubclass(kind, tuple(getattr(module, name) for name in classes))


def refuse_dask(value: object, name: str) -> None:
    """Each column of a lazy frame is computed anew, and its rows may come in another order."""
    if type(value).__module__.startswith(("dask.", "dask_expr.")):
        raise TypeError(
            f"{name} is a Dask collection, whose rows need not line up between reads: compute() "
            "the whole frame first, or use concordant.distributed"
        )


def column_names(table: Any) -> list[Any] | None:
    """None if this is not a table with named columns."""
    if is_from(table, "pandas", "DataFrame"):
        return list(table.columns.tolist())
    if is_from(table, "polars", "DataFrame"):
        return list(table.columns)
    if is_from(table, "pyarrow", "Table", "RecordBatch"):
        return list(table.schema.names)
    if isinstance(table, np.ndarray):
        return list(table.dtype.names) if table.dtype.names else None
    is_mapping = hasattr(table, "keys") and not is_from(table, "pandas", "Series")
    return list(table.keys()) if is_mapping else None


def names_in(data: Any) -> list[Any]:
    refuse_dask(data, "data")
    names = column_names(data)
    if names is None:
        raise TypeError(
            "data must be a pandas or polars frame, an Arrow table or stream, a DuckDB relation, "
            f"a structured array or a dict; got {type(data).__name__}"
        )
    return names


def look_up(column: Column, name: str, data: Any) -> Column:
    """The column of `data` that `column` names, or else `column` itself."""
    if data is not None:
        names = names_in(data)
        if isinstance(column, str | int):
            if column not in names:
                raise no_column_error(name, column, names)
            refuse_repeated(name, column, names)
            column = data[column]
    refuse_dask(column, name)
    return column


def refuse_repeated(name: str, column: Any, names: list[Any]) -> None:
    if (count := names.count(column)) > 1:
        raise ValueError(
            f"{name}: data has {count} columns called {column!r}, as a join can leave them: rename "
            "or drop all but one"
        )


def no_column_error(name: str, column: Any, names: Collection[Any]) -> ValueError:
    spellings = {str(each).casefold(): each for each in names}
    close = difflib.get_close_matches(str(column).casefold(), spellings, 1, cutoff=0.75)
    hint = f"did you mean {spellings[close[0]]!r}?" if close else f"it has {listing(names)}"
    return ValueError(f"{name}: data has no column {column!r}; {hint}")


def listing(values: Collection[Any], limit: int = 8) -> str:
    shown = ", ".join(repr(value) for value, _ in zip(values, range(limit), strict=False))
    return shown + (f", ... ({len(values):,} in all)" if len(values) > limit else "")
