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


def stacked(tables: list[Table]) -> Table:
    """Tables with the same columns, one below another."""
    names = tables[0] if tables else ()
    return Table({name: np.concatenate([each[name] for each in tables]) for name in names})


def _cells(values: Array, max_rows: float = math.inf) -> list[str]:
    if len(values) > max(max_rows, 10):
        return [*_cells(values[:5]), "...", *_cells(values[-5:])]
    if values.dtype.kind == "m":
        return list(map(show_time, values))
    return [
        f"{value:.4g}" if isinstance(value, float | np.floating) else str(value) for value in values
    ]
