"""Lines columns up as rows and deals with missing values."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from .. import _core
from .._types import Array, Column, Flags, Floats, Label, Value
from .call import NO_CALL, Call
from .categories import Coded, read_coded, read_score
from .containers import one_column, values_and_gaps
from .counts import read_counts
from .libraries import library_of
from .numbers import finite_numbers, refuse_overflow, refuse_rounding_to_one, refuse_text
from .row_labels import check_row_labels
from .tables import column_names, listing, look_up, names_in
from .values import choice


class ExtraColumns(NamedTuple):
    """The columns that go with an outcome, under the names that errors show."""

    scores: Mapping[str, Column] = {}
    """Only these may be ordered categories."""
    numbers: Mapping[str, Column] = {}
    labels: Mapping[str, Column] = {}


class Rows(NamedTuple):
    """Columns of one length, with no missing value."""

    n: int
    columns: Mapping[str, Array] = {}
    kept: Flags | None = None
    """Which of the user's rows these are; None if all."""
    indexes: Mapping[str, Value] = {}
    """The row labels of those columns that have them."""
    categories: Mapping[str, list[Label]] = {}
    """For scores that are ordered categories, what their values 0, 1, 2, ... stand for."""
    labels: Mapping[str, Coded] = {}
    """Columns of labels, with all the user's rows."""
    copies: Floats | None = None
    """With `counts`, how many each of the user's rows stands for. One of 0 is not kept."""

    @property
    def n_given(self) -> int:
        return self.n if self.kept is None else len(self.kept)

    @property
    def counts(self) -> Floats | None:
        return None if self.copies is None else self.keep(self.copies)

    @property
    def sizes(self) -> tuple[int, int]:
        """The rows kept and the rows dropped, copies included."""
        if self.copies is None:
            return self.n, self.n_given - self.n
        kept = int(self.keep(self.copies).sum())
        return kept, 0 if self.kept is None else int(self.copies.sum()) - kept

    def without_columns(self) -> "Rows":
        return Rows(self.n, kept=self.kept, indexes=self.indexes, copies=self.copies)

    def finite(self, name: str) -> Floats:
        return finite_numbers(self.columns[name], name, self.kept)

    def with_columns(self, reader: "RowReader") -> "Rows":
        """Other columns for the same rows. They may be missing only where a row was dropped."""
        check_row_labels({**self.indexes, **reader.indexes})
        lengths = {name: len(values) for name, values in reader.values.items()}
        check_lengths({"the outcome": self.n_given} | lengths)
        for name, missing in reader.missing.items():
            unexcused = missing if self.kept is None else missing & self.kept
            if unexcused.any():
                raise ValueError(f"{name} is missing in {describe_rows(unexcused)}: fill the gaps")
        columns = {name: self.keep(values) for name, values in reader.values.items()}
        return self._replace(columns=columns, categories=reader.categories, labels=reader.labels)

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
        self._data = call.options["data"]
        self._names = None if self._data is None else names_in(self._data)
        self.values: dict[str, Array] = {}
        self.missing: dict[str, Flags] = {}
        self.indexes: dict[str, Value] = {}
        self.categories: dict[str, list[Label]] = {}
        self.labels: dict[str, Coded] = {}

    def find(self, name: str, given: Column) -> Column:
        """The library's own array, for a column that was given or named."""
        column = look_up(given, name, self._data, self._names)
        if isinstance(column, str) and self._call.takes("data"):
            raise TypeError(f"{name}={column!r} looks like a column name: pass the table as data=")
        if (index := library_of(column).row_labels(column)) is not None:
            self.indexes[name] = index
        return one_column(column, name)

    def add(self, name: str, values: Array, missing: Flags | None) -> None:
        self.values[name] = values
        if missing is not None:
            self.missing[name] = missing

    def add_numbers(self, name: str, given: Column) -> None:
        if _core.is_clean(column := given) or _core.is_clean(column := self.find(name, given)):
            self.values[name] = column
            return
        values, missing = values_and_gaps(column, name)
        self.add(name, refuse_text(values, missing, name), missing)

    def add_score(self, name: str, given: Column, *, may_be_constant: bool = False) -> None:
        if type(given) not in (np.ndarray, str):
            self._refuse_several_models(name, given)
        if _core.is_clean(column := given) or _core.is_clean(column := self.find(name, given)):
            self.values[name] = column
            return
        values, missing, categories = read_score(column, name)
        self.add(name, refuse_text(values, missing, name), missing)
        refuse_overflow(values, name)
        refuse_rounding_to_one(column, values, name, may_be_constant=may_be_constant)
        if categories is not None:
            self.categories[name] = categories

    def add_labels(self, name: str, given: Column) -> None:
        coded = read_coded(self.find(name, given), name, self._call.options["workers"])
        self.labels[name] = coded
        self.add(name, coded.codes, coded.missing)

    def add_all(self, given: "ExtraColumns") -> None:
        for name, column in given.labels.items():
            self.add_labels(name, column)
        for name, column in given.scores.items():
            self.add_score(name, column)
        for name, column in given.numbers.items():
            self.add_numbers(name, column)

    def _refuse_several_models(self, name: str, column: Column) -> None:
        if name not in ("risk", "survival"):
            return
        names = column_names(column)
        if names is None and isinstance(column, list | tuple) and self._data is not None:
            names = list(column) if all(isinstance(each, str) for each in column) else None
        if names is not None and len(names) > 1:
            raise ValueError(
                f"{name} must be one column, but has {listing(names)}: select one, or for several "
                "models use compare"
            )

    def rows(self) -> Rows:
        policy, copies = self._call.options["nan_policy"], None
        if (counts := self._call.options["counts"]) is not None:
            self.add_numbers("counts", counts)
        if policy != "raise":
            choice(policy, "nan_policy", ("raise", "omit"))
        sizes = set(map(len, self.values.values()))
        if len(sizes) > 1:
            check_lengths({name: len(values) for name, values in self.values.items()})
        if self.indexes:
            check_row_labels(self.indexes)
        kept = None
        for name, missing in self.missing.items():
            if policy != "omit":
                raise missing_error(name, describe_rows(missing), self._call.takes("nan_policy"))
            kept = ~missing if kept is None else kept & ~missing
        if counts is not None:
            copies, has_zeros = read_counts(self.values.pop("counts"), self.missing.get("counts"))
            if has_zeros:
                kept = copies > 0 if kept is None else kept & (copies > 0)
        n, columns = sizes.pop(), self.values
        if kept is not None:
            n, columns = int(kept.sum()), {name: each[kept] for name, each in columns.items()}
        return Rows(n, columns, kept, self.indexes, self.categories, self.labels, copies)


def read_numbers(given: Mapping[str, Column], call: Call = NO_CALL) -> Rows:
    reader = RowReader(call)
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
