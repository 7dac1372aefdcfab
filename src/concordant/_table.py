"""Tabular results that need no data-frame library."""

import math
from typing import Any

import numpy as np

from ._extras import require
from ._input import show_time
from ._results import plain
from ._types import Array

_SHOWN_ROWS = 24


class Table(dict[str, Array]):
    """A dict of equally long columns that prints as a table.

    It works as `data=`, and pandas and polars build frames from it.
    """

    def to_dataframe(self) -> Any:
        """The table as a pandas frame."""
        return require("pandas", "pandas", "pandas").DataFrame(dict(self))

    def to_dict(self) -> dict[str, Any]:
        """The columns as plain lists, ready for `json.dumps`. NaN becomes None."""
        return {name: plain(values) for name, values in self.items()}

    def __repr__(self) -> str:
        return self.to_text(_SHOWN_ROWS)

    def to_text(self, max_rows: float = math.inf) -> str:
        """The table as aligned text; past `max_rows`, only its first and last five rows."""
        columns = [[name, *_cells(values, max_rows)] for name, values in self.items()]
        padded = [[cell.rjust(max(map(len, cells))) for cell in cells] for cells in columns]
        return "\n".join("  ".join(line) for line in zip(*padded, strict=True))

    def cells(self) -> list[tuple[str, ...]]:
        """Each row's values as text, as they are printed."""
        return list(zip(*map(_cells, self.values()), strict=True))


def stacked(tables: list[Table]) -> Table:
    """Tables one below another. A column that one lacks is NaN there, or for text blank."""

    def column(name: str) -> Array:
        is_text = next(each[name] for each in tables if name in each).dtype == object
        blank = np.array("", object) if is_text else np.array(np.nan)
        sizes = (len(next(iter(each.values()))) for each in tables)
        pairs = zip(tables, sizes, strict=True)
        return np.concatenate([each.get(name, np.full(size, blank)) for each, size in pairs])

    names = dict.fromkeys(name for each in tables for name in each)
    return Table({name: column(name) for name in names})


def _cells(values: Array, max_rows: float = math.inf) -> list[str]:
    if len(values) > max(max_rows, 10):
        return [*_cells(values[:5]), "...", *_cells(values[-5:])]
    if values.dtype.kind == "m":
        return list(map(show_time, values))
    return [
        _number(value) if isinstance(value, float | np.floating) else str(value) for value in values
    ]


def _number(value: Any) -> str:
    return f"{value:,.0f}" if 9999.5 <= abs(value) < 1e15 else f"{value:.4g}"
