"""Results by stratum."""

import datetime
import numbers
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Protocol, TypeVar, runtime_checkable

import numpy as np

from .._input.labels import python_labels, tidy_label
from .._types import Array, Label, Value
from .intervals import Method
from .plain import Json
from .sample_info import Strata
from .table import Table, stacked, table_of

_Result = TypeVar("_Result", covariant=True)


class Stratified(Protocol[_Result]):
    def _in_stratum(self, stratum: int) -> _Result: ...

    def _table_by_stratum(self, confidence_level: float, method: Method) -> Table: ...


@runtime_checkable
class _Paired(Protocol):
    def _differences_by_stratum(self, confidence_level: float, method: Method) -> Table: ...


@runtime_checkable
class _OverTime(Protocol):
    def _table_by_stratum_at(self, confidence_level: float, method: Method, at: Value) -> Table: ...


class ByStratum(Mapping[Label, _Result]):
    """Each stratum's own result by label, built when it is asked for.

    It is what a call on the stratum's rows alone gives, with the overall result's thresholds,
    periods and groups. Where that has no definition it is NaN, with its reason. One with a single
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

    def table(
        self, confidence_level: float = 0.95, method: Method = "adjusted", *, at: Value = None
    ) -> Table:
        """The strata's tables one below another, behind the column "stratum", or with several keys
        a column for each. If any estimate is NaN, "reason" says why. `at` is for curves."""
        if at is None:
            return self._with_keys(self._overall._table_by_stratum(confidence_level, method))
        if not isinstance(self._overall, _OverTime):
            raise TypeError("at is for Kaplan-Meier and incidence curves")
        return self._with_keys(self._overall._table_by_stratum_at(confidence_level, method, at))

    def differences(self, confidence_level: float = 0.95, method: Method = "adjusted") -> Table:
        """The strata's `differences()`, laid out as in `table`."""
        if not isinstance(self._overall, _Paired):
            raise TypeError("only comparisons, validations and groups have differences")
        table = self._overall._differences_by_stratum(confidence_level, method)
        return self._with_keys(table) if table else table

    def to_dict(self) -> dict[str, Json]:
        """The table's columns as plain lists, ready for `json.dumps`."""
        return self.table().to_dict()

    def __repr__(self) -> str:
        return repr(self.table())

    def _with_keys(self, table: Table) -> Table:
        columns = dict(table)
        if (np.diff(table["stratum"]) < 0).any():
            order = np.argsort(table["stratum"], kind="stable")
            columns = {name: each[order] for name, each in table.items()}
        strata, reasons = columns.pop("stratum"), columns.pop("reason", None)
        columns.setdefault("n", self._strata.n[strata])
        columns["n_dropped"] = self._strata.n_dropped[strata]
        if reasons is not None and reasons.any():
            columns["reason"] = reasons
        keys = key_columns(self._strata, taken={*columns, "reason"})
        return Table({name: each[strata] for name, each in keys.items()} | columns)


def strata_table(count: int, columns: Mapping[str, Array]) -> Table:
    """Each column has a line for each stratum, or is one line for all."""
    shape = np.broadcast_shapes(*map(np.shape, columns.values()))
    return table_of({"stratum": np.arange(count).reshape(-1, *[1] * (len(shape) - 1)), **columns})


def one_by_one(count: int, table_of_stratum: Callable[[int], Table]) -> Table:
    """For results whose strata differ in length."""
    tables = list(map(table_of_stratum, range(count)))
    lengths = [len(each["estimate"]) for each in tables]
    return Table({"stratum": np.repeat(np.arange(count), lengths)} | stacked(tables))


def key_columns(strata: Strata, taken: set[str]) -> dict[str, Array]:
    if len(strata.keys) < 2:
        is_typed = strata.labels.dtype.kind in "biuf"
        return {"stratum": strata.labels if is_typed else _typed(python_labels(strata.labels))}
    names = [
        key if isinstance(key, str) and key not in taken else f"stratum_{key}"
        for key in strata.keys
    ]
    return dict(zip(names, map(_typed, zip(*strata.labels, strict=True)), strict=True))


def _typed(given: Value) -> Array:
    """As a frame or a Parquet file holds them. Labels of mixed kinds become text."""
    labels = list(given)
    kinds = set(map(type, labels))
    if all(issubclass(kind, numbers.Real | np.generic) for kind in kinds):
        return np.array(labels)
    if len(kinds) > 1:
        return np.fromiter(map(str, labels), object)
    if kinds == {datetime.date}:
        return np.array(labels, "M8[D]")
    if kinds == {datetime.timedelta}:
        return np.array(labels, "m8[us]")
    is_naive = all(isinstance(each, datetime.datetime) and not each.tzinfo for each in labels)
    return np.array(labels, "M8[us]") if is_naive else np.fromiter(labels, object)
