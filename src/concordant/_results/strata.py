"""Results by stratum."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Protocol, TypeVar

from .._input.labels import python_labels, tidy_label
from .._types import Array, Label
from .basis import Strata
from .plain import Json
from .table import Table, table_of

_Result = TypeVar("_Result", covariant=True)


class Stratified(Protocol[_Result]):
    def _in_stratum(self, stratum: int) -> _Result: ...

    def _columns_by_stratum(self, confidence_level: float) -> dict[str, Array]:
        """Each has a value for every stratum, or is strata by horizons."""


class ByStratum(Mapping[Label, _Result]):
    """Each stratum's own result by label, built when it is asked for.

    A stratum with nothing to compare, or with no row left, has the estimate NaN. One with a single
    cluster has the standard error NaN. Standard errors are by formula, even beside a bootstrap.
    """

    def __init__(self, strata: Strata, overall: Stratified[_Result]) -> None:
        self._strata = strata
        self._overall = overall

    @cached_property
    def _numbers(self) -> dict[Label, int]:
        return {label: number for number, label in enumerate(python_labels(self._strata.labels))}

    def __getitem__(self, label: Label) -> _Result:
        return self._overall._in_stratum(self._numbers[tidy_label(label)])

    def __iter__(self) -> Iterator[Label]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._strata.labels)

    def table(self, confidence_level: float = 0.95) -> Table:
        """A row for each stratum, or for each stratum and horizon."""
        labels, n, n_dropped = self._strata
        own = self._overall._columns_by_stratum(confidence_level)
        columns = {"stratum": labels, **own, "n": n, "n_dropped": n_dropped}
        return table_of({name: each.reshape(len(self), -1) for name, each in columns.items()})

    def to_dict(self) -> dict[str, Json]:
        """The table's columns as plain lists, ready for `json.dumps`."""
        return self.table().to_dict()

    def __repr__(self) -> str:
        return repr(self.table())
