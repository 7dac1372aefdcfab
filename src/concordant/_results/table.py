"""Tabular results that need no data-frame library."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from .._extras import require
from .._input import show_time
from .._types import Array, Frame, Label
from .digits import decimals, readable
from .plain import Json, plain

_SHOWN_ROWS = 24
_ENDS = np.r_[:5, -5:0]
_ESTIMATED = ("estimate", "low", "high")


class Table(dict[str, Array]):
    """A dict of equally long columns that prints as a table.

    It works as `data=`, and pandas and polars build frames from it.
    """

    def to_dataframe(self) -> Frame:
        """The table as a pandas frame."""
        return require("pandas", "pandas", "pandas").DataFrame(dict(self))

    def to_dict(self) -> dict[str, Json]:
        """The columns as plain lists, ready for `json.dumps`. NaN becomes None."""
        return {name: plain(values) for name, values in self.items()}

    def __repr__(self) -> str:
        return self.to_text(_SHOWN_ROWS)

    def to_text(self, max_rows: float = math.inf) -> str:
        """The table as aligned text; past `max_rows`, only its first and last five rows."""
        if len(next(iter(self.values()), ())) <= max(max_rows, 10):
            rows = self.cells()
        else:
            ends = Table({name: each[_ENDS] for name, each in self.items()}).cells()
            rows = [*ends[:5], ("...",) * len(self), *ends[5:]]
        return "\n".join(aligned([list(map(str, self)), *rows], str.rjust))

    def cells(self) -> list[tuple[str, ...]]:
        """Each row's values as text, as they are printed."""
        digits = self._decimals()
        columns = (
            _texts(each, digits if name in _ESTIMATED else None) for name, each in self.items()
        )
        return list(zip(*columns, strict=True))

    def _decimals(self) -> list[int] | None:
        """For each row, those that tell its estimate from the ends of its interval."""
        if not all(name in self and self[name].dtype.kind == "f" for name in _ESTIMATED):
            return None
        rows = zip(*(self[name].tolist() for name in _ESTIMATED), strict=True)
        return [decimals(estimate, low, high, least=0) for estimate, low, high in rows]


def aligned(rows: Iterable[Sequence[str]], pad: Callable[[str, int], str] = str.ljust) -> list[str]:
    """Lines in which the rows' texts form columns."""
    columns = list(zip(*rows, strict=True))
    widths = [max(map(len, column)) for column in columns]
    lines = ("  ".join(map(pad, row, widths)) for row in zip(*columns, strict=True))
    return [line.rstrip() if pad is str.ljust else line for line in lines]


def table_of(columns: Mapping[str, Array]) -> Table:
    """The arrays are broadcast to one shape, and each is laid out in a row."""
    arrays = np.broadcast_arrays(*columns.values())
    return Table({name: each.flatten() for name, each in zip(columns, arrays, strict=True)})


def labelled(table: Table, **labels: Label) -> Table:
    """With a column in front for each label, the same in all rows."""
    size = len(table["estimate"])
    columns = {name: np.fromiter([each], object).repeat(size) for name, each in labels.items()}
    return Table(columns | table)


def stacked(tables: list[Table]) -> Table:
    """Tables one below another. A column that one lacks is NaN there, or for text blank."""

    def column(name: str) -> Array:
        is_text = next(each[name] for each in tables if name in each).dtype == object
        blank = np.array("", object) if is_text else np.array(np.nan)
        sizes = (len(next(iter(each.values()))) for each in tables)
        pairs = zip(tables, sizes, strict=True)
        return np.concatenate(
            [each[name] if name in each else np.full(size, blank) for each, size in pairs]
        )

    names = dict.fromkeys(name for each in tables for name in each)
    return Table({name: column(name) for name in names})


def _texts(values: Array, least_decimals: list[int] | None) -> list[str]:
    if values.dtype.kind == "m":
        return list(map(show_time, values))
    return [
        readable(float(value), digits) if isinstance(value, float | np.floating) else str(value)
        for value, digits in zip(values, least_decimals or [0] * len(values), strict=True)
    ]
