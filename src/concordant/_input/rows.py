"""Lines columns up as rows and deals with missing values."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._types import Array, Column, Flags, Floats
from .call import Call
from .categories import read_score
from .containers import to_numpy
from .numbers import finite_numbers, refuse_rounding_to_one, refuse_text, warn_of_overflow
from .options import choice
from .row_labels import check_row_labels
from .sources import COLLECT
from .tables import column_names, is_from, listing, look_up


@dataclass(frozen=True)
class Rows:
    """Columns of one length, with no missing value."""

    columns: dict[str, Array]
    n: int
    kept: Flags | None
    """Which of the user's rows these are; None if all."""
    indexes: dict[str, Any]
    """The row labels of those columns that have them."""
    categories: dict[str, list[Any]] = field(default_factory=dict)
    """For scores that are ordered categories, what their values 0, 1, 2, ... stand for."""

    @property
    def n_dropped(self) -> int:
        return 0 if self.kept is None else len(self.kept) - self.n

    def without_columns(self) -> "Rows":
        return Rows({}, self.n, self.kept, self.indexes)

    def finite(self, name: str) -> Floats:
        return finite_numbers(self.columns[name], name, self.kept)

    def with_scores(self, given: Mapping[str, Column], call: Call) -> "Rows":
        """Other columns for the same rows. They may be missing only where a row was dropped."""
        if call.reads_source:
            raise TypeError(
                "data is a query or a stream, whose rows need not come in the order of the "
                f"prepared outcome's: {COLLECT}, and pass that to both"
            )
        reader = RowReader(call)
        for name, column in given.items():
            reader.add_score(name, column)
        check_row_labels(self.indexes | reader.indexes)
        lengths = {name: len(values) for name, values in reader.values.items()}
        check_lengths({"the outcome": self.n + self.n_dropped} | lengths)
        for name, missing in reader.missing.items():
            unexcused = missing if self.kept is None else missing & self.kept
            if unexcused.any():
                raise ValueError(f"{name} is missing in {describe_rows(unexcused)}: fill the gaps")
        columns = {name: self.keep(values) for name, values in reader.values.items()}
        return Rows(columns, self.n, self.kept, self.indexes, reader.categories)

    def keep(self, values: Array) -> Array:
        """From values laid out like the user's rows, those of the kept rows."""
        return values if self.kept is None else values[self.kept]

    def restore(self, values: Array, fill: float) -> Floats:
        """Values for the kept rows, along the last axis, laid out like the user's rows."""
        if self.kept is None:
            return values
        restored = np.full((*values.shape[:-1], len(self.kept)), fill, float)
        restored[..., self.kept] = values
        return restored


class RowReader:
    """Collects columns, under the names that errors show, until `rows` lines them up."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self.values: dict[str, Array] = {}
        self.missing: dict[str, Flags] = {}
        self.indexes: dict[str, Any] = {}
        self.categories: dict[str, list[Any]] = {}

    def find(self, name: str, given: Column) -> Column:
        column = look_up(given, name, self._call["data"])
        if isinstance(column, str) and self._call.takes("data"):
            raise TypeError(f"{name}={column!r} looks like a column name: pass the table as data=")
        if is_from(column, "pandas", "Series", "DataFrame"):
            self.indexes[name] = column.index
        return column

    def add(self, name: str, values: Array, missing: Flags | None) -> None:
        self.values[name] = values
        if missing is not None:
            self.missing[name] = missing

    def add_numbers(self, name: str, given: Column) -> None:
        values, missing = to_numpy(self.find(name, given), name)
        self.add(name, refuse_text(values, missing, name), missing)

    def add_score(self, name: str, given: Column, *, may_be_constant: bool = False) -> None:
        column = self.find(name, given)
        self._refuse_several_models(name, column)
        values, missing, categories = read_score(column, name)
        self.add(name, refuse_text(values, missing, name), missing)
        warn_of_overflow(values, name)
        refuse_rounding_to_one(column, values, name, may_be_constant=may_be_constant)
        if categories is not None:
            self.categories[name] = categories

    def _refuse_several_models(self, name: str, column: Column) -> None:
        if type(column) is np.ndarray or name not in ("risk", "survival"):
            return
        names = column_names(column)
        if names is None and isinstance(column, list | tuple) and self._call["data"] is not None:
            names = list(column) if all(isinstance(each, str) for each in column) else None
        if names is not None and len(names) > 1:
            raise ValueError(
                f"{name} must be one column, but has {listing(names)}: select one, or for several "
                "models use compare"
            )

    def rows(self) -> Rows:
        can_omit = self._call.takes("nan_policy")
        if can_omit:
            choice(self._call["nan_policy"], "nan_policy", ("raise", "omit"))
        check_lengths({name: len(values) for name, values in self.values.items()})
        check_row_labels(self.indexes)
        kept = None
        for name, missing in self.missing.items():
            if self._call["nan_policy"] != "omit":
                raise missing_error(name, describe_rows(missing), can_omit)
            kept = ~missing if kept is None else kept & ~missing
        columns = self.values if kept is None else {k: v[kept] for k, v in self.values.items()}
        return Rows(columns, len(next(iter(columns.values()))), kept, self.indexes, self.categories)


def read_numbers(given: Mapping[str, Column], call: Call | None = None) -> Rows:
    reader = RowReader(call or Call({}))
    for name, column in given.items():
        reader.add_numbers(name, column)
    return reader.rows()


def describe_rows(faulty: Flags, kept: Flags | None = None) -> str:
    """How many rows are at fault, and where the user finds the first."""
    count, first = np.count_nonzero(faulty), int(faulty.argmax())
    position = first if kept is None else np.flatnonzero(kept)[first]
    return describe_count(int(count), int(position))


def describe_count(count: int, first: int) -> str:
    rows = "1 row" if count == 1 else f"{count:,} rows"
    return f"{rows} (first at position {first})"


def missing_error(name: str, where: str, can_omit: bool) -> ValueError:
    advice = 'pass nan_policy="omit" to drop those rows' if can_omit else "drop those rows"
    return ValueError(f"{name} is missing in {where}: fill the gaps, or {advice}")


def check_lengths(lengths: Mapping[str, int]) -> None:
    if len(set(lengths.values())) == 1:
        return
    shown: Collection[str] = lengths
    if len(lengths) > 4:
        shown = {length: name for name, length in reversed(list(lengths.items()))}.values()
    sizes = ", ".join(f"{name} has {lengths[name]:,}" for name in shown)
    raise ValueError(f"columns must have the same length, but {sizes}")
