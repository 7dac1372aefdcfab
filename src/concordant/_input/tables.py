"""Tables with named columns, from any library."""

import difflib
from collections.abc import Collection, Sequence

from .._types import Array, Column, Frame, Label
from .libraries import Library, library_of


def column_names(table: Frame) -> list[Label] | None:
    """None if this is not a table with named columns."""
    return library_of(table).column_names(table)


def names_in(data: Frame) -> list[Label]:
    library = library_of(data)
    library.refuse_if_lazy("data")
    if (names := library.column_names(data)) is None:
        raise TypeError(
            "data must be a pandas or polars frame, an Arrow table or stream, a DuckDB relation, "
            f"a structured array or a dict; got {type(data).__name__}"
        )
    return names


def look_up(column: Column, name: str, data: Frame, names: list[Label] | None = None) -> Column:
    """The column of `data` that `column` names, or else `column` itself. `names` are the data's,
    if they are at hand."""
    if data is None or not isinstance(column, (str, int)):
        return column
    names = names or names_in(data)
    if names.count(column) != 1:
        refuse_repeated(name, column, names)
        raise no_column_error(name, column, names)
    return data[column]


def take_rows(data: Frame, rows: Array) -> Frame:
    """A copy of these rows, in the same form. Any other mapping of columns becomes a dict."""
    if type(library := library_of(data)) is Library and hasattr(data, "keys"):
        columns = {name: data[name] for name in names_in(data)}
        return {name: library_of(each).take_rows(each, rows) for name, each in columns.items()}
    return library.take_rows(data, rows)


def refuse_repeated(name: str, column: Label, names: Sequence[Label]) -> None:
    if (count := names.count(column)) > 1:
        raise ValueError(
            f"{name}: data has {count} columns called {column!r}, as a join can leave them: rename "
            "or drop all but one"
        )


def no_column_error(name: str, column: Label, names: Collection[Label]) -> ValueError:
    spellings = {str(each).casefold(): each for each in names}
    close = difflib.get_close_matches(str(column).casefold(), spellings, 1, cutoff=0.75)
    hint = f"did you mean {spellings[close[0]]!r}?" if close else f"it has {listing(names)}"
    return ValueError(f"{name}: data has no column {column!r}; {hint}")


def listing(values: Collection[object], limit: int = 8) -> str:
    shown = ", ".join(repr(value) for value, _ in zip(values, range(limit), strict=False))
    return shown + (f", ... ({len(values):,} in all)" if len(values) > limit else "")
