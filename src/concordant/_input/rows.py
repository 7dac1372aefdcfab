"""Lines columns up as rows and deals with missing values."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from .._types import Array, Column, Flags, Floats, NanPolicy
from .containers import is_from, look_up, to_numpy
from .options import choice


@dataclass(frozen=True)
class Rows:
    """Columns of one length, with no missing value."""

    columns: dict[str, Array]
    n: int
    kept: Flags | None
    """Which of the user's rows these are; None if all."""
    indexes: dict[str, Any]
    """The row labels of those columns that have them."""

    @property
    def n_dropped(self) -> int:
        return 0 if self.kept is None else len(self.kept) - self.n

    def read_later(self, column: Column, name: str, data: Any) -> Array:
        """Another column for the same rows. It may be missing only where a row was dropped."""
        found = look_up(column, name, data)
        _check_row_labels(self.indexes | _row_labels({name: found}))
        values, missing = to_numpy(found, name, ("",))
        _check_lengths({"the outcome": self.n + self.n_dropped, name: len(values)})
        if missing is not None and self.kept is not None:
            missing = missing & self.kept
        if missing is not None and missing.any():
            raise ValueError(f"{name} is missing in {describe_rows(missing)}: fill the gaps")
        return values if self.kept is None else values[self.kept]

    def restore(self, values: Array, fill: float) -> Floats:
        """Values for the kept rows, laid out like the user's rows."""
        if self.kept is None:
            return values
        restored = np.full(len(self.kept), fill)
        restored[self.kept] = values
        return restored


def read_rows(
    given: Mapping[str, Column],
    data: Any,
    nan_policy: NanPolicy,
    blanks: Mapping[str, Collection[str]] | None = None,
) -> Rows:
    """`given` is keyed by the names that errors show; `blanks` by column lists missing text."""
    choice(nan_policy, "nan_policy", ("raise", "omit"))
    found = {name: look_up(column, name, data) for name, column in given.items()}
    indexes = _row_labels(found)
    _check_row_labels(indexes)
    read = {
        name: to_numpy(column, name, (blanks or {}).get(name, ("",)))
        for name, column in found.items()
    }
    _check_lengths({name: len(values) for name, (values, _) in read.items()})

    kept = None
    for name, (_, missing) in read.items():
        if missing is None:
            continue
        if nan_policy == "raise":
            raise missing_error(name, describe_rows(missing))
        kept = ~missing if kept is None else kept & ~missing
    columns = {name: values if kept is None else values[kept] for name, (values, _) in read.items()}
    return Rows(columns, len(next(iter(columns.values()))), kept, indexes)


def describe_rows(faulty: Flags, kept: Flags | None = None) -> str:
    """How many rows are at fault, and where the user finds the first."""
    count, first = np.count_nonzero(faulty), int(faulty.argmax())
    position = first if kept is None else np.flatnonzero(kept)[first]
    return describe_count(int(count), int(position))


def describe_count(count: int, first: int) -> str:
    return f"{count:,} row{'s' * (count > 1)} (first at position {first})"


def missing_error(name: str, where: str) -> ValueError:
    return ValueError(
        f'{name} is missing in {where}: fill the gaps, or pass nan_policy="omit" to drop those rows'
    )


def _check_lengths(lengths: Mapping[str, int]) -> None:
    if len(set(lengths.values())) > 1:
        shown = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise ValueError(f"columns must have the same length, but {shown}")


def _row_labels(columns: Mapping[str, Column]) -> dict[str, Any]:
    return {
        name: column.index
        for name, column in columns.items()
        if is_from(column, "pandas", "Series", "DataFrame")
    }


def _check_row_labels(indexes: Mapping[str, Any]) -> None:
    for (name, index), (other_name, other) in combinations(indexes.items(), 2):
        if index is other or index.nlevels != other.nlevels or index.equals(other):
            continue
        if len(index) == len(other) and index.isin(other).all() and other.isin(index).all():
            raise ValueError(
                f"{name} and {other_name} have the same index labels in different orders, so "
                "matching by label and by position would differ: align them with .reindex(), "
                "or pass .to_numpy() to match by position"
            )
