"""Results by stratum."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from .._input.labels import python_labels, tidy_label
from .._table import Table
from .._types import Array

_Result = TypeVar("_Result")
_Part = TypeVar("_Part", covariant=True)


class StratumArrays(Protocol[_Part]):
    """A statistic's values for all strata."""

    def result(self, stratum: int) -> _Part: ...

    def columns(self) -> dict[str, Array]:
        """Each with a value for every stratum, or strata by horizons."""


class ByStratum(Mapping[Any, _Result]):
    """Each stratum's own result by label, built when it is asked for.

    A stratum with nothing to compare, or with no row left, has the estimate NaN. One with a single
    cluster has the standard error NaN. Standard errors are by formula, even beside a bootstrap.
    """

    def __init__(self, labels: Array, arrays: StratumArrays[_Result]) -> None:
        self._labels = labels
        self._arrays = arrays

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {label: number for number, label in enumerate(python_labels(self._labels))}

    def __getitem__(self, label: Any) -> _Result:
        return self._arrays.result(self._numbers[tidy_label(label)])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._labels)

    def table(self) -> Table:
        """A row for each stratum, or for each stratum and horizon."""
        columns = {"stratum": self._labels, **self._arrays.columns()}
        by_stratum = (each.reshape(len(self), -1) for each in columns.values())
        flat = (each.flatten() for each in np.broadcast_arrays(*by_stratum))
        return Table(zip(columns, flat, strict=True))

    def to_dict(self) -> dict[str, Any]:
        """The table's columns as plain lists, ready for `json.dumps`."""
        return self.table().to_dict()

    def __repr__(self) -> str:
        return repr(self.table())
